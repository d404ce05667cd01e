use intent_text::TextError;
use intent_word2vec::Word2VecError;

#[derive(Debug, thiserror::Error)]
pub enum MiningError {
    #[error(transparent)]
    Text(#[from] TextError),
    #[error(transparent)]
    Vectors(#[from] Word2VecError),
    #[error("no query has a word in it; give a file of questions, one a line")]
    NoSentences,
}
