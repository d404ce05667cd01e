//! How good a model is, where it fails, and whether another is better.
//!
//! - [`evaluate`] gives the figures, which `docs/evaluation.md` defines.
//! - [`Report`] adds where the model fails, as one HTML page.
//! - [`compare`] sets two models side by side.
//!
//! Rows are marked one at a time and probabilities are never kept, so memory does not grow with
//! rows times labels.
#![forbid(unsafe_code)]

mod abstention;
mod answer_key;
mod comparison;
mod error;
mod evaluation;
mod f1;
mod figure;
mod marking;
mod parents;
mod ranking;
mod report;

pub use abstention::Abstention;
pub use comparison::{Change, Comparison, Flip, Flips, compare};
pub use error::{EvaluationError, MisfitRows};
pub use evaluation::{Evaluation, evaluate};
pub use f1::{LabelFigures, Level};
pub use figure::Figure;
pub use ranking::{Ranking, TopK};
pub use report::{Report, Subject};
