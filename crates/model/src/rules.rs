use intent_text::{RuleSet, Tokens};

use crate::{Head, LabelId, Manifest, ModelError};

/// A manifest's rules, compiled.
pub(crate) struct Rules {
    patterns: RuleSet,
    /// For each rule, the label that it forces.
    forced: Vec<Option<LabelId>>,
    head: Head,
}

impl Rules {
    pub fn new<N>(manifest: &Manifest<N>) -> Result<Self, ModelError> {
        let patterns: Vec<&str> = manifest.rules.iter().map(|rule| &*rule.pattern).collect();
        Ok(Self {
            patterns: RuleSet::new(&patterns)?,
            forced: manifest.rules.iter().map(|rule| rule.force.then_some(rule.label)).collect(),
            head: manifest.labels.head,
        })
    }

    pub fn len(&self) -> usize {
        self.forced.len()
    }

    pub fn estimated_nanos_per_byte(&self) -> u32 {
        if self.forced.is_empty() { 0 } else { 50 }
    }

    /// Replaces `forced` as [`Features::forced`](crate::Features::forced) describes, and calls
    /// `each` with the index of every rule that matches.
    #[inline]
    pub fn apply(&self, tokens: &Tokens, forced: &mut Vec<LabelId>, mut each: impl FnMut(usize)) {
        forced.clear();
        if !self.forced.is_empty() {
            self.patterns.matches(tokens, |rule| {
                if forced.is_empty() || self.head == Head::Sigmoid {
                    forced.extend(self.forced[rule]);
                }
                each(rule);
            });
        }
    }
}
