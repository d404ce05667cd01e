//! From the query vector and the bag to logits.

use std::mem;
use std::sync::Arc;

use intent_model::{Activation, Features, Model, Part, Precision, Table};

use crate::kernels::{InstructionSet, Matrix, Operands, Target, activate};
use crate::rows::Rows;

pub struct Head {
    first: Matrix,
    bag: Arc<Table>,
    /// Each later matrix, with the activation before it.
    rest: Vec<(Activation, Matrix)>,
}

#[derive(Default)]
pub struct HeadScratch {
    current: Rows,
    next: Rows,
}

impl Head {
    pub fn new(model: &Model, mut target: Target) -> Self {
        // Rounding here goes straight into the logits, and the head runs only once a query.
        if target.precision == Precision::Int8 {
            target.precision = Precision::Int16;
        }
        let matrix =
            |index| Matrix::from_linear(target, &model.weights().parts[&Part::Head(index)]);
        let hidden = model.manifest().network.hidden.iter().zip(1..);
        Self {
            first: matrix(0),
            bag: model.weights().bag.clone(),
            rest: hidden.map(|(dense, index)| (dense.activation, matrix(index))).collect(),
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

    pub fn logits<'s>(
        &self,
        isa: InstructionSet,
        query: &Features,
        query_vector: &Rows,
        scratch: &'s mut HeadScratch,
        operands: &mut Operands,
    ) -> &'s [f32] {
        let HeadScratch { current, next } = scratch;
        self.first.apply(query_vector, current, operands);
        let (rows, weight) = query.bag();
        isa.vectorise(
            #[inline(always)]
            || {
                for &row in rows {
                    self.bag.add_row(row, weight, current.row_mut(0));
                }
            },
        );
        for (activation, matrix) in &self.rest {
            activate(isa, *activation, current.padded_mut());
            matrix.apply(current, next, operands);
            mem::swap(current, next);
        }
        current.row(0)
    }
}
