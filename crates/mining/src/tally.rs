//! Counts in order of first appearance, so that ties fall the same way in every run.

use std::hash::Hash;

use foldhash::fast::RandomState;
use indexmap::IndexMap;

/// Each key with how often it was seen.
pub(crate) type Tally<K> = IndexMap<K, usize, RandomState>;

/// Returns the key's place.
pub(crate) fn add<K: Eq + Hash>(tally: &mut Tally<K>, key: K, count: usize) -> usize {
    let entry = tally.entry(key);
    let place = entry.index();
    *entry.or_default() += count;
    place
}

pub(crate) fn key<K>(tally: &Tally<K>, place: usize) -> &K {
    tally.get_index(place).expect("places come from this tally").0
}

/// Sums the counts of equal keys. Of equal sums, the earlier key comes first.
pub(crate) fn commonest_first<K: Eq + Hash>(
    counts: impl IntoIterator<Item = (K, usize)>,
) -> Vec<(K, usize)> {
    let mut tally = Tally::default();
    for (key, count) in counts {
        add(&mut tally, key, count);
    }
    tally.sorted_by(|_, a, _, b| b.cmp(a)).collect()
}

pub(crate) fn distinct<K: Eq + Hash>(keys: impl IntoIterator<Item = K>) -> Vec<K> {
    Tally::from_iter(keys.into_iter().map(|key| (key, 0))).into_keys().collect()
}
