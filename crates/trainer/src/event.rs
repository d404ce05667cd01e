use std::time::Duration;

use intent_model::EpochRecord;

/// What the trainer has to tell whoever is watching.
#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// A choice that the trainer made, as a sentence.
    Note(String),
    /// Something that went wrong without ending the run, in lower case.
    Warning(String),
    /// Of the current stage: the teacher's learning, its answering, or every epoch of a fit.
    Progress { done: usize, total: usize },
    /// `number` counts from 1, and `took` includes validation.
    Epoch { number: usize, record: EpochRecord, took: Duration },
}
