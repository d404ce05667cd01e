//! The part of a recurrent layer that cannot be folded: the product with its own state.

use intent_model::{Cell, Direction, Linear};

use crate::kernels::{InstructionSet, Matrix, Operands, Step, Target, prefetch};
use crate::rows::{Projected, Rows};

pub struct Recurrence {
    cell: Cell,
    units: usize,
    passes: Vec<(Direction, Matrix)>,
}

#[derive(Default)]
pub struct RecurrenceScratch {
    hidden: Rows,
    memory: Rows,
    from_state: Rows,
}

/// The outputs of either product of a cell, padded and ordered as [`Step`] reads them.
pub fn gate_columns(
    cell: Cell,
    isa: InstructionSet,
    linear: &Linear,
) -> Vec<Option<(&[f32], f32)>> {
    let (units, columns) = (linear.shape.outputs / cell.gates(), Matrix::columns(linear));
    (0..cell.gates() * units.next_multiple_of(isa.lanes()))
        .map(|column| Step::gate_column(cell, isa.lanes(), column))
        .map(|(gate, unit)| if unit < units { columns[gate * units + unit] } else { None })
        .collect()
}

impl Recurrence {
    pub fn new<'a>(
        target: Target,
        cell: Cell,
        units: usize,
        states: impl Iterator<Item = (Direction, &'a Linear)>,
    ) -> Self {
        let pack = |state| Matrix::pack(target, units, &gate_columns(cell, target.isa, state));
        Self {
            cell,
            units,
            passes: states.map(|(direction, state)| (direction, pack(state))).collect(),
        }
    }

    pub fn estimated_nanos(&self) -> u64 {
        const NANOS_A_UNIT: u64 = 3;
        self.passes
            .iter()
            .map(|(_, state)| state.estimated_nanos() + NANOS_A_UNIT * self.units as u64)
            .sum()
    }

    /// `projected` has each pass's input product, end to end.
    pub fn run(
        &self,
        isa: InstructionSet,
        projected: Projected<'_>,
        output: &mut Rows,
        scratch: &mut RecurrenceScratch,
        operands: &mut Operands,
    ) {
        let RecurrenceScratch { hidden, memory, from_state } = scratch;
        let (tokens, units) = (projected.len(), self.units);
        output.reshape_unpadded(tokens, self.passes.len() * units);

        for (pass, (direction, state)) in self.passes.iter().enumerate() {
            for rows in [&mut *hidden, &mut *memory] {
                rows.reshape(1, units, units.next_multiple_of(isa.lanes()));
                rows.padded_mut().fill(0.0);
            }
            for step in 0..tokens {
                let token = match direction {
                    Direction::Forward => step,
                    Direction::Backward => tokens - 1 - step,
                };
                let from_input = &projected.row(token)[pass * state.outputs()..][..state.outputs()];
                prefetch(from_input);
                let from_state = if step == 0 {
                    state.bias()
                } else {
                    state.apply(hidden, from_state, operands);
                    from_state.row(0)
                };

                let (cell, memory) = (self.cell, memory.padded_mut());
                Step { cell, from_input, from_state, hidden: hidden.padded_mut(), memory }
                    .take(isa);
                output.row_mut(token)[pass * units..][..units].copy_from_slice(hidden.row(0));
            }
        }
    }
}
