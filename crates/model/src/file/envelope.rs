//! What wraps the manifest: the format version and the checksum.

use std::collections::HashMap;
use std::ops::Range;

use safetensors::SafeTensors;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::FORMAT_VERSION;
use super::tensors::Tensors;
use crate::{AnyManifest, ModelError};

const METADATA_KEY: &str = "intentd";

/// Stands in the checksum's place while the checksum is computed.
const BLANK_CHECKSUM: &str = "0000000000000000000000000000000000000000000000000000000000000000";

/// The one field that every format version will have.
#[derive(Deserialize)]
struct Versioned {
    format_version: u64,
}

#[derive(Serialize, Deserialize)]
struct Envelope<M> {
    format_version: u64,
    checksum: String,
    manifest: M,
}

pub fn seal(manifest: &AnyManifest, tensors: Tensors<'_>) -> Result<Vec<u8>, ModelError> {
    let envelope =
        Envelope { format_version: FORMAT_VERSION, checksum: BLANK_CHECKSUM.into(), manifest };
    let metadata = HashMap::from([(METADATA_KEY.into(), serde_json::to_string(&envelope)?)]);
    let mut bytes = safetensors::serialize(tensors, Some(metadata))?;
    let place = find(&bytes, BLANK_CHECKSUM)?;
    let checksum = checksum(&bytes, place.clone());
    bytes[place].copy_from_slice(checksum.as_bytes());
    Ok(bytes)
}

/// Checks the version, then the checksum, and only then reads the manifest.
pub fn open(bytes: &[u8]) -> Result<AnyManifest, ModelError> {
    let (_, header) = SafeTensors::read_metadata(bytes)?;
    let json = header.metadata().as_ref().and_then(|metadata| metadata.get(METADATA_KEY));
    let json = json.ok_or(ModelError::Foreign)?;

    let Versioned { format_version } = serde_json::from_str(json)?;
    if format_version != FORMAT_VERSION {
        return Err(ModelError::FormatVersion(format_version));
    }
    let envelope: Envelope<&serde_json::value::RawValue> = serde_json::from_str(json)?;
    if checksum(bytes, find(bytes, &envelope.checksum)?) != envelope.checksum {
        return Err(ModelError::Checksum);
    }
    Ok(serde_json::from_str(envelope.manifest.get())?)
}

fn find(bytes: &[u8], checksum: &str) -> Result<Range<usize>, ModelError> {
    let start = memchr::memmem::find(bytes, checksum.as_bytes()).ok_or(ModelError::Checksum)?;
    Ok(start..start + checksum.len())
}

/// SHA-256 of the whole file, with the checksum's own digits read as zeros.
fn checksum(bytes: &[u8], place: Range<usize>) -> String {
    let hash = Sha256::new()
        .chain_update(&bytes[..place.start])
        .chain_update(BLANK_CHECKSUM)
        .chain_update(&bytes[place.end..]);
    hex::encode(hash.finalize())
}
