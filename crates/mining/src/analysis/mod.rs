//! A query to short sentences of pattern words.

mod parts_of_speech;
mod questions;
mod word;

use intent_text::{
    Lexicon, Pipeline, QuestionKind, Segmentation, Tagger, TextSettings, Token, Tokens,
};

pub(crate) use self::questions::concept_asked_by;
pub(crate) use self::word::{Role, Word, spell};
use crate::MiningError;

const SENTENCE_ENDS: [&str; 8] = [".", "?", "!", ";", ",", ":", "。", "…"];

/// These end a sentence if a question word follows, as in "who takes it and why".
const CONJUNCTIONS: [&str; 3] = ["and", "or", "but"];

/// As after an initial, a full stop after these need not end a sentence.
const ABBREVIATIONS: [&str; 9] = ["dr", "mr", "mrs", "ms", "prof", "jr", "st", "mt", "vs"];

/// Knows the entities, question words and parts of speech of a query.
#[derive(Debug)]
pub struct Analyser {
    pipeline: Pipeline,
    meaning_of_tag: Vec<Meaning>,
}

#[derive(Debug)]
enum Meaning {
    Pattern(Word),
    PartOfSpeech(Role),
}

impl Analyser {
    /// `lexicon` pairs each term with its type.
    pub fn new(lexicon: Vec<(String, String)>, taggers: Vec<Tagger>) -> Result<Self, MiningError> {
        // As terms, question words are cut out of whatever jieba would join them to.
        let questions = questions::phrases()
            .map(|(phrase, kind)| (phrase.to_owned(), Word::question(kind).text));
        let pipeline = Pipeline::new(&TextSettings {
            segmentation: Segmentation::ChineseWords,
            chinese_parts_of_speech: true,
            question_words: false,
            lexicon: Some(Lexicon::new(questions.chain(lexicon))),
            taggers,
        })?;
        let meaning_of_tag = pipeline.tag_names().iter().map(|name| Meaning::of(name)).collect();
        Ok(Self { pipeline, meaning_of_tag })
    }

    /// No sentence is empty.
    pub(crate) fn sentences(&self, query: &str, tokens: &mut Tokens) -> Vec<Vec<Word>> {
        self.pipeline.tokenize(query, tokens);
        let (mut sentences, mut words) = (Vec::new(), Vec::<Word>::new());
        let mut tokens = tokens.iter().peekable();
        while let Some(token) = tokens.next() {
            let word = self.word(token, words.last());
            let previous = words.last();
            if SENTENCE_ENDS.contains(&word.text.as_str()) {
                let abbreviates = word.text == "." && previous.is_some_and(is_abbreviation);
                if !abbreviates || tokens.peek().is_some_and(|&next| self.opens_question(next)) {
                    sentences.push(std::mem::take(&mut words));
                }
            } else if word.is_question()
                && previous.is_some_and(|word| CONJUNCTIONS.contains(&word.text.as_str()))
            {
                words.pop();
                sentences.push(std::mem::replace(&mut words, vec![word]));
            } else if !previous.is_some_and(|previous| word.continues(previous)) {
                words.push(word);
            }
        }
        sentences.push(words);
        sentences.retain(|words| !words.is_empty());
        sentences.iter_mut().for_each(|words| mark_yes_or_no(words));
        sentences
    }

    fn opens_question(&self, token: Token<'_>) -> bool {
        questions::opens_yes_or_no(token.text) || self.word(token, None).is_question()
    }

    fn word(&self, token: Token<'_>, previous: Option<&Word>) -> Word {
        let mut tagged = None;
        for tag in token.tags.iter() {
            match &self.meaning_of_tag[tag.index()] {
                Meaning::Pattern(word) => return word.clone(),
                Meaning::PartOfSpeech(role) => tagged = Some(*role),
            }
        }
        if token.text.starts_with(|c: char| c.is_ascii_digit()) {
            return Word::number();
        }
        let previous = previous.map(|word| word.text.as_str());
        Word { text: token.text.into(), role: parts_of_speech::role(token.text, tagged, previous) }
    }
}

impl Meaning {
    fn of(tag_name: &str) -> Self {
        match tag_name.strip_prefix("entity:") {
            Some(name) => Self::Pattern(
                questions::phrases()
                    .map(|(_, kind)| Word::question(kind))
                    .find(|word| word.text == name)
                    .unwrap_or_else(|| Word::entity(name)),
            ),
            None => Self::PartOfSpeech(parts_of_speech::role_of_tag(
                tag_name.trim_start_matches("pos:"),
            )),
        }
    }
}

fn is_abbreviation(word: &Word) -> bool {
    matches!(word.text.as_bytes(), [b'a'..=b'z']) || ABBREVIATIONS.contains(&word.text.as_str())
}

/// English asks for a yes or no with its first word, and Chinese with its last.
fn mark_yes_or_no(words: &mut [Word]) {
    if words.iter().any(Word::is_question) {
        return;
    }
    let marker = match words {
        [first, _, ..] if questions::opens_yes_or_no(&first.text) => first,
        [.., _, last] if questions::closes_yes_or_no(&last.text) => last,
        _ => return,
    };
    *marker = Word::question(QuestionKind::Whether);
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;

    pub fn analyser() -> Analyser {
        let terms = [
            ("type 1 diabetes", "disease"),
            ("St. John's wort", "drug"),
            ("胃炎", "disease"),
            ("胃痛", "symptom"),
            ("香蕉", "food"),
        ];
        Analyser::new(terms.map(|(term, kind)| (term.into(), kind.into())).into(), vec![]).unwrap()
    }

    fn patterns(query: &str) -> Vec<String> {
        analyser().sentences(query, &mut Tokens::default()).iter().map(spell).collect()
    }

    #[test]
    fn english_splits_into_patterns_but_never_within_a_term() {
        assert_eq!(
            patterns("I was 12.5, with Type 1 diabetes. Is St. John's wort safe and how much?"),
            ["i was [number]", "with [disease]", "[whether?] [drug] safe", "[how much?]"]
        );
    }

    #[test]
    fn an_abbreviation_ends_a_sentence_only_before_a_question() {
        assert_eq!(patterns("Who played Dr. Grey in the U.S. show?").len(), 1);
        assert_eq!(patterns("I take vitamin D. Is it safe? I take B. How much?").len(), 4);
    }

    #[test]
    fn chinese_splits_into_patterns() {
        assert_eq!(
            patterns("最近胃痛，胃炎胃痛咋治？胃炎能吃香蕉么"),
            ["最近[symptom]", "[disease][how?]治", "[disease]能吃[food][whether?]"]
        );
        assert_eq!(patterns("那么胃痛是怎么回事呢"), ["那么[symptom]是[why?]呢"]);
    }

    #[test]
    fn punctuation_alone_makes_no_sentence() {
        assert!(patterns(" ?!。").is_empty());
    }
}
