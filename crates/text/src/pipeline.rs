//! Runs the stages that a model's settings ask for, in order.

use std::{collections::HashSet, fmt};

use crate::{
    TextError, TextSettings, Tokens, chinese::ChineseStage, lexicon::LexiconStage,
    question_words::QuestionWordStage, tagger::TaggerStage, tags::TagNumbering,
};

/// Turns queries into tokens. Build one for each model, and share it between threads.
pub struct Pipeline {
    lexicon: Option<LexiconStage>,
    question_words: Option<QuestionWordStage>,
    taggers: Vec<TaggerStage>,
    chinese: Option<ChineseStage>,
    tag_names: Vec<String>,
}

impl Pipeline {
    /// Checks the settings, which may come from an untrusted file, and loads all that they need.
    pub fn new(settings: &TextSettings) -> Result<Self, TextError> {
        let mut kinds = HashSet::new();
        if !settings.taggers.iter().all(|tagger| kinds.insert(tagger.kind())) {
            return Err(TextError::Tagger("a model takes only one tagger of each kind".to_owned()));
        }

        // This order numbers the tags, and so the rows of trained models.
        let mut numbering = TagNumbering::default();
        let lexicon = settings.lexicon.as_ref();
        Ok(Self {
            lexicon: lexicon
                .map(|lexicon| LexiconStage::new(lexicon, &mut numbering))
                .transpose()?,
            question_words: settings
                .question_words
                .then(|| QuestionWordStage::new(&mut numbering))
                .transpose()?,
            taggers: settings
                .taggers
                .iter()
                .map(|tagger| TaggerStage::new(tagger, &mut numbering))
                .collect::<Result<_, _>>()?,
            chinese: ChineseStage::new(settings, &mut numbering)?,
            tag_names: numbering.into_names(),
        })
    }

    /// Replaces the contents of `into` with the tokens of `query`. A blank query has none.
    pub fn tokenize(&self, query: &str, into: &mut Tokens) {
        into.fill(query);
        if let Some(lexicon) = &self.lexicon {
            lexicon.tag(into);
        }
        if let Some(question_words) = &self.question_words {
            question_words.tag(into);
        }
        for tagger in &self.taggers {
            tagger.tag(into);
        }
        if let Some(chinese) = &self.chinese {
            chinese.apply(into);
        }
    }

    /// Every [`TagId::index`](crate::TagId::index) is below this.
    pub fn tag_count(&self) -> usize {
        self.tag_names.len()
    }

    /// Names such as `pos:NOUN`, `entity:disease` and `question`, by [`TagId::index`](crate::TagId::index).
    pub fn tag_names(&self) -> &[String] {
        &self.tag_names
    }

    /// The order of magnitude of [`tokenize`](Self::tokenize)'s cost for each byte of a query, for
    /// deciding where to run it.
    pub fn estimated_nanos_per_byte(&self) -> u32 {
        const SEGMENTING: u32 = 10;
        const FINDING_PHRASES: u32 = 10;
        const JIEBA: u32 = 60;
        const TAGGER: u32 = 250;
        SEGMENTING
            + FINDING_PHRASES * u32::from(self.lexicon.is_some())
            + FINDING_PHRASES * u32::from(self.question_words.is_some())
            + JIEBA * u32::from(self.chinese.is_some())
            + TAGGER * self.taggers.len() as u32
    }
}

impl fmt::Debug for Pipeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pipeline").field("tag_names", &self.tag_names).finish_non_exhaustive()
    }
}
