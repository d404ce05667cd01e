//! From the query vector and the bag to logits.

use std::mem;
use std::sync::Arc;

use intent_model::{Activation, Features, Model, Part, Precision, Table};

use crate::kernels::{InstructionSet, Matrix, Operands, Target, activate};
use crate::rescoring::Rescorer;
use crate::rows::Rows;

pub struct Head {
    first: Matrix,
    bag: Arc<Table>,
    /// Each later matrix, with the activation before it.
    rest: Vec<(Activation, Matrix)>,
    rescorer: Option<Rescorer>,
}

#[derive(Default)]
pub struct HeadScratch {
    current: Rows,
    next: Rows,
}

impl Head {
    pub fn new(model: &Model, mut target: Target) -> Self {
        let rescorer = Rescorer::new(model, target.precision);
        // Rounding here goes straight into the logits.
        if target.precision == Precision::Int8 && rescorer.is_none() {
            target.precision = Precision::Int16;
        }
        let matrix =
            |index| Matrix::from_linear(target, &model.weights().parts[&Part::Head(index)]);
        let hidden = model.manifest().network.hidden.iter().zip(1..);
        Self {
            first: matrix(0),
            bag: model.weights().bag.clone(),
            rest: hidden.map(|(dense, index)| (dense.activation, matrix(index))).collect(),
            rescorer,
        }
    }

    pub fn estimated_nanos(&self) -> u64 {
        self.rest
            .iter()
            .map(|(_, matrix)| matrix)
            .chain([&self.first])
            .map(Matrix::estimated_nanos)
            .sum()
    }

    pub fn estimated_nanos_a_token(&self) -> u64 {
        if self.bag.rows() == 0 { 0 } else { self.bag.width() as u64 }
    }

    /// A row for each query.
    pub fn logits<'s>(
        &self,
        isa: InstructionSet,
        queries: &[Features],
        query_vectors: &Rows,
        scratch: &'s mut HeadScratch,
        operands: &mut Operands,
    ) -> &'s Rows {
        let HeadScratch { current, next } = scratch;
        self.first.apply(query_vectors, current, operands);
        isa.vectorise(
            #[inline(always)]
            || {
                for (index, (rows, weight)) in queries.iter().map(Features::bag).enumerate() {
                    for &row in rows {
                        self.bag.add_row(row, weight, current.row_mut(index));
                    }
                    if let Some(rescorer) = &self.rescorer {
                        rescorer.rescore(query_vectors.row(index), current.row_mut(index));
                    }
                }
            },
        );
        for (activation, matrix) in &self.rest {
            activate(isa, *activation, current.padded_mut());
            matrix.apply(current, next, operands);
            mem::swap(current, next);
        }
        current
    }
}
