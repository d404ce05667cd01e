use std::collections::BTreeMap;
use std::sync::Mutex;

use intent_model::{Dimensions, Linear, NetworkSpec, Part, Shape};
use tch::{Device, Kind, TchError, Tensor};

use crate::Batch;
use crate::layers::activate;

/// A spec's weights on a device, but for its two tables, which the caller looks up.
pub struct Network {
    pub(crate) spec: NetworkSpec,
    dimensions: Dimensions,
    pub(crate) parameters: BTreeMap<Part, Parameters>,
}

pub(crate) struct Parameters {
    pub weight: Tensor,
    pub bias: Tensor,
}

/// What a [`Batch`] looks up in the tables.
pub struct Embedded {
    /// `[queries × positions, word dimension]`
    pub words: Tensor,
    /// `[queries, bag width]`
    pub bag: Tensor,
}

/// The share of values dropped. The default, none, is for answering.
#[derive(Clone, Copy, Debug, Default)]
pub struct Dropout {
    pub words: f64,
    pub query_vector: f64,
    /// One for each of the above.
    pub seeds: [i64; 2],
}

pub struct Forward {
    pub logits: Tensor,
    pub query_vectors: Tensor,
    /// `[queries, positions]`
    pub attention: Option<Tensor>,
}

/// A tensor's values on the host, row after row.
pub fn to_vec(tensor: &Tensor) -> Result<Vec<f32>, TchError> {
    Vec::try_from(tensor.f_detach()?.f_reshape([-1])?)
}

/// On a CPU, libtorch's own dropout draws 64 random bits for each value, one value at a time.
/// This draws 8, in bulk, so `share` is rounded to 256ths.
fn drop_out(values: &Tensor, share: f64, seed: i64) -> Result<Tensor, TchError> {
    let dropped = (share * 256.0).round().min(255.0);
    let count = values.numel() as i64;
    if dropped == 0.0 || count == 0 {
        return Ok(values.shallow_clone());
    }
    let words = {
        // libtorch has one generator for all threads.
        static GENERATOR: Mutex<()> = Mutex::new(());
        let _turn = GENERATOR.lock();
        tch::manual_seed(seed);
        Tensor::f_randint_low(i64::MIN, i64::MAX, [count / 8 + 1], (Kind::Int64, values.device()))?
    };
    let bytes = words.f_view_dtype(Kind::Uint8)?.f_narrow(0, 0, count)?.f_view_as(values)?;
    let mask =
        bytes.f_to_kind(Kind::Float)?.f_ge_(dropped)?.f_mul_scalar_(256.0 / (256.0 - dropped))?;
    values.f_mul(&mask)
}

impl Parameters {
    fn new(linear: &Linear, device: Device) -> Result<Self, TchError> {
        let shape = [linear.shape.outputs as i64, linear.shape.inputs as i64];
        Ok(Self {
            weight: Tensor::f_from_slice(&linear.weight)?.f_view(shape)?.f_to(device)?,
            bias: Tensor::f_from_slice(&linear.bias)?.f_to(device)?,
        })
    }

    pub fn to_linear(&self) -> Result<Linear, TchError> {
        let (outputs, inputs) = self.weight.size2()?;
        let shape = Shape { outputs: outputs as usize, inputs: inputs as usize };
        Ok(Linear { shape, weight: to_vec(&self.weight)?, bias: to_vec(&self.bias)? })
    }
}

impl Network {
    /// `parts` must be those of `spec`.
    pub fn new(
        spec: &NetworkSpec,
        dimensions: Dimensions,
        parts: &BTreeMap<Part, Linear>,
        device: Device,
    ) -> Result<Self, TchError> {
        let parameters =
            parts.iter().map(|(&part, linear)| Ok((part, Parameters::new(linear, device)?)));
        let parameters = parameters.collect::<Result<_, TchError>>()?;
        let network = Self { spec: spec.clone(), dimensions, parameters };
        network.flatten_recurrent_layers()?;
        Ok(network)
    }

    /// With handles on the same tensors, for another thread.
    pub fn share(&self) -> Self {
        let parameters = self.parameters.iter().map(|(&part, Parameters { weight, bias })| {
            (part, Parameters { weight: weight.shallow_clone(), bias: bias.shallow_clone() })
        });
        Self { spec: self.spec.clone(), parameters: parameters.collect(), ..*self }
    }

    pub fn tensors(&self) -> impl Iterator<Item = &Tensor> {
        self.parameters.values().flat_map(|parameters| [&parameters.weight, &parameters.bias])
    }

    pub fn to_parts(&self) -> Result<BTreeMap<Part, Linear>, TchError> {
        self.parameters
            .iter()
            .map(|(&part, parameters)| Ok((part, parameters.to_linear()?)))
            .collect()
    }

    pub fn forward(
        &self,
        batch: &Batch,
        embedded: &Embedded,
        dropout: Dropout,
    ) -> Result<Forward, TchError> {
        let words = drop_out(&embedded.words, dropout.words, dropout.seeds[0])?;
        let mut layers = vec![batch.token_features(&words, self.dimensions.tags)?];
        let padding = batch.padding(words.kind())?;
        for index in 0..self.spec.layers.len() {
            layers.push(self.layer(index, &layers[index], &padding)?);
        }

        // The empty column stands for the query vector of a network that is the bag alone.
        let mut pooled = vec![embedded.bag.f_detach()?.f_narrow(1, 0, 0)?];
        let mut attention = None;
        for (index, readout) in self.spec.readouts.iter().enumerate() {
            let (vectors, weights) = self.read_out(index, &layers[readout.layer], &padding)?;
            pooled.push(vectors);
            attention = attention.or(weights);
        }
        let query_vectors = Tensor::f_cat(&pooled, 1)?;

        let kept = drop_out(&query_vectors, dropout.query_vector, dropout.seeds[1])?;
        let mut logits = self.linear(Part::Head(0), &kept)?.f_add(&embedded.bag)?;
        for (dense, index) in self.spec.hidden.iter().zip(1..) {
            logits = self.linear(Part::Head(index), &activate(dense.activation, &logits)?)?;
        }
        Ok(Forward { logits, query_vectors, attention })
    }

    pub(crate) fn linear(&self, part: Part, input: &Tensor) -> Result<Tensor, TchError> {
        let Parameters { weight, bias } = &self.parameters[&part];
        input.f_linear(weight, Some(bias))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dropout_zeroes_its_share_and_keeps_the_mean() -> Result<(), TchError> {
        let values =
            to_vec(&drop_out(&Tensor::f_ones([1001, 99], tch::kind::FLOAT_CPU)?, 0.75, 1)?)?;
        let kept = values.iter().filter(|&&value| value == 4.0).count();
        assert_eq!(values.iter().filter(|&&value| value != 0.0).count(), kept);
        assert!((kept as f64 / values.len() as f64 - 0.25).abs() < 0.01);
        Ok(())
    }
}
