//! Reads how common words are: a list of their counts, or a corpus to count them in.

use std::iter;
use std::path::Path;

use crate::error::{DataError, Fault, Problem};
use crate::input::{self, Input};
use crate::lines::Lines;
use crate::location::Source;

/// How many lines tell a list from a corpus.
const SAMPLE_LINES: usize = 50;

#[derive(Clone, Copy, PartialEq)]
enum Order {
    WordFirst,
    CountFirst,
}

/// Calls `visit` with each word of a list and its count, or each line of a corpus and 1.
///
/// A list has a word, a count and optionally a tag on each line, or a count and a word as `uniq -c`
/// prints them. It may have a header.
pub fn read_word_counts(path: &Path, visit: impl FnMut(&str, f64)) -> Result<(), DataError> {
    read(path, visit).map_err(|fault| fault.within(&Source::of(path)))
}

fn read(path: &Path, mut visit: impl FnMut(&str, f64)) -> Result<(), Fault> {
    let mut lines = Lines::new(input::decode(Input::open(path)?.stream));
    let mut lines = iter::from_fn(|| next_filled(&mut lines).transpose());
    let sample: Vec<_> = lines.by_ref().take(SAMPLE_LINES).collect::<Result<_, _>>()?;
    if sample.is_empty() {
        return Err(Problem::NoRows.into());
    }
    let entries = |order| sample.iter().filter(|(_, line)| entry(line, order).is_some()).count();
    let order = [Order::CountFirst, Order::WordFirst].into_iter().max_by_key(|&it| entries(it));
    let order = order.filter(|&order| entries(order) * 2 >= sample.len());
    let header = usize::from(order.is_some_and(|order| entry(&sample[0].1, order).is_none()));
    for line in sample.into_iter().skip(header).map(Ok).chain(lines) {
        let (number, line) = line?;
        let (text, count) = match order {
            Some(order) => entry(&line, order).ok_or_else(|| Problem::NotWordCount.at(number))?,
            None => (line.as_str(), 1.0),
        };
        visit(text, count);
    }
    Ok(())
}

fn next_filled(lines: &mut Lines) -> Result<Option<(u64, String)>, Fault> {
    while let Some((number, line)) = lines.next_line()? {
        let line = str::from_utf8(line).map_err(|_| Problem::NotUtf8.at(number))?;
        if number == 1 && line.contains('\r') {
            let (form, fix) = ("text whose lines end in CR alone", "save it with LF or CRLF");
            return Err(Problem::UnsupportedForm { form, fix }.into());
        }
        if !line.chars().all(is_separator) {
            return Ok(Some((number, line.to_owned())));
        }
    }
    Ok(None)
}

fn entry(line: &str, order: Order) -> Option<(&str, f64)> {
    let fields = line.split(is_separator).filter(|field| !field.is_empty());
    let fields: Vec<_> = fields.take(4).map(|field| field.trim_matches('"')).collect();
    let (word, count) = match fields[..] {
        [count, word] if order == Order::CountFirst => (word, count),
        [word, count] => (word, count),
        [word, count, tag] if !tag.starts_with(|c: char| c.is_ascii_digit()) => (word, count),
        // The word was a comma or another separator.
        [count] => ("", count),
        _ => return None,
    };
    let count: f64 = count.parse().ok()?;
    (count.is_finite() && count >= 0.0).then_some((word, count))
}

fn is_separator(c: char) -> bool {
    c.is_whitespace() || matches!(c, ',' | ';' | '|')
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(contents: &str) -> Result<Vec<(String, f64)>, DataError> {
        let (file, mut found) = (tempfile::NamedTempFile::new().unwrap(), Vec::new());
        std::fs::write(&file, contents).unwrap();
        read_word_counts(file.path(), |text, count| found.push((text.to_owned(), count)))?;
        Ok(found)
    }

    #[test]
    fn a_list_gives_its_counts_and_a_corpus_its_lines() {
        for list in [
            "the 50\n药 2\n",
            "     50 the\n      2 药\n",
            "the 50 r\n药 2 n",
            "\u{feff}word,count\r\n\"the\",50\r\n,\r\n药,2.0\r\n",
            "word\tcount\nthe\t5e1\n药\t2\n",
        ] {
            assert_eq!(read(list).unwrap(), [("the".into(), 50.0), ("药".into(), 2.0)], "{list}");
        }
        let corpus = read("It rained.\n\nIt was 1999\n").unwrap();
        assert_eq!(corpus, [("It rained.".into(), 1.0), ("It was 1999".into(), 1.0)]);
    }

    #[test]
    fn lines_that_end_in_cr_alone_are_not_taken_for_one_sentence() {
        assert!(read("a 1\rb 2\r").unwrap_err().to_string().contains("CR alone"));
    }

    #[test]
    fn a_bad_count_is_an_error_at_its_line() {
        for count in ["many", "-1", "inf", "1,200"] {
            let error = read(&format!("a 1\nb 2\nc {count}\n")).unwrap_err().to_string();
            assert!(error.contains("line 3: expected a word and its count"), "{error}");
        }
    }
}
