//! Word vectors from either of the places that have them: a file of vectors, or a model.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use intent_data::{WordVectors, read_vectors};
use intent_model::{AnyModel, FileError, ModelError};

/// Keeps only the `wanted` words, which are normalised.
pub fn read_words(path: &Path, wanted: impl Fn(&str) -> bool) -> Result<WordVectors> {
    // Trying a pipe as a model would take its first bytes.
    let model = match path.is_file().then(|| AnyModel::read(path)) {
        Some(Ok(AnyModel::Compact(model))) => model,
        Some(Ok(AnyModel::Transformer(_))) => {
            bail!("{} is a transformer, which has no vector for each word", path.display())
        }
        Some(Err(error)) if is_a_faulty_model(path, &error) => bail!(error),
        _ => return Ok(read_vectors(path, wanted)?),
    };
    let table = &model.weights().words;
    ensure!(table.width() > 0, "{} is a model with no word vectors", path.display());
    let values = table.dequantise();
    let rows = model.encoder().vocabulary().words().into_iter().zip(values.chunks(table.width()));
    Ok(WordVectors::from_rows(table.width(), rows.filter(|(word, _)| wanted(word))))
}

fn is_a_faulty_model(path: &Path, error: &FileError) -> bool {
    let is_foreign = matches!(error, FileError::Refused { cause: ModelError::Container(_), .. });
    !is_foreign || path.extension().is_some_and(|extension| extension == "safetensors")
}

pub fn lacking(path: &Path, words: &[String]) -> String {
    let words = Vec::from_iter(words.iter().map(|word| format!("{word:?}"))).join(", ");
    format!("{} has no vector for {words}: only single, frequent words have one", path.display())
}
