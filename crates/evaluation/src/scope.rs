//! Which rows a model should answer, and which it should refuse.

use intent_data::LabelledQueries;
use intent_model::{LabelId, Labels};

use crate::EvaluationError;
use crate::answer_key::AnswerKey;

/// Labels are indexes into [`AnswerKey::names`].
pub(crate) struct Scope {
    /// The model's own out-of-scope label, and the one that the caller named.
    outside: [Option<usize>; 2],
    /// The named label, if the model has never seen it. No top label can be right for its rows, so
    /// they would measure the data's make-up and not the model's accuracy.
    pub set_aside: Option<usize>,
}

impl Scope {
    pub fn new(
        labels: &Labels,
        data: &LabelledQueries,
        key: &AnswerKey<'_>,
        named: Option<&str>,
    ) -> Result<Self, EvaluationError> {
        let look_up = |name: &str| {
            let label = data.label_names().iter().position(|other| other == name);
            let label = label.ok_or_else(|| EvaluationError::AbsentLabel(name.to_owned()));
            label.map(|label| key.index_of(label))
        };
        let named = named.map(look_up).transpose()?;
        Ok(Self {
            outside: [labels.out_of_scope.map(LabelId::index), named],
            set_aside: named.filter(|&label| label >= labels.names.len()),
        })
    }

    pub fn excludes(&self, label: usize) -> bool {
        self.outside.contains(&Some(label))
    }

    /// A row with no label has no right intent either.
    pub fn includes_row(&self, truth: &[usize]) -> bool {
        !truth.is_empty() && !truth.iter().any(|&label| self.excludes(label))
    }

    pub fn sets_aside_row(&self, truth: &[usize]) -> bool {
        self.set_aside.is_some_and(|label| truth.contains(&label))
    }
}
