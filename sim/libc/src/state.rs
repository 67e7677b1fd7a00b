//! What the library remembers between calls.

use crate::Pointer;
use crate::random::Random;
use rustc_hash::FxHashMap;

/// The library's state during one run.
#[derive(Clone, Debug, Default)]
pub struct Library {
    /// What the program has written to standard output.
    pub stdout: Vec<u8>,
    /// What the program has written to standard error.
    pub stderr: Vec<u8>,
    pub(crate) output_limit: usize,
    pub(crate) input: Input,
    pub(crate) exit_handlers: Vec<Pointer>,
    /// `errno`, until the program asks for its address.
    pub(crate) errno: i32,
    pub(crate) objects: FxHashMap<Object, Pointer>,
    pub(crate) next_token: Pointer,
    pub(crate) random: Option<Box<Random>>,
    pub(crate) clock_readings: i64,
}

/// How far standard input has been read.
#[derive(Clone, Debug, Default)]
pub(crate) struct Input {
    pub position: usize,
    /// From `ungetc`; the last is read first.
    pub pushed_back: Vec<u8>,
    pub at_end: bool,
}

/// Data of the library's own. It is put on the guest's heap on first use, so that the many programs
/// that use none of it pay nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Object {
    Errno,
    ErrorMessage(i32),
    CharacterClasses,
    LowerCase,
    UpperCase,
}

impl Library {
    /// The state at the start of a program that may write `output_limit` bytes to each stream.
    pub fn new(output_limit: usize) -> Self {
        Self { output_limit, ..Self::default() }
    }

    /// Returns to the starting state, keeping the output buffers' capacity.
    pub fn reset(&mut self, output_limit: usize) {
        let used = std::mem::replace(self, Self::new(output_limit));
        (self.stdout, self.stderr) = (used.stdout, used.stderr);
        self.stdout.clear();
        self.stderr.clear();
    }
}
