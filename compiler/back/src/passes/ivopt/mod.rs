//! `ivopt`: steps pointers through loops in place of scaling an index, and then tests a pointer in
//! place of an index that is left with nothing else to do.

mod exit;
mod step;

use std::cell::LazyCell;

use cranelift_entity::SecondaryMap;
use phasefuzz_isa::Op;

use super::blocks::add_preheaders;
use super::{Context, Pass, Run};
use crate::analysis::{Frequencies, Induction, Linear, Loop, Loops, Ranges, Term, Value, View};
use crate::ir::{Class, Edits, Function, Kind, Module, Point, Reg};

pub(super) static PASS: Pass = Pass {
    name: "ivopt",
    summary: "steps pointers through loops in place of scaling an index",
    parameters: &[],
    rules: RULES,
    faults: FAULTS,
    run: Run::Function(run),
};

rules! {
    STEP = Rewrite("step", "gave a linear function of a counter a register that steps with it");
    REPLACE_TEST = Rewrite("replace-test", "ended a loop by another counter, so that its own is dead");
    DOES_NOT_PAY = Declined("does-not-pay", "stepping would cost as much as computing");
    MAY_WRAP = Declined("may-wrap", "the other counter's bound might wrap");
}

faults! { "ivopt":
    DOWNWARD = REPLACE_TEST("downward", "keeps the sense of a test that moves to a counter going the other way");
    START = STEP("start", "takes every counter with a constant start to start at zero");
}

/// Deeper nests have their innermost levels done, which bounds the number of analyses.
const MAX_LEVELS: usize = 4;

fn run(function: &mut Function, module: &Module, cx: &mut Context) {
    if !function.can_grow_frame() || !add_preheaders(function) {
        return;
    }
    // What an inner loop starts its pointers from is often linear in the loop around it.
    let mut stages = (0..MAX_LEVELS).flat_map(|level| [(level, Stage::Step), (level, Stage::Exit)]);
    while let Some(edits) = next_edits(&View::new(function, module), &mut stages, cx) {
        edits.apply(function);
    }
}

#[derive(Clone, Copy)]
enum Stage {
    Step,
    Exit,
}

/// Runs stages on one set of analyses, until one has something to change. Each stage is for the
/// loops that have a given number of levels inside them.
fn next_edits(
    view: &View,
    stages: impl Iterator<Item = (usize, Stage)>,
    cx: &mut Context,
) -> Option<Edits> {
    let loops = &Loops::new(&view.cfg, &view.dominators);
    let mut levels: SecondaryMap<_, usize> = SecondaryMap::new();
    for (id, the_loop) in loops.iter() {
        if let Some(parent) = the_loop.parent {
            levels[parent] = levels[parent].max(levels[id] + 1);
        }
    }
    let ranges = LazyCell::new(|| Ranges::new(view));
    let frequencies = &Frequencies::new(&view.cfg, loops);
    for (level, stage) in stages {
        let mut edits = Edits::default();
        for (id, the_loop) in loops.iter().filter(|&(id, _)| levels[id] == level) {
            // What is added to the latch has to run once for each trip, so the latch may be in no
            // inner cycle. One with two entries is not among `loops`.
            let ends_trip = |&next: &_| next == the_loop.header || !loops.contains(id, next);
            let Some(induction) = Induction::new(view, &ranges, loops, id)
                .filter(|it| view.cfg.successors(it.latch).iter().all(ends_trip))
            else {
                continue;
            };
            let exit_count = loops.exits(&view.cfg, id).count();
            let counted =
                CountedLoop::new(view, &ranges, frequencies, the_loop, exit_count, induction);
            match stage {
                Stage::Step => step::run(&counted, &mut edits, cx),
                Stage::Exit => _ = exit::run(&counted, &mut edits, cx),
            }
        }
        if !edits.is_empty() {
            return Some(edits);
        }
    }
    None
}

/// A value that the loop computes from its counters, or a counter itself.
struct Varying {
    value: Value,
    form: Linear,
    /// `None` for a counter's merge.
    point: Option<Point>,
    /// How many reads of it do more than compute another such value.
    real_uses: u32,
}

struct CountedLoop<'a> {
    view: &'a View<'a>,
    ranges: &'a Ranges<'a>,
    frequencies: &'a Frequencies,
    the_loop: &'a Loop,
    exit_count: usize,
    induction: Induction<'a>,
    varying: Vec<Varying>,
}

impl<'a> CountedLoop<'a> {
    fn new(
        view: &'a View,
        ranges: &'a Ranges,
        frequencies: &'a Frequencies,
        the_loop: &'a Loop,
        exit_count: usize,
        induction: Induction<'a>,
    ) -> Self {
        let merges = induction.counters.iter().map(|&(merge, _)| (merge, None));
        let results = view
            .function
            .walk(&the_loop.blocks)
            .map(|(point, _)| (view.ssa.def(point), Some(point)));
        let varying = merges.chain(results).filter_map(|(value, point)| {
            let form = induction.form(value).filter(|form| form.counters().next().is_some())?;
            Some(Varying { value, form, point, real_uses: view.ssa.uses(value) })
        });
        let mut varying: Vec<Varying> = varying.collect();
        varying.sort_unstable_by_key(|it| it.value);
        let operands =
            varying.iter().filter_map(|it| it.point).flat_map(|point| view.ssa.sources(point));
        for operand in operands
            .chain(induction.counters.iter().map(|(_, counter)| counter.next))
            .collect::<Vec<_>>()
        {
            if let Ok(position) = varying.binary_search_by_key(&operand, |it| it.value) {
                varying[position].real_uses -= 1;
            }
        }
        CountedLoop { view, ranges, frequencies, the_loop, exit_count, induction, varying }
    }

    /// Computes `form` before the loop, where each counter has its first value.
    fn compute(&self, form: &Linear, edits: &mut Edits, cx: &Context) -> Reg {
        let View { function, ssa, .. } = self.view;
        let mut emit = |make: &dyn Fn(Reg) -> Kind| {
            let rd = edits.spare(function, Class::Int);
            edits.insert(function.end_of(self.induction.entry), [make(rd)]);
            rd
        };
        let known = form.terms().iter().fold(Linear::default(), |sum, &(term, factor)| {
            let start = term
                .counter
                .and_then(|merge| self.view.constant(self.induction.counter(merge)?.start));
            match start.map(|start| if cx.fault(START) { 0 } else { start }) {
                Some(start) => {
                    sum.plus(&Linear::term(Term { counter: None, ..term }, factor), start)
                }
                None => sum.plus(&Linear::term(term, factor), 1),
            }
        });
        let mut sum = None;
        for &(term, factor) in known.terms().iter().rev() {
            let regs = term.counter.into_iter().chain(term.invariant).map(|value| ssa.reg(value));
            let product = regs.reduce(|a, b| emit(&|rd| Kind::binary(Op::Mul, rd, a, b)));
            let (op, size) = if sum.is_some() && factor < 0 {
                (Op::Sub, factor.wrapping_neg())
            } else {
                (Op::Add, factor)
            };
            let scaled = match product {
                Some(rs) if size == 1 => rs,
                Some(rs) if (size as u64).is_power_of_two() => {
                    emit(&|rd| Kind::immediate(Op::Slli, rd, rs, size.trailing_zeros() as i32))
                }
                _ => {
                    let constant = emit(&|rd| Kind::Const { rd, value: size });
                    product
                        .map_or(constant, |rs| emit(&|rd| Kind::binary(Op::Mul, rd, rs, constant)))
                }
            };
            sum = Some(sum.map_or(scaled, |rs1| emit(&|rd| Kind::binary(op, rd, rs1, scaled))));
        }
        // Always a register of its own, which the loop may write and nothing else does.
        emit(&|rd| Kind::Copy { rd, rs: sum.unwrap_or(Reg::ZERO) })
    }
}
