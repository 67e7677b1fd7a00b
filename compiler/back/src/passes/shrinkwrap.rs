//! `shrinkwrap`: names the block that sets up the frame, so that paths which need none skip it.
//!
//! That block dominates every call and every use of a slot. The blocks before it give up their
//! callee-saved registers for temporary ones, and get their own copies of the ways out.

use cranelift_entity::{EntityRef, SecondaryMap};

use super::blocks::{MAX_GROWN_SIZE, NewBlocks, add_preheaders};
use super::{Context, Pass, Run};
use crate::analysis::{Cfg, Dominators, Liveness, Loops};
use crate::finalize::{framed_region, needs_frame, touches_frame};
use crate::ir::{BlockId, Frame, Function, Inst, Kind, Module, Reg, RegSet};

pub(super) static PASS: Pass = Pass {
    name: "shrinkwrap",
    summary: "keeps the prologue off paths that need none",
    parameters: &[],
    rules: RULES,
    faults: FAULTS,
    run: Run::Function(run),
};

rules! {
    SHRINK = Rewrite("shrink", "moved the prologue below an early way out");
    EVERY_PATH = Declined("every-path", "no way out avoids the blocks that need the frame");
    COSTLY = Declined("costly", "it would take too many copied instructions, or too many registers");
}

faults! { "shrinkwrap":
    LAST_HANDOVER = SHRINK("last-handover", "hands only the first of the renamed registers over to the framed blocks");
}

/// The most instructions to copy for the paths that have no frame.
const MAX_COPIED: usize = 16;

fn run(function: &mut Function, _: &Module, cx: &mut Context) {
    // Virtual registers have homes in the frame, so they need it everywhere.
    let Frame::Symbolic { prologue } = function.frame else { return };
    if function.virtuals > 0
        || prologue != BlockId::ENTRY
            && framed_region(function, &Cfg::new(function), prologue).is_some()
    {
        return;
    }
    add_preheaders(function);
    let cfg = Cfg::new(function);
    let dominators = Dominators::new(&cfg);
    let Some(prologue) = choose(function, &cfg, &dominators) else { return };

    let (framed, before): (Vec<BlockId>, Vec<BlockId>) =
        cfg.reverse_postorder().iter().partition(|&&block| dominators.dominates(prologue, block));
    if before.iter().all(|&block| !cfg.successors(block).is_empty()) {
        return cx.decline(EVERY_PATH);
    }
    let shared = reached_from(&cfg, &framed, |block| !dominators.dominates(prologue, block));
    let copied: usize = shared.iter().map(|&block| function.blocks[block].insts.len() + 1).sum();
    let frameless = reached_from(&cfg, &[BlockId::ENTRY], |block| block != prologue);
    let frameless: Vec<BlockId> = frameless.into_iter().chain([BlockId::ENTRY]).collect();
    let live = Liveness::new(function, &cfg).live_in(prologue).physical();
    let renames = renames(function, &frameless, live)
        .filter(|_| copied <= MAX_COPIED && function.size() < MAX_GROWN_SIZE);
    let Some(renames) = renames else { return cx.decline(COSTLY) };
    if !cx.rewrite(SHRINK) {
        return;
    }

    // The framed blocks get the copies, and the originals are renamed.
    let mut new = NewBlocks::default();
    let mut copies = SecondaryMap::new();
    for &block in &shared {
        copies[block] = Some(new.add_after(function, block, function.blocks[block].clone()));
    }
    for block in framed.into_iter().chain(shared.iter().filter_map(|&block| copies[block])) {
        function.blocks[block]
            .terminator
            .visit_successors_mut(|target| *target = copies[*target].unwrap_or(*target));
    }
    let rename = |reg: &mut Reg| {
        *reg = renames.iter().find(|(old, _)| old == reg).map_or(*reg, |&(_, new)| new)
    };
    for block in frameless {
        function.blocks[block]
            .insts
            .iter_mut()
            .for_each(|inst| inst.kind.visit_operands_mut(rename));
        function.blocks[block].terminator.visit_sources_mut(rename);
    }
    let handovers = renames
        .iter()
        .filter(|(old, _)| live.contains(*old))
        .map(|&(rd, rs)| Inst::from(Kind::Copy { rd, rs }));
    function.blocks[prologue]
        .insts
        .splice(..0, handovers.take(if cx.fault(LAST_HANDOVER) { 1 } else { usize::MAX }));
    function.frame = Frame::Symbolic { prologue };
    new.place(function);
}

/// The lowest block outside all loops that dominates what needs the frame, unless that is the entry.
fn choose(function: &Function, cfg: &Cfg, dominators: &Dominators) -> Option<BlockId> {
    let above_all = |needs: &dyn Fn(BlockId) -> bool| {
        cfg.reverse_postorder()
            .iter()
            .copied()
            .filter(|&block| needs(block))
            .reduce(|a, b| dominators.common(a, b))
    };
    let lowest = above_all(&|block| touches_frame(&function.blocks[block]))
        .or_else(|| above_all(&|block| needs_frame(function, &function.blocks[block])))?;
    let loops = Loops::new(cfg, dominators);
    let mut candidates = std::iter::successors(Some(lowest), |&block| dominators.immediate(block));
    // A cycle with two entries is no loop, but must not hold the prologue either.
    let runs_once =
        |block| loops.depth(block) == 0 && !reached_from(cfg, &[block], |_| true).contains(&block);
    candidates.find(|&block| runs_once(block)).filter(|&block| block != BlockId::ENTRY)
}

/// The blocks that one or more edges lead to from `starts`, through blocks that are `allowed`.
fn reached_from(cfg: &Cfg, starts: &[BlockId], allowed: impl Fn(BlockId) -> bool) -> Vec<BlockId> {
    let mut seen = vec![false; cfg.block_count()];
    let mut pending = starts.to_vec();
    while let Some(block) = pending.pop() {
        let next = cfg.successors(block).iter().copied().filter(|&next| allowed(next));
        pending.extend(next.filter(|next| !std::mem::replace(&mut seen[next.index()], true)));
    }
    (0..seen.len()).filter(|&index| seen[index]).map(BlockId::new).collect()
}

/// A free temporary for each register that `blocks` write and the function must preserve.
fn renames(function: &Function, blocks: &[BlockId], live_after: RegSet) -> Option<Vec<(Reg, Reg)>> {
    let written: RegSet = function.walk(blocks).filter_map(|(_, kind)| kind.def()).collect();
    let mut busy =
        function.walk(blocks).fold(live_after | Reg::T1, |busy, (_, kind)| busy | kind.touched());
    for &block in blocks {
        busy |= function.read_on_exit(&function.blocks[block].terminator);
        function.blocks[block].terminator.visit_sources(|reg| busy |= reg);
    }
    let pairs = (written - function.clobbers).iter().map(|old| {
        let new =
            ((function.clobbers & RegSet::FOR_PASSES) - busy).of_class(old.class()).first()?;
        busy |= new;
        RegSet::CALLEE_SAVED.contains(old).then_some((old, new))
    });
    pairs.collect()
}
