//! Draws queries, as the ranks of their words.

use rand::distr::weighted::{Error, WeightedIndex};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::spelling::WORDS;

/// Paper A has 8,683,485 queries.
pub const FULL_ROWS: usize = 8_700_000;

/// Paper A's domains, with thousands of queries. It gives only their range, 100 to 800.
pub const DOMAINS: [(&str, u32); 15] = [
    ("calculation", 300),
    ("currency", 350),
    ("dictionary", 800),
    ("directions", 550),
    ("flight_status", 100),
    ("map", 700),
    ("merchant", 800),
    ("mlb", 300),
    ("nba", 400),
    ("soccer", 350),
    ("stock", 450),
    ("time", 200),
    ("translation", 500),
    ("weather", 750),
    ("other", 2150),
];

/// Of a thousand queries, how many have one word, two words and so on. The mean is 3.5.
const LENGTHS: [u32; 16] = [110, 250, 240, 165, 100, 58, 32, 18, 10, 6, 4, 2, 2, 1, 1, 1];

/// As in real text, frequency falls as 1/rank through a core vocabulary, and faster after it.
/// These give the full set paper A's 1.28 million distinct words, 494,000 of them in two rows.
const CORE_WORDS: f64 = 51_300.0;
const TAIL_EXPONENT: f64 = 1.625;

/// Added to every rank, so that the commonest word is a few percent of the text.
const RANK_SHIFT: f64 = 2.0;

/// One word of a query is of its domain, and each other has this chance. The rest mislead.
const ON_TOPIC: f64 = 0.6;

pub struct Queries {
    rng: ChaCha8Rng,
    domains: WeightedIndex<u32>,
    lengths: WeightedIndex<u32>,
}

impl Queries {
    pub fn new(seed: u64) -> Result<Self, Error> {
        Ok(Self {
            rng: ChaCha8Rng::seed_from_u64(seed),
            domains: WeightedIndex::new(DOMAINS.map(|(_, queries)| queries))?,
            lengths: WeightedIndex::new(LENGTHS)?,
        })
    }

    /// Replaces `words` with the next query's, and returns its domain. A word belongs to the
    /// domain that is its rank modulo their number.
    pub fn draw(&mut self, words: &mut Vec<u64>) -> usize {
        let (domain, length) = (self.rng.sample(&self.domains), 1 + self.rng.sample(&self.lengths));
        let surely_on_topic = self.rng.random_range(0..length);
        words.clear();
        for position in 0..length {
            let rank = self.rank();
            words.push(match position == surely_on_topic || self.rng.random_bool(ON_TOPIC) {
                true => rank - rank % DOMAINS.len() as u64 + domain as u64,
                false => rank,
            });
        }
        domain
    }

    /// By the inverse of the law's cumulative mass.
    fn rank(&mut self) -> u64 {
        let (core, tail) = ((CORE_WORDS / RANK_SHIFT).ln(), 1.0 / (TAIL_EXPONENT - 1.0));
        let mass = self.rng.random_range(0.0..core + tail);
        let shifted = match mass - core {
            ..0.0 => RANK_SHIFT * mass.exp(),
            beyond => CORE_WORDS * (1.0 - beyond / tail).powf(-tail),
        };
        (shifted - RANK_SHIFT) as u64 % (WORDS - DOMAINS.len() as u64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_full_set_has_paper_a_s_vocabulary() -> Result<(), Error> {
        let (mut queries, mut words, mut uses) = (Queries::new(0)?, Vec::new(), Vec::new());
        // Words of the core are all in many rows, and sorting their uses would take long.
        let core = CORE_WORDS as u64;
        for _ in 0..FULL_ROWS {
            queries.draw(&mut words);
            words.retain(|&word| word >= core);
            words.sort_unstable();
            words.dedup();
            uses.extend_from_slice(&words);
        }
        uses.sort_unstable();
        let in_rows = |least| {
            core as usize + uses.chunk_by(u64::eq).filter(|rows| rows.len() >= least).count()
        };
        let counts = (in_rows(1), in_rows(2));
        assert!(matches!(counts, (1_250_000..1_310_000, 492_000..496_000)), "{counts:?}");
        Ok(())
    }
}
