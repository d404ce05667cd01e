//! Streams pretrained word vectors, keeping only the wanted words of a file that may be gigabytes.

mod binary;
mod text;

use std::collections::hash_map::Entry;
use std::path::Path;

use foldhash::HashMap;
use intent_text::normalise;

use crate::error::{DataError, Fault, Problem};
use crate::input::{Input, ZIP_MAGIC};
use crate::location::Source;

const FASTTEXT_MODEL_MAGIC: &[u8] = b"\xba\x16\x4f\x2f";

/// Finite vectors of one dimension, by normalised word.
#[derive(Clone, Debug)]
pub struct WordVectors {
    dimension: usize,
    slots: HashMap<String, Slot>,
    values: Vec<f32>,
}

#[derive(Clone, Copy, Debug)]
struct Slot {
    start: usize,
    /// Whether the file spelt the word in its normal form, which no other spelling replaces.
    is_normal: bool,
}

impl WordVectors {
    /// Each row must have `dimension` finite values.
    pub fn from_rows<'a>(
        dimension: usize,
        rows: impl Iterator<Item = (&'a str, &'a [f32])>,
    ) -> Self {
        let mut vectors = Self::new(dimension);
        for (word, row) in rows {
            if let Some(place) = vectors.place_for(word, &|_| true) {
                place.copy_from_slice(row);
            }
        }
        vectors
    }

    pub fn dimension(&self) -> usize {
        self.dimension
    }

    pub fn len(&self) -> usize {
        self.slots.len()
    }

    pub fn is_empty(&self) -> bool {
        self.slots.is_empty()
    }

    /// The vector of a normalised word.
    pub fn get(&self, word: &str) -> Option<&[f32]> {
        self.slots.get(word).map(|slot| &self.values[slot.start..][..self.dimension])
    }

    /// In the order that they were given.
    pub fn words(&self) -> Vec<&str> {
        let mut slots = Vec::from_iter(&self.slots);
        slots.sort_unstable_by_key(|(_, slot)| slot.start);
        slots.into_iter().map(|(word, _)| word.as_str()).collect()
    }

    fn new(dimension: usize) -> Self {
        Self { dimension, slots: HashMap::default(), values: Vec::new() }
    }

    /// Where to write the vector of the word spelt so, or `None` if it is not to be kept. Call it
    /// only once the file has shown that many values, so that a false header allocates nothing.
    fn place_for(&mut self, spelling: &str, wanted: &dyn Fn(&str) -> bool) -> Option<&mut [f32]> {
        let word = normalise(spelling);
        if word.is_empty() || !wanted(&word) {
            return None;
        }
        let is_normal = word == spelling;
        let start = match self.slots.entry(word) {
            Entry::Vacant(entry) => {
                let start = self.values.len();
                self.values.resize(start + self.dimension, 0.0);
                entry.insert(Slot { start, is_normal }).start
            }
            Entry::Occupied(mut entry) if is_normal && !entry.get().is_normal => {
                entry.get_mut().is_normal = true;
                entry.get().start
            }
            Entry::Occupied(_) => return None,
        };
        Some(&mut self.values[start..][..self.dimension])
    }
}

/// Reads GloVe, word2vec (text or binary) or fastText `.vec` vectors, gzipped or not.
///
/// `wanted` is asked about normalised words. Of several spellings, the one already in normal form
/// wins, or else the first. The numbers of other words are counted but not parsed.
pub fn read_vectors(path: &Path, wanted: impl Fn(&str) -> bool) -> Result<WordVectors, DataError> {
    let mut source = Source::of(path);
    read_any_form(path, &mut source, &wanted).map_err(|fault| fault.within(&source))
}

fn read_any_form(
    path: &Path,
    source: &mut Source,
    wanted: &dyn Fn(&str) -> bool,
) -> Result<WordVectors, Fault> {
    let input = Input::open(path)?;
    if input.head.starts_with(FASTTEXT_MODEL_MAGIC) {
        Err(Problem::UnsupportedForm { form: "a fastText model", fix: "use its .vec file" }.into())
    } else if input.head.starts_with(ZIP_MAGIC) {
        Err(Problem::UnsupportedForm { form: "a zip archive", fix: "unzip it first" }.into())
    } else if let Some(header) = binary::header(&input.head) {
        source.unit = "word";
        binary::read(input.stream, header, wanted)
    } else {
        text::read(input.stream, wanted)
    }
}

/// The first line of a word2vec or fastText file.
#[derive(Clone, Copy)]
struct Header {
    words: u64,
    dimension: usize,
}

impl Header {
    fn parse(line: &str) -> Option<Self> {
        let mut fields = line.split_ascii_whitespace();
        let header =
            Self { words: fields.next()?.parse().ok()?, dimension: fields.next()?.parse().ok()? };
        (header.dimension > 0 && fields.next().is_none()).then_some(header)
    }

    fn check_count(self, found: u64) -> Result<(), Problem> {
        match found {
            _ if found != self.words => Err(Problem::WordCount { promised: self.words, found }),
            0 => Err(Problem::NoRows),
            _ => Ok(()),
        }
    }
}
