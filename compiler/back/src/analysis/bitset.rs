//! A sparse set of small numbers.
//!
//! A set of live registers is tiny beside the number of registers in a large function, and dense
//! sets for each block would grow with the square of its size. The first 64 members, which are the
//! physical registers, take no allocation.

/// A set of indices.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct BitSet {
    /// Members below 64.
    pub(super) low: u64,
    /// The other words that are not zero, in order of their number.
    high: Vec<(usize, u64)>,
}

impl BitSet {
    fn find(&self, word: usize) -> Result<usize, usize> {
        self.high.binary_search_by_key(&word, |&(number, _)| number)
    }

    fn set_bits(&mut self, word: usize, bits: u64) {
        match self.find(word) {
            Ok(at) => self.high[at].1 |= bits,
            Err(at) => self.high.insert(at, (word, bits)),
        }
    }

    fn clear_bits(&mut self, word: usize, bits: u64) {
        if let Ok(at) = self.find(word) {
            self.high[at].1 &= !bits;
            if self.high[at].1 == 0 {
                self.high.remove(at);
            }
        }
    }

    #[inline]
    pub(crate) fn contains(&self, index: usize) -> bool {
        let bits = match index / 64 {
            0 => self.low,
            word => self.find(word).map_or(0, |at| self.high[at].1),
        };
        bits >> (index % 64) & 1 == 1
    }

    #[inline]
    pub(crate) fn insert(&mut self, index: usize) {
        match index / 64 {
            0 => self.low |= 1 << index,
            word => self.set_bits(word, 1 << (index % 64)),
        }
    }

    #[inline]
    pub(crate) fn remove(&mut self, index: usize) {
        match index / 64 {
            0 => self.low &= !(1 << index),
            word => self.clear_bits(word, 1 << (index % 64)),
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.high.iter().fold(self.low.count_ones(), |count, (_, bits)| count + bits.count_ones())
            as usize
    }

    pub(crate) fn union_with(&mut self, other: &BitSet) {
        self.low |= other.low;
        other.high.iter().for_each(|&(word, bits)| self.set_bits(word, bits));
    }

    pub(crate) fn subtract(&mut self, other: &BitSet) {
        self.low &= !other.low;
        other.high.iter().for_each(|&(word, bits)| self.clear_bits(word, bits));
    }

    /// The members, in increasing order.
    pub(crate) fn iter(&self) -> impl Iterator<Item = usize> + '_ {
        let words = [(0, self.low)].into_iter().chain(self.high.iter().copied());
        words.flat_map(|(word, mut bits)| {
            std::iter::from_fn(move || {
                let bit = bits.trailing_zeros() as usize;
                bits &= bits.checked_sub(1)?;
                Some(64 * word + bit)
            })
        })
    }
}
