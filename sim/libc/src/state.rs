//! What the library remembers between calls.

/// The library's state during one run.
#[derive(Clone, Debug)]
pub struct Library {
    /// What the program has written to standard output.
    pub stdout: Vec<u8>,
    /// What the program has written to standard error.
    pub stderr: Vec<u8>,
    pub(crate) output_limit: usize,
    pub(crate) exit_handlers: Vec<crate::Pointer>,
}

impl Library {
    /// The state at the start of a program that may write `output_limit` bytes to each stream.
    pub fn new(output_limit: usize) -> Self {
        Self { stdout: Vec::new(), stderr: Vec::new(), output_limit, exit_handlers: Vec::new() }
    }

    /// Returns to the starting state, keeping the buffers' capacity.
    pub fn reset(&mut self, output_limit: usize) {
        self.stdout.clear();
        self.stderr.clear();
        self.exit_handlers.clear();
        self.output_limit = output_limit;
    }
}
