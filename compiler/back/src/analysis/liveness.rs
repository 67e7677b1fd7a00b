//! Which registers, and which frame slots, hold something that may yet be read.

use cranelift_entity::{EntityRef, PrimaryMap};

use super::dataflow::{Direction, solve};
use super::{BitSet, Cfg, Location};
use crate::ir::{
    BlockId, Function, Kind, Object, Operands, Reg, RegSet, SlotId, SlotRole, Terminator,
};

/// The registers that are live at one point. `zero` is never among them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LiveRegs(BitSet);

impl LiveRegs {
    /// Whether `reg` may yet be read.
    #[inline]
    pub fn contains(&self, reg: Reg) -> bool {
        self.0.contains(reg.index())
    }

    /// The live physical registers.
    pub fn physical(&self) -> RegSet {
        RegSet(self.0.low())
    }

    /// The live registers, physical ones first.
    pub fn iter(&self) -> impl Iterator<Item = Reg> + '_ {
        self.0.iter().map(Reg::from_index)
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    /// Drops the virtual registers other than `kept`.
    pub(crate) fn keep_only(&mut self, kept: impl Iterator<Item = Reg>) {
        let physical = self.0.low();
        self.0 = BitSet::default();
        *self.0.low_mut() = physical;
        kept.for_each(|reg| self.0.insert(reg.index()));
    }

    pub(crate) fn union_with(&mut self, other: &LiveRegs) {
        self.0.union_with(&other.0);
    }

    /// Moves the point from after an instruction to before it.
    #[inline]
    pub(crate) fn step_over(&mut self, kind: &Kind) {
        self.step(kind.operands(), kind.clobbers(), kind.arguments());
    }

    /// Moves the point from the end of a block to before its terminator.
    pub(crate) fn step_over_terminator(&mut self, function: &Function, terminator: &Terminator) {
        self.step(terminator.operands(), RegSet::EMPTY, function.read_on_exit(terminator));
    }

    /// `lost` and `passed` are the registers written and read without being named.
    #[inline(always)]
    fn step(&mut self, operands: Operands, lost: RegSet, passed: RegSet) {
        let Operands { sources: [first, second], def } = operands;
        *self.0.low_mut() =
            (((self.physical() - lost - def) | passed | first | second) - Reg::ZERO).0;
        if def.is_virtual() {
            self.0.remove(def.index());
        }
        for source in [first, second].into_iter().filter(|reg| reg.is_virtual()) {
            self.0.insert(source.index());
        }
    }
}

/// What a block does to a set of live things.
#[derive(Default)]
struct Summary {
    read_first: BitSet,
    overwritten: BitSet,
}

fn live_out(cfg: &Cfg, live_in: &PrimaryMap<BlockId, BitSet>, block: BlockId) -> BitSet {
    let mut live = BitSet::default();
    cfg.successors(block).iter().for_each(|&next| live.union_with(&live_in[next]));
    live
}

fn solve_live_in(cfg: &Cfg, summaries: &[Summary]) -> PrimaryMap<BlockId, BitSet> {
    solve(cfg, Direction::Backward, BitSet::default(), |block, live_in| {
        let mut live = live_out(cfg, live_in, block);
        live.subtract(&summaries[block.index()].overwritten);
        live.union_with(&summaries[block.index()].read_first);
        live
    })
}

/// The live registers at the start of each reachable block.
pub struct Liveness(PrimaryMap<BlockId, BitSet>);

impl Liveness {
    /// Solves liveness for `function`.
    pub fn new(function: &Function, cfg: &Cfg) -> Liveness {
        let summaries = function.blocks.values().map(|block| {
            let mut live = LiveRegs::default();
            let mut overwritten = BitSet::default();
            live.step_over_terminator(function, &block.terminator);
            for inst in block.insts.iter().rev() {
                live.step_over(&inst.kind);
                *overwritten.low_mut() |= inst.kind.clobbers().0;
                overwritten.insert(inst.kind.operands().def.index());
            }
            Summary { read_first: live.0, overwritten }
        });
        Liveness(solve_live_in(cfg, &summaries.collect::<Vec<_>>()))
    }

    /// The registers live at the start of `block`.
    pub fn live_in(&self, block: BlockId) -> LiveRegs {
        LiveRegs(self.0[block].clone())
    }

    /// The registers live along some edge out of `block`.
    pub fn live_out(&self, cfg: &Cfg, block: BlockId) -> LiveRegs {
        LiveRegs(live_out(cfg, &self.0, block))
    }

    /// The registers live just before the terminator of `block`: where a backward walk starts.
    pub fn before_terminator(&self, function: &Function, cfg: &Cfg, block: BlockId) -> LiveRegs {
        let mut live = self.live_out(cfg, block);
        live.step_over_terminator(function, &function.blocks[block].terminator);
        live
    }
}

/// The slots that may yet be loaded from. It speaks only of slots that do not escape.
pub(crate) struct SlotLiveness(PrimaryMap<BlockId, BitSet>);

impl SlotLiveness {
    pub(crate) fn new(function: &Function, cfg: &Cfg) -> SlotLiveness {
        let summaries = function.blocks.values().map(|block| {
            let mut summary = Summary::default();
            for inst in block.insts.iter().rev() {
                if let Some(slot) = Self::step_over(function, &mut summary.read_first, &inst.kind) {
                    summary.overwritten.insert(slot.index());
                }
            }
            summary
        });
        SlotLiveness(solve_live_in(cfg, &summaries.collect::<Vec<_>>()))
    }

    /// Moves `live` from after an instruction to before it. Returns the slot that it wholly overwrites.
    #[inline]
    pub(crate) fn step_over(function: &Function, live: &mut BitSet, kind: &Kind) -> Option<SlotId> {
        let location = Location::of(kind)?;
        let Object::Slot(slot) = location.object() else { return None };
        if function.slots[slot].role == SlotRole::Escaped {
            None
        } else if let Kind::Load { .. } = kind {
            live.insert(slot.index());
            None
        } else {
            (location.width == function.slots[slot].size).then(|| {
                live.remove(slot.index());
                slot
            })
        }
    }

    pub(crate) fn live_in(&self, block: BlockId) -> impl Iterator<Item = SlotId> + '_ {
        self.0[block].iter().map(SlotId::new)
    }

    /// The indices of the slots live at the end of `block`.
    pub(crate) fn live_out(&self, cfg: &Cfg, block: BlockId) -> BitSet {
        live_out(cfg, &self.0, block)
    }
}
