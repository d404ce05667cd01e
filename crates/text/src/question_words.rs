//! One tag for every word that asks a question, so that a model can treat them alike.

use crate::{TagId, TextError, Tokens, phrases::PhraseFinder, tags::TagNumbering};

/// What a question word asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum QuestionKind {
    What,
    Which,
    Who,
    When,
    Where,
    Why,
    How,
    HowMuch,
    HowLong,
    WhatToDo,
    Whether,
}

// Models depend on these words: a change alters what a trained model sees.
const WORDS: [(QuestionKind, &str); 11] = [
    (
        QuestionKind::What,
        "what what's whats was wobei wofür wonach woran worauf woraus worin worum worüber wovon \
         什么 什麼 啥 呢",
    ),
    (QuestionKind::Which, "which welche welchem welchen welcher welches 哪 哪个 哪個 哪些"),
    (QuestionKind::Who, "who who's whom whose wem wen wer wessen 谁 誰"),
    (QuestionKind::When, "when when's wann 何时 何時 几点 幾點"),
    (QuestionKind::Where, "where where's wo woher wohin 哪里 哪裡 哪儿 哪兒"),
    (QuestionKind::Why, "why why's warum weshalb weswegen wieso wozu 为什么 為什麼 为何 為何"),
    (QuestionKind::How, "how how's wie wodurch womit 如何 怎么 怎麼 怎样 怎樣 怎么样 怎麼樣 咋"),
    (QuestionKind::HowMuch, "wieviel wieviele 多少 多大 几个 幾個 几岁 幾歲 几次 幾次"),
    (QuestionKind::HowLong, "多久 多长 多長 几天 幾天"),
    (QuestionKind::WhatToDo, "怎么办 怎麼辦"),
    (QuestionKind::Whether, "是否 能否 是不是 能不能 会不会 會不會 有没有 有沒有 吗 嗎"),
];

/// The English, German and Chinese words that get the question tag.
pub fn question_words() -> impl Iterator<Item = (&'static str, QuestionKind)> {
    WORDS.into_iter().flat_map(|(kind, words)| words.split(' ').map(move |word| (word, kind)))
}

/// German for "what", but also a common English verb, so it counts only when it opens the query.
const AMBIGUOUS: &str = "was";

pub(crate) struct QuestionWordStage {
    finder: PhraseFinder,
    tag: TagId,
}

impl QuestionWordStage {
    pub fn new(numbering: &mut TagNumbering) -> Result<Self, TextError> {
        let words = question_words().map(|(word, _)| word);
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
