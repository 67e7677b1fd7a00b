//! An allocator of addresses, for a guest whose pointers are plain numbers.
//!
//! Sizes are rounded up to one of four classes per power of two, and a freed block waits for the
//! next request of its class. The books are kept outside the guest's memory, so a wild store cannot
//! corrupt them and a bad `free` is always noticed.

use rustc_hash::FxHashMap;
use std::ops::Range;

const GRANULE: u64 = 16;

/// Hands out blocks from a range of addresses.
#[derive(Clone, Debug, Default)]
pub struct Heap {
    end: u64,
    limit: u64,
    live_sizes: FxHashMap<u64, u64>,
    freed_by_capacity: FxHashMap<u64, Vec<u64>>,
}

impl Heap {
    /// Forgets every block and starts over in `addresses`.
    pub fn reset(&mut self, addresses: Range<u64>) {
        (self.end, self.limit) = (addresses.start, addresses.end);
        self.live_sizes.clear();
        self.freed_by_capacity.clear();
    }

    /// The address above every block handed out so far.
    pub fn end(&self) -> u64 {
        self.end
    }

    /// Allocates `size` bytes at a multiple of `align`, unless the range is used up.
    pub fn allocate(&mut self, size: u64, align: u64) -> Option<u64> {
        let capacity = capacity_for(size)?;
        let freed = self.freed_by_capacity.get_mut(&capacity);
        let address = match freed.and_then(|blocks| blocks.pop_if(|block| *block % align == 0)) {
            Some(address) => address,
            None => {
                let address = self.end.checked_next_multiple_of(align)?;
                let end = address.checked_add(capacity).filter(|&end| end <= self.limit)?;
                self.end = end;
                address
            }
        };
        self.live_sizes.insert(address, size);
        Some(address)
    }

    /// The size that was asked for the live block at `address`.
    pub fn size(&self, address: u64) -> Option<u64> {
        self.live_sizes.get(&address).copied()
    }

    /// Frees the live block at `address`, if there is one, and gives its size.
    pub fn free(&mut self, address: u64) -> Option<u64> {
        let size = self.live_sizes.remove(&address)?;
        self.freed_by_capacity.entry(capacity_for(size)?).or_default().push(address);
        Some(size)
    }
}

fn capacity_for(size: u64) -> Option<u64> {
    let step = (size.checked_next_power_of_two()? / 8).max(GRANULE);
    size.max(1).checked_next_multiple_of(step)
}
