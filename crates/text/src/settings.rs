//! Everything that decides how a query becomes tokens. It is saved with the model, so training and
//! serving cannot drift apart.

use serde::{Deserialize, Serialize};

use crate::{Lexicon, Tagger};

/// What a [`Pipeline`](crate::Pipeline) is built from. Equal settings serialise to equal bytes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TextSettings {
    pub segmentation: Segmentation,
    /// Tags Han text with jieba's parts of speech, ahead of any tagger's. Under
    /// [`Segmentation::Characters`], each character takes the tag of its word.
    pub chinese_parts_of_speech: bool,
    /// Tags English, German and Chinese question words.
    pub question_words: bool,
    /// Tags these terms as entities, ahead of any tagger's.
    pub lexicon: Option<Lexicon>,
    /// At most one of each kind.
    pub taggers: Vec<Tagger>,
}

impl TextSettings {
    /// The same segmentation, and nothing else.
    pub fn without_tags(&self) -> Self {
        Self { segmentation: self.segmentation, ..Self::default() }
    }
}

/// How runs of Han characters are split. Other scripts are split the same way under both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Segmentation {
    /// A token for each character, which needs no dictionary.
    #[default]
    Characters,
    /// jieba's words, also cut where a lexicon term begins or ends.
    ChineseWords,
}
