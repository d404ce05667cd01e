//! Encoded rows, in flat arrays. A token costs four bytes.

use std::ops::Range;
use std::slice;

use intent_data::LabelledQueries;
use intent_model::{Encoder, Features, LabelId, Labels, Word};
use intent_text::{Tags, Tokens};
use rayon::prelude::*;

use super::lists::Lists;
use super::spellings::Spellings;
use crate::TrainError;

/// The rows that one thread encodes at a time.
const CHUNK_ROWS: usize = 1024;

pub struct Examples {
    chunks: Vec<Chunk>,
    len: usize,
}

/// Each of the lists has an entry for every row.
#[derive(Clone, Default)]
struct Chunk {
    /// A known word's own row, or else `known_words` plus its index in `unknown_words`.
    words: Lists<u32>,
    known_words: u32,
    unknown_words: Spellings,
    /// Empty for a row with no tag.
    tags: Lists<Tags>,
    bag: Lists<u32>,
    forced: Lists<LabelId>,
    labels: Lists<Option<LabelId>>,
    lesson: Lists<usize>,
}

/// A row, ready for the network.
#[derive(Clone, Copy)]
pub struct Example<'a> {
    chunk: &'a Chunk,
    row: usize,
}

pub enum Target<'a> {
    /// Distinct. `None` stands for any that the model lacks, as a validation row's may be.
    Labels(&'a [Option<LabelId>]),
    /// The teacher's answer to the lesson of this index.
    Lesson(usize),
}

pub struct ChunkWriter<'a> {
    encoder: &'a Encoder,
    tokens: Tokens,
    features: Features,
    chunk: Chunk,
}

impl Examples {
    /// `write` must push the rows of a range, in order. It is called in parallel, with ranges that
    /// depend only on `len`.
    pub fn encode(
        encoder: &Encoder,
        len: usize,
        write: impl Fn(Range<usize>, &mut ChunkWriter<'_>) + Sync,
    ) -> Self {
        let known_words = encoder.vocabulary().word_count() as u32;
        let chunks = (0..len).into_par_iter().step_by(CHUNK_ROWS).map(|start| {
            let (tokens, features) = Default::default();
            let chunk = Chunk { known_words, ..Chunk::default() };
            let mut writer = ChunkWriter { encoder, tokens, features, chunk };
            write(start..len.min(start + CHUNK_ROWS), &mut writer);
            // The copy has no spare capacity.
            writer.chunk.clone()
        });
        Self { chunks: chunks.collect(), len }
    }

    pub fn labelled(
        encoder: &Encoder,
        labels: &Labels,
        data: &LabelledQueries,
    ) -> Result<Self, TrainError> {
        let ids = Vec::from_iter(data.label_names().iter().map(|name| labels.trained_as(name)));
        let examples = Self::encode(encoder, data.len(), |rows, writer| {
            let mut labels = Vec::new();
            for row in rows.map(|index| data.row(index)) {
                labels.clear();
                labels.extend(row.labels.iter().map(|&label| ids[label as usize]));
                labels.sort_unstable();
                labels.dedup();
                writer.push(row.text, Target::Labels(&labels));
            }
        });
        let invisible = examples.iter().position(|example| example.len() == 0);
        invisible
            .map_or(Ok(examples), |row| Err(TrainError::Invisible(data.location(row).to_string())))
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn get(&self, index: usize) -> Example<'_> {
        Example { chunk: &self.chunks[index / CHUNK_ROWS], row: index % CHUNK_ROWS }
    }

    pub fn iter(&self) -> impl Iterator<Item = Example<'_>> {
        (0..self.len).map(|index| self.get(index))
    }
}

impl ChunkWriter<'_> {
    pub fn push(&mut self, text: &str, target: Target<'_>) {
        let Self { encoder, tokens, features, chunk } = self;
        encoder.pipeline().tokenize(text, tokens);
        encoder.encode(tokens, features);

        chunk.words.push(features.words().map(|Word { known, rows, weight, .. }| {
            known.unwrap_or_else(|| chunk.known_words + chunk.unknown_words.push(rows, weight))
        }));
        let has_tags = features.words().any(|word| !word.tags.is_empty());
        chunk.tags.push(features.words().map(|word| word.tags).filter(|_| has_tags));
        chunk.bag.push(features.bag().0.iter().copied());
        chunk.forced.push(features.forced().iter().copied());
        let (labels, lesson) = match target {
            Target::Labels(labels) => (labels, None),
            Target::Lesson(lesson) => (&[][..], Some(lesson)),
        };
        chunk.labels.push(labels.iter().copied());
        chunk.lesson.push(lesson);
    }
}

impl<'a> Example<'a> {
    /// The number of tokens.
    pub fn len(self) -> usize {
        self.chunk.words.get(self.row).len()
    }

    pub fn words(self) -> impl Iterator<Item = Word<'a>> {
        let Chunk { words, known_words, unknown_words, tags, .. } = self.chunk;
        let tags = tags.get(self.row);
        words.get(self.row).iter().enumerate().map(move |(position, id)| {
            let (known, (rows, weight)) = match id.checked_sub(*known_words) {
                None => (Some(*id), (slice::from_ref(id), 1.0)),
                Some(unknown) => (None, unknown_words.get(unknown)),
            };
            Word { rows, weight, known, tags: tags.get(position).copied().unwrap_or_default() }
        })
    }

    /// Rows of the bag's table.
    pub fn bag(self) -> &'a [u32] {
        self.chunk.bag.get(self.row)
    }

    /// The labels that rules force.
    pub fn forced(self) -> &'a [LabelId] {
        self.chunk.forced.get(self.row)
    }

    /// Those that the model has.
    pub fn labels(self) -> impl Iterator<Item = LabelId> {
        self.chunk.labels.get(self.row).iter().flatten().copied()
    }

    pub fn has_unseen_label(self) -> bool {
        self.chunk.labels.get(self.row).contains(&None)
    }

    pub fn lesson(self) -> Option<usize> {
        self.chunk.lesson.get(self.row).first().copied()
    }
}
