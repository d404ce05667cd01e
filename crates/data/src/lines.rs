//! Streams text a line at a time, in constant memory.

use std::io::{self, BufRead, BufReader};
use std::path::Path;

use crate::error::{DataError, Fault, Problem};
use crate::input::{self, Stream};
use crate::location::Source;

/// The queries of a file or pipe: one item for every line, blank or not, so that answers can be
/// matched to queries row for row. A line that is not UTF-8 is an error, and reading can go on.
pub struct QueryLines {
    lines: Lines,
    source: Source,
}

impl QueryLines {
    /// Opens `path`, or standard input for `-`, and waits for its first byte.
    pub fn open(path: &Path) -> Result<Self, DataError> {
        let source = Source::of(path);
        match open_without_reading_ahead(path) {
            Ok(text) => Ok(Self { lines: Lines::new(text), source }),
            Err(error) => Err(Fault::from(error).within(&source)),
        }
    }

    /// Whether `next` can answer without waiting. If not, flush the replies made so far: the
    /// writer may be waiting for them.
    pub fn has_buffered_line(&self) -> bool {
        self.lines.has_buffered_line()
    }
}

impl Iterator for QueryLines {
    type Item = Result<String, DataError>;

    fn next(&mut self) -> Option<Self::Item> {
        let query = self.lines.next_line().transpose()?.and_then(|(number, line)| {
            String::from_utf8(line.to_vec()).map_err(|_| Problem::NotUtf8.at(number))
        });
        Some(query.map_err(|fault| fault.within(&self.source)))
    }
}

/// The decoder waits for three bytes, which a first line such as `a` does not have. No byte-order
/// mark starts with ASCII, so such a stream can do without it.
fn open_without_reading_ahead(path: &Path) -> io::Result<Stream> {
    let mut stream = BufReader::new(input::open(path)?);
    if stream.fill_buf()?.first().is_none_or(u8::is_ascii) {
        Ok(Box::new(stream))
    } else {
        Ok(input::decode(stream))
    }
}

/// Numbered lines. Each ends at an LF, and comes without that or the CRs before it.
pub(crate) struct Lines {
    reader: BufReader<Stream>,
    line: Vec<u8>,
    number: u64,
    failed: bool,
}

impl Lines {
    pub fn new(text: Stream) -> Self {
        let reader = BufReader::with_capacity(64 << 10, text);
        Self { reader, line: Vec::new(), number: 0, failed: false }
    }

    pub fn next_line(&mut self) -> Result<Option<(u64, &[u8])>, Fault> {
        if self.failed {
            return Ok(None);
        }
        self.line.clear();
        self.number += 1;
        match self.reader.read_until(b'\n', &mut self.line) {
            Ok(0) => Ok(None),
            Ok(_) => {
                while self.line.pop_if(|byte| matches!(byte, b'\n' | b'\r')).is_some() {}
                Ok(Some((self.number, &self.line)))
            }
            Err(error) => {
                self.failed = true;
                Err(Problem::Io(error).at(self.number))
            }
        }
    }

    fn has_buffered_line(&self) -> bool {
        self.reader.buffer().contains(&b'\n')
    }
}
