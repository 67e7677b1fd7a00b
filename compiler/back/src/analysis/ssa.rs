//! A view of a function as if it were in SSA form: which definition reaches each use.
//!
//! The code keeps its registers. Beside it, each definition and each merge of definitions is a
//! [`Value`], and each register has a timeline of the values that it holds. So the view stays true
//! while a pass replaces instructions by others that compute the same.

use cranelift_entity::{EntityRef, PrimaryMap, entity_impl};
use smallvec::SmallVec;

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

struct ValueData {
    reg: Reg,
    source: Source,
    /// For a merge, where its inputs start in `merged`: one for each predecessor.
    first_input: u32,
    /// How many operands and used merges read it.
    uses: u32,
    is_merged: bool,
}

#[derive(Clone, Copy)]
struct Operands {
    sources: [Value; 2],
    def: Value,
}

/// From `position` on, in dominator preorder, `reg` holds `value`.
#[derive(Clone, Copy)]
struct Change {
    reg: Reg,
    position: u32,
    value: Value,
}

/// The values of a function's registers.
pub(crate) struct Ssa {
    values: PrimaryMap<Value, ValueData>,
    merged: Vec<Value>,
    merges: Vec<SmallVec<[Value; 4]>>,
    /// The position of each block's first instruction.
    starts: Vec<u32>,
    operands: Vec<Operands>,
    /// Sorted by register, then by position.
    timeline: Vec<Change>,
    /// Where each register's part of `timeline` starts.
    timeline_starts: Vec<u32>,
}

impl Ssa {
    pub(crate) fn new(function: &Function, cfg: &Cfg, dominators: &Dominators) -> Ssa {
        let size = function.size();
        let mut ssa = Ssa {
            values: PrimaryMap::with_capacity(function.reg_limit() + size),
            merged: Vec::new(),
            merges: vec![SmallVec::new(); cfg.block_count()],
            starts: vec![0; cfg.block_count()],
            operands: Vec::with_capacity(size),
            timeline: Vec::new(),
            timeline_starts: Vec::new(),
        };
        for reg in (0..function.reg_limit()).map(Reg::from_index) {
            ssa.new_value(reg, Source::Entry);
        }
        let mentioned = function.mentioned();
        ssa.place_merges(function, cfg, dominators, mentioned);
        let changes = ssa.rename(function, cfg, dominators, mentioned);
        ssa.sort_timeline(&changes, function.reg_limit());
        ssa.count_uses_by_merges(cfg);
        ssa
    }

    #[inline]
    fn new_value(&mut self, reg: Reg, source: Source) -> Value {
        self.values.push(ValueData { reg, source, first_input: 0, uses: 0, is_merged: false })
    }

    /// Puts a merge on the iterated dominance frontier of each register's definitions.
    fn place_merges(
        &mut self,
        function: &Function,
        cfg: &Cfg,
        tree: &Dominators,
        mentioned: RegSet,
    ) {
        let mut frontiers = vec![SmallVec::<[BlockId; 2]>::new(); cfg.block_count()];
        for &join in cfg.reverse_postorder() {
            for &from in cfg.predecessors(join) {
                let climb = std::iter::successors(Some(from), |&block| tree.immediate(block));
                for block in climb.take_while(|&block| Some(block) != tree.immediate(join)) {
                    if frontiers[block.index()].last() == Some(&join) {
                        break;
                    }
                    frontiers[block.index()].push(join);
                }
            }
        }
        let mut merged_for = vec![Reg::ZERO; cfg.block_count()];
        let mut pending = Vec::new();
        for defs in definitions_to_merge(function, cfg, mentioned).chunk_by(|a, b| a.0 == b.0) {
            let reg = defs[0].0;
            pending.extend(defs.iter().map(|&(_, block)| block));
            while let Some(block) = pending.pop() {
                for &join in &frontiers[block.index()] {
                    if std::mem::replace(&mut merged_for[join.index()], reg) != reg {
                        let merge = self.new_value(reg, Source::Merge(join));
                        self.values[merge].first_input = self.merged.len() as u32;
                        self.merged.extend(cfg.predecessors(join).iter().map(|_| Value::ZERO));
                        self.merges[join.index()].push(merge);
                        pending.push(join);
                    }
                }
            }
        }
    }

    /// Walks the dominator tree, tracking what each register holds.
    fn rename(
        &mut self,
        function: &Function,
        cfg: &Cfg,
        tree: &Dominators,
        mentioned: RegSet,
    ) -> Vec<Change> {
        let mut held = Held {
            values: (0..function.reg_limit()).map(Value::new).collect(),
            shadowed: Vec::with_capacity(self.operands.capacity()),
            changes: Vec::with_capacity(2 * self.operands.capacity()),
        };
        let mut scopes: Vec<(BlockId, usize)> = Vec::new();
        for &id in tree.preorder() {
            let start = self.operands.len() as u32;
            self.starts[id.index()] = start;
            while let Some((_, mark)) = scopes.pop_if(|(open, _)| Some(*open) != tree.immediate(id))
            {
                held.restore(mark, start);
            }
            scopes.push((id, held.shadowed.len()));
            for &merge in &self.merges[id.index()] {
                held.set(self.values[merge].reg, merge, start);
            }

            let block = &function.blocks[id];
            for (index, inst) in block.insts.iter().enumerate() {
                let mut sources = SourceList::default();
                inst.kind.visit_sources(|reg| sources.push(held.get(reg)));
                self.count_uses(&sources, inst.kind.arguments(), &held);
                let (source, after) =
                    (Source::Inst(Point { block: id, index }), start + index as u32 + 1);
                for reg in (inst.kind.clobbers() & mentioned).iter() {
                    held.set(reg, self.new_value(reg, source), after);
                }
                let def = inst.kind.def().map_or(Value::ZERO, |rd| {
                    held.set(rd, self.new_value(rd, source), after);
                    // Calls and the stack itself depend on `sp` without naming it.
                    self.values[held.get(rd)].uses += u32::from(rd == Reg::SP);
                    held.get(rd)
                });
                self.operands.push(Operands { sources: sources.values, def });
            }
            let mut sources = SourceList::default();
            block.terminator.visit_sources(|reg| sources.push(held.get(reg)));
            self.count_uses(&sources, function.read_on_exit(&block.terminator), &held);
            self.operands.push(Operands { sources: sources.values, def: Value::ZERO });

            for &next in
                cfg.successors(id).iter().filter(|next| !self.merges[next.index()].is_empty())
            {
                let edge = cfg.predecessors(next).iter().take_while(|&&from| from != id).count();
                for &merge in &self.merges[next.index()] {
                    let ValueData { reg, first_input, .. } = self.values[merge];
                    self.merged[first_input as usize + edge] = held.get(reg);
                }
            }
        }
        held.changes
    }

    fn count_uses(&mut self, named: &SourceList, unnamed: RegSet, held: &Held) {
        named.values[..named.len].iter().for_each(|&value| self.values[value].uses += 1);
        unnamed.iter().for_each(|reg| self.values[held.get(reg)].uses += 1);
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

    /// A counting sort, which keeps each register's changes in order of position.
    fn sort_timeline(&mut self, changes: &[Change], reg_limit: usize) {
        let mut starts = vec![0; reg_limit + 1];
        changes.iter().for_each(|change| starts[change.reg.index()] += 1);
        for reg in 1..=reg_limit {
            starts[reg] += starts[reg - 1];
        }
        self.timeline = changes.to_vec();
        for change in changes.iter().rev() {
            starts[change.reg.index()] -= 1;
            self.timeline[starts[change.reg.index()] as usize] = *change;
        }
        self.timeline_starts = starts;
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
        self.values[value].source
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
    pub(crate) fn inputs(&self, cfg: &Cfg, value: Value) -> &[Value] {
        let Source::Merge(block) = self.source(value) else { return &[] };
        &self.merged[self.values[value].first_input as usize..][..cfg.predecessors(block).len()]
    }

    /// What `reg`, which the function mentions, holds just before `point`.
    pub(crate) fn value_in(&self, reg: Reg, point: Point) -> Value {
        let (start, end) =
            (self.timeline_starts[reg.index()], self.timeline_starts[reg.index() + 1]);
        let changes = &self.timeline[start as usize..end as usize];
        let position = self.position(point) as u32;
        match changes.partition_point(|change| change.position <= position) {
            0 => Value::new(reg.index()),
            passed => changes[passed - 1].value,
        }
    }

    /// The register of `value`, if that still holds it just before `point`.
    pub(crate) fn holder(&self, value: Value, point: Point) -> Option<Reg> {
        Some(self.reg(value)).filter(|&reg| self.value_in(reg, point) == value)
    }
}

/// The blocks that write each register, sorted by register. A register with one definition that
/// no other block reads is left out: most are such, and no merge of them would be of use.
fn definitions_to_merge(function: &Function, cfg: &Cfg, mentioned: RegSet) -> Vec<(Reg, BlockId)> {
    let mut last_written_in = vec![None; function.reg_limit()];
    let mut merges = vec![false; function.reg_limit()];
    let mut definitions = Vec::new();
    for &id in cfg.reverse_postorder() {
        let block = &function.blocks[id];
        for inst in &block.insts {
            inst.kind.visit_sources(|reg| {
                merges[reg.index()] |= last_written_in[reg.index()] != Some(id)
            });
            for reg in (inst.kind.clobbers() & mentioned).iter().chain(inst.kind.def()) {
                let previous = last_written_in[reg.index()].replace(id);
                merges[reg.index()] |= previous.is_some();
                if previous != Some(id) {
                    definitions.push((reg, id));
                }
            }
        }
        block
            .terminator
            .visit_sources(|reg| merges[reg.index()] |= last_written_in[reg.index()] != Some(id));
    }
    definitions.retain(|(reg, _)| !reg.is_virtual() || merges[reg.index()]);
    definitions.sort_unstable();
    definitions
}

struct SourceList {
    values: [Value; 2],
    len: usize,
}

impl Default for SourceList {
    fn default() -> SourceList {
        SourceList { values: [Value::ZERO; 2], len: 0 }
    }
}

impl SourceList {
    #[inline]
    fn push(&mut self, value: Value) {
        self.values[self.len] = value;
        self.len += 1;
    }
}

/// What each register holds during the walk, and how to take a subtree's writes back.
struct Held {
    values: Vec<Value>,
    shadowed: Vec<(Reg, Value)>,
    changes: Vec<Change>,
}

impl Held {
    #[inline]
    fn get(&self, reg: Reg) -> Value {
        self.values[reg.index()]
    }

    #[inline]
    fn set(&mut self, reg: Reg, value: Value, position: u32) {
        self.shadowed.push((reg, std::mem::replace(&mut self.values[reg.index()], value)));
        self.changes.push(Change { reg, position, value });
    }

    fn restore(&mut self, mark: usize, position: u32) {
        for &(reg, value) in self.shadowed[mark..].iter().rev() {
            self.values[reg.index()] = value;
        }
        // The oldest entry of a register is the one that was restored, so it logs one change.
        for (reg, value) in self.shadowed.drain(mark..) {
            if self.values[reg.index()] == value {
                self.changes.push(Change { reg, position, value });
            }
        }
    }
}
