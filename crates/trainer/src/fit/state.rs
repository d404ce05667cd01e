//! All that changes in the course of a fit, and so all that a checkpoint holds of one.

use std::io;

use intent_model::EpochRecord;
use serde::{Deserialize, Serialize};
use tch::{Device, Kind, TchError, Tensor};

use super::learner::Learner;
use super::stopping::EarlyStopping;
use crate::checkpoint::{Reader, Writer};

pub struct State<'a> {
    pub position: Position,
    pub learner: Learner<'a>,
    /// Of the epoch so far. Summed on the device, so that no step waits to read it.
    pub loss: Tensor,
    /// The weights after [`Position::kept_epoch`], unless the learner still has those.
    pub kept: Vec<Tensor>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Position {
    /// Those that are finished.
    pub epochs: Vec<EpochRecord>,
    /// Of the next epoch, those that are done.
    pub batches: usize,
    /// Through all epochs.
    pub steps: u64,
    pub rows: usize,
    pub stopping: EarlyStopping,
    pub kept_epoch: usize,
}

impl<'a> State<'a> {
    pub fn new(learner: Learner<'a>, patience: usize, device: Device) -> Result<Self, TchError> {
        let position = Position { stopping: EarlyStopping::new(patience), ..Position::default() };
        let loss = Tensor::f_zeros([], (Kind::Double, device))?;
        Ok(Self { position, learner, loss, kept: Vec::new() })
    }

    pub fn write(&self, file: &mut Writer) -> io::Result<()> {
        file.value(&(&self.position, self.kept.len()))?;
        let tensors = self.learner.state().chain([&self.loss]).chain(&self.kept);
        tensors.into_iter().try_for_each(|tensor| file.tensor(tensor))
    }

    pub fn read(&mut self, file: &mut Reader) -> io::Result<()> {
        let (position, kept): (_, usize) = file.value()?;
        self.position = position;
        self.learner.state().chain([&self.loss]).try_for_each(|tensor| file.fill(tensor))?;
        self.kept = (0..kept).map(|_| file.tensor(self.loss.device())).collect::<Result<_, _>>()?;
        Ok(())
    }
}
