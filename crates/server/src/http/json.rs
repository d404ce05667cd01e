//! Replies as JSON, each written once, straight into the response's buffer.

use axum::body::Body;
use axum::http::HeaderValue;
use axum::http::header::CONTENT_TYPE;
use axum::response::Response;
use intent_classifier::{FromModel, Reply};
use schemars::JsonSchema;
use serde::Serialize;

use crate::service::{Queries, ReplyWriter, ServedModel};

/// Sizes that spare the buffer from growing, for names of ordinary length.
const BYTES_PER_RESPONSE: usize = 64;
const BYTES_PER_REPLY: usize = 80;
const BYTES_PER_VALUE: usize = 64;

const END_OF_RESULTS: &[u8] = b"]}";

pub struct JsonReplies {
    buffer: Vec<u8>,
    is_bulk: bool,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "{Row}List")]
pub struct Results<'a, Row> {
    /// One for each query, in order.
    pub results: &'a [Row],
}

impl ReplyWriter for JsonReplies {
    fn new(model: &ServedModel, queries: &Queries<'_>, values: usize) -> Self {
        let replies = queries.as_slice().len();
        let size = BYTES_PER_RESPONSE + replies * BYTES_PER_REPLY + values * BYTES_PER_VALUE;
        let mut buffer = Vec::with_capacity(size);
        if queries.is_bulk() {
            // An answer with no rows, reopened so that rows can follow.
            append(&mut buffer, &from_model(model, Results::<Reply> { results: &[] }));
            buffer.truncate(buffer.len() - END_OF_RESULTS.len());
        }
        Self { buffer, is_bulk: queries.is_bulk() }
    }

    fn push(&mut self, model: &ServedModel, reply: &Reply<'_>) {
        if !self.is_bulk {
            return append(&mut self.buffer, &from_model(model, reply));
        }
        if !self.buffer.ends_with(b"[") {
            self.buffer.push(b',');
        }
        append(&mut self.buffer, reply);
    }
}

impl JsonReplies {
    pub fn into_response(mut self) -> Response {
        if self.is_bulk {
            self.buffer.extend_from_slice(END_OF_RESULTS);
        }
        labelled_as_json(self.buffer)
    }
}

pub fn response(value: &impl Serialize) -> Response {
    let mut buffer = Vec::new();
    append(&mut buffer, value);
    labelled_as_json(buffer)
}

pub fn from_model<Answer>(model: &ServedModel, answer: Answer) -> FromModel<'_, Answer> {
    FromModel { model: &model.name, version: model.version, answer }
}

pub fn append(buffer: &mut Vec<u8>, value: &impl Serialize) {
    serde_json::to_writer(buffer, value).expect("every key is a string, and a Vec takes any write");
}

fn labelled_as_json(mut buffer: Vec<u8>) -> Response {
    // Keeps a shell's prompt off the end of the reply.
    buffer.push(b'\n');
    let mut response = Response::new(Body::from(buffer));
    let json = const { HeaderValue::from_static("application/json") };
    response.headers_mut().insert(CONTENT_TYPE, json);
    response
}
