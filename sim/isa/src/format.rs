//! The shapes of instructions: which operands each has, and how they are written.

use std::ops::RangeInclusive;

/// The operands of an instruction, in the assembly and in the encoding alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    /// `rd, rs1, rs2`
    Binary,
    /// `rd, rs1, rs2[, rounding]`
    BinaryRounded,
    /// `rd, rs1, rs2, rs3[, rounding]`
    Fused,
    /// `rd, rs1`
    Unary,
    /// `rd, rs1[, rounding]`
    UnaryRounded,
    /// `rd, rs1`, for a conversion that is always exact: its rounding field is written as zero.
    Widen,
    /// `rd, rs1, imm`
    Immediate,
    /// `rd, rs1, imm`, with `imm` below 64.
    Shift,
    /// `rd, rs1, imm`, with `imm` below 32.
    ShiftWord,
    /// `rd, imm(rs1)`: the loads and `jalr`.
    Load,
    /// `rs2, imm(rs1)`
    Store,
    /// `rs1, rs2, target`
    Branch,
    /// `rd, imm`, where `imm` is the 20-bit field, unshifted and unsigned.
    Upper,
    /// `rd, target`
    Jump,
    /// `rd, rs2, (rs1)`. In `imm`, 2 is the suffix `.aq` and 1 is `.rl`.
    Atomic,
    /// `rd, (rs1)`, with `imm` as for [`Format::Atomic`].
    LoadReserved,
    /// `rd, csr, rs1`
    Csr,
    /// `rd, csr, value`
    CsrImmediate,
    /// `predecessors, successors`
    Fence,
    /// No operands.
    Bare,
}

/// One comma-separated operand in assembly, and the field of [`crate::Inst`] that holds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    /// The register `rd`.
    Rd,
    /// The register `rs1`.
    Rs1,
    /// The register `rs2`.
    Rs2,
    /// The register `rs3`.
    Rs3,
    /// The number `imm`.
    Imm,
    /// `imm(rs1)`
    Address,
    /// `(rs1)`
    Base,
    /// A label; `imm` is its distance in bytes from this instruction.
    Target,
    /// A rounding mode, left out when it is dynamic.
    Rounding,
    /// The name or number of a control and status register, in `imm`.
    Csr,
    /// A number below 32, held as the number of `rs1`.
    CsrValue,
    /// A subset of `iorw`, in bits 7 to 4 of `imm`.
    Predecessors,
    /// A subset of `iorw`, in bits 3 to 0 of `imm`.
    Successors,
}

impl Format {
    /// The operands, in the order written.
    pub const fn operands(self) -> &'static [Operand] {
        use Operand::*;
        match self {
            Format::Binary => &[Rd, Rs1, Rs2],
            Format::BinaryRounded => &[Rd, Rs1, Rs2, Rounding],
            Format::Fused => &[Rd, Rs1, Rs2, Rs3, Rounding],
            Format::Unary | Format::Widen => &[Rd, Rs1],
            Format::UnaryRounded => &[Rd, Rs1, Rounding],
            Format::Immediate | Format::Shift | Format::ShiftWord => &[Rd, Rs1, Imm],
            Format::Load => &[Rd, Address],
            Format::Store => &[Rs2, Address],
            Format::Branch => &[Rs1, Rs2, Target],
            Format::Upper => &[Rd, Imm],
            Format::Jump => &[Rd, Target],
            Format::Atomic => &[Rd, Rs2, Base],
            Format::LoadReserved => &[Rd, Base],
            Format::Csr => &[Rd, Csr, Rs1],
            Format::CsrImmediate => &[Rd, Csr, CsrValue],
            Format::Fence => &[Predecessors, Successors],
            Format::Bare => &[],
        }
    }

    /// Whether it has a rounding mode.
    #[inline]
    pub const fn is_rounded(self) -> bool {
        matches!(self, Format::BinaryRounded | Format::Fused | Format::UnaryRounded)
    }

    /// The values that `imm` can hold; only zero if the format has none. Targets are also even.
    #[inline]
    pub const fn imm_range(self) -> RangeInclusive<i64> {
        match self {
            Format::Immediate | Format::Load | Format::Store => -2048..=2047,
            Format::Shift => 0..=63,
            Format::ShiftWord => 0..=31,
            Format::Branch => -4096..=4094,
            Format::Upper => 0..=0xf_ffff,
            Format::Jump => -(1 << 20)..=(1 << 20) - 2,
            Format::Atomic | Format::LoadReserved => 0..=3,
            Format::Csr | Format::CsrImmediate | Format::Fence => 0..=0xfff,
            _ => 0..=0,
        }
    }
}
