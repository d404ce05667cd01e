//! The two operations that most of a network comes down to, each a single launch.

use intent_model::{Activation, Linear};
use tch::{Device, Kind, TchError, Tensor};

use crate::layers::activate;

/// The modes of `embedding_bag`.
#[derive(Clone, Copy)]
pub enum Reduction {
    Sum = 0,
    Mean = 1,
    Max = 2,
}

/// A row for each of `starts`, from the `rows` of `table` that begin there.
pub fn reduce(
    table: &Tensor,
    reduction: Reduction,
    rows: &Tensor,
    starts: &Tensor,
    weights: Option<Tensor>,
) -> Result<Tensor, TchError> {
    if rows.numel() == 0 {
        return table
            .f_new_zeros([starts.size1()?, table.size2()?.1], (table.kind(), table.device()));
    }
    Ok(Tensor::f_embedding_bag(
        table,
        rows,
        starts,
        false,
        reduction as i64,
        false,
        weights,
        false,
    )?
    .0)
}

/// The type and the place of a model's tensors.
#[derive(Clone, Copy)]
pub struct Target {
    pub kind: Kind,
    pub device: Device,
}

impl Target {
    pub fn tensor(self, values: &[f32], shape: &[usize]) -> Result<Tensor, TchError> {
        let shape = Vec::from_iter(shape.iter().map(|&size| size as i64));
        Tensor::f_from_slice(values)?.f_view(&shape[..])?.f_to_kind(self.kind)?.f_to(self.device)
    }

    pub fn product(self, linear: &Linear) -> Result<Product, TchError> {
        Ok(Product {
            weight: self.tensor(&linear.weight, &[linear.shape.outputs, linear.shape.inputs])?,
            bias: self.tensor(&linear.bias, &[linear.shape.outputs])?,
        })
    }
}

pub struct Product {
    pub weight: Tensor,
    pub bias: Tensor,
}

impl Product {
    pub fn apply(&self, rows: &Tensor) -> Result<Tensor, TchError> {
        rows.f_linear(&self.weight, Some(&self.bias))
    }

    pub fn activated(&self, activation: Activation, rows: &Tensor) -> Result<Tensor, TchError> {
        match activation {
            // cuBLAS applies it as it writes the product.
            Activation::Relu => {
                // tch calls this `use_gelu`, but passes it to libtorch as the bias's factor.
                let adds_bias = true;
                self.bias.f_internal_addmm_activation(rows, &self.weight.f_tr()?, adds_bias)
            }
            _ => activate(activation, &self.apply(rows)?),
        }
    }
}
