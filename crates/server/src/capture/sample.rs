//! An even sample of the queries since the last write, bounded in count and in bytes.

use std::mem;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use intent_classifier::Reason;
use prometheus::IntCounter;
use serde::{Serialize, Serializer};

const MOST_QUERIES: usize = 10_000;
const MOST_BYTES: usize = 8 << 20;

/// How many seconds of unused rate are saved up, so that a burst on a quiet server is kept whole.
const SAVED_SECONDS: usize = 100;

/// One line of a capture file.
#[derive(Serialize)]
pub struct Record {
    #[serde(serialize_with = "to_the_second")]
    time: SystemTime,
    query: String,
    model: String,
    version: u64,
    reason: Reason,
    /// How many queries this one stands for, itself included.
    pub weight: u64,
}

pub struct Sampler {
    /// Never held during a write.
    reservoir: Mutex<Reservoir>,
    rate: usize,
    dropped: IntCounter,
}

#[derive(Default)]
struct Reservoir {
    records: Vec<Record>,
    capacity: usize,
    bytes: usize,
    seen: u64,
}

impl Sampler {
    /// `rate` is in queries for each call of [`Self::take`], and is at least 1.
    pub fn new(rate: usize, dropped: IntCounter) -> Self {
        Self { reservoir: Reservoir::new(usize::MAX, rate).into(), rate, dropped }
    }

    pub fn offer(&self, query: &str, model: &str, version: u64, reason: Reason) {
        let mut reservoir = self.lock();
        let Reservoir { records, capacity, bytes, seen } = &mut *reservoir;
        let place = match records.len() < *capacity {
            true => records.len(),
            false => rand::random_range(0..=*seen) as usize,
        };
        if place < *capacity {
            let freed = records.get(place).map_or(0, |record| record.query.len());
            if *bytes - freed + query.len() > MOST_BYTES {
                return self.dropped.inc();
            }
            *bytes = *bytes - freed + query.len();
            let (time, query, model) = (SystemTime::now(), query.into(), model.into());
            let record = Record { time, query, model, version, reason, weight: 1 };
            match records.get_mut(place) {
                Some(replaced) => *replaced = record,
                None => records.push(record),
            }
        }
        *seen += 1;
    }

    /// The sample, oldest first. Its weights are whole, and add up to the queries that it saw.
    pub fn take(&self) -> Vec<Record> {
        let Reservoir { mut records, seen, .. } = {
            let mut reservoir = self.lock();
            let unused = reservoir.capacity - reservoir.records.len();
            mem::replace(&mut *reservoir, Reservoir::new(unused + self.rate, self.rate))
        };
        let kept = records.len() as u64;
        for (index, record) in (0..).zip(&mut records) {
            record.weight = (seen + index) / kept;
        }
        records.sort_by_key(|record| record.time);
        records
    }

    fn lock(&self) -> MutexGuard<'_, Reservoir> {
        self.reservoir.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Reservoir {
    fn new(allowance: usize, rate: usize) -> Self {
        Self { capacity: allowance.min(rate * SAVED_SECONDS).min(MOST_QUERIES), ..Self::default() }
    }
}

fn to_the_second<S: Serializer>(time: &SystemTime, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&humantime::format_rfc3339_seconds(*time))
}
