use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

/// Refuses to write over a file that the command reads, under whatever name.
pub fn refuse_overwriting<'a>(
    output: &Path,
    inputs: impl IntoIterator<Item = &'a PathBuf>,
) -> Result<()> {
    // Only regular files are compared, since opening a pipe would disturb it.
    for input in inputs.into_iter().filter(|input| output.is_file() && input.is_file()) {
        ensure!(
            !same_file::is_same_file(output, input)?,
            "{} is also an input, and writing would destroy it; choose another name",
            output.display()
        );
    }
    Ok(())
}
