//! Reads a request's body, up to a limit.

use std::time::Duration;

use axum::body::{Body, Bytes, HttpBody};
use http_body_util::BodyExt;

use super::HttpError;

/// How long the rest of a refused body is read and thrown away.
const LINGER: Duration = Duration::from_secs(2);

/// Refuses a body as soon as it is known to be too long: by its `Content-Length` before reading
/// any of it, or else at the chunk that passes the limit.
pub async fn read(mut body: Body, limit: usize) -> Result<Bytes, HttpError> {
    if body.size_hint().lower() > limit as u64 {
        return Err(refuse(body, limit));
    }
    let mut whole = Vec::new();
    while let Some(frame) = body.frame().await {
        let chunk = frame.map_err(|_| HttpError::BrokenBody)?.into_data().unwrap_or_default();
        if whole.len() + chunk.len() > limit {
            return Err(refuse(body, limit));
        }
        // Nearly every body arrives in one piece, which need not be copied.
        if whole.is_empty() && body.is_end_stream() {
            return Ok(chunk);
        }
        whole.extend_from_slice(&chunk);
    }
    Ok(whole.into())
}

/// Closing a socket with unread data resets it, and a client that is still sending would see
/// that instead of the refusal. So the rest is discarded while the refusal goes out.
fn refuse(mut body: Body, limit: usize) -> HttpError {
    let discard = async move { while let Some(Ok(_)) = body.frame().await {} };
    tokio::spawn(tokio::time::timeout(LINGER, discard));
    HttpError::BodyTooLarge { limit }
}
