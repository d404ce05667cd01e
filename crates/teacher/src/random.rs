//! A tiny teacher, so that tests need no download.

use std::collections::BTreeMap;
use std::path::Path;
use std::{fs, io};

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};
use tch::{TchError, Tensor};

use crate::{CONFIG_FILE, TOKENIZER_FILE, WEIGHTS_FILE};

const LAYERS: usize = 2;
const WIDTH: i64 = 32;
const FEED_FORWARD_WIDTH: i64 = 64;
const POSITIONS: i64 = 128;
const SPECIAL_TOKENS: [&str; 4] = ["[PAD]", "[UNK]", "[CLS]", "[SEP]"];

/// Writes a valid teacher's folder with random weights. It knows `words`, in lower case, and spells
/// out other ASCII words. Queries that share words get similar embeddings.
pub fn write_random_teacher(folder: &Path, words: &[&str], seed: u64) -> io::Result<()> {
    let vocabulary = vocabulary(words);
    let config = json!({
        "model_type": "bert",
        "vocab_size": vocabulary.len(),
        "max_position_embeddings": POSITIONS,
        "type_vocab_size": 2,
        "num_hidden_layers": LAYERS,
        "num_attention_heads": 4,
        "hidden_size": WIDTH,
        "intermediate_size": FEED_FORWARD_WIDTH,
        "hidden_act": "gelu",
    });
    fs::create_dir_all(folder)?;
    fs::write(folder.join(CONFIG_FILE), config.to_string())?;
    fs::write(folder.join(TOKENIZER_FILE), tokenizer(&vocabulary).to_string())?;
    tensors(vocabulary.len() as i64, seed)
        .and_then(|tensors| Tensor::write_safetensors(&tensors, folder.join(WEIGHTS_FILE)))
        .map_err(io::Error::other)
}

fn vocabulary(words: &[&str]) -> BTreeMap<String, usize> {
    let letters = ('a'..='z').chain('0'..='9');
    let entries = (SPECIAL_TOKENS.into_iter().map(String::from))
        .chain(words.iter().filter(|word| !word.is_empty()).map(|word| word.to_lowercase()))
        .chain(letters.flat_map(|letter| [letter.to_string(), format!("##{letter}")]));
    let mut ids = BTreeMap::new();
    for entry in entries {
        let next = ids.len();
        ids.entry(entry).or_insert(next);
    }
    ids
}

fn tokenizer(vocabulary: &BTreeMap<String, usize>) -> Value {
    let added_tokens = SPECIAL_TOKENS.map(|token| {
        json!({
            "id": vocabulary[token], "content": token, "special": true,
            "single_word": false, "lstrip": false, "rstrip": false, "normalized": false,
        })
    });
    json!({
        "version": "1.0",
        "added_tokens": added_tokens,
        "normalizer": {
            "type": "BertNormalizer", "clean_text": true, "handle_chinese_chars": true,
            "strip_accents": false, "lowercase": true,
        },
        "pre_tokenizer": { "type": "BertPreTokenizer" },
        "post_processor": {
            "type": "BertProcessing",
            "cls": ["[CLS]", vocabulary["[CLS]"]],
            "sep": ["[SEP]", vocabulary["[SEP]"]],
        },
        "model": {
            "type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100, "vocab": vocabulary,
        },
    })
}

/// Not from libtorch's generator, which is global and so shared by parallel tests.
fn tensors(vocabulary: i64, seed: u64) -> Result<Vec<(String, Tensor)>, TchError> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let mut tensors = Vec::new();
    let mut add = |name: String, shape: &[i64], centre: f32, spread: f32| {
        let values: Vec<f32> = (0..shape.iter().product())
            .map(|_: i64| centre + random.random_range(-spread..spread))
            .collect();
        tensors.push((name, Tensor::f_from_slice(&values)?.f_view(shape)?));
        Ok::<_, TchError>(())
    };

    let tables = [("word", vocabulary, 1.0), ("position", POSITIONS, 0.1), ("token_type", 2, 0.1)];
    for (table, rows, spread) in tables {
        add(format!("embeddings.{table}_embeddings.weight"), &[rows, WIDTH], 0.0, spread)?;
    }
    let mut norms = vec!["embeddings".to_string()];
    for layer in (0..LAYERS).map(|layer| format!("encoder.layer.{layer}")) {
        for (part, inputs, outputs) in [
            ("attention.self.query", WIDTH, WIDTH),
            ("attention.self.key", WIDTH, WIDTH),
            ("attention.self.value", WIDTH, WIDTH),
            ("attention.output.dense", WIDTH, WIDTH),
            ("intermediate.dense", WIDTH, FEED_FORWARD_WIDTH),
            ("output.dense", FEED_FORWARD_WIDTH, WIDTH),
        ] {
            add(format!("{layer}.{part}.weight"), &[outputs, inputs], 0.0, 0.15)?;
            add(format!("{layer}.{part}.bias"), &[outputs], 0.0, 0.02)?;
        }
        norms.extend([format!("{layer}.attention.output"), format!("{layer}.output")]);
    }
    for norm in norms {
        add(format!("{norm}.LayerNorm.weight"), &[WIDTH], 1.0, 0.1)?;
        add(format!("{norm}.LayerNorm.bias"), &[WIDTH], 0.0, 0.02)?;
    }
    Ok(tensors)
}
