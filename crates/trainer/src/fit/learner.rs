//! The weights under training, and one step of it.

use std::io;

use intent_model::Weights;
use intent_torch::{Network, limit_threads};
use rand::Rng;
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use tch::{Device, TchError, Tensor};

use super::adamw::AdamW;
use super::initial;
use super::loss::Objective;
use super::packing::{Inputs, Share};
use super::replica::{Gradients, Replica, sums};
use super::table::SparseTable;
use crate::prepare::{Prepared, Spellings};
use crate::{Settings, TrainError};

/// Fewer do not repay a thread.
const MIN_ROWS_A_SHARE: usize = 24;

pub struct Learner<'a> {
    words: SparseTable,
    bag: SparseTable,
    /// One for each share of a batch.
    replicas: Vec<Replica<'a>>,
    /// A thread for each replica, if there are several. A batch's operations are too small for
    /// libtorch to share among threads well, so each thread takes some of its rows instead.
    pool: Option<ThreadPool>,
    /// For a replica's dense tensors.
    optimiser: AdamW,
}

impl<'a> Learner<'a> {
    pub fn new(
        prepared: &Prepared<'a>,
        settings: &'a Settings,
        device: Device,
        rng: &mut impl Rng,
    ) -> Result<Self, TrainError> {
        let (spec, encoder) = (&prepared.manifest.network, &prepared.encoder);
        let dimensions = encoder.dimensions();

        let network = Network::new(spec, dimensions, &initial::parts(prepared, rng), device)?;
        let objective = Objective::new(prepared, settings)?;
        let words = initial::word_table(prepared, device, rng)?;
        let bag = SparseTable::zeros(encoder.bag_table_rows(), spec.bag_width(dimensions), device)?;
        let replica = Replica {
            settings,
            words: words.rows.shallow_clone(),
            bag: bag.rows.shallow_clone(),
            network,
            objective,
        };
        replica.dense().try_for_each(|tensor| tensor.f_set_requires_grad(true).map(drop))?;
        let optimiser =
            AdamW::new(&Vec::from_iter(replica.dense()), settings.weight_decay, device)?;

        let threads = if device == Device::Cpu { tch::get_num_threads() as usize } else { 1 };
        let shares = threads.min(settings.batch_size / MIN_ROWS_A_SHARE).max(1);
        let pool = ThreadPoolBuilder::new().num_threads(shares);
        let pool = pool.start_handler(move |_| limit_threads(threads / shares));
        let pool = (shares > 1).then(|| pool.build()).transpose();
        Ok(Self {
            words,
            bag,
            replicas: (0..shares).map(|_| replica.share()).collect(),
            pool: pool.map_err(|cause| TrainError::NoThread(io::Error::other(cause)))?,
            optimiser,
        })
    }

    /// The most shares that a step takes.
    pub fn shares(&self) -> usize {
        self.replicas.len()
    }

    /// Learns at `rate` times the full learning rates, and returns the summed loss. `number` counts
    /// steps from 1.
    pub fn step(&mut self, shares: Vec<Share>, rate: f64, number: u64) -> Result<Tensor, TchError> {
        let settings = self.replicas[0].settings;
        let of_shares: Result<Vec<_>, _> = match &self.pool {
            None => shares.into_iter().map(|share| self.replicas[0].gradients(share)).collect(),
            Some(pool) => {
                let work = self.replicas.par_iter_mut().zip(shares);
                pool.install(|| work.map(|(replica, share)| replica.gradients(share)).collect())
            }
        };

        let table_rate = rate * settings.table_learning_rate;
        let mut total: Option<(Tensor, Vec<Tensor>)> = None;
        for Gradients { loss, batch, words, bag, dense } in of_shares? {
            self.words.descend(&words.0, batch.delivery(), &words.1, table_rate)?;
            self.bag.descend(&bag.0, batch.delivery(), &bag.1, table_rate)?;
            total = Some(match total {
                None => (loss, dense),
                Some((losses, others)) => (losses.f_add(&loss)?, sums(&others, &dense)?),
            });
        }
        let (loss, dense) = total.expect("no batch is empty");
        self.optimiser.step(&dense, rate * settings.learning_rate, number)?;
        Ok(loss)
    }

    /// The logits and the summed loss.
    pub fn evaluate(&self, inputs: Inputs) -> Result<(Tensor, Tensor), TchError> {
        self.replicas[0].evaluate(inputs)
    }

    /// Those that become the model.
    fn tensors(&self) -> impl Iterator<Item = &Tensor> {
        self.replicas[0].network.tensors().chain([&self.words.rows, &self.bag.rows])
    }

    /// Every tensor that a step changes.
    pub fn state(&self) -> impl Iterator<Item = &Tensor> {
        let optimisers = self.optimiser.state().into_iter();
        let optimisers = optimisers.chain([&self.words.squares, &self.bag.squares]);
        self.tensors().chain(self.replicas[0].objective.tensors()).chain(optimisers)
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
        let parts = self.replicas[0].network.to_parts()?;
        drop(self.replicas);
        Ok(Weights {
            words: self.words.quantise(spellings)?.into(),
            bag: self.bag.quantise(&Spellings::default())?.into(),
            parts,
        })
    }
}
