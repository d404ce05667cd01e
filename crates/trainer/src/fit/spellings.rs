use intent_torch::Lookup;

use crate::prepare::Prepared;

/// The character n-grams of each known word. In training they are added to its own row at every
/// use, so that they learn from it. A saved model has the sums.
pub struct Spellings(Vec<(Vec<u32>, f32)>);

impl Spellings {
    pub fn new(prepared: &Prepared<'_>) -> Self {
        let vocabulary = prepared.encoder.vocabulary();
        let spell = |word| {
            let mut rows = Vec::new();
            let weight = prepared
                .manifest
                .char_ngrams
                .map(|ngrams| vocabulary.char_ngram_rows(word, ngrams, &mut rows));
            (rows, weight.unwrap_or(0.0))
        };
        Self(vocabulary.words().into_iter().map(spell).collect())
    }

    pub fn word_count(&self) -> usize {
        self.0.len()
    }

    /// Adds what `word`'s vector would be if it had no row of its own.
    pub fn add_ngrams(&self, word: u32, lookup: &mut Lookup) {
        let (rows, weight) = &self.0[word as usize];
        lookup.add(rows, *weight);
    }

    /// The lookup that gives every known word's whole vector.
    pub fn whole_words(&self) -> Lookup {
        let mut lookup = Lookup::default();
        for word in 0..self.0.len() as u32 {
            lookup.begin();
            lookup.add(&[word], 1.0);
            self.add_ngrams(word, &mut lookup);
        }
        lookup
    }
}
