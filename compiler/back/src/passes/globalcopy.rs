//! `globalcopy`: across blocks, reads the source of a copy in place of its destination, wherever
//! the definition that reached the copy still reaches the read.

use super::{Context, Pass, Run};
use crate::analysis::{Source, Value, View};
use crate::ir::{Edits, Function, Kind, Module, Point, Reg};

pub(super) static PASS: Pass = Pass {
    name: "globalcopy",
    summary: "propagates copies across blocks, by reaching definitions",
    parameters: &[],
    rules: RULES,
    faults: FAULTS,
    run: Run::Function(run),
};

rules! {
    READ_SOURCE = Rewrite("read-source", "read a move's source in place of its destination");
    REDUNDANT = Rewrite("redundant", "deleted a move of a value that its destination already held");
    SOURCE_WRITTEN = Declined("source-written", "the move's source may have been written since");
}

faults! { "globalcopy":
    LOOP_CARRIED = READ_SOURCE("loop-carried", "overlooks a write to a copy's source that comes round a loop");
}

/// How many copies of copies to look back through for one that is still held.
const MAX_HOPS: usize = 8;

fn run(function: &mut Function, module: &Module, cx: &mut Context) {
    let view = View::new(function, module);
    let mut edits = Edits::default();
    let mut rewritten = Vec::new();
    for (point, &original) in view.insts() {
        let mut kind = original;
        let reads_copy = view.ssa.sources(point).iter().any(|&value| view.root(value) != value);
        if reads_copy {
            kind.visit_sources_mut(propagate(&view, point, cx));
        }
        if let Kind::Copy { rd, .. } = original
            && is_redundant(&view, rd, point)
            && cx.rewrite(REDUNDANT)
        {
            edits.remove(point);
        } else if reads_copy {
            rewritten.push((point, kind));
        }
    }
    for &block in view.cfg.reverse_postorder() {
        let mut terminator = function.blocks[block].terminator.clone();
        terminator.visit_sources_mut(propagate(&view, function.end_of(block), cx));
        edits.set_terminator(block, terminator);
    }
    rewritten.into_iter().for_each(|(point, kind)| function[point] = kind);
    edits.apply(function);
}

fn is_redundant(view: &View, rd: Reg, point: Point) -> bool {
    view.root(view.ssa.value_in(rd, point)) == view.root(view.ssa.def(point))
}

/// Rewrites the source operands of the instruction at `point`, in order.
fn propagate<'a>(view: &'a View, point: Point, cx: &'a mut Context) -> impl FnMut(&mut Reg) + 'a {
    let mut values = view.ssa.sources(point).into_iter();
    move |reg| {
        let Some(value) = values.next().filter(|&value| view.root(value) != value) else { return };
        // Reading a physical register for a virtual one would only tie the allocator's hands.
        let suits = |other: &Reg| other.is_virtual() || !reg.is_virtual() || *other == Reg::ZERO;
        let holder = |earlier| {
            view.ssa.holder(earlier, point).or_else(|| overlooked(view, earlier, point, cx))
        };
        let held = |earlier| holder(earlier).filter(suits);
        match held(view.root(value)).or_else(|| copied_from(view, value).filter_map(held).last()) {
            Some(source) if source != *reg && cx.rewrite(READ_SOURCE) => *reg = source,
            Some(_) => {}
            None => cx.decline(SOURCE_WRITTEN),
        }
    }
}

/// The source of the copy that made `value`, the source of that, and so on.
fn copied_from<'a>(view: &'a View, value: Value) -> impl Iterator<Item = Value> + 'a {
    let source = |&value: &Value| match view.ssa.source(value) {
        Source::Inst(point) if matches!(view.function[point], Kind::Copy { .. }) => {
            Some(view.ssa.sources(point)[0])
        }
        _ => None,
    };
    std::iter::successors(source(&value), source).take(MAX_HOPS)
}

/// Under the planted fault, a register that held `value` on entry to a loop is taken to hold it still.
fn overlooked(view: &View, value: Value, point: Point, cx: &Context) -> Option<Reg> {
    let reg = cx.fault(LOOP_CARRIED).then(|| view.ssa.reg(value))?;
    let now = view.ssa.value_in(reg, point);
    (view.ssa.inputs(&view.cfg, now).contains(&value) && view.cfg.closes_cycle(view.home(now)))
        .then_some(reg)
}
