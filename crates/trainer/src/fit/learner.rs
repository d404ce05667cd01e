//! The weights under training, and one step of it.

use intent_model::Weights;
use intent_torch::{Dropout, Embedded, Network};
use rand::Rng;
use tch::{Device, TchError, Tensor};

use super::adamw::AdamW;
use super::initial;
use super::loss::Objective;
use super::packing::{Inputs, Step};
use super::table::SparseTable;
use crate::Settings;
use crate::prepare::{Prepared, Spellings};

pub struct Learner<'a> {
    settings: &'a Settings,
    words: SparseTable,
    bag: SparseTable,
    network: Network,
    objective: Objective<'a>,
    /// For the tensors of `network` and `objective`.
    optimiser: AdamW,
}

impl<'a> Learner<'a> {
    pub fn new(
        prepared: &Prepared<'a>,
        settings: &'a Settings,
        device: Device,
        rng: &mut impl Rng,
    ) -> Result<Self, TchError> {
        let (spec, encoder) = (&prepared.manifest.network, &prepared.encoder);
        let dimensions = encoder.dimensions();

        let network = Network::new(spec, dimensions, &initial::parts(prepared, rng), device)?;
        let objective = Objective::new(prepared, settings)?;
        let dense = Vec::from_iter(network.tensors().chain(objective.tensors()));
        dense.iter().try_for_each(|tensor| tensor.f_set_requires_grad(true).map(drop))?;
        Ok(Self {
            settings,
            words: initial::word_table(prepared, device, rng)?,
            bag: SparseTable::zeros(encoder.bag_table_rows(), spec.bag_width(dimensions), device)?,
            optimiser: AdamW::new(&dense, settings.weight_decay, device)?,
            network,
            objective,
        })
    }

    /// Learns at `rate` times the full learning rates, and returns the summed loss. `number` counts
    /// steps from 1. Nothing here may read a tensor or copy one from the host, since either would
    /// wait for a GPU to finish its queue.
    pub fn step(&mut self, step: Step, rate: f64, number: u64) -> Result<Tensor, TchError> {
        let settings = self.settings;
        let (batch, targets) = step.inputs.send()?;
        let Embedded { words, bag } = batch.embed(&self.words.rows, &self.bag.rows)?;
        let (words, bag) = (words.f_set_requires_grad(true)?, bag.f_set_requires_grad(true)?);

        let dropout = Dropout { words: settings.input_dropout, query_vector: settings.dropout };
        let dense = self.network.tensors().chain(self.objective.tensors());
        let learnt = Vec::from_iter([&words, &bag].into_iter().chain(dense));
        let pass = |words: Tensor| {
            let embedded = Embedded { words, bag: bag.shallow_clone() };
            let forward = self.network.forward(&batch, &embedded, dropout)?;
            let loss = self.objective.summed(&forward, &targets)?;
            // Not the mean, which would give the rows of a short batch more say.
            let gradients = gradients(&loss.f_div_scalar(settings.batch_size as f64)?, &learnt)?;
            Ok::<_, TchError>((loss.f_detach()?, gradients))
        };
        let (loss, mut gradients) = pass(words.shallow_clone())?;
        if settings.adversarial > 0.0 && self.words.rows.numel() > 0 {
            let pushed = pushed_uphill(&words, &gradients[0], step.rows, settings.adversarial)?;
            for (gradient, more) in gradients.iter_mut().zip(pass(pushed)?.1) {
                *gradient = gradient.f_add(&more)?;
            }
        }

        let table_rate = rate * settings.table_learning_rate;
        self.words.descend(&step.words, batch.delivery(), &gradients[0], table_rate)?;
        self.bag.descend(&step.bag, batch.delivery(), &gradients[1], table_rate)?;
        self.optimiser.step(&gradients[2..], rate * settings.learning_rate, number)?;
        Ok(loss)
    }

    /// The logits and the summed loss.
    pub fn evaluate(&self, inputs: Inputs) -> Result<(Tensor, Tensor), TchError> {
        let _no_gradients = tch::no_grad_guard();
        let (batch, targets) = inputs.send()?;
        let embedded = batch.embed(&self.words.rows, &self.bag.rows)?;
        let forward = self.network.forward(&batch, &embedded, Dropout::default())?;
        let loss = self.objective.summed(&forward, &targets)?;
        Ok((forward.logits, loss))
    }

    /// Those that become the model.
    fn tensors(&self) -> impl Iterator<Item = &Tensor> {
        self.network.tensors().chain([&self.words.rows, &self.bag.rows])
    }

    /// Every tensor that a step changes.
    pub fn state(&self) -> impl Iterator<Item = &Tensor> {
        let optimisers = self.optimiser.state().into_iter();
        let optimisers = optimisers.chain([&self.words.squares, &self.bag.squares]);
        self.tensors().chain(self.objective.tensors()).chain(optimisers)
    }

    pub fn snapshot(&self) -> Result<Vec<Tensor>, TchError> {
        self.tensors().map(|tensor| tensor.f_detach()?.f_detach_copy()).collect()
    }

    pub fn restore(&mut self, snapshot: Vec<Tensor>) -> Result<(), TchError> {
        self.tensors()
            .zip(snapshot)
            .try_for_each(|(tensor, saved)| tensor.f_detach()?.f_copy_(&saved))
    }

    /// The weights as a model holds them.
    pub fn weights(self, spellings: &Spellings) -> Result<Weights, TchError> {
        Ok(Weights {
            words: self.words.quantise(spellings)?.into(),
            bag: self.bag.quantise(&Spellings::default())?.into(),
            parts: self.network.to_parts()?,
        })
    }
}

/// Zeros for a tensor that the loss does not depend on.
fn gradients(loss: &Tensor, tensors: &[&Tensor]) -> Result<Vec<Tensor>, TchError> {
    let gradients = Tensor::f_run_backward(&[loss], tensors, false, false)?;
    let or_zeros = |(gradient, tensor): (Tensor, &&Tensor)| match gradient.defined() {
        true => Ok(gradient),
        false => tensor.f_zeros_like(),
    };
    gradients.into_iter().zip(tensors).map(or_zeros).collect()
}

/// Moves each query's word vectors along their gradient, by `share` of their length.
fn pushed_uphill(
    words: &Tensor,
    gradient: &Tensor,
    queries: usize,
    share: f64,
) -> Result<Tensor, TchError> {
    let by_query = |values: &Tensor| values.f_reshape([queries as i64, -1]);
    let length = |values: &Tensor| values.f_norm_scalaropt_dim(2, [1], true);
    let gradient = by_query(gradient)?;
    let distance = length(&by_query(&words.f_detach()?)?)?.f_mul_scalar(share)?;
    let scale = distance.f_div(&length(&gradient)?.f_add_scalar(1e-12)?)?;
    words.f_add(&gradient.f_mul(&scale)?.f_view_as(words)?)
}
