//! How long a fit runs, and how fast it learns along the way.

use serde::{Deserialize, Serialize};

use super::curriculum::Curriculum;
use crate::Settings;
use crate::prepare::Prepared;

/// The share of training over which the learning rate rises. It then falls linearly to zero.
const WARM_UP: f64 = 0.03;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Schedule {
    /// The learning rate reaches zero after this many.
    pub epochs: usize,
    /// Training ends after this one at the latest.
    pub last_epoch: usize,
}

impl Schedule {
    pub fn new(prepared: &Prepared<'_>, settings: &Settings) -> Self {
        let steps_an_epoch =
            Curriculum::new(prepared, settings).rows_an_epoch().div_ceil(settings.batch_size);
        let epochs = settings.epochs.max(settings.min_steps.div_ceil(steps_an_epoch));
        Self { epochs, last_epoch: epochs }
    }
}

/// The share of the peak learning rate, at `progress` from 0 to 1.
pub fn rate_at(progress: f64) -> f64 {
    (progress / WARM_UP).min((1.0 - progress) / (1.0 - WARM_UP)).max(0.0)
}
