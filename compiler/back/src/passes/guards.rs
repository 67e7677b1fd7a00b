//! `guards`: removes tests that known ranges, or earlier tests of the same values, have settled.

use phasefuzz_isa::Op;

use super::{Context, Pass, Run};
use crate::analysis::{Orderings, Range, Ranges, View};
use crate::ir::{Edits, Function, Kind, Module, Terminator};

pub(super) static PASS: Pass = Pass {
    name: "guards",
    summary: "removes tests that known ranges or earlier tests have settled",
    parameters: &[],
    rules: RULES,
    faults: FAULTS,
    run: Run::Function(run),
};

rules! {
    BRANCH = Rewrite("branch", "replaced a settled branch by a jump");
    COMPARISON = Rewrite("comparison", "replaced a settled comparison by its result");
    CASES = Rewrite("cases", "dropped the cases that a switch's selector cannot reach");
    UNSETTLED = Declined("unsettled", "the branch can go either way");
}

faults! { "guards":
    SIGNEDNESS = BRANCH("signedness", "settles an unsigned branch as if it were signed");
}

fn run(function: &mut Function, module: &Module, cx: &mut Context) {
    let view = View::new(function, module);
    let ranges = Ranges::new(&view);
    let mut edits = Edits::default();
    for (point, kind) in view.insts() {
        let [left, right] = view.ssa.sources(point);
        let (op, rd, orderings) = match *kind {
            Kind::Binary { op: op @ (Op::Slt | Op::Sltu), rd, .. } => {
                (op, rd, ranges.orderings(left, right, point.block))
            }
            Kind::Immediate { op: op @ (Op::Slti | Op::Sltiu), rd, imm, .. } => (
                op,
                rd,
                Orderings::between(ranges.at(left, point.block), Range::exactly(imm.into())),
            ),
            _ => continue,
        };
        let less = if matches!(op, Op::Slt | Op::Slti) { Op::Blt } else { Op::Bltu };
        if let Some(result) = orderings.decide(less).filter(|_| cx.rewrite(COMPARISON)) {
            edits.replace(point, [Kind::Const { rd, value: result.into() }]);
        }
    }
    for &block in view.cfg.reverse_postorder() {
        let [left, right] = view.ssa.sources(function.end_of(block));
        match function.blocks[block].terminator {
            Terminator::Branch { op, taken, otherwise, .. } => {
                let op = match op {
                    Op::Bltu if cx.fault(SIGNEDNESS) => Op::Blt,
                    Op::Bgeu if cx.fault(SIGNEDNESS) => Op::Bge,
                    _ => op,
                };
                match ranges.orderings(left, right, block).decide(op) {
                    Some(is_taken) if cx.rewrite(BRANCH) => edits.set_terminator(
                        block,
                        Terminator::Jump(if is_taken { taken } else { otherwise }),
                    ),
                    Some(_) => {}
                    None => cx.decline(UNSETTLED),
                }
            }
            Terminator::Switch { selector, ref cases, default } => {
                let range = ranges.at(left, block);
                let possible: Vec<_> = cases
                    .iter()
                    .copied()
                    .filter(|case| Range::exactly(case.value).is_within(range))
                    .collect();
                if possible.len() < cases.len() && cx.rewrite(CASES) {
                    edits.set_terminator(
                        block,
                        Terminator::Switch { selector, cases: possible, default },
                    );
                }
            }
            _ => {}
        }
    }
    edits.apply(function);
}
