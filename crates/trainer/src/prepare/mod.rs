//! Everything before the first step: labels, vocabulary and encoded rows.

mod counts;
mod examples;
mod labels;
mod lists;
mod spellings;
mod vectors;
mod vocabulary;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use intent_data::{LabelledQueries, WordVectors};
use intent_model::{Encoder, Manifest};
use rayon::prelude::*;

pub use self::counts::count;
pub use self::examples::{Example, Examples, Target};
pub use self::spellings::Spellings;
pub use self::vectors::read_vectors_for;
pub use self::vocabulary::is_common;
use crate::architecture::unusable;
use crate::distil::Lessons;
use crate::{Architecture, Recipe, TrainError, WordVectorUse};

pub struct Prepared<'a> {
    pub manifest: Manifest,
    pub encoder: Encoder,
    /// Those that the words start from.
    pub vectors: Option<&'a WordVectors>,
    pub lessons: Option<&'a Lessons>,
    /// The distinct characters of the training rows.
    pub alphabet: Vec<char>,
    /// Of the known words.
    pub spellings: Spellings,
    pub training: Examples,
    pub validation: Examples,
}

impl Prepared<'_> {
    /// Whether a teacher answered every training row. If not, their labels are learnt too.
    pub fn is_wholly_taught(&self) -> bool {
        self.lessons.is_some_and(|lessons| lessons.labelled >= self.training.len())
    }
}

#[derive(Clone, Copy)]
pub struct Rows<'a> {
    pub training: &'a LabelledQueries,
    pub validation: &'a LabelledQueries,
}

/// `manifest` is from [`manifest`].
pub fn prepare<'a>(
    architecture: &Architecture,
    manifest: Manifest,
    recipe: &'a Recipe,
    lessons: Option<&'a Lessons>,
    Rows { training, validation }: Rows<'_>,
    note: &mut dyn FnMut(String),
) -> Result<Prepared<'a>, TrainError> {
    let taught_vectors = lessons.map(|lessons| &lessons.vectors);
    let vectors =
        recipe.vectors.as_ref().or(taught_vectors).filter(|_| takes_vectors(architecture));
    let vocabulary =
        vocabulary::choose(&manifest, training, recipe.min_count, vectors, lessons.is_some())?;
    match vectors {
        Some(vectors) => {
            let (pretrained, words) = (vectors.len(), vocabulary.word_count());
            note(format!("{pretrained} of {words} words start from pretrained vectors."));
        }
        None if recipe.vectors.is_some() => {
            note(format!("{} takes no pretrained word vectors.", architecture.name))
        }
        None if architecture.training.word_vectors == WordVectorUse::Frozen => {
            note("The word vectors are frozen, and without --vectors they stay random.".into());
        }
        None => {}
    }
    let encoder = Encoder::new(&manifest, vocabulary.into())?;
    if manifest.text != recipe.text {
        note(format!("{} reads no words, so it takes no tags.", architecture.name));
    }
    if encoder.vocabulary().word_table_rows() + encoder.bag_table_rows() + encoder.dimensions().tags
        == 0
    {
        return Err(TrainError::NothingToLearn);
    }
    Ok(Prepared {
        training: Examples::labelled(&encoder, &manifest.labels, training)?,
        validation: Examples::labelled(&encoder, &manifest.labels, validation)?,
        spellings: Spellings::of(encoder.vocabulary(), manifest.char_ngrams),
        alphabet: alphabet(training),
        manifest,
        encoder,
        vectors,
        lessons,
    })
}

/// The distinct characters of the rows.
pub fn alphabet(data: &LabelledQueries) -> Vec<char> {
    let is_seen = Vec::from_iter((0..=char::MAX as usize).map(|_| AtomicBool::new(false)));
    (0..data.len()).into_par_iter().for_each(|row| {
        // Writing only once keeps the cores from fighting over the common letters.
        let flags = data.row(row).text.chars().map(|character| &is_seen[character as usize]);
        flags.filter(|flag| !flag.load(Relaxed)).for_each(|flag| flag.store(true, Relaxed));
    });
    ('\0'..=char::MAX).filter(|&character| is_seen[character as usize].load(Relaxed)).collect()
}

fn takes_vectors(architecture: &Architecture) -> bool {
    architecture.network.reads_words()
        && architecture.training.word_vectors != WordVectorUse::Random
}

/// The manifest of the model to be. `data` decides its labels.
pub fn manifest(
    architecture: &Architecture,
    recipe: &Recipe,
    data: &LabelledQueries,
) -> Result<Manifest, TrainError> {
    let mut manifest = Manifest::new(architecture.network.clone(), labels::labels(recipe, data)?);
    manifest.text = match manifest.network.reads_words() {
        true => recipe.text.clone(),
        false => recipe.text.without_tags(),
    };
    manifest.char_ngrams = manifest.char_ngrams.filter(|_| recipe.char_ngrams);
    manifest.rules = labels::rules(&recipe.rules, &manifest.labels)?;
    manifest.network.bag.rules |= manifest.rules.iter().any(|rule| !rule.force);
    if let Some(vectors) = recipe.vectors.as_ref().filter(|_| takes_vectors(architecture)) {
        manifest.network.word_dimension = vectors.dimension();
    }
    if architecture.rules_alone {
        if manifest.rules.is_empty() {
            return Err(TrainError::NoRules);
        }
        manifest.rules.iter_mut().for_each(|rule| rule.force = true);
    }
    manifest.training.architecture = architecture.name.clone();
    manifest.training.seed = recipe.seed;
    manifest.validate().map_err(|error| unusable(&architecture.name, error))?;
    Ok(manifest)
}
