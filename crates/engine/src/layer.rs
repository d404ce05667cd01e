//! A layer as a projection of each token, and a mixing of those projections.

use std::mem;

use intent_model::{Activation, Layer, Model, Part};

use crate::kernels::{InstructionSet, Matrix, Operands, Target, activate, add};
use crate::recurrence::{Recurrence, RecurrenceScratch, gate_columns};
use crate::rows::Rows;

/// The weights and bias of each output of a layer's projection, in the order that its
/// [`Mixer`] reads them.
pub fn projection_columns(
    model: &Model,
    index: usize,
    isa: InstructionSet,
) -> Vec<Option<(&[f32], f32)>> {
    let (spec, parts) = (&model.manifest().network, &model.weights().parts);
    let layer = &spec.layers[index];
    match layer {
        Layer::Dense(_) => Matrix::columns(&parts[&Part::Dense(index)]),
        Layer::Convolution { widths, filters } => {
            let inputs = spec.token_width(index, model.encoder().dimensions());
            let mut columns = Vec::new();
            for (group, &width) in widths.iter().enumerate() {
                let linear = &parts[&Part::Filters(index, group)];
                for (tap, offset) in Layer::taps(width).enumerate() {
                    // The bias goes with the token's own tap, which is never in the padding.
                    columns.extend((0..*filters).map(|filter| {
                        let bias = if offset == 0 { linear.bias[filter] } else { 0.0 };
                        Some((&linear.row(filter)[tap * inputs..][..inputs], bias))
                    }));
                }
            }
            columns
        }
        Layer::Recurrent { cell, .. } => (layer.directions().iter())
            .flat_map(|&way| gate_columns(*cell, isa, &parts[&Part::RecurrentInput(index, way)]))
            .collect(),
    }
}

pub enum Mixer {
    Dense(Activation),
    Convolution { widths: Vec<usize>, filters: usize },
    Recurrent(Recurrence),
}

impl Mixer {
    pub fn new(model: &Model, index: usize, target: Target) -> Self {
        let layer = &model.manifest().network.layers[index];
        match *layer {
            Layer::Dense(dense) => Self::Dense(dense.activation),
            Layer::Convolution { ref widths, filters } => {
                Self::Convolution { widths: widths.clone(), filters }
            }
            Layer::Recurrent { cell, units, .. } => {
                let state = |&way| (way, &model.weights().parts[&Part::RecurrentState(index, way)]);
                Self::Recurrent(Recurrence::new(
                    target,
                    cell,
                    units,
                    layer.directions().iter().map(state),
                ))
            }
        }
    }

    pub fn estimated_nanos(&self) -> u64 {
        match self {
            Self::Recurrent(recurrence) => recurrence.estimated_nanos(),
            Self::Dense(_) | Self::Convolution { .. } => 0,
        }
    }

    /// Leaves `projected` unspecified.
    pub fn mix(
        &self,
        isa: InstructionSet,
        projected: &mut Rows,
        output: &mut Rows,
        scratch: &mut RecurrenceScratch,
        operands: &mut Operands,
    ) {
        match self {
            Self::Dense(activation) => {
                activate(isa, *activation, projected.padded_mut());
                mem::swap(projected, output);
            }
            Self::Convolution { widths, filters } => isa.vectorise(
                #[inline(always)]
                || convolve(widths, *filters, projected, output),
            ),
            Self::Recurrent(recurrence) => {
                recurrence.run(isa, projected, output, scratch, operands)
            }
        }
    }
}

/// Each filter's value is the sum of what its taps made of the tokens under them.
#[inline(always)]
fn convolve(widths: &[usize], filters: usize, projected: &Rows, output: &mut Rows) {
    let tokens = projected.len();
    output.reshape_unpadded(tokens, widths.len() * filters);
    for token in 0..tokens {
        let mut column = 0;
        for (sums, &width) in output.row_mut(token).chunks_exact_mut(filters).zip(widths) {
            sums.fill(0.0);
            for offset in Layer::taps(width) {
                if let Some(source) = token.checked_add_signed(offset).filter(|&at| at < tokens) {
                    add(sums, &projected.row(source)[column..]);
                }
                column += filters;
            }
        }
        for sum in output.row_mut(token) {
            *sum = if *sum < 0.0 { 0.0 } else { *sum };
        }
    }
}
