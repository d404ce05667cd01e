//! Opens a path or a pipe, and turns its bytes into text. Nothing here seeks.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use crate::error::{Fault, Problem};

pub(crate) type Stream = Box<dyn Read + Send>;

const GZIP_MAGIC: &[u8] = b"\x1f\x8b";
pub(crate) const ZIP_MAGIC: &[u8] = b"PK\x03\x04";

pub(crate) fn is_standard_input(path: &Path) -> bool {
    path == Path::new("-")
}

pub(crate) fn open(path: &Path) -> io::Result<Stream> {
    if is_standard_input(path) {
        Ok(Box::new(io::stdin()))
    } else {
        Ok(Box::new(File::open(path)?))
    }
}

/// Reads a UTF-16 stream as UTF-8, and drops a byte-order mark. UTF-8 passes through unchecked, so
/// that the caller can name the line of a bad byte.
pub(crate) fn decode(stream: impl Read + Send + 'static) -> Stream {
    Box::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(stream))
}

/// A file's content, gunzipped if need be, with a copy of its first bytes to recognise it by.
pub(crate) struct Input {
    pub head: Vec<u8>,
    /// All of the content, `head` included.
    pub stream: Stream,
}

impl Input {
    const HEAD_BYTES: u64 = 1024;

    pub fn open(path: &Path) -> io::Result<Self> {
        let input = Self::peek(open(path)?)?;
        if input.head.starts_with(GZIP_MAGIC) {
            Self::peek(Box::new(MultiGzDecoder::new(input.stream)))
        } else {
            Ok(input)
        }
    }

    fn peek(mut stream: Stream) -> io::Result<Self> {
        let mut head = Vec::new();
        stream.by_ref().take(Self::HEAD_BYTES).read_to_end(&mut head)?;
        let stream = Box::new(Cursor::new(head.clone()).chain(stream));
        Ok(Self { head, stream })
    }

    pub fn into_bytes(self) -> io::Result<Vec<u8>> {
        read_all(self.stream)
    }

    /// See [`decode`].
    pub fn into_decoded_bytes(self) -> io::Result<Vec<u8>> {
        read_all(decode(self.stream))
    }

    pub fn into_text(self) -> Result<String, Fault> {
        text_of(self.into_decoded_bytes()?)
    }
}

pub(crate) fn text_of(bytes: Vec<u8>) -> Result<String, Fault> {
    String::from_utf8(bytes).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        Problem::NotUtf8.at(1 + count_line_breaks(valid))
    })
}

fn read_all(mut stream: Stream) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    stream.read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub(crate) fn count_line_breaks(bytes: &[u8]) -> u64 {
    bytes.iter().filter(|&&byte| byte == b'\n').count() as u64
}
