//! The model file. The input is one, whose header length and checksum need not be right.

use intent_model::Model;
use memchr::memmem;
use serde::de::IgnoredAny;
use sha2::{Digest, Sha256};

const LENGTH_BYTES: usize = 8;
const BEFORE_CHECKSUM: &[u8] = br#"\"checksum\":\""#;
const CHECKSUM_DIGITS: usize = 64;

pub fn check(input: &[u8]) {
    if let Ok(model) = Model::from_bytes(&repaired(input).unwrap_or_else(|| input.into())) {
        crate::answers::check(&model);
    }
}

/// The file with the length and checksum that fit its contents.
pub fn repaired(input: &[u8]) -> Option<Vec<u8>> {
    let rest = input.get(LENGTH_BYTES..)?;
    let mut header = serde_json::Deserializer::from_slice(rest).into_iter::<IgnoredAny>();
    header.next()?.ok()?;
    let padding = rest[header.byte_offset()..].iter().take_while(|&&byte| byte == b' ').count();
    let length = (header.byte_offset() + padding) as u64;
    let mut file = [&length.to_le_bytes(), rest].concat();

    let start = memmem::find(&file, BEFORE_CHECKSUM)? + BEFORE_CHECKSUM.len();
    let place = start..start + CHECKSUM_DIGITS;
    file.get_mut(place.clone())?.fill(b'0');
    let checksum = hex::encode(Sha256::digest(&file));
    file[place].copy_from_slice(checksum.as_bytes());
    Some(file)
}
