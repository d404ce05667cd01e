//! The flags of the commands that score a finished model.

use intent_evaluation::Conditions;

use crate::share::parse_share;

#[derive(clap::Args)]
pub struct ConditionArgs {
    /// The label of queries that should get no intent; a model need not know it
    #[arg(long, value_name = "LABEL")]
    out_of_scope: Option<String>,
    /// The least probability of an answer, from 0 to 1 [default: the model's]
    #[arg(long, value_name = "P", value_parser = parse_share)]
    threshold: Option<f32>,
}

impl ConditionArgs {
    pub fn conditions(&self) -> Conditions {
        Conditions { threshold: self.threshold, out_of_scope: self.out_of_scope.clone() }
    }
}
