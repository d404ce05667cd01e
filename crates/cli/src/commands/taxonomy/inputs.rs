//! What is known of the language and the domain, beside the queries.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use intent_data::{WordVectors, read_lexicon, read_vectors, read_word_counts};
use intent_mining::{Analyser, Corpus, GeneralText};
use intent_text::Tagger;

use crate::data_args::with_warnings;

#[derive(clap::Args)]
#[command(next_help_heading = "Words")]
pub struct InputArgs {
    /// Rows of term and type. The types are the concepts that a question can declare
    #[arg(long, value_name = "FILE", required = true)]
    lexicon: Vec<PathBuf>,
    /// General text, or lines of word and count, to weigh words against [default: jieba's counts
    /// for Chinese; English words count as equally rare]
    #[arg(long, value_name = "FILE")]
    general: Option<PathBuf>,
    /// GloVe, word2vec or fastText vectors [default: trained on the queries]
    #[arg(long, value_name = "FILE")]
    vectors: Option<PathBuf>,
    /// Parts of speech or entities, from `intent tagger` [default: jieba's parts of speech for
    /// Chinese, and a few rules for English]
    #[arg(long, value_name = "FILE")]
    tagger: Vec<PathBuf>,
}

impl InputArgs {
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.lexicon.iter().chain(&self.general).chain(&self.vectors).chain(&self.tagger)
    }

    pub fn analyser(&self) -> Result<Analyser> {
        let mut terms = Vec::new();
        for path in &self.lexicon {
            terms.extend(with_warnings(read_lexicon(path)?));
        }
        let taggers = self.tagger.iter().map(Tagger::load).collect::<Result<_, _>>()?;
        Ok(Analyser::new(terms, taggers)?)
    }

    pub fn general<'a>(
        &self,
        analyser: &'a Analyser,
        corpus: &'a Corpus<'_>,
    ) -> Result<Option<GeneralText<'a>>> {
        let Some(path) = &self.general else { return Ok(None) };
        let mut general = GeneralText::new(analyser, corpus);
        read_word_counts(path, |text, times| general.add(text, times))?;
        ensure!(general.shares_a_word_with(corpus), no_word_in(path, "--general"));
        Ok(Some(general))
    }

    pub fn vectors(&self, corpus: &Corpus<'_>) -> Result<Option<WordVectors>> {
        let Some(path) = &self.vectors else { return Ok(None) };
        let words: HashSet<&str> = corpus.content_words().collect();
        let vectors = read_vectors(path, |word| words.contains(word))?;
        ensure!(!vectors.is_empty(), no_word_in(path, "--vectors"));
        Ok(Some(vectors))
    }
}

fn no_word_in(path: &Path, flag: &str) -> String {
    format!(
        "{} has no word of the queries; give a file in their language, or drop {flag}",
        path.display()
    )
}
