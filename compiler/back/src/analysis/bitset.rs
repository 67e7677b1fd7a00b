//! A set of small numbers: dense for the first few thousand, and sparse beyond.
//!
//! In a function of the usual size every register is in the dense part, which takes no search and
//! no allocation. In a large one, dense sets for each block would grow with the square of its size.

const DENSE_WORDS: usize = u32::BITS as usize;

/// A set of indices.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct BitSet {
    /// Which of the dense words, but for the first, are not zero.
    occupied: u32,
    dense: [u64; DENSE_WORDS],
    /// The other words that are not zero, in order of their number.
    sparse: Vec<(usize, u64)>,
}

/// The positions of the bits that are set, lowest first.
#[inline]
pub(crate) fn ones(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let position = bits.trailing_zeros() as usize;
        bits &= bits.checked_sub(1)?;
        Some(position)
    })
}

impl BitSet {
    /// The members below 64.
    #[inline]
    pub(super) fn low(&self) -> u64 {
        self.dense[0]
    }

    #[inline]
    pub(super) fn low_mut(&mut self) -> &mut u64 {
        &mut self.dense[0]
    }

    fn find(&self, word: usize) -> Result<usize, usize> {
        self.sparse.binary_search_by_key(&word, |&(number, _)| number)
    }

    #[inline]
    fn change(&mut self, word: usize, change: impl FnOnce(u64) -> u64) {
        let Some(bits) = self.dense.get_mut(word) else { return self.change_sparse(word, change) };
        *bits = change(*bits);
        self.occupied = (self.occupied & !(1 << word) | u32::from(*bits != 0) << word) & !1;
    }

    #[inline(never)]
    fn change_sparse(&mut self, word: usize, change: impl FnOnce(u64) -> u64) {
        let found = self.find(word);
        match (found, change(found.map_or(0, |at| self.sparse[at].1))) {
            (Ok(at), 0) => _ = self.sparse.remove(at),
            (Ok(at), bits) => self.sparse[at].1 = bits,
            (Err(_), 0) => {}
            (Err(at), bits) => self.sparse.insert(at, (word, bits)),
        }
    }

    /// The first word and the dense ones that are not zero, with their numbers.
    #[inline]
    fn dense_words(&self) -> impl Iterator<Item = (usize, u64)> + '_ {
        ones((self.occupied | 1).into()).map(|word| (word, self.dense[word]))
    }

    #[inline]
    fn words(&self) -> impl Iterator<Item = (usize, u64)> + '_ {
        self.dense_words().chain(self.sparse.iter().copied())
    }

    #[inline]
    pub(crate) fn contains(&self, index: usize) -> bool {
        let bits = match self.dense.get(index / 64) {
            Some(&bits) => bits,
            None => self.find(index / 64).map_or(0, |at| self.sparse[at].1),
        };
        bits >> (index % 64) & 1 == 1
    }

    #[inline]
    pub(crate) fn insert(&mut self, index: usize) {
        self.change(index / 64, |bits| bits | 1 << (index % 64));
    }

    #[inline]
    pub(crate) fn remove(&mut self, index: usize) {
        self.change(index / 64, |bits| bits & !(1 << (index % 64)));
    }

    pub(crate) fn len(&self) -> usize {
        self.words().map(|(_, bits)| bits.count_ones() as usize).sum()
    }

    pub(crate) fn union_with(&mut self, other: &BitSet) {
        other.dense_words().for_each(|(word, added)| self.dense[word] |= added);
        self.occupied |= other.occupied;
        if self.sparse.is_empty() {
            self.sparse.clone_from(&other.sparse);
        } else if !other.sparse.is_empty() {
            // This sort merges the two runs.
            self.sparse.extend_from_slice(&other.sparse);
            self.sparse.sort_by_key(|&(word, _)| word);
            self.sparse.dedup_by(|later, earlier| {
                let is_same_word = later.0 == earlier.0;
                earlier.1 |= if is_same_word { later.1 } else { 0 };
                is_same_word
            });
        }
    }

    pub(crate) fn subtract(&mut self, other: &BitSet) {
        other.words().for_each(|(word, taken)| self.change(word, |bits| bits & !taken));
    }

    /// The members, in increasing order.
    #[inline]
    pub(crate) fn iter(&self) -> impl Iterator<Item = usize> + '_ {
        self.words().flat_map(|(word, bits)| ones(bits).map(move |bit| 64 * word + bit))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;

    use super::*;

    fn of(members: &BTreeSet<usize>) -> BitSet {
        let mut set = BitSet::default();
        members.iter().for_each(|&member| set.insert(member));
        set
    }

    fn members() -> impl Strategy<Value = BTreeSet<usize>> {
        proptest::collection::btree_set(prop_oneof![0..130usize, 1980..2180usize], 0..40)
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn both_parts_behave_as_a_set(a in members(), b in members()) {
            let [mut union, mut difference, mut removed] = [of(&a), of(&a), of(&a)];
            union.union_with(&of(&b));
            difference.subtract(&of(&b));
            b.iter().for_each(|&member| removed.remove(member));
            prop_assert!(union.iter().eq(&a | &b));
            prop_assert_eq!(union.len(), (&a | &b).len());
            prop_assert!(a.iter().all(|&it| difference.contains(it) != b.contains(&it)));
            prop_assert_eq!(&difference, &of(&(&a - &b)));
            prop_assert_eq!(removed, difference);
        }
    }
}
