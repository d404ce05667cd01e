//! What is said of one cluster.

use serde::Serialize;

use crate::concepts::Namer;
use crate::corpus::{Corpus, Sentence};
use crate::members::Members;
use crate::tally::{commonest_first, distinct};

const LISTED: usize = 5;

#[derive(Clone, Debug, Serialize)]
pub struct Cluster<'a> {
    /// In short sentences, repeats included.
    pub size: usize,
    /// The one that is most like all its sentences.
    pub pattern: String,
    /// A query with that pattern.
    pub example: &'a str,
    /// The commonest type of entity, unless more of the sentences have none.
    pub declared: Option<String>,
    /// `None` for statements, such as "I have [symptom]".
    pub expected: Option<String>,
    pub telling_words: Vec<String>,
    /// The commonest few.
    pub patterns: Vec<Counted>,
    /// Every query with a sentence in it, the commonest first.
    pub queries: Vec<&'a str>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Counted {
    pub text: String,
    pub size: usize,
}

impl<'a> Cluster<'a> {
    /// There must be at least one sentence.
    pub(crate) fn describe(
        corpus: &Corpus<'a>,
        sentences: &[&Sentence],
        namer: &mut Namer,
    ) -> Self {
        let counted = || sentences.iter().map(|&one| (one, corpus.count_of(one)));
        let declared = commonest_first(counted().map(|(one, count)| (one.declared, count)));
        let queries = commonest_first(counted().map(|(one, count)| (one.query, count)));
        let members = Members::of(corpus, sentences);
        let telling_words = namer.telling_words(&members);

        let spell = |pattern| corpus.spell(corpus.pattern(pattern));
        let patterns = members.patterns.iter().take(LISTED);
        let spellings = distinct(telling_words.iter().map(|&word| corpus.word(word).text.as_str()));
        Self {
            size: members.size,
            pattern: spell(members.typical),
            example: members.example,
            declared: corpus.type_of(declared[0].0).map(String::from),
            expected: namer.expected(&members, &telling_words),
            telling_words: spellings.into_iter().take(LISTED).map(String::from).collect(),
            patterns: patterns.map(|&(id, size)| Counted { text: spell(id), size }).collect(),
            queries: queries.iter().map(|&(query, _)| corpus.queries[query].text).collect(),
        }
    }

    /// Such as `<disease, treatment>`, with `*` for a concept that it lacks.
    pub fn pair(&self) -> String {
        let [declared, expected] =
            [&self.declared, &self.expected].map(|concept| concept.as_deref().unwrap_or("*"));
        format!("<{declared}, {expected}>")
    }
}
