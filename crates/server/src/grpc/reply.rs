//! A call's body: its messages, and then its status.

use std::convert::Infallible;

use axum::body::{Body, Bytes};
use axum::http::{HeaderMap, HeaderValue};
use futures_util::{Stream, StreamExt, stream};
use http_body_util::StreamBody;
use hyper::body::Frame;
use prost::Message;
use tonic::Status;

use super::messages::PREFIX_BYTES;
use super::{Deadline, GrpcError};

/// One message, which may be written in parts.
pub struct Encoded(Vec<u8>);

impl Encoded {
    pub fn new(message: &impl Message) -> Self {
        let mut encoded = Self(vec![0; PREFIX_BYTES]);
        encoded.merge(message);
        encoded
    }

    /// The items of `part`'s lists come after those already written.
    pub fn merge(&mut self, part: &impl Message) {
        self.0.reserve(part.encoded_len());
        part.encode(&mut self.0).expect("a Vec takes any write");
    }

    pub fn into_body(self) -> Body {
        let frames = [self.into_frame(), trailers(None)];
        Body::new(StreamBody::new(stream::iter(frames.map(Ok::<_, Infallible>))))
    }

    fn into_frame(mut self) -> Frame<Bytes> {
        let length = (self.0.len() - PREFIX_BYTES) as u32;
        self.0[1..PREFIX_BYTES].copy_from_slice(&length.to_be_bytes());
        Frame::data(self.0.into())
    }
}

pub fn unary(message: &impl Message) -> Body {
    Encoded::new(message).into_body()
}

/// Asks for a message only when the client has room for it. The first error ends the call.
pub fn streaming(
    messages: impl Stream<Item = Result<Encoded, GrpcError>> + Send + 'static,
    deadline: Deadline,
) -> Body {
    let frames = stream::unfold(Some(messages.boxed()), move |messages| async move {
        let mut messages = messages?;
        Some(match deadline.bound(async { messages.next().await.transpose() }).await {
            Ok(Some(message)) => (message.into_frame(), Some(messages)),
            end => (trailers(end.err()), None),
        })
    });
    Body::new(StreamBody::new(frames.map(Ok::<_, Infallible>)))
}

fn trailers(error: Option<GrpcError>) -> Frame<Bytes> {
    let ok = (Status::GRPC_STATUS, HeaderValue::from_static("0"));
    let mut trailers = HeaderMap::from_iter([ok]);
    if let Some(error) = error {
        // It fails only for a status with details.
        _ = error.status().add_header(&mut trailers);
    }
    Frame::trailers(trailers)
}
