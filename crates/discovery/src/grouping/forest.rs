//! Disjoint sets that can be joined.

/// Two points whose groups become one at some distance or cost.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub ends: [usize; 2],
    pub height: f32,
}

pub(super) struct Forest {
    parents: Vec<usize>,
}

impl Forest {
    pub(super) fn new(len: usize) -> Self {
        Self { parents: (0..len).collect() }
    }

    /// The least member of the set, whatever the order of the joins.
    pub(super) fn root(&mut self, mut member: usize) -> usize {
        while self.parents[member] != member {
            self.parents[member] = self.parents[self.parents[member]];
            member = self.parents[member];
        }
        member
    }

    pub(super) fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.root(a), self.root(b));
        self.parents[a.max(b)] = a.min(b);
    }

    pub(super) fn roots(&mut self) -> Vec<usize> {
        (0..self.parents.len()).map(|member| self.root(member)).collect()
    }
}
