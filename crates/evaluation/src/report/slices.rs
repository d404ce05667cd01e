//! Accuracy for each range of some count of a query, such as its length.

use intent_classifier::Assessment;

use crate::f1::share;
use crate::marking::Marked;

pub(super) struct Slices {
    count: fn(&Assessment<'_>) -> usize,
    /// In order, the first starting at 0.
    slices: Vec<Slice>,
}

pub(super) struct Slice {
    least: usize,
    /// `None` for the last slice, which has no end.
    most: Option<usize>,
    pub rows: usize,
    right: usize,
}

impl Slices {
    pub fn by_length() -> Self {
        Self::new(&[0, 1, 3, 5, 7, 9, 13, 17, 25, 33], |assessment| assessment.tokens.len())
    }

    pub fn by_unknown_words() -> Self {
        Self::new(&[0, 1, 2, 3, 4], |assessment| {
            assessment.features.words().filter(|word| word.known.is_none()).count()
        })
    }

    fn new(starts: &[usize], count: fn(&Assessment<'_>) -> usize) -> Self {
        let slices = starts.iter().enumerate().map(|(index, &least)| {
            let most = starts.get(index + 1).map(|next| next - 1);
            Slice { least, most, rows: 0, right: 0 }
        });
        Self { count, slices: slices.collect() }
    }

    pub fn add(&mut self, marked: &Marked<'_>) {
        let count = (self.count)(&marked.assessment);
        let index = self.slices.partition_point(|slice| slice.least <= count) - 1;
        self.slices[index].rows += 1;
        self.slices[index].right += usize::from(marked.is_right());
    }

    pub fn occupied(&self) -> impl Iterator<Item = &Slice> {
        self.slices.iter().filter(|slice| slice.rows > 0)
    }
}

impl Slice {
    pub fn range(&self) -> String {
        match self.most {
            Some(most) if most == self.least => most.to_string(),
            Some(most) => format!("{}–{most}", self.least),
            None => format!("{} or more", self.least),
        }
    }

    pub fn accuracy(&self) -> f64 {
        share(self.right, self.rows)
    }
}
