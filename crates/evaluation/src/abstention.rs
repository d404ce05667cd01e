//! How often a model would reply with no intent, under its own thresholds.

use intent_classifier::Reason;
use serde::Serialize;

use crate::f1::share;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Abstention {
    /// Of all rows, from 0 to 1.
    pub share: f64,
    /// This and the next two count rows, by the reason that the reply gives.
    pub unsure: usize,
    pub out_of_scope: usize,
    pub blank: usize,
    /// Accuracy on the rows that got an intent, if any did.
    pub accuracy_when_answered: Option<f64>,
}

#[derive(Default)]
pub(crate) struct AbstentionTally {
    unsure: usize,
    out_of_scope: usize,
    blank: usize,
    answered: usize,
    answered_right: usize,
}

impl AbstentionTally {
    pub fn add(&mut self, reason: Reason, is_right: bool) {
        match reason {
            Reason::Unsure => self.unsure += 1,
            Reason::OutOfScope => self.out_of_scope += 1,
            Reason::Blank => self.blank += 1,
            Reason::Model | Reason::Rule => {
                self.answered += 1;
                self.answered_right += usize::from(is_right);
            }
        }
    }

    pub fn finish(self) -> Abstention {
        let Self { unsure, out_of_scope, blank, answered, answered_right } = self;
        let abstained = unsure + out_of_scope + blank;
        Abstention {
            share: share(abstained, abstained + answered),
            unsure,
            out_of_scope,
            blank,
            accuracy_when_answered: (answered > 0).then(|| share(answered_right, answered)),
        }
    }
}
