use std::path::PathBuf;

use anyhow::Result;
use intent_data::{LabelledQueries, read_lexicon};
use intent_text::{Lexicon, Segmentation, Tagger, TextSettings};
use intent_trainer::{Architecture, Recipe, WordVectorUse, read_vectors_for};

use crate::data_args::with_warnings;

const MIN_COUNT: u32 = 2;

#[derive(clap::Args)]
#[command(next_help_heading = "Features")]
pub struct FeatureArgs {
    /// Start from GloVe, word2vec or fastText vectors, whose dimension replaces the architecture's
    #[arg(long, value_name = "FILE")]
    vectors: Option<PathBuf>,
    /// Besides the data's words, keep this many more from the start of that file
    #[arg(long, value_name = "N", default_value_t = 30_000, requires = "vectors")]
    vector_words: usize,
    /// Keep the word vectors as they start
    #[arg(long, requires = "vectors")]
    freeze_vectors: bool,
    /// The rows that a word must be in to get its own vector, unless it is pretrained
    #[arg(long, value_name = "N", default_value_t = MIN_COUNT, value_parser = clap::value_parser!(u32).range(2..))]
    min_count: u32,
    /// Read words without their character n-grams, as the papers do
    #[arg(long)]
    no_char_ngrams: bool,
    /// Join word n-grams of up to N words to the query vector
    #[arg(long, value_name = "N")]
    word_ngrams: Option<usize>,
    /// Tag entities from rows of term and type
    #[arg(long, value_name = "FILE")]
    lexicon: Vec<PathBuf>,
    /// Tag parts of speech or entities with a file from `intent tagger`
    #[arg(long, value_name = "FILE")]
    tagger: Vec<PathBuf>,
    /// Tag English, German and Chinese question words
    #[arg(long)]
    question_words: bool,
    /// Split Chinese into jieba's words, not into characters
    #[arg(long)]
    chinese_words: bool,
    /// Tag Chinese with jieba's parts of speech
    #[arg(long)]
    chinese_parts_of_speech: bool,
}

impl FeatureArgs {
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.vectors.iter().chain(&self.lexicon).chain(&self.tagger)
    }

    pub fn first_flag_given(&self) -> Option<&'static str> {
        let flags = [
            ("--vectors", self.vectors.is_some()),
            ("--min-count", self.min_count != MIN_COUNT),
            ("--no-char-ngrams", self.no_char_ngrams),
            ("--word-ngrams", self.word_ngrams.is_some()),
            ("--lexicon", !self.lexicon.is_empty()),
            ("--tagger", !self.tagger.is_empty()),
            ("--question-words", self.question_words),
            ("--chinese-words", self.chinese_words),
            ("--chinese-parts-of-speech", self.chinese_parts_of_speech),
        ];
        flags.into_iter().find_map(|(flag, is_given)| is_given.then_some(flag))
    }

    pub fn apply_to(&self, architecture: &mut Architecture) {
        let bag = &mut architecture.network.bag;
        bag.word_ngrams = self.word_ngrams.unwrap_or(bag.word_ngrams);
        if self.freeze_vectors && architecture.training.word_vectors != WordVectorUse::Random {
            architecture.training.word_vectors = WordVectorUse::Frozen;
        }
    }

    pub fn load_into(&self, recipe: &mut Recipe, data: &LabelledQueries) -> Result<()> {
        let lexicons = self.lexicon.iter().map(|path| read_lexicon(path).map(with_warnings));
        let lexicons: Vec<_> = lexicons.collect::<Result<_, _>>()?;
        recipe.text = TextSettings {
            segmentation: if self.chinese_words {
                Segmentation::ChineseWords
            } else {
                Segmentation::Characters
            },
            chinese_parts_of_speech: self.chinese_parts_of_speech,
            question_words: self.question_words,
            lexicon: (!lexicons.is_empty()).then(|| Lexicon::new(lexicons.into_iter().flatten())),
            taggers: self.tagger.iter().map(Tagger::load).collect::<Result<_, _>>()?,
        };
        recipe.char_ngrams = !self.no_char_ngrams;
        recipe.min_count = self.min_count;
        recipe.vectors = self
            .vectors
            .as_ref()
            .map(|path| read_vectors_for(path, &recipe.text, data, self.vector_words))
            .transpose()?;
        Ok(())
    }
}
