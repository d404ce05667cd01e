use std::path::PathBuf;

use anyhow::{Result, ensure};
use intent_data::{LabelledQueries, QueryLines};
use intent_teacher::default_teacher;
use intent_trainer::Recipe;

use crate::say::say;

#[derive(clap::Args)]
#[command(next_help_heading = "Distillation")]
pub struct TeacherArgs {
    /// A sentence encoder to learn from: its name on huggingface.co, a folder, `auto` to choose
    /// one for the data's language, or `none`
    #[arg(long, value_name = "NAME|DIR|auto|none", default_value = "none")]
    teacher: String,
    /// Real queries, one a line, for the teacher to label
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

    pub fn load_into(&self, recipe: &mut Recipe, data: &LabelledQueries) -> Result<()> {
        if !self.is_wanted() {
            ensure!(
                self.unlabelled.is_empty(),
                "only a teacher can use --unlabelled; add --teacher auto"
            );
            return Ok(());
        }
        let teacher = match self.teacher.as_str() {
            "auto" => default_teacher(data.iter().map(|row| row.text)),
            named => named,
        };
        say!("The teacher is {teacher}.");
        recipe.teacher = Some(teacher.into());
        for path in &self.unlabelled {
            recipe.unlabelled.extend(QueryLines::open(path)?.collect::<Result<Vec<_>, _>>()?);
        }
        Ok(())
    }
}
