//! The messages in `proto/`, compiled without `protoc`.
#![forbid(unsafe_code)]

/// `intentd`'s own API.
pub mod v1 {
    include!(concat!(env!("OUT_DIR"), "/intent.v1.rs"));
}

/// The Open Inference Protocol.
pub mod inference {
    include!(concat!(env!("OUT_DIR"), "/inference.rs"));
}

/// Both, as an encoded `FileDescriptorSet`.
pub const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));
