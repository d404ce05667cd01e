use std::io;
use std::path::PathBuf;

use intent_classifier::{ClassifyError, LoadError};
use intent_data::DataError;
use intent_evaluation::EvaluationError;
use intent_model::ModelError;
use intent_text::TextError;
use intent_torch::TorchError;
use tch::TchError;

#[derive(Debug, thiserror::Error)]
pub enum TrainError {
    #[error(
        "{name} is neither a preset nor a readable TOML file ({cause}); the presets are {presets}"
    )]
    UnknownArchitecture { name: String, cause: io::Error, presets: String },
    #[error("the architecture {name} is not usable: {cause}")]
    Architecture { name: String, cause: String },
    #[error(
        "the data has {0} distinct labels, and a classifier needs at least two; add rows with \
         another label, or check --label-column"
    )]
    TooFewLabels(usize),
    #[error("{role} {label:?} is not a label of the training data; use one, such as {nearest:?}")]
    UnknownLabel { role: String, label: String, nearest: String },
    #[error("the taxonomy gives no parent for {0}; add a row for each")]
    Orphans(String),
    #[error("the rule on line {line} is not a usable pattern ({cause}); correct or remove it")]
    Rule { line: u64, cause: String },
    #[error("this architecture is rules alone, so it needs --rules")]
    NoRules,
    #[error("--arch transformer fine-tunes a teacher; give --teacher auto, or its name or folder")]
    TransformerWithoutTeacher,
    #[error(
        "the rule on line {line} is a feature, which a transformer cannot read; pass --force-rules, \
         or remove it"
    )]
    TransformerWithFeatureRule { line: u64 },
    #[error("{0}: the query has no visible character; delete that row")]
    Invisible(String),
    #[error("none of the training words is among the word vectors; are they for another language?")]
    NoVectorMatches,
    #[error(
        "no word or n-gram occurs often enough to learn from; add rows, or use an architecture with character n-grams"
    )]
    NothingToLearn,
    #[error(
        "training diverged in epoch {epoch}, so no model was written; try a lower --learning-rate"
    )]
    Diverged { epoch: usize },
    #[error("cannot start a thread: {0}; try fewer --threads")]
    NoThread(io::Error),
    #[error("cannot resume from {}: {cause}; delete it to start afresh, or pass --no-checkpoint", path.display())]
    Checkpoint { path: PathBuf, cause: io::Error },
    #[error("{} is in a checkpoint's place, and is not one; move it, or pass --no-checkpoint", .0.display())]
    NotCheckpoint(PathBuf),
    #[error("--precision needs at least 20 validation rows; give --valid, or more data")]
    TooFewToFitPrecision,
    #[error("the trained model is not usable")]
    Model(#[from] ModelError),
    #[error("the trained model is not usable")]
    Load(#[from] LoadError),
    #[error(transparent)]
    Classify(#[from] ClassifyError),
    #[error(transparent)]
    Data(#[from] DataError),
    #[error(transparent)]
    Evaluation(#[from] EvaluationError),
    #[error(transparent)]
    Teacher(#[from] intent_teacher::TeacherError),
    #[error(transparent)]
    Text(#[from] TextError),
    #[error(transparent)]
    Torch(#[from] TorchError),
}

impl From<TchError> for TrainError {
    fn from(error: TchError) -> Self {
        Self::Torch(error.into())
    }
}

#[cfg(test)]
mod tests {
    use std::error::Error;
    use std::iter::successors;

    use intent_classifier::QueryError;
    use intent_teacher::TeacherError;
    use intent_torch::TransformerError;

    use super::*;

    #[test]
    fn an_error_with_its_sources_gives_its_cause_once() {
        let not_json = serde_json::from_str::<u8>("").unwrap_err();
        let unfit = TransformerError::Spec("no heads");
        let cases: [(TrainError, &str); 4] = [
            (ModelError::from(not_json).into(), "EOF"),
            (ModelError::from(TextError::Lexicon("empty".into())).into(), "empty"),
            (LoadError::Unanswered(QueryError::NotFinite.into()).into(), "not finite"),
            (TeacherError::Transformer(unfit).into(), "no heads"),
        ];
        for (error, cause) in cases {
            let chain = successors(Some(&error as &dyn Error), |&error| error.source());
            let report = String::from_iter(chain.map(|error| error.to_string()));
            assert_eq!(report.matches(cause).count(), 1, "{report}");
        }
    }
}
