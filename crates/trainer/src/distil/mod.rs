//! What a pretrained transformer can teach a small network: word vectors to start from, and its
//! own answers to many more queries than the user has labelled.

mod augment;
mod embed;
mod fine_tune;
mod second_opinion;
mod words;

use foldhash::HashSet;
use intent_data::WordVectors;
use intent_model::{Labels, Manifest};
use intent_teacher::Teacher;
use intent_text::normalise;
use rand::SeedableRng;
use rand::seq::{IndexedRandom, index};
use rand_chacha::ChaCha8Rng;
use tch::{Device, Tensor};

use self::augment::Augmenter;
pub use self::embed::{embed_all, flops_a_query};
pub use self::fine_tune::Tutor;
use self::words::Lexis;
use crate::prepare::Rows;
use crate::{Event, Recipe, TrainError};

/// Little is gained from more variations on one row.
const MAX_QUERIES_A_ROW: usize = 40;

/// Bounds the memory of the teacher's logits for queries. Those for words come on top.
const MAX_LOGITS: usize = 128 << 20;

pub struct Lessons {
    /// Of the queries' words and the teacher's own. The student gets a row for each.
    pub vectors: WordVectors,
    /// The user's own queries, then made-up ones, then each word alone.
    pub queries: Vec<String>,
    /// How many of `queries`, from the first, are labelled training rows.
    pub labelled: usize,
    /// What the student should answer, with a row for each query.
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
    let teacher = load_teacher(teacher, device, observe)?;
    let texts: Vec<&str> = rows.training.iter().map(|row| row.text).collect();
    let count = affordable_queries(&teacher, &manifest.labels, &texts, &recipe.unlabelled)?;

    // Labelled and unlabelled queries each take at most a third, which leaves room for variations.
    let labelled = index::sample(&mut rng, texts.len(), texts.len().min(count / 3));
    let labelled = rows.training.select(&labelled.into_vec());
    let unlabelled = recipe.unlabelled.choose_multiple(&mut rng, count / 3);
    let mut queries = Vec::from_iter(labelled.iter().map(|row| normalise(row.text)));
    // Labelled rows are often taken from the log, and a word in one query must not count as in two.
    let is_labelled = HashSet::from_iter(queries.clone());
    let unlabelled = unlabelled.map(|text| normalise(text));
    queries.extend(unlabelled.filter(|text| !text.is_empty() && !is_labelled.contains(text)));

    // Synonyms come from the teacher as it is, since fine-tuning draws a topic's words together.
    observe(Event::Note("Making up queries near the real ones.".into()));
    let lexis = Lexis::new(&teacher, &manifest.text, &queries, recipe.min_count)?;
    let augmenter = Augmenter::new(&lexis, &embed_all(&teacher, &lexis.words, observe)?)?;
    queries.extend(Vec::from_iter((queries.len()..count).map(|_| augmenter.query(&mut rng))));

    let tutor = Tutor::fine_tune(teacher, &manifest.labels, rows, None, &mut rng, observe)?;
    queries.extend_from_slice(&lexis.words);
    observe(Event::Note(format!(
        "The teacher is answering {count} real and made-up queries, and {} words.",
        lexis.words.len()
    )));
    let embeddings = embed_all(tutor.teacher(), &queries, observe)?;
    let logits = tutor.logits(&embeddings)?.f_detach()?;
    drop(tutor);

    second_opinion::blend(&logits, &queries, manifest, recipe, &labelled, observe)?;
    let of_words = embeddings.f_narrow(0, count as i64, lexis.words.len() as i64)?;
    let vectors = lexis.vectors(&of_words, manifest.network.word_dimension)?;
    Ok(Lessons { vectors, queries, labelled: labelled.len(), logits, embeddings })
}

pub fn load_teacher(
    name: &str,
    device: Device,
    observe: &mut dyn FnMut(Event),
) -> Result<Teacher, TrainError> {
    observe(Event::Note(format!("The teacher is {name}.")));
    let mut teacher = Teacher::load(name, device, &mut |note| observe(Event::Note(note)))?;
    teacher.prefer_speed();
    Ok(teacher)
}

fn affordable_queries(
    teacher: &Teacher,
    labels: &Labels,
    texts: &[&str],
    unlabelled: &[String],
) -> Result<usize, TrainError> {
    // A log's queries may be much longer than the labelled ones.
    let cost = flops_a_query(teacher, texts)?.max(flops_a_query(teacher, unlabelled)?);
    let by_time = embed::budget(teacher) / cost;
    let by_use = MAX_QUERIES_A_ROW * (texts.len() + unlabelled.len());
    Ok((by_time as usize).min(by_use).min(MAX_LOGITS / labels.names.len()).max(3))
}

#[cfg(test)]
mod tests {
    use intent_teacher::write_random_teacher;

    use super::*;

    #[test]
    fn neither_more_queries_nor_longer_ones_in_a_log_add_to_the_teacher_s_work() {
        let folder = tempfile::tempdir().unwrap();
        write_random_teacher(folder.path(), &["time"], 1).unwrap();
        let teacher = Teacher::from_folder(folder.path(), Device::Cpu).unwrap();
        let labels = Labels { names: vec!["a".into(), "b".into()], ..Labels::default() };
        let long = ["time ".repeat(126)];
        let count = |rows, log: &[String]| {
            affordable_queries(&teacher, &labels, &vec!["time"; rows], log).unwrap()
        };
        let budget = (embed::budget(&teacher) / (128.0 * teacher.flops_a_token())) as usize;
        assert_eq!([count(10, &[]), count(10, &long)], [400, 440]);
        assert_eq!([count(500_000, &long), count(1_000_000, &long)], [budget; 2]);
    }
}
