//! A sentence's vector: a mix of its noun, verb, adjective and question-word vectors.

use std::str::FromStr;

use intent_discovery::Points;

use crate::analysis::Role;
use crate::corpus::{Corpus, PatternId};
use crate::weights::NEUTRAL;
use crate::word_space::{WordSpace, add_scaled};

/// The shares of the noun, verb, adjective and question-word vectors. They sum to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mix([f32; 4]);

impl Default for Mix {
    fn default() -> Self {
        Self([0.35, 0.3, 0.1, 0.25])
    }
}

impl FromStr for Mix {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let shares = text.split(',').map(|share| share.trim().parse().ok().filter(|&n| n >= 0.0));
        let shares: Option<[f32; 4]> =
            shares.collect::<Option<Vec<_>>>().and_then(|shares| shares.try_into().ok());
        shares
            .map(|shares| (shares, shares.iter().sum::<f32>()))
            .filter(|(_, sum)| sum.is_normal())
            .map(|(shares, sum)| Self(shares.map(|share| share / sum)))
            .ok_or("expected four shares, none negative and not all 0, such as 0.4,0.3,0.1,0.2")
    }
}

pub(crate) struct Features<'a> {
    pub corpus: &'a Corpus<'a>,
    pub space: WordSpace<'a>,
    /// One for each word.
    pub weights: Vec<f32>,
    pub mix: Mix,
}

impl Features<'_> {
    pub fn points(&self, patterns: impl IntoIterator<Item = PatternId>) -> Points {
        let values = patterns.into_iter().flat_map(|pattern| self.vector(pattern));
        Points::cosine(self.space.dimension(), values.collect())
    }

    fn vector(&self, pattern: PatternId) -> Vec<f32> {
        let mut is_first_entity = true;
        let parts = Vec::from_iter(self.corpus.gist(pattern).map(|word| {
            let weight = self.weights[word as usize];
            match self.corpus.word(word).role {
                // Nearly every sentence has one, so its full weight would drown the other nouns.
                Role::Entity if std::mem::take(&mut is_first_entity) => (word, 0, NEUTRAL),
                Role::Entity | Role::Noun | Role::Other => (word, 0, weight),
                Role::Verb => (word, 1, weight),
                Role::Adjective => (word, 2, weight),
                Role::Question(_) => (word, 3, weight),
            }
        }));
        let mut totals = [0.0; 4];
        parts.iter().for_each(|&(_, part, weight)| totals[part] += weight);

        let mut vector = vec![0.0; self.space.dimension()];
        for (word, part, weight) in parts {
            let share = self.mix.0[part] * weight / totals[part];
            add_scaled(&mut vector, &self.space.direction(word), share);
        }
        vector
    }
}

#[cfg(test)]
mod tests {
    use intent_data::WordVectors;

    use super::*;
    use crate::corpus::tests::corpus;

    #[test]
    fn each_part_is_a_weighted_mean_and_the_mix_joins_them() {
        let corpus = corpus(&[("dose price to store", 1), ("rest", 1)]);
        let rows = [[1.0, 0.0], [-1.0, 0.0], [0.0, 1.0], [0.0, -1.0]];
        let words = ["dose", "price", "store", "rest"].into_iter();
        let vectors = WordVectors::from_rows(2, words.zip(rows.iter().map(|row| &row[..])));
        let features = Features {
            corpus: &corpus,
            space: WordSpace::new(&corpus, &vectors, 0),
            weights: vec![3.0, 1.0, 0.0, 9.0, 1.0],
            mix: "2,1,0,1".parse().unwrap(),
        };
        assert_eq!(features.vector(0), [0.5 * (0.75 - 0.25), 0.25]);
    }

    #[test]
    fn a_mix_is_four_usable_shares() {
        for text in ["1,1,1", "0,0,0,0", "1,1,1,-1", "1,1,1,inf", "1,1,1,nan", "a,b,c,d"] {
            assert!(text.parse::<Mix>().is_err(), "{text}");
        }
    }
}
