//! Untrained models of any shape, for tests and benchmarks.

use std::collections::BTreeSet;

use intent_text::{Pipeline, Tokens, word_ngram_hashes};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::{Linear, Manifest, Model, ModelError, Table, Vocabulary, Weights};

impl Model {
    /// A model that knows every word and n-gram of `corpus`, with words in order of appearance.
    /// Its weights keep activations near unit size, so every part bears on its answers.
    pub fn random(manifest: Manifest, corpus: &[&str], seed: u64) -> Result<Self, ModelError> {
        let vocabulary = vocabulary_of(&manifest, corpus)?;
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let mut uniform = |count: usize, bound: f32| -> Vec<f32> {
            (0..count).map(|_| rng.random_range(-bound..bound)).collect()
        };
        Self::assemble(manifest, vocabulary.into(), |manifest, encoder| {
            let (spec, dimensions) = (&manifest.network, encoder.dimensions());
            let mut table =
                |rows, width| Table::quantise(&uniform(rows * width, 1.5), width).into();
            let words = table(encoder.vocabulary().word_table_rows(), spec.word_dimension);
            let bag = table(encoder.bag_table_rows(), spec.bag_width(dimensions));
            let parts = spec.parts(dimensions).into_iter().map(|(part, shape)| {
                let bound = (6.0 / shape.inputs.max(1) as f32).sqrt();
                let weight = uniform(shape.outputs * shape.inputs, bound);
                (part, Linear { shape, weight, bias: uniform(shape.outputs, 0.3) })
            });
            Ok(Weights { words, bag, parts: parts.collect() })
        })
    }
}

fn vocabulary_of(manifest: &Manifest, corpus: &[&str]) -> Result<Vocabulary, ModelError> {
    let pipeline = Pipeline::new(&manifest.text)?;
    let mut tokens = Tokens::default();
    let (mut words, mut seen) = (Vec::new(), BTreeSet::new());
    let (mut char_ngrams, mut word_ngrams) = (BTreeSet::new(), BTreeSet::new());
    for query in corpus {
        pipeline.tokenize(query, &mut tokens);
        word_ngram_hashes(&tokens, manifest.network.bag.word_ngrams, |hash| {
            word_ngrams.insert(hash);
        });
        for token in tokens.iter().filter(|_| manifest.network.reads_words()) {
            if seen.insert(token.text.to_owned()) {
                words.push(token.text.to_owned());
            }
            if let Some(ngrams) = manifest.char_ngrams {
                ngrams.for_each_hash(token.text, |hash| {
                    char_ngrams.insert(hash);
                });
            }
        }
    }
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    Vocabulary::new(&words, &Vec::from_iter(char_ngrams), &Vec::from_iter(word_ngrams))
}
