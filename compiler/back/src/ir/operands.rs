//! The registers that an instruction names, in one shape for every kind of instruction.
//!
//! A walk that only follows registers then has no cases, and so no branches to mispredict.

use std::hint::select_unpredictable as select;
use std::mem::MaybeUninit;

use super::{Call, Callee, Kind, Reg, RegSet, Terminator};

/// `zero` stands for an operand that is not there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Operands {
    /// In the order of [`Kind::visit_sources`].
    pub(crate) sources: [Reg; 2],
    pub(crate) def: Reg,
}

impl Operands {
    /// The physical registers among them, other than `zero`.
    #[inline]
    pub(crate) fn physical(self) -> RegSet {
        (RegSet::from(self.def) | self.sources[0] | self.sources[1]) - Reg::ZERO
    }
}

/// How every [`Kind`] but a call begins, by its `repr` and the order of its fields.
#[derive(Clone, Copy)]
#[repr(C)]
struct Head {
    tag: u8,
    /// `rd`, or the `rs` of a store.
    first: Reg,
    /// `rs` or `rs1`; or the tag of a base, which is zero for a register; or half of a constant.
    second: Reg,
    /// `rs2` or a base register, if there is one.
    third: MaybeUninit<Reg>,
}

/// The tags of [`Kind`], a bit for each.
const COPY: u32 = 1 << 1;
const BINARY: u32 = 1 << 3;
const IMMEDIATE: u32 = 1 << 4;
const UNARY: u32 = 1 << 5;
const LOAD: u32 = 1 << 6;
const STORE: u32 = 1 << 7;

impl Kind {
    #[inline(always)]
    #[allow(unsafe_code, reason = "with a `match`, a walk takes two to three times as long")]
    pub(crate) fn operands(&self) -> Operands {
        if let Kind::Call(Call { callee, .. }) = *self {
            let target = if let Callee::Indirect(target) = callee { target } else { Reg::ZERO };
            return Operands { sources: [target, Reg::ZERO], def: Reg::ZERO };
        }
        // SAFETY: `repr(u8)` lays out each variant as a C struct that starts with the tag. In all
        // but a call, bytes 4 to 12 belong to fields, and any bits will do for a `Reg`.
        let Head { tag, first, second, third } = unsafe { *std::ptr::from_ref(self).cast() };
        let is = |tags: u32| tags >> tag & 1 == 1;
        let has_third = is(BINARY) | is(LOAD | STORE) & (second == Reg::ZERO);
        // SAFETY: these are the forms that have a register there.
        let third = unsafe { select(has_third, third, MaybeUninit::new(Reg::ZERO)).assume_init() };
        let one = select(is(COPY | BINARY | IMMEDIATE | UNARY), second, third);
        Operands {
            sources: [select(is(STORE), first, one), select(is(LOAD), Reg::ZERO, third)],
            def: select(is(STORE), Reg::ZERO, first),
        }
    }
}

impl Terminator {
    #[inline]
    pub(crate) fn operands(&self) -> Operands {
        let (mut sources, mut count) = ([Reg::ZERO; 2], 0);
        self.visit_sources(|reg| {
            sources[count] = reg;
            count += 1;
        });
        Operands { sources, def: Reg::ZERO }
    }
}

#[cfg(test)]
mod tests {
    use cranelift_entity::EntityRef;
    use phasefuzz_isa::{Op, Rounding};

    use super::*;
    use crate::ir::{Access, Address, Base, Signature, SlotId, SymbolId};

    fn every_form([rd, rs, other]: [Reg; 3]) -> Vec<Kind> {
        let (op, access) = (Op::Add, Access::default());
        let mut forms = vec![
            Kind::Const { rd, value: 0 },
            Kind::Const { rd, value: -1 },
            Kind::Copy { rd, rs },
            Kind::binary(op, rd, rs, other),
            Kind::immediate(op, rd, rs, 7),
            Kind::Unary { op, rd, rs, rounding: Rounding::Dynamic },
        ];
        let (slot, symbol) = (SlotId::new(9), SymbolId::new(9));
        for callee in [Callee::Direct(symbol), Callee::Indirect(rs)] {
            forms.push(Kind::Call(Call::new(callee, Signature::default())));
        }
        let symbolic = [Base::Slot(slot), Base::Symbol(symbol), Base::Incoming, Base::Outgoing];
        for base in symbolic.into_iter().chain([Base::Reg(other)]) {
            let address = Address { base, offset: 5 };
            forms.push(Kind::Addr { rd, address });
            forms.push(Kind::Load { op, rd, address, access });
            forms.push(Kind::Store { op, rs, address, access });
        }
        forms
    }

    #[test]
    fn operands_are_what_the_visitors_see() {
        let regs = [[Reg::A0, Reg::A1, Reg::from_index(1000)], [Reg::T0, Reg::ZERO, Reg::A2]];
        for kind in regs.into_iter().flat_map(every_form) {
            let mut sources = Vec::new();
            kind.visit_sources(|reg| sources.push(reg));
            sources.resize(2, Reg::ZERO);
            let rd = { kind }.def_mut().map_or(Reg::ZERO, |rd| *rd);
            let Operands { sources: found, def } = kind.operands();
            assert_eq!((&found[..], def), (&sources[..], rd), "{kind:?}");
        }
    }
}
