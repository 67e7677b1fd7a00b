//! `trace`: schedules along likely paths, by moving instructions from a branch's likelier successor
//! into cycles that the branch would spend waiting.
//!
//! What moves must be harmless on the other path: it cannot trap, and nothing there reads its result.

use super::dependences::{dependences, is_barrier};
use super::timing::{Pipeline, Timed};
use super::{Context, Pass, Run};
use crate::analysis::{Aliases, Cfg, Dominators, Frequencies, LiveRegs, Liveness, Location, Loops};
use crate::ir::{BlockId, Function, Inst, Kind, Module, Terminator};

pub(super) static PASS: Pass = Pass {
    name: "trace",
    summary: "schedules along likely paths across blocks, with safe speculation",
    parameters: &[],
    rules: RULES,
    faults: FAULTS,
    run: Run::Function(run),
};

rules! {
    SPECULATE = Rewrite("speculate", "moved an instruction above a branch, into a cycle that was idle");
    LIVE_ELSEWHERE = Declined("live-elsewhere", "the other path needs the register that it writes");
    MAY_TRAP = Declined("may-trap", "it is a load that the other path may not be able to make");
}

faults! { "trace":
    OTHER_PATH = SPECULATE("other-path", "overwrites a register that the unlikely path still reads");
}

/// How many instructions on each side of a branch are looked at.
const WINDOW: usize = 12;

fn run(function: &mut Function, module: &Module, cx: &mut Context) {
    let cfg = Cfg::new(function);
    if !cfg.has_cycle() {
        return;
    }
    let loops = Loops::new(&cfg, &Dominators::new(&cfg));
    let (frequencies, liveness) = (Frequencies::new(&cfg, &loops), Liveness::new(function, &cfg));
    // A move only makes registers live into a block whose one predecessor is done with.
    for &block in cfg.reverse_postorder() {
        let Terminator::Branch { taken, otherwise, .. } = function.blocks[block].terminator else {
            continue;
        };
        let odds = |to| frequencies.of_edge(&loops, block, to);
        // With nothing else to go by, the way that the layout falls is the likelier.
        let prefers_taken = odds(taken) > odds(otherwise)
            || odds(taken) == odds(otherwise) && taken == block.next();
        let (likely, other) = if prefers_taken { (taken, otherwise) } else { (otherwise, taken) };
        if likely != other && cfg.predecessors(likely) == [block] && loops.depth(block) > 0 {
            let live_elsewhere = liveness.live_in(other);
            while speculate_one(function, module, block, likely, &live_elsewhere, cx) {}
        }
    }
}

fn speculate_one(
    function: &mut Function,
    module: &Module,
    block: BlockId,
    likely: BlockId,
    live_elsewhere: &LiveRegs,
    cx: &mut Context,
) -> bool {
    let (above, below) = (&function.blocks[block], &function.blocks[likely].insts);
    let below = &below[..below.len().min(WINDOW)];
    let timed = |inst: &Inst| Timed::new(&inst.kind, cx.core());
    let timed_below: Vec<Timed> = below.iter().map(timed).collect();
    let mut start = Pipeline::new(cx.core());
    above.insts[above.insts.len().saturating_sub(WINDOW)..]
        .iter()
        .for_each(|inst| start.issue(&timed(inst)));
    // When the branch starts, and when the last instruction below does, with one of them moved up.
    let timing = |moved: Option<usize>| {
        let mut pipeline = start.clone();
        moved.inspect(|&index| pipeline.issue(&timed_below[index]));
        let branch = pipeline.issue_terminator(&above.terminator);
        timed_below
            .iter()
            .enumerate()
            .filter(|&(index, _)| Some(index) != moved)
            .for_each(|(_, inst)| pipeline.issue(inst));
        (branch, pipeline.progress().0)
    };
    let (branch, end) = timing(None);
    let aliases = Aliases { function, module };
    let pays = |&index: &usize| {
        Some(timing(Some(index)))
            .is_some_and(|(new_branch, new_end)| new_branch == branch && new_end < end)
    };
    let dependences = dependences(below, aliases, |_, _| false);
    let Some(index) =
        (0..below.len()).filter(|&index| dependences[index].earlier == 0).filter(pays).find(
            |&index| can_move(aliases, &above.terminator, &below[index].kind, live_elsewhere, cx),
        )
    else {
        return false;
    };
    if !cx.rewrite(SPECULATE) {
        return false;
    }
    let inst = function.blocks[likely].insts.remove(index);
    function.blocks[block].insts.push(inst.with(inst.kind.speculated()));
    true
}

/// Whether an instruction that could start its block can go above the branch that leads there.
fn can_move(
    aliases: Aliases,
    branch: &Terminator,
    kind: &Kind,
    live_elsewhere: &LiveRegs,
    cx: &mut Context,
) -> bool {
    let Some(rd) = kind.def().filter(|_| !kind.has_effect() && !is_barrier(kind)) else {
        return false;
    };
    if branch.operands().sources.contains(&rd) {
        false
    } else if live_elsewhere.contains(rd) && !cx.fault(OTHER_PATH) {
        cx.decline(LIVE_ELSEWHERE);
        false
    } else if Location::of(kind).is_some_and(|location| !aliases.is_safe_to_load(&location)) {
        cx.decline(MAY_TRAP);
        false
    } else {
        true
    }
}
