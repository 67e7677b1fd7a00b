//! `licm`: hoists what a loop computes alike on every trip, and keeps in a register the memory
//! that only the loop itself changes.

mod hoist;
mod promote;

use super::blocks::{add_preheaders, preheader};
use super::{Context, Pass, Run};
use crate::analysis::{LoopId, Loops, View};
use crate::ir::{BlockId, Function, Kind, Module, Point};

pub(super) static PASS: Pass = Pass {
    name: "licm",
    summary: "hoists invariant code out of loops",
    parameters: &[],
    rules: RULES,
    faults: FAULTS,
    run: Run::Function(run),
};

rules! {
    HOIST = Rewrite("hoist", "moved an invariant instruction out of a loop");
    HOIST_LOAD = Rewrite("hoist-load", "moved a load of memory that a loop does not change out of it");
    HOIST_ADDRESS = Rewrite("hoist-address", "took the address of a global once, before a loop");
    PROMOTE = Rewrite("promote", "loaded a place before a loop and stored it after");
    MEMORY_CHANGED = Declined("memory-changed", "the loop may change what is loaded");
    MAY_TRAP = Declined("may-trap", "the loop may not have made the load at all");
    RARELY_RUN = Declined("rarely-run", "the instruction runs less often than the loop is entered");
}

faults! { "licm":
    CALLS = HOIST_LOAD("calls", "hoists a load over a call that may change it");
    SECOND_EXIT = PROMOTE("second-exit", "stores a promoted place back only on a loop's first exit");
}

/// A loop with more loads, stores and calls keeps them all, so that large ones take linear time.
const MAX_ACCESSES: usize = 160;

fn run(function: &mut Function, module: &Module, cx: &mut Context) {
    if !function.can_grow_frame() || !add_preheaders(function) {
        return;
    }
    let mut view = View::new(function, module);
    let promotions = promote::find(&view, cx);
    let has_promoted = promotions.is_some();
    if let Some(promotions) = promotions {
        promotions.apply(function);
        view = View::new(function, module);
    }
    let hoists = hoist::find(&view, cx);
    if hoists.is_empty() && !has_promoted {
        return;
    }
    hoists.apply(function);
    // Hoisting has made more addresses invariant.
    if let Some(promotions) = promote::find(&View::new(function, module), cx) {
        promotions.apply(function);
    }
}

/// What both halves of the pass ask about a loop.
struct Summary {
    preheader: BlockId,
    /// The loads, stores and calls, unless there are too many.
    accesses: Option<Vec<Point>>,
    /// The lowest block that the first trip is sure to get to, if it is sure to get anywhere.
    sure_to_reach: Option<BlockId>,
}

impl Summary {
    fn new(view: &View, loops: &Loops, id: LoopId) -> Option<Summary> {
        let the_loop = &loops[id];
        let insts = || view.function.walk(&the_loop.blocks);
        let accesses = insts().filter(|(_, kind)| {
            matches!(kind, Kind::Load { .. } | Kind::Store { .. } | Kind::Call(_))
        });
        let accesses: Vec<Point> = accesses.map(|(point, _)| point).collect();
        let may_exit = insts().any(|(_, kind)| matches!(kind, Kind::Call(call) if view.aliases.module.effects_of(call).observable));
        let ends = loops
            .exits(&view.cfg, id)
            .map(|(from, _)| from)
            .chain(the_loop.latches.iter().copied());
        Some(Summary {
            preheader: preheader(view.function, &view.cfg, the_loop)?,
            accesses: (accesses.len() <= MAX_ACCESSES).then_some(accesses),
            sure_to_reach: ends.reduce(|a, b| view.dominators.common(a, b)).filter(|_| !may_exit),
        })
    }

    /// Whether `block` runs if the loop is entered.
    fn always_runs(&self, view: &View, block: BlockId) -> bool {
        self.sure_to_reach.is_some_and(|lowest| view.dominators.dominates(block, lowest))
    }
}
