//! The instructions inside a block.

use std::hash::{Hash, Hasher};

use phasefuzz_front::Loc;
use phasefuzz_isa::{Op, Rounding};

use super::{Access, Address, Base, Object, Reg, RegSet, Signature, SlotId, SymbolId};

/// The place in the C source that an instruction came from.
///
/// All origins compare and hash alike, and passes can only copy them. So programs that differ
/// only in their lines are one program to a sweep.
#[derive(Clone, Copy, Debug)]
pub struct Origin(pub(crate) Loc);

impl Default for Origin {
    fn default() -> Origin {
        Origin(Loc::NONE)
    }
}

impl From<Loc> for Origin {
    fn from(loc: Loc) -> Origin {
        Origin(loc)
    }
}

impl PartialEq for Origin {
    fn eq(&self, _: &Origin) -> bool {
        true
    }
}

impl Eq for Origin {}

impl Hash for Origin {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

/// Whether signed arithmetic may wrap. Merging two instructions keeps the lesser promise, and
/// running one where the source would not resets it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Overflow {
    /// The machine's meaning.
    #[default]
    Wraps,
    /// The exact signed result fits the width of the operation, or the program is undefined.
    Never,
}

/// The function that a call goes to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Callee {
    /// Named.
    Direct(SymbolId),
    /// Through a pointer.
    Indirect(Reg),
}

/// A call. Its arguments are already in their registers and in the outgoing area.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    /// Where it goes.
    pub callee: Callee,
    /// What it reads and what it defines.
    pub signature: Signature,
    /// The registers that it may destroy, its results among them.
    pub clobbers: RegSet,
}

impl Call {
    /// A call that relies on nothing but the ABI.
    pub fn new(callee: Callee, signature: Signature) -> Call {
        Call { callee, signature, clobbers: RegSet::CALLER_SAVED }
    }

    /// Whether its caller may count on more registers than the ABI promises.
    pub(crate) fn spares_temporaries(&self) -> bool {
        !(RegSet::CALLER_SAVED - self.clobbers).is_empty()
    }

    /// What a function that ends with this as a tail call must be free to clobber: its epilogue
    /// comes too early to restore any of these.
    pub fn lost_as_tail_call(&self) -> RegSet {
        self.clobbers | self.signature.arguments.regs() | Reg::T1
    }
}

/// What an instruction does. Operands have the names that the RISC-V manual gives them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the manual's names for operands")]
// `Kind::operands` relies on this, and on the order of the variants and their fields.
#[repr(u8)]
pub enum Kind {
    /// `li`: any integer constant.
    Const { rd: Reg, value: i64 },
    /// `mv`, or `fmv.d`, which copies a `float` too.
    Copy { rd: Reg, rs: Reg },
    /// Takes an address whose base is not a register.
    Addr { rd: Reg, address: Address },
    /// An integer or floating-point operation on two registers, in the dynamic rounding mode.
    Binary { op: Op, rd: Reg, rs1: Reg, rs2: Reg, overflow: Overflow },
    /// An operation on a register and an immediate that fits the instruction.
    Immediate { op: Op, rd: Reg, rs: Reg, imm: i32, overflow: Overflow },
    /// A conversion, a move between the register files, or a square root.
    Unary { op: Op, rd: Reg, rs: Reg, rounding: Rounding },
    /// A load.
    Load { op: Op, rd: Reg, address: Address, access: Access },
    /// A store.
    Store { op: Op, rs: Reg, address: Address, access: Access },
    /// A call, which does not end its block.
    Call(Call),
}

/// An instruction and where it came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Inst {
    /// What it does.
    pub kind: Kind,
    /// The C that it stands for.
    pub origin: Origin,
}

impl Inst {
    /// Another instruction for the same piece of source.
    pub fn with(&self, kind: Kind) -> Inst {
        Inst { kind, origin: self.origin }
    }
}

/// An instruction that stands for no line in particular.
impl From<Kind> for Inst {
    fn from(kind: Kind) -> Inst {
        Inst { kind, origin: Origin::default() }
    }
}

impl Kind {
    /// An operation on two registers that may wrap.
    pub fn binary(op: Op, rd: Reg, rs1: Reg, rs2: Reg) -> Kind {
        Kind::Binary { op, rd, rs1, rs2, overflow: Overflow::Wraps }
    }

    /// An operation on a register and an immediate that may wrap.
    pub fn immediate(op: Op, rd: Reg, rs: Reg, imm: i32) -> Kind {
        Kind::Immediate { op, rd, rs, imm, overflow: Overflow::Wraps }
    }

    /// A load from the start of a slot.
    pub fn load_slot(op: Op, rd: Reg, slot: SlotId) -> Kind {
        let (address, access) = (Base::Slot(slot).into(), Access::to(Object::Slot(slot)));
        Kind::Load { op, rd, address, access }
    }

    /// A store to the start of a slot.
    pub fn store_slot(op: Op, rs: Reg, slot: SlotId) -> Kind {
        let (address, access) = (Base::Slot(slot).into(), Access::to(Object::Slot(slot)));
        Kind::Store { op, rs, address, access }
    }

    /// The destination operand. A call has none; see [`Kind::clobbers`].
    #[inline]
    pub fn def(&self) -> Option<Reg> {
        (!matches!(self, Kind::Store { .. } | Kind::Call(_))).then_some(self.operands().def)
    }

    /// The destination operand, to change.
    #[inline]
    pub fn def_mut(&mut self) -> Option<&mut Reg> {
        match self {
            Kind::Const { rd, .. }
            | Kind::Copy { rd, .. }
            | Kind::Addr { rd, .. }
            | Kind::Binary { rd, .. }
            | Kind::Immediate { rd, .. }
            | Kind::Unary { rd, .. }
            | Kind::Load { rd, .. } => Some(rd),
            Kind::Store { .. } | Kind::Call(_) => None,
        }
    }

    /// Visits the source operands, which a pass may replace by any register with the same value.
    #[inline]
    pub fn visit_sources_mut(&mut self, mut visit: impl FnMut(&mut Reg)) {
        match self {
            Kind::Const { .. } | Kind::Addr { .. } => {}
            Kind::Copy { rs, .. } | Kind::Immediate { rs, .. } | Kind::Unary { rs, .. } => {
                visit(rs)
            }
            Kind::Binary { rs1, rs2, .. } => {
                visit(rs1);
                visit(rs2);
            }
            Kind::Load { address, .. } => {
                if let Base::Reg(base) = &mut address.base {
                    visit(base);
                }
            }
            Kind::Store { rs, address, .. } => {
                visit(rs);
                if let Base::Reg(base) = &mut address.base {
                    visit(base);
                }
            }
            Kind::Call(call) => {
                if let Callee::Indirect(target) = &mut call.callee {
                    visit(target);
                }
            }
        }
    }

    /// Visits the source operands.
    #[inline]
    pub fn visit_sources(&self, mut visit: impl FnMut(Reg)) {
        { *self }.visit_sources_mut(|reg| visit(*reg));
    }

    /// Visits the sources and then the destination.
    #[inline]
    pub fn visit_operands_mut(&mut self, mut visit: impl FnMut(&mut Reg)) {
        self.visit_sources_mut(&mut visit);
        if let Some(rd) = self.def_mut() {
            visit(rd);
        }
    }

    /// The registers read without being named: a call's arguments.
    #[inline]
    pub fn arguments(&self) -> RegSet {
        match self {
            Kind::Call(call) => call.signature.arguments.regs(),
            _ => RegSet::EMPTY,
        }
    }

    /// The registers written without being named: what a call destroys or returns.
    #[inline]
    pub fn clobbers(&self) -> RegSet {
        match self {
            Kind::Call(call) => call.clobbers,
            _ => RegSet::EMPTY,
        }
    }

    /// Whether the instruction reads `reg`, named or not.
    #[inline]
    pub fn reads(&self, reg: Reg) -> bool {
        let mut reads = self.arguments().contains(reg);
        self.visit_sources(|source| reads |= source == reg);
        reads
    }

    /// Whether the instruction may change `reg`, named or not.
    #[inline]
    pub fn writes(&self, reg: Reg) -> bool {
        self.def() == Some(reg) || self.clobbers().contains(reg)
    }

    /// The physical registers that the instruction reads or writes, named or not.
    #[inline]
    pub fn touched(&self) -> RegSet {
        self.arguments() | self.clobbers() | self.operands().physical()
    }

    /// The same instruction, fit to run where the source would not have run it.
    pub fn speculated(mut self) -> Kind {
        if let Kind::Binary { overflow, .. } | Kind::Immediate { overflow, .. } = &mut self {
            *overflow = Overflow::Wraps;
        }
        self
    }

    /// The same instruction with another destination.
    pub fn into_reg(mut self, rd: Reg) -> Kind {
        if let Some(def) = self.def_mut() {
            *def = rd;
        }
        self
    }

    /// Whether the instruction matters even if its result is never read.
    #[inline]
    pub fn has_effect(&self) -> bool {
        match self {
            Kind::Store { .. } | Kind::Call(_) => true,
            Kind::Load { access: Access { volatile: true, .. }, .. } => true,
            // Only a frame that is laid out has these. Calls read `sp` without saying so.
            _ => self.def() == Some(Reg::SP),
        }
    }

    /// Visits the slots that the instruction names, as a base or as its object.
    #[inline]
    pub fn visit_slots_mut(&mut self, mut visit: impl FnMut(&mut SlotId)) {
        if let Kind::Addr { address, .. } | Kind::Load { address, .. } | Kind::Store { address, .. } =
            self
            && let Base::Slot(slot) = &mut address.base
        {
            visit(slot);
        }
        if let Kind::Load { access, .. } | Kind::Store { access, .. } = self
            && let Object::Slot(slot) = &mut access.object
        {
            visit(slot);
        }
    }
}
