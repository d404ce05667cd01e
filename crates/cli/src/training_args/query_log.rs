//! What `--unlabelled` keeps of a log.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use intent_classifier::Limits;
use intent_data::{ReadOptions, read_unlabelled};

use crate::say::say;

/// Several times what a teacher can answer.
const MOST_KEPT: usize = 500_000;

pub fn read_logs(paths: &[PathBuf], options: &ReadOptions) -> Result<Vec<String>> {
    let mut sample = EvenSample::new(MOST_KEPT);
    for path in paths {
        let (before, mut too_long, limit) = (sample.seen, 0, Limits::DEFAULT.bytes);
        read_unlabelled(path, options, |query| match query.trim() {
            "" => {}
            query if query.len() > limit => too_long += 1,
            query => sample.offer(query),
        })?;
        let (path, read) = (path.display(), sample.seen - before);
        if too_long > 0 {
            say!("warning: {path}: queries of over {limit} bytes are left out ({too_long})");
        }
        ensure!(read > 0, "{path} has no queries; write one a line, or drop --unlabelled");
        say!("Read {read} unlabelled queries from {path}.");
    }
    Ok(sample.kept)
}

/// Every `stride`th query of a stream. The stride doubles whenever `most` are kept.
struct EvenSample {
    kept: Vec<String>,
    most: usize,
    seen: usize,
    stride: usize,
}

impl EvenSample {
    fn new(most: usize) -> Self {
        Self { kept: Vec::new(), most, seen: 0, stride: 1 }
    }

    fn offer(&mut self, query: &str) {
        if self.seen.is_multiple_of(self.stride) {
            self.kept.push(query.into());
        }
        self.seen += 1;
        if self.kept.len() == self.most {
            self.kept = self.kept.drain(..).step_by(2).collect();
            self.stride *= 2;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_log_is_sampled_from_end_to_end() {
        let mut sample = EvenSample::new(6);
        (0..70).for_each(|query| sample.offer(&query.to_string()));
        assert_eq!(sample.kept, ["0", "16", "32", "48", "64"]);
    }
}
