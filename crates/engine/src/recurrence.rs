//! The part of a recurrent layer that cannot be folded: the product with its own state.

use std::cmp::Reverse;

use intent_model::{Cell, Direction, Linear};

use crate::kernels::{InstructionSet, Matrix, Operands, Step, Target};
use crate::projected::Projected;
use crate::rows::{Rows, Span};

pub struct Recurrence {
    cell: Cell,
    units: usize,
    passes: Vec<(Direction, Matrix)>,
}

#[derive(Default)]
pub struct RecurrenceScratch {
    longest_first: Vec<Span>,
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

    /// `projected` has each pass's input product, end to end. The queries take each step together,
    /// so that they share one reading of the weights.
    pub fn run(
        &self,
        isa: InstructionSet,
        projected: Projected<'_>,
        spans: &[Span],
        output: &mut Rows,
        scratch: &mut RecurrenceScratch,
        operands: &mut Operands,
    ) {
        let RecurrenceScratch { longest_first, hidden, memory, from_state } = scratch;
        let units = self.units;
        output.reshape_unpadded(projected.len(), self.passes.len() * units);
        spans.clone_into(longest_first);
        longest_first.sort_unstable_by_key(|span| Reverse(span.len()));

        for (pass, (direction, state)) in self.passes.iter().enumerate() {
            for rows in [&mut *hidden, &mut *memory] {
                rows.reshape(spans.len(), units, units.next_multiple_of(isa.lanes()));
                rows.padded_mut().fill(0.0);
            }
            for step in 0..longest_first[0].len() {
                hidden.truncate(longest_first.partition_point(|span| span.len() > step));
                if step > 0 {
                    state.apply(hidden, from_state, operands);
                }
                for (query, span) in longest_first[..hidden.len()].iter().enumerate() {
                    let token = match direction {
                        Direction::Forward => span.start + step,
                        Direction::Backward => span.end - 1 - step,
                    };
                    let step = Step {
                        cell: self.cell,
                        from_input: projected.row(token).skip(pass * state.outputs()),
                        from_state: if step == 0 { state.bias() } else { from_state.row(query) },
                        hidden: hidden.padded_row_mut(query),
                        memory: memory.padded_row_mut(query),
                    };
                    step.take(isa);
                    let output = &mut output.row_mut(token)[pass * units..][..units];
                    output.copy_from_slice(hidden.row(query));
                }
            }
        }
    }
}
