use std::hint::black_box;
use std::slice;
use std::time::{Duration, Instant};

use anyhow::Result;
use intent_classifier::{Classifier, Options};
use intent_engine::{Engine, EngineOptions};
use intent_model::{Executor, Features, Model};
use serde::Serialize;

#[derive(Serialize)]
pub struct Timing {
    microseconds_a_query: f64,
    executor: String,
}

pub fn network(model: &Model, queries: &[Features], duration: Duration) -> Result<Timing> {
    let engine = Engine::new(model, EngineOptions::for_model(model));
    let microseconds_a_query = mean_microseconds(queries, duration, |query| {
        Ok(engine.run(slice::from_ref(query), &mut |output| {
            black_box(output.logits);
        })?)
    })?;
    Ok(Timing { microseconds_a_query, executor: engine.describe() })
}

pub fn text(model: &Model, queries: &[&str], duration: Duration) -> Result<Timing> {
    let classifier = Classifier::new(model)?;
    let options = Options { top_k: 3, ..Options::DEFAULT };
    let microseconds_a_query = mean_microseconds(queries, duration, |query| {
        black_box(classifier.classify(query, &options)?);
        Ok(())
    })?;
    Ok(Timing { microseconds_a_query, executor: classifier.describe_executor() })
}

/// One pass to warm up, then whole passes until `duration` is over, as the peers get in Python.
fn mean_microseconds<Query>(
    queries: &[Query],
    duration: Duration,
    answer: impl Fn(&Query) -> Result<()>,
) -> Result<f64> {
    let pass = || queries.iter().try_for_each(|query| answer(black_box(query)));
    pass()?;
    let (start, mut answered) = (Instant::now(), 0);
    while answered == 0 || start.elapsed() < duration {
        pass()?;
        answered += queries.len();
    }
    Ok(start.elapsed().as_secs_f64() * 1e6 / answered as f64)
}
