//! How good a model is, where it fails, and whether another is better.
//!
//! - [`evaluate`] gives the figures, which `docs/evaluation.md` defines.
//! - [`Report`] adds where the model fails, as one HTML page.
//! - [`compare`] sets two models side by side.
//!
//! Rows are marked one at a time and only the top probability of each is kept, so memory does not
//! grow with rows times labels.
#![forbid(unsafe_code)]

mod abstention;
mod answer_key;
mod calibration;
mod comparison;
mod conditions;
pub mod display;
mod error;
mod evaluation;
mod f1;
mod figure;
mod marking;
mod operating_point;
mod parents;
mod ranking;
mod report;
mod scope;
mod trade_off;

pub use abstention::{Abstention, Refusals};
pub use calibration::{Bin, Reliability};
pub use comparison::{Change, Comparison, Flip, Flips, compare};
pub use conditions::Conditions;
pub use error::EvaluationError;
pub use evaluation::{Evaluation, evaluate, evaluate_under};
pub use f1::{LabelFigures, Level};
pub use figure::Figure;
pub use operating_point::OperatingPoint;
pub use ranking::{Ranking, TopK};
pub use report::{Report, Subject};
pub use trade_off::FixedRefusal;
