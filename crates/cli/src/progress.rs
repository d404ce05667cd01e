//! Shows a training run on standard error: a line an epoch, and a bar if it is a terminal.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use intent_model::EpochRecord;
use intent_trainer::Event;

use crate::say::say;
use crate::share::percent;

pub struct Progress(ProgressBar);

impl Progress {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{wide_bar} {percent:>3}%  at most {eta} left")
            .expect("the template is valid");
        Self(ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear))
    }

    pub fn show(&self, event: Event) {
        match event {
            Event::Note(note) => self.0.suspend(|| say!("{note}")),
            Event::Warning(warning) => self.0.suspend(|| say!("warning: {warning}")),
            Event::Epoch { number, .. } if !is_worth_a_line(number) => {}
            Event::Epoch { number, record, took } => {
                self.0.suspend(|| say!("{}", epoch_line(number, record, took)))
            }
            Event::Progress { done, total } => {
                let is_new_stage = self.0.length() != Some(total as u64);
                self.0.set_position(done as u64);
                // A resumed run starts part of the way along, which says nothing of its speed.
                if is_new_stage {
                    self.0.set_length(total as u64);
                    self.0.reset_eta();
                }
            }
        }
    }
}

/// Tiny data runs for hundreds of epochs.
fn is_worth_a_line(epoch: usize) -> bool {
    epoch <= 20 || epoch.is_multiple_of(10usize.pow(epoch.ilog10()))
}

fn epoch_line(number: usize, record: EpochRecord, took: Duration) -> String {
    let mut line = format!("Epoch {number:>3}: loss {:.3}", record.training_loss);
    if let Some((loss, accuracy)) = record.validation_loss.zip(record.validation_accuracy) {
        line += &format!(", validation loss {loss:.3}, accuracy {}", percent(accuracy));
    }
    format!("{line} ({:.2} s)", took.as_secs_f64())
}
