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

/// With its name forgotten, `--report` would take a data file's, so it replaces only a page.
pub fn check_report_path<'a>(
    report: &Path,
    inputs: impl IntoIterator<Item = &'a PathBuf>,
) -> Result<()> {
    refuse_overwriting(report, inputs)?;
    ensure!(
        !report.is_file() || report.extension().is_some_and(|end| end == "html" || end == "htm"),
        "{} exists and is not an HTML page; give --report a name that ends in .html",
        report.display()
    );
    Ok(())
}
