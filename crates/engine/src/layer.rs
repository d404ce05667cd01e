//! A layer as a projection of each token, and a mixing of those projections.

use intent_model::{Dense, Layer, Model, Part, Pooling};

use crate::kernels::{Convolve, InstructionSet, Matrix, Operands, Target, activate};
use crate::projected::Projected;
use crate::recurrence::{Recurrence, RecurrenceScratch, gate_columns};
use crate::rows::{Rows, Span};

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
                    columns.resize(columns.len().next_multiple_of(isa.lanes()), None);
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
    Dense(Dense),
    Convolution { widths: Vec<usize>, filters: usize, pools: bool },
    Recurrent(Recurrence),
}

impl Mixer {
    pub fn new(model: &Model, index: usize, target: Target) -> Self {
        let spec = &model.manifest().network;
        let layer = &spec.layers[index];
        match *layer {
            Layer::Dense(dense) => Self::Dense(dense),
            Layer::Convolution { ref widths, filters } => {
                let mut readouts = spec.readouts.iter().filter(|it| it.layer == index + 1);
                let pools = index + 1 == spec.layers.len()
                    && readouts.all(|readout| readout.pooling == Pooling::Max);
                Self::Convolution { widths: widths.clone(), filters, pools }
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

    /// A layer of which only the maxima are read leaves a row of them for each query, and shrinks
    /// `spans` to those.
    pub fn mix(
        &self,
        isa: InstructionSet,
        projected: Projected<'_>,
        spans: &mut [Span],
        output: &mut Rows,
        scratch: &mut RecurrenceScratch,
        operands: &mut Operands,
    ) {
        match self {
            Self::Dense(Dense { units, activation }) => {
                output.reshape(projected.len(), *units, units.next_multiple_of(isa.lanes()));
                isa.vectorise(
                    #[inline(always)]
                    || {
                        for token in 0..projected.len() {
                            projected.row(token).copy_to(output.row_mut(token));
                        }
                    },
                );
                activate(isa, *activation, output.padded_mut());
            }
            &Self::Convolution { ref widths, filters, pools } => {
                Convolve { widths, filters, pools, projected, spans, output }.apply(isa);
                if pools {
                    spans.iter_mut().zip(0..).for_each(|(span, row)| *span = row..row + 1);
                }
            }
            Self::Recurrent(recurrence) => {
                recurrence.run(isa, projected, spans, output, scratch, operands)
            }
        }
    }
}
