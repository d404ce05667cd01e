//! What a pretrained transformer can teach a small network: word vectors to start from, and its
//! own answers to many more queries than the user has labelled.

mod augment;
mod embed;
mod fine_tune;
mod words;

use intent_data::WordVectors;
use intent_model::{Labels, Manifest};
use intent_teacher::Teacher;
use intent_text::normalise;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use tch::{Device, Tensor};

use self::augment::Augmenter;
pub use self::fine_tune::Tutor;
use self::words::Lexis;
use crate::prepare::Rows;
use crate::{Event, Recipe, TrainError};

/// The teacher's arithmetic for answering queries: about four minutes on two cores. Data of any
/// size costs no more.
const ANSWERING_FLOPS: f64 = 26e12;

/// Little is gained from more variations on one row.
const MAX_QUERIES_A_ROW: usize = 40;

/// Bounds the memory of the teacher's logits.
const MAX_LOGITS: usize = 128 << 20;

pub struct Lessons {
    /// Of the queries' words and the teacher's own. The student gets a row for each.
    pub vectors: WordVectors,
    /// The user's own queries, then made-up ones.
    pub queries: Vec<String>,
    /// How many of `queries`, from the first, are labelled training rows.
    pub labelled: usize,
    /// The fine-tuned teacher's output, with a row for each query.
    pub logits: Tensor,
    pub embeddings: Tensor,
}

/// Nothing in `rows.validation` reaches the lessons. It only scores the teacher.
pub fn lessons(
    teacher: &str,
    manifest: &Manifest,
    recipe: &Recipe,
    rows: Rows<'_>,
    device: Device,
    observe: &mut dyn FnMut(Event),
) -> Result<Lessons, TrainError> {
    let mut rng = ChaCha8Rng::seed_from_u64(recipe.seed);
    observe(Event::Note(format!("The teacher is {teacher}.")));
    let teacher = Teacher::load(teacher, device, &mut |note| observe(Event::Note(note)))?;
    let texts: Vec<&str> = rows.training.iter().map(|row| row.text).collect();
    let count = affordable_queries(&teacher, &manifest.labels, &texts, recipe.unlabelled.len())?;

    // Labelled and unlabelled queries each take at most a third, which leaves room for variations.
    let labelled = sample(&texts, count / 3, &mut rng);
    let unlabelled = sample(&recipe.unlabelled, count / 3, &mut rng);
    let mut queries: Vec<String> = labelled.iter().map(|text| normalise(text)).collect();
    queries.extend(unlabelled.iter().map(|text| normalise(text)).filter(|text| !text.is_empty()));

    observe(Event::Note("Starting the word vectors from the teacher.".into()));
    let lexis = Lexis::new(&teacher, &manifest.text, &queries, recipe.min_count)?;
    let augmenter = Augmenter::new(&lexis)?;
    queries.extend(Vec::from_iter((queries.len()..count).map(|_| augmenter.query(&mut rng))));

    let tutor = Tutor::fine_tune(teacher, &manifest.labels, rows, None, &mut rng, observe)?;
    observe(Event::Note(format!(
        "The teacher is answering {} real and made-up queries.",
        queries.len()
    )));
    let (logits, embeddings) = tutor.answer(&queries, observe)?;
    let vectors = lexis.vectors(manifest.network.word_dimension)?;
    Ok(Lessons { vectors, queries, labelled: labelled.len(), logits, embeddings })
}

fn affordable_queries(
    teacher: &Teacher,
    labels: &Labels,
    texts: &[&str],
    unlabelled: usize,
) -> Result<usize, TrainError> {
    let by_time = ANSWERING_FLOPS / embed::flops_a_query(teacher, texts)?;
    let by_use = MAX_QUERIES_A_ROW * (texts.len() + unlabelled);
    Ok((by_time as usize).min(by_use).min(MAX_LOGITS / labels.names.len()).max(3))
}

/// All of `items`, or `most` of them at random.
fn sample<'a, T>(items: &'a [T], most: usize, rng: &mut impl Rng) -> Vec<&'a T> {
    items.choose_multiple(rng, most).collect()
}
