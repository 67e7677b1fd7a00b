//! The narrowing that a store and a load do between them, for passes that take the memory away.

use phasefuzz_isa::Op;
use smallvec::{SmallVec, smallvec};

use crate::ir::{Class, Kind, Reg};

/// Keeps the low `bits` of a register, and fills the rest with their sign or with zeros.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Extension {
    pub(super) bits: u32,
    pub(super) signed: bool,
}

impl Extension {
    /// Changes nothing.
    pub(super) const NONE: Extension = Extension { bits: 64, signed: true };
    /// The form in which registers hold every 32-bit value.
    pub(super) const WORD: Extension = Extension { bits: 32, signed: true };

    /// What a load does to the bytes that it reads. A float comes back as it was stored.
    pub(super) fn of_load(op: Op) -> Extension {
        match op.access() {
            Some(access) if op.rd_class() == Some(Class::Int) => {
                Extension { bits: 8 * u32::from(access.bytes), signed: access.signed }
            }
            _ => Extension::NONE,
        }
    }

    pub(super) fn apply(self, value: i64) -> i64 {
        let unused = 64 - self.bits;
        if self.signed {
            value << unused >> unused
        } else {
            ((value as u64) << unused >> unused) as i64
        }
    }

    /// Whether this changes no value that `other` has produced.
    fn absorbs(self, other: Extension) -> bool {
        self == other || self.bits > other.bits && (self.signed || !other.signed)
    }

    /// Whether this changes no result of `kind`, as far as that one instruction shows.
    pub(super) fn is_done_by(self, kind: &Kind) -> bool {
        match *kind {
            _ if self == Extension::NONE => true,
            Kind::Const { value, .. } => self.apply(value) == value,
            Kind::Load { op, .. } => self.absorbs(Extension::of_load(op)),
            Kind::Immediate { op: Op::Andi, imm, .. } if imm >= 0 => {
                imm < 1 << (self.bits.min(16) - u32::from(self.signed))
            }
            Kind::Binary { op, .. } | Kind::Immediate { op, .. } | Kind::Unary { op, .. } => {
                is_comparison(op) || is_word_op(op) && self == Extension::WORD
            }
            _ => false,
        }
    }

    /// The instructions that put the extension of `rs` in `rd`.
    pub(super) fn code(self, rd: Reg, rs: Reg) -> SmallVec<[Kind; 2]> {
        match (self.bits, self.signed) {
            (64, _) => smallvec![Kind::Copy { rd, rs }],
            (32, true) => smallvec![Kind::immediate(Op::Addiw, rd, rs, 0)],
            (8, false) => smallvec![Kind::immediate(Op::Andi, rd, rs, 0xff)],
            (bits, signed) => {
                let (back, unused) = (if signed { Op::Srai } else { Op::Srli }, 64 - bits as i32);
                smallvec![
                    Kind::immediate(Op::Slli, rd, rs, unused),
                    Kind::immediate(back, rd, rd, unused)
                ]
            }
        }
    }
}

/// Whether the result is zero or one.
pub(super) fn is_comparison(op: Op) -> bool {
    use Op::*;
    matches!(op, Slt | Sltu | Slti | Sltiu | FeqS | FltS | FleS | FeqD | FltD | FleD)
}

/// Whether the result is sign-extended from bit 31, and depends on no upper half of an integer.
pub(super) fn is_word_op(op: Op) -> bool {
    use Op::*;
    matches!(op, Addw | Addiw | Subw | Mulw | Divw | Divuw | Remw | Remuw)
        || matches!(op, Sllw | Slliw | Srlw | Srliw | Sraw | Sraiw)
        || matches!(op, FcvtWS | FcvtWuS | FcvtWD | FcvtWuD | FmvXW)
}
