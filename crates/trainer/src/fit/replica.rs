//! One thread's handles on the weights, and the gradients of its share of a batch.

use intent_torch::{Batch, Dropout, Embedded, Network};
use tch::{TchError, Tensor};

use super::loss::Objective;
use super::packing::{Inputs, Share};
use super::table::Update;
use crate::Settings;

/// Its tensors are the learner's own, so it sees every step that the learner takes.
pub struct Replica<'a> {
    pub settings: &'a Settings,
    pub words: Tensor,
    pub bag: Tensor,
    pub network: Network,
    pub objective: Objective<'a>,
}

pub struct Gradients {
    /// Summed over the rows.
    pub loss: Tensor,
    pub batch: Batch,
    /// Of the sums of each table's lookup, with the way back to its rows.
    pub words: (Update, Tensor),
    pub bag: (Update, Tensor),
    /// One for each of [`Replica::dense`].
    pub dense: Vec<Tensor>,
}

impl Replica<'_> {
    pub fn share(&self) -> Self {
        Self {
            settings: self.settings,
            words: self.words.shallow_clone(),
            bag: self.bag.shallow_clone(),
            network: self.network.share(),
            objective: self.objective.share(),
        }
    }

    /// What is learnt, but for the tables.
    pub fn dense(&self) -> impl Iterator<Item = &Tensor> {
        self.network.tensors().chain(self.objective.tensors())
    }

    /// Nothing here may read a tensor or copy one from the host, since either would wait for a GPU
    /// to finish its queue.
    pub fn gradients(&self, share: Share) -> Result<Gradients, TchError> {
        let settings = self.settings;
        let (batch, targets) = share.inputs.send()?;
        let Embedded { words, bag } = batch.embed(&self.words, &self.bag)?;
        let (words, bag) = (words.f_set_requires_grad(true)?, bag.f_set_requires_grad(true)?);

        let learnt = Vec::from_iter([&words, &bag].into_iter().chain(self.dense()));
        let pass = |words: Tensor, seeds| {
            let embedded = Embedded { words, bag: bag.shallow_clone() };
            let dropout =
                Dropout { words: settings.input_dropout, query_vector: settings.dropout, seeds };
            let forward = self.network.forward(&batch, &embedded, dropout)?;
            let loss = self.objective.summed(&forward, &targets)?;
            // Not the mean, which would give the rows of a short batch more say.
            let gradients = gradients(&loss.f_div_scalar(settings.batch_size as f64)?, &learnt)?;
            Ok::<_, TchError>((loss.f_detach()?, gradients))
        };
        let (loss, mut all) = pass(words.shallow_clone(), share.seeds[0])?;
        if settings.adversarial > 0.0 && self.words.numel() > 0 {
            let pushed = pushed_uphill(&words, &all[0], batch.queries(), settings.adversarial)?;
            all = sums(&all, &pass(pushed, share.seeds[1])?.1)?;
        }
        let (words, bag) = ((share.words, all.remove(0)), (share.bag, all.remove(0)));
        Ok(Gradients { loss, batch, words, bag, dense: all })
    }

    /// The logits and the summed loss.
    pub fn evaluate(&self, inputs: Inputs) -> Result<(Tensor, Tensor), TchError> {
        let _no_gradients = tch::no_grad_guard();
        let (batch, targets) = inputs.send()?;
        let embedded = batch.embed(&self.words, &self.bag)?;
        let forward = self.network.forward(&batch, &embedded, Dropout::default())?;
        let loss = self.objective.summed(&forward, &targets)?;
        Ok((forward.logits, loss))
    }
}

pub fn sums(these: &[Tensor], those: &[Tensor]) -> Result<Vec<Tensor>, TchError> {
    these.iter().zip(those).map(|(this, that)| this.f_add(that)).collect()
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
    queries: i64,
    share: f64,
) -> Result<Tensor, TchError> {
    let by_query = |values: &Tensor| values.f_reshape([queries, -1]);
    let length = |values: &Tensor| values.f_norm_scalaropt_dim(2, [1], true);
    let gradient = by_query(gradient)?;
    let distance = length(&by_query(&words.f_detach()?)?)?.f_mul_scalar(share)?;
    let scale = distance.f_div(&length(&gradient)?.f_add_scalar(1e-12)?)?;
    words.f_add(&gradient.f_mul(&scale)?.f_view_as(words)?)
}
