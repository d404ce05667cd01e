//! How a network is trained.

use serde::{Deserialize, Serialize};

/// `docs/networks.md` describes each setting.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    pub epochs: usize,
    /// Small data gets more epochs, to reach this many steps.
    pub min_steps: usize,
    /// The share of the epochs that may pass without a better validation score.
    pub patience: f64,
    pub batch_size: usize,
    pub learning_rate: f64,
    pub table_learning_rate: f64,
    pub weight_decay: f64,
    pub loss: Loss,
    /// Only under a softmax head.
    pub label_smoothing: f64,
    pub dropout: f64,
    pub input_dropout: f64,
    /// The chance that a known word is read as an unknown one, by its n-grams alone.
    pub word_dropout: f64,
    /// The chance that a token is read as zeros. Only under a softmax head, since one of several
    /// labels often rests on a single word.
    pub token_dropout: f64,
    /// Each batch is seen again, with its word vectors moved by this share of their length in the
    /// direction that hurts most (Miyato, Dai and Goodfellow, 2017).
    pub adversarial: f64,
    /// Only under a sigmoid head: the pairs of rows joined into one query each epoch, for each row.
    pub joined_rows: f64,
    /// The random strings made up each epoch, for each row.
    pub gibberish: f64,
    /// The chance of a slip in each longer word of a teacher's lessons.
    pub misspelling: f64,

    pub word_vectors: WordVectorUse,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Loss {
    CrossEntropy,
    /// The squared hinge of a one-against-the-rest SVM.
    Hinge,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WordVectorUse {
    Trainable,
    Frozen,
    /// Trainable, and never pretrained.
    Random,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            epochs: 15,
            min_steps: 1000,
            patience: 0.4,
            batch_size: 64,
            learning_rate: 2e-3,
            table_learning_rate: 0.1,
            weight_decay: 0.01,
            loss: Loss::CrossEntropy,
            label_smoothing: 0.1,
            dropout: 0.35,
            input_dropout: 0.1,
            word_dropout: 0.1,
            token_dropout: 0.1,
            adversarial: 0.0,
            joined_rows: 0.0,
            gibberish: 0.0,
            misspelling: 0.0,
            word_vectors: WordVectorUse::Trainable,
        }
    }
}

impl Settings {
    /// The defaults with a teacher, whose many lessons leave little need for dropout.
    pub(crate) fn taught() -> Self {
        Self {
            epochs: 6,
            min_steps: 1500,
            patience: 1.0,
            batch_size: 128,
            learning_rate: 4e-3,
            table_learning_rate: 0.3,
            dropout: 0.1,
            input_dropout: 0.0,
            token_dropout: 0.0,
            gibberish: 0.02,
            misspelling: 0.15,
            ..Self::default()
        }
    }

    pub(crate) fn validate(&self) -> Result<(), String> {
        const MOST: f64 = 1e6;
        let positive = [
            ("epochs", self.epochs as f64),
            ("min_steps", self.min_steps.max(1) as f64),
            ("batch_size", self.batch_size as f64),
            ("patience", self.patience),
            ("learning_rate", self.learning_rate),
            ("table_learning_rate", self.table_learning_rate),
        ];
        let shares = [
            ("weight_decay", self.weight_decay),
            ("label_smoothing", self.label_smoothing),
            ("dropout", self.dropout),
            ("input_dropout", self.input_dropout),
            ("word_dropout", self.word_dropout),
            ("token_dropout", self.token_dropout),
            ("adversarial", self.adversarial),
            ("gibberish", self.gibberish),
            ("misspelling", self.misspelling),
        ];
        if let Some((name, _)) =
            positive.iter().find(|(_, value)| !(*value > 0.0 && *value <= MOST))
        {
            return Err(format!("{name} must be above 0 and at most {MOST}"));
        }
        if let Some((name, _)) = shares.iter().find(|(_, value)| !(0.0..1.0).contains(value)) {
            return Err(format!("{name} must be at least 0 and below 1"));
        }
        if !(0.0..=10.0).contains(&self.joined_rows) {
            return Err("joined_rows must be from 0 to 10".into());
        }
        Ok(())
    }
}
