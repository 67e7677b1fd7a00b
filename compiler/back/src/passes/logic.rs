//! `logic`: threads a branch whose condition an earlier block has set.
//!
//! `a && b` builds a 0 or 1 in two blocks, and tests it where they join. Each of those blocks gets
//! its own copy of the few instructions on the way to that test. Where the value is a constant, the
//! test then becomes a jump; where it is a comparison, `cmpfuse` can take it from there.

use phasefuzz_isa::{Op, eval};
use smallvec::SmallVec;

use super::blocks::{MAX_GROWN_SIZE, NewBlocks, remove_unreachable};
use super::{Context, Parameter, Pass, Run};
use crate::analysis::{Cfg, Orderings, is_comparison};
use crate::ir::{Block, BlockId, Function, Inst, Kind, Module, Reg, Terminator};

pub(super) static PASS: Pass = Pass {
    name: "logic",
    summary: "threads a branch whose condition an earlier branch has set",
    parameters: &[COPY],
    rules: RULES,
    faults: FAULTS,
    run: Run::Function(run),
};

const COPY: Parameter = Parameter {
    name: "copy",
    summary: "the most instructions to copy for one branch",
    default: 8,
    max: 64,
};

rules! {
    THREAD = Rewrite("thread", "went straight to where a later branch was known to go");
    PULL_TEST = Rewrite("pull-test", "moved a branch up to the comparison that it tests");
    TOO_LONG = Declined("too-long", "too many instructions lie on the way");
}

faults! { "logic":
    STALE_TEST = THREAD("stale-test", "trusts an earlier test of a register that has been written since");
}

/// How many instructions before an edge to learn from.
const LOOK_BACK: usize = 16;

#[derive(Clone, Copy)]
enum Known {
    Constant(u64),
    Comparison,
}

/// What is known of registers along one path.
#[derive(Clone, Default)]
struct Facts {
    regs: SmallVec<[(Reg, Known); 8]>,
    /// The branch by which the path left its first block, while its operands last.
    taken: Option<(Op, Reg, Reg)>,
}

impl Facts {
    fn get(&self, reg: Reg) -> Option<Known> {
        let found = self.regs.iter().find(|(known, _)| *known == reg).map(|&(_, known)| known);
        if reg == Reg::ZERO { Some(Known::Constant(0)) } else { found }
    }

    fn constant(&self, reg: Reg) -> Option<u64> {
        let Known::Constant(value) = self.get(reg)? else { return None };
        Some(value)
    }

    fn result(&self, kind: &Kind) -> Option<Known> {
        let (op, operands) = match *kind {
            Kind::Const { value, .. } => return Some(Known::Constant(value as u64)),
            Kind::Copy { rs, .. } => return self.get(rs),
            Kind::Binary { op, rs1, rs2, .. } => (op, self.constant(rs1).zip(self.constant(rs2))),
            Kind::Immediate { op, rs, imm, .. } => (op, self.constant(rs).zip(Some(imm as u64))),
            _ => return None,
        };
        let is_negation = matches!(*kind, Kind::Immediate { op: Op::Xori, rs, imm: 1, .. } if self.get(rs).is_some());
        let constant = operands.and_then(|(a, b)| super::constfold::integer(op, a, b));
        constant
            .map(Known::Constant)
            .or((is_comparison(op) || is_negation).then_some(Known::Comparison))
    }

    fn step_over(&mut self, kind: &Kind, cx: &Context) {
        let result = kind.def().zip(self.result(kind));
        self.regs.retain(|(reg, _)| !kind.writes(*reg));
        self.regs.extend(result);
        self.taken = self
            .taken
            .filter(|&(_, a, b)| !(kind.writes(a) || kind.writes(b)) || cx.fault(STALE_TEST));
    }

    fn decide(&self, op: Op, rs1: Reg, rs2: Reg) -> Option<bool> {
        match (self.constant(rs1).zip(self.constant(rs2)), self.taken) {
            (Some((a, b)), _) => eval::branch(op, a, b),
            (_, Some((taken, a, b))) if (a, b) == (rs1, rs2) => Orderings::taking(taken).decide(op),
            (_, Some((taken, a, b))) if (b, a) == (rs1, rs2) => {
                Orderings::taking(taken).mirrored().decide(op)
            }
            _ => None,
        }
    }
}

fn run(function: &mut Function, _: &Module, cx: &mut Context) {
    let cfg = Cfg::new(function);
    let limit = if function.size() < MAX_GROWN_SIZE { cx.argument(&COPY) as usize } else { 0 };
    let mut new = NewBlocks::default();
    // Later blocks go first, so that what is copied has been threaded already.
    for &from in cfg.reverse_postorder().iter().rev() {
        let insts = &function.blocks[from].insts;
        let mut facts = Facts::default();
        insts[insts.len().saturating_sub(LOOK_BACK)..]
            .iter()
            .for_each(|inst| facts.step_over(&inst.kind, cx));
        match function.blocks[from].terminator {
            Terminator::Jump(to) => {
                if let Some(path) = thread(function, &cfg, to, facts, limit, cx) {
                    function.blocks[from].append(path);
                }
            }
            Terminator::Branch { op, rs1, rs2, taken, otherwise } => {
                let [taken, otherwise] =
                    [(Some(op), taken), (op.negated_branch(), otherwise)].map(|(op, to)| {
                        let facts = Facts { taken: op.map(|op| (op, rs1, rs2)), ..facts.clone() };
                        match thread(function, &cfg, to, facts, limit, cx) {
                            Some(Block { insts, terminator: Terminator::Jump(target), .. })
                                if insts.is_empty() =>
                            {
                                target
                            }
                            Some(path) => new.add_after(function, from, path),
                            None => to,
                        }
                    });
                function.blocks[from].terminator =
                    Terminator::Branch { op, rs1, rs2, taken, otherwise };
            }
            _ => {}
        }
    }
    new.place(function);
    remove_unreachable(function);
}

/// A copy of the way from `start` to the first branch, if `facts` make that worth having.
fn thread(
    function: &Function,
    cfg: &Cfg,
    start: BlockId,
    mut facts: Facts,
    limit: usize,
    cx: &mut Context,
) -> Option<Block> {
    let comes_from_jump = facts.taken.is_none();
    let mut insts: Vec<Inst> = Vec::new();
    let mut at = start;
    let mut passes_join = false;
    let (block, op, rs1, rs2, taken, otherwise) = loop {
        // Going through a loop's header would give the loop a second entry.
        let is_old = (at.as_u32() as usize) < cfg.block_count();
        if !is_old || cfg.closes_cycle(at) {
            return None;
        }
        let block = &function.blocks[at];
        if insts.len() + block.insts.len() > limit {
            cx.decline(TOO_LONG);
            return None;
        }
        passes_join |= cfg.predecessors(at).len() > 1;
        block.insts.iter().for_each(|inst| facts.step_over(&inst.kind, cx));
        insts.extend(&block.insts);
        match block.terminator {
            Terminator::Jump(next) => at = next,
            Terminator::Branch { op, rs1, rs2, taken, otherwise } => {
                break (block, op, rs1, rs2, taken, otherwise);
            }
            _ => return None,
        }
    };
    let terminator = if let Some(is_taken) = facts.decide(op, rs1, rs2) {
        cx.rewrite(THREAD).then_some(Terminator::Jump(if is_taken { taken } else { otherwise }))?
    } else {
        let (tested, ..) = block.terminator.as_zero_test()?;
        let is_set_before =
            facts.get(tested).is_some() && insts.iter().all(|inst| passes_flag_on(&inst.kind));
        (comes_from_jump && passes_join && is_set_before && cx.rewrite(PULL_TEST))
            .then(|| block.terminator.clone())?
    };
    Some(Block::at(block.origin, insts, terminator))
}

/// Whether an instruction can only be handing on, or negating, a 0 or 1 from before.
fn passes_flag_on(kind: &Kind) -> bool {
    matches!(
        kind,
        Kind::Copy { .. }
            | Kind::Binary { op: Op::Sltu, rs1: Reg::ZERO, .. }
            | Kind::Immediate { op: Op::Sltiu | Op::Xori, imm: 1, .. }
    )
}
