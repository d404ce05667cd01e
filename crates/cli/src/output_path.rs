//! Checks where a command will write, before its long work, and writes there.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use intent_model::{check_writable, write_whole};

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

/// Refuses an input, and a path that cannot be written.
pub fn check_output_path<'a>(
    output: &Path,
    inputs: impl IntoIterator<Item = &'a PathBuf>,
) -> Result<()> {
    refuse_overwriting(output, inputs)?;
    check_writable(output).with_context(|| cannot_write(output))
}

/// With its name forgotten, a report would take a data file's, so it replaces only a page.
pub fn check_report_path<'a>(
    report: &Path,
    inputs: impl IntoIterator<Item = &'a PathBuf>,
) -> Result<()> {
    check_output_path(report, inputs)?;
    ensure!(
        !report.is_file() || report.extension().is_some_and(|end| end == "html" || end == "htm"),
        "{} exists and is not an HTML page; choose a name that ends in .html",
        report.display()
    );
    Ok(())
}

/// A failure leaves any old file as it was.
pub fn save(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    write_whole(path, |file| file.write_all(contents.as_ref())).with_context(|| cannot_write(path))
}

pub fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}
