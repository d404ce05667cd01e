//! word2vec's binary form: a text header, then each word, a space and little-endian floats.

use std::io::{BufRead, BufReader, Read};

use super::{Header, WordVectors};
use crate::error::{Fault, Problem};
use crate::input::Stream;

const VALUE_BYTES: usize = size_of::<f32>();

/// The header, if `head` starts a binary file. The text form has the same header, so what tells
/// them apart is whether the bytes after the first word could be text.
pub(super) fn header(head: &[u8]) -> Option<Header> {
    let (line, rest) = head.split_at(head.iter().position(|&byte| byte == b'\n')?);
    let header = Header::parse(str::from_utf8(line).ok()?)?;
    let values = &rest[rest.iter().position(|&byte| byte == b' ')? + 1..];
    let values = &values[..values.len().min(header.dimension.saturating_mul(VALUE_BYTES))];

    let has_control_bytes =
        values.iter().any(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace());
    let is_invalid = str::from_utf8(values).is_err_and(|error| error.error_len().is_some());
    (has_control_bytes || is_invalid).then_some(header)
}

pub(super) fn read(
    stream: Stream,
    header: Header,
    wanted: &dyn Fn(&str) -> bool,
) -> Result<WordVectors, Fault> {
    let mut reader = BufReader::with_capacity(64 << 10, stream);
    reader.skip_until(b'\n')?;
    let vector_bytes = header.dimension.saturating_mul(VALUE_BYTES);
    let mut vectors = WordVectors::new(header.dimension);
    let (mut word, mut values) = (Vec::new(), Vec::new());
    let mut words = 0;
    loop {
        word.clear();
        values.clear();
        reader.read_until(b' ', &mut word)?;
        // Grows with the bytes that arrive, whatever the header claims.
        reader.by_ref().take(vector_bytes as u64).read_to_end(&mut values)?;
        // The original tool ends each vector with a line break, and gensim does not.
        let word = word.trim_ascii();
        if word.is_empty() && values.is_empty() {
            header.check_count(words)?;
            return Ok(vectors);
        }
        words += 1;
        if values.len() < vector_bytes {
            let cause = "it ends within a vector".to_owned();
            return Err(Problem::Damaged { form: "word2vec binary", cause }.at(words));
        }
        add_word(&mut vectors, word, &values, wanted).map_err(|problem| problem.at(words))?;
    }
}

fn add_word(
    vectors: &mut WordVectors,
    word: &[u8],
    values: &[u8],
    wanted: &dyn Fn(&str) -> bool,
) -> Result<(), Problem> {
    // The original tool cuts long words in the middle of a character. No query has such a word.
    let Some(vector) = str::from_utf8(word).ok().and_then(|word| vectors.place_for(word, wanted))
    else {
        return Ok(());
    };
    for (value, bytes) in vector.iter_mut().zip(values.as_chunks().0) {
        *value = f32::from_le_bytes(*bytes);
        if !value.is_finite() {
            return Err(Problem::NotFinite(value.to_string()));
        }
    }
    Ok(())
}
