//! How much more a domain uses a word than general text does.

use foldhash::HashMap;
use intent_text::{Tokens, chinese_word_frequency};

use crate::analysis::{Analyser, Role};
use crate::corpus::Corpus;
use crate::tally::commonest_first;

/// No word counts as rarer in general text than this. Otherwise a name or a misspelling that was
/// seen once would outweigh the words that a domain keeps using.
const RAREST: f64 = 1e-4;

/// The weight of a word that is as common in the domain as in general.
pub(crate) const NEUTRAL: f32 = std::f32::consts::LN_2;

/// The counts of a corpus's words in general text.
#[derive(Debug)]
pub struct GeneralText<'a> {
    analyser: &'a Analyser,
    counts: HashMap<&'a str, f64>,
    total: f64,
    tokens: Tokens,
}

impl<'a> GeneralText<'a> {
    pub fn new(analyser: &'a Analyser, corpus: &'a Corpus<'_>) -> Self {
        let counts = corpus.words.keys().map(|word| (word.text.as_str(), 0.0)).collect();
        Self { analyser, counts, total: 0.0, tokens: Tokens::default() }
    }

    /// Counts each word of `text` so many times.
    pub fn add(&mut self, text: &str, times: f64) {
        for word in self.analyser.sentences(text, &mut self.tokens).iter().flatten() {
            self.total += times;
            if let Some(count) = self.counts.get_mut(word.text.as_str()) {
                *count += times;
            }
        }
    }

    /// Whether it has a noun, verb or adjective of the corpus.
    pub fn shares_a_word_with(&self, corpus: &Corpus<'_>) -> bool {
        corpus.content_words().any(|word| self.frequency(word).is_some())
    }

    fn frequency(&self, word: &str) -> Option<f64> {
        self.counts.get(word).filter(|&&count| count > 0.0).map(|count| count / self.total)
    }
}

/// For each word, `ln(1 + its share of the queries / its share of general text)`. With no general
/// text, jieba's dictionary stands in.
pub(crate) fn word_weights(corpus: &Corpus<'_>, general: Option<&GeneralText<'_>>) -> Vec<f32> {
    let total = corpus.words.values().sum::<usize>() as f64;
    let spellings = corpus.words.iter().map(|(word, &count)| (word.text.as_str(), count));
    let counts = HashMap::from_iter(commonest_first(spellings));
    let weights = corpus.words.keys().map(|word| {
        let in_general = match general {
            _ if word.role == Role::Other => return 0.0,
            Some(general) => general.frequency(&word.text),
            None => chinese_word_frequency(&word.text),
        };
        let in_domain = counts[word.text.as_str()] as f64 / total;
        (in_domain / in_general.unwrap_or(0.0).max(RAREST)).ln_1p() as f32
    });
    weights.collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::tests::analyser;
    use crate::corpus::tests::corpus;

    #[test]
    fn a_weight_compares_the_two_frequencies() {
        let (analyser, corpus) = (analyser(), corpus(&[("dose day insulin the", 1)]));
        let mut general = GeneralText::new(&analyser, &corpus);
        general.add("Day", 25.0);
        general.add("dose", 1.0);
        general.add("the news", 37.0);
        let expected = [26_f32.ln(), NEUTRAL, 2501_f32.ln(), 0.0];
        let weights = word_weights(&corpus, Some(&general));
        assert!(weights.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-5), "{weights:?}");
    }

    #[test]
    fn by_default_a_common_chinese_word_weighs_less() {
        let weights = word_weights(&corpus(&[("问题 症状", 1)]), None);
        assert!(weights[0] + 1.0 < weights[1], "{weights:?}");
    }
}
