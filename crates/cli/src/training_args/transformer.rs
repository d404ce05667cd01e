//! What the training flags mean for `--arch transformer`.

use std::num::NonZeroUsize;

use anyhow::{Result, bail};
use intent_model::TransformerModel;
use intent_trainer::train_transformer;

use super::TrainingArgs;
use crate::progress::Progress;

impl TrainingArgs {
    pub fn train_transformer(&self) -> Result<TransformerModel> {
        self.refuse_flags_for_compact_networks()?;
        let training = self.load()?;
        let (progress, epochs) = (Progress::new(), self.epochs.map(NonZeroUsize::get));
        let (data, validation) = (&training.data, training.validation.as_ref());
        Ok(train_transformer(&training.recipe, epochs, data, validation, &mut |event| {
            progress.show(event)
        })?)
    }

    fn refuse_flags_for_compact_networks(&self) -> Result<()> {
        let (flag, reason) = if let Some(flag) = self.features.first_flag_given() {
            (flag, "reads a query with its own tokenizer and vectors")
        } else if self.teacher.paths().next().is_some() {
            ("--unlabelled", "is the teacher, so nothing can label those queries for it")
        } else if self.batch_size.is_some() {
            ("--batch-size", "is fine-tuned in batches of a fixed size")
        } else if self.learning_rate.is_some() {
            ("--learning-rate", "is fine-tuned at fixed rates")
        } else {
            return Ok(());
        };
        bail!("{flag} does not apply to --arch transformer, which {reason}; leave it out")
    }
}
