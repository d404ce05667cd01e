//! Decodes a message only if what it becomes is of a bounded size. Two bytes on the wire can be an
//! item of a list, which takes tens or hundreds in memory.

use std::iter;

use axum::body::Bytes;
use prost::Message;
use prost::encoding::{DecodeContext, WireType, decode_key, decode_varint, skip_field};

use super::GrpcError;
use crate::http::body::SMALL_BYTES;
use crate::service::{Call, Service, ServiceError};

/// Room for all that a request has besides its queries.
const OTHER_ITEMS: usize = 256;

/// For a message with no lists within lists.
pub async fn flat<M: Message + Default + 'static>(
    service: &Service,
    call: &Call<'_>,
    encoded: Bytes,
) -> Result<M, GrpcError> {
    let (is_long, limit) = (encoded.len() > SMALL_BYTES, service.limits.max_queries);
    let decode = move || bounded(&encoded, fields(&encoded).count(), limit);
    service.on_worker_if(is_long, call, decode).await?
}

/// `items` is how many the message's lists have in all.
pub fn bounded<M: Message + Default>(
    encoded: &[u8],
    items: usize,
    max_queries: usize,
) -> Result<M, GrpcError> {
    if items > max_queries + OTHER_ITEMS {
        return Err(ServiceError::TooManyQueries { limit: max_queries }.into());
    }
    M::decode(encoded).map_err(GrpcError::Malformed)
}

/// Each field's number and, if it has a length, its contents. It stops where decoding would fail.
pub fn fields(mut encoded: &[u8]) -> impl Iterator<Item = (u32, &[u8])> {
    iter::from_fn(move || {
        let (number, wire_type) = (!encoded.is_empty()).then(|| decode_key(&mut encoded))?.ok()?;
        if wire_type == WireType::LengthDelimited {
            let length = decode_varint(&mut encoded).ok()?.try_into().ok()?;
            return Some((number, encoded.split_off(..length)?));
        }
        skip_field(wire_type, number, &mut encoded, DecodeContext::default()).ok()?;
        Some((number, &[][..]))
    })
}
