//! Designators that return to what is already initialised (C11 6.7.9p19).
//!
//! One walk from the last store to the first drops each store that a later one overlaps. As in GCC,
//! its value is then not even evaluated.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::typed::InitStore;
use crate::types::Types;

/// Bytes that new braces or a change of union member make zero again.
#[derive(Clone, Copy)]
pub struct Reset {
    pub stores_before: usize,
    pub offset: u64,
    pub size: u64,
}

/// The stores that no later store or reset overlaps.
pub fn without_overridden(
    types: &Types,
    mut stores: Vec<InitStore>,
    mut resets: Vec<Reset>,
) -> Vec<InitStore> {
    let mut covered = BitRanges::default();
    let mut kept = Vec::with_capacity(stores.len());
    while let Some(store) = stores.pop() {
        while let Some(reset) = resets.pop_if(|reset| reset.stores_before > stores.len()) {
            covered.add(reset.offset * 8..(reset.offset + reset.size) * 8);
        }
        let (shift, width) = match store.bits {
            Some(bits) => (bits.shift.into(), bits.width.into()),
            None => (0, types.size(store.value.ty) * 8),
        };
        let start = store.offset * 8 + shift;
        if !covered.add(start..start + width) {
            kept.push(store);
        }
    }
    kept.reverse();
    kept
}

/// Disjoint ranges, as a map from each start to its end.
#[derive(Default)]
struct BitRanges(BTreeMap<u64, u64>);

impl BitRanges {
    /// Adds a range, and says whether any of it was there already.
    fn add(&mut self, Range { mut start, mut end }: Range<u64>) -> bool {
        if start == end {
            return false;
        }
        let mut overlaps = false;
        while let Some((&from, &to)) =
            self.0.range(..end).next_back().filter(|&(_, &to)| to > start)
        {
            self.0.remove(&from);
            (start, end, overlaps) = (start.min(from), end.max(to), true);
        }
        self.0.insert(start, end);
        overlaps
    }
}
