use std::path::Path;

use intent_torch::TransformerSpec;
use tokenizers::{EncodeOptions, Override, TruncationParams};

use crate::TeacherError;

/// What the default teachers were trained on, and far more than a query needs.
const TOKEN_LIMIT: usize = 128;

/// A model's own tokenizer, whatever its file says about padding and truncation.
pub struct Tokenizer {
    pipeline: tokenizers::Tokenizer,
    options: EncodeOptions,
}

impl Tokenizer {
    pub fn read(path: &Path, spec: &TransformerSpec) -> Result<Self, TeacherError> {
        let pipeline =
            tokenizers::from_file(path).map_err(|error| TeacherError::file(path, error))?;
        let (tokens, rows) = (pipeline.get_vocab_size(true), spec.vocabulary);
        if tokens > rows {
            let problem = format!("it has {tokens} tokens, but the model has only {rows}");
            return Err(TeacherError::file(path, problem));
        }
        let mut options = EncodeOptions::default();
        options.padding = Override::Off;
        options.truncation = TruncationParams::new(spec.token_limit().min(TOKEN_LIMIT)).into();
        Ok(Self { pipeline, options })
    }

    pub fn tokenize(&self, queries: &[&str]) -> Result<Vec<Vec<u32>>, TeacherError> {
        let encodings = (self.pipeline.encode(queries, &self.options).wait())
            .map_err(|error| TeacherError::Tokenize(error.to_string()))?;
        Ok(encodings.iter().map(|encoding| encoding.ids().to_vec()).collect())
    }
}
