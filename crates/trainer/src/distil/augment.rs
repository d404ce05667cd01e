//! Makes up queries near the real ones. They need not keep their intent: the teacher labels them.

use foldhash::HashMap;
use intent_text::is_written_without_spaces;
use rand::Rng;
use rand::seq::IndexedRandom;
use tch::TchError;

use super::words::Lexis;

/// The share of queries that join the start of one to the end of another.
const SPLICED: f64 = 0.3;

/// The chances that a word is dropped, or replaced by a near word, a word of another query, or
/// any word at all.
const DROPPED: f64 = 0.12;
const NEAR: f64 = 0.15;
const FROM_QUERIES: f64 = 0.05;
const ANY: f64 = 0.05;

const NEIGHBOURS: usize = 12;

pub struct Augmenter<'a> {
    lexis: &'a Lexis,
    neighbours: HashMap<&'a str, Vec<usize>>,
}

impl<'a> Augmenter<'a> {
    pub fn new(lexis: &'a Lexis) -> Result<Self, TchError> {
        let words = lexis.words.iter().map(String::as_str);
        Ok(Self { lexis, neighbours: words.zip(lexis.neighbours(NEIGHBOURS)?).collect() })
    }

    /// Never empty.
    pub fn query(&self, rng: &mut impl Rng) -> String {
        let (mut start, mut end) = (self.real_query(rng), &[][..]);
        if rng.random_bool(SPLICED) {
            let other = self.real_query(rng);
            (start, end) = (
                &start[..rng.random_range(1..=start.len())],
                &other[rng.random_range(0..other.len())..],
            );
        }
        let words: Vec<&str> =
            start.iter().chain(end).filter_map(|word| self.vary(word, rng)).collect();
        if words.is_empty() { start[0].clone() } else { join(&words) }
    }

    fn real_query(&self, rng: &mut impl Rng) -> &'a [String] {
        &self.lexis.queries[rng.random_range(0..self.lexis.queries.len())]
    }

    fn vary(&self, word: &'a str, rng: &mut impl Rng) -> Option<&'a str> {
        let draw: f64 = rng.random();
        let replacement = if draw < DROPPED {
            return None;
        } else if draw < DROPPED + NEAR {
            self.neighbours.get(word).and_then(|near| near.choose(rng)).copied()
        } else if draw < DROPPED + NEAR + FROM_QUERIES {
            Some(rng.random_range(0..self.lexis.query_words))
        } else if draw < DROPPED + NEAR + FROM_QUERIES + ANY {
            Some(rng.random_range(0..self.lexis.words.len()))
        } else {
            None
        };
        Some(replacement.map_or(word, |index| &self.lexis.words[index]))
    }
}

/// With spaces where a person would type them, since a teacher's tokenizer may read spaces.
fn join(words: &[&str]) -> String {
    let mut query = String::new();
    for word in words {
        let is_attached = query.is_empty()
            || query.ends_with(is_written_without_spaces)
            || word.starts_with(is_written_without_spaces)
            || word.starts_with([',', '.', '?', '!']);
        if !is_attached {
            query.push(' ');
        }
        query.push_str(word);
    }
    query
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_spaced_and_chinese_and_punctuation_are_not() {
        assert_eq!(
            join(&["time", "in", "北", "京", "now", ",", "please", "?"]),
            "time in北京now, please?"
        );
    }
}
