//! How good a model is, where it fails, and whether another is better.
//!
//! `docs/evaluation.md` defines each figure. Rows are marked one at a time and only counts are
//! kept, so memory does not grow with rows times labels.
#![forbid(unsafe_code)]

mod abstention;
mod answer_key;
mod error;
mod evaluation;
mod f1;
mod marking;
mod parents;
mod ranking;

pub use abstention::Abstention;
pub use error::{EvaluationError, MisfitRows};
pub use evaluation::{Evaluation, evaluate};
pub use f1::{LabelFigures, Level};
pub use ranking::{Ranking, TopK};
