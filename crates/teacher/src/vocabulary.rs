//! The words that a tokenizer's file lists.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use serde::Deserialize;

use crate::TeacherError;
use crate::config::read_json;

#[derive(Deserialize)]
struct TokenizerFile {
    #[serde(default)]
    added_tokens: Vec<AddedToken>,
    model: Model,
}

#[derive(Deserialize)]
struct AddedToken {
    content: String,
}

#[derive(Deserialize)]
struct Model {
    vocab: Entries,
    continuing_subword_prefix: Option<String>,
}

/// Older files do not name their kind of model, so its shape has to tell.
#[derive(Deserialize)]
#[serde(untagged, expecting = "a vocabulary of tokens with ids or with scores")]
enum Entries {
    /// WordPiece and BPE number their entries as they learn them, commonest first.
    Numbered(HashMap<String, u32>),
    /// Unigram gives each a log probability.
    Scored(Vec<(String, f64)>),
}

/// See [`Teacher::whole_words`](crate::Teacher::whole_words).
pub fn read_whole_words(path: &Path) -> Result<Vec<String>, TeacherError> {
    let TokenizerFile { added_tokens, model } = read_json(path)?;
    let mut ranked: Vec<(String, f64)> = match model.vocab {
        Entries::Numbered(ids) => ids.into_iter().map(|(entry, id)| (entry, id.into())).collect(),
        Entries::Scored(scores) => {
            scores.into_iter().map(|(entry, score)| (entry, -score)).collect()
        }
    };
    ranked.sort_by(|left, right| left.1.total_cmp(&right.1));

    let continuation = model.continuing_subword_prefix.filter(|prefix| !prefix.is_empty());
    let mut seen: HashSet<&str> = added_tokens.iter().map(|token| &*token.content).collect();
    let words = ranked.iter().filter_map(|(entry, _)| match &continuation {
        Some(prefix) => (!entry.starts_with(prefix)).then_some(entry.as_str()),
        None => marked_start(entry),
    });
    Ok(words
        .filter(|word| !word.is_empty() && !word.starts_with("[unused") && seen.insert(word))
        .map(String::from)
        .collect())
}

/// For vocabularies that mark the space before a word: SentencePiece with `▁`, and byte-level BPE
/// with `Ġ`, where only ASCII stands for itself. Chinese and Japanese words follow no space.
fn marked_start(entry: &str) -> Option<&str> {
    let is_kana_or_han =
        |letter| matches!(letter, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}');
    (entry.strip_prefix('▁'))
        .or_else(|| entry.strip_prefix('Ġ').filter(|word| word.is_ascii()))
        .or_else(|| entry.starts_with(is_kana_or_han).then_some(entry))
}
