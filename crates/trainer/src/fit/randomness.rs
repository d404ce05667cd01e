//! Each use of chance has a generator of its own. So any thread can make any batch, and a
//! checkpoint needs only the place that training has reached.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

#[derive(Clone, Copy)]
pub enum Purpose {
    MadeUpRows,
    Order,
    /// The words and values that a batch drops.
    Batch,
}

/// The chance in one epoch.
#[derive(Clone, Copy)]
pub struct Randomness {
    pub seed: u64,
    pub epoch: usize,
}

impl Randomness {
    pub fn generator(self, purpose: Purpose, index: usize) -> ChaCha8Rng {
        let key =
            [self.seed, self.epoch as u64, purpose as u64, index as u64].map(u64::to_le_bytes);
        ChaCha8Rng::from_seed(std::array::from_fn(|byte| key.as_flattened()[byte]))
    }
}
