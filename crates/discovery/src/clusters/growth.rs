//! Whether a cluster takes more of the traffic than it did.

use serde::Serialize;

/// The G statistic that chance passes once in a thousand clusters.
const BEYOND_CHANCE: f64 = 10.8;

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Growth {
    pub earlier: u64,
    pub later: u64,
    /// Its later share of the log over its earlier share. `None` if it is new.
    pub ratio: Option<f64>,
    /// The G statistic of its rise, or 0 if it fell or may have risen by chance.
    #[serde(skip)]
    pub(super) evidence: f64,
}

impl Growth {
    /// Each pair is of the earlier and the later period, and neither of `totals` is 0.
    pub(super) fn new(own: [f64; 2], totals: [f64; 2]) -> Self {
        let expected = totals.map(|total| (own[0] + own[1]) * total / (totals[0] + totals[1]));
        let term = |n: f64, expected: f64| if n > 0.0 { n * (n / expected).ln() } else { 0.0 };
        let g = 2.0 * (term(own[0], expected[0]) + term(own[1], expected[1]));
        Self {
            earlier: own[0].round() as u64,
            later: own[1].round() as u64,
            ratio: (own[0] > 0.0).then(|| (own[1] / totals[1]) / (own[0] / totals[0])),
            evidence: if own[1] > expected[1] && g >= BEYOND_CHANCE { g } else { 0.0 },
        }
    }
}

impl std::fmt::Display for Growth {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.ratio {
            Some(ratio) => write!(f, "{ratio:.1}×"),
            None => f.write_str("new"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn growth_is_in_share_and_must_beat_chance() {
        let of = |own| Growth::new(own, [1000.0, 2000.0]);
        assert_eq!((of([100.0, 200.0]).ratio, of([100.0, 200.0]).evidence), (Some(1.0), 0.0));
        assert_eq!([of([0.0, 3.0]).evidence, of([100.0, 0.0]).evidence], [0.0, 0.0]);
        assert!(of([0.0, 100.0]).evidence > of([100.0, 400.0]).evidence);
        assert!(of([100.0, 400.0]).evidence > 0.0);
    }
}
