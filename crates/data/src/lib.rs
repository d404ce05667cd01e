//! Reads the files that users bring, once, for every command.
//!
//! A file as people really save it gives the same result as a clean one, or an error that names
//! the file, the line, the cause and the fix. No row is dropped silently.
//!
//! - Tables, in any form: [`read_labelled`], [`read_lexicon`], [`read_taxonomy`], [`read_rules`].
//! - Other files: [`QueryLines`], [`read_log`], [`read_tagged`], [`read_vectors`].
//! - Checking labelled queries: [`label_mode`], [`audit`], [`overlap`].
//! - Splitting them: [`validation_split`], [`stratified_folds`].
//!
//! Large inputs are shared among the threads of rayon's current pool. No result depends on how many.

#![forbid(unsafe_code)]

mod error;
mod excerpt;
mod input;
mod labelled;
mod lexicon;
mod lines;
mod location;
mod note;
mod rules;
mod table;
mod tagged;
mod taxonomy;
mod unlabelled;
mod vectors;
mod word_counts;

pub use error::{DataError, Problem};
pub use excerpt::Examples;
pub use labelled::audit::{Finding, audit, overlap};
pub use labelled::exported::{CLUSTER_COLUMN, NAME_ALL_COLUMN};
pub use labelled::mode::{LabelMode, label_mode};
pub use labelled::queries::{LabelledQueries, Row};
pub use labelled::read::{ReadOptions, read_labelled};
pub use labelled::split::{Split, stratified_folds, validation_split};
pub use lexicon::read_lexicon;
pub use lines::QueryLines;
pub use location::Location;
pub use note::{Note, Noted};
pub use rules::{RuleRow, read_rules};
pub use tagged::{CorpusKind, TaggedCorpus, read_tagged};
pub use taxonomy::{read_renamings, read_taxonomy};
pub use unlabelled::{LogOptions, LogRow, parse_time, read_log, read_unlabelled};
pub use vectors::{WordVectors, read_vectors};
pub use word_counts::read_word_counts;
