//! The narrowing that a store and a load do between them, for passes that take the memory away.

use phasefuzz_isa::Op;
use smallvec::{SmallVec, smallvec};

use crate::analysis::{is_comparison, is_word_op};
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

    /// The integer load that does this.
    pub(super) fn load(self) -> Option<Op> {
        [Op::Lb, Op::Lbu, Op::Lh, Op::Lhu, Op::Lw, Op::Lwu, Op::Ld]
            .into_iter()
            .find(|&op| Extension::of_load(op) == self)
    }

    /// The integer store of this width.
    pub(super) fn store(self) -> Op {
        [Op::Sb, Op::Sh, Op::Sw, Op::Sd][self.bits.ilog2() as usize - 3]
    }

    /// The load that reads back what `store` wrote: with this extension, if that is of its width.
    pub(super) fn load_after(self, store: Op) -> Op {
        match store {
            Op::Fsw => Op::Flw,
            Op::Fsd => Op::Fld,
            _ => {
                let bits = store.access().map_or(64, |access| 8 * u32::from(access.bytes));
                Extension { bits, signed: self.signed }.load().unwrap_or(Op::Ld)
            }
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
    pub(super) fn absorbs(self, other: Extension) -> bool {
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
