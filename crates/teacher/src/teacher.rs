use std::fs;
use std::path::Path;

use intent_torch::{Tokenizer, Transformer};
use tch::{Device, Tensor};

use crate::config::read_spec;
use crate::vocabulary::read_whole_words;
use crate::{CONFIG_FILE, Hub, TOKENIZER_FILE, TeacherError, WEIGHTS_FILE};

/// What the default teachers were trained on, and far more than a query needs.
const TOKEN_LIMIT: usize = 128;

pub struct Teacher {
    transformer: Transformer,
    tokenizer: Tokenizer,
    tokenizer_json: String,
    whole_words: Vec<String>,
}

impl Teacher {
    /// Loads a folder, or a model on the hub that the environment describes. `note` hears of each
    /// download before it starts.
    pub fn load(
        name_or_folder: &str,
        device: Device,
        note: &mut dyn FnMut(String),
    ) -> Result<Self, TeacherError> {
        Self::from_folder(&Hub::from_environment().locate(name_or_folder, note)?, device)
    }

    pub fn from_folder(folder: &Path, device: Device) -> Result<Self, TeacherError> {
        let [config, tokenizer, weights] =
            [CONFIG_FILE, TOKENIZER_FILE, WEIGHTS_FILE].map(|file| folder.join(file));
        if let Some(path) = [&config, &tokenizer, &weights].into_iter().find(|path| !path.is_file())
        {
            return Err(TeacherError::MissingFile(path.clone()));
        }
        let spec = read_spec(folder)?;
        let tensors = Tensor::read_safetensors(&weights).map_err(|error| {
            TeacherError::file(&weights, format!("it is damaged or not safetensors ({error})"))
        })?;
        let tokenizer_json = fs::read_to_string(&tokenizer)
            .map_err(|error| TeacherError::file(&tokenizer, error))?;
        Ok(Self {
            transformer: Transformer::new(spec, tensors, device)
                .map_err(|problem| TeacherError::Mismatch { folder: folder.into(), problem })?,
            whole_words: read_whole_words(&tokenizer)?,
            tokenizer: Tokenizer::new(&tokenizer_json, &spec)
                .map_err(|problem| TeacherError::file(&tokenizer, problem))?,
            tokenizer_json,
        })
    }

    pub fn transformer(&self) -> &Transformer {
        &self.transformer
    }

    /// The text of its `tokenizer.json`.
    pub fn tokenizer_json(&self) -> &str {
        &self.tokenizer_json
    }

    pub fn layer_count(&self) -> usize {
        self.transformer.spec().layers
    }

    /// What one token costs [`embed`](Self::embed), in the forward pass.
    pub fn flops_a_token(&self) -> f64 {
        self.transformer.spec().flops_a_token()
    }

    /// Each query's token ids, special tokens included, unpadded and cut to at most 128.
    pub fn tokenize(&self, queries: &[&str]) -> Result<Vec<Vec<u32>>, TeacherError> {
        let limit = self.transformer.spec().token_limit().min(TOKEN_LIMIT);
        let ids = self.tokenizer.tokenize(queries, Some(limit));
        ids.map_err(|error| TeacherError::Tokenize(error.to_string()))
    }

    /// One batch, of any mix of lengths, as `[queries, dimension]` with rows of unit length.
    /// Differentiable with respect to the unfrozen layers.
    pub fn embed(&self, queries: &[&[u32]]) -> Result<Tensor, TeacherError> {
        self.transformer.embed(queries).map_err(TeacherError::Transformer)
    }

    /// See [`Transformer::prefer_speed`].
    pub fn prefer_speed(&mut self) {
        self.transformer.prefer_speed();
    }

    /// Makes just the last `layers` layers trainable, and returns their parameters.
    pub fn unfreeze_top(&mut self, layers: usize) -> Result<Vec<Tensor>, TeacherError> {
        self.transformer.unfreeze_top(layers).map_err(TeacherError::Transformer)
    }

    /// The vocabulary's entries that can start a word, without markers or special tokens. The most
    /// frequent come first, as far as the tokenizer tells.
    pub fn whole_words(&self) -> Vec<String> {
        self.whole_words.clone()
    }
}
