//! Vectors as text: a word and its numbers on each line, with or without a header.

use std::borrow::Cow;

use super::{Header, WordVectors};
use crate::error::{Fault, Problem};
use crate::input::{self, Stream};
use crate::lines::Lines;

pub(super) fn read(stream: Stream, wanted: &dyn Fn(&str) -> bool) -> Result<WordVectors, Fault> {
    let mut lines = Lines::new(input::decode(stream));
    let (mut vectors, mut header) = (None, None);
    let (mut words, mut last_line) = (0, 0);
    while let Some((number, line)) = lines.next_line()? {
        let line = line.trim_ascii_end();
        if line.is_empty() {
            continue;
        }
        last_line = number;
        let line = match str::from_utf8(line) {
            Ok(line) => line,
            // word2vec, which writes a header, cuts long words in the middle of a character.
            Err(_) if header.is_some() => {
                words += 1;
                continue;
            }
            Err(_) => return Err(Problem::NotUtf8.at(number)),
        };
        let vectors = match &mut vectors {
            Some(vectors) => vectors,
            None => {
                header = Header::parse(line);
                if let Some(header) = header {
                    vectors = Some(WordVectors::new(header.dimension));
                    continue;
                }
                vectors.insert(WordVectors::new(
                    dimension_of(line).ok_or(Problem::NotVectors.at(number))?,
                ))
            }
        };
        add_line(vectors, line, wanted).map_err(|problem| problem.at(number))?;
        words += 1;
    }
    if let Some(header) = header {
        header.check_count(words).map_err(|problem| problem.at(last_line))?;
    }
    Ok(vectors.ok_or(Problem::NoRows)?)
}

/// How many numbers end the line. The first field is a word, even if it looks like a number.
fn dimension_of(line: &str) -> Option<usize> {
    let fields: Vec<_> = line.split_ascii_whitespace().skip(1).collect();
    Some(fields.iter().rev().take_while(|field| is_number(field)).count())
        .filter(|&count| count > 0)
}

fn add_line(
    vectors: &mut WordVectors,
    line: &str,
    wanted: &dyn Fn(&str) -> bool,
) -> Result<(), Problem> {
    let expected = vectors.dimension;
    let word = word_of(line, expected)?;
    let Some(vector) = vectors.place_for(&word, wanted) else {
        return Ok(());
    };
    let mut fields = line.split_ascii_whitespace();
    for value in vector.iter_mut().rev() {
        let field = fields.next_back().unwrap_or_default();
        let number = field.parse().ok().filter(|number: &f32| number.is_finite());
        *value = number.ok_or_else(|| Problem::NotFinite(field.to_owned()))?;
    }
    Ok(())
}

/// What comes before the last `dimension` fields.
fn word_of(line: &str, dimension: usize) -> Result<Cow<'_, str>, Problem> {
    // Nearly every line has one space before each number, and counting those vectorises.
    if line.bytes().filter(|&byte| byte == b' ').count() == dimension
        && !line.contains("  ")
        && let Some((word, _)) = line.split_once(' ')
    {
        return Ok(word.into());
    }
    let fields: Vec<_> = line.split_ascii_whitespace().collect();
    match &fields[..fields.len().saturating_sub(dimension)] {
        [word] => Ok((*word).into()),
        // GloVe 840B has words such as ". . ."; a number there is one value too many.
        words @ [.., last] if !is_number(last) => Ok(words.join(" ").into()),
        _ => Err(Problem::Dimension { found: fields.len() - 1, expected: dimension }),
    }
}

fn is_number(field: &str) -> bool {
    field.parse::<f32>().is_ok()
}
