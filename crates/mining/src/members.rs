//! What some sentences have in common.

use std::cmp::Reverse;

use foldhash::HashMap;

use crate::corpus::{Corpus, PatternId, Sentence, WordId};
use crate::tally::{commonest_first, distinct};

/// Every count includes repeats.
pub(crate) struct Members<'a> {
    pub size: usize,
    /// The commonest first.
    pub patterns: Vec<(PatternId, usize)>,
    /// How many of the sentences have each word of their gists, the commonest first.
    pub words: Vec<(WordId, usize)>,
    /// The commonest of the patterns that differ from all the sentences in the fewest words. Where
    /// most patterns occur once, the commonest of all would be an accident.
    pub typical: PatternId,
    /// The shortest query with that pattern.
    pub example: &'a str,
}

impl<'a> Members<'a> {
    /// There must be at least one sentence.
    pub fn of(corpus: &Corpus<'a>, sentences: &[&Sentence]) -> Self {
        let patterns =
            commonest_first(sentences.iter().map(|one| (one.pattern, corpus.count_of(one))));
        let size = patterns.iter().map(|(_, count)| count).sum();
        let words_of = |pattern| distinct(corpus.gist(pattern)).into_iter();
        let words = commonest_first(
            patterns
                .iter()
                .flat_map(|&(pattern, count)| words_of(pattern).map(move |word| (word, count))),
        );

        let with_word = HashMap::from_iter(words.iter().copied());
        let without_less_with = |word| size as i64 - 2 * with_word[&word] as i64;
        let rank = |&&(pattern, count): &&(PatternId, usize)| {
            let difference: i64 = words_of(pattern).map(without_less_with).sum();
            (difference, Reverse(count), corpus.pattern(pattern).len())
        };
        let typical = patterns.iter().min_by_key(rank).map(|&(pattern, _)| pattern);
        let examples = sentences.iter().filter(|one| Some(one.pattern) == typical);
        let example =
            examples.map(|one| corpus.queries[one.query].text).min_by_key(|text| text.len());
        Self {
            size,
            patterns,
            words,
            typical: typical.unwrap_or_default(),
            example: example.unwrap_or_default(),
        }
    }

    /// The words that at least half of the sentences have.
    pub fn usual_words(&self) -> impl Iterator<Item = WordId> {
        self.words.iter().take_while(|(_, count)| count * 2 >= self.size).map(|&(word, _)| word)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::corpus::tests::corpus;

    #[test]
    fn the_typical_pattern_has_the_usual_words_and_few_others() {
        let queries =
            [("can i eat kale", 2), ("can i eat", 1), ("can i eat ham", 1), ("i eat figs", 1)];
        let corpus = corpus(&queries);
        let members = Members::of(&corpus, &Vec::from_iter(&corpus.sentences));
        assert_eq!((members.size, members.example), (5, "can i eat"));
        assert_eq!(corpus.spell(&Vec::from_iter(members.usual_words())), "eat [whether?]");
    }
}
