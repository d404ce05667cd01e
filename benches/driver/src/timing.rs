use std::hint::black_box;
use std::num::NonZeroUsize;
use std::time::{Duration, Instant};

use anyhow::Result;
use intent_classifier::{Classifier, Options};
use intent_engine::Engine;
use intent_model::{Executor, Features, Model};
use serde::Serialize;

#[derive(Serialize)]
pub struct Timing {
    microseconds_a_query: f64,
    executor: String,
}

pub fn network(
    engine: &Engine,
    queries: &[Features],
    batch: NonZeroUsize,
    duration: Duration,
) -> Result<Timing> {
    let microseconds_a_query = mean_microseconds(queries, batch, duration, |batch| {
        Ok(engine.run(batch, &mut |output| {
            black_box(output.logits);
        })?)
    })?;
    Ok(Timing { microseconds_a_query, executor: engine.describe() })
}

pub fn text(model: &Model, engine: Engine, queries: &[&str], duration: Duration) -> Result<Timing> {
    let classifier = Classifier::with_executor(model, Box::new(engine))?;
    let options = Options { top_k: 3, ..Options::DEFAULT };
    let microseconds_a_query = mean_microseconds(queries, NonZeroUsize::MIN, duration, |alone| {
        black_box(classifier.classify(alone[0], &options)?);
        Ok(())
    })?;
    Ok(Timing { microseconds_a_query, executor: classifier.describe_executor() })
}

/// One pass to warm up, then whole passes until `duration` is over, as the peers get in Python.
fn mean_microseconds<Query>(
    queries: &[Query],
    batch: NonZeroUsize,
    duration: Duration,
    answer: impl Fn(&[Query]) -> Result<()>,
) -> Result<f64> {
    let pass = || queries.chunks(batch.get()).try_for_each(|batch| answer(black_box(batch)));
    pass()?;
    let (start, mut answered) = (Instant::now(), 0);
    while answered == 0 || start.elapsed() < duration {
        pass()?;
        answered += queries.len();
    }
    Ok(start.elapsed().as_secs_f64() * 1e6 / answered as f64)
}
