//! Each kind of layer, from `[queries, positions, inputs]` to `[queries, positions, outputs]`.
//! What a layer writes at padded positions is unspecified.

use intent_model::{Activation, Cell, Direction, Layer, Part};
use tch::{Device, TchError, Tensor};

use crate::Network;
use crate::batch::Padding;
use crate::cudnn::flatten_recurrent;
use crate::network::Parameters;

pub fn activate(activation: Activation, values: &Tensor) -> Result<Tensor, TchError> {
    match activation {
        Activation::Relu => values.f_relu(),
        Activation::Tanh => values.f_tanh(),
        Activation::Sigmoid => values.f_sigmoid(),
    }
}

impl Network {
    pub(crate) fn layer(
        &self,
        index: usize,
        tokens: &Tensor,
        padding: &Padding,
    ) -> Result<Tensor, TchError> {
        let layer = &self.spec.layers[index];
        match *layer {
            Layer::Dense(dense) => {
                activate(dense.activation, &self.linear(Part::Dense(index), tokens)?)
            }
            Layer::Convolution { ref widths, .. } => {
                // Padding among the word vectors is zeros already.
                let tokens =
                    if index == 0 { tokens.shallow_clone() } else { padding.zeroed(tokens)? };
                let groups = widths.iter().enumerate().map(|(group, &width)| {
                    convolve(&tokens, &self.parameters[&Part::Filters(index, group)], width)
                });
                Tensor::f_cat(&groups.collect::<Result<Vec<_>, _>>()?, 2)?.f_relu()
            }
            Layer::Recurrent { cell, units, .. } => {
                let passes = layer.directions().iter().map(|&direction| {
                    let pass = |tokens: &Tensor| self.recur(index, direction, cell, units, tokens);
                    match direction {
                        Direction::Forward => pass(tokens),
                        Direction::Backward => padding.reverse(&pass(&padding.reverse(tokens)?)?),
                    }
                });
                Tensor::f_cat(&passes.collect::<Result<Vec<_>, _>>()?, 2)
            }
        }
    }

    /// Each direction is a call of its own, and so has a buffer of its own.
    pub(crate) fn flatten_recurrent_layers(&self) -> Result<(), TchError> {
        for (index, layer) in self.spec.layers.iter().enumerate() {
            if let Layer::Recurrent { cell, .. } = *layer {
                for &direction in layer.directions() {
                    flatten_recurrent(cell, &self.recurrent_weights(index, direction))?;
                }
            }
        }
        Ok(())
    }

    fn recurrent_weights(&self, index: usize, direction: Direction) -> [&Tensor; 4] {
        let input = &self.parameters[&Part::RecurrentInput(index, direction)];
        let state = &self.parameters[&Part::RecurrentState(index, direction)];
        [&input.weight, &state.weight, &input.bias, &state.bias]
    }

    /// One pass from first position to last, so padding comes too late to matter.
    fn recur(
        &self,
        index: usize,
        direction: Direction,
        cell: Cell,
        units: usize,
        tokens: &Tensor,
    ) -> Result<Tensor, TchError> {
        let weights = self.recurrent_weights(index, direction);
        let zeros = Tensor::f_zeros(
            [1, tokens.size3()?.0, units as i64],
            (tokens.kind(), tokens.device()),
        )?;
        let (has_biases, layers, dropout, bidirectional, batch_first) = (true, 1, 0.0, false, true);
        let training = weights[0].requires_grad();
        Ok(match cell {
            Cell::Lstm => {
                let start = [&zeros, &zeros];
                tokens
                    .f_lstm(
                        &start,
                        &weights,
                        has_biases,
                        layers,
                        dropout,
                        training,
                        bidirectional,
                        batch_first,
                    )?
                    .0
            }
            Cell::Gru => {
                tokens
                    .f_gru(
                        &zeros,
                        &weights,
                        has_biases,
                        layers,
                        dropout,
                        training,
                        bidirectional,
                        batch_first,
                    )?
                    .0
            }
        })
    }
}

/// On a GPU, cuDNN would build a plan for each of our batches' thousands of shapes, and round its
/// products to TF32.
fn convolve(tokens: &Tensor, filters: &Parameters, width: usize) -> Result<Tensor, TchError> {
    match tokens.device() {
        Device::Cpu => convolve_as_image(tokens, filters, width),
        _ => multiply_windows(tokens, filters, width),
    }
}

/// With its channels last, which is how both the tokens and the filters lie already. On a CPU that
/// takes two thirds of the time of a product over windows.
fn convolve_as_image(
    tokens: &Tensor,
    filters: &Parameters,
    width: usize,
) -> Result<Tensor, TchError> {
    let (_, positions, inputs) = tokens.size3()?;
    let image = tokens.f_unsqueeze(1)?.f_permute([0, 3, 1, 2])?;
    let weight = filters.weight.f_view([-1, 1, width as i64, inputs])?.f_permute([0, 3, 1, 2])?;
    // Padding is the same at both ends, and an even width needs one position less at the start.
    let taps = Layer::taps(width);
    let (before, after) = (-taps.start as i64, taps.end as i64 - 1);
    let output = image.f_conv2d(&weight, Some(&filters.bias), [1, 1], [0, after], [1, 1], 1)?;
    output.f_permute([0, 2, 3, 1])?.f_squeeze_dim(1)?.f_narrow(1, after - before, positions)
}

/// A position's window is the `width` tokens around it, end to end.
fn multiply_windows(
    tokens: &Tensor,
    filters: &Parameters,
    width: usize,
) -> Result<Tensor, TchError> {
    let taps = Layer::taps(width);
    let padded = tokens.f_constant_pad_nd([0, 0, -taps.start as i64, taps.end as i64 - 1])?;
    let positions = tokens.size3()?.1;
    let shifted = (0..width as i64).map(|tap| padded.f_narrow(1, tap, positions));
    let windows = Tensor::f_cat(&shifted.collect::<Result<Vec<_>, _>>()?, 2)?;
    windows.f_linear(&filters.weight, Some(&filters.bias))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gpu_s_convolution_agrees_with_a_cpu_s() -> Result<(), TchError> {
        let varied = |shape: &[i64]| {
            let count = shape.iter().product::<i64>();
            Tensor::f_arange(count, tch::kind::FLOAT_CPU)?.f_sin()?.f_view(shape)
        };
        for width in 1..=5 {
            let filters =
                Parameters { weight: varied(&[4, 3 * width as i64])?, bias: varied(&[4])? };
            for positions in [1, 2, 7] {
                let tokens = varied(&[2, positions, 3])?;
                let on_a_gpu = multiply_windows(&tokens, &filters, width)?;
                let on_a_cpu = convolve_as_image(&tokens, &filters, width)?;
                assert_eq!(on_a_gpu.size(), on_a_cpu.size());
                assert!(on_a_gpu.f_allclose(&on_a_cpu, 0.0, 1e-5, false)?, "width {width}");
            }
        }
        Ok(())
    }
}
