//! Disjoint sets of indices.

pub(crate) struct Partition(Vec<usize>);

impl Partition {
    /// Each index by itself.
    pub(crate) fn new(len: usize) -> Partition {
        Partition((0..len).collect())
    }

    /// The index that stands for the set of `index`.
    #[inline]
    pub(crate) fn find(&mut self, mut index: usize) -> usize {
        while self.0[index] != index {
            self.0[index] = self.0[self.0[index]];
            index = self.0[index];
        }
        index
    }

    #[inline]
    pub(crate) fn stands_for_its_set(&self, index: usize) -> bool {
        self.0[index] == index
    }

    /// What stands for `kept` then stands for both sets.
    pub(crate) fn join(&mut self, kept: usize, other: usize) {
        let (kept, other) = (self.find(kept), self.find(other));
        self.0[other] = kept;
    }
}
