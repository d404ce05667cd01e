//! Replays the answers stored in a model, so that a faulty executor never serves it.

use intent_model::{Precision, Probe};

use crate::{Classifier, ClassifyError, Limits, LoadError};

impl Classifier {
    /// This classifier's answers to `queries`, in the form that a model stores.
    pub fn probe(&self, queries: &[&str], limits: Limits) -> Result<Vec<Probe>, ClassifyError> {
        let mut probes = Vec::with_capacity(queries.len());
        self.assess_each(queries.iter().copied(), limits, |query, assessment| {
            probes.push(Probe {
                query: query.into(),
                probabilities: assessment?.probabilities.into(),
            });
            Ok::<_, ClassifyError>(())
        })?;
        Ok(probes)
    }

    pub(crate) fn replay_probes(&self) -> Result<(), LoadError> {
        let stored = &self.manifest().probes;
        let queries: Vec<&str> = stored.iter().map(|probe| probe.query.as_str()).collect();
        let answers = self.probe(&queries, Limits::DEFAULT).map_err(LoadError::Unanswered)?;
        let difference = largest_difference(stored, &answers);
        if difference > Precision::Int8.tolerance() {
            return Err(LoadError::ProbeMismatch {
                executor: self.describe_executor(),
                difference,
            });
        }
        Ok(())
    }
}

/// The widest gap in any probability between two sets of answers to the same queries.
pub fn largest_difference(expected: &[Probe], actual: &[Probe]) -> f32 {
    let pairs =
        expected.iter().zip(actual).flat_map(|(a, b)| a.probabilities.iter().zip(&b.probabilities));
    pairs.map(|(a, b)| (a - b).abs()).fold(0.0, f32::max)
}
