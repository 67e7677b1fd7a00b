//! Puts a merge on the iterated dominance frontier of each register's definitions.

use cranelift_entity::EntityRef;
use smallvec::SmallVec;

use super::{Birth, Ssa, Value, ValueData};
use crate::analysis::{Cfg, Dominators};
use crate::ir::{BlockId, Function, Operands, Reg, RegSet};

type Frontier = SmallVec<[BlockId; 4]>;

impl Ssa {
    pub(super) fn place_merges(&mut self, function: &Function, cfg: &Cfg, tree: &Dominators) {
        let frontiers = frontiers(cfg, tree);
        let survey = Survey::new(function, cfg, &frontiers);
        self.mentioned = survey.mentioned;
        let mut merged_for = vec![Reg::ZERO; cfg.block_count()];
        let mut spread = |reg: Reg, pending: &mut Vec<BlockId>| {
            while let Some(written_in) = pending.pop() {
                for &block in &frontiers[written_in.index()] {
                    if std::mem::replace(&mut merged_for[block.index()], reg) != reg {
                        let birth = Birth::Merge { block, first_input: self.merged.len() as u32 };
                        self.merges[block.index()]
                            .push(self.values.push(ValueData::new(reg, birth)));
                        self.merged.extend(cfg.predecessors(block).iter().map(|_| Value::ZERO));
                        pending.push(block);
                    }
                }
            }
        };
        let mut pending = Vec::with_capacity(cfg.block_count());
        for reg in survey.mentioned.iter() {
            let writers = survey.physical.iter().filter(|(_, written)| written.contains(reg));
            pending.extend(writers.map(|&(block, _)| block));
            spread(reg, &mut pending);
        }
        for definitions in survey.virtual_.chunk_by(|a, b| a.0 == b.0) {
            pending.extend(definitions.iter().map(|&(_, block)| block));
            spread(definitions[0].0, &mut pending);
        }
    }
}

fn frontiers(cfg: &Cfg, tree: &Dominators) -> Vec<Frontier> {
    let mut frontiers = vec![Frontier::new(); cfg.block_count()];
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
    frontiers
}

/// What the blocks that have a frontier write.
struct Survey {
    mentioned: RegSet,
    physical: Vec<(BlockId, RegSet)>,
    /// Sorted. A register with one definition that no other block reads is left out: most are
    /// such, and no merge of them would be of use.
    virtual_: Vec<(Reg, BlockId)>,
}

/// What has been seen of a virtual register.
#[derive(Clone, Copy)]
struct Seen {
    /// The index of a block.
    last_written_in: u32,
    needs_merges: bool,
}

impl Survey {
    fn new(function: &Function, cfg: &Cfg, frontiers: &[Frontier]) -> Survey {
        let unwritten = Seen { last_written_in: u32::MAX, needs_merges: false };
        let mut seen = vec![unwritten; function.reg_limit()];
        let mut mentioned = RegSet::EMPTY;
        let mut physical = Vec::with_capacity(cfg.block_count());
        let mut virtual_ = Vec::with_capacity(function.virtuals as usize);
        for (id, block) in &function.blocks {
            let has_frontier = !frontiers[id.index()].is_empty();
            let follows_virtuals = function.virtuals > 0 && cfg.is_reachable(id);
            let mut written = RegSet::EMPTY;
            let mut note = |operands @ Operands { sources, def }, passed, lost| {
                mentioned |= operands.physical() | passed;
                written |= RegSet::from(def) | lost;
                if follows_virtuals {
                    for source in sources.map(|reg: Reg| reg.index()) {
                        seen[source].needs_merges |= seen[source].last_written_in != id.as_u32();
                    }
                    let seen = &mut seen[def.index()];
                    let previous = std::mem::replace(&mut seen.last_written_in, id.as_u32());
                    seen.needs_merges |= previous != unwritten.last_written_in;
                    if has_frontier && def.is_virtual() && previous != id.as_u32() {
                        virtual_.push((def, id));
                    }
                }
            };
            for inst in &block.insts {
                note(inst.kind.operands(), inst.kind.arguments(), inst.kind.clobbers());
            }
            let passed = function.read_on_exit(&block.terminator);
            note(block.terminator.operands(), passed, RegSet::EMPTY);
            if has_frontier {
                physical.push((id, written - Reg::ZERO));
            }
        }
        virtual_.retain(|(reg, _)| seen[reg.index()].needs_merges);
        virtual_.sort_unstable_by_key(|(reg, id)| (reg.index() as u64) << 32 | id.index() as u64);
        Survey { mentioned, physical, virtual_ }
    }
}
