use std::path::PathBuf;

use anyhow::Result;
use intent_data::{read_rules, read_taxonomy};
use intent_trainer::{Recipe, Threshold};

use crate::data_args::with_warnings;
use crate::share::parse_share;

#[derive(clap::Args)]
#[command(next_help_heading = "Labels and rules")]
pub struct LabelArgs {
    /// Let a query have several intents, or none, however few rows do
    #[arg(long)]
    pub multi_label: bool,
    /// The label that means none of the others. When it wins, the intent is null
    #[arg(long, value_name = "LABEL")]
    out_of_scope: Option<String>,
    /// The least probability of an answer, from 0 to 1 [default: fitted on validation data]
    #[arg(long, value_name = "P", value_parser = parse_share)]
    threshold: Option<f32>,
    /// Fit the threshold so that this share of the answers is right, such as 0.98
    #[arg(long, value_name = "P", value_parser = parse_share, conflicts_with = "threshold")]
    precision: Option<f32>,
    /// Rows of intent and parent, for answers at two levels
    #[arg(long, value_name = "FILE")]
    taxonomy: Option<PathBuf>,
    /// Train labels with fewer rows than this as their parent
    #[arg(long, value_name = "N", requires = "taxonomy")]
    merge_below: Option<usize>,
    /// Rows of pattern and label. A match is a feature, or the answer if the row's `force` is yes
    #[arg(long, value_name = "FILE")]
    rules: Option<PathBuf>,
    /// Let every rule force its label
    #[arg(long, requires = "rules")]
    force_rules: bool,
}

impl LabelArgs {
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.taxonomy.iter().chain(&self.rules)
    }

    pub fn load_into(&self, recipe: &mut Recipe) -> Result<()> {
        recipe.out_of_scope = self.out_of_scope.clone();
        recipe.threshold = match (self.threshold, self.precision) {
            (Some(threshold), _) => Threshold::Fixed(threshold),
            (_, Some(precision)) => Threshold::ForPrecision(precision),
            _ => Threshold::Fitted,
        };
        recipe.taxonomy =
            self.taxonomy.as_deref().map(read_taxonomy).transpose()?.map(with_warnings);
        recipe.merge_below = self.merge_below.unwrap_or(0);
        let rules = self.rules.as_deref().map(read_rules).transpose()?;
        recipe.rules = rules.map(with_warnings).unwrap_or_default();
        recipe.rules.iter_mut().for_each(|rule| rule.force |= self.force_rules);
        Ok(())
    }
}
