//! Rough upper estimates of what a query will take, at a small part of that time.

use std::time::Duration;

use crate::{Classifier, MAX_EXPLAINED_TOKENS, Options};

/// To rank and encode one scored label.
const NANOS_PER_VALUE: u64 = 150;

impl Classifier {
    /// To read `query` and run the model on it.
    pub fn estimated_cost(&self, query: &str, options: &Options) -> Duration {
        let manifest = self.manifest();
        let tokens = estimated_tokens(query, options);
        let always_attends = manifest.network.has_attention() && manifest.rules.is_empty();
        let passes = match options.explain && !always_attends {
            true => 1 + tokens.min(MAX_EXPLAINED_TOKENS) as u64,
            false => 1,
        };
        let pass = self.reading_nanos(query) + self.executor.estimated_nanos(tokens);
        Duration::from_nanos(passes * pass)
    }

    /// How many intents and parents a reply lists.
    pub fn scored_labels(&self, options: &Options) -> usize {
        let listed =
            |known: usize| if options.top_k == 0 { known } else { known.min(options.top_k) };
        let labels = &self.manifest().labels;
        let parents = labels.taxonomy.as_ref().map_or(0, |taxonomy| taxonomy.parents.len());
        listed(labels.names.len()) + listed(parents)
    }

    /// How many of `queries`, from the first, should be answered within `budget`.
    pub(crate) fn count_within(
        &self,
        budget: Duration,
        queries: &[impl AsRef<str>],
        options: &Options,
    ) -> usize {
        let reply = Duration::from_nanos(self.reply_nanos(options));
        count_while_sum_within(budget, queries, |query| self.estimated_cost(query, options) + reply)
    }

    /// Whether all but the running of the model should take no longer than `budget`.
    pub(crate) fn host_work_is_within(
        &self,
        budget: Duration,
        queries: &[impl AsRef<str>],
        options: &Options,
    ) -> bool {
        let reply = self.reply_nanos(options);
        let cost = |query: &str| Duration::from_nanos(self.reading_nanos(query) + reply);
        count_while_sum_within(budget, queries, cost) == queries.len()
    }

    fn reading_nanos(&self, query: &str) -> u64 {
        query.len() as u64 * u64::from(self.encoder.estimated_nanos_per_byte())
    }

    fn reply_nanos(&self, options: &Options) -> u64 {
        NANOS_PER_VALUE * self.scored_labels(options) as u64
    }
}

pub fn estimated_tokens(query: &str, options: &Options) -> usize {
    // A token begins or ends at nearly every character that is not an ASCII letter.
    let breaks =
        query.bytes().filter(|byte| !matches!(byte, b'a'..=b'z' | b'A'..=b'Z' | 0x80..=0xBF));
    (breaks.count() + 1).min(options.limits.tokens)
}

/// How many of `queries`, from the first, together cost no more than `budget`.
pub fn count_while_sum_within<Cost: Default + PartialOrd + std::ops::AddAssign>(
    budget: Cost,
    queries: &[impl AsRef<str>],
    cost: impl Fn(&str) -> Cost,
) -> usize {
    let mut sum = Cost::default();
    let affordable = queries.iter().take_while(|query| {
        sum += cost(query.as_ref());
        sum <= budget
    });
    affordable.count()
}
