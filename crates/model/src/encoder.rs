use std::sync::Arc;

use intent_text::{CharNgrams, Pipeline, Tokens, word_ngram_hashes};

use crate::features::TokenFeatures;
use crate::rules::Rules;
use crate::{Bag, Dimensions, Features, Manifest, ModelError, Vocabulary};

/// The one way from text to [`Features`], for training and for serving.
pub struct Encoder {
    pipeline: Pipeline,
    vocabulary: Arc<Vocabulary>,
    char_ngrams: Option<CharNgrams>,
    bag: Bag,
    rules: Rules,
    dimensions: Dimensions,
}

impl Encoder {
    pub fn new(manifest: &Manifest, vocabulary: Arc<Vocabulary>) -> Result<Self, ModelError> {
        let pipeline = Pipeline::new(&manifest.text)?;
        Ok(Self {
            dimensions: Dimensions {
                tags: pipeline.tag_count(),
                labels: manifest.labels.names.len(),
            },
            pipeline,
            vocabulary,
            char_ngrams: manifest.char_ngrams,
            bag: manifest.network.bag,
            rules: Rules::new(manifest)?,
        })
    }

    pub fn pipeline(&self) -> &Pipeline {
        &self.pipeline
    }

    pub fn vocabulary(&self) -> &Arc<Vocabulary> {
        &self.vocabulary
    }

    pub fn dimensions(&self) -> Dimensions {
        self.dimensions
    }

    /// A rough upper estimate of the time to tokenize and encode.
    pub fn estimated_nanos_per_byte(&self) -> u32 {
        const NGRAM_LOOKUPS: u32 = 20;
        let rules = self.rules.estimated_nanos_per_byte();
        self.pipeline.estimated_nanos_per_byte() + NGRAM_LOOKUPS + rules
    }

    pub fn bag_table_rows(&self) -> usize {
        self.vocabulary.word_ngram_count() + if self.bag.rules { self.rules.len() } else { 0 }
    }

    /// Replaces `features` with those of `tokens`, which came from [`Self::pipeline`].
    pub fn encode(&self, tokens: &Tokens, features: &mut Features) {
        self.encode_words(tokens, features);
        self.encode_bag(tokens, features);
    }

    fn encode_words(&self, tokens: &Tokens, features: &mut Features) {
        let Features { tokens: encoded, rows, pieces, .. } = features;
        pieces.clear();
        encoded.clear();
        rows.clear();
        for token in tokens.iter() {
            let start = rows.len() as u32;
            let own_row = self.vocabulary.word_row(token.text);
            rows.extend(own_row);
            let weight = match (own_row, self.char_ngrams) {
                (None, Some(ngrams)) => self.vocabulary.char_ngram_rows(token.text, ngrams, rows),
                _ => 1.0,
            };
            let (end, known) = (rows.len() as u32, own_row.is_some());
            encoded.push(TokenFeatures { start, end, weight, known, tags: token.tags });
        }
    }

    fn encode_bag(&self, tokens: &Tokens, features: &mut Features) {
        let Features { bag, forced, .. } = features;
        bag.clear();
        if self.bag.word_ngrams > 0 {
            word_ngram_hashes(tokens, self.bag.word_ngrams, |hash| {
                bag.extend(self.vocabulary.word_ngram_row(hash));
            });
        }
        self.rules.apply(tokens, forced, |rule| {
            if self.bag.rules {
                bag.push((self.vocabulary.word_ngram_count() + rule) as u32);
            }
        });
    }
}
