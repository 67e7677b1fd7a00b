//! `dce`: deletes instructions whose result is dead, until none is left.
//!
//! A dead instruction keeps nothing alive, so one solution finds whole chains, and cycles such as
//! a counter that only counts.

use super::{Context, Pass, Run};
use crate::analysis::dataflow::{Direction, solve};
use crate::analysis::{Cfg, LiveRegs};
use crate::ir::{BlockId, Edits, Function, Kind, Module, Point};

pub(super) static PASS: Pass = Pass {
    name: "dce",
    summary: "deletes instructions whose result is dead",
    parameters: &[],
    rules: RULES,
    faults: FAULTS,
    run: Run::Function(run),
};

rules! {
    DEAD = Rewrite("dead", "deleted an instruction whose result is never needed");
}

faults! { "dce":
    STORES = DEAD("stores", "deletes stores, as they have no result");
    LAST_ARGUMENT = DEAD("last-argument", "forgets that a call reads `a7`");
}

fn run(function: &mut Function, _: &Module, cx: &mut Context) {
    let cfg = Cfg::new(function);
    let forgets_argument = cx.fault(LAST_ARGUMENT);
    // The last visit to a block sees the final solution, so what it finds dead is dead.
    let mut dead_in = vec![Vec::new(); function.blocks.len()];
    solve(&cfg, Direction::Backward, LiveRegs::default(), |block, live_in| {
        let mut live = LiveRegs::default();
        cfg.successors(block).iter().for_each(|&next| live.union_with(&live_in[next]));
        let dead = &mut dead_in[block.as_u32() as usize];
        dead.clear();
        walk_back(function, block, &mut live, forgets_argument, dead);
        live
    });

    let mut dead = dead_in.concat();
    if cx.fault(STORES) {
        let points = function.blocks.keys().flat_map(|block| function.points(block));
        dead.extend(points.filter(|&point| matches!(function[point], Kind::Store { .. })));
    }
    // Loads go first: if fuel ends between, none may be left with its address deleted.
    let mut edits = Edits::default();
    for loads in [true, false] {
        for &point in
            dead.iter().filter(|&&point| matches!(function[point], Kind::Load { .. }) == loads)
        {
            if cx.rewrite(DEAD) {
                edits.remove(point);
            }
        }
    }
    edits.apply(function);
}

fn walk_back(
    function: &Function,
    block: BlockId,
    live: &mut LiveRegs,
    forgets_argument: bool,
    dead: &mut Vec<Point>,
) {
    live.step_over_terminator(function, &function.blocks[block].terminator);
    for (index, inst) in function.blocks[block].insts.iter().enumerate().rev() {
        match inst.kind {
            Kind::Call(mut call) if forgets_argument => {
                call.signature.arguments.ints = call.signature.arguments.ints.min(7);
                live.step_over(&Kind::Call(call));
            }
            ref kind if kind.has_effect() || kind.def().is_some_and(|rd| live.contains(rd)) => {
                live.step_over(kind)
            }
            _ => dead.push(Point { block, index }),
        }
    }
}
