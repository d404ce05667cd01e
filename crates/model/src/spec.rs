//! The one description of every network. Named architectures are values of it.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::ModelError;
use crate::error::require;

/// Bounds on a spec, so that its arithmetic cannot overflow and its buffers stay modest.
const MAX_SIZE: usize = 4096;
const MAX_COUNT: usize = 16;
const MAX_TAPS: usize = 4 * MAX_SIZE;

/// Token features pass through `layers`. The `readouts`, joined with the `bag`, pass through
/// the `hidden` layers to one logit a label.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct NetworkSpec {
    pub word_dimension: usize,
    pub layers: Vec<Layer>,
    pub readouts: Vec<Readout>,
    pub bag: Bag,
    pub hidden: Vec<Dense>,
}

/// Maps a vector for each token to another vector for each token.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case", deny_unknown_fields)]
pub enum Layer {
    Dense(Dense),
    /// `filters` filters of each width, then ReLU. Zero-padded to the query's length.
    Convolution {
        widths: Vec<usize>,
        filters: usize,
    },
    Recurrent {
        cell: Cell,
        units: usize,
        bidirectional: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Dense {
    pub units: usize,
    pub activation: Activation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Activation {
    Relu,
    Tanh,
    Sigmoid,
}

/// Gates are in PyTorch's order: input, forget, cell, output; or reset, update, new.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cell {
    Lstm,
    Gru,
}

/// One vector for the query, from one layer's vectors for its tokens.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Readout {
    /// Counts from 1. Layer 0 is the token features: the word vector, then a 0 or 1 for each tag.
    pub layer: usize,
    pub pooling: Pooling,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Pooling {
    Max,
    Mean,
    Sum,
    /// The final state of each direction: a backward pass ends at the first token.
    Last,
    Attention,
}

/// Sparse features of the whole query.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Bag {
    /// The longest word n-gram, or 0 for none.
    pub word_ngrams: usize,
    /// Whether each rule that matches is a feature.
    pub rules: bool,
}

impl Cell {
    pub fn gates(self) -> usize {
        match self {
            Self::Lstm => 4,
            Self::Gru => 3,
        }
    }
}

impl Layer {
    pub const MAX_FILTER_WIDTH: usize = MAX_COUNT;

    /// The length of the vector that the layer gives each token.
    pub fn width(&self) -> usize {
        match self {
            Self::Dense(dense) => dense.units,
            Self::Convolution { widths, filters } => widths.len() * filters,
            Self::Recurrent { units, .. } => units * self.directions().len(),
        }
    }

    /// The positions that a filter reads, relative to the token that it writes.
    pub fn taps(width: usize) -> Range<isize> {
        let before = (width as isize - 1) / 2;
        -before..width as isize - before
    }

    fn is_in_bounds(&self) -> bool {
        match self {
            Self::Dense(Dense { units, .. }) | Self::Recurrent { units, .. } => is_size(*units),
            Self::Convolution { widths, filters } => {
                is_size(*filters)
                    && is_count(widths.len())
                    && widths.iter().all(|&w| is_count(w))
                    && widths.iter().sum::<usize>() * filters <= MAX_TAPS
            }
        }
    }
}

fn is_size(size: usize) -> bool {
    (1..=MAX_SIZE).contains(&size)
}

fn is_count(count: usize) -> bool {
    (1..=MAX_COUNT).contains(&count)
}

impl NetworkSpec {
    /// Whether the network has word vectors at all. The n-gram baselines are the bag alone.
    pub fn reads_words(&self) -> bool {
        !self.readouts.is_empty()
    }

    pub fn has_attention(&self) -> bool {
        self.readouts.iter().any(|readout| readout.pooling == Pooling::Attention)
    }

    /// How many of a layer's values, from the end, come from a backward pass.
    pub fn backward_width(&self, layer: usize) -> usize {
        match layer.checked_sub(1).map(|index| &self.layers[index]) {
            Some(&Layer::Recurrent { units, bidirectional: true, .. }) => units,
            _ => 0,
        }
    }

    pub fn validate(&self) -> Result<(), ModelError> {
        let longest_list = self.layers.len().max(self.readouts.len()).max(self.hidden.len());
        require!(
            longest_list.max(self.bag.word_ngrams) <= MAX_COUNT,
            "a network has at most {MAX_COUNT} layers, readouts, hidden layers and words in an n-gram"
        );
        require!(
            self.reads_words() || self.bag != Bag::default(),
            "a network needs a readout or a bag"
        );
        if self.reads_words() {
            require!(is_size(self.word_dimension), "word_dimension must be from 1 to {MAX_SIZE}");
        } else {
            require!(self.word_dimension == 0, "word_dimension has no use without a readout");
        }
        require!(
            self.layers.iter().all(Layer::is_in_bounds)
                && self.hidden.iter().all(|dense| is_size(dense.units)),
            "units and filters must be from 1 to {MAX_SIZE}, and a convolution has 1 to \
             {MAX_COUNT} widths, each from 1 to {MAX_COUNT}, whose sum times its filters is at most \
             {MAX_TAPS}"
        );
        require!(
            self.readouts.iter().filter(|readout| readout.pooling == Pooling::Attention).count()
                <= 1,
            "a network has at most one attention readout"
        );
        let deepest = self.readouts.iter().map(|readout| readout.layer).max().unwrap_or(0);
        require!(
            deepest == self.layers.len(),
            "the deepest readout is of layer {deepest}, but the last layer is {} \
             (layers count from 1, and 0 is the word vectors)",
            self.layers.len()
        );
        Ok(())
    }
}
