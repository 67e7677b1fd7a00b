//! Ways to follow a run while it lasts.

use phasefuzz_isa::Inst;
use phasefuzz_libc::Function;

use crate::Registers;

/// Sees every instruction. An observed run takes them one at a time, so others pay nothing for it.
pub trait Observer {
    /// The instruction at `address` is about to be executed.
    fn before(&mut self, _address: u64, _registers: &Registers) {}

    /// An instruction has been executed.
    fn after(&mut self, _retired: &Retired, _registers: &Registers) {}

    /// A library function has been charged `cost` instructions. One call can be charged many times.
    fn charged(&mut self, _function: Function, _cost: u64) {}

    /// Whether it can no longer report, which ends the run with [`crate::End::OutputLimit`].
    fn has_failed(&self) -> bool {
        false
    }
}

impl Observer for Vec<&mut dyn Observer> {
    fn before(&mut self, address: u64, registers: &Registers) {
        self.iter_mut().for_each(|observer| observer.before(address, registers));
    }

    fn after(&mut self, retired: &Retired, registers: &Registers) {
        self.iter_mut().for_each(|observer| observer.after(retired, registers));
    }

    fn charged(&mut self, function: Function, cost: u64) {
        self.iter_mut().for_each(|observer| observer.charged(function, cost));
    }

    fn has_failed(&self) -> bool {
        self.iter().any(|observer| observer.has_failed())
    }
}

/// An instruction that has been executed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Retired {
    /// Where it is.
    pub address: u64,
    /// What it is.
    pub inst: Inst,
    /// The address that it loaded from or stored to.
    pub accessed: Option<u64>,
    /// The address right after it.
    pub following: u64,
    /// Where the program goes on.
    pub next: u64,
}

/// An output stream of the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    /// Standard output.
    Stdout,
    /// Standard error.
    Stderr,
}

/// Takes output as it is written, and gives input only when the program wants some.
pub trait Console {
    /// Standard input from `position` on, in place of [`crate::Options::stdin`]. It waits for one
    /// byte at least, unless the input has ended.
    fn stdin(&mut self, position: usize) -> &[u8];

    /// Takes some output. `false` ends the run with [`crate::End::OutputLimit`].
    fn write(&mut self, stream: Stream, bytes: &[u8]) -> bool;
}
