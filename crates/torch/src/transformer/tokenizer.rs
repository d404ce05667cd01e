use intent_model::{Splitter, TransformerSpec};
use tokenizers::{EncodeOptions, Override, TruncationParams};

use super::TransformerError;

/// A model's own tokenizer, whatever its file says about padding and truncation.
pub struct Tokenizer(tokenizers::Tokenizer);

impl Tokenizer {
    /// `json` is the text of a `tokenizer.json`.
    pub fn new(json: &str, spec: &TransformerSpec) -> Result<Self, TransformerError> {
        let tokenizer = tokenizers::from_str(json).map_err(failure)?;
        let (tokens, rows) = (tokenizer.get_vocab_size(true), spec.vocabulary);
        if tokens > rows {
            return Err(failure(format!("it has {tokens} tokens, but the model has only {rows}")));
        }
        Ok(Self(tokenizer))
    }

    /// Each query's ids, special ones included, unpadded, and cut to `limit` if there is one.
    pub fn tokenize(
        &self,
        queries: &[&str],
        limit: Option<usize>,
    ) -> Result<Vec<Vec<u32>>, TransformerError> {
        let mut options = EncodeOptions::default();
        options.padding = Override::Off;
        options.truncation = limit.map_or(Override::Off, |most| TruncationParams::new(most).into());
        let encodings = self.0.encode(queries, &options).wait().map_err(failure)?;
        Ok(encodings.iter().map(|encoding| encoding.ids().to_vec()).collect())
    }
}

impl Splitter for Tokenizer {
    fn split(&self, text: &str) -> Option<Vec<u32>> {
        self.tokenize(&[text], None).ok()?.pop()
    }
}

fn failure(problem: impl ToString) -> TransformerError {
    TransformerError::Tokenizer(problem.to_string())
}
