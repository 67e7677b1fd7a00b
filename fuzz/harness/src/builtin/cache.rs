//! What the built-in compiler remembers about one program: each distinct module and function,
//! where each pass takes each function, and each function's machine code.
//!
//! A function is verified, encoded and transformed against one module, so it is interned together
//! with that module's fingerprint. Threads may race to compute an entry; all get the same answer,
//! and only the first is counted.
//!
//! A large graph has millions of functions that differ in a block or two. Once the cache is told to
//! be frugal, it keeps each new function as the numbers of its blocks, which are interned too.
//! If it may also forget, it keeps only the function and the pass that a new one came from. A walk
//! by levels visits relatives together, so making one again takes only a few runs of a pass.

use std::mem;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

use phasefuzz_back::ir::{Block, Definition, Function, Inst, Module, Symbol};
use phasefuzz_back::passes::Tally;

use super::interner::Interner;
use super::link::{Linker, MachineCode};
use crate::failure::Failure;
use crate::subject::{Fingerprint, PassId, PassInfo, combine};

/// What an interned value costs in memory beside itself: its row of a hash table, and its allocations.
const ENTRY_BYTES: usize = 96;
/// What machine code costs for each IR instruction, decoded and not.
const DECODED_BYTES: usize = 32;
const ENCODED_BYTES: usize = 5;
/// How many forgotten functions each thread has at hand, and the size of the largest.
const RECENT: usize = 128;
const MAX_FORGOTTEN_SIZE: usize = 2000;

pub(super) struct ModuleEntry {
    pub ir: Arc<Module>,
    pub fingerprint: Fingerprint,
    /// Whether machine code is worth keeping. That of a program's only function is used once.
    pub keeps_code: bool,
    pub linker: OnceLock<Result<Linker, Failure>>,
}

impl ModuleEntry {
    /// What a function is known by within this module.
    pub fn fingerprint_of(&self, function: &Function) -> Fingerprint {
        combine([self.fingerprint, function.fingerprint().0])
    }
}

enum Body {
    Whole(Arc<Function>),
    /// The number of the function without its blocks, and those of the blocks.
    Packed(u32, Box<[u32]>),
    Forgotten(Derivation),
}

/// What `pass` makes of the function numbered `from`.
#[derive(Clone, Copy)]
pub(super) struct Derivation {
    pub from: u32,
    pub pass: PassId,
}

pub(super) struct FunctionEntry {
    body: Body,
    /// Covers the module too.
    pub fingerprint: Fingerprint,
    pub code: OnceLock<Box<MachineCode>>,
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

/// One thread's share of the cache, so that counting contends for nothing.
#[derive(Default)]
#[repr(align(128))]
struct Share {
    rule_counts: Vec<Vec<u64>>,
    bytes: u64,
    /// Forgotten functions, each at its number modulo [`RECENT`].
    recent: Vec<Option<(u32, Arc<Function>)>>,
}

pub(super) struct Cache<'a> {
    passes: &'a [PassInfo],
    pub modules: Interner<ModuleEntry>,
    pub functions: Interner<FunctionEntry>,
    shells: Interner<Function>,
    blocks: Interner<Block>,
    is_frugal: AtomicBool,
    may_forget: AtomicBool,
    shares: Vec<Mutex<Share>>,
}

impl<'a> Cache<'a> {
    pub fn new(passes: &'a [PassInfo]) -> Cache<'a> {
        let shares = (0..rayon::current_num_threads()).map(|_| Mutex::default()).collect();
        Cache {
            passes,
            modules: Interner::new(),
            functions: Interner::new(),
            shells: Interner::new(),
            blocks: Interner::new(),
            is_frugal: false.into(),
            may_forget: false.into(),
            shares,
        }
    }

    pub fn become_frugal(&self) {
        self.is_frugal.store(true, Ordering::Relaxed);
    }

    pub fn allow_forgetting(&self, is_allowed: bool) {
        self.may_forget.store(is_allowed, Ordering::Relaxed);
    }

    pub fn is_frugal(&self) -> bool {
        self.is_frugal.load(Ordering::Relaxed)
    }

    pub fn intern_module(&self, ir: &Arc<Module>) -> u32 {
        let fingerprint = ir.fingerprint().0;
        self.modules.insert(fingerprint, || {
            let data = ir.symbols.values().filter_map(|symbol| symbol.data());
            let bytes: usize = data.map(|data| 2 * data.bytes.len()).sum();
            self.charge(bytes + size_of_val(ir.symbols.values().as_slice()));
            let is_function = |it: &&Symbol| matches!(it.definition, Definition::Function { .. });
            let keeps_code = ir.symbols.values().filter(is_function).count() > 1;
            ModuleEntry { ir: ir.clone(), fingerprint, keeps_code, linker: OnceLock::new() }
        })
    }

    /// The number of `ir` within `module`. A function that is new must first pass `check`.
    pub fn intern_function(
        &self,
        module: &ModuleEntry,
        ir: Arc<Function>,
        derivation: Option<Derivation>,
        check: impl FnOnce(&Function) -> Result<(), Failure>,
    ) -> Result<u32, Failure> {
        let fingerprint = module.fingerprint_of(&ir);
        if let Some(known) = self.functions.find(fingerprint) {
            return Ok(known);
        }
        check(&ir)?;
        let instructions = ir.size();
        let may_forget =
            self.may_forget.load(Ordering::Relaxed) && instructions <= MAX_FORGOTTEN_SIZE;
        let mut forgotten = None;
        let (body, ir_bytes, code_bytes) = match derivation {
            _ if !self.is_frugal() => {
                let bytes = instructions * size_of::<Inst>() + ir.blocks.len() * size_of::<Block>();
                (Body::Whole(ir), bytes, DECODED_BYTES)
            }
            Some(derivation) if may_forget => {
                forgotten = Some(ir);
                (Body::Forgotten(derivation), 0, ENCODED_BYTES)
            }
            _ => {
                let bytes = ir.blocks.len() * size_of::<u32>();
                (self.pack(Arc::unwrap_or_clone(ir)), bytes, ENCODED_BYTES)
            }
        };
        let number = self.functions.insert(fingerprint, || {
            let successors: Box<[_]> = self.passes.iter().map(|_| UNKNOWN.into()).collect();
            let code_bytes = if module.keeps_code { instructions * code_bytes } else { 0 };
            self.charge(
                size_of::<FunctionEntry>() + size_of_val(&*successors) + ir_bytes + code_bytes,
            );
            FunctionEntry { body, fingerprint, code: OnceLock::new(), successors }
        });
        if let Some(function) = forgotten {
            self.keep_at_hand(number, function);
        }
        Ok(number)
    }

    pub fn keep_at_hand(&self, number: u32, function: Arc<Function>) {
        let recent = &mut self.own_share().recent;
        recent.resize(RECENT, None);
        recent[number as usize % RECENT] = Some((number, function));
    }

    fn pack(&self, mut function: Function) -> Body {
        let intern_block = |(_, mut block): (_, Block)| {
            self.blocks.insert(block.fingerprint().0, || {
                block.insts.shrink_to_fit();
                self.charge(size_of::<Block>() + size_of_val(&*block.insts));
                block
            })
        };
        let blocks = mem::take(&mut function.blocks).into_iter().map(intern_block).collect();
        let shell = self.shells.insert(function.fingerprint().0, || {
            self.charge(size_of::<Function>() + size_of_val(function.slots.values().as_slice()));
            function
        });
        Body::Packed(shell, blocks)
    }

    /// The IR of a function, or how to make it again.
    pub fn function(&self, number: u32) -> Result<Arc<Function>, Derivation> {
        match &self.functions.get(number).body {
            Body::Whole(function) => Ok(function.clone()),
            Body::Packed(shell, blocks) => {
                let blocks = blocks.iter().map(|&block| self.blocks.get(block).clone()).collect();
                Ok(Arc::new(Function { blocks, ..self.shells.get(*shell).clone() }))
            }
            Body::Forgotten(derivation) => {
                match self.own_share().recent.get(number as usize % RECENT) {
                    Some(Some((found, function))) if *found == number => Ok(function.clone()),
                    _ => Err(*derivation),
                }
            }
        }
    }

    fn charge(&self, bytes: usize) {
        self.own_share().bytes += (bytes + ENTRY_BYTES) as u64;
    }

    pub fn count(&self, pass: PassId, tally: &Tally) {
        let rule_counts = &mut self.own_share().rule_counts;
        rule_counts.resize(self.passes.len(), Vec::new());
        add_counts(&mut rule_counts[pass.index()], tally.counts.iter().map(|&count| count.into()));
    }

    pub fn rule_counts(&self) -> Vec<Vec<u64>> {
        let mut sums = vec![Vec::new(); self.passes.len()];
        for share in self.shares.iter().map(lock) {
            for (sum, counts) in sums.iter_mut().zip(&share.rule_counts) {
                add_counts(sum, counts.iter().copied());
            }
        }
        sums
    }

    pub fn footprint(&self) -> u64 {
        self.shares.iter().map(|share| lock(share).bytes).sum()
    }

    fn own_share(&self) -> MutexGuard<'_, Share> {
        lock(&self.shares[rayon::current_thread_index().unwrap_or(0) % self.shares.len()])
    }
}

fn lock(share: &Mutex<Share>) -> MutexGuard<'_, Share> {
    share.lock().expect("no thread panics while it counts")
}

fn add_counts(sums: &mut Vec<u64>, counts: impl ExactSizeIterator<Item = u64>) {
    sums.resize(sums.len().max(counts.len()), 0);
    sums.iter_mut().zip(counts).for_each(|(sum, count)| *sum += count);
}
