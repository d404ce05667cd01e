//! Hashes of character and word n-grams.
//!
//! Model files store these hashes, so they can never change. Each is the 32-bit FNV-1a hash of the
//! n-gram's UTF-8 bytes, with every ASCII digit read as `0`: unseen numbers then look like seen
//! ones, and a number leaves no digit in its n-grams.

use std::iter;

use serde::{Deserialize, Serialize};

use crate::Tokens;

/// The lengths of the character n-grams that stand for a word, both ends included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CharNgrams {
    pub min: u8,
    pub max: u8,
}

impl Default for CharNgrams {
    fn default() -> Self {
        Self { min: 3, max: 4 }
    }
}

impl CharNgrams {
    /// Whether `1 <= min <= max <= 16`.
    pub fn is_valid(&self) -> bool {
        1 <= self.min && self.min <= self.max && self.max <= 16
    }

    /// Hashes every run of `min..=max` Unicode characters in `<word>`, brackets included, ordered
    /// by start and then by length. By default, `cat` gives `<ca`, `<cat`, `cat`, `cat>` and `at>`.
    ///
    /// The hash is 32-bit FNV-1a over UTF-8, with every ASCII digit read as `0`.
    #[inline]
    pub fn for_each_hash(&self, word: &str, mut f: impl FnMut(u32)) {
        let mut rest = iter::once('<').chain(word.chars()).chain(iter::once('>'));
        loop {
            let mut hash = Fnv::EMPTY;
            for (before, c) in rest.clone().take(self.max.into()).enumerate() {
                hash = hash.char(c);
                if before + 1 >= self.min.into() {
                    f(hash.0);
                }
            }
            if rest.next().is_none() {
                return;
            }
        }
    }
}

/// Hashes every run of `1..=longest` tokens, ordered by start and then by length.
///
/// The hash is 32-bit FNV-1a over the UTF-8 of the tokens joined by single spaces, with every ASCII
/// digit read as `0`.
pub fn word_ngram_hashes(tokens: &Tokens, longest: usize, mut f: impl FnMut(u32)) {
    for start in 0..tokens.len() {
        let mut hash = Fnv::EMPTY;
        for span in tokens.spans[start..].iter().take(longest) {
            hash = hash.text(&tokens.normalised()[span.bytes.clone()]);
            f(hash.0);
            hash = hash.byte(b' ');
        }
    }
}

/// A running FNV-1a hash that reads every ASCII digit as `0`.
#[derive(Clone, Copy)]
pub(crate) struct Fnv(pub u32);

impl Fnv {
    pub const EMPTY: Self = Self(0x811c_9dc5);
    const PRIME: u32 = 0x0100_0193;

    #[inline]
    pub fn text(self, text: &str) -> Self {
        text.bytes().fold(self, Self::byte)
    }

    #[inline]
    pub fn char(self, c: char) -> Self {
        if c.is_ascii() { self.byte(c as u8) } else { self.text(c.encode_utf8(&mut [0; 4])) }
    }

    #[inline]
    fn byte(self, byte: u8) -> Self {
        let byte = if byte.is_ascii_digit() { b'0' } else { byte };
        Self((self.0 ^ u32::from(byte)).wrapping_mul(Self::PRIME))
    }
}
