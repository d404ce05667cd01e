//! Chinese words, their frequencies and their parts of speech, from jieba.

use std::{ops::Range, sync::LazyLock};

use jieba_rs::Jieba;

use crate::{
    Segmentation, TagId, TextError, TextSettings, Tokens, segment::is_han, tags::TagNumbering,
    tokens::Span,
};

/// The dictionary takes tens of megabytes, so every pipeline shares one.
static JIEBA: LazyLock<Jieba> = LazyLock::new(Jieba::new);

/// Every tag that jieba gives to Han text. Their order numbers the tags of trained models.
const PARTS_OF_SPEECH: &str = "a ad ag an b bg c d df dg e en f g h i in j jn k l ln m mg mq n ng \
    nr nrfg nrt ns nt nz o p q qe qg r rg rr rz s t tg u ud ug uj ul uv uz v vd vg vi vn vq w x y \
    yg z zg";

/// Lets jieba's hidden Markov model find words that its dictionary lacks.
const GUESS_UNKNOWN_WORDS: bool = true;

/// The sum of the counts in jieba's dictionary, which it does not expose.
const DICTIONARY_TOTAL: f64 = 60_101_964.0;

/// A word's share of general Chinese text, if jieba's dictionary has the word.
pub fn chinese_word_frequency(word: &str) -> Option<f64> {
    // What it suggests for a word that it has is the word's count, or a little more.
    (word.starts_with(is_han) && JIEBA.has_word(word))
        .then(|| JIEBA.suggest_freq(word) as f64 / DICTIONARY_TOTAL)
}

pub(crate) struct ChineseStage {
    segmentation: Segmentation,
    /// Empty unless parts of speech are wanted.
    parts_of_speech: foldhash::HashMap<&'static str, TagId>,
}

impl ChineseStage {
    /// `None` if the settings have no use for jieba, which is then never loaded.
    pub fn new(
        settings: &TextSettings,
        numbering: &mut TagNumbering,
    ) -> Result<Option<Self>, TextError> {
        let mut parts_of_speech = foldhash::HashMap::default();
        if settings.chinese_parts_of_speech {
            for name in PARTS_OF_SPEECH.split_whitespace() {
                parts_of_speech.insert(name, numbering.part_of_speech(name)?);
            }
        } else if settings.segmentation == Segmentation::Characters {
            return Ok(None);
        }
        let stage = Self { segmentation: settings.segmentation, parts_of_speech };
        // jieba loads its tables on first use. A word it has to guess loads them all, now.
        stage.for_each_word("杭研", |_, _| ());
        Ok(Some(stage))
    }

    /// Tags Han characters and joins them into words, as the settings ask. Must run last, since the
    /// other stages expect a token for each character.
    pub fn apply(&self, tokens: &mut Tokens) {
        let text = tokens.normalised.text();
        if text.is_ascii() {
            return;
        }
        let is_han_token = |span: &Span| text[span.bytes.clone()].starts_with(is_han);
        let runs = tokens.spans.chunk_by_mut(|left, right| {
            left.bytes.end == right.bytes.start && is_han_token(left) && is_han_token(right)
        });
        for run in runs.filter(|run| is_han_token(&run[0])) {
            let offset = run[0].bytes.start;
            let mut rest = run;
            self.for_each_word(&text[offset..rest[rest.len() - 1].bytes.end], |word, tag| {
                let length = rest.partition_point(|span| span.bytes.start < offset + word.end);
                let characters = rest.split_off_mut(..length).unwrap_or_default();
                for span in characters.iter_mut() {
                    span.tags.part_of_speech = tag.or(span.tags.part_of_speech);
                }
                if self.segmentation == Segmentation::ChineseWords {
                    characters.chunk_by_mut(|_, right| !right.follows_term_edge).for_each(join);
                }
            });
        }
        tokens.spans.retain(|span| !span.bytes.is_empty());
    }

    fn for_each_word(&self, han: &str, mut f: impl FnMut(Range<usize>, Option<TagId>)) {
        if self.parts_of_speech.is_empty() {
            for word in JIEBA.cut(han, GUESS_UNKNOWN_WORDS) {
                f(word.byte_start..word.byte_end, None);
            }
        } else {
            for word in JIEBA.tag(han, GUESS_UNKNOWN_WORDS) {
                f(word.byte_start..word.byte_end, self.parts_of_speech.get(word.tag).copied());
            }
        }
    }
}

/// Grows the first span over the others, and leaves those empty.
fn join(spans: &mut [Span]) {
    let Some((word, others)) = spans.split_first_mut() else { return };
    for other in others {
        word.bytes.end = other.bytes.end;
        word.tags = word.tags.or(other.tags);
        other.bytes.start = other.bytes.end;
    }
}
