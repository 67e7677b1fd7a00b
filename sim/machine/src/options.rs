//! The inputs and limits of one run.

/// How to run a program.
#[derive(Clone, Copy, Debug)]
pub struct Options<'a> {
    /// The most instructions to execute, the cost of library calls included.
    pub fuel: u64,
    /// The size of the stack in bytes, up to [`Options::MAX_STACK`]. What is not used costs nothing.
    pub stack: u64,
    /// The most bytes that the heap may take, beyond which allocation fails.
    pub heap: u64,
    /// The most bytes that the program may write to each stream.
    pub output_limit: usize,
    /// All of standard input.
    pub stdin: &'a [u8],
    /// `argv`, from the program's name on. If it is empty, the program gets only a name.
    pub args: &'a [Vec<u8>],
    /// Whether to hold the program to the calling convention.
    pub abi_checks: AbiChecks,
    /// What fresh stack holds, and registers that nothing has set or that the library has changed.
    pub poison: u64,
}

impl Options<'_> {
    /// The room for the stack in the address space.
    pub const MAX_STACK: u64 = {
        let room = phasefuzz_asm::layout::STACK;
        room.end - room.start
    };
}

impl Default for Options<'_> {
    fn default() -> Self {
        Options {
            fuel: 10_000_000_000,
            stack: 8 << 20,
            heap: 1 << 30,
            output_limit: 64 << 20,
            stdin: &[],
            args: &[],
            abi_checks: AbiChecks::default(),
            // No address, and far from any small number at each width.
            poison: 0xa5c3_96e1_b4d2_87f9,
        }
    }
}

/// When to check the stack pointer and the callee-saved registers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum AbiChecks {
    /// In programs that start at `main`. One that brings its own start-up code and library may have
    /// its own conventions, and `longjmp`.
    #[default]
    FromMain,
    /// In every program.
    Always,
    /// In none.
    Never,
}
