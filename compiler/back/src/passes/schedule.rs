//! `schedule`: list scheduling within each block, for an in-order core.
//!
//! Of the instructions whose inputs have been placed, the one that can start soonest goes next,
//! and among those the one with the longest chain of latencies after it.

use std::cmp::Reverse;

use phasefuzz_isa::Core;

use super::dependences::{Dependences, Positions, dependences, is_barrier};
use super::timing::{Pipeline, Timed};
use super::{Context, Pass, Run};
use crate::analysis::{Aliases, ones};
use crate::ir::{Function, Inst, Kind, Module, Reg, Terminator};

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
const WINDOW: usize = Positions::BITS as usize;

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
    let (core, is_careless) = (cx.core(), cx.fault(LOAD_THEN_STORE));
    let dependences = dependences(run, aliases, |earlier, later| {
        is_careless && matches!((earlier, later), (Kind::Load { .. }, Kind::Store { .. }))
    });
    let is_chain = (1..run.len()).all(|at| dependences[at].earlier >> (at - 1) == 1);
    if is_chain {
        return cx.decline(NO_BETTER);
    }
    let timed: Vec<Timed> = run.iter().map(|inst| Timed::new(&inst.kind, core)).collect();
    let duration = |mut pipeline: Pipeline| {
        terminator.inspect(|terminator| _ = pipeline.issue_terminator(terminator));
        pipeline.progress()
    };
    let mut as_it_is = Pipeline::new(core);
    timed.iter().for_each(|inst| as_it_is.issue(inst));
    let (order, scheduled) = list_schedule(&timed, &dependences, terminator, core);
    if duration(scheduled) >= duration(as_it_is) {
        cx.decline(NO_BETTER);
    } else if cx.rewrite(REORDER) {
        let reordered: Vec<Inst> = order.iter().map(|&index| run[index]).collect();
        run.copy_from_slice(&reordered);
    }
}

/// For each instruction, the longest chain of latencies from its start to the end of the run.
fn heights(
    run: &[Timed],
    dependences: &[Dependences],
    terminator: Option<&Terminator>,
) -> Vec<u32> {
    let tested = terminator.map_or([Reg::ZERO; 2], |terminator| terminator.operands().sources);
    // Until an instruction's turn, the greatest height of those that follow it.
    let mut heights = vec![0; run.len()];
    for (index, inst) in run.iter().enumerate().rev() {
        let Dependences { earlier, readers } = dependences[index];
        let def = inst.operands.def;
        let tests = tested.iter().filter(|&&reg| reg == def && def != Reg::ZERO).count() as u32;
        let waiting = ones(readers).map(|reader| heights[reader]).fold(tests, u32::max);
        let height = inst.leading + heights[index].max(inst.latency + waiting);
        heights[index] = height;
        // The others are reached through these.
        let mut left = earlier;
        while let Some(nearest) = left.checked_ilog2().map(|at| at as usize) {
            heights[nearest] = heights[nearest].max(height);
            left &= !(dependences[nearest].earlier | 1 << nearest);
        }
    }
    heights
}

/// The new order, and the pipeline after it.
fn list_schedule<'a>(
    run: &[Timed],
    dependences: &[Dependences],
    terminator: Option<&Terminator>,
    core: &'a Core,
) -> (Vec<usize>, Pipeline<'a>) {
    let heights = heights(run, dependences, terminator);
    let mut pipeline = Pipeline::new(core);
    let mut order = Vec::with_capacity(run.len());
    let mut unplaced = Positions::MAX >> (WINDOW - run.len());
    loop {
        let is_ready = |index: usize| Positions::from(dependences[index].earlier & unplaced == 0);
        let ready = ones(unplaced).fold(0, |ready, index| ready | is_ready(index) << index);
        let urgency = |&index: &usize| (pipeline.earliest(&run[index]), Reverse(heights[index]));
        let Some(best) = ones(ready).min_by_key(urgency) else { return (order, pipeline) };
        unplaced &= !(1 << best);
        pipeline.issue(&run[best]);
        order.push(best);
    }
}
