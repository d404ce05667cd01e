//! One request, from its checks to its last reply. It can pause between queries and go on
//! from another thread.

use std::borrow::Cow;
use std::time::Duration;

use intent_classifier::{Options, QueryError};
use intent_model::Labels;

use super::{Limits, ReplyWriter, Request, ServedModel, ServiceError};

/// A rough upper estimate of the time to rank and encode one scored label.
const NANOS_PER_VALUE: u64 = 150;

pub struct Job<W> {
    options: Options,
    is_bulk: bool,
    /// What each reply costs beyond running the model.
    reply_cost: Duration,
    values: ValueCount,
    answered: usize,
    writer: W,
}

/// The output values of a request, held to its limit.
struct ValueCount {
    count: usize,
    limit: usize,
}

impl<W: ReplyWriter> Job<W> {
    /// Refuses all that can be refused without reading the queries' text.
    pub fn new(
        model: &ServedModel,
        request: &Request<'_>,
        limits: &Limits,
    ) -> Result<Self, ServiceError> {
        let (queries, is_bulk) = (request.queries.as_slice(), request.queries.is_bulk());
        if request.threshold.is_some_and(|threshold| !(0.0..=1.0).contains(&threshold)) {
            return Err(ServiceError::InvalidThreshold);
        }
        if queries.len() > limits.max_queries {
            return Err(ServiceError::TooManyQueries { limit: limits.max_queries });
        }
        let limit = limits.max_query_bytes;
        if let Some(index) = queries.iter().position(|query| query.len() > limit) {
            let cause = QueryError::TooManyBytes { bytes: queries[index].len(), limit };
            return Err(ServiceError::Query { index: is_bulk.then_some(index), cause });
        }

        let options = Options {
            top_k: request.top_k.unwrap_or(Options::DEFAULT.top_k),
            threshold: request.threshold,
            explain: request.explain,
            limits: limits.of_a_query(),
        };
        let values_per_reply = scored_labels(&model.classifier.manifest().labels, options.top_k);
        let mut values = ValueCount { count: 0, limit: limits.max_output_values };
        values.add(queries.len().saturating_mul(values_per_reply))?;
        Ok(Self {
            options,
            is_bulk,
            reply_cost: Duration::from_nanos(NANOS_PER_VALUE * values_per_reply as u64),
            writer: W::new(model, &request.queries, values.count),
            values,
            answered: 0,
        })
    }

    pub fn answered(&self) -> usize {
        self.answered
    }

    /// How many of `queries`, from the first, should take no longer than `budget`.
    pub fn count_within(
        &self,
        budget: Duration,
        model: &ServedModel,
        queries: &[Cow<'_, str>],
    ) -> usize {
        let mut cost = Duration::ZERO;
        let affordable = queries.iter().take_while(|query| {
            cost += model.classifier.estimated_cost(query, &self.options) + self.reply_cost;
            cost <= budget
        });
        affordable.count()
    }

    /// `queries` must be the request's next unanswered ones.
    pub fn answer(
        &mut self,
        model: &ServedModel,
        queries: &[Cow<'_, str>],
    ) -> Result<(), ServiceError> {
        let texts = queries.iter().map(Cow::as_ref);
        model.classifier.classify_each(texts, &self.options, |reply| {
            let index = self.is_bulk.then_some(self.answered);
            let reply = reply.map_err(|cause| ServiceError::Query { index, cause })?;
            // Unlike scored labels, these cannot be counted before the model has run.
            let labels = reply.labels.as_ref().map_or(0, Vec::len);
            self.values.add(labels + reply.tokens.as_ref().map_or(0, Vec::len))?;
            model.metrics.record_reply(&reply);
            self.writer.push(model, &reply);
            self.answered += 1;
            Ok::<_, ServiceError>(())
        })?;
        model.record_batch(queries);
        Ok(())
    }

    pub fn into_writer(self) -> W {
        self.writer
    }
}

impl ValueCount {
    fn add(&mut self, values: usize) -> Result<(), ServiceError> {
        self.count = self.count.saturating_add(values);
        if self.count > self.limit {
            return Err(ServiceError::TooManyValues { limit: self.limit });
        }
        Ok(())
    }
}

/// How many intents and parents a reply lists.
fn scored_labels(labels: &Labels, top_k: usize) -> usize {
    let listed = |known: usize| if top_k == 0 { known } else { known.min(top_k) };
    let parents = labels.taxonomy.as_ref().map_or(0, |taxonomy| taxonomy.parents.len());
    listed(labels.names.len()) + listed(parents)
}
