//! `ClassifyStream`. Each message is a request of its own in the limits, the metrics and the log.

use std::sync::Arc;

use axum::body::{Body, Bytes};
use axum::http::{HeaderMap, StatusCode};
use futures_util::{StreamExt, stream};
use intent_proto::v1::classify_stream_response::Outcome;
use intent_proto::v1::{ClassifyStreamResponse, Error};
use tokio::task::JoinSet;

use super::reply::{self, Encoded};
use super::{Deadline, GrpcError, Messages, decode, intents};
use crate::http::{Api, Area};
use crate::service::{Protocol, Reservation, ServiceError};

/// How many messages are worked on at once, so that one stream can fill a GPU's small batches.
const READ_AHEAD: usize = 8;

pub fn classify(
    api: &'static Api,
    headers: HeaderMap,
    messages: Messages,
    deadline: Deadline,
) -> Body {
    let requests = stream::unfold(Some(messages), async |messages| {
        let mut messages = messages?;
        let request = tokio::select! {
            biased;
            () = api.service.health.draining() => Err(GrpcError::Stopping),
            request = messages.next() => request.transpose()?,
        };
        let rest = request.is_ok().then_some(messages);
        Some((request, rest))
    });
    let headers = Arc::new(headers);
    let responses = requests.map(move |request| {
        // As a task, so that it gives up its place in the queue even while the client is not
        // reading. Unlike a bare handle, the set ends the task when it is dropped.
        let mut task = JoinSet::new();
        task.spawn(answer(api, headers.clone(), request));
        async move {
            task.join_next().await.and_then(Result::ok).ok_or(ServiceError::WorkerFailed)?
        }
    });
    reply::streaming(responses.buffered(READ_AHEAD), deadline)
}

/// Fails only if the stream can be read no further.
async fn answer(
    api: &'static Api,
    headers: Arc<HeaderMap>,
    request: Result<(Bytes, Reservation<'static>), GrpcError>,
) -> Result<Encoded, GrpcError> {
    let begin = || api.begin(Protocol::Grpc, Area::Classify, &headers);
    let (encoded, _reservation) = request.inspect_err(|error| {
        if !matches!(error, GrpcError::Stopping) {
            error.failure().conclude(begin());
        }
    })?;
    let mut call = begin();
    let response = async {
        let request = decode::flat(api.service, &call, encoded).await?;
        intents::classify(api.service, &mut call, request).await
    };
    let outcome = match response.await {
        Ok(response) => {
            call.conclude(StatusCode::OK.as_u16(), None);
            Outcome::Response(response)
        }
        Err(error) => {
            let failure = error.failure();
            failure.conclude(call);
            Outcome::Error(Error { code: failure.code.into(), message: failure.message })
        }
    };
    Ok(Encoded::new(&ClassifyStreamResponse { outcome: Some(outcome) }))
}
