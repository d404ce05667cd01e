//! Each kind of layer, from `[tokens, inputs]` to `[tokens, outputs]`, in a [`Layout`]'s order.

use std::ops::Range;

use intent_model::{Activation, Cell, Layer, Linear, Model, Part, Shape};
use tch::{TchError, Tensor};

use super::layout::Layout;
use super::rows::{Product, Target};
use crate::cudnn::flatten_recurrent;

pub enum LoadedLayer {
    Dense(Product, Activation),
    Convolution(Convolution),
    Recurrent(Recurrent),
}

/// Filters of every width as one product, over the widest window.
pub struct Convolution {
    taps: Range<isize>,
    filters: Product,
    /// What lies beyond a query's ends.
    zero_row: Tensor,
}

/// Both directions as one call.
pub struct Recurrent {
    cell: Cell,
    units: i64,
    directions: i64,
    /// For each direction: the input's and the state's weights, then their biases.
    weights: Vec<Tensor>,
}

impl LoadedLayer {
    pub fn new(model: &Model, index: usize, target: Target) -> Result<Self, TchError> {
        let (spec, parts) = (&model.manifest().network, &model.weights().parts);
        let inputs = spec.token_width(index, model.encoder().dimensions());
        let layer = &spec.layers[index];
        Ok(match *layer {
            Layer::Dense(dense) => {
                Self::Dense(target.product(&parts[&Part::Dense(index)])?, dense.activation)
            }
            Layer::Convolution { ref widths, .. } => {
                let taps = Layer::taps(widths.iter().copied().fold(1, usize::max));
                let groups = (0..widths.len()).map(|group| &parts[&Part::Filters(index, group)]);
                Self::Convolution(Convolution {
                    filters: target.product(&widened(groups, &taps, inputs))?,
                    zero_row: target.tensor(&vec![0.0; inputs], &[1, inputs])?,
                    taps,
                })
            }
            Layer::Recurrent { cell, units, .. } => {
                let mut weights = Vec::new();
                for &way in layer.directions() {
                    let input = target.product(&parts[&Part::RecurrentInput(index, way)])?;
                    let state = target.product(&parts[&Part::RecurrentState(index, way)])?;
                    weights.extend([input.weight, state.weight, input.bias, state.bias]);
                }
                flatten_recurrent(cell, &Vec::from_iter(&weights))?;
                let directions = layer.directions().len() as i64;
                Self::Recurrent(Recurrent { cell, units: units as i64, directions, weights })
            }
        })
    }

    /// The rows that [`Self::apply`] gathers.
    pub fn windows(&self, layout: &Layout) -> impl Iterator<Item = usize> {
        let taps = match self {
            Self::Convolution(convolution) => Some(convolution.taps.clone()),
            _ => None,
        };
        taps.into_iter().flat_map(|taps| layout.windows(taps))
    }

    pub fn apply(
        &self,
        tokens: &Tensor,
        windows: &Tensor,
        layout: &Layout,
    ) -> Result<Tensor, TchError> {
        match self {
            Self::Dense(product, activation) => product.activated(*activation, tokens),
            Self::Convolution(Convolution { filters, zero_row, .. }) => {
                let gathered = Tensor::f_cat(&[tokens, zero_row], 0)?.f_index_select(0, windows)?;
                filters.activated(Activation::Relu, &gathered.f_view([layout.tokens() as i64, -1])?)
            }
            Self::Recurrent(recurrent) => recurrent.apply(tokens, layout),
        }
    }
}

/// Every group's filters, with zeros for those of `taps` that they do not read.
fn widened<'a>(
    groups: impl Iterator<Item = &'a Linear>,
    taps: &Range<isize>,
    token_width: usize,
) -> Linear {
    let inputs = taps.len() * token_width;
    let (mut weight, mut bias) = (Vec::new(), Vec::new());
    for group in groups {
        let unread = Layer::taps(group.shape.inputs / token_width).start - taps.start;
        for filter in 0..group.shape.outputs {
            let start = weight.len();
            weight.resize(start + unread as usize * token_width, 0.0);
            weight.extend(group.row(filter));
            weight.resize(start + inputs, 0.0);
        }
        bias.extend(&group.bias);
    }
    Linear { shape: Shape { outputs: bias.len(), inputs }, weight, bias }
}

impl Recurrent {
    fn apply(&self, tokens: &Tensor, layout: &Layout) -> Result<Tensor, TchError> {
        // libtorch reads these on the host.
        let sizes =
            Tensor::f_from_slice(&Vec::from_iter(layout.step_sizes().map(|size| size as i64)))?;
        let shape = [self.directions, layout.lengths.len() as i64, self.units];
        let zeros = Tensor::f_zeros(shape, (tokens.kind(), tokens.device()))?;
        let weights = Vec::from_iter(&self.weights);
        let (biases, layers, dropout, train, both) = (true, 1, 0.0, false, self.directions == 2);
        Ok(match self.cell {
            Cell::Lstm => {
                let start = [&zeros, &zeros];
                Tensor::f_lstm_data(
                    tokens, &sizes, &start, &weights, biases, layers, dropout, train, both,
                )?
                .0
            }
            Cell::Gru => {
                Tensor::f_gru_data(
                    tokens, &sizes, &zeros, &weights, biases, layers, dropout, train, both,
                )?
                .0
            }
        })
    }
}
