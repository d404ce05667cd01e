//! What an adapter gives the service, and how it gets the answers back.

use std::borrow::Cow;
use std::slice;
use std::time::Duration;

use intent_classifier::Reply;

use super::ServedModel;

/// Borrows from the bytes that it was read from, until it must move to a worker.
pub struct Request<'a> {
    pub queries: Queries<'a>,
    pub model: Option<Cow<'a, str>>,
    pub version: Option<u64>,
    /// Requests with the same key all go to the canary, or none do.
    pub key: Option<Cow<'a, str>>,
    pub top_k: Option<usize>,
    pub threshold: Option<f32>,
    pub explain: bool,
    pub outputs: Outputs,
    /// The caller's own time-out, which can only shorten the server's.
    pub timeout: Option<Duration>,
}

/// What a request wants of each query.
#[derive(Clone, Copy)]
pub struct Outputs {
    /// Without it, the answers are neither counted as intents nor compared with a shadow's.
    pub decision: bool,
    pub probabilities: bool,
    pub embedding: bool,
}

pub enum Queries<'a> {
    One(Cow<'a, str>),
    Bulk(Vec<Cow<'a, str>>),
}

/// Encodes replies as they are made, on the thread that made them. No list of replies is ever
/// built, and a long answer is encoded off the threads that serve connections.
pub trait ReplyWriter: Send + 'static {
    /// `values` is how many scored labels to expect over all replies, for sizing a buffer.
    fn new(model: &ServedModel, queries: &Queries<'_>, values: usize) -> Self;

    /// Called once for each query, in order.
    fn push(&mut self, model: &ServedModel, reply: &Reply<'_>);

    /// Follows each `push`, if the request's [`Outputs`] ask for it. Empty for a blank query.
    fn push_probabilities(&mut self, _: &[f32]) {}

    /// Likewise.
    fn push_query_vector(&mut self, _: &[f32]) {}
}

impl Outputs {
    pub const DECISION: Self = Self { decision: true, probabilities: false, embedding: false };
    pub const EMBEDDING: Self = Self { decision: false, probabilities: false, embedding: true };
}

impl<'a> Request<'a> {
    /// With every default.
    pub fn new(queries: Queries<'a>) -> Self {
        Self {
            queries,
            model: None,
            version: None,
            key: None,
            top_k: None,
            threshold: None,
            explain: false,
            outputs: Outputs::DECISION,
            timeout: None,
        }
    }

    pub fn into_owned(self) -> Request<'static> {
        let Self { queries, model, version, key, top_k, threshold, explain, outputs, timeout } =
            self;
        let (queries, model, key) = (queries.into_owned(), model.map(owned), key.map(owned));
        Request { queries, model, version, key, top_k, threshold, explain, outputs, timeout }
    }
}

impl<'a> Queries<'a> {
    pub fn as_slice(&self) -> &[Cow<'a, str>] {
        match self {
            Self::One(query) => slice::from_ref(query),
            Self::Bulk(queries) => queries,
        }
    }

    pub fn is_bulk(&self) -> bool {
        matches!(self, Self::Bulk(_))
    }

    pub fn into_strings(self) -> Vec<String> {
        match self {
            Self::One(query) => vec![query.into()],
            Self::Bulk(queries) => queries.into_iter().map(Cow::into_owned).collect(),
        }
    }

    fn into_owned(self) -> Queries<'static> {
        match self {
            Self::One(query) => Queries::One(owned(query)),
            Self::Bulk(queries) => Queries::Bulk(queries.into_iter().map(owned).collect()),
        }
    }
}

impl From<Vec<String>> for Queries<'_> {
    fn from(queries: Vec<String>) -> Self {
        Self::Bulk(queries.into_iter().map(Cow::from).collect())
    }
}

fn owned(text: Cow<'_, str>) -> Cow<'static, str> {
    text.into_owned().into()
}
