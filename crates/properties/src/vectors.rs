//! Pretrained word vectors. The input is a file of them in any form.

use std::collections::BTreeMap;
use std::path::Path;

use intent_data::{DataError, read_vectors};
use intent_text::normalise;

use crate::file::read;

type Rows = BTreeMap<String, Vec<f32>>;

pub fn check(input: &[u8]) {
    let Some(mut all) = read(input, |path| rows(path, |_| true)) else { return };
    for (word, vector) in &all {
        assert_eq!(*word, normalise(word));
        assert!(!vector.is_empty() && vector.iter().all(|value| value.is_finite()), "{word:?}");
    }
    // Skipping some words changes no other.
    let is_wanted = |word: &str| word.len().is_multiple_of(2);
    all.retain(|word, _| is_wanted(word));
    assert_eq!(read(input, |path| rows(path, is_wanted)), Some(all));
}

fn rows(path: &Path, is_wanted: fn(&str) -> bool) -> Result<Rows, DataError> {
    let vectors = read_vectors(path, is_wanted)?;
    let row = |word: &str| (word.to_owned(), vectors.get(word).unwrap().to_vec());
    Ok(vectors.words().into_iter().map(row).collect())
}
