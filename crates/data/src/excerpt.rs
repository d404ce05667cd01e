//! Quoting users' data in messages, at a length that does not depend on the data.

use std::fmt;

/// How many cases there are of something, with the first few spelt out.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Examples {
    count: usize,
    first: Vec<String>,
}

impl Examples {
    const SHOWN: usize = 5;

    /// Counts every case, and describes only those that will be shown.
    pub fn of<T>(cases: impl IntoIterator<Item = T>, describe: impl Fn(T) -> String) -> Self {
        let mut cases = cases.into_iter().fuse();
        let first: Vec<_> = cases.by_ref().take(Self::SHOWN).map(describe).collect();
        Self { count: first.len() + cases.count(), first }
    }

    /// How many cases there are, shown or not.
    pub fn count(&self) -> usize {
        self.count
    }

    /// The count and the words that agree with it: "1 row has", "2 rows have".
    pub fn counted(&self, one: &str, several: &str) -> String {
        format!("{} {}", self.count, if self.count == 1 { one } else { several })
    }
}

impl fmt::Display for Examples {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.first.join("; "))?;
        match self.count - self.first.len() {
            0 => Ok(()),
            more => write!(f, "; and {more} more"),
        }
    }
}

/// The start of `text` in quotes, with control characters escaped.
pub(crate) fn quoted(text: &str) -> String {
    const SHOWN_CHARACTERS: usize = 50;
    match text.char_indices().nth(SHOWN_CHARACTERS) {
        Some((end, _)) => format!("{:?}…", &text[..end]),
        None => format!("{text:?}"),
    }
}

/// A library's message, which may repeat any part of the file, as one short line.
pub(crate) fn one_line(message: &str) -> String {
    const SHOWN_CHARACTERS: usize = 200;
    let mut characters = message.chars().map(|c| if c.is_control() { ' ' } else { c });
    let mut line = String::from_iter(characters.by_ref().take(SHOWN_CHARACTERS));
    line.extend(characters.next().map(|_| '…'));
    line
}

/// The first few of `names`, quoted and joined by commas.
pub(crate) fn quoted_list(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    const SHOWN_NAMES: usize = 12;
    let mut names = names.into_iter().fuse();
    let mut shown: Vec<_> =
        names.by_ref().take(SHOWN_NAMES).map(|name| quoted(name.as_ref())).collect();
    shown.extend(names.next().map(|_| "…".to_owned()));
    shown.join(", ")
}
