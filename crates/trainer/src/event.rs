use intent_model::EpochRecord;

/// What the trainer has to tell whoever is watching.
#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// A choice that the trainer made, as a sentence.
    Note(String),
    /// Of all rows in all epochs, unless training stops early.
    Progress { done: usize, total: usize },
    /// `number` counts from 1.
    Epoch { number: usize, record: EpochRecord },
}
