//! What the built-in compiler remembers about one program: each distinct module and function,
//! where each pass takes each function, and each function's machine code.
//!
//! A function is verified, encoded and transformed against one module, so it is interned together
//! with that module's fingerprint. Threads may race to compute an entry; all get the same answer,
//! and only the first is counted.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

use dashmap::DashMap;
use phasefuzz_back::ir::{Function, Module};
use phasefuzz_back::passes::Tally;
use rustc_hash::FxBuildHasher;

use super::link::{Encoded, Linker};
use crate::failure::Failure;
use crate::subject::{Fingerprint, PassId, PassInfo, combine};

/// What a function's entry costs in memory for each of its IR instructions, machine code included.
const BYTES_PER_INSTRUCTION: usize = 64;

/// Values that are stored once each, and are then known by a number.
pub(super) struct Interner<T> {
    numbers: DashMap<Fingerprint, u32, FxBuildHasher>,
    entries: boxcar::Vec<T>,
}

impl<T> Interner<T> {
    fn new() -> Interner<T> {
        Interner { numbers: DashMap::default(), entries: boxcar::Vec::new() }
    }

    pub fn get(&self, number: u32) -> &T {
        &self.entries[number as usize]
    }

    fn find(&self, fingerprint: Fingerprint) -> Option<u32> {
        self.numbers.get(&fingerprint).map(|number| *number)
    }

    fn insert(&self, fingerprint: Fingerprint, entry: impl FnOnce() -> T) -> u32 {
        *self.numbers.entry(fingerprint).or_insert_with(|| self.entries.push(entry()) as u32)
    }
}

pub(super) struct ModuleEntry {
    pub ir: Arc<Module>,
    pub fingerprint: Fingerprint,
    pub linker: OnceLock<Result<Linker, Failure>>,
}

pub(super) struct FunctionEntry {
    pub ir: Arc<Function>,
    /// Covers the module too.
    pub fingerprint: Fingerprint,
    pub code: OnceLock<Result<Option<Encoded>, Box<Failure>>>,
    /// For each pass, the function that it makes of this one, or `UNKNOWN`.
    successors: Box<[AtomicU32]>,
}

const UNKNOWN: u32 = u32::MAX;

impl FunctionEntry {
    pub fn successor(&self, pass: PassId) -> Option<u32> {
        Some(self.successors[pass.index()].load(Ordering::Acquire)).filter(|&to| to != UNKNOWN)
    }

    /// Remembers where `pass` leads, and says whether that was news.
    pub fn set_successor(&self, pass: PassId, to: u32) -> bool {
        self.successors[pass.index()].swap(to, Ordering::AcqRel) == UNKNOWN
    }
}

/// One thread's share of the totals, so that counting contends for nothing.
#[derive(Default)]
#[repr(align(128))]
struct Totals {
    rule_counts: Vec<Vec<u64>>,
    bytes: u64,
}

pub(super) struct Cache<'a> {
    passes: &'a [PassInfo],
    pub modules: Interner<ModuleEntry>,
    pub functions: Interner<FunctionEntry>,
    totals: Vec<Mutex<Totals>>,
}

impl<'a> Cache<'a> {
    pub fn new(passes: &'a [PassInfo]) -> Cache<'a> {
        let totals = (0..rayon::current_num_threads()).map(|_| Mutex::default()).collect();
        Cache { passes, modules: Interner::new(), functions: Interner::new(), totals }
    }

    pub fn intern_module(&self, ir: &Arc<Module>) -> u32 {
        let fingerprint = ir.fingerprint().0;
        self.modules.insert(fingerprint, || {
            let data = ir.symbols.values().filter_map(|symbol| symbol.data());
            let bytes: usize = data.map(|data| 2 * data.bytes.len()).sum();
            self.own_totals().bytes += (bytes + size_of_val(ir.symbols.values().as_slice())) as u64;
            ModuleEntry { ir: ir.clone(), fingerprint, linker: OnceLock::new() }
        })
    }

    /// The number of `ir` within `module`. A function that is new must first pass `check`.
    pub fn intern_function(
        &self,
        module: &ModuleEntry,
        ir: Arc<Function>,
        check: impl FnOnce(&Function) -> Result<(), Failure>,
    ) -> Result<u32, Failure> {
        let fingerprint = combine([module.fingerprint, ir.fingerprint().0]);
        if let Some(known) = self.functions.find(fingerprint) {
            return Ok(known);
        }
        check(&ir)?;
        Ok(self.functions.insert(fingerprint, || {
            self.own_totals().bytes += (ir.size() * BYTES_PER_INSTRUCTION) as u64;
            let successors = self.passes.iter().map(|_| AtomicU32::new(UNKNOWN)).collect();
            FunctionEntry { ir, fingerprint, code: OnceLock::new(), successors }
        }))
    }

    pub fn count(&self, pass: PassId, tally: &Tally) {
        let rule_counts = &mut self.own_totals().rule_counts;
        rule_counts.resize(self.passes.len(), Vec::new());
        add_counts(&mut rule_counts[pass.index()], tally.counts.iter().map(|&count| count.into()));
    }

    pub fn rule_counts(&self) -> Vec<Vec<u64>> {
        let mut sums = vec![Vec::new(); self.passes.len()];
        for totals in self.totals.iter().map(lock) {
            for (sum, counts) in sums.iter_mut().zip(&totals.rule_counts) {
                add_counts(sum, counts.iter().copied());
            }
        }
        sums
    }

    pub fn footprint(&self) -> u64 {
        self.totals.iter().map(|totals| lock(totals).bytes).sum()
    }

    fn own_totals(&self) -> MutexGuard<'_, Totals> {
        lock(&self.totals[rayon::current_thread_index().unwrap_or(0) % self.totals.len()])
    }
}

fn lock(totals: &Mutex<Totals>) -> MutexGuard<'_, Totals> {
    totals.lock().expect("no thread panics while it counts")
}

fn add_counts(sums: &mut Vec<u64>, counts: impl ExactSizeIterator<Item = u64>) {
    sums.resize(sums.len().max(counts.len()), 0);
    sums.iter_mut().zip(counts).for_each(|(sum, count)| *sum += count);
}
