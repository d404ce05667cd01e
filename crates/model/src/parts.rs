//! The weights that a spec calls for. Each is a linear map with a bias.

use std::fmt;

use crate::error::require;
use crate::{Layer, ModelError, NetworkSpec, Pooling};

/// The sizes that the data decides, where the spec does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dimensions {
    pub tags: usize,
    pub labels: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Direction {
    Forward,
    Backward,
}

/// Names one linear map. The first number is an index into the spec's list of that kind, and
/// the `Display` form is the prefix of its tensors' names in the model file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Dense(usize),
    /// The filters of a layer's n-th width. Their input is the window's tokens, end to end.
    Filters(usize, usize),
    RecurrentInput(usize, Direction),
    RecurrentState(usize, Direction),
    AttentionKey(usize),
    AttentionScore(usize),
    /// The hidden layers, then the output layer.
    Head(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub outputs: usize,
    pub inputs: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Linear {
    pub shape: Shape,
    /// A row for each output.
    pub weight: Vec<f32>,
    pub bias: Vec<f32>,
}

impl Linear {
    /// The weights of one output.
    pub fn row(&self, output: usize) -> &[f32] {
        &self.weight[output * self.shape.inputs..][..self.shape.inputs]
    }

    pub(crate) fn check(&self, name: &dyn fmt::Display, shape: Shape) -> Result<(), ModelError> {
        let Shape { outputs, inputs } = shape;
        require!(
            (self.shape, self.weight.len(), self.bias.len()) == (shape, outputs * inputs, outputs),
            "{name} is not {outputs} by {inputs}"
        );
        require!(
            self.weight.iter().chain(&self.bias).all(|value| value.is_finite()),
            "{name} has a weight that is not finite"
        );
        Ok(())
    }
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = |direction| match direction {
            Direction::Forward => "forward",
            Direction::Backward => "backward",
        };
        match *self {
            Self::Dense(layer) => write!(f, "layers.{layer}.dense"),
            Self::Filters(layer, group) => write!(f, "layers.{layer}.filters.{group}"),
            Self::RecurrentInput(layer, way) => write!(f, "layers.{layer}.{}.input", name(way)),
            Self::RecurrentState(layer, way) => write!(f, "layers.{layer}.{}.state", name(way)),
            Self::AttentionKey(readout) => write!(f, "readouts.{readout}.key"),
            Self::AttentionScore(readout) => write!(f, "readouts.{readout}.score"),
            Self::Head(index) => write!(f, "head.{index}"),
        }
    }
}

impl Layer {
    /// The passes that a recurrent layer makes, in the order of their outputs.
    pub fn directions(&self) -> &'static [Direction] {
        match self {
            Self::Recurrent { bidirectional: true, .. } => {
                &[Direction::Forward, Direction::Backward]
            }
            Self::Recurrent { .. } => &[Direction::Forward],
            _ => &[],
        }
    }
}

impl NetworkSpec {
    /// The length of each token's vector after `layer` layers.
    pub fn token_width(&self, layer: usize, dimensions: Dimensions) -> usize {
        match layer.checked_sub(1) {
            Some(index) => self.layers[index].width(),
            None => self.word_dimension + dimensions.tags,
        }
    }

    /// The length of the query vector: the readouts, end to end.
    pub fn query_width(&self, dimensions: Dimensions) -> usize {
        self.readouts.iter().map(|readout| self.token_width(readout.layer, dimensions)).sum()
    }

    /// The length of a row of the bag's table. Joining the bag to the query vector is the same
    /// as adding such rows to the output of the head's first layer.
    pub fn bag_width(&self, dimensions: Dimensions) -> usize {
        self.hidden.first().map_or(dimensions.labels, |dense| dense.units)
    }

    pub fn parts(&self, dimensions: Dimensions) -> Vec<(Part, Shape)> {
        let mut parts = Vec::new();
        let mut add = |part, outputs, inputs| parts.push((part, Shape { outputs, inputs }));

        for (index, layer) in self.layers.iter().enumerate() {
            let inputs = self.token_width(index, dimensions);
            match layer {
                Layer::Dense(dense) => add(Part::Dense(index), dense.units, inputs),
                Layer::Convolution { widths, filters } => {
                    for (group, width) in widths.iter().enumerate() {
                        add(Part::Filters(index, group), *filters, width * inputs);
                    }
                }
                Layer::Recurrent { cell, units, .. } => {
                    for &direction in layer.directions() {
                        add(Part::RecurrentInput(index, direction), cell.gates() * units, inputs);
                        add(Part::RecurrentState(index, direction), cell.gates() * units, *units);
                    }
                }
            }
        }
        for (index, readout) in self.readouts.iter().enumerate() {
            if readout.pooling == Pooling::Attention {
                let width = self.token_width(readout.layer, dimensions);
                add(Part::AttentionKey(index), width, width);
                add(Part::AttentionScore(index), 1, width);
            }
        }
        let mut inputs = self.query_width(dimensions);
        let head_widths = self.hidden.iter().map(|dense| dense.units).chain([dimensions.labels]);
        for (index, outputs) in head_widths.enumerate() {
            add(Part::Head(index), outputs, inputs);
            inputs = outputs;
        }
        parts
    }
}
