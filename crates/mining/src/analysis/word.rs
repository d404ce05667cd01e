//! The words of a pattern.

use intent_text::{QuestionKind, is_written_without_spaces};

use super::questions::name_of;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Word {
    /// A pattern word is in brackets: `[disease]`, `[how?]`.
    pub text: String,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    Entity,
    Question(QuestionKind),
    Noun,
    Verb,
    Adjective,
    /// Shown in a pattern, but no part of its vector.
    Other,
}

impl Word {
    pub fn entity(entity_type: &str) -> Self {
        Self { text: format!("[{entity_type}]"), role: Role::Entity }
    }

    pub fn question(kind: QuestionKind) -> Self {
        Self { text: format!("[{}?]", name_of(kind)), role: Role::Question(kind) }
    }

    pub fn number() -> Self {
        Self { text: "[number]".into(), role: Role::Other }
    }

    pub fn entity_type(&self) -> Option<&str> {
        (self.role == Role::Entity).then(|| &self.text[1..self.text.len() - 1])
    }

    pub fn is_question(&self) -> bool {
        matches!(self.role, Role::Question(_))
    }

    pub fn is_content(&self) -> bool {
        matches!(self.role, Role::Noun | Role::Verb | Role::Adjective)
    }

    pub fn is_unspaced(&self) -> bool {
        self.text.starts_with(is_written_without_spaces)
    }

    /// The tokens of a term make one pattern word, and so do entities side by side.
    pub(super) fn continues(&self, previous: &Self) -> bool {
        !self.is_content() && self.role != Role::Other && self.role == previous.role
    }
}

/// Puts spaces between the words, unless some are of a script that has none.
pub(crate) fn spell<'a>(words: impl IntoIterator<Item = &'a Word>) -> String {
    let words = Vec::from_iter(words);
    let space = if words.iter().any(|word| word.is_unspaced()) { "" } else { " " };
    Vec::from_iter(words.iter().map(|word| word.text.as_str())).join(space)
}
