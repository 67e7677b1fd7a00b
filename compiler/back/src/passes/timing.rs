//! How many cycles a sequence takes on the core, for `schedule` and `trace`.

use phasefuzz_isa::{Core, IssueSlots, Op};
use smallvec::SmallVec;

use crate::finalize::constant_length;
use crate::ir::{Base, Class, Kind, Operands, Reg, RegSet, Terminator};

/// The last machine instruction that `kind` becomes, and how many come before it to build an operand.
fn machine_op(kind: &Kind) -> (Op, u32) {
    let for_address = |base| u32::from(matches!(base, Base::Symbol(_)));
    match *kind {
        Kind::Const { value, .. } => (Op::Addi, constant_length(value) - 1),
        Kind::Copy { rd, .. } => (if rd.class() == Class::Int { Op::Addi } else { Op::FsgnjD }, 0),
        Kind::Addr { address, .. } => (Op::Addi, for_address(address.base)),
        Kind::Binary { op, .. } | Kind::Immediate { op, .. } | Kind::Unary { op, .. } => (op, 0),
        Kind::Load { op, address, .. } | Kind::Store { op, address, .. } => {
            (op, for_address(address.base))
        }
        Kind::Call(_) => (Op::Jalr, 1),
    }
}

/// What the pipeline needs to know of an instruction.
#[derive(Clone, Copy)]
pub(super) struct Timed {
    op: Op,
    /// The machine instructions that come before `op`.
    pub(super) leading: u32,
    pub(super) latency: u32,
    pub(super) operands: Operands,
    arguments: RegSet,
    clobbers: RegSet,
}

impl Timed {
    pub(super) fn new(kind: &Kind, core: &Core) -> Timed {
        let (op, leading) = machine_op(kind);
        let (operands, arguments, clobbers) = (kind.operands(), kind.arguments(), kind.clobbers());
        Timed { op, leading, latency: core.latency(op).into(), operands, arguments, clobbers }
    }
}

/// The core, part way through a sequence, with every load hitting the cache.
#[derive(Clone)]
pub(super) struct Pipeline<'a> {
    core: &'a Core,
    slots: IssueSlots,
    /// The results that are not ready yet, and when they will be.
    pending: SmallVec<[(Reg, u64); 8]>,
}

impl<'a> Pipeline<'a> {
    pub(super) fn new(core: &'a Core) -> Pipeline<'a> {
        Pipeline { core, slots: IssueSlots::default(), pending: SmallVec::new() }
    }

    #[inline]
    fn ready(&self, reads: impl Fn(Reg) -> bool) -> u64 {
        self.pending.iter().fold(0, |last, &(reg, cycle)| last.max(cycle * u64::from(reads(reg))))
    }

    #[inline]
    fn operands_ready(&self, inst: &Timed) -> u64 {
        let [first, second] = inst.operands.sources;
        self.ready(|reg| (reg == first) | (reg == second) | inst.arguments.contains(reg))
    }

    /// The first cycle in which `inst` could start.
    #[inline]
    pub(super) fn earliest(&self, inst: &Timed) -> u64 {
        self.slots.earliest(self.core, inst.op).max(self.operands_ready(inst))
    }

    pub(super) fn issue(&mut self, inst: &Timed) {
        let built = (0..inst.leading).fold(0, |ready, _| {
            self.slots.issue(self.core, Op::Addi, ready) + u64::from(self.core.latency(Op::Addi))
        });
        let cycle = self.slots.issue(self.core, inst.op, built.max(self.operands_ready(inst)));
        let def = inst.operands.def;
        self.pending.retain(|&mut (reg, ready)| {
            ready > cycle && reg != def && !inst.clobbers.contains(reg)
        });
        if def != Reg::ZERO {
            self.pending.push((def, cycle + u64::from(inst.latency)));
        }
    }

    /// Returns the cycle in which the terminator starts.
    pub(super) fn issue_terminator(&mut self, terminator: &Terminator) -> u64 {
        let sources = terminator.operands().sources;
        self.slots.issue(self.core, Op::Beq, self.ready(|reg| sources.contains(&reg)))
    }

    /// The cycle in which the last instruction started, and the one by which every result is ready.
    pub(super) fn progress(&self) -> (u64, u64) {
        (self.slots.cycle(), self.ready(|_| true))
    }
}
