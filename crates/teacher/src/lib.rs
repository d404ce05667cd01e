//! A pretrained sentence encoder with its own tokenizer, for a small network to learn from.

#![forbid(unsafe_code)]

mod choice;
mod config;
mod error;
mod hub;
#[cfg(feature = "random")]
mod random;
mod teacher;
mod vocabulary;

pub use choice::{ENGLISH_TEACHER, MULTILINGUAL_TEACHER, default_teacher};
pub use error::{DownloadProblem, TeacherError};
pub use hub::Hub;
#[cfg(feature = "random")]
pub use random::write_random_teacher;
pub use teacher::Teacher;

// The files of a teacher's folder. Only the last is optional.
const CONFIG_FILE: &str = "config.json";
const TOKENIZER_FILE: &str = "tokenizer.json";
const WEIGHTS_FILE: &str = "model.safetensors";
const POOLING_FILE: &str = "1_Pooling/config.json";

/// Every file of its folder that a teacher is made from.
pub const TEACHER_FILES: [&str; 4] = [CONFIG_FILE, TOKENIZER_FILE, WEIGHTS_FILE, POOLING_FILE];
