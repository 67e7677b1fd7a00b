//! `schedule`: list scheduling within each block, for an in-order core.
//!
//! Of the instructions whose inputs have been placed, the one that can start soonest goes next,
//! and among those the one with the longest chain of latencies after it.

use phasefuzz_isa::Core;

use super::timing::{Pipeline, depends, is_barrier, machine_op};
use super::{Context, Pass, Run};
use crate::analysis::Aliases;
use crate::ir::{Function, Inst, Kind, Module, Terminator};

pub(super) static PASS: Pass = Pass {
    name: "schedule",
    summary: "reorders the instructions of each block for a dual-issue in-order core",
    parameters: &[],
    rules: RULES,
    faults: FAULTS,
    run: Run::Function(run),
};

rules! {
    REORDER = Rewrite("reorder", "put a run of instructions in an order that stalls less");
    NO_BETTER = Declined("no-better", "the list's order is no faster than the one there");
}

faults! { "schedule":
    LOAD_THEN_STORE = REORDER("load-then-store", "moves a store above a load of the same place");
}

/// The longest run that is scheduled as one. Its dependences fit a word for each instruction.
const WINDOW: usize = u64::BITS as usize;

fn run(function: &mut Function, module: &Module, cx: &mut Context) {
    for block in function.blocks.keys() {
        let mut insts = std::mem::take(&mut function.blocks[block].insts);
        let mut left = insts.len();
        for stretch in insts.split_inclusive_mut(|inst| is_barrier(&inst.kind)) {
            for run in stretch.chunks_mut(WINDOW) {
                left -= run.len();
                let ends_block = (left == 0).then_some(&function.blocks[block].terminator);
                improve(run, ends_block, Aliases { function, module }, cx);
            }
        }
        function.blocks[block].insts = insts;
    }
}

fn improve(run: &mut [Inst], terminator: Option<&Terminator>, aliases: Aliases, cx: &mut Context) {
    if run.len() < 2 {
        return;
    }
    let core = cx.core();
    let duration = |insts: &[Inst]| {
        let mut pipeline = Pipeline::new(core);
        insts.iter().for_each(|inst| pipeline.issue(&inst.kind));
        terminator.inspect(|terminator| _ = pipeline.issue_terminator(terminator));
        pipeline.progress()
    };
    let scheduled = list_schedule(run, &dependences(run, aliases, cx), terminator, core);
    if duration(&scheduled) >= duration(run) {
        cx.decline(NO_BETTER);
    } else if cx.rewrite(REORDER) {
        run.copy_from_slice(&scheduled);
    }
}

/// For each instruction, the set of earlier ones that it must follow.
fn dependences(run: &[Inst], aliases: Aliases, cx: &Context) -> Vec<u64> {
    let is_careless = cx.fault(LOAD_THEN_STORE);
    let must_follow = |earlier: usize, later: usize| {
        let (a, b) = (&run[earlier].kind, &run[later].kind);
        let overlooked = is_careless
            && matches!((a, b), (Kind::Load { rd, .. }, Kind::Store { .. }) if !b.reads(*rd));
        !overlooked && depends(aliases, a, b, run[earlier + 1..later].iter().map(|inst| &inst.kind))
    };
    let mut sets: Vec<u64> = Vec::with_capacity(run.len());
    for later in 0..run.len() {
        // What follows from a nearer dependence need not be asked.
        let implied = |set: u64, earlier: usize| set >> earlier & 1 == 1;
        let add = |set, earlier| {
            if !implied(set, earlier) && must_follow(earlier, later) {
                set | sets[earlier] | 1 << earlier
            } else {
                set
            }
        };
        sets.push((0..later).rev().fold(0, add));
    }
    sets
}

fn list_schedule(
    run: &[Inst],
    dependences: &[u64],
    terminator: Option<&Terminator>,
    core: &Core,
) -> Vec<Inst> {
    let mut heights = vec![0u32; run.len()];
    for (index, inst) in run.iter().enumerate().rev() {
        let (op, leading) = machine_op(&inst.kind);
        let latency = u32::from(core.latency(op));
        let followers =
            (index + 1..run.len()).filter(|&later| dependences[later] >> index & 1 == 1);
        let through = |later: usize| {
            heights[later]
                + if inst.kind.def().is_some_and(|rd| run[later].kind.reads(rd)) {
                    latency
                } else {
                    0
                }
        };
        let mut at_end = latency;
        terminator.inspect(|terminator| {
            terminator.visit_sources(|reg| at_end += u32::from(inst.kind.def() == Some(reg)))
        });
        heights[index] = leading + followers.map(through).fold(at_end, u32::max);
    }
    let mut pipeline = Pipeline::new(core);
    let mut placed = 0u64;
    let mut next = || {
        let ready = (0..run.len())
            .filter(|&index| placed >> index & 1 == 0 && dependences[index] & !placed == 0);
        let best = ready.min_by_key(|&index| {
            (pipeline.earliest(&run[index].kind), std::cmp::Reverse(heights[index]))
        })?;
        placed |= 1 << best;
        pipeline.issue(&run[best].kind);
        Some(run[best])
    };
    std::iter::from_fn(&mut next).collect()
}
