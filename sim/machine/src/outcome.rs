//! What a run gives, and the ways in which it can end.

use phasefuzz_isa::Reg;
use phasefuzz_libc::Stop;
use thiserror::Error;

/// The result of a run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    /// How it ended.
    pub end: End,
    /// What the program wrote to standard output, unless a console took it.
    pub stdout: Vec<u8>,
    /// What the program wrote to standard error, unless a console took it.
    pub stderr: Vec<u8>,
    /// The instructions executed, plus the cost of the library calls.
    pub instructions: u64,
    /// Empty after an exit. Otherwise the address at which the program stopped, then an address
    /// inside each of the innermost calls that led there.
    pub backtrace: Vec<u64>,
}

/// Why a program stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Error)]
pub enum End {
    /// It exited with this status.
    #[error("exit status {0}")]
    Exit(u8),
    /// It did something that a signal would have ended it for.
    #[error(transparent)]
    Trap(#[from] Trap),
    /// It broke the calling convention.
    #[error(transparent)]
    Abi(#[from] Violation),
    /// It had not ended after [`crate::Options::fuel`] instructions.
    #[error("out of fuel")]
    OutOfFuel,
    /// It needed more than [`crate::Options::stack`].
    #[error("stack overflow")]
    OutOfStack,
    /// It wrote more than [`crate::Options::output_limit`], or more than its console would take.
    #[error("too much output")]
    OutputLimit,
    /// It needs what the simulator lacks, so the run says nothing about the program.
    #[error(transparent)]
    Unsupported(#[from] Unsupported),
}

/// A fault that Linux would turn into a signal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Error)]
pub enum Trap {
    /// A load from this address.
    #[error("load from unmapped address {0:#x}")]
    Load(u64),
    /// A store to this address.
    #[error("store to unmapped address {0:#x}")]
    Store(u64),
    /// A store to this address, which can only be read.
    #[error("store to read-only address {0:#x}")]
    ReadOnly(u64),
    /// A jump to this address.
    #[error("jump to {0:#x}, where there is no code")]
    Fetch(u64),
    /// An atomic access to this address.
    #[error("misaligned atomic access to {0:#x}")]
    Misaligned(u64),
    /// A reserved encoding, a write to a counter, or a dynamic rounding mode that is none.
    #[error("illegal instruction")]
    IllegalInstruction,
    /// `ebreak`.
    #[error("breakpoint")]
    Breakpoint,
    /// This pointer was passed to `free` or `realloc`.
    #[error("free of {0:#x}, which is not an allocated block")]
    InvalidFree(u64),
    /// `abort`, or a failed assertion.
    #[error("abort")]
    Abort,
    /// The program sent itself this signal.
    #[error("killed by signal {0}")]
    Signal(u8),
}

impl Trap {
    /// The number of the signal, as on Linux.
    pub fn signal(self) -> u8 {
        match self {
            Trap::IllegalInstruction => 4,
            Trap::Breakpoint => 5,
            Trap::Abort | Trap::InvalidFree(_) => 6,
            Trap::Misaligned(_) => 7,
            Trap::Load(_) | Trap::Store(_) | Trap::ReadOnly(_) | Trap::Fetch(_) => 11,
            Trap::Signal(number) => number,
        }
    }
}

/// A breach of the calling convention.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Error)]
pub enum Violation {
    /// A call with this value in `sp`.
    #[error("sp is {0:#x} at a call, which is not a multiple of 16")]
    MisalignedStack(u64),
    /// `sp` or a callee-saved register differs between a call and its return.
    #[error("{register} was {at_call:#x} at the call and is {at_return:#x} at the return")]
    Clobbered {
        /// The first such register.
        register: Reg,
        /// Its value at the call.
        at_call: u64,
        /// Its value at the return.
        at_return: u64,
    },
    /// A return that does not go back to its call.
    #[error("return to {actual:#x} in place of {expected:#x}")]
    WrongReturn {
        /// The address after the call.
        expected: u64,
        /// The address in `ra`.
        actual: u64,
    },
    /// An access to the stack at this address.
    #[error("access to {0:#x}, which is below sp")]
    BelowStackPointer(u64),
}

/// A limit of the simulator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Error)]
pub enum Unsupported {
    /// An instruction with this encoding, which may belong to another extension.
    #[error("the simulator does not know the instruction {0:#x}")]
    Instruction(u32),
    /// The system call with this number.
    #[error("the simulator does not support system call {0}")]
    SystemCall(u64),
    /// Something else, by name.
    #[error("the simulator does not support {0}")]
    Feature(&'static str),
    /// The host would not give this many bytes for the program's memory.
    #[error("there is no room for the program's {} MiB of memory", .0.div_ceil(1 << 20))]
    Memory(u64),
}

impl From<Stop> for End {
    fn from(stop: Stop) -> End {
        match stop {
            Stop::Exit(status) => End::Exit(status as u8),
            Stop::Abort => Trap::Abort.into(),
            Stop::OutputLimit => End::OutputLimit,
            Stop::Unsupported(feature) => Unsupported::Feature(feature).into(),
        }
    }
}
