use crate::folded::Folded;
use crate::kernels::Row;
use crate::rows::Rows;

/// Each token's projection, read where it lies: in the folded table, or among rows just computed.
#[derive(Clone, Copy)]
pub enum Projected<'a> {
    Computed(&'a Rows),
    Gathered { folded: &'a Folded, computed: &'a Rows, sources: &'a [Source] },
}

#[derive(Clone, Copy)]
pub enum Source {
    Folded(usize),
    Computed(usize),
}

impl<'a> Projected<'a> {
    #[inline(always)]
    pub fn len(self) -> usize {
        match self {
            Self::Computed(rows) => rows.len(),
            Self::Gathered { sources, .. } => sources.len(),
        }
    }

    #[inline(always)]
    pub fn row(self, token: usize) -> Row<'a> {
        match self {
            Self::Computed(rows) => Row::Exact(rows.row(token)),
            Self::Gathered { folded, computed, sources } => match sources[token] {
                Source::Folded(row) => folded.row(row),
                Source::Computed(row) => Row::Exact(computed.row(row)),
            },
        }
    }
}
