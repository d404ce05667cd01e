use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::thread;

use intent_data::{RuleRow, WordVectors};
use intent_model::{DeviceChoice, Head};
use intent_text::TextSettings;

use crate::Checkpointing;

/// Everything that decides a model, but for its architecture and its data.
pub struct Recipe {
    pub head: Head,
    pub text: TextSettings,
    pub char_ngrams: bool,
    /// The rows that a word must be in to get a vector of its own, unless it is pretrained.
    /// Never less than 2, since a word seen once may be private.
    pub min_count: u32,
    pub vectors: Option<WordVectors>,
    pub out_of_scope: Option<String>,
    /// Each label's parent.
    pub taxonomy: Option<BTreeMap<String, String>>,
    /// Labels with fewer rows than this are trained as their parent.
    pub merge_below: usize,
    pub rules: Vec<RuleRow>,
    pub threshold: Threshold,
    /// A model's name on huggingface.co, or a folder.
    pub teacher: Option<String>,
    /// Real queries for the teacher to label.
    pub unlabelled: Vec<String>,
    /// With the same `threads`, on a CPU of the same kind, it reproduces the model exactly.
    pub seed: u64,
    pub device: DeviceChoice,
    /// For libtorch, and for building its batches. Text is handled on rayon's current pool.
    pub threads: usize,
    pub checkpoint: Option<Checkpointing>,
}

/// How the least probability of an answer is chosen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Threshold {
    Fitted,
    Fixed(f32),
    /// The lowest at which this share of the answers on validation rows is right.
    ForPrecision(f32),
}

impl Default for Recipe {
    fn default() -> Self {
        Self {
            head: Head::Softmax,
            text: TextSettings::default(),
            char_ngrams: true,
            min_count: 2,
            vectors: None,
            out_of_scope: None,
            taxonomy: None,
            merge_below: 0,
            rules: Vec::new(),
            threshold: Threshold::Fitted,
            teacher: None,
            unlabelled: Vec::new(),
            seed: 0,
            device: DeviceChoice::Auto,
            threads: thread::available_parallelism().map_or(1, NonZeroUsize::get),
            checkpoint: None,
        }
    }
}
