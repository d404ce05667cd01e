//! One request, from its checks to its last reply.

use std::ops::Deref;

use intent_classifier::{Answer, Options, QueryError, Recipient};

use super::{Limits, Outputs, ReplyWriter, Request, ServedModel, ServiceError};
use crate::capture::Watch;

/// It borrows its model, until it must move to a worker.
pub struct Job<Model, W> {
    model: Model,
    is_bulk: bool,
    outputs: Outputs,
    values: ValueCount,
    answered: usize,
    writer: W,
    pub watch: Option<Box<Watch>>,
}

/// The output values of a request, held to its limit.
struct ValueCount {
    count: usize,
    limit: usize,
}

impl<Model: Deref<Target = ServedModel>, W: ReplyWriter> Job<Model, W> {
    /// Refuses all that can be refused without reading the queries' text.
    pub fn new(
        model: Model,
        request: &Request<'_>,
        limits: &Limits,
    ) -> Result<(Self, Options), ServiceError> {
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
        let outputs = request.outputs;
        let values_per_reply = values_per_reply(&model, outputs, &options);
        let mut values = ValueCount { count: 0, limit: limits.max_output_values };
        values.add(queries.len().saturating_mul(values_per_reply))?;
        let writer = W::new(&model, &request.queries, values.count);
        Ok((Self { model, is_bulk, outputs, values, answered: 0, writer, watch: None }, options))
    }

    /// `model` is another handle to the same one.
    pub fn holding<Handle>(self, model: Handle) -> Job<Handle, W> {
        let Self { is_bulk, outputs, values, answered, writer, watch, .. } = self;
        Job { model, is_bulk, outputs, values, answered, writer, watch }
    }

    pub fn into_writer(self) -> W {
        self.writer
    }
}

impl<Model: Deref<Target = ServedModel>, W: ReplyWriter> Recipient for Job<Model, W> {
    type Error = ServiceError;

    fn receive(&mut self, answer: Result<Answer<'_>, QueryError>) -> Result<(), ServiceError> {
        let index = self.is_bulk.then_some(self.answered);
        let Answer { reply, features, assessment } =
            answer.map_err(|cause| ServiceError::Query { index, cause })?;
        // Unlike scored labels, these cannot be counted before the model has run.
        let labels = reply.labels.as_ref().map_or(0, Vec::len);
        self.values.add(labels + reply.tokens.as_ref().map_or(0, Vec::len))?;
        self.model.metrics.record_query(features);
        if self.outputs.decision {
            self.model.metrics.record_reply(&reply);
        }
        if let Some(watch) = &self.watch {
            watch.note(self.answered, &self.model, reply.reason);
        }
        self.writer.push(&self.model, &reply);
        if let Some(assessment) = assessment {
            if self.outputs.probabilities {
                self.writer.push_probabilities(assessment.probabilities);
            }
            if self.outputs.embedding {
                self.writer.push_query_vector(assessment.query_vector);
            }
        }
        self.answered += 1;
        Ok(())
    }

    fn needs_assessments(&self) -> bool {
        self.outputs.probabilities || self.outputs.embedding
    }
}

fn values_per_reply(model: &ServedModel, outputs: Outputs, options: &Options) -> usize {
    let classifier = model.loaded.classifier_for(1);
    let scored = if outputs.decision { classifier.scored_labels(options) } else { 0 };
    let probabilities = if outputs.probabilities { model.labels().len() } else { 0 };
    scored + probabilities + if outputs.embedding { classifier.query_width() } else { 0 }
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
