//! One step of a recurrent cell, after its two matrix products.

use intent_model::Cell;
use rten_simd::ops::{BitOps, NumOps};

use super::InstructionSet;
use super::activation::{sigmoid, tanh};
use super::dispatch::Kernel;
use super::dot::IntegerDot;

/// `hidden` and `memory` are padded to whole vectors, and so is each gate of the products.
pub struct Step<'a> {
    pub cell: Cell,
    pub from_input: &'a [f32],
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
        let products = from_input.chunks_exact(gates).zip(from_state.chunks_exact(gates));
        assert!(products.len() * lanes >= units);

        match cell {
            Cell::Lstm => {
                for ((hidden, memory), (x, h)) in vectors.zip(products) {
                    let (x, h) = (ops.load_many::<4>(x), ops.load_many::<4>(h));
                    let input = sigmoid(isa, ops.add(x[0], h[0]));
                    let forget = sigmoid(isa, ops.add(x[1], h[1]));
                    let candidate = tanh(isa, ops.add(x[2], h[2]));
                    let output = sigmoid(isa, ops.add(x[3], h[3]));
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
                for ((hidden, _), (x, h)) in vectors.zip(products) {
                    let (x, h) = (ops.load_many::<3>(x), ops.load_many::<3>(h));
                    let reset = sigmoid(isa, ops.add(x[0], h[0]));
                    let update = sigmoid(isa, ops.add(x[1], h[1]));
                    let new = tanh(isa, ops.mul_add(reset, h[2], x[2]));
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
