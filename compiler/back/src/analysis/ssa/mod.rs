//! A view of a function as if it were in SSA form: which definition reaches each use.
//!
//! The code keeps its registers. Beside it, each definition and each merge of definitions is a
//! [`Value`], and each register has a timeline of the values that it holds. So the view stays true
//! while a pass replaces instructions by others that compute the same.

mod merges;
mod rename;
mod timeline;

use cranelift_entity::{EntityRef, PrimaryMap, entity_impl};
use smallvec::SmallVec;

use self::timeline::Timeline;
use super::{Cfg, Dominators};
use crate::ir::{BlockId, Function, Point, Reg, RegSet};

/// What a register holds after one definition or one merge.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Value(u32);
entity_impl!(Value, "value");

impl Value {
    /// What `zero` holds. Also fills the operands that an instruction does not have.
    pub(crate) const ZERO: Value = Value(0);
}

/// Where a value comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Source {
    /// The register held it when the function was called.
    Entry,
    /// This instruction wrote it. A call writes every register that it clobbers.
    Inst(Point),
    /// Several values meet at the start of this block.
    Merge(BlockId),
}

/// A [`Source`] in half the room.
#[derive(Clone, Copy)]
enum Birth {
    Entry,
    Inst {
        block: BlockId,
        index: u32,
    },
    /// Its inputs start at `first_input` in `merged`: one for each predecessor.
    Merge {
        block: BlockId,
        first_input: u32,
    },
}

struct ValueData {
    reg: Reg,
    birth: Birth,
    /// How many operands and used merges read it.
    uses: u32,
    is_merged: bool,
}

impl ValueData {
    #[inline]
    fn new(reg: Reg, birth: Birth) -> ValueData {
        ValueData { reg, birth, uses: 0, is_merged: false }
    }
}

#[derive(Clone, Copy)]
struct OperandValues {
    sources: [Value; 2],
    def: Value,
}

/// The values of a function's registers.
pub(crate) struct Ssa {
    /// The first are what each register holds on entry.
    values: PrimaryMap<Value, ValueData>,
    merged: Vec<Value>,
    merges: Vec<SmallVec<[Value; 4]>>,
    /// The position of each block's first instruction, in dominator preorder.
    starts: Vec<u32>,
    operands: Vec<OperandValues>,
    timeline: Timeline,
    mentioned: RegSet,
}

impl Ssa {
    pub(crate) fn new(function: &Function, cfg: &Cfg, dominators: &Dominators) -> Ssa {
        let (size, regs) = (function.size(), function.reg_limit());
        let mut values = Vec::with_capacity(regs + size + size / 2);
        values.extend((0..regs).map(|reg| ValueData::new(Reg::from_index(reg), Birth::Entry)));
        let mut ssa = Ssa {
            values: values.into(),
            merged: Vec::with_capacity(8 * cfg.block_count()),
            merges: vec![SmallVec::new(); cfg.block_count()],
            starts: vec![0; cfg.block_count()],
            operands: Vec::with_capacity(size),
            timeline: Timeline::new(regs, 2 * size),
            mentioned: RegSet::EMPTY,
        };
        ssa.place_merges(function, cfg, dominators);
        ssa.rename(function, cfg, dominators);
        ssa.count_uses_by_merges(cfg);
        ssa
    }

    /// A merge that is used uses its inputs. One that is not does not keep them alive.
    fn count_uses_by_merges(&mut self, cfg: &Cfg) {
        let mut pending: Vec<Value> =
            self.merges.iter().flatten().copied().filter(|&merge| self.uses(merge) > 0).collect();
        while let Some(merge) = pending.pop() {
            for edge in 0..self.inputs(cfg, merge).len() {
                let input = self.inputs(cfg, merge)[edge];
                self.values[input].uses += 1;
                self.values[input].is_merged = true;
                if self.uses(input) == 1 {
                    pending.push(input);
                }
            }
        }
    }

    #[inline]
    fn position(&self, point: Point) -> usize {
        self.starts[point.block.index()] as usize + point.index
    }

    /// The length of a table with a row for each value.
    pub(crate) fn value_count(&self) -> usize {
        self.values.len()
    }

    /// The register that `value` is written to.
    #[inline]
    pub(crate) fn reg(&self, value: Value) -> Reg {
        self.values[value].reg
    }

    #[inline]
    pub(crate) fn source(&self, value: Value) -> Source {
        match self.values[value].birth {
            Birth::Entry => Source::Entry,
            Birth::Inst { block, index } => Source::Inst(Point { block, index: index as usize }),
            Birth::Merge { block, .. } => Source::Merge(block),
        }
    }

    /// How many operands, calls, returns and used merges read `value`.
    #[inline]
    pub(crate) fn uses(&self, value: Value) -> u32 {
        self.values[value].uses
    }

    /// Whether a merge that is used reads `value`.
    pub(crate) fn is_merged(&self, value: Value) -> bool {
        self.values[value].is_merged
    }

    /// The values of an instruction's source operands, in the order that `visit_sources` has.
    #[inline]
    pub(crate) fn sources(&self, point: Point) -> [Value; 2] {
        self.operands[self.position(point)].sources
    }

    /// The value of an instruction's destination operand.
    #[inline]
    pub(crate) fn def(&self, point: Point) -> Value {
        self.operands[self.position(point)].def
    }

    /// The merges at the start of `block`, used or not.
    pub(crate) fn merges(&self, block: BlockId) -> &[Value] {
        &self.merges[block.index()]
    }

    /// What a merge receives from each predecessor, in the flow graph's order. Empty for other values.
    #[inline]
    pub(crate) fn inputs(&self, cfg: &Cfg, value: Value) -> &[Value] {
        let Birth::Merge { block, first_input } = self.values[value].birth else { return &[] };
        &self.merged[first_input as usize..][..cfg.predecessors(block).len()]
    }

    /// What `reg`, which the function mentions, holds just before `point`.
    pub(crate) fn value_in(&self, reg: Reg, point: Point) -> Value {
        self.timeline.at(reg, self.position(point) as u32)
    }

    /// The same as [`Function::mentioned`].
    pub(crate) fn mentioned(&self) -> RegSet {
        self.mentioned
    }

    /// The register of `value`, if that still holds it just before `point`.
    pub(crate) fn holder(&self, value: Value, point: Point) -> Option<Reg> {
        Some(self.reg(value)).filter(|&reg| self.value_in(reg, point) == value)
    }
}
