use intent_model::Vocabulary;
use intent_text::CharNgrams;

use super::lists::Lists;

/// The rows of some words' character n-grams.
#[derive(Clone, Default)]
pub struct Spellings {
    rows: Lists<u32>,
    weights: Vec<f32>,
}

impl Spellings {
    /// Of each known word. In training they are added to its own row at every use, so that they
    /// learn from it. A saved model has the sums.
    pub fn of(vocabulary: &Vocabulary, ngrams: Option<CharNgrams>) -> Self {
        let (mut spellings, mut rows) = (Self::default(), Vec::new());
        for word in vocabulary.words() {
            rows.clear();
            let weight = ngrams.map(|ngrams| vocabulary.char_ngram_rows(word, ngrams, &mut rows));
            spellings.push(&rows, weight.unwrap_or(0.0));
        }
        spellings
    }

    /// Returns the word's index.
    pub fn push(&mut self, rows: &[u32], weight: f32) -> u32 {
        self.rows.push(rows.iter().copied());
        self.weights.push(weight);
        self.weights.len() as u32 - 1
    }

    /// A word's rows, and the weight of each. Past the last word there are none.
    pub fn get(&self, word: u32) -> (&[u32], f32) {
        (self.rows.get(word as usize), self.weights.get(word as usize).copied().unwrap_or(0.0))
    }
}
