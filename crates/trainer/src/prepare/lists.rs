/// Many short lists in one array. Empty lists at the end take no room, so a kind of list that no
/// row has costs nothing.
#[derive(Clone)]
pub struct Lists<T> {
    values: Vec<T>,
    ends: Vec<usize>,
    len: usize,
}

impl<T> Lists<T> {
    pub fn push(&mut self, list: impl IntoIterator<Item = T>) {
        let start = self.values.len();
        self.values.extend(list);
        if self.values.len() > start {
            self.ends.resize(self.len, start);
            self.ends.push(self.values.len());
        }
        self.len += 1;
    }

    pub fn get(&self, index: usize) -> &[T] {
        let Some(&end) = self.ends.get(index) else { return &[] };
        &self.values[index.checked_sub(1).map_or(0, |before| self.ends[before])..end]
    }
}

impl<T> Default for Lists<T> {
    fn default() -> Self {
        Self { values: Vec::new(), ends: Vec::new(), len: 0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn empty_lists_keep_their_places() {
        let expected: [&[u8]; 6] = [&[], &[1, 2], &[], &[], &[3], &[]];
        let mut lists = Lists::default();
        expected.iter().for_each(|list| lists.push(list.iter().copied()));
        assert_eq!(Vec::from_iter((0..expected.len()).map(|index| lists.get(index))), expected);
    }
}
