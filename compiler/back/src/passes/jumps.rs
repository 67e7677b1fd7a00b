//! `jumps`: removes jump chains, jumps to the next block, and unreachable blocks.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::blocks::{NewBlocks, remove_unreachable};
use super::{Context, Parameter, Pass, Run};
use crate::analysis::Cfg;
use crate::ir::{Block, BlockId, Frame, Function, Kind, Module, Terminator};

pub(super) static PASS: Pass = Pass {
    name: "jumps",
    summary: "removes jump chains, jumps to the next block and unreachable blocks",
    parameters: &[SHARE],
    rules: RULES,
    faults: FAULTS,
    run: Run::Function(run),
};

const SHARE: Parameter = Parameter {
    name: "share",
    summary: "share the equal ends of blocks, for size, in place of copying returns",
    default: 0,
    max: 1,
};

rules! {
    CHAIN = Rewrite("chain", "went past a block that only jumps");
    NO_CHOICE = Rewrite("no-choice", "replaced a branch whose targets are the same by a jump");
    MERGE = Rewrite("merge", "merged a block into its only predecessor");
    COPY_RETURN = Rewrite("copy-return", "returned in place of jumping to a return");
    SHARE_TAIL = Rewrite("share-tail", "shared the instructions that two blocks end with");
    UNREACHABLE = Rewrite("unreachable", "deleted the blocks that nothing leads to");
}

faults! { "jumps":
    NOT_EMPTY = CHAIN("not-empty", "goes past a block that holds one move");
}

/// The most instructions to copy along with a return.
const SHORT_RETURN: usize = 2;

fn run(function: &mut Function, _: &Module, cx: &mut Context) {
    if Cfg::new(function).reverse_postorder().len() < function.blocks.len()
        && !cx.rewrite(UNREACHABLE)
    {
        return;
    }
    shorten_chains(function, cx);
    merge_blocks(function, cx);
    if cx.argument(&SHARE) == 1 {
        share_tails(function, cx);
    } else {
        copy_returns(function, cx);
    }
    remove_unreachable(function);
}

/// The block that sets up the frame has to stay a block of its own.
fn is_prologue(function: &Function, block: BlockId) -> bool {
    function.frame == Frame::Symbolic { prologue: block }
}

fn shorten_chains(function: &mut Function, cx: &mut Context) {
    let cfg = Cfg::new(function);
    let mut leads_to: SecondaryMap<BlockId, Option<BlockId>> = SecondaryMap::new();
    // Successors first, so that a chain is followed once. A second round takes the edges back.
    for &id in [cfg.reverse_postorder(); 2].concat().iter().rev() {
        let is_prologue = is_prologue(function, id);
        let block = &mut function.blocks[id];
        block.terminator.visit_successors_mut(|target| {
            if let Some(end) = leads_to[*target].filter(|&end| end != *target && cx.rewrite(CHAIN))
            {
                *target = end;
            }
        });
        let successors = block.terminator.successors();
        let has_choice = successors.iter().any(|&other| other != successors[0]);
        if !has_choice
            && !successors.is_empty()
            && !matches!(block.terminator, Terminator::Jump(_))
            && cx.rewrite(NO_CHOICE)
        {
            block.terminator = Terminator::Jump(successors[0]);
        }
        let seems_empty = match &block.insts[..] {
            [only] => matches!(only.kind, Kind::Copy { .. }) && cx.fault(NOT_EMPTY),
            insts => insts.is_empty(),
        };
        if let (Terminator::Jump(target), true, false) =
            (&block.terminator, seems_empty, is_prologue)
        {
            leads_to[id] = Some(*target);
        }
    }
}

fn merge_blocks(function: &mut Function, cx: &mut Context) {
    let cfg = Cfg::new(function);
    for &block in cfg.reverse_postorder() {
        while let Terminator::Jump(next) = function.blocks[block].terminator
            && cfg.predecessors(next).len() == 1
            && !is_prologue(function, next)
            && cx.rewrite(MERGE)
        {
            let next = std::mem::replace(
                &mut function.blocks[next],
                Block::new(Vec::new(), Terminator::Trap),
            );
            function.blocks[block].append(next);
        }
    }
}

fn copy_returns(function: &mut Function, cx: &mut Context) {
    for block in function.blocks.keys() {
        if let Terminator::Jump(target) = function.blocks[block].terminator
            && function.blocks[target].terminator == Terminator::Return
            && function.blocks[target].insts.len() <= SHORT_RETURN
            && target != block.next()
            && !is_prologue(function, target)
            && cx.rewrite(COPY_RETURN)
        {
            let copy = function.blocks[target].clone();
            function.blocks[block].append(copy);
        }
    }
}

/// Where two blocks leave in the same way, one jumps to the other's last instructions. A return
/// counts as a long instruction if it has an epilogue.
fn share_tails(function: &mut Function, cx: &mut Context) {
    let cfg = Cfg::new(function);
    let has_epilogue =
        function.blocks.values().any(|block| crate::finalize::needs_frame(function, block));
    let mut new = NewBlocks::default();
    // For each way of leaving, the tails seen so far: the block and the old block that it follows.
    let mut tails: FxHashMap<Terminator, Vec<(BlockId, BlockId)>> = FxHashMap::default();
    for id in function.blocks.keys().rev().filter(|&id| cfg.is_reachable(id)) {
        let terminator = function.blocks[id].terminator.clone();
        let free = match terminator {
            Terminator::Jump(_) => 0,
            Terminator::Return => usize::from(has_epilogue),
            _ => continue,
        };
        let seen = tails.entry(terminator.clone()).or_default();
        let common = |&(other, _): &(BlockId, BlockId)| {
            let pairs = function.blocks[id]
                .insts
                .iter()
                .rev()
                .zip(function.blocks[other].insts.iter().rev());
            pairs.take_while(|(a, b)| a == b).count()
        };
        let best = seen
            .iter_mut()
            .take(8)
            .map(|tail| (common(tail), tail))
            .max_by_key(|(length, _)| *length);
        let Some((length, (other, anchor))) =
            best.filter(|(length, _)| length + free > 0 && cx.rewrite(SHARE_TAIL))
        else {
            seen.push((id, id));
            continue;
        };
        let kept = function.blocks[*other].insts.len() - length;
        if kept > 0 || *other == BlockId::ENTRY {
            let insts = function.blocks[*other].insts.split_off(kept);
            let tail = Block::at(function.blocks[*other].origin, insts, terminator);
            let tail = new.add_after(function, *anchor, tail);
            function.blocks[std::mem::replace(other, tail)].terminator = Terminator::Jump(tail);
        }
        let block = &mut function.blocks[id];
        block.insts.truncate(block.insts.len() - length);
        block.terminator = Terminator::Jump(*other);
    }
    new.place(function);
}
