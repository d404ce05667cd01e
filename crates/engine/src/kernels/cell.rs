//! One step of a recurrent cell, after its two matrix products.

use intent_model::Cell;
use rten_simd::ops::{BitOps, NumOps};

use super::activation::{sigmoid, tanh};
use super::dispatch::Kernel;
use super::dot::IntegerDot;
use super::{InstructionSet, Row};

/// `hidden` and `memory` are padded to whole vectors, and so is each gate of the products.
pub struct Step<'a> {
    pub cell: Cell,
    pub from_input: Row<'a>,
    pub from_state: &'a [f32],
    pub hidden: &'a mut [f32],
    /// The LSTM's cell state.
    pub memory: &'a mut [f32],
}

impl Step<'_> {
    pub fn take(self, isa: InstructionSet) {
        isa.run(self);
    }
}

impl Kernel for Step<'_> {
    #[inline(always)]
    fn run<I: IntegerDot>(self, isa: I) {
        let Self { cell, from_input, from_state, hidden, memory } = self;
        let ops = isa.f32();
        let (lanes, units) = (ops.len(), hidden.len());
        let vectors = hidden.chunks_exact_mut(lanes).zip(memory.chunks_exact_mut(lanes));

        // Each vector of units has its gates side by side: see `gate_column`.
        let gates = cell.gates() * lanes;
        let products = (0..).map(|vector| vector * gates).zip(from_state.chunks_exact(gates));
        assert!(from_state.len() >= units * cell.gates());

        match cell {
            Cell::Lstm => {
                for ((hidden, memory), (column, from_state)) in vectors.zip(products) {
                    let mut sums = ops.load_many::<4>(from_state);
                    from_input.add_to(isa, column, &mut sums);
                    let (input, forget) = (sigmoid(isa, sums[0]), sigmoid(isa, sums[1]));
                    let (candidate, output) = (tanh(isa, sums[2]), sigmoid(isa, sums[3]));
                    ops.store(
                        ops.mul_add(forget, ops.load(memory), ops.mul(input, candidate)),
                        memory,
                    );
                    ops.store(output, hidden);
                }
                // A loop of its own: the CPU overlaps short chains of instructions, but not long ones.
                for (hidden, memory) in
                    hidden.chunks_exact_mut(lanes).zip(memory.chunks_exact(lanes))
                {
                    ops.store(ops.mul(ops.load(hidden), tanh(isa, ops.load(memory))), hidden);
                }
            }
            Cell::Gru => {
                for ((hidden, _), (column, from_state)) in vectors.zip(products) {
                    let [reset, update, recalled] = ops.load_many::<3>(from_state);
                    let mut sums = [reset, update, ops.zero()];
                    from_input.add_to(isa, column, &mut sums);
                    let (reset, update) = (sigmoid(isa, sums[0]), sigmoid(isa, sums[1]));
                    let new = tanh(isa, ops.mul_add(reset, recalled, sums[2]));
                    ops.store(ops.mul_add(update, ops.sub(ops.load(hidden), new), new), hidden);
                }
            }
        }
    }
}

impl Step<'_> {
    /// The gate and unit that belong in a column of the products.
    pub fn gate_column(cell: Cell, lanes: usize, column: usize) -> (usize, usize) {
        let (vector, lane) = (column / lanes, column % lanes);
        (vector % cell.gates(), vector / cell.gates() * lanes + lane)
    }
}
