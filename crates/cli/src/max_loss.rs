//! `--max-loss`: how much worse than an old model a new one may be.

use std::str::FromStr;

use intent_evaluation::{Change, Figure};

/// Apart from 1 and 2, so that a script can tell a worse model from a failure to compare.
pub const TOO_MUCH_LOST: u8 = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MaxLoss {
    points: f64,
}

impl MaxLoss {
    pub fn complaint(self, changes: &[Change]) -> Option<String> {
        // A loss of exactly the limit passes, however its subtraction was rounded.
        const ROUNDING: f64 = 1e-9;
        let (figure, lost) = (changes.iter())
            .filter(|change| matches!(change.figure, Figure::Accuracy | Figure::MacroF1))
            .map(|change| (change.figure, -100.0 * change.difference))
            .find(|&(_, lost)| lost > self.points + ROUNDING)?;
        Some(format!("{figure} fell by {lost:.3} points, and --max-loss allows {}", self.points))
    }
}

impl FromStr for MaxLoss {
    type Err = &'static str;

    /// Needs the unit: a bare 0.5 could mean half a point or fifty, and a gate set a hundred times
    /// too wide would never say so.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let points = match text.strip_suffix('%') {
            Some(number) => number.parse().ok().filter(|points| (0.0..=100.0).contains(points)),
            None => text.parse().ok().filter(|&points| points == 0.0),
        };
        let problem = "expected percentage points with their sign, such as 0.5% for half a point";
        points.map(|points| Self { points }).ok_or(problem)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn passes(limit: &str, figure: Figure, old: f64, new: f64) -> bool {
        let change = Change { figure, old, new, difference: new - old };
        limit.parse::<MaxLoss>().unwrap().complaint(&[change]).is_none()
    }

    #[test]
    fn only_zero_needs_no_unit() {
        assert_eq!("0.5%".parse(), Ok(MaxLoss { points: 0.5 }));
        assert_eq!("0".parse(), Ok(MaxLoss { points: 0.0 }));
        for refused in ["0.5", "1", "-1%", "101%", "NaN%", "%"] {
            assert!(refused.parse::<MaxLoss>().is_err(), "{refused}");
        }
    }

    #[test]
    fn a_loss_of_exactly_the_limit_passes() {
        assert!(passes("0.5%", Figure::Accuracy, 0.92, 0.915));
        assert!(!passes("0.5%", Figure::Accuracy, 0.92, 0.9149));
    }

    #[test]
    fn only_accuracy_and_macro_f1_are_held_to_the_limit() {
        assert!(!passes("0", Figure::MacroF1, 0.9, 0.8));
        assert!(passes("0", Figure::Coverage, 0.9, 0.8));
    }
}
