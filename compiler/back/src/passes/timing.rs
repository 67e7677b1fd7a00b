//! What `schedule` and `trace` have in common: which instructions must keep their order, and how
//! many cycles a sequence takes on the core.

use phasefuzz_isa::{Core, IssueSlots, Op};
use smallvec::SmallVec;

use crate::analysis::{Aliases, Location};
use crate::finalize::constant_length;
use crate::ir::{Base, Class, Kind, Reg, Terminator};

/// Whether `later` has to stay after `earlier`. `between` are the instructions that lie between them.
pub(super) fn depends<'a>(
    aliases: Aliases,
    earlier: &Kind,
    later: &Kind,
    mut between: impl Iterator<Item = &'a Kind>,
) -> bool {
    let feeds =
        |one: &Kind, other: &Kind| one.def().is_some_and(|rd| other.reads(rd) || other.writes(rd));
    if is_barrier(earlier) || is_barrier(later) || feeds(earlier, later) || feeds(later, earlier) {
        return true;
    }
    let (Some(a), Some(b)) = (aliases.locate(earlier), aliases.locate(later)) else { return false };
    let stores = |kind: &Kind| matches!(kind, Kind::Store { .. });
    let same_register = matches!(a.address.base, Base::Reg(base) if b.address.base == a.address.base && !between.any(|kind| kind.writes(base)));
    let conflicts = |a: &Location, b: &Location| match (stores(earlier), stores(later)) {
        (false, false) => false,
        (true, false) => aliases.store_may_change(a, b, same_register),
        (_, true) => aliases.may_overlap(a, b, same_register),
    };
    a.access.volatile && b.access.volatile || conflicts(&a, &b)
}

/// Nothing moves past a call, or past a move of `sp` in a frame that is laid out.
pub(super) fn is_barrier(kind: &Kind) -> bool {
    matches!(kind, Kind::Call(_)) || kind.def() == Some(Reg::SP)
}

/// The last machine instruction that `kind` becomes, and how many come before it to build an operand.
pub(super) fn machine_op(kind: &Kind) -> (Op, u32) {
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

    fn ready(&self, reads: impl Fn(Reg) -> bool) -> u64 {
        self.pending
            .iter()
            .filter(|(reg, _)| reads(*reg))
            .map(|&(_, cycle)| cycle)
            .max()
            .unwrap_or(0)
    }

    /// The first cycle in which `kind` could start.
    pub(super) fn earliest(&self, kind: &Kind) -> u64 {
        self.slots.earliest(self.core, machine_op(kind).0).max(self.ready(|reg| kind.reads(reg)))
    }

    pub(super) fn issue(&mut self, kind: &Kind) {
        let (op, leading) = machine_op(kind);
        let built = (0..leading).fold(0, |ready, _| {
            self.slots.issue(self.core, Op::Addi, ready) + u64::from(self.core.latency(Op::Addi))
        });
        let cycle = self.slots.issue(self.core, op, built.max(self.ready(|reg| kind.reads(reg))));
        self.pending.retain(|&mut (reg, ready)| ready > cycle && !kind.writes(reg));
        self.pending.extend(kind.def().map(|rd| (rd, cycle + u64::from(self.core.latency(op)))));
    }

    /// Returns the cycle in which the terminator starts.
    pub(super) fn issue_terminator(&mut self, terminator: &Terminator) -> u64 {
        let mut ready = 0;
        terminator.visit_sources(|source| ready = ready.max(self.ready(|reg| reg == source)));
        self.slots.issue(self.core, Op::Beq, ready)
    }

    /// The cycle in which the last instruction started, and the one by which every result is ready.
    pub(super) fn progress(&self) -> (u64, u64) {
        (self.slots.cycle(), self.ready(|_| true))
    }
}
