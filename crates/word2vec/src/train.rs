//! Shares the passages of every epoch among threads.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;

use intent_data::WordVectors;
use rand::rngs::SmallRng;
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};

use crate::learner::{Learner, Network};
use crate::noise::Noise;
use crate::table::Table;
use crate::vocabulary::Vocabulary;
use crate::{Corpus, Settings, Word2VecError};

/// Gives a vector for each word that is frequent enough, the most frequent first.
///
/// Every thread calls `progress` often, with the share of the work that is done.
pub fn train(
    corpus: &Corpus,
    settings: &Settings,
    progress: impl Fn(f32) + Sync,
) -> Result<WordVectors, Word2VecError> {
    settings.check()?;
    let vocabulary = Vocabulary::new(corpus, settings);
    let mut passages = corpus.passages();
    let mut sentences = passages.iter().flat_map(|passage| passage.sentences());
    if !sentences.any(|sentence| vocabulary.has_two_words_of(sentence)) {
        return Err(Word2VecError::NothingToLearn { min_count: settings.min_count });
    }

    let mut random = SmallRng::seed_from_u64(settings.seed);
    passages.shuffle(&mut random);
    let (rows, dimension) = (vocabulary.words.len(), settings.dimension);
    let bound = 1.0 / dimension as f32;
    let network = Network {
        settings,
        noise: Noise::new(&vocabulary.counts),
        vocabulary,
        inputs: Table::new(rows, dimension, || random.random_range(-bound..bound)),
        outputs: Table::new(rows, dimension, || 0.0),
    };

    let turns = passages.len() * settings.epochs_for(corpus.word_count());
    let next = AtomicUsize::new(0);
    let work = |mut learner: Learner<'_>| {
        while let Some(turn) = Some(next.fetch_add(1, Relaxed)).filter(|&turn| turn < turns) {
            let done = turn as f32 / turns as f32;
            progress(done);
            learner.learn(passages[turn % passages.len()], settings.learning_rate * (1.0 - done));
        }
    };
    thread::scope(|scope| {
        // Threads on the same passage would only fight over its rows.
        for _ in 0..settings.threads.min(passages.len()) {
            let learner = Learner::new(&network, random.random());
            scope.spawn(|| work(learner));
        }
    });

    let Network { vocabulary, inputs, outputs, .. } = network;
    drop(outputs);
    let values = inputs.into_values();
    // Sound training leaves values of a few units, and the square of this is still finite.
    if !values.iter().all(|value| value.abs() < 1e4) {
        return Err(Word2VecError::Diverged);
    }
    let rows = vocabulary.words.into_iter().zip(values.chunks(dimension));
    Ok(WordVectors::from_rows(dimension, rows))
}
