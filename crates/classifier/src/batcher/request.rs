//! One request's way through the workers. It goes in slices, and has only a few queued at a time,
//! so a large request delays a small one by those slices and not by its whole length.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_channel::oneshot::{self, Receiver};
use intent_model::Wanted;

use super::device::{Outcomes, Pass, Resident};
use super::loaded::{Host, INLINE_BUDGET};
use super::place::Place;
use super::{BatchObserver, Batcher, LoadedModel, QueueError};
use crate::batch::Batch;
use crate::cost::{count_while_sum_within, estimated_tokens};
use crate::{Options, Recipient};

/// How long a request keeps a core before it goes to the back of the queue. Long enough that the
/// trip to the worker and back, tens of microseconds, hardly counts.
const SLICE: Duration = Duration::from_millis(2);

/// Of half a batch each: enough that the device has the next while the last is being replied to.
/// An odd number leaves room beside the last for other requests.
const SLICES_IN_FLIGHT: usize = 3;

pub struct Request<Query> {
    pub queries: Vec<Query>,
    pub options: Options,
    /// Work that has not begun by then is dropped.
    pub deadline: Option<Instant>,
}

/// What a request's slices share.
struct Job<Query> {
    queries: Vec<Query>,
    options: Options,
    host: Host,
}

impl Batcher {
    /// Gives `recipient` the answers that each query would get alone, and returns it. Dropping the
    /// future drops whatever has not begun. Try [`LoadedModel::inline`] first.
    pub async fn classify<Query, R>(
        &self,
        model: &LoadedModel,
        Request { queries, options, deadline }: Request<Query>,
        recipient: R,
    ) -> Result<R, R::Error>
    where
        Query: AsRef<str> + Send + Sync + 'static,
        R: Recipient<Error: From<QueueError> + Send> + Send + 'static,
    {
        let place = Place::take(&self.shared, deadline)?;
        let job = Arc::new(Job { host: model.host_for(queries.len()).clone(), queries, options });
        // An explanation may need the device again, so a core sees it through.
        let result = match job.host.resident.as_ref().filter(|_| !options.explain) {
            Some(resident) => job.on_device(resident, &place, recipient).await,
            None => job.on_cores(&model.observer, &place, recipient).await,
        };
        place.leave();
        result
    }
}

impl<Query: AsRef<str> + Send + Sync + 'static> Job<Query> {
    async fn on_cores<R>(
        self: &Arc<Self>,
        observer: &Arc<dyn BatchObserver>,
        place: &Place<'_>,
        mut recipient: R,
    ) -> Result<R, R::Error>
    where
        R: Recipient<Error: From<QueueError> + Send> + Send + 'static,
    {
        let mut done = 0;
        while done < self.queries.len() {
            let (job, observer) = (self.clone(), observer.clone());
            let slice = place.on_a_core(move || {
                let started = Instant::now();
                let end = job.answer_slice(done, started, &mut recipient)?;
                if job.host.resident.is_none() {
                    observer.ran_batch(end - done, started.elapsed());
                }
                Ok::<_, R::Error>((end, recipient))
            });
            (done, recipient) = slice.await??;
        }
        Ok(recipient)
    }

    /// Goes by the clock, since estimates can be many times too high, and always makes progress.
    fn answer_slice<R: Recipient>(
        &self,
        mut done: usize,
        started: Instant,
        recipient: &mut R,
    ) -> Result<usize, R::Error> {
        let classifier = &self.host.classifier;
        loop {
            let rest = &self.queries[done..];
            let count = classifier.count_within(SLICE, rest, &self.options).max(1);
            classifier.deliver(&rest[..count], &self.options, recipient)?;
            done += count;
            if done == self.queries.len() || started.elapsed() >= SLICE {
                return Ok(done);
            }
        }
    }

    /// A small request is tokenised and replied to by its caller, and a large one by the cores.
    async fn on_device<R>(
        self: &Arc<Self>,
        resident: &Arc<Resident>,
        place: &Place<'_>,
        mut recipient: R,
    ) -> Result<R, R::Error>
    where
        R: Recipient<Error: From<QueueError> + Send> + Send + 'static,
    {
        let classifier = &self.host.classifier;
        let wanted = classifier.wanted_by(&recipient, &self.options);
        let is_small = classifier.host_work_is_within(INLINE_BUDGET, &self.queries, &self.options);
        let (mut begun, mut in_flight) = (0, VecDeque::new());
        loop {
            while begun < self.queries.len() && in_flight.len() < SLICES_IN_FLIGHT {
                let slice = begun..begun + self.slice_size(begun, resident);
                begun = slice.end;
                let (send, ran) = self.sender(slice.clone(), resident, wanted, place);
                match is_small {
                    true => send(),
                    false => place.shared.tasks.push(place.ticket.clone(), Box::new(send)),
                }
                in_flight.push_back((slice, ran));
            }
            let Some((slice, ran)) = in_flight.pop_front() else {
                return Ok(recipient);
            };
            let (job, ran) = (self.clone(), place.result_of(ran).await?);
            let reply = move || job.reply(slice, ran, wanted, &mut recipient).map(|()| recipient);
            recipient = if is_small { reply()? } else { place.on_a_core(reply).await?? };
        }
    }

    fn slice_size(&self, first: usize, resident: &Resident) -> usize {
        let rest = &self.queries[first..];
        let candidates = &rest[..rest.len().min(resident.max_queries / 2)];
        let tokens = |query: &str| estimated_tokens(query, &self.options);
        count_while_sum_within(resident.max_tokens / 2, candidates, tokens).max(1)
    }

    /// The work of tokenising a slice and queueing it for the device, and where its results come.
    fn sender(
        self: &Arc<Self>,
        slice: Range<usize>,
        resident: &Arc<Resident>,
        wanted: Wanted,
        place: &Place<'_>,
    ) -> (impl FnOnce() + Send + use<Query>, Receiver<(Batch, Outcomes)>) {
        let (sender, receiver) = oneshot::channel();
        let (job, model) = (self.clone(), resident.clone());
        let (shared, ticket) = (place.shared.clone(), place.ticket.clone());
        let send = move || {
            let mut batch = Batch::default();
            batch.read(&job.host.classifier.encoder, &job.queries[slice], job.options.limits);
            let queries = batch.work().0.iter_mut().map(std::mem::take).collect();
            let finish = Box::new(|outcomes| _ = sender.send((batch, outcomes)));
            shared.passes.push(ticket, Pass { model, queries, wanted, finish });
        };
        (send, receiver)
    }

    fn reply<R: Recipient>(
        &self,
        slice: Range<usize>,
        (mut batch, outcomes): (Batch, Outcomes),
        wanted: Wanted,
        recipient: &mut R,
    ) -> Result<(), R::Error> {
        let (features, outputs) = batch.work();
        for (features, outcome) in features.iter_mut().zip(outcomes?) {
            outputs.push(outcome.output(), wanted);
            *features = outcome.features;
        }
        let (classifier, queries) = (&self.host.classifier, &self.queries[slice]);
        batch.report(classifier.manifest(), |index, assessment| {
            classifier.hand_over(queries[index].as_ref(), assessment, &self.options, recipient)
        })
    }
}
