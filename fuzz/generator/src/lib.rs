//! The random C program generator of phasefuzz: any bytes give a program that is valid and ends.
//!
//! A program is made in three steps:
//!
//! 1. `build` draws a typed tree, the `model`. By construction its loops end, its pointers are
//!    live, its variables are initialised, and no result depends on the order of evaluation.
//! 2. `rehearse` runs it. That fits constants to the values that they meet, so that operands tie
//!    and branches are taken, and repairs each operation that turns out to be undefined.
//! 3. `emit` spells it as a syntax tree.

mod build;
mod dice;
mod edges;
mod emit;
mod feature;
mod mix;
mod model;
mod options;
mod rehearse;
mod used;

use arbitrary::Unstructured;
use phasefuzz_front::syntax::Unit;
use rand_xoshiro::SplitMix64;
use rand_xoshiro::rand_core::{RngCore, SeedableRng};

pub use feature::{Dialect, Feature, Features};
pub use options::Options;
pub use used::features_used;

/// The most lines in a chapter, the unit in which a program is built and rehearsed.
const CHAPTER_LINES: usize = 400;

/// More bytes of input than a line ever takes.
const INPUT_PER_LINE: usize = 4;

/// A program, and what it does under any correct compiler for a little-endian LP64 target.
#[derive(Clone, Debug)]
pub struct Generated {
    /// The program.
    pub unit: Unit,
    /// What it prints.
    pub stdout: Vec<u8>,
    /// Its exit status.
    pub status: u8,
    seed: Option<u64>,
    options: Options,
}

impl Generated {
    /// The program as C. One that came from a seed opens with the command that makes it again.
    pub fn source(&self) -> String {
        let Self { unit, options, .. } = self;
        match self.seed {
            Some(seed) if options.allowed().contains(Feature::Comments) => {
                let version = env!("CARGO_PKG_VERSION");
                format!("/* phasefuzz gen --seed {seed} {options} (version {version}) */\n{unit}")
            }
            _ => unit.to_string(),
        }
    }
}

/// The program of a seed.
pub fn from_seed(seed: u64, options: &Options) -> Generated {
    let mut input = vec![0; (options.size.min(Options::MAX_SIZE) + 16) * INPUT_PER_LINE];
    SplitMix64::seed_from_u64(seed).fill_bytes(&mut input);
    Generated { seed: Some(seed), ..from_bytes(&mut Unstructured::new(&input), options) }
}

/// The program that `input` describes. It takes about one byte a line, and is shorter than
/// `options` asks for if the bytes run out.
pub fn from_bytes(input: &mut Unstructured, options: &Options) -> Generated {
    let allowed = options.allowed();
    let size = options.size.clamp(1, Options::MAX_SIZE);
    let chapters = size.div_ceil(CHAPTER_LINES);
    let mut names = build::Names::default();
    let mut program = emit::Program::default();
    let mut checksum = build::first_checksum(allowed);
    for _ in 0..chapters {
        let (chapter, mut exprs) = build::chapter(input, allowed, size / chapters, &mut names);
        checksum = rehearse::rehearse(&chapter, &mut exprs, checksum);
        program.add(&chapter, &exprs);
        if input.is_empty() {
            break;
        }
    }
    let (unit, stdout, status) = program.finish(allowed, checksum);
    Generated { unit, stdout, status, seed: None, options: *options }
}
