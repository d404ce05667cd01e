//! The input tensor. No length or shape is believed until the bytes that it speaks of are there.

use super::{BYTES, TensorError};
use crate::service::ServiceError;

pub const NAME: &str = "text";

/// How many queries an input says that it has, which is at most `limit`.
pub fn count(
    name: &str,
    datatype: &str,
    shape: &[i64],
    limit: usize,
) -> Result<usize, TensorError> {
    if name != NAME {
        return Err(TensorError::UnknownInput(name.into()));
    }
    if datatype != BYTES {
        return Err(TensorError::Datatype(datatype.into()));
    }
    match *shape {
        [rows] | [rows, 1] if rows > limit as i64 => {
            Err(ServiceError::TooManyQueries { limit }.into())
        }
        [rows] | [rows, 1] => rows.try_into().map_err(|_| TensorError::Shape),
        _ => Err(TensorError::Shape),
    }
}

/// Each query is a little-endian 32-bit length, and then that many bytes.
pub fn from_raw(mut raw: &[u8], expected: usize) -> Result<Vec<String>, TensorError> {
    let mut queries = Vec::new();
    while !raw.is_empty() {
        let index = queries.len();
        if index == expected {
            return Err(TensorError::TooMany { expected });
        }
        let element = raw
            .split_first_chunk()
            .and_then(|(length, rest)| rest.split_at_checked(u32::from_le_bytes(*length) as usize));
        let (query, rest) = element.ok_or(TensorError::Truncated { index })?;
        queries.push(str::from_utf8(query).map_err(|_| TensorError::NotText { index })?.into());
        raw = rest;
    }
    counted(queries, expected)
}

pub fn from_elements(elements: Vec<Vec<u8>>, expected: usize) -> Result<Vec<String>, TensorError> {
    let text =
        |(index, bytes)| String::from_utf8(bytes).map_err(|_| TensorError::NotText { index });
    counted(elements.into_iter().enumerate().map(text).collect::<Result<_, _>>()?, expected)
}

pub fn counted(queries: Vec<String>, expected: usize) -> Result<Vec<String>, TensorError> {
    match queries.len() {
        found if found < expected => Err(TensorError::TooFew { expected, found }),
        found if found > expected => Err(TensorError::TooMany { expected }),
        _ => Ok(queries),
    }
}
