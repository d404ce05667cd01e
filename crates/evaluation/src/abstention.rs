//! Which queries a model answers, which it refuses, and how often an answer is right.

use intent_classifier::Reason;
use serde::Serialize;

use crate::marking::{Marked, Marker};
use crate::operating_point::{Answers, RowCounts};
use crate::trade_off::TradeOffTally;
use crate::{FixedRefusal, OperatingPoint};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Abstention {
    pub in_scope_rows: usize,
    pub out_of_scope_rows: usize,
    /// Under the thresholds in force: the model's own, unless they were replaced.
    #[serde(flatten)]
    pub in_force: OperatingPoint,
    pub refusals: Refusals,
    /// `None` without rows of both kinds, or if no threshold refuses so few.
    pub at_5_percent_refused: Option<FixedRefusal>,
    /// What other thresholds would give, from 0 up.
    pub curve: Vec<OperatingPoint>,
}

/// The rows that got no intent, by reason.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Refusals {
    pub unsure: usize,
    pub out_of_scope: usize,
    pub blank: usize,
}

pub(crate) struct AbstentionTally<'m, 'a> {
    marker: &'m Marker<'a>,
    rows: RowCounts,
    answers: Answers,
    refusals: Refusals,
    trade_off: TradeOffTally<'m, 'a>,
}

impl<'m, 'a> AbstentionTally<'m, 'a> {
    pub fn new(marker: &'m Marker<'a>) -> Self {
        let (rows, answers, refusals) = Default::default();
        Self { marker, rows, answers, refusals, trade_off: TradeOffTally::new(marker) }
    }

    pub fn add(&mut self, marked: &Marked<'_>) {
        let is_in_scope = self.marker.scope.includes_row(marked.truth);
        self.rows.in_scope += usize::from(is_in_scope);
        self.rows.out_of_scope += usize::from(!is_in_scope);
        match self.marker.reason(marked, self.marker.threshold) {
            Reason::Unsure => self.refusals.unsure += 1,
            Reason::OutOfScope => self.refusals.out_of_scope += 1,
            Reason::Blank => self.refusals.blank += 1,
            Reason::Model | Reason::Rule => self.answers.add(is_in_scope, marked.is_right()),
        }
        self.trade_off.add(marked, is_in_scope);
    }

    pub fn finish(self) -> Abstention {
        Abstention {
            in_scope_rows: self.rows.in_scope,
            out_of_scope_rows: self.rows.out_of_scope,
            in_force: self.answers.among(self.rows, self.marker.shared_threshold()),
            refusals: self.refusals,
            curve: self.trade_off.curve(self.rows),
            at_5_percent_refused: self.trade_off.at_5_percent_refused(),
        }
    }
}
