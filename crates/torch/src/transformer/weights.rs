//! Named tensors, checked and turned into the two kinds of weighted operation.

use std::collections::HashMap;

use intent_model::TransformerSpec;
use tch::{Device, Kind, TchError, Tensor};

use super::TransformerError;

pub struct Checkpoint {
    tensors: HashMap<String, Tensor>,
    kind: Kind,
    device: Device,
}

impl Checkpoint {
    pub fn new(
        tensors: impl IntoIterator<Item = (String, Tensor)>,
        kind: Kind,
        device: Device,
    ) -> Self {
        let tensors = tensors.into_iter().map(|(name, tensor)| (plain_name(&name), tensor));
        Self { tensors: tensors.collect(), kind, device }
    }

    /// The tensor in the checkpoint's type, on its device.
    pub fn take(&mut self, name: &str, shape: &[usize]) -> Result<Tensor, TransformerError> {
        let Some((name, tensor)) = self.tensors.remove_entry(name) else {
            return Err(TransformerError::MissingTensor(name.into()));
        };
        let found = tensor.size();
        if !found.iter().map(|&size| size as usize).eq(shape.iter().copied()) {
            return Err(TransformerError::Shape { name, found, expected: shape.into() });
        }
        // One NaN or infinity spoils the sum, which needs no memory.
        if !tensor.f_is_floating_point()?
            || !tensor.f_sum(Kind::Float)?.f_double_value(&[])?.is_finite()
        {
            return Err(TransformerError::Values(name));
        }
        Ok(tensor.f_to_device(self.device)?.f_to_kind(self.kind)?)
    }

    pub fn affine(
        &mut self,
        name: &str,
        inputs: usize,
        outputs: usize,
    ) -> Result<Affine, TransformerError> {
        Ok(Affine {
            weight: self.take(&format!("{name}.weight"), &[outputs, inputs])?,
            bias: self.take(&format!("{name}.bias"), &[outputs])?,
        })
    }

    pub fn norm(&mut self, name: &str, spec: &TransformerSpec) -> Result<Norm, TransformerError> {
        Ok(Norm {
            scale: self.take(&format!("{name}.weight"), &[spec.width])?,
            shift: self.take(&format!("{name}.bias"), &[spec.width])?,
            epsilon: spec.norm_epsilon,
        })
    }
}

/// An encoder saved with a task's head has a prefix, and the first BERTs have TensorFlow's names.
fn plain_name(name: &str) -> String {
    let name = name.strip_prefix("bert.").or(name.strip_prefix("roberta.")).unwrap_or(name);
    name.replace(".gamma", ".weight").replace(".beta", ".bias")
}

pub struct Affine {
    weight: Tensor,
    bias: Tensor,
}

impl Affine {
    /// One operation that gives all the parts' outputs, end to end.
    pub fn side_by_side(parts: &[Self]) -> Result<Self, TchError> {
        let (weights, biases): (Vec<_>, Vec<_>) =
            parts.iter().map(|part| (&part.weight, &part.bias)).unzip();
        Ok(Self { weight: Tensor::f_cat(&weights, 0)?, bias: Tensor::f_cat(&biases, 0)? })
    }

    /// In the type of `rows`, while the weights keep theirs for small updates to add up in.
    pub fn apply(&self, rows: &Tensor) -> Result<Tensor, TchError> {
        let kind = rows.f_kind()?;
        rows.f_linear(&self.weight.f_to_kind(kind)?, Some(self.bias.f_to_kind(kind)?))
    }

    pub fn parameters(&self) -> [&Tensor; 2] {
        [&self.weight, &self.bias]
    }
}

/// Layer normalisation.
pub struct Norm {
    scale: Tensor,
    shift: Tensor,
    epsilon: f64,
}

impl Norm {
    pub fn apply(&self, rows: &Tensor) -> Result<Tensor, TchError> {
        let (width, cudnn) = (self.scale.size1()?, true);
        rows.f_layer_norm([width], Some(&self.scale), Some(&self.shift), self.epsilon, cudnn)
    }

    pub fn parameters(&self) -> [&Tensor; 2] {
        [&self.scale, &self.shift]
    }
}
