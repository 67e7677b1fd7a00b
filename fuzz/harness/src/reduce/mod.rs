//! Shrinks a failing order.

use phasefuzz_generator as generator;
use phasefuzz_reference as reference;

use crate::judge::Behaviour;
use crate::program::TestProgram;
use crate::subject::PassId;

/// Tells whether a candidate still shows the bug.
pub trait Oracle: Sync {
    /// How many passes of `order` it takes for `program` to fail in the same way, if it does.
    fn fails(&self, program: &TestProgram, expected: &Behaviour, order: &[PassId])
    -> Option<usize>;
}

/// How to reduce.
#[derive(Clone, Debug)]
pub struct Options {
    /// The language to stay in.
    pub allowed: generator::Features,
}

impl Options {
    /// The defaults, within the language of `options`.
    pub fn within(options: &generator::Options) -> Options {
        Options { allowed: options.allowed() }
    }
}

/// Drops passes from `order` for as long as `program` fails.
pub fn reduce(
    program: &TestProgram,
    order: &[PassId],
    oracle: &dyn Oracle,
    _options: &Options,
    on_better: &(dyn Fn(&TestProgram, &[PassId]) + Sync),
) -> (TestProgram, Vec<PassId>) {
    let mut order = order.to_vec();
    let options = reference::Options { stdin: &program.stdin, ..Default::default() };
    if let Some(expected) = Behaviour::of(reference::run(&program.typed, &options)) {
        let without = |order: &[PassId], at: usize| {
            let shorter = [&order[..at], &order[at + 1..]].concat();
            Some(shorter[..oracle.fails(program, &expected, &shorter)?].to_vec())
        };
        while let Some(shorter) = (0..order.len()).rev().find_map(|at| without(&order, at)) {
            order = shorter;
            on_better(program, &order);
        }
    }
    (program.clone(), order)
}
