//! Values that are stored once each, by any thread, and are then known by a number.

use dashmap::DashMap;
use rustc_hash::FxBuildHasher;

use crate::subject::Fingerprint;

pub(super) struct Interner<T> {
    numbers: DashMap<Fingerprint, u32, FxBuildHasher>,
    entries: boxcar::Vec<T>,
}

impl<T> Interner<T> {
    pub fn new() -> Interner<T> {
        Interner { numbers: DashMap::default(), entries: boxcar::Vec::new() }
    }

    pub fn get(&self, number: u32) -> &T {
        &self.entries[number as usize]
    }

    pub fn find(&self, fingerprint: Fingerprint) -> Option<u32> {
        self.numbers.get(&fingerprint).map(|number| *number)
    }

    /// The number for `fingerprint`. Of all the calls with one fingerprint, one makes its `entry`.
    pub fn insert(&self, fingerprint: Fingerprint, entry: impl FnOnce() -> T) -> u32 {
        *self.numbers.entry(fingerprint).or_insert_with(|| self.entries.push(entry()) as u32)
    }
}
