//! What a model makes of each query of a log.

use intent_classifier::{Assessment, Classifier, Limits};
use intent_model::LabelId;
use rayon::prelude::*;

use super::QueryLog;
use crate::DiscoveryError;

#[derive(Clone, Copy)]
pub(crate) struct Verdict {
    /// The most probable label that is not out of scope.
    pub nearest: LabelId,
    pub probability: f32,
    /// Whether the server would give it an intent.
    pub is_answered: bool,
}

/// `None` for a query that the model finds blank, or refuses for its length.
pub(crate) fn verdicts(
    classifier: &Classifier,
    log: &QueryLog,
) -> Result<Vec<Option<Verdict>>, DiscoveryError> {
    let out_of_scope = classifier.manifest().labels.out_of_scope;
    let mut verdicts = vec![None; log.queries.len()];
    let chunks = log.queries.par_chunks(256).zip(verdicts.par_chunks_mut(256));
    chunks.try_for_each(|(queries, verdicts)| {
        let mut slots = verdicts.iter_mut();
        let texts = queries.iter().map(|query| query.text.as_str());
        classifier.assess_each(texts, Limits::DEFAULT, |_, assessment| {
            if let (Some(slot), Ok(assessment)) = (slots.next(), assessment) {
                *slot = Verdict::of(&assessment, out_of_scope);
            }
            Ok::<_, DiscoveryError>(())
        })
    })?;
    Ok(verdicts)
}

impl Verdict {
    fn of(assessment: &Assessment<'_>, out_of_scope: Option<LabelId>) -> Option<Self> {
        let labels = (0..).map(LabelId).zip(assessment.probabilities);
        let known = labels.filter(|&(label, _)| Some(label) != out_of_scope);
        let (nearest, &probability) = known.max_by(|a, b| a.1.total_cmp(b.1))?;
        Some(Self { nearest, probability, is_answered: assessment.decide(None).intent.is_some() })
    }

    /// From 0 to 1. The root keeps a doubt of 10% from counting for much less than one of 90%,
    /// since a model is often fairly sure of an intent that it never saw.
    pub fn doubt(&self) -> f64 {
        f64::from(1.0 - self.probability).max(0.0).powf(0.25)
    }
}
