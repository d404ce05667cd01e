//! The words that tell a cluster from the rest of its log.

use foldhash::{HashMap, HashSet};
use intent_text::{Pipeline, Segmentation, TextSettings, Tokens, is_written_without_spaces};

use crate::DiscoveryError;

const TELLING: usize = 5;
/// Enough queries to judge a frequency by, in the log and in a cluster.
const LOG_SAMPLE: usize = 50_000;
const CLUSTER_SAMPLE: usize = 500;
/// As if the log had this many more queries, so that a cluster that is all of it has words too.
const SMOOTHING: f64 = 50.0;

pub(super) struct WordCounts {
    pipeline: Pipeline,
    in_log: Frequencies,
}

/// In how many of `queries` each word is.
struct Frequencies {
    counts: HashMap<String, f64>,
    queries: f64,
}

impl WordCounts {
    pub fn of(log: &[&str]) -> Result<Self, DiscoveryError> {
        let needs_words = log.iter().any(|query| query.chars().any(is_written_without_spaces));
        let segmentation =
            if needs_words { Segmentation::ChineseWords } else { Segmentation::Characters };
        let pipeline = Pipeline::new(&TextSettings { segmentation, ..TextSettings::default() })?;
        Ok(Self { in_log: Frequencies::of(log, LOG_SAMPLE, &pipeline), pipeline })
    }

    /// By `p ln²(p / q)`, where a word is in `p` of the members and `q` of the log. Without the
    /// square, words such as "the" get in.
    pub fn telling(&self, members: &[&str]) -> Vec<String> {
        let Frequencies { counts, queries } =
            Frequencies::of(members, CLUSTER_SAMPLE, &self.pipeline);
        let repeated = counts.into_iter().filter(|&(_, count)| count > 1.0 || queries < 4.0);
        let mut scored = Vec::from_iter(repeated.map(|(word, count)| {
            let in_log = self.in_log.counts.get(&word).unwrap_or(&1.0);
            let (p, q) = (count / queries, in_log / (self.in_log.queries + SMOOTHING));
            (p * (p / q).ln().max(0.0).powi(2), word)
        }));
        scored.retain(|(score, _)| *score > 0.0);
        scored.sort_by(|a, b| b.0.total_cmp(&a.0).then_with(|| a.1.cmp(&b.1)));
        scored.into_iter().take(TELLING).map(|(_, word)| word).collect()
    }
}

impl Frequencies {
    fn of(all: &[&str], most: usize, pipeline: &Pipeline) -> Self {
        let (mut counts, mut tokens) = (HashMap::default(), Tokens::default());
        let sample = all.iter().step_by(all.len().div_ceil(most).max(1));
        let queries = sample.len() as f64;
        for query in sample {
            pipeline.tokenize(query, &mut tokens);
            let words = tokens.iter().map(|token| token.text);
            for word in
                HashSet::from_iter(words.filter(|word| word.contains(char::is_alphanumeric)))
            {
                *counts.entry(word.to_owned()).or_insert(0.0) += 1.0;
            }
        }
        Self { counts, queries }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chinese_gets_whole_words_and_common_words_come_last() {
        let log = ["感冒怎么治疗？", "胃炎怎么治疗？", "苹果怎么吃？", "香蕉怎么吃？"].repeat(5);
        let members = [log[0], log[1], log[0], log[1]];
        let words = WordCounts::of(&log).unwrap().telling(&members);
        assert_eq!(words, ["治疗", "感冒", "胃炎", "怎么"]);
    }
}
