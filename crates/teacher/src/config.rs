//! What `transformers` and `sentence-transformers` write about a model, as a [`TransformerSpec`].

use std::fs;
use std::path::Path;

use intent_model::{SentencePooling, TransformerSpec};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::{CONFIG_FILE, POOLING_FILE, TeacherError};

/// Read first, since other families name their sizes differently.
#[derive(Deserialize)]
struct Family {
    model_type: String,
}

#[derive(Deserialize)]
struct Config {
    vocab_size: usize,
    max_position_embeddings: usize,
    type_vocab_size: usize,
    num_hidden_layers: usize,
    num_attention_heads: usize,
    hidden_size: usize,
    intermediate_size: usize,
    hidden_act: String,
    layer_norm_eps: Option<f64>,
    pad_token_id: Option<usize>,
    position_embedding_type: Option<String>,
}

#[derive(Deserialize)]
struct PoolingConfig {
    #[serde(default)]
    pooling_mode_cls_token: bool,
    /// Newer releases of `sentence-transformers` write this instead.
    pooling_mode: Option<serde_json::Value>,
}

pub fn read_spec(folder: &Path) -> Result<TransformerSpec, TeacherError> {
    let path = folder.join(CONFIG_FILE);
    let unsupported = |field: &str, found: &str, supported: &str| {
        Err(TeacherError::file(&path, format!("its {field} is `{found}`, but must be {supported}")))
    };
    let positions_follow_padding = match read_json::<Family>(&path)?.model_type.as_str() {
        "bert" => false,
        "roberta" | "xlm-roberta" => true,
        other => return unsupported("model_type", other, "bert, roberta or xlm-roberta"),
    };
    let config: Config = read_json(&path)?;
    if config.hidden_act != "gelu" {
        return unsupported("hidden_act", &config.hidden_act, "gelu");
    }
    if let Some(other) = config.position_embedding_type.filter(|kind| kind != "absolute") {
        return unsupported("position_embedding_type", &other, "absolute");
    }
    let after_padding = config.pad_token_id.unwrap_or(1).saturating_add(1);
    Ok(TransformerSpec {
        vocabulary: config.vocab_size,
        positions: config.max_position_embeddings,
        first_position: if positions_follow_padding { after_padding } else { 0 },
        segments: config.type_vocab_size,
        layers: config.num_hidden_layers,
        heads: config.num_attention_heads,
        width: config.hidden_size,
        feed_forward_width: config.intermediate_size,
        norm_epsilon: config.layer_norm_eps.unwrap_or(1e-12),
        pooling: read_pooling(&folder.join(POOLING_FILE))?,
    })
}

fn read_pooling(path: &Path) -> Result<SentencePooling, TeacherError> {
    if !path.exists() {
        return Ok(SentencePooling::Mean);
    }
    let config: PoolingConfig = read_json(path)?;
    if config.pooling_mode_cls_token || config.pooling_mode.is_some_and(|mode| mode == "cls") {
        Ok(SentencePooling::FirstToken)
    } else {
        Ok(SentencePooling::Mean)
    }
}

pub fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T, TeacherError> {
    let bytes = fs::read(path).map_err(|error| TeacherError::file(path, error))?;
    serde_json::from_slice(&bytes).map_err(|error| TeacherError::file(path, error))
}
