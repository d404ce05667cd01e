//! Numbers the distinct sets of labels, of which there are far fewer than rows.

use std::hash::Hash;

use foldhash::HashMap;

/// Numbers labels as they come, and renumbers them in sorted order at the end.
#[derive(Default)]
pub(super) struct LabelSets {
    labels: HashMap<String, u32>,
    sets: HashMap<Vec<u32>, u32>,
    set: Vec<u32>,
}

impl LabelSets {
    pub fn id(&mut self, names: impl IntoIterator<Item = impl AsRef<str>>) -> u32 {
        self.set.clear();
        self.set.extend(names.into_iter().map(|name| intern(&mut self.labels, name.as_ref())));
        self.set.sort_unstable();
        self.set.dedup();
        intern(&mut self.sets, &self.set[..])
    }

    /// The sorted names, and for each set its sorted indexes into them.
    pub fn finish(self) -> (Vec<String>, Vec<Vec<u32>>) {
        let mut names = Vec::from_iter(self.labels);
        names.sort_unstable();
        let mut sorted_ids = vec![0; names.len()];
        for (sorted_id, (_, id)) in (0..).zip(&names) {
            sorted_ids[*id as usize] = sorted_id;
        }
        let mut sets = vec![Vec::new(); self.sets.len()];
        for (mut set, id) in self.sets {
            set.iter_mut().for_each(|label| *label = sorted_ids[*label as usize]);
            set.sort_unstable();
            sets[id as usize] = set;
        }
        (names.into_iter().map(|(name, _)| name).collect(), sets)
    }
}

fn intern<Key>(ids: &mut HashMap<Key::Owned, u32>, key: &Key) -> u32
where
    Key: ToOwned<Owned: Hash + Eq> + Hash + Eq + ?Sized,
{
    ids.get(key).copied().unwrap_or_else(|| {
        let id = ids.len() as u32;
        ids.insert(key.to_owned(), id);
        id
    })
}
