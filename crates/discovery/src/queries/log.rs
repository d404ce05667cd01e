//! A log's distinct queries, and how often each was typed.

use chrono::{DateTime, Utc};
use foldhash::HashMap;
use intent_data::{LogRow, parse_time};

#[derive(Default)]
pub struct QueryLog {
    pub(crate) queries: Vec<Query>,
    pub(crate) labels: Vec<String>,
    /// Whether its queries are counted in two periods, and so can grow.
    pub(crate) has_periods: bool,
}

#[derive(Default)]
pub(crate) struct Query {
    pub text: String,
    /// In the log itself. It is 0 for a query that only an earlier log has.
    pub count: f64,
    /// In the earlier and the later period.
    pub by_period: [f64; 2],
    /// The first that it was given.
    pub label: Option<usize>,
}

impl Query {
    /// In both logs. An earlier log is grouped with the later, or clusters would fit the later
    /// better, and all would seem to grow.
    pub fn weight(&self) -> f64 {
        self.count.max(self.by_period[0] + self.by_period[1])
    }
}

impl QueryLog {
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.queries.iter().map(|query| query.text.as_str())
    }

    pub(crate) fn texts_of(&self, indices: &[usize]) -> Vec<&str> {
        indices.iter().map(|&index| self.queries[index].text.as_str()).collect()
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Period {
    /// Of a log that is only there to compare with.
    Earlier,
    Later,
}

#[derive(Default)]
pub struct LogBuilder {
    indices: HashMap<String, usize>,
    label_indices: HashMap<String, usize>,
    log: QueryLog,
    /// A time, a query and a count.
    dated: Vec<(DateTime<Utc>, usize, f64)>,
    /// The first date that could not be read.
    pub bad_date: Option<String>,
}

impl LogBuilder {
    /// The row has a query that is not blank, and a count above 0.
    pub fn add(&mut self, row: LogRow<'_>, period: Period) {
        let index = index_of(&mut self.indices, row.query);
        self.log.queries.resize_with(self.indices.len(), Query::default);
        let query = &mut self.log.queries[index];
        query.by_period[period as usize] += row.count;
        if period == Period::Earlier {
            self.log.has_periods = true;
            return;
        }
        query.count += row.count;
        if query.label.is_none() && !row.label.is_empty() {
            query.label = Some(index_of(&mut self.label_indices, row.label));
        }
        match parse_time(row.date) {
            Some(time) => self.dated.push((time, index, row.count)),
            None if row.date.is_empty() => {}
            None => _ = self.bad_date.get_or_insert_with(|| row.date.into()),
        }
    }

    /// The start of the day that best halves the dated queries, if they are of several days.
    pub fn middle_day(&mut self) -> Option<DateTime<Utc>> {
        self.dated.sort_unstable_by_key(|row| row.0);
        let half = self.dated.iter().map(|row| row.2).sum::<f64>() / 2.0;
        let mut before = 0.0;
        let days = self.dated.chunk_by(|a, b| a.0.date_naive() == b.0.date_naive()).map(|day| {
            let gap = f64::abs(half - before);
            before += day.iter().map(|row| row.2).sum::<f64>();
            (gap, day[0].0.date_naive())
        });
        let (_, day) = days.skip(1).min_by(|a, b| a.0.total_cmp(&b.0))?;
        Some(day.and_hms_opt(0, 0, 0)?.and_utc())
    }

    /// Makes the dated queries before `since` the earlier period, and the others the later.
    /// Returns false, and does nothing, if either would be empty.
    pub fn split_at(&mut self, since: DateTime<Utc>) -> bool {
        let later = self.dated.iter().filter(|row| row.0 >= since).count();
        if later == 0 || later == self.dated.len() {
            return false;
        }
        self.log.queries.iter_mut().for_each(|query| query.by_period = [0.0; 2]);
        for &(time, index, count) in &self.dated {
            self.log.queries[index].by_period[usize::from(time >= since)] += count;
        }
        self.log.has_periods = true;
        true
    }

    pub fn finish(self) -> QueryLog {
        let Self { indices, label_indices, mut log, .. } = self;
        indices.into_iter().for_each(|(text, index)| log.queries[index].text = text);
        log.labels = vec![String::new(); label_indices.len()];
        label_indices.into_iter().for_each(|(label, index)| log.labels[index] = label);
        log
    }
}

fn index_of(indices: &mut HashMap<String, usize>, text: &str) -> usize {
    let next = indices.len();
    indices.get(text).copied().unwrap_or_else(|| *indices.entry(text.into()).or_insert(next))
}
