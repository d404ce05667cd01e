//! Everything about a model but its vocabulary and weights. It is stored as JSON.

use std::fmt;

use intent_text::{CharNgrams, TextSettings};
use serde::{Deserialize, Serialize};

use crate::error::require;
use crate::{Calibration, LabelId, Labels, ModelError, NetworkSpec};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Manifest<Network = NetworkSpec> {
    pub text: TextSettings,
    pub char_ngrams: Option<CharNgrams>,
    pub network: Network,
    pub labels: Labels,
    pub rules: Vec<Rule>,
    pub calibration: Calibration,
    /// The cheapest arithmetic that the trainer saw keep this model's answers.
    pub precision: Precision,
    pub training: TrainingRecord,
    pub probes: Vec<Probe>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    pub pattern: String,
    pub label: LabelId,
    /// Whether a match decides the answer, whatever the network says.
    pub force: bool,
}

/// The arithmetic of the CPU engine's matrix products.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Precision {
    Int8,
    Int16,
    F32,
}

impl Precision {
    /// From cheapest to most exact.
    pub const ALL: [Self; 3] = [Self::Int8, Self::Int16, Self::F32];

    /// How far any probability may be from libtorch's in f32.
    pub const fn tolerance(self) -> f32 {
        match self {
            Self::Int8 | Self::Int16 => 0.03,
            Self::F32 => 1e-4,
        }
    }
}

impl fmt::Display for Precision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Int8 => "int8",
            Self::Int16 => "int16",
            Self::F32 => "f32",
        })
    }
}

/// How the model was made. Nothing here changes its answers.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TrainingRecord {
    pub architecture: String,
    pub seed: u64,
    pub rows: usize,
    pub epochs: Vec<EpochRecord>,
    /// The epoch whose weights were kept, counting from 1.
    pub kept_epoch: usize,
    pub validation: Option<ValidationFigures>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EpochRecord {
    pub training_loss: f64,
    pub validation_loss: Option<f64>,
    pub validation_accuracy: Option<f64>,
}

/// Measured on the finished model, as it is served.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ValidationFigures {
    pub rows: usize,
    pub accuracy: f64,
    pub macro_f1: f64,
}

/// A synthetic query with libtorch's answer to it, which every executor must reproduce at load.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Probe {
    pub query: String,
    pub probabilities: Vec<f32>,
}

impl Manifest {
    /// The manifest of a model not yet trained, with default text settings and no rules.
    pub fn new(network: NetworkSpec, labels: Labels) -> Self {
        Self {
            text: TextSettings::default(),
            char_ngrams: network.reads_words().then(CharNgrams::default),
            network,
            calibration: Calibration::neutral(&labels),
            labels,
            rules: Vec::new(),
            precision: Precision::F32,
            training: TrainingRecord::default(),
            probes: Vec::new(),
        }
    }

    pub fn validate(&self) -> Result<(), ModelError> {
        self.network.validate()?;
        require!(
            self.char_ngrams.is_none_or(|ngrams| ngrams.is_valid()),
            "the lengths of its character n-grams are out of range"
        );
        self.validate_answers()
    }
}

impl<Network> Manifest<Network> {
    /// A copy of all else, around another network.
    pub fn with_network<Other>(&self, network: Other) -> Manifest<Other> {
        Manifest {
            text: self.text.clone(),
            char_ngrams: self.char_ngrams,
            network,
            labels: self.labels.clone(),
            rules: self.rules.clone(),
            calibration: self.calibration.clone(),
            precision: self.precision,
            training: self.training.clone(),
            probes: self.probes.clone(),
        }
    }

    /// What holds for every kind of network.
    pub(crate) fn validate_answers(&self) -> Result<(), ModelError> {
        self.labels.validate()?;
        self.calibration.validate(&self.labels)?;
        require!(
            self.rules.iter().all(|rule| self.labels.contains(rule.label)),
            "one of its rules has an unknown label"
        );
        require!(
            self.probes.iter().all(|probe| probe.probabilities.len() == self.labels.names.len()),
            "one of its probes does not have a probability for each label"
        );
        Ok(())
    }
}
