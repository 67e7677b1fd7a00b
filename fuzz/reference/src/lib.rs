//! The reference C interpreter of phasefuzz, which detects undefined behaviour.

mod number;
mod undefined;

use phasefuzz_front::Loc;
use phasefuzz_front::typed::Program;

pub use number::Number;
pub use undefined::Undefined;

/// How to run a program.
#[derive(Clone, Copy, Debug)]
pub struct Options<'a> {
    /// Standard input.
    pub stdin: &'a [u8],
    /// `argv`, with the program's name first.
    pub args: &'a [String],
    /// The budget. A step is one operation, or about one instruction of unoptimised code.
    pub steps: u64,
    /// The most bytes that the program may write to each stream.
    pub output_limit: usize,
    /// Whether to refuse what people's programs get away with, as generated and reduced ones should.
    ///
    /// When two operands that may run in either order touch the same object, a strict run stops.
    /// Otherwise the program runs again with the opposite order, and fails only if the result differs.
    pub strict: bool,
}

impl Default for Options<'_> {
    fn default() -> Self {
        Self { stdin: &[], args: &[], steps: 200_000_000, output_limit: 64 << 20, strict: false }
    }
}

/// What a run did.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    /// How it ended.
    pub end: End,
    /// What it wrote to standard output until then.
    pub stdout: Vec<u8>,
    /// What it wrote to standard error until then.
    pub stderr: Vec<u8>,
    /// The steps that it took.
    pub steps: u64,
}

/// How a run ended.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum End {
    /// The program returned from `main` or called `exit`.
    #[error("exit with status {0}")]
    Exit(u8),
    /// The program called `abort`, or an assertion failed.
    #[error("abort")]
    Abort,
    /// The program has no one right answer, from this point on.
    #[error("{0}")]
    Undefined(Undefined, Loc),
    /// The program needs more than the interpreter allows, so nothing is known about it.
    #[error("past the reference interpreter's limit on {0}")]
    Exceeded(Limit),
    /// The program uses something that neither it nor the library defines.
    #[error("{0}")]
    Unsupported(String),
}

/// A limit of the interpreter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Limit {
    /// [`Options::steps`].
    #[error("steps")]
    Steps,
    /// [`Options::output_limit`].
    #[error("output")]
    Output,
    /// The size or number of live objects.
    #[error("memory")]
    Memory,
    /// The depth of calls.
    #[error("the depth of calls")]
    CallDepth,
}

/// Watches a run.
pub trait Observer {
    /// The statement or declarator at `loc` is about to run.
    fn statement(&mut self, _loc: Loc) {}

    /// The expression at `loc` gave `value`, before any implicit conversion. Pointers, and numbers
    /// made from them, are not reported.
    fn value(&mut self, _loc: Loc, _value: Number) {}
}

/// Runs `program` from `main`.
pub fn run(_program: &Program, _options: &Options) -> Outcome {
    let end = End::Unsupported("the interpreter is not finished".to_owned());
    Outcome { end, stdout: Vec::new(), stderr: Vec::new(), steps: 0 }
}

/// Runs `program` as [`run`] does, and tells `observer` what happens.
pub fn observe(program: &Program, options: &Options, _observer: &mut dyn Observer) -> Outcome {
    run(program, options)
}
