use intent_model::Activation;
use rten_simd::Isa;
use rten_simd::ops::{BitOps, FloatOps, NumOps};

use super::InstructionSet;
use super::dispatch::Kernel;
use super::dot::IntegerDot;

/// `values` must be a whole number of vectors.
pub fn activate(isa: InstructionSet, activation: Activation, values: &mut [f32]) {
    isa.run(Activate { activation, values });
}

struct Activate<'a> {
    activation: Activation,
    values: &'a mut [f32],
}

impl Kernel for Activate<'_> {
    #[inline(always)]
    fn run<I: IntegerDot>(self, isa: I) {
        let ops = isa.f32();
        debug_assert!(self.values.len().is_multiple_of(ops.len()));
        for vector in self.values.chunks_exact_mut(ops.len()) {
            let x = ops.load(vector);
            let y = match self.activation {
                Activation::Relu => ops.max(x, ops.zero()),
                Activation::Tanh => tanh(isa, x),
                Activation::Sigmoid => sigmoid(isa, x),
            };
            ops.store(y, vector);
        }
    }
}

/// tanh(x) is x P(x²) / Q(x²) to within 1.5e-6, in a third of the instructions of `rten-vecmath`'s.
/// The coefficients are a minimax fit up to `SATURATED`, highest power first.
const P: [f32; 4] = [3.929_963_4e-6, 2.276_978_5e-3, 0.123_021_714, 0.999_995_7];
const Q: [f32; 4] = [1.423_497_2e-4, 0.021_072_13, 0.456_340_2, 1.0];
const SATURATED: f32 = 7.0;

#[inline(always)]
pub fn tanh<I: Isa>(isa: I, x: I::F32) -> I::F32 {
    odd_ratio(isa, P, Q, SATURATED, x)
}

/// A half plus half of tanh(x / 2), with both halvings in the coefficients.
#[inline(always)]
pub fn sigmoid<I: Isa>(isa: I, x: I::F32) -> I::F32 {
    const fn of_half([a, b, c, d]: [f32; 4], factor: f32) -> [f32; 4] {
        [a * factor / 64.0, b * factor / 16.0, c * factor / 4.0, d * factor]
    }
    let (p, q) = const { (of_half(P, 0.25), of_half(Q, 1.0)) };
    isa.f32().add(odd_ratio(isa, p, q, 2.0 * SATURATED, x), isa.f32().splat(0.5))
}

#[inline(always)]
fn odd_ratio<I: Isa>(isa: I, p: [f32; 4], q: [f32; 4], limit: f32, x: I::F32) -> I::F32 {
    let ops = isa.f32();
    let x = ops.clamp(x, ops.splat(-limit), ops.splat(limit));
    let square = ops.mul(x, x);
    ops.div(ops.mul(x, polynomial(isa, p, square)), polynomial(isa, q, square))
}

#[inline(always)]
fn polynomial<I: Isa, const N: usize>(isa: I, coefficients: [f32; N], x: I::F32) -> I::F32 {
    let ops = isa.f32();
    let mut sum = ops.splat(coefficients[0]);
    for &coefficient in &coefficients[1..] {
        sum = ops.mul_add(sum, x, ops.splat(coefficient));
    }
    sum
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn activations_are_within_their_stated_error() {
        let steps = (-16_000..15_984).map(|step| step as f32 / 800.0);
        let inputs: Vec<f32> = steps.chain([f32::MAX, f32::MIN].repeat(8)).collect();
        for isa in InstructionSet::available() {
            for activation in [Activation::Relu, Activation::Tanh, Activation::Sigmoid] {
                let mut outputs = inputs.clone();
                activate(isa, activation, &mut outputs);
                for (x, y) in inputs.iter().map(|&x| f64::from(x)).zip(outputs) {
                    let exact = match activation {
                        Activation::Relu => x.max(0.0),
                        Activation::Tanh => x.tanh(),
                        Activation::Sigmoid => 1.0 / (1.0 + (-x).exp()),
                    };
                    assert!(
                        (f64::from(y) - exact).abs() < 1.5e-6,
                        "{isa} {activation:?}({x}) = {y}"
                    );
                }
            }
        }
    }
}
