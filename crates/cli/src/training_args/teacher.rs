use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::builder::ArgPredicate;
use intent_data::{LabelledQueries, ReadOptions};
use intent_teacher::default_teacher;
use intent_trainer::Recipe;

use super::query_log::read_logs;

#[derive(clap::Args)]
#[command(next_help_heading = "Distillation")]
pub struct TeacherArgs {
    /// A sentence encoder to learn from: its name on huggingface.co, a folder, `auto` to choose
    /// one for the data's language, or `none` [default: auto, or none with --vectors]
    #[arg(long, env = "INTENT_TEACHER", value_name = "NAME|DIR|auto|none")]
    #[arg(default_value = "auto", default_value_if("vectors", ArgPredicate::IsPresent, "none"))]
    #[arg(hide_default_value = true)]
    teacher: String,
    /// Real queries for the teacher to label: one a line, or a table with a column of them
    #[arg(long, value_name = "FILE")]
    unlabelled: Vec<PathBuf>,
}

impl TeacherArgs {
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.unlabelled.iter()
    }

    pub fn is_wanted(&self) -> bool {
        self.teacher != "none"
    }

    pub fn load_into(
        &self,
        recipe: &mut Recipe,
        data: &LabelledQueries,
        reading: &ReadOptions,
    ) -> Result<()> {
        if !self.is_wanted() {
            ensure!(
                self.unlabelled.is_empty(),
                "only a teacher can use --unlabelled; add --teacher auto"
            );
            return Ok(());
        }
        recipe.teacher = Some(match self.teacher.as_str() {
            "auto" => default_teacher(data.iter().map(|row| row.text)).into(),
            named => named.into(),
        });
        recipe.unlabelled = read_logs(&self.unlabelled, reading)?;
        Ok(())
    }
}
