//! Tags: what a token is, beyond its text.

use std::collections::BTreeMap;

use crate::TextError;

/// Each tag is a row of weights in a model, so real sets stay far below this.
const MAX_TAGS: usize = 4096;

/// A tag of one [`Pipeline`](crate::Pipeline).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TagId(u16);

impl TagId {
    /// Its position in [`Pipeline::tag_names`](crate::Pipeline::tag_names).
    #[inline]
    pub fn index(self) -> usize {
        usize::from(self.0)
    }
}

/// The tags of one token: at most a part of speech, an entity type and the question-word tag.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tags {
    pub(crate) part_of_speech: Option<TagId>,
    pub(crate) entity: Option<TagId>,
    pub(crate) question: Option<TagId>,
}

impl Tags {
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = TagId> + use<> {
        [self.part_of_speech, self.entity, self.question].into_iter().flatten()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// These tags, with any gaps filled from `other`.
    pub(crate) fn or(self, other: Self) -> Self {
        Self {
            part_of_speech: self.part_of_speech.or(other.part_of_speech),
            entity: self.entity.or(other.entity),
            question: self.question.or(other.question),
        }
    }
}

/// Numbers tags in the order they are first asked for. Sources that use one name share its tag.
#[derive(Default)]
pub(crate) struct TagNumbering {
    ids: BTreeMap<String, TagId>,
    names: Vec<String>,
}

impl TagNumbering {
    pub fn part_of_speech(&mut self, name: &str) -> Result<TagId, TextError> {
        self.id(format!("pos:{name}"))
    }

    pub fn entity(&mut self, name: &str) -> Result<TagId, TextError> {
        self.id(format!("entity:{name}"))
    }

    pub fn question(&mut self) -> Result<TagId, TextError> {
        self.id("question".to_owned())
    }

    pub fn into_names(self) -> Vec<String> {
        self.names
    }

    fn id(&mut self, name: String) -> Result<TagId, TextError> {
        if let Some(&id) = self.ids.get(&name) {
            return Ok(id);
        }
        if self.names.len() == MAX_TAGS {
            return Err(TextError::TooManyTags { limit: MAX_TAGS });
        }
        let id = TagId(self.names.len() as u16);
        self.names.push(name.clone());
        self.ids.insert(name, id);
        Ok(id)
    }
}
