use std::time::{Duration, Instant};

use intent_model::{AnyEncoder, AnyModel, Executor, ExecutorError, Features, Wanted};

use crate::Options;

/// The fastest counts, so that a cold cache or other traffic does not decide.
const ROUNDS: usize = 5;

/// The mean time of a query, when `count` made-up ones are run together.
pub fn time_a_query(
    model: &AnyModel,
    encoder: &AnyEncoder,
    executor: &dyn Executor,
    count: usize,
) -> Result<Duration, ExecutorError> {
    let texts = model.made_up_queries(count);
    let queries: Vec<Features> = texts.iter().filter_map(|text| encoder.features(text)).collect();
    let mut fastest = Duration::MAX;
    for _ in 0..ROUNDS {
        let started = Instant::now();
        executor.run_for(Wanted::Top(Options::DEFAULT.top_k), &queries, &mut |_| {})?;
        fastest = fastest.min(started.elapsed());
    }
    Ok(fastest / queries.len().max(1) as u32)
}
