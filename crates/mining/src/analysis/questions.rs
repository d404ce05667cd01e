//! The ways to ask, and what each asks for in any domain.

use intent_text::{QuestionKind, question_words};

use super::parts_of_speech::is_function_word;

/// Beyond the words that models tag: phrases, and everyday Chinese.
const PHRASES: [(QuestionKind, &str); 7] = [
    (QuestionKind::HowMuch, "how much,how many,how often"),
    (QuestionKind::HowLong, "how long"),
    (QuestionKind::Why, "how come,怎么回事,咋回事,怎么了,为啥"),
    (QuestionKind::How, "咋样"),
    (QuestionKind::Where, "在哪,去哪"),
    (
        QuestionKind::WhatToDo,
        "what to do,what do i do,what can i do,what should i do,咋办,如何是好",
    ),
    (QuestionKind::Whether, "可不可以,要不要,需不需要,好不好,可否"),
];

const OPENERS: &str = "am is are was were do does did can could will would should shall has have";

/// They ask only at a sentence's end: elsewhere they are parts of other words.
const CLOSERS: &str = "吗 嗎 么 麼 嘛 不";

/// Neither `was`, which asks only in German, nor the particles are among them.
pub(super) fn phrases() -> impl Iterator<Item = (&'static str, QuestionKind)> {
    let more = PHRASES
        .into_iter()
        .flat_map(|(kind, phrases)| phrases.split(',').map(move |phrase| (phrase, kind)));
    question_words().filter(|(word, _)| !is_function_word(word)).chain(more)
}

pub(super) fn opens_yes_or_no(word: &str) -> bool {
    OPENERS.split(' ').any(|opener| opener == word)
}

pub(super) fn closes_yes_or_no(word: &str) -> bool {
    CLOSERS.split(' ').any(|closer| closer == word)
}

pub(super) fn name_of(kind: QuestionKind) -> &'static str {
    name_and_concept(kind).0
}

/// What a question wants when none of its other words says.
pub(crate) fn concept_asked_by(kind: QuestionKind) -> &'static str {
    name_and_concept(kind).1
}

fn name_and_concept(kind: QuestionKind) -> (&'static str, &'static str) {
    match kind {
        QuestionKind::What => ("what", "definition"),
        QuestionKind::Which => ("which", "choice"),
        QuestionKind::Who => ("who", "person"),
        QuestionKind::When => ("when", "time"),
        QuestionKind::Where => ("where", "place"),
        QuestionKind::Why => ("why", "cause"),
        QuestionKind::How => ("how", "method"),
        QuestionKind::HowMuch => ("how much", "amount"),
        QuestionKind::HowLong => ("how long", "duration"),
        QuestionKind::WhatToDo => ("what to do", "advice"),
        QuestionKind::Whether => ("whether", "confirmation"),
    }
}
