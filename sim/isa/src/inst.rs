//! One machine instruction, with its operands.

use crate::{Op, Reg};

/// An instruction. Fields that its [`crate::Format`] lacks are as [`Inst::new`] leaves them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Inst {
    /// The operation.
    pub op: Op,
    /// The destination.
    pub rd: Reg,
    /// The first source, or the base of an address.
    pub rs1: Reg,
    /// The second source, or the value stored.
    pub rs2: Reg,
    /// The addend of a fused multiply-add.
    pub rs3: Reg,
    /// The rounding mode.
    pub rounding: Rounding,
    /// The immediate as assembly writes it; for a branch or `jal`, the distance in bytes.
    pub imm: i32,
}

impl Inst {
    /// `op` with every register `zero`, no immediate and dynamic rounding.
    #[inline]
    pub const fn new(op: Op) -> Inst {
        let zero = Reg::ZERO;
        Inst { op, rd: zero, rs1: zero, rs2: zero, rs3: zero, rounding: Rounding::Dynamic, imm: 0 }
    }

    /// `op rd, rs1, rs2`
    #[inline]
    pub const fn binary(op: Op, rd: Reg, rs1: Reg, rs2: Reg) -> Inst {
        Inst { rd, rs1, rs2, ..Inst::new(op) }
    }

    /// `op rd, rs1`
    #[inline]
    pub const fn unary(op: Op, rd: Reg, rs1: Reg) -> Inst {
        Inst { rd, rs1, ..Inst::new(op) }
    }

    /// `op rd, rs1, imm`, or `op rd, imm(rs1)` for a load or `jalr`.
    #[inline]
    pub const fn immediate(op: Op, rd: Reg, rs1: Reg, imm: i32) -> Inst {
        Inst { rd, rs1, imm, ..Inst::new(op) }
    }

    /// `op rd, imm`, for `lui`, `auipc` and `jal`.
    #[inline]
    pub const fn upper(op: Op, rd: Reg, imm: i32) -> Inst {
        Inst { rd, imm, ..Inst::new(op) }
    }

    /// `op value, offset(base)`
    #[inline]
    pub const fn store(op: Op, value: Reg, base: Reg, offset: i32) -> Inst {
        Inst { rs1: base, rs2: value, imm: offset, ..Inst::new(op) }
    }

    /// `op rs1, rs2, .+distance`
    #[inline]
    pub const fn branch(op: Op, rs1: Reg, rs2: Reg, distance: i32) -> Inst {
        Inst { rs1, rs2, imm: distance, ..Inst::new(op) }
    }
}

/// A floating-point rounding mode. The discriminant is its encoding.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(u8)]
pub enum Rounding {
    /// `rne`: to nearest, ties to even.
    NearestEven = 0,
    /// `rtz`
    TowardZero = 1,
    /// `rdn`
    Down = 2,
    /// `rup`
    Up = 3,
    /// `rmm`: to nearest, ties away from zero.
    NearestAway = 4,
    /// `dyn`: whichever mode `frm` holds.
    #[default]
    Dynamic = 7,
}

impl Rounding {
    /// Every mode.
    pub const ALL: [Rounding; 6] = {
        use Rounding::*;
        [NearestEven, TowardZero, Down, Up, NearestAway, Dynamic]
    };

    /// The mode with this encoding, unless it is reserved.
    #[inline]
    pub fn from_bits(bits: u32) -> Option<Rounding> {
        Rounding::ALL.into_iter().find(|&mode| mode as u32 == bits)
    }

    /// The mode with this name in assembly.
    pub fn from_name(name: &str) -> Option<Rounding> {
        Rounding::ALL.into_iter().find(|mode| mode.name() == name)
    }

    /// The name in assembly.
    pub const fn name(self) -> &'static str {
        match self {
            Rounding::NearestEven => "rne",
            Rounding::TowardZero => "rtz",
            Rounding::Down => "rdn",
            Rounding::Up => "rup",
            Rounding::NearestAway => "rmm",
            Rounding::Dynamic => "dyn",
        }
    }
}

/// A control and status register that user mode can reach. The discriminant is its number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u16)]
pub enum Csr {
    /// The accrued floating-point exceptions.
    Fflags = 1,
    /// The dynamic rounding mode.
    Frm = 2,
    /// `frm` and `fflags` together.
    Fcsr = 3,
    /// The cycle counter.
    Cycle = 0xc00,
    /// The clock.
    Time = 0xc01,
    /// The count of instructions retired.
    Instret = 0xc02,
}

impl Csr {
    const ALL: [Csr; 6] = [Csr::Fflags, Csr::Frm, Csr::Fcsr, Csr::Cycle, Csr::Time, Csr::Instret];

    /// The register with this number.
    pub fn from_number(number: i32) -> Option<Csr> {
        Csr::ALL.into_iter().find(|&csr| csr as i32 == number)
    }

    /// The register with this name in assembly.
    pub fn from_name(name: &str) -> Option<Csr> {
        Csr::ALL.into_iter().find(|csr| csr.name() == name)
    }

    /// The name in assembly.
    pub const fn name(self) -> &'static str {
        match self {
            Csr::Fflags => "fflags",
            Csr::Frm => "frm",
            Csr::Fcsr => "fcsr",
            Csr::Cycle => "cycle",
            Csr::Time => "time",
            Csr::Instret => "instret",
        }
    }
}
