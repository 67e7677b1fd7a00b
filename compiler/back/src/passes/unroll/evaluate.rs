//! Unrolls a loop to nothing, by running it: all that it reads is constant and it has no effect.

use std::collections::BTreeMap;

use phasefuzz_isa::eval;

use crate::analysis::{LoopId, Loops, View};
use crate::ir::{Block, Inst, Kind, Reg, Terminator};
use crate::passes::constfold::integer;

/// How many blocks may be run before giving up.
const MAX_BLOCKS_RUN: usize = 1 << 10;

/// A block that leaves the registers as the loop would, and goes where the loop does.
pub(super) fn evaluate(view: &View, loops: &Loops, id: LoopId) -> Option<Block> {
    let (function, the_loop) = (view.function, &loops[id]);
    let mut entries = view
        .cfg
        .predecessors(the_loop.header)
        .iter()
        .filter(|from| !the_loop.latches.contains(from));
    let (&entry, None) = (entries.next()?, entries.next()) else { return None };
    let mut written: BTreeMap<Reg, u64> = BTreeMap::new();
    let read = |written: &BTreeMap<Reg, u64>, reg| {
        written
            .get(&reg)
            .copied()
            .or_else(|| Some(view.constant(view.ssa.value_in(reg, function.end_of(entry)))? as u64))
    };
    let mut at = the_loop.header;
    for _ in 0..MAX_BLOCKS_RUN {
        if !loops.contains(id, at) {
            let results = written
                .into_iter()
                .map(|(rd, value)| Inst::from(Kind::Const { rd, value: value as i64 }));
            return Some(Block::new(results.collect(), Terminator::Jump(at)));
        }
        for inst in &function.blocks[at].insts {
            let value = match inst.kind {
                Kind::Const { value, .. } => value as u64,
                Kind::Copy { rs, .. } => read(&written, rs)?,
                Kind::Binary { op, rs1, rs2, .. } => {
                    integer(op, read(&written, rs1)?, read(&written, rs2)?)?
                }
                Kind::Immediate { op, rs, imm, .. } => {
                    integer(op, read(&written, rs)?, imm as u64)?
                }
                _ => return None,
            };
            written.insert(inst.kind.def()?, value);
        }
        at = match function.blocks[at].terminator {
            Terminator::Jump(target) => target,
            Terminator::Branch { op, rs1, rs2, taken, otherwise } => {
                if eval::branch(op, read(&written, rs1)?, read(&written, rs2)?)? {
                    taken
                } else {
                    otherwise
                }
            }
            _ => return None,
        };
    }
    None
}
