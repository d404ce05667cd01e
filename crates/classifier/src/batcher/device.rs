//! The worker that owns the device. It does nothing but gather queries and run them.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use intent_model::{Executor, ExecutorError, Features, Output, Wanted};

use super::queue::{Waiting, extract};
use super::{BatchObserver, Shared};

/// A model on the device, and the bounds on its batches.
pub struct Resident {
    pub observer: OnceLock<Arc<dyn BatchObserver>>,
    pub executor: Box<dyn Executor>,
    pub max_queries: usize,
    pub max_tokens: usize,
}

/// A slice of one request, tokenised.
pub struct Pass {
    pub model: Arc<Resident>,
    pub queries: Vec<Features>,
    pub wanted: Wanted,
    pub finish: Box<dyn FnOnce(Outcomes) + Send>,
}

/// One for each query of a pass, in order.
pub type Outcomes = Result<Vec<Outcome>, ExecutorError>;

#[derive(Clone, Default)]
pub struct Outcome {
    pub features: Features,
    logits: Vec<f32>,
    query_vector: Vec<f32>,
    attention: Vec<f32>,
}

impl Outcome {
    pub fn output(&self) -> Output<'_> {
        Output {
            logits: &self.logits,
            query_vector: &self.query_vector,
            attention: &self.attention,
        }
    }
}

pub fn serve(shared: &Shared) {
    while let Some((model, taken)) = shared.passes.take(gather) {
        let now = Instant::now();
        let live = taken.into_iter().filter_map(|waiting| shared.unless_expired(waiting, now));
        run(shared, &model, live.collect());
    }
}

/// The oldest pass, so that none starves, and every later one of its model that still fits.
fn gather(waiting: &mut VecDeque<Waiting<Pass>>) -> Option<(Arc<Resident>, Vec<Waiting<Pass>>)> {
    let model = waiting.front()?.work.model.clone();
    let (now, mut queries, mut tokens) = (Instant::now(), 0, 0);
    let taken = extract(waiting, |Waiting { ticket, work, .. }| {
        if !Arc::ptr_eq(&work.model, &model) {
            return false;
        }
        if ticket.is_expired(now) {
            return true;
        }
        let more_tokens = tokens + work.queries.iter().map(Features::len).sum::<usize>();
        let more_queries = queries + work.queries.len();
        let fits =
            queries == 0 || (more_queries <= model.max_queries && more_tokens <= model.max_tokens);
        if fits {
            (queries, tokens) = (more_queries, more_tokens);
        }
        fits
    });
    Some((model, taken))
}

/// A query's pass, and its index there.
type Origin = (usize, usize);

struct Run<'a> {
    shared: &'a Shared,
    model: &'a Resident,
    wanted: Wanted,
    /// For each pass.
    outcomes: Vec<Outcomes>,
}

fn run(shared: &Shared, model: &Resident, mut passes: Vec<Pass>) {
    let wanted = passes.iter().map(|pass| pass.wanted).max().unwrap_or(Wanted::Logits);
    let (mut queries, mut outcomes) = (Vec::new(), Vec::new());
    for (index, pass) in passes.iter_mut().enumerate() {
        outcomes.push(Ok(vec![Outcome::default(); pass.queries.len()]));
        queries.extend(pass.queries.drain(..).enumerate().map(|(at, query)| ((index, at), query)));
    }
    queries.sort_by_key(|(_, query)| Reverse(query.len()));
    let (origins, queries): (Vec<Origin>, Vec<Features>) = queries.into_iter().unzip();

    let mut run = Run { shared, model, wanted, outcomes };
    let mut done = 0;
    while done < queries.len() {
        let group = done..done + group_size(model, &queries[done..]);
        done = group.end;
        run.isolating_failures(&queries[group.clone()], &origins[group]);
    }
    for ((pass, at), features) in origins.into_iter().zip(queries) {
        if let Ok(outcomes) = &mut run.outcomes[pass] {
            outcomes[at].features = features;
        }
    }
    for (pass, outcomes) in passes.into_iter().zip(run.outcomes) {
        (pass.finish)(outcomes);
    }
}

/// How many of `queries`, which come longest first, to pad to the first's length. Much shorter
/// ones are left for the next call, once their padding would be a quarter of a full batch.
fn group_size(model: &Resident, queries: &[Features]) -> usize {
    let (longest, mut padding) = (queries[0].len(), 0);
    let most = model.max_queries.min(model.max_tokens / longest.max(1));
    let alike = queries.iter().take(most).take_while(|query| {
        padding += longest - query.len();
        padding <= model.max_tokens / 4
    });
    alike.count().max(1)
}

impl Run<'_> {
    /// A batch that fails is halved until the queries at fault stand alone.
    fn isolating_failures(&mut self, queries: &[Features], origins: &[Origin]) {
        let Err(error) = self.call(queries, origins) else {
            return;
        };
        if !self.model.executor.is_usable() {
            self.shared.observer.broke_down();
        } else if let half @ 1.. = queries.len() / 2 {
            self.isolating_failures(&queries[..half], &origins[..half]);
            return self.isolating_failures(&queries[half..], &origins[half..]);
        }
        for &(pass, _) in origins {
            self.outcomes[pass] = Err(error.clone());
        }
    }

    fn call(&mut self, queries: &[Features], origins: &[Origin]) -> Result<(), ExecutorError> {
        let (started, mut origins) = (Instant::now(), origins.iter());
        self.model.executor.run_for(self.wanted, queries, &mut |output| {
            if let Some(&(pass, at)) = origins.next()
                && let Ok(outcomes) = &mut self.outcomes[pass]
            {
                outcomes[at].logits = output.logits.into();
                outcomes[at].query_vector = output.query_vector.into();
                outcomes[at].attention = output.attention.into();
            }
        })?;
        if let Some(observer) = self.model.observer.get() {
            observer.ran_batch(queries.len(), started.elapsed());
        }
        Ok(())
    }
}
