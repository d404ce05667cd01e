//! The concept that a cluster expects, named from the lexicon's types, the question words and the
//! cluster's own words. Nothing here knows a domain.

use foldhash::{HashMap, HashSet};
use intent_text::QuestionKind;

use crate::analysis::{Role, concept_asked_by};
use crate::corpus::{Corpus, PatternId, WordId};
use crate::features::Features;
use crate::members::Members;
use crate::tally::{commonest_first, distinct};

/// A concept is usually a thing: in "take what medicine" it is the medicine.
const NOUN_PREFERENCE: f32 = 2.0;

/// Lets weights decide in a log that has only one way of asking, or none.
const LEAST_PULL: f32 = 0.03;

const ENGLISH_ENDINGS: [&str; 7] = ["s", "es", "d", "ed", "ing", "ment", "ments"];

/// How alike the vectors of two Chinese words must be, if one begins the other, to be one concept.
const ALIKE: f32 = 0.4;

pub(crate) struct Namer<'a> {
    features: &'a Features<'a>,
    /// For each word, how well it would name a concept.
    merits: Vec<f32>,
    /// The concepts so far that are named after one word.
    taken: Vec<WordId>,
}

impl<'a> Namer<'a> {
    pub fn new(features: &'a Features<'a>) -> Self {
        let words = features.corpus.words.keys().zip(&features.weights);
        let merits = words.zip(pulls(features.corpus)).map(|((word, weight), pull)| {
            let preference = if word.role == Role::Noun { NOUN_PREFERENCE } else { 1.0 };
            preference * weight * (LEAST_PULL + pull)
        });
        Self { features, merits: merits.collect(), taken: Vec::new() }
    }

    /// The best first: those that many of these sentences have, and few others.
    pub fn telling_words(&self, members: &Members<'_>) -> Vec<WordId> {
        let corpus = self.features.corpus;
        let score = |&(word, count): &(WordId, usize)| {
            let share_here = count as f32 / corpus.words[word as usize] as f32;
            self.merits[word as usize] * count as f32 * share_here.sqrt()
        };
        let mut words = members.words.clone();
        words.retain(|&(word, _)| corpus.word(word).is_content());
        words.sort_by(|a, b| score(b).total_cmp(&score(a)));
        words.into_iter().map(|(word, _)| word).collect()
    }

    /// `None` for statements, such as "I have [symptom]". Name the largest cluster first, since
    /// later ones take its form of a word.
    pub fn expected(&mut self, members: &Members<'_>, telling_words: &[WordId]) -> Option<String> {
        use QuestionKind::{HowLong, HowMuch, WhatToDo, When, Whether, Which, Why};

        let corpus = self.features.corpus;
        let usual = HashSet::from_iter(members.usual_words());
        let typical = corpus.pattern(members.typical);
        let entities =
            typical.iter().copied().filter(|&word| corpus.word(word).role == Role::Entity);
        let second_entity =
            distinct(entities).into_iter().skip(1).find(|word| usual.contains(word));
        let question = question_of(corpus, members.typical);
        let asks_last =
            corpus.gist(members.typical).last().is_some_and(|word| corpus.word(word).is_question());
        let best_word = telling_words.iter().copied().find(|word| usual.contains(word));

        match (question, corpus.type_of(second_entity), best_word) {
            // Any other word only describes the trouble.
            (Some(kind @ (Why | WhatToDo)), ..) if kind == Why || asks_last => {
                Some(concept_asked_by(kind).into())
            }
            (Some(Whether | Which), Some(second_type), _) => Some(second_type.into()),
            (Some(kind @ (HowMuch | HowLong | When)), _, Some(word)) => {
                let (phrase, concept) =
                    (self.phrase(word, typical, &usual), concept_asked_by(kind));
                let names_it = phrase.rsplit(' ').next() == Some(concept);
                Some(if names_it { phrase } else { format!("{phrase} {concept}") })
            }
            (.., Some(word)) => Some(self.phrase(word, typical, &usual)),
            _ => question.map(|kind| concept_asked_by(kind).into()),
        }
    }

    /// English names many things in several words, such as "side effects".
    fn phrase(&mut self, word: WordId, typical: &[WordId], usual: &HashSet<WordId>) -> String {
        let corpus = self.features.corpus;
        let can_join = |&id: &WordId| {
            let word = corpus.word(id);
            matches!(word.role, Role::Noun | Role::Adjective)
                && !word.is_unspaced()
                && usual.contains(&id)
        };
        let mut runs = typical.chunk_by(|a, b| can_join(a) && can_join(b));
        if let Some(phrase) = runs.find(|run| run.contains(&word) && (2..=3).contains(&run.len())) {
            return corpus.spell(phrase);
        }
        let earlier = self.taken.iter().copied().find(|&taken| self.are_forms_of_one(taken, word));
        self.taken.extend(earlier.is_none().then_some(word));
        corpus.spell(&[earlier.unwrap_or(word)])
    }

    fn are_forms_of_one(&self, a: WordId, b: WordId) -> bool {
        let [first, second] = [a, b].map(|word| self.features.corpus.word(word));
        let ending =
            first.text.strip_prefix(&second.text).or(second.text.strip_prefix(&first.text));
        match ending {
            None => false,
            Some("") => true,
            Some(_) if first.is_unspaced() => self.features.space.similarity(a, b) >= ALIKE,
            Some(ending) => {
                first.text.len().min(second.text.len()) > 3 && ENGLISH_ENDINGS.contains(&ending)
            }
        }
    }
}

/// For each word, how far it shifts the way that its sentences ask: the Kullback-Leibler divergence
/// of their question words from the whole log's. "Hospital" goes with "which", so it says what is
/// wanted. "Patient" goes with any question, so it does not.
fn pulls(corpus: &Corpus<'_>) -> Vec<f32> {
    let mut by_kind: HashMap<Option<QuestionKind>, usize> = HashMap::default();
    let mut by_word = vec![0; corpus.words.len()];
    let mut pairs = Vec::new();
    for (pattern, &count) in corpus.patterns.values().enumerate() {
        let kind = question_of(corpus, pattern);
        *by_kind.entry(kind).or_default() += count;
        for word in corpus.gist(pattern) {
            by_word[word as usize] += count;
            pairs.push(((word as usize, kind), count));
        }
    }
    let total = by_kind.values().sum::<usize>() as f32;
    let mut pulls = vec![0.0; by_word.len()];
    for ((word, kind), count) in commonest_first(pairs) {
        let share = count as f32 / by_word[word] as f32;
        pulls[word] += share * (share * total / by_kind[&kind] as f32).ln();
    }
    pulls
}

fn question_of(corpus: &Corpus<'_>, pattern: PatternId) -> Option<QuestionKind> {
    corpus.gist(pattern).find_map(|word| match corpus.word(word).role {
        Role::Question(kind) => Some(kind),
        _ => None,
    })
}
