//! `unroll`: unrolls innermost loops whose number of trips is known.
//!
//! A short loop goes altogether. A longer one is repeated two or four times with one test, if that
//! divides its trips.

mod evaluate;

use cranelift_entity::{EntityRef, SecondaryMap};
use phasefuzz_isa::{Op, eval};

use super::blocks::{MAX_GROWN_SIZE, NewBlocks, remove_unreachable};
use super::{Context, Parameter, Pass, Run};
use crate::analysis::{Cfg, Induction, Loop, LoopId, Loops, Ranges, Value, View};
use crate::ir::{BlockId, Function, Module, Terminator};

pub(super) static PASS: Pass = Pass {
    name: "unroll",
    summary: "unrolls small counted loops",
    parameters: &[SIZE],
    rules: RULES,
    faults: FAULTS,
    run: Run::Function(run),
};

const SIZE: Parameter = Parameter {
    name: "size",
    summary: "the most instructions that an unrolled loop may have",
    default: 64,
    max: 1000,
};

rules! {
    WHOLE = Rewrite("whole", "replaced a loop by a copy of its body for each trip");
    EVALUATE = Rewrite("evaluate", "replaced a loop that only computes with constants by its results");
    PARTLY = Rewrite("partly", "repeated a loop's body between two tests");
    TRIPS_UNKNOWN = Declined("trips-unknown", "the number of trips is not a constant");
    TOO_LARGE = Declined("too-large", "the unrolled loop would be larger than `size`");
}

faults! { "unroll":
    REMAINDER = PARTLY("remainder", "unrolls by four where only two divides the trips");
}

/// Counters stay well clear of wrapping within this.
const SMALL: i64 = 1 << 40;

/// A test that each trip makes, and that leaves the loop when it is made for the `count`th time.
struct CountedExit {
    block: BlockId,
    stay: BlockId,
    leave: BlockId,
    count: usize,
}

fn run(function: &mut Function, module: &Module, cx: &mut Context) {
    let cfg = Cfg::new(function);
    if !cfg.has_cycle() {
        return;
    }
    let view = View::with_cfg(function, module, cfg);
    let loops = Loops::new(&view.cfg, &view.dominators);
    let mut ranges = None;
    let innermost = loops.iter().filter(|&(id, _)| loops.is_innermost(id));
    let findings = innermost.map(|(id, _)| {
        let ranges = ranges.get_or_insert_with(|| Ranges::new(&view));
        (id, evaluate::evaluate(&view, &loops, id), counted_exit(&view, ranges, &loops, id))
    });
    let findings: Vec<_> = findings.collect();

    let mut room = MAX_GROWN_SIZE.saturating_sub(function.size());
    let mut new = NewBlocks::default();
    for (id, result, exit) in findings {
        if let Some(result) = result.filter(|_| cx.rewrite(EVALUATE)) {
            function.blocks[loops[id].header] = result;
            continue;
        }
        let Some(exit) = exit else {
            cx.decline(TRIPS_UNKNOWN);
            continue;
        };
        let size: usize =
            loops[id].blocks.iter().map(|&block| function.blocks[block].insts.len() + 1).sum();
        let most = room.min(cx.argument(&SIZE) as usize) / size;
        let divides =
            |&copies: &usize| exit.count % if cx.fault(REMAINDER) { 2 } else { copies } == 0;
        let Some(copies) =
            [exit.count, 4, 2].into_iter().filter(divides).find(|&copies| copies <= most)
        else {
            cx.decline(TOO_LARGE);
            continue;
        };
        if cx.rewrite(if copies == exit.count { WHOLE } else { PARTLY }) {
            repeat(function, &loops[id], &exit, copies, &mut new);
            room -= copies * size;
        }
    }
    new.place(function);
    remove_unreachable(function);
}

fn counted_exit(view: &View, ranges: &Ranges, loops: &Loops, id: LoopId) -> Option<CountedExit> {
    let induction = Induction::new(view, ranges, loops, id)?;
    // An operand as its first value and its step.
    let sequence = |value: Value| {
        let Some((merge, offset)) = induction.as_counter(value) else {
            return Some((view.constant(value)?, 0));
        };
        let counter = induction.counter(merge)?;
        Some((view.constant(counter.start)?.checked_add(offset)?, counter.step.as_number()?))
    };
    loops
        .exits(&view.cfg, id)
        .filter(|&(from, _)| view.dominators.dominates(from, induction.latch))
        .find_map(|(block, leave)| {
            let Terminator::Branch { op, taken, otherwise, .. } =
                view.function.blocks[block].terminator
            else {
                return None;
            };
            let (stays_if, stay) =
                if taken == leave { (op.negated_branch()?, otherwise) } else { (op, taken) };
            let [left, right] = view.ssa.sources(view.function.end_of(block));
            Some(CountedExit {
                block,
                stay,
                leave,
                count: count_tests(stays_if, sequence(left)?, sequence(right)?)?,
            })
        })
}

/// How many times two sequences are compared, up to the first time that `stays_if` does not branch.
fn count_tests(
    stays_if: Op,
    (left, left_step): (i64, i64),
    (right, right_step): (i64, i64),
) -> Option<usize> {
    let lowest = if matches!(stays_if, Op::Bltu | Op::Bgeu) { 0 } else { -SMALL };
    let at = |first: i64, step: i64, trip: i64| {
        step.checked_mul(trip)?.checked_add(first).filter(|value| (lowest..SMALL).contains(value))
    };
    let stays = |trip| {
        eval::branch(
            stays_if,
            at(left, left_step, trip)? as u64,
            at(right, right_step, trip)? as u64,
        )
    };
    if !stays(0)? {
        return Some(1);
    }
    // The outcome changes only where the sequences meet, so it is enough to look there.
    let meet = (right - left).checked_div(left_step.checked_sub(right_step)?)?;
    let last = (meet.max(1)..=meet + 1).find(|&trip| stays(trip) == Some(false))?;
    stays(last - 1)?.then_some(last as usize + 1)
}

/// Chains `copies` of the loop, the original first. Only the last keeps the test, if any does.
fn repeat(
    function: &mut Function,
    the_loop: &Loop,
    exit: &CountedExit,
    copies: usize,
    new: &mut NewBlocks,
) {
    let mut members = the_loop.blocks.clone();
    members.sort_unstable();
    let mut positions = SecondaryMap::new();
    members.iter().enumerate().for_each(|(position, &block)| positions[block] = Some(position));
    let first_new = function.blocks.len();
    let in_copy = |copy: usize, block: BlockId| match (copy % copies, positions[block]) {
        (0, _) | (_, None) => block,
        (copy, Some(position)) => BlockId::new(first_new + (copy - 1) * members.len() + position),
    };
    for copy in (1..copies).chain([0]) {
        for &member in &members {
            let mut block = function.blocks[member].clone();
            if member == exit.block && copy + 1 < copies {
                block.terminator = Terminator::Jump(exit.stay);
            } else if member == exit.block && copies == exit.count {
                block.terminator = Terminator::Jump(exit.leave);
            }
            block.terminator.visit_successors_mut(|target| {
                *target = in_copy(copy + usize::from(*target == the_loop.header), *target)
            });
            if copy == 0 {
                function.blocks[member] = block;
            } else {
                new.add_after(function, members[members.len() - 1], block);
            }
        }
    }
}
