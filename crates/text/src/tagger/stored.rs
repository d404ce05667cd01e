//! A tagger as JSON, in a file of its own or inside a model's settings.

use std::{fs, io, path::Path};

use serde::{Deserialize, Serialize};

use super::{Label, MAX_LABELS, Tagger, TaggerKind};
use crate::TextError;

/// Changes whenever the features do, since weights mean nothing under other features.
const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct StoredTagger {
    format: u32,
    kind: TaggerKind,
    tags: Vec<String>,
    /// Feature hashes in rising order, each as its distance from the one before, to save digits.
    features: Vec<u32>,
    /// For each feature: a label, its weight, the next label, its weight, and so on.
    weights: Vec<Vec<i16>>,
}

impl Tagger {
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), TextError> {
        let write = || fs::write(&path, serde_json::to_vec(self)?);
        write().map_err(|cause| TextError::WriteTagger { path: path.as_ref().to_owned(), cause })
    }

    pub fn load(path: impl AsRef<Path>) -> Result<Self, TextError> {
        let read = || -> io::Result<Self> { Ok(serde_json::from_slice(&fs::read(&path)?)?) };
        read().map_err(|cause| TextError::ReadTagger { path: path.as_ref().to_owned(), cause })
    }
}

impl From<Tagger> for StoredTagger {
    fn from(tagger: Tagger) -> Self {
        let mut rows: Vec<_> = tagger.weights.into_iter().collect();
        rows.sort_unstable_by_key(|&(feature, _)| feature);
        let mut previous = 0;
        let (features, weights) = rows
            .into_iter()
            .map(|(feature, row)| {
                let flat = row.iter().flat_map(|&(label, weight)| [label as i16, weight.into()]);
                (feature - std::mem::replace(&mut previous, feature), flat.collect())
            })
            .unzip();
        Self { format: FORMAT, kind: tagger.kind, tags: tagger.labels, features, weights }
    }
}

impl TryFrom<StoredTagger> for Tagger {
    type Error = TextError;

    fn try_from(stored: StoredTagger) -> Result<Self, TextError> {
        let StoredTagger { format, kind, tags, features, weights: rows } = stored;
        let refuse = |cause: String| Err(TextError::Tagger(cause));
        if format != FORMAT {
            return refuse(format!("it has format {format}, and this program reads {FORMAT}"));
        }
        if !(1..=MAX_LABELS).contains(&tags.len()) {
            return refuse(format!("it has {} tags, and needs 1 to {MAX_LABELS}", tags.len()));
        }
        if features.len() != rows.len() {
            return refuse("its features and weights differ in number".to_owned());
        }
        let mut weights = foldhash::HashMap::default();
        let mut feature = 0u32;
        for (distance, row) in features.into_iter().zip(rows) {
            let Some(row) = parse_row(&row, tags.len()) else {
                return refuse("a feature's weights are out of range".to_owned());
            };
            feature = feature.wrapping_add(distance);
            weights.insert(feature, row);
        }
        Ok(Self { kind, labels: tags, weights })
    }
}

fn parse_row(flat: &[i16], label_count: usize) -> Option<Box<[(Label, i8)]>> {
    let (pairs, []) = flat.as_chunks() else { return None };
    if pairs.len() > label_count {
        return None;
    }
    let parse = |&[label, weight]: &[i16; 2]| {
        let label =
            Label::try_from(label).ok().filter(|&label| usize::from(label) < label_count)?;
        Some((label, i8::try_from(weight).ok()?))
    };
    pairs.iter().map(parse).collect()
}
