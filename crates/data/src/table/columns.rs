//! The columns that a reader wants, and how they are found among a file's names.

use std::borrow::Cow;

use crate::error::Problem;

/// A column that a reader wants.
#[derive(Clone, Copy)]
pub(crate) struct Column<'a> {
    /// Its usual names, in lower case with nothing between words. Messages use the first.
    names: &'static [&'static str],
    pub cells: Cells,
    /// The flag that names the column, if there is one.
    pub flag: Option<&'static str>,
    /// The name given with that flag.
    pub chosen: Option<&'a str>,
}

/// What a column's cells may hold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Cells {
    /// Free text, in every row.
    Text,
    /// Free text as a log has it: perhaps blank, or spelt like the name of a column.
    Logged,
    /// One name, such as a label, in every row.
    Name,
    /// Any number of names, which arrive joined by [`super::LIST_SEPARATOR`].
    Names,
    /// One name or none. The whole column may be absent.
    Optional,
    /// A detail that a reader can do without, so that nothing in it is an error. Of several such
    /// columns, the one with the earliest usual name is read. A date arrives in ISO 8601.
    Detail,
}

impl<'a> Column<'a> {
    pub const fn new(names: &'static [&'static str], cells: Cells) -> Self {
        Self { names, cells, flag: None, chosen: None }
    }

    pub fn with_flag(self, flag: &'static str, chosen: Option<&'a str>) -> Self {
        Self { flag: Some(flag), chosen, ..self }
    }

    pub const fn holding(self, cells: Cells) -> Self {
        Self { cells, ..self }
    }

    pub(super) fn role(&self) -> &'static str {
        self.names[0]
    }

    pub(super) fn is_required(&self) -> bool {
        self.chosen.is_some() || !matches!(self.cells, Cells::Optional | Cells::Detail)
    }

    pub(super) fn is_always_filled(&self) -> bool {
        matches!(self.cells, Cells::Text | Cells::Name)
    }

    pub(super) fn answers_to(&self, name: &str) -> bool {
        match self.chosen {
            Some(chosen) => are_one_name(name, chosen),
            None => {
                let name = folded(name);
                self.names.iter().any(|usual| letters(&name).eq(usual.bytes()))
            }
        }
    }

    /// The index of this column among `names`, leaving alone those that `others` chose by flag.
    pub(super) fn find(
        &self,
        names: &[String],
        others: &[Column<'_>],
    ) -> Result<Option<usize>, Problem> {
        let taken =
            |name| others.iter().any(|other| other.chosen.is_some() && other.answers_to(name));
        let mut found: Vec<_> = (0..names.len())
            .filter(|&at| {
                self.answers_to(&names[at]) && (self.chosen.is_some() || !taken(&names[at]))
            })
            .collect();
        let is_exact = |&at: &usize| self.chosen == Some(&names[at]);
        if found.iter().any(is_exact) {
            found.retain(is_exact);
        }
        if self.cells == Cells::Detail {
            let rank =
                |at: usize| self.names.iter().position(|name| are_one_name(name, &names[at]));
            return Ok(found.into_iter().min_by_key(|&at| rank(at)));
        }
        if found.len() <= 1 {
            return Ok(found.pop());
        }
        let found: Vec<_> = found.into_iter().map(|at| names[at].clone()).collect();
        let have_one_name = found.iter().all(|name| *name == found[0]);
        let fix = match self.flag {
            Some(flag) if !have_one_name => format!("choose one with {flag}, or rename the others"),
            _ => "rename all but one".to_owned(),
        };
        Err(Problem::AmbiguousColumn { role: self.role(), found, fix })
    }

    pub(super) fn missing_from(&self, names: &[String]) -> Problem {
        let fix = match self.flag {
            Some(flag) => format!("name the right one with {flag}"),
            None => "rename the right one".to_owned(),
        };
        let name = self.chosen.unwrap_or(self.role()).to_owned();
        Problem::MissingColumn { name, found: names.to_vec(), fix }
    }

    pub(super) fn takes_lists(&self) -> bool {
        matches!(self.cells, Cells::Names | Cells::Detail)
    }

    /// What to make of a cell that holds `found`.
    pub(super) fn not_text(&self, found: &'static str) -> Result<Cow<'static, str>, Problem> {
        match self.cells {
            Cells::Detail => Ok(Cow::default()),
            _ => Err(Problem::NotText { role: self.role(), found }),
        }
    }
}

/// The index among `names` of each of `columns`; `None` only for an absent optional column.
pub(super) fn locate(
    columns: &[Column<'_>],
    names: &[String],
) -> Result<Vec<Option<usize>>, Problem> {
    let locate_one = |column: &Column<'_>| match column.find(names, columns)? {
        None if column.is_required() => Err(column.missing_from(names)),
        found => Ok(found),
    };
    columns.iter().map(locate_one).collect()
}

/// `Search Query`, `search_query` and `searchQuery` are one name.
pub(super) fn are_one_name(first: &str, second: &str) -> bool {
    letters(&folded(first)).eq(letters(&folded(second)))
}

/// Every row is asked whether it is a header, so ASCII is not copied: [`letters`] does the rest.
fn folded(name: &str) -> Cow<'_, str> {
    if name.is_ascii() { name.into() } else { intent_text::normalise(name).into() }
}

fn letters(folded: &str) -> impl Iterator<Item = u8> {
    let is_kept = |byte: &u8| !byte.is_ascii_control() && !matches!(byte, b' ' | b'_' | b'-');
    folded.bytes().filter(is_kept).map(|byte| byte.to_ascii_lowercase())
}
