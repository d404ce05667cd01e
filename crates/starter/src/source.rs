//! Reads and checks a folder of patterns and entity lists.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::template::{ListId, Template};

/// No file is empty, every list is used, and no list leads back to itself.
pub struct Source {
    pub labels: Vec<TemplateFile>,
    pub lists: Vec<TemplateFile>,
}

pub struct TemplateFile {
    pub name: String,
    pub lines: Vec<Line>,
}

pub struct Line {
    /// `path:line`, for messages.
    pub origin: String,
    pub text: String,
    pub template: Template,
}

impl Source {
    pub fn read(dir: &Path) -> Result<Self> {
        let list_files = text_files(&dir.join("entities"))?;
        let list_names: Vec<&str> = list_files.iter().map(|(name, _)| name.as_str()).collect();
        let parse_all = |files: &[(String, PathBuf)]| -> Result<Vec<TemplateFile>> {
            files.iter().map(|(name, path)| parse_file(name, path, &list_names)).collect()
        };
        let source = Self {
            labels: parse_all(&text_files(&dir.join("patterns"))?)?,
            lists: parse_all(&list_files)?,
        };
        ensure!(!source.labels.is_empty(), "{}: no pattern files", dir.display());
        source.check_lists()?;
        Ok(source)
    }

    /// Every list that `template` can draw from, directly or through other lists.
    pub fn lists_reached(&self, template: &Template) -> BTreeSet<ListId> {
        let mut reached = BTreeSet::new();
        let mut pending = template.slots();
        while let Some(list) = pending.pop() {
            if reached.insert(list) {
                let entries = self.lists[list].lines.iter();
                pending.extend(entries.flat_map(|entry| entry.template.slots()));
            }
        }
        reached
    }

    fn check_lists(&self) -> Result<()> {
        let patterns = self.labels.iter().flat_map(|label| &label.lines);
        let used: BTreeSet<ListId> =
            patterns.flat_map(|pattern| self.lists_reached(&pattern.template)).collect();
        for (id, list) in self.lists.iter().enumerate() {
            ensure!(used.contains(&id), "{}: no pattern uses this list", list.lines[0].origin);
            for entry in &list.lines {
                if self.lists_reached(&entry.template).contains(&id) {
                    bail!("{}: `{{{}}}` leads back to itself", entry.origin, list.name);
                }
            }
        }
        Ok(())
    }
}

/// Stems and paths, sorted so that the output does not depend on the file system.
fn text_files(dir: &Path) -> Result<Vec<(String, PathBuf)>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(dir).with_context(|| format!("cannot read {}", dir.display()))? {
        let entry = entry?;
        if let Some(stem) = entry.file_name().to_string_lossy().strip_suffix(".txt") {
            files.push((stem.to_owned(), entry.path()));
        }
    }
    files.sort();
    Ok(files)
}

fn parse_file(name: &str, path: &Path, list_names: &[&str]) -> Result<TemplateFile> {
    let content =
        fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
    let mut lines = Vec::new();
    for (text, number) in content.lines().map(str::trim).zip(1..) {
        if text.is_empty() || text.starts_with('#') {
            continue;
        }
        let origin = format!("{}:{number}", path.display());
        let template = Template::parse(text, list_names).with_context(|| origin.clone())?;
        lines.push(Line { origin, text: text.to_owned(), template });
    }
    ensure!(!lines.is_empty(), "{}: the file is empty", path.display());
    Ok(TemplateFile { name: name.to_owned(), lines })
}
