//! Decides, from validation scores, which epoch to keep and when to stop.

use serde::{Deserialize, Serialize};

use super::validation::Score;

#[derive(Debug, PartialEq, Eq)]
pub struct Verdict {
    pub keep: bool,
    pub stop: bool,
}

#[derive(Default, Serialize, Deserialize)]
pub struct EarlyStopping {
    patience: usize,
    best: Option<Score>,
    epochs_since_best: usize,
}

impl EarlyStopping {
    pub fn new(patience: usize) -> Self {
        Self { patience, best: None, epochs_since_best: 0 }
    }

    /// An epoch is kept unless it is a standard error below the best. On a small validation set
    /// the very best epoch is mostly luck, while later ones gain from a lower learning rate.
    pub fn judge(&mut self, score: Score) -> Verdict {
        self.epochs_since_best += 1;
        let best = match self.best {
            Some(best) if (best.micro_f1, -best.loss) >= (score.micro_f1, -score.loss) => best,
            _ => {
                self.epochs_since_best = 0;
                *self.best.insert(score)
            }
        };
        let standard_error = (best.micro_f1 * (1.0 - best.micro_f1) / best.rows as f64).sqrt();
        Verdict {
            keep: score.micro_f1 >= best.micro_f1 - standard_error,
            stop: self.epochs_since_best >= self.patience,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn noise_is_forgiven_a_real_fall_is_not_and_patience_runs_out() {
        let mut stopping = EarlyStopping::new(3);
        // At 90% of 100 rows, the standard error is 3 points.
        let verdicts = [0.5, 0.9, 0.88, 0.86, 0.89].map(|micro_f1| {
            let Verdict { keep, stop } =
                stopping.judge(Score { loss: 1.0, accuracy: micro_f1, micro_f1, rows: 100 });
            (keep, stop)
        });
        assert_eq!(
            verdicts,
            [(true, false), (true, false), (true, false), (false, false), (true, true)]
        );
    }
}
