//! Moves a loop's last test from a counter that nothing else reads to one that is needed anyway.

use phasefuzz_isa::Op;

use super::{CountedLoop, DOWNWARD, MAY_WRAP, REPLACE_TEST};
use crate::analysis::{Linear, Range, Value};
use crate::ir::{Edits, Kind, Terminator};
use crate::passes::Context;

/// Scaling a difference of such values by a step cannot wrap.
const SMALL: Range = Range { min: -(1 << 40), max: 1 << 40, ones: u64::MAX };
const MAX_STEP: u64 = 1 << 20;

/// The loop goes round again if `op` branches on `index + offset` and `bound`, in that order unless swapped.
struct Test {
    op: Op,
    is_swapped: bool,
    tested: Value,
    index: Value,
    offset: i64,
    bound: Value,
}

pub(super) fn run(it: &CountedLoop, edits: &mut Edits, cx: &mut Context) -> Option<()> {
    let (view, induction, header) = (it.view, &it.induction, it.the_loop.header);
    let end = view.function.end_of(induction.latch);
    let Terminator::Branch { op, taken, otherwise, .. } =
        view.function.blocks[end.block].terminator
    else {
        return None;
    };
    let (op, leave) = if taken == header { (op, otherwise) } else { (op.negated_branch()?, taken) };
    let [left, right] = view.ssa.sources(end);
    let is_swapped = induction.as_counter(left).is_none();
    let (tested, bound) = if is_swapped { (right, left) } else { (left, right) };
    let (index, offset) = induction.as_counter(tested)?;
    let test = Test { op, is_swapped, tested, index, offset, bound };

    let limit = induction.form(bound).filter(|form| form.counters().next().is_none())?;
    let index_step = induction.counter(index)?.step.as_number()?;
    let uses_of = |counter| -> u32 {
        let reads = it
            .varying
            .iter()
            .filter(|varying| varying.form.counters().any(|other| other == counter));
        reads.map(|varying| varying.real_uses).sum()
    };
    (uses_of(index) == 1).then_some(())?;
    let others =
        induction.counters.iter().filter(|&&(merge, _)| merge != index && uses_of(merge) > 0);
    let others: Vec<_> = others
        .filter_map(|(merge, counter)| {
            let step = counter
                .step
                .as_number()
                .filter(|step| (1..MAX_STEP).contains(&step.unsigned_abs()))?;
            (step.checked_rem(index_step)? == 0).then(|| (*merge, step, step / index_step))
        })
        .collect();
    let Some((op, (pointer, step, scale))) =
        others.iter().find_map(|&other| Some((test.moved_to(it, other.0)?, other)))
    else {
        others.first().inspect(|_| cx.decline(MAY_WRAP));
        return None;
    };
    cx.rewrite(REPLACE_TEST).then_some(())?;

    // By the end of a trip, the pointer has taken its step.
    let remaining = limit.plus(&Linear::counter(index), -1).plus(&Linear::number(offset), -1);
    let last = Linear::counter(pointer).plus(&Linear::number(step), 1).plus(&remaining, scale);
    let (mut rs1, mut rs2) = (view.ssa.reg(pointer), it.compute(&last, edits, cx));
    if is_swapped != (scale < 0 && !cx.fault(DOWNWARD)) {
        (rs1, rs2) = (rs2, rs1);
    }
    edits.set_terminator(
        end.block,
        Terminator::Branch { op, rs1, rs2, taken: header, otherwise: leave },
    );
    Some(())
}

impl Test {
    /// The branch that decides the same on `pointer` and its bound, if neither can wrap.
    fn moved_to(&self, it: &CountedLoop, pointer: Value) -> Option<Op> {
        let (view, latch) = (it.view, it.induction.latch);
        let ranges = [self.tested, self.bound].map(|value| it.ranges.at(value, latch));
        let are_small = ranges.iter().all(|range| range.is_within(SMALL));
        // An address that every trip accesses is far from either end of the integers.
        let is_address = view.function.walk(&it.the_loop.blocks).any(|(point, _)| {
            let base = view.base(point).and_then(|base| it.induction.as_counter(base));
            base.is_some_and(|(merge, offset)| merge == pointer && offset.unsigned_abs() < MAX_STEP)
                && view.dominators.dominates(point.block, latch)
        });
        let are_positive = ranges.iter().all(|range| range.min >= 0);
        match self.op {
            Op::Beq | Op::Bne if are_small => Some(self.op),
            Op::Blt | Op::Bge if are_small && is_address => Some(self.op),
            Op::Bltu if are_small && is_address && are_positive => Some(Op::Blt),
            Op::Bgeu if are_small && is_address && are_positive => Some(Op::Bge),
            // With no other way out, memory would run out before a distance that wraps is covered.
            _ => (self.ends_on_equal(it)? && (are_small || is_address && is_only_way_out(it)))
                .then_some(Op::Bne),
        }
    }

    /// Whether the loop ends exactly when the tested value equals the bound.
    fn ends_on_equal(&self, it: &CountedLoop) -> Option<bool> {
        let counter = it.induction.counter(self.index)?;
        let step = if self.is_swapped { -1 } else { 1 };
        let [left, right] =
            if self.is_swapped { [self.bound, counter.start] } else { [counter.start, self.bound] };
        let starts_before =
            it.ranges.orderings(left, right, it.induction.entry).decide(self.op) == Some(true);
        let approaches = matches!(self.op, Op::Blt | Op::Bltu)
            && counter.step.as_number()? == step
            && self.offset == step;
        Some(self.op == Op::Bne || approaches && starts_before)
    }
}

fn is_only_way_out(it: &CountedLoop) -> bool {
    it.exit_count == 1
        && !it
            .view
            .function
            .walk(&it.the_loop.blocks)
            .any(|(_, kind)| matches!(kind, Kind::Call(_)))
}
