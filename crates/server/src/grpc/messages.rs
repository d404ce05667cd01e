//! Reads a call's messages, within the limits that an HTTP body has. tonic's reader would set
//! aside whatever length a client announced, and knows nothing of all requests' shared memory.

use std::time::Instant;

use axum::body::Bytes;
use http_body_util::BodyExt;
use hyper::body::Incoming;
use prost::Message;

use super::{GrpcError, decode};
use crate::http::HttpError;
use crate::http::body::SMALL_BYTES;
use crate::service::{Call, Reservation, Service, before};

/// A byte that says whether the message is compressed, and then its length in four.
pub const PREFIX_BYTES: usize = 5;

pub struct Messages {
    service: &'static Service,
    body: Incoming,
    unread: Bytes,
    /// For the only message, until the call ends.
    held: Option<Reservation<'static>>,
}

impl Messages {
    pub fn new(service: &'static Service, body: Incoming) -> Self {
        Self { service, body, unread: Bytes::new(), held: None }
    }

    /// For a method that takes one message, which has no lists within lists.
    pub async fn only<M: Message + Default + 'static>(
        &mut self,
        call: &Call<'_>,
    ) -> Result<M, GrpcError> {
        let encoded = self.only_encoded(call).await?;
        decode::flat(self.service, call, encoded).await
    }

    pub async fn only_encoded(&mut self, call: &Call<'_>) -> Result<Bytes, GrpcError> {
        let service = self.service;
        let (message, reservation) = in_time(service, call.started, async {
            let message = self.next().await?.ok_or(GrpcError::NotOneMessage)?;
            if self.has_more().await? { Err(GrpcError::NotOneMessage) } else { Ok(message) }
        })
        .await?;
        self.held = Some(reservation);
        Ok(message)
    }

    /// Waits for as long as it takes for a message to begin. Keep the reservation for as long as
    /// the message, or what is decoded from it.
    pub async fn next(&mut self) -> Result<Option<(Bytes, Reservation<'static>)>, GrpcError> {
        if !self.has_more().await? {
            return Ok(None);
        }
        in_time(self.service, Instant::now(), self.read()).await.map(Some)
    }

    async fn read(&mut self) -> Result<(Bytes, Reservation<'static>), GrpcError> {
        let mut reservation = self.service.buffers.reservation();
        let [0, a, b, c, d] = *self.take(PREFIX_BYTES, &mut reservation).await? else {
            return Err(GrpcError::Compressed);
        };
        let length = u32::from_be_bytes([a, b, c, d]) as usize;
        let limit = self.service.limits.max_body_bytes;
        if length > limit {
            return Err(HttpError::BodyTooLarge { limit }.into());
        }
        Ok((self.take(length, &mut reservation).await?, reservation))
    }

    async fn take(
        &mut self,
        length: usize,
        reservation: &mut Reservation<'_>,
    ) -> Result<Bytes, HttpError> {
        // Nearly every message arrives in one piece, which need not be copied.
        if length <= self.unread.len().min(SMALL_BYTES) {
            return Ok(self.unread.split_to(length));
        }
        let mut whole = Vec::new();
        while whole.len() < length {
            if !self.has_more().await? {
                return Err(HttpError::BrokenBody);
            }
            let piece = self.unread.split_to(self.unread.len().min(length - whole.len()));
            if whole.len() + piece.len() > SMALL_BYTES {
                reservation.grow(piece.len())?;
            }
            whole.extend_from_slice(&piece);
        }
        Ok(whole.into())
    }

    async fn has_more(&mut self) -> Result<bool, HttpError> {
        while self.unread.is_empty() {
            let Some(frame) = self.body.frame().await else {
                return Ok(false);
            };
            self.unread = frame.map_err(|_| HttpError::BrokenBody)?.into_data().unwrap_or_default();
        }
        Ok(true)
    }
}

async fn in_time<T>(
    service: &Service,
    started: Instant,
    reading: impl Future<Output = Result<T, GrpcError>>,
) -> Result<T, GrpcError> {
    let timeout = service.limits.client_timeout;
    before(started + timeout, reading).await.ok_or(HttpError::SlowBody { timeout })?
}
