//! Walks the dominator tree, tracking what each register holds.

use cranelift_entity::EntityRef;

use super::{Birth, OperandValues, Ssa, Value, ValueData};
use crate::analysis::{Cfg, Dominators};
use crate::ir::{BlockId, Function, Kind, Operands, Reg, RegSet};

struct Renamer<'a> {
    ssa: &'a mut Ssa,
    held: Vec<Value>,
    /// What to put back on leaving a subtree: what each register held before each block wrote it.
    shadowed: Vec<(Reg, Value)>,
    /// The instructions of the block at hand make this value and the later ones.
    first_in_block: Value,
}

impl Ssa {
    pub(super) fn rename(&mut self, function: &Function, cfg: &Cfg, tree: &Dominators) {
        let mut renamer = Renamer {
            held: (0..function.reg_limit()).map(Value::new).collect(),
            shadowed: Vec::with_capacity(self.operands.capacity()),
            first_in_block: Value::ZERO,
            ssa: self,
        };
        let mut scopes: Vec<(BlockId, usize)> = Vec::with_capacity(cfg.block_count());
        for &id in tree.preorder() {
            while let Some((_, mark)) = scopes.pop_if(|(open, _)| Some(*open) != tree.immediate(id))
            {
                renamer.restore(mark);
            }
            scopes.push((id, renamer.shadowed.len()));
            renamer.block(function, id);
            cfg.edges_from(id).for_each(|(next, edge)| renamer.feed_merges(next, edge));
        }
    }
}

impl Renamer<'_> {
    /// The position of the next instruction.
    #[inline]
    fn position(&self) -> u32 {
        self.ssa.operands.len() as u32
    }

    fn block(&mut self, function: &Function, id: BlockId) {
        self.ssa.starts[id.index()] = self.position();
        self.first_in_block = self.ssa.values.next_key();
        for at in 0..self.ssa.merges(id).len() {
            let merge = self.ssa.merges(id)[at];
            self.set(self.ssa.reg(merge), merge, self.position());
        }
        let block = &function.blocks[id];
        for (index, inst) in (0..).zip(&block.insts) {
            let (operands, birth) = (inst.kind.operands(), Birth::Inst { block: id, index });
            let sources = self.read(operands);
            let mut def = Value::ZERO;
            if operands.def != Reg::ZERO {
                def = self.write(operands.def, birth);
            } else if let Kind::Call(call) = &inst.kind {
                self.read_unnamed(call.signature.arguments.regs());
                (call.clobbers & self.ssa.mentioned)
                    .iter()
                    .for_each(|reg| _ = self.write(reg, birth));
            }
            self.ssa.operands.push(OperandValues { sources, def });
        }
        let sources = self.read(block.terminator.operands());
        self.read_unnamed(function.read_on_exit(&block.terminator));
        self.ssa.operands.push(OperandValues { sources, def: Value::ZERO });
    }

    #[inline(always)]
    fn read(&mut self, Operands { sources: [first, second], .. }: Operands) -> [Value; 2] {
        let values = [self.held[first.index()], self.held[second.index()]];
        values.iter().for_each(|&value| self.ssa.values[value].uses += 1);
        values
    }

    fn read_unnamed(&mut self, regs: RegSet) {
        regs.iter().for_each(|reg| self.ssa.values[self.held[reg.index()]].uses += 1);
    }

    #[inline(always)]
    fn write(&mut self, reg: Reg, birth: Birth) -> Value {
        // Calls and the stack itself depend on `sp` without naming it.
        let uses = (reg == Reg::SP).into();
        let value = self.ssa.values.push(ValueData { uses, ..ValueData::new(reg, birth) });
        self.set(reg, value, self.position() + 1);
        value
    }

    #[inline(always)]
    fn set(&mut self, reg: Reg, value: Value, position: u32) {
        let old = std::mem::replace(&mut self.held[reg.index()], value);
        // Pushing and taking back costs less than a branch that cannot be predicted.
        let kept = self.shadowed.len() + usize::from(old < self.first_in_block);
        self.shadowed.push((reg, old));
        self.shadowed.truncate(kept);
        self.ssa.timeline.note(reg, position, value);
    }

    fn restore(&mut self, mark: usize) {
        let position = self.position();
        for (reg, value) in self.shadowed.drain(mark..).rev() {
            self.held[reg.index()] = value;
            self.ssa.timeline.note(reg, position, value);
        }
    }

    /// Gives the merges of a block their inputs along one edge.
    fn feed_merges(&mut self, to: BlockId, edge: usize) {
        let Ssa { merges, values, merged, .. } = &mut *self.ssa;
        for &merge in &merges[to.index()] {
            if let ValueData { reg, birth: Birth::Merge { first_input, .. }, .. } = values[merge] {
                merged[first_input as usize + edge] = self.held[reg.index()];
            }
        }
    }
}
