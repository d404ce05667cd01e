//! Reads a request's body, within the limits on its size, its time and all bodies' memory.

use std::time::{Duration, Instant};

use axum::body::{Bytes, HttpBody};
use http_body_util::BodyExt;
use hyper::body::Incoming;

use super::HttpError;
use crate::service::{Reservation, Service, before};

/// A body up to this size parses in tens of microseconds, and is never shed. A longer one counts
/// towards `--max-buffered-bytes`, and is parsed on a worker.
pub const SMALL_BYTES: usize = 16 * 1024;

/// How long the rest of a refused body is read and thrown away.
const LINGER: Duration = Duration::from_secs(2);

/// Keep the reservation for as long as the body, or what is parsed from it.
pub async fn read(
    service: &Service,
    started: Instant,
    mut body: Incoming,
) -> Result<(Bytes, Reservation<'_>), HttpError> {
    let (limit, timeout) = (service.limits.max_body_bytes, service.limits.client_timeout);
    let mut reservation = service.buffers.reservation();
    match before(started + timeout, gather(&mut body, limit, &mut reservation)).await {
        Some(Ok(whole)) => Ok((whole, reservation)),
        Some(Err(refusal)) => {
            discard(body);
            Err(refusal)
        }
        None => Err(HttpError::SlowBody { timeout }),
    }
}

/// Refuses a body as soon as it is known to be too long: by its `Content-Length` before reading
/// any of it, or else at the chunk that passes the limit.
async fn gather(
    body: &mut Incoming,
    limit: usize,
    reservation: &mut Reservation<'_>,
) -> Result<Bytes, HttpError> {
    if body.size_hint().lower() > limit as u64 {
        return Err(HttpError::BodyTooLarge { limit });
    }
    let mut whole = Vec::new();
    while let Some(frame) = body.frame().await {
        let chunk = frame.map_err(|_| HttpError::BrokenBody)?.into_data().unwrap_or_default();
        let length = whole.len() + chunk.len();
        if length > limit {
            return Err(HttpError::BodyTooLarge { limit });
        }
        if length > SMALL_BYTES {
            reservation.grow(chunk.len())?;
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
pub fn discard(mut body: Incoming) {
    if !body.is_end_stream() {
        let discard = async move { while body.frame().await.is_some_and(|frame| frame.is_ok()) {} };
        tokio::spawn(tokio::time::timeout(LINGER, discard));
    }
}
