//! The answer that every interface gives. `docs/api.md` describes its JSON.

use intent_model::{Head, LabelId, Labels};
use schemars::JsonSchema;
use serde::Serialize;

use crate::ranking::{ranked, top};
use crate::{Assessment, Decision, Options};

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Reply<'m> {
    /// The decision. Null unless the `reason` is `model` or `rule`.
    pub intent: Option<&'m str>,
    pub reason: Reason,
    /// The most probable labels, highest first, whatever the decision.
    pub intents: Vec<Scored<'m>>,
    /// Only from a multi-label model.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub labels: Option<Vec<&'m str>>,
    /// Only from a model with a taxonomy, and null if even the parent is uncertain.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent: Option<Option<&'m str>>,
    /// Like `intents`, from a model with a taxonomy.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parents: Option<Vec<Scored<'m>>>,
    /// Only if an explanation was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tokens: Option<Vec<TokenWeight>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    Model,
    Rule,
    Unsure,
    OutOfScope,
    Blank,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Scored<'m> {
    pub label: &'m str,
    pub probability: f32,
}

/// `text` is the raw query from `start` to `end`, which count Unicode characters.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct TokenWeight {
    pub text: String,
    pub start: usize,
    pub end: usize,
    pub weight: f32,
}

/// An answer under the name of the model that gave it.
#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "{Answer}FromModel")]
pub struct FromModel<'a, Answer> {
    pub model: &'a str,
    pub version: u64,
    #[serde(flatten)]
    pub answer: Answer,
}

impl<'m> Reply<'m> {
    pub(crate) fn new(labels: &'m Labels, assessment: &Assessment<'_>, options: &Options) -> Self {
        let ranking = ranked(assessment.probabilities, options.top_k);
        let top = ranking.first().map(|&index| LabelId(index as u32));
        let decision = assessment.decide_given(top, options.threshold);
        let mut reply = Self {
            intent: decision.intent.map(|id| labels.name(id)),
            reason: decision.reason,
            intents: scored(&labels.names, assessment.probabilities, ranking),
            labels: (labels.head == Head::Sigmoid)
                .then(|| decision.labels.iter().map(|&id| labels.name(id)).collect()),
            parent: None,
            parents: None,
            tokens: None,
        };
        if let Some(taxonomy) = &labels.taxonomy {
            let probabilities = assessment.parent_probabilities();
            let threshold = top.map_or(1.0, |top| assessment.threshold_for(top, options.threshold));
            let parent = parent_named(&decision, &taxonomy.parent_of, &probabilities, threshold);
            let ranking = ranked(&probabilities, options.top_k);
            reply.parent = Some(parent.map(|parent| taxonomy.parents[parent].as_str()));
            reply.parents = Some(scored(&taxonomy.parents, &probabilities, ranking));
        }
        reply
    }
}

/// The intent's own parent or, if no intent is certain, a parent that is.
fn parent_named(
    decision: &Decision,
    parent_of: &[usize],
    probabilities: &[f32],
    threshold: f32,
) -> Option<usize> {
    match decision {
        Decision { intent: Some(intent), .. } => Some(parent_of[intent.index()]),
        Decision { reason: Reason::Unsure, .. } => {
            top(probabilities).filter(|&parent| probabilities[parent] >= threshold)
        }
        _ => None,
    }
}

fn scored<'m>(names: &'m [String], probabilities: &[f32], ranking: Vec<usize>) -> Vec<Scored<'m>> {
    let score = |index: usize| Scored { label: &names[index], probability: probabilities[index] };
    ranking.into_iter().map(score).collect()
}
