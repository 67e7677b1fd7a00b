//! How values cross a call, after the ABI has assigned them to registers and the stack.

use super::{Class, Reg, RegSet};

/// The registers that carry arguments, or results. Each of them holds a defined value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Passed {
    /// How many integer registers, from `a0`.
    pub ints: u8,
    /// How many float registers, from `fa0`.
    pub floats: u8,
    /// Bit `n` says that `a{n}` holds an integer of at most 32 bits, so it is sign-extended from bit 31.
    pub words: u8,
}

impl Passed {
    /// The registers themselves.
    #[inline]
    pub fn regs(self) -> RegSet {
        RegSet::arguments(Class::Int, self.ints) | RegSet::arguments(Class::Float, self.floats)
    }

    /// Whether the ABI promises that `reg` is sign-extended from bit 31.
    pub fn is_word(self, reg: Reg) -> bool {
        let words = RegSet(u64::from(self.words) << Reg::A0.index());
        (words & RegSet::arguments(Class::Int, self.ints)).contains(reg)
    }
}

/// What a function takes and returns, or what one call passes and expects.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Signature {
    /// A variadic function lists all eight integer registers; a call lists those that it fills.
    pub arguments: Passed,
    /// The results.
    pub results: Passed,
    /// The bytes of arguments on the stack. The callee may overwrite them.
    pub stack_bytes: u32,
    /// A variadic function owns the 64 bytes below [`Base::Incoming`](super::Base::Incoming),
    /// where it stores its argument registers.
    pub variadic: bool,
}
