//! Makes up queries near the real ones. They need not keep their intent: the teacher labels them.

use foldhash::{HashMap, HashSet};
use intent_text::is_written_without_spaces;
use rand::Rng;
use rand::seq::IndexedRandom;
use tch::{TchError, Tensor};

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

/// The share of queries with a real one's phrasing and another topic, which show the student what
/// an unknown intent looks like. They keep the data's commonest words, which are mostly grammar,
/// and each other word is replaced with this chance.
const OFF_TOPIC: f64 = 0.15;
const FRAME_WORDS: usize = 60;
const TOPIC_REPLACED: f64 = 0.8;

pub struct Augmenter<'a> {
    lexis: &'a Lexis,
    neighbours: HashMap<&'a str, Vec<usize>>,
    frame: HashSet<&'a str>,
}

impl<'a> Augmenter<'a> {
    /// `embeddings` has a row for each word.
    pub fn new(lexis: &'a Lexis, embeddings: &Tensor) -> Result<Self, TchError> {
        let words = lexis.words.iter().map(String::as_str);
        let frame = words.clone().take(FRAME_WORDS.min(lexis.query_words / 10)).collect();
        Ok(Self {
            lexis,
            frame,
            neighbours: words.zip(lexis.neighbours(embeddings, NEIGHBOURS)?).collect(),
        })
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
        let real = start.iter().chain(end);
        let words: Vec<&str> = match rng.random_bool(OFF_TOPIC) {
            true => real.map(|word| self.change_topic(word, rng)).collect(),
            false => real.filter_map(|word| self.vary(word, rng)).collect(),
        };
        if words.is_empty() { start[0].clone() } else { join(&words) }
    }

    fn change_topic(&self, word: &'a str, rng: &mut impl Rng) -> &'a str {
        if self.frame.contains(word) || !rng.random_bool(TOPIC_REPLACED) {
            return word;
        }
        // Squaring favours the front of the list, where the commoner words are.
        let place = rng.random::<f64>().powi(2) * self.lexis.words.len() as f64;
        &self.lexis.words[place as usize]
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
