//! One tag for every word that asks a question, so that a model can treat them alike.

use crate::{TagId, TextError, Tokens, phrases::PhraseFinder, tags::TagNumbering};

// Models depend on these lists: a change alters what a trained model sees.
const ENGLISH: &str = "how how's what what's whats when when's where where's which who who's whom \
    whose why why's";
const GERMAN: &str = "wann warum was welche welchem welchen welcher welches wem wen wer weshalb \
    wessen weswegen wie wieso wieviel wieviele wo wobei wodurch wofür woher wohin womit wonach \
    woran worauf woraus worin worum worüber wovon wozu";
const CHINESE: &str = "什么 什麼 为什么 為什麼 为何 為何 何时 何時 如何 怎么 怎麼 怎样 怎樣 怎么样 \
    怎麼樣 怎么办 怎麼辦 咋 啥 哪 哪个 哪個 哪些 哪里 哪裡 哪儿 哪兒 谁 誰 多少 多久 多大 多长 多長 \
    几个 幾個 几天 幾天 几点 幾點 几岁 幾歲 几次 幾次 是否 能否 是不是 能不能 会不会 會不會 有没有 \
    有沒有 吗 嗎 呢";

/// German for "what", but also a common English verb, so it counts only when it opens the query.
const AMBIGUOUS: &str = "was";

pub(crate) struct QuestionWordStage {
    finder: PhraseFinder,
    tag: TagId,
}

impl QuestionWordStage {
    pub fn new(numbering: &mut TagNumbering) -> Result<Self, TextError> {
        let words = [ENGLISH, GERMAN, CHINESE].into_iter().flat_map(str::split_whitespace);
        let finder =
            PhraseFinder::new(words).map_err(|error| TextError::Lexicon(error.to_string()))?;
        Ok(Self { finder, tag: numbering.question()? })
    }

    pub fn tag(&self, tokens: &mut Tokens) {
        self.finder.find(tokens);
        for found in &tokens.phrase_matches {
            for span in &mut tokens.spans[found.tokens.clone()] {
                if span.bytes.start == 0
                    || &tokens.normalised.text()[span.bytes.clone()] != AMBIGUOUS
                {
                    span.tags.question = Some(self.tag);
                }
            }
        }
    }
}
