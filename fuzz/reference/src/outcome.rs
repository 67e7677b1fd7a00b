//! How a run ends.

use phasefuzz_front::Loc;
use phasefuzz_front::typed::Symbol;
use phasefuzz_libc::Stop;

use crate::Undefined;

/// What a run did.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    /// How it ended.
    pub end: End,
    /// What it wrote to standard output until then.
    pub stdout: Vec<u8>,
    /// What it wrote to standard error until then.
    pub stderr: Vec<u8>,
    /// Whether it read standard input, so that the outcome holds only for the input given.
    pub read_input: bool,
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

/// Why the interpreter stops: an [`End`] that has no location or names yet.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Halt {
    /// At the running operation.
    Undefined(Undefined),
    /// The operands of this expression race, in a strict run.
    Race(Loc),
    Exceeded(Limit),
    Library(Stop),
    /// Neither the program nor the library defines the symbol.
    Missing(Symbol),
}

impl From<Undefined> for Halt {
    fn from(kind: Undefined) -> Self {
        Self::Undefined(kind)
    }
}

impl From<Limit> for Halt {
    fn from(limit: Limit) -> Self {
        Self::Exceeded(limit)
    }
}

impl From<Stop> for Halt {
    fn from(stop: Stop) -> Self {
        Self::Library(stop)
    }
}
