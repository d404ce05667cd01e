//! The text of every row that was read, held once however many selections are made of them.

use std::hash::BuildHasher;
use std::sync::OnceLock;

use foldhash::quality::RandomState;
use intent_text::normalise;
use rayon::prelude::*;

use crate::location::{Location, Source};

/// Counts texts in the order that they were read.
pub(super) type TextId = u32;

#[derive(Debug, Default)]
pub(super) struct Texts {
    /// Every text, end to end.
    arena: String,
    ends: Vec<usize>,
    lines: Vec<u64>,
    /// Each with the number of texts in it and in those before it.
    sources: Vec<(Source, usize)>,
    originals: OnceLock<Vec<TextId>>,
}

impl Texts {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn push(&mut self, text: &str, line: u64) {
        self.arena.push_str(text);
        self.ends.push(self.arena.len());
        self.lines.push(line);
    }

    /// Names the source of the texts pushed since the last call.
    pub fn end_source(&mut self, source: Source) {
        self.sources.push((source, self.len()));
    }

    pub fn get(&self, id: TextId) -> &str {
        let start = id.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        &self.arena[start..self.ends[id as usize]]
    }

    pub fn location(&self, id: TextId) -> Location {
        let source = self.sources.partition_point(|&(_, end)| end <= id as usize);
        self.sources[source].0.at(Some(self.lines[id as usize]))
    }

    /// For each text, the first that normalises to the same, which may be itself. A model cannot
    /// tell the two apart.
    pub fn originals(&self) -> &[TextId] {
        // Not `get_or_init`: while a thread of the pool waits for others, it may be given a task
        // that asks for this again.
        self.originals.get().unwrap_or_else(|| {
            let originals = self.find_originals();
            self.originals.get_or_init(|| originals)
        })
    }

    /// Sorts by hash, so that no normalised text is kept.
    fn find_originals(&self) -> Vec<TextId> {
        let hasher = RandomState::default();
        let hashed = |id| (hasher.hash_one(normalise(self.get(id))), id, id);
        let mut entries = Vec::from_par_iter((0..self.len() as TextId).into_par_iter().map(hashed));
        entries.par_sort_unstable();
        entries.par_chunk_by_mut(|a, b| a.0 == b.0).for_each(|same_hash| {
            for later in 1..same_hash.len() {
                let id = same_hash[later].1;
                let mut earlier = same_hash[..later].iter().map(|&(_, earlier, _)| earlier);
                same_hash[later].2 = earlier.find(|&other| self.are_alike(other, id)).unwrap_or(id);
            }
        });
        let mut originals = vec![0; self.len()];
        entries.into_iter().for_each(|(_, id, original)| originals[id as usize] = original);
        originals
    }

    fn are_alike(&self, first: TextId, second: TextId) -> bool {
        let (first, second) = (self.get(first), self.get(second));
        first == second || normalise(first) == normalise(second)
    }
}
