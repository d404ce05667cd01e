//! A small averaged perceptron that tags parts of speech or entities, greedily from left to right.

mod corpus;
mod features;
mod score;
mod stage;
mod stored;
mod train;

use serde::{Deserialize, Serialize};

use self::features::Sentence;
pub use self::score::TaggerScore;
pub(crate) use self::stage::TaggerStage;

/// Bounds the work for each token. Real tag sets have at most a few hundred.
const MAX_LABELS: usize = 1024;

/// What a [`Tagger`] finds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TaggerKind {
    PartOfSpeech,
    /// Tags are `O`, or an entity type with a prefix such as `B-` or `I-`.
    Entity,
}

/// A trained tagger. It holds hashes of the words it was trained on, and never the words.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "stored::StoredTagger", into = "stored::StoredTagger")]
pub struct Tagger {
    kind: TaggerKind,
    /// Sorted, and never empty.
    labels: Vec<String>,
    /// For each feature, its weights for the few labels that it has a view on.
    weights: foldhash::HashMap<u32, Box<[(Label, i8)]>>,
}

/// A position in [`Tagger::labels`].
type Label = u16;

/// Memory that tagging reuses from one query to the next.
#[derive(Clone, Debug, Default)]
pub(crate) struct Workspace {
    sentence: Sentence,
    scores: Vec<i32>,
    /// One for each piece of `sentence`.
    labels: Vec<Label>,
}

impl Tagger {
    pub fn kind(&self) -> TaggerKind {
        self.kind
    }

    /// The tags that it can give, sorted. Entity tags are in the BIO scheme.
    pub fn tag_names(&self) -> &[String] {
        &self.labels
    }

    /// Fills `workspace.labels` for `workspace.sentence`.
    fn predict(&self, workspace: &mut Workspace) {
        let Workspace { sentence, scores, labels } = workspace;
        labels.clear();
        scores.resize(self.labels.len(), 0);
        while labels.len() < sentence.len() {
            scores.fill(0);
            for feature in sentence.features(labels) {
                for &(label, weight) in self.weights.get(&feature).into_iter().flatten() {
                    scores[usize::from(label)] += i32::from(weight);
                }
            }
            labels.push(best(scores));
        }
    }
}

fn best(scores: &[i32]) -> Label {
    (0..).zip(scores).max_by_key(|&(_, score)| score).map_or(0, |(label, _)| label)
}
