//! Where a run's instructions went, by function and by line.

use std::cmp::Reverse;

use phasefuzz_asm::Image;
use phasefuzz_machine::{LibraryFunction, Observer, Registers, Retired};
use rustc_hash::FxHashMap;

use super::line_name;

/// Counts every instruction, and every charge for a library call.
#[derive(Default)]
pub struct Profile {
    by_address: FxHashMap<u64, u64>,
    by_library_function: FxHashMap<LibraryFunction, u64>,
}

/// A function or a line, and its own instructions, without those of its callees.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Share {
    /// The function's name, or `FILE:LINE`.
    pub name: String,
    /// How many it executed.
    pub instructions: u64,
}

impl Profile {
    /// The functions of the program and of the library, the busiest first.
    pub fn functions(&self, image: &Image) -> Vec<Share> {
        let name = |address| image.function_at(address).map_or("?", |symbol| &symbol.name).into();
        let own = self.by_address.iter().map(|(&address, &count)| (name(address), count));
        let library = self.by_library_function.iter();
        ranked(own.chain(library.map(|(it, &cost)| (format!("{} (C library)", it.name()), cost))))
    }

    /// The lines of C, or of assembly where there is no C, the busiest first.
    pub fn lines(&self, image: &Image) -> Vec<Share> {
        ranked(self.by_address.iter().filter_map(|(&address, &count)| {
            let origin = image.origin_at(address)?;
            Some((line_name(image, origin.source.unwrap_or(origin.assembly)), count))
        }))
    }
}

fn ranked(counts: impl Iterator<Item = (String, u64)>) -> Vec<Share> {
    let mut sums = std::collections::BTreeMap::new();
    for (name, count) in counts {
        *sums.entry(name).or_default() += count;
    }
    let mut shares: Vec<_> =
        sums.into_iter().map(|(name, instructions)| Share { name, instructions }).collect();
    shares.sort_by_key(|share| Reverse(share.instructions));
    shares
}

impl Observer for Profile {
    fn after(&mut self, retired: &Retired, _: &Registers) {
        *self.by_address.entry(retired.address).or_default() += 1;
    }

    fn charged(&mut self, function: LibraryFunction, cost: u64) {
        *self.by_library_function.entry(function).or_default() += cost;
    }
}
