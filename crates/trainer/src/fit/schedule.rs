//! How long a fit runs, and how fast it learns along the way.

use intent_model::Head;

use crate::Settings;
use crate::prepare::Prepared;

/// The share of training over which the learning rate rises. It then falls linearly to zero.
const WARM_UP: f64 = 0.03;

#[derive(Clone, Copy)]
pub struct Schedule {
    /// The learning rate reaches zero after this many.
    pub epochs: usize,
    /// Training ends after this one at the latest.
    pub last_epoch: usize,
}

impl Schedule {
    pub fn new(prepared: &Prepared<'_>, settings: &Settings) -> Self {
        let rows = prepared.training.len() + joined_pairs(prepared, settings);
        let epochs =
            settings.epochs.max(settings.min_steps.div_ceil(rows.div_ceil(settings.batch_size)));
        Self { epochs, last_epoch: epochs }
    }

    /// The share of the peak learning rate, after so many epochs.
    pub fn rate(self, epochs_done: f64) -> f64 {
        let progress = epochs_done / self.epochs as f64;
        (progress / WARM_UP).min((1.0 - progress) / (1.0 - WARM_UP))
    }
}

/// How many made-up rows join the real ones each epoch.
pub fn joined_pairs(prepared: &Prepared<'_>, settings: &Settings) -> usize {
    match prepared.manifest.labels.head {
        Head::Sigmoid => (settings.joined_rows * prepared.training.len() as f64) as usize,
        Head::Softmax => 0,
    }
}
