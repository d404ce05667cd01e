//! Raw text to a corpus, on the threads of rayon's current pool.

use std::{iter, mem};

use intent_text::{Pipeline, Tokens};
use rayon::prelude::*;

use crate::Corpus;

/// A longer line is cut into sentences, so that its tokens are never all in memory at once.
const MOST_SENTENCE_BYTES: usize = 16 << 10;

/// What one thread tokenises at a time. Each distinct word of a share is looked up once more.
const SHARE_BYTES: usize = 1 << 20;

/// Holds little of the text that it is given. The corpus does not depend on the number of threads.
pub struct CorpusBuilder<'a> {
    pipeline: &'a Pipeline,
    corpus: Corpus,
    /// Sentences, one a line.
    share: String,
    full_shares: Vec<String>,
}

impl<'a> CorpusBuilder<'a> {
    pub fn new(pipeline: &'a Pipeline) -> Self {
        Self { pipeline, corpus: Corpus::default(), share: String::new(), full_shares: Vec::new() }
    }

    /// Each line of `text` is a sentence.
    pub fn add(&mut self, text: &str) {
        for sentence in pieces(text, MOST_SENTENCE_BYTES) {
            self.share.extend([sentence, "\n"]);
            if self.share.len() >= SHARE_BYTES {
                self.full_shares.push(mem::take(&mut self.share));
                if self.full_shares.len() >= rayon::current_num_threads() {
                    self.tokenise();
                }
            }
        }
    }

    pub fn finish(mut self) -> Corpus {
        self.full_shares.push(mem::take(&mut self.share));
        self.tokenise();
        self.corpus
    }

    fn tokenise(&mut self) {
        let parts = self.full_shares.par_drain(..).map(|share| {
            let (mut part, mut tokens) = (Corpus::default(), Tokens::default());
            for sentence in share.lines() {
                self.pipeline.tokenize(sentence, &mut tokens);
                part.add(tokens.iter().map(|token| token.text));
            }
            part
        });
        parts.collect::<Vec<_>>().iter().for_each(|part| self.corpus.append(part));
    }
}

/// Cuts at a space if there is one, and otherwise at punctuation, as Chinese needs.
fn pieces(mut rest: &str, most_bytes: usize) -> impl Iterator<Item = &str> {
    iter::from_fn(move || {
        let most = &rest[..rest.floor_char_boundary(most_bytes)];
        let last = |is_gap: fn(char) -> bool| most.rfind(is_gap).filter(|&at| at > 0);
        let end = match most.len() < rest.len() {
            true => last(char::is_whitespace).or_else(|| last(|c| !c.is_alphanumeric())),
            false => None,
        };
        let piece;
        (piece, rest) = rest.split_at(end.unwrap_or(most.len()));
        Some(piece).filter(|piece| !piece.is_empty())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_line_is_cut_between_words_where_it_can_be() {
        let cut = |text| Vec::from_iter(pieces(text, 10));
        assert_eq!(cut("well what's new"), ["well", " what's", " new"]);
        assert_eq!(cut("头痛，怎么办"), ["头痛", "，怎么", "办"]);
        assert_eq!(cut(" abcdefghijkl"), [" abcdefghi", "jkl"]);
    }
}
