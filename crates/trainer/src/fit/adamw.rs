//! AdamW (Loshchilov and Hutter, 2019). libtorch's does not show its state, which a checkpoint
//! needs, and runs nine kernels for each tensor.

use tch::{Device, Kind, TchError, Tensor};

const MEAN_DECAY: f64 = 0.9;
const SQUARE_DECAY: f64 = 0.999;
const EPSILON: f64 = 1e-8;

pub struct AdamW {
    parameters: Vec<Parameter>,
    weight_decay: f64,
    /// Running means of the gradients and of their squares, for every parameter end to end.
    means: Tensor,
    squares: Tensor,
    /// Holds the gradients, and then what their means are divided by.
    scratch: Tensor,
}

struct Parameter {
    values: Tensor,
    /// Its part of `means`, and of `scratch`.
    mean: Tensor,
    divisor: Tensor,
}

impl AdamW {
    pub fn new(tensors: &[&Tensor], weight_decay: f64, device: Device) -> Result<Self, TchError> {
        let sizes = Vec::from_iter(tensors.iter().map(|tensor| tensor.numel() as i64));
        let zeros = || Tensor::f_zeros([sizes.iter().sum()], (Kind::Float, device));
        let (means, squares, scratch) = (zeros()?, zeros()?, zeros()?);
        let parts = means.f_split_with_sizes(&sizes, 0)?;
        let parts = parts.into_iter().zip(scratch.f_split_with_sizes(&sizes, 0)?);
        let parameters = tensors.iter().zip(parts).map(|(tensor, (mean, divisor))| {
            let (mean, divisor) = (mean.f_view_as(tensor)?, divisor.f_view_as(tensor)?);
            Ok(Parameter { values: tensor.f_detach()?, mean, divisor })
        });
        let parameters = parameters.collect::<Result<_, TchError>>()?;
        Ok(Self { parameters, weight_decay, means, squares, scratch })
    }

    /// `gradients` has one for each tensor, and `number` counts steps from 1.
    pub fn step(&mut self, gradients: &[Tensor], rate: f64, number: u64) -> Result<(), TchError> {
        let flat: Result<Vec<_>, _> =
            gradients.iter().map(|values| values.f_reshape([-1])).collect();
        let _ = Tensor::f_cat_out(&self.scratch, &flat?, 0)?;
        let _ = self.means.f_lerp_(&self.scratch, 1.0 - MEAN_DECAY)?;
        let _ = self.squares.f_lerp_(&self.scratch.f_square_()?, 1.0 - SQUARE_DECAY)?;

        // Both corrections for starting at zero, and the rate, go into the divisor.
        let seen = |decay: f64| 1.0 - decay.powf(number as f64);
        let root = seen(SQUARE_DECAY).sqrt();
        let mut divisors = self.squares.f_sqrt_out(&self.scratch)?.f_add_scalar_(EPSILON * root)?;
        let _ = divisors.f_mul_scalar_(-seen(MEAN_DECAY) / (rate * root))?;
        for Parameter { values, mean, divisor } in &mut self.parameters {
            let _ =
                values.f_mul_scalar_(1.0 - rate * self.weight_decay)?.f_addcdiv_(mean, divisor)?;
        }
        Ok(())
    }

    pub fn state(&self) -> [&Tensor; 2] {
        [&self.means, &self.squares]
    }
}

#[cfg(test)]
mod tests {
    use tch::COptimizer;

    use super::*;

    #[test]
    fn it_takes_the_steps_of_libtorch_s_own() -> Result<(), TchError> {
        let start = || {
            let matrix = Tensor::from_slice(&[0.5f32, -1.0, 2.0, 0.0]).view([2, 2]);
            [matrix, Tensor::from_slice(&[3.0f32])].map(|tensor| tensor.set_requires_grad(true))
        };
        let loss = |[matrix, bias]: &[Tensor; 2]| (matrix.sin() * bias).square().sum(None);
        let (ours, theirs) = (start(), start());
        let mut adamw = AdamW::new(&ours.each_ref(), 0.1, Device::Cpu)?;
        let mut reference = COptimizer::adamw(0.0, MEAN_DECAY, SQUARE_DECAY, 0.1, EPSILON, false)?;
        theirs.iter().try_for_each(|tensor| reference.add_parameters(tensor, 0))?;

        for number in 1..=30 {
            let rate = 0.001 * number as f64;
            adamw.step(
                &Tensor::f_run_backward(&[loss(&ours)], &ours, false, false)?,
                rate,
                number,
            )?;
            reference.zero_grad()?;
            loss(&theirs).backward();
            reference.set_learning_rate(rate)?;
            reference.step()?;
        }
        for ((ours, theirs), start) in ours.iter().zip(&theirs).zip(start()) {
            assert!(
                ours.allclose(theirs, 0.0, 1e-5, false) && !ours.allclose(&start, 0.0, 0.1, false)
            );
        }
        Ok(())
    }
}
