//! Whether a model's probabilities mean what they say: of the labels it gives 80%, are 80% true?

use intent_model::LabelId;
use serde::Serialize;

use crate::f1::{mean, share};
use crate::marking::Marked;

/// The usual number in published figures, so that these can be set beside them.
const BINS: usize = 15;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Reliability {
    /// The expected calibration error: the gap between each bin's mean probability and its
    /// accuracy, weighted by its claims. `None` if there are no claims.
    pub error: Option<f64>,
    /// The bins that hold any claim, from the least probable up.
    pub bins: Vec<Bin>,
}

/// The claims with a probability from `from` up to `to`, which only the last bin includes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Bin {
    pub from: f64,
    pub to: f64,
    pub claims: usize,
    pub mean_probability: f64,
    /// The share of the claims that are true.
    pub accuracy: f64,
}

#[derive(Default)]
pub(crate) struct ReliabilityTally {
    bins: [BinCounts; BINS],
}

#[derive(Clone, Copy, Default)]
struct BinCounts {
    claims: usize,
    true_claims: usize,
    probability_sum: f64,
}

impl ReliabilityTally {
    /// A row claims its top label and any other that is chosen. Counting every label of a
    /// multi-label model would bury the error under labels that are plainly false.
    pub fn add(&mut self, marked: &Marked<'_>) {
        let top = marked.assessment.top().map(LabelId::index);
        let others = marked.predicted.iter().copied().filter(|&label| Some(label) != top);
        for label in top.into_iter().chain(others) {
            let probability = f64::from(marked.probability(label));
            let bin = &mut self.bins[((probability * BINS as f64) as usize).min(BINS - 1)];
            bin.claims += 1;
            bin.true_claims += usize::from(marked.truth.contains(&label));
            bin.probability_sum += probability;
        }
    }

    pub fn finish(self) -> Reliability {
        let occupied = self.bins.iter().enumerate().filter(|(_, counts)| counts.claims > 0);
        let bins = Vec::from_iter(occupied.map(|(index, counts)| Bin {
            from: share(index, BINS),
            to: share(index + 1, BINS),
            claims: counts.claims,
            mean_probability: mean(counts.probability_sum, counts.claims),
            accuracy: share(counts.true_claims, counts.claims),
        }));
        let claims = bins.iter().map(|bin| bin.claims).sum();
        let gaps = self.bins.iter().map(|bin| (bin.probability_sum - bin.true_claims as f64).abs());
        Reliability { error: (claims > 0).then(|| mean(gaps.sum(), claims)), bins }
    }
}
