//! Everything before the first step: labels, vocabulary and encoded rows.

mod examples;
mod labels;
mod vocabulary;

use intent_data::{LabelledQueries, WordVectors};
use intent_model::{Encoder, Manifest};

pub use self::examples::Example;
pub use self::vocabulary::read_vectors_for;
use crate::{Architecture, Recipe, TrainError, WordVectorUse};

pub struct Prepared<'a> {
    pub manifest: Manifest,
    pub encoder: Encoder,
    /// Those that the words start from.
    pub vectors: Option<&'a WordVectors>,
    pub training: Vec<Example>,
    pub validation: Vec<Example>,
}

#[derive(Clone, Copy)]
pub struct Rows<'a> {
    /// The user's data before any of it was held out. It decides the labels.
    pub all: &'a LabelledQueries,
    pub training: &'a LabelledQueries,
    pub validation: &'a LabelledQueries,
}

pub fn prepare<'a>(
    architecture: &Architecture,
    recipe: &'a Recipe,
    Rows { all, training, validation }: Rows<'_>,
    note: &mut dyn FnMut(String),
) -> Result<Prepared<'a>, TrainError> {
    let vectors = vectors_in_use(architecture, recipe, note);
    let manifest = manifest(architecture, recipe, all, vectors)?;
    if !manifest.labels.merged.is_empty() {
        let (count, least) = (manifest.labels.merged.len(), recipe.merge_below);
        note(format!("Merging {count} labels with fewer than {least} rows into their parents."));
    }

    let vocabulary = vocabulary::choose(&manifest, training, recipe.min_count, vectors)?;
    if let Some(vectors) = vectors {
        let words = vocabulary.words();
        match words.iter().filter(|word| vectors.get(word).is_some()).count() {
            0 => return Err(TrainError::NoVectorMatches),
            matched => {
                note(format!("{matched} of {} words start from pretrained vectors.", words.len()))
            }
        }
    }
    let encoder = Encoder::new(&manifest, vocabulary.into())?;
    if encoder.vocabulary().word_table_rows() + encoder.bag_table_rows() + encoder.dimensions().tags
        == 0
    {
        return Err(TrainError::NothingToLearn);
    }
    Ok(Prepared {
        training: examples::encode(&encoder, &manifest.labels, training)?,
        validation: examples::encode(&encoder, &manifest.labels, validation)?,
        manifest,
        encoder,
        vectors,
    })
}

fn vectors_in_use<'a>(
    architecture: &Architecture,
    recipe: &'a Recipe,
    note: &mut dyn FnMut(String),
) -> Option<&'a WordVectors> {
    let (name, usage) = (&architecture.name, architecture.training.word_vectors);
    let takes_vectors = architecture.network.reads_words() && usage != WordVectorUse::Random;
    match &recipe.vectors {
        Some(_) if !takes_vectors => note(format!("{name} takes no pretrained word vectors.")),
        None if takes_vectors && usage == WordVectorUse::Frozen => {
            note("The word vectors are frozen, and without --vectors they stay random.".into());
        }
        _ => {}
    }
    recipe.vectors.as_ref().filter(|_| takes_vectors)
}

fn manifest(
    architecture: &Architecture,
    recipe: &Recipe,
    data: &LabelledQueries,
    vectors: Option<&WordVectors>,
) -> Result<Manifest, TrainError> {
    let mut manifest = Manifest::new(architecture.network.clone(), labels::labels(recipe, data)?);
    manifest.text = recipe.text.clone();
    manifest.char_ngrams = manifest.char_ngrams.filter(|_| recipe.char_ngrams);
    manifest.rules = labels::rules(&recipe.rules, &manifest.labels)?;
    manifest.network.bag.rules |= manifest.rules.iter().any(|rule| !rule.force);
    if let Some(vectors) = vectors {
        manifest.network.word_dimension = vectors.dimension();
    }
    if architecture.rules_alone {
        if manifest.rules.is_empty() {
            return Err(TrainError::NoRules);
        }
        manifest.rules.iter_mut().for_each(|rule| rule.force = true);
        manifest.calibration.thresholds.fill(1.0);
    }
    manifest.training.architecture = architecture.name.clone();
    manifest.training.seed = recipe.seed;
    let unusable = |error: intent_model::ModelError| TrainError::Architecture {
        name: architecture.name.clone(),
        cause: error.to_string(),
    };
    manifest.validate().map_err(unusable)?;
    Ok(manifest)
}
