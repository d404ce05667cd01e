//! Takes from a file of word vectors only what a model can use.

use std::cell::RefCell;
use std::path::Path;

use foldhash::HashSet;
use intent_data::{LabelledQueries, WordVectors, read_vectors};
use intent_text::{Pipeline, TextSettings, Tokens};

use super::counts::count;
use crate::TrainError;

/// Streams the file, and keeps the words of `data` and its first `others` other words. Such files
/// begin with their most frequent words, which queries are the likeliest to bring later.
pub fn read_vectors_for(
    path: &Path,
    text: &TextSettings,
    data: &LabelledQueries,
    others: usize,
) -> Result<WordVectors, TrainError> {
    let counts = count(text, 0, data.iter().map(|row| row.text))?;
    let contractions = Vec::from_iter(
        counts.words_by_frequency().into_iter().filter_map(|(word, _)| Some((word, halves(word)?))),
    );
    let pieces = HashSet::from_iter(contractions.iter().flat_map(|(_, halves)| *halves));

    let pipeline = Pipeline::new(&text.without_tags())?;
    let state = RefCell::new((Tokens::default(), HashSet::<String>::default()));
    let file = read_vectors(path, |word| {
        let (tokens, kept) = &mut *state.borrow_mut();
        if kept.len() < others && !counts.words.contains_key(word) {
            pipeline.tokenize(word, tokens);
            kept.extend((tokens.len() == 1).then(|| word.to_owned()));
        }
        counts.words.contains_key(word) || kept.contains(word) || pieces.contains(word)
    })?;
    let (_, kept) = state.into_inner();
    if counts.words.keys().all(|word| file.get(word).is_none()) {
        return Err(TrainError::NoVectorMatches);
    }

    let mean_of_halves = |&(word, [first, second]): &(_, [&str; 2])| {
        let pairs = file.get(first)?.iter().zip(file.get(second)?);
        Some((word, Vec::from_iter(pairs.map(|(first, second)| first.midpoint(*second)))))
    };
    let joined = Vec::from_iter(contractions.iter().filter_map(mean_of_halves));
    let whole = file
        .words()
        .into_iter()
        .filter(|&word| counts.words.contains_key(word) || kept.contains(word));
    // Of two rows for one word the first is kept, so the file's own wins.
    let rows = whole
        .filter_map(|word| Some((word, file.get(word)?)))
        .chain(joined.iter().map(|(word, row)| (*word, &row[..])));
    Ok(WordVectors::from_rows(file.dimension(), rows))
}

/// GloVe has no `what's` or `don't`, but has `what` and `'s`, and `do` and `n't`.
fn halves(word: &str) -> Option<[&str; 2]> {
    let at = word.strip_suffix("n't").map(str::len).or(word.rfind('\''))?;
    Some([&word[..at], &word[at..]])
}
