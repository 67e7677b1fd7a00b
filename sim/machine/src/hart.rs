//! The hardware thread: the state that instructions work on, which both interpreters share.

use std::ops::{Index, IndexMut};

use phasefuzz_isa::eval::Flags;
use phasefuzz_isa::{Reg, Rounding};

use crate::calls::Calls;
use crate::fetch::JumpCache;
use crate::memory::Memory;

#[derive(Default)]
// The registers come first, which makes the host's instructions that reach them shortest.
#[repr(C)]
pub(crate) struct Hart {
    pub(crate) registers: Registers,
    pub(crate) float: FloatStatus,
    pub(crate) memory: Memory,
    pub(crate) calls: Calls,
    pub(crate) jumps: JumpCache,
    /// The address of the last `lr`, until an `sc`.
    pub(crate) reservation: Option<u64>,
}

/// The contents of the integer and floating-point registers.
#[derive(Clone, Debug)]
#[repr(align(64))]
pub struct Registers(
    // As many as a byte can index, which spares each access its bounds check.
    [u64; 256],
);

impl Registers {
    /// The `N` registers from `first` on.
    #[inline(always)]
    pub(crate) fn run<const N: usize>(&self, first: Reg) -> &[u64; N] {
        self.0[first.index()..].first_chunk().expect("the run is within the registers")
    }

    /// Gives each register in `mask` a value of its own, so that swapping two is noticed.
    #[inline]
    pub(crate) fn poison(&mut self, mask: u64, poison: u64) {
        for reg in Reg::in_mask(mask) {
            self[reg] = poison ^ reg.index() as u64;
        }
    }

    pub(crate) fn clear(&mut self) {
        self.0[..Reg::COUNT].fill(0);
    }
}

impl Default for Registers {
    fn default() -> Registers {
        Registers([0; 256])
    }
}

impl Index<Reg> for Registers {
    type Output = u64;

    #[inline(always)]
    fn index(&self, reg: Reg) -> &u64 {
        &self.0[reg.index()]
    }
}

impl IndexMut<Reg> for Registers {
    #[inline(always)]
    fn index_mut(&mut self, reg: Reg) -> &mut u64 {
        &mut self.0[reg.index()]
    }
}

/// `fcsr`.
#[derive(Default)]
pub(crate) struct FloatStatus {
    pub(crate) flags: Flags,
    frm: u8,
    /// Rounding is to nearest and "inexact" has accrued, so the host's arithmetic serves.
    pub(crate) host_serves: bool,
}

impl FloatStatus {
    pub(crate) fn bits(&self) -> u64 {
        u64::from(self.frm << 5 | self.flags.0)
    }

    pub(crate) fn set_bits(&mut self, bits: u64) {
        self.flags = Flags(bits as u8 & 0x1f);
        self.frm = bits as u8 >> 5;
        self.host_serves = self.frm == 0 && self.flags.0 & Flags::INEXACT.0 != 0;
    }

    pub(crate) fn raise(&mut self, flags: Flags) {
        self.set_bits(self.bits() | u64::from(flags.0));
    }

    /// The mode that an instruction with this rounding field uses, if it is a valid one.
    pub(crate) fn resolve(&self, rounding: Rounding) -> Option<Rounding> {
        match rounding {
            Rounding::Dynamic => Rounding::from_bits(self.frm.into()).filter(|&m| m != rounding),
            fixed => Some(fixed),
        }
    }
}
