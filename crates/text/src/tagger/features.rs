//! What the tagger sees of a sentence. Saved taggers depend on every detail here.
//!
//! It reads pieces: tokens, split once more before any apostrophe, because treebanks tag the halves
//! of `what's` separately. It ignores spacing, which corpora do not keep.

use std::{array, ops::Range};

use super::Label;
use crate::{ngrams::Fnv, segment::segment};

pub(super) const FEATURE_COUNT: usize = 26;
pub(super) type Features = [u32; FEATURE_COUNT];

#[derive(Clone, Debug, Default)]
pub(super) struct Sentence {
    pieces: Vec<Piece>,
}

/// Hashes of one piece. The default stands for the padding around a sentence.
#[derive(Clone, Copy, Debug, Default)]
struct Piece {
    /// Where it begins in the normalised text, in bytes.
    start: usize,
    word: u32,
    /// Of 1 to 4 characters.
    prefixes: [u32; 4],
    /// Of 1 to 5 characters.
    suffixes: [u32; 5],
    shape: u32,
}

impl Sentence {
    pub fn of(normalised: &str) -> Self {
        let mut sentence = Self::default();
        sentence.fill(normalised, segment(normalised));
        sentence
    }

    pub fn fill(&mut self, normalised: &str, tokens: impl Iterator<Item = Range<usize>>) {
        self.pieces.clear();
        for Range { start, end } in tokens {
            let apostrophe = normalised[start..end].find('\'').map_or(end, |at| start + at);
            for bytes in [start..apostrophe, apostrophe..end] {
                if !bytes.is_empty() {
                    self.pieces.push(Piece::new(bytes.start, &normalised[bytes]));
                }
            }
        }
    }

    pub fn len(&self) -> usize {
        self.pieces.len()
    }

    /// The index of the first piece that begins at or after `byte` of the normalised text.
    pub fn piece_from(&self, byte: usize) -> usize {
        self.pieces.partition_point(|piece| piece.start < byte)
    }

    /// The features of the first piece that `labels` does not cover yet.
    pub fn features(&self, labels: &[Label]) -> Features {
        let at = labels.len();
        let piece = |offset| {
            let index = at.checked_add_signed(offset);
            index.and_then(|index| self.pieces.get(index)).copied().unwrap_or_default()
        };
        let label = |back| at.checked_sub(back).map_or(u32::MAX, |index| labels[index].into());
        let (before, this, after) = (piece(-1), piece(0), piece(1));
        let values: Features = [
            0,
            this.word,
            this.shape,
            this.prefixes[0],
            this.prefixes[1],
            this.prefixes[2],
            this.prefixes[3],
            this.suffixes[0],
            this.suffixes[1],
            this.suffixes[2],
            this.suffixes[3],
            this.suffixes[4],
            piece(-2).word,
            before.word,
            before.suffixes[2],
            after.word,
            after.suffixes[1],
            after.suffixes[2],
            after.shape,
            piece(2).word,
            mix(before.word, this.word),
            mix(this.word, after.word),
            label(1),
            mix(label(1), label(2)),
            mix(label(1), this.word),
            mix(label(1), this.suffixes[1]),
        ];
        array::from_fn(|template| mix(template as u32, values[template]))
    }
}

impl Piece {
    fn new(start: usize, text: &str) -> Self {
        let kind = match text.chars().next() {
            Some(c) if c.is_numeric() => 1,
            Some(c) if c.is_alphabetic() => 2,
            _ => 3,
        };
        Self {
            start,
            word: Fnv::EMPTY.text(text).0,
            prefixes: growing_hashes(text.chars()),
            suffixes: growing_hashes(text.chars().rev()),
            shape: mix(kind, text.chars().take(10).count() as u32),
        }
    }
}

/// Hashes of the first character, the first two and so on, padded with spaces.
fn growing_hashes<const N: usize>(mut chars: impl Iterator<Item = char>) -> [u32; N] {
    let mut hash = Fnv::EMPTY;
    array::from_fn(|_| {
        hash = hash.char(chars.next().unwrap_or(' '));
        hash.0
    })
}

/// Hashes a pair, by the finaliser of SplitMix64.
fn mix(left: u32, right: u32) -> u32 {
    let pair = u64::from(left) << 32 | u64::from(right);
    let pair = (pair ^ pair >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let pair = (pair ^ pair >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    (pair >> 32) as u32
}
