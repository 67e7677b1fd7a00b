//! Keeps floats out of the integer registers, where a struct copy that is now in registers put them.

use phasefuzz_isa::Op;

use super::ROUND_TRIP;
use crate::analysis::{Value, View};
use crate::ir::{Edits, Kind, Point};
use crate::passes::Context;
use crate::passes::keep::Kept;

/// The instructions for one precision.
struct Moves {
    to_int: Op,
    to_float: Op,
    loads: [Op; 2],
    stores: [Op; 2],
}

const PRECISIONS: [Moves; 2] = [
    Moves {
        to_int: Op::FmvXD,
        to_float: Op::FmvDX,
        loads: [Op::Ld, Op::Fld],
        stores: [Op::Sd, Op::Fsd],
    },
    Moves {
        to_int: Op::FmvXW,
        to_float: Op::FmvWX,
        loads: [Op::Lw, Op::Flw],
        stores: [Op::Sw, Op::Fsw],
    },
];

pub(super) fn find(view: &View, cx: &mut Context) -> Edits {
    let function = view.function;
    let crosses = |op| PRECISIONS.iter().any(|moves| op == moves.to_int || op == moves.to_float);
    if !function.insts().any(|inst| matches!(inst.kind, Kind::Unary { op, .. } if crosses(op))) {
        return Edits::default();
    }
    let (mut edits, mut kept) = (Edits::default(), Kept::default());
    for (point, kind) in view.insts() {
        let operand = view.ssa.sources(point)[0];
        for moves in &PRECISIONS {
            match (*kind, float_behind(view, operand, moves)) {
                (Kind::Unary { op, rd, .. }, Some(float))
                    if op == moves.to_float && cx.rewrite(ROUND_TRIP) =>
                {
                    let rs = kept.reg_for(view, &mut edits, float, point);
                    edits.replace(point, [Kind::Copy { rd, rs }]);
                }
                (Kind::Store { op, address, access, .. }, Some(float))
                    if op == moves.stores[0] && cx.rewrite(ROUND_TRIP) =>
                {
                    let rs = kept.reg_for(view, &mut edits, float, point);
                    edits
                        .replace(point, [Kind::Store { op: moves.stores[1], rs, address, access }]);
                }
                (Kind::Unary { op, rd, .. }, None) if op == moves.to_float => {
                    if let Some((at, load)) =
                        float_load(view, operand, moves).filter(|_| cx.rewrite(ROUND_TRIP))
                    {
                        let rs = edits.spare(function, rd.class());
                        edits.insert(at, [load.into_reg(rs)]);
                        edits.replace(point, [Kind::Copy { rd, rs }]);
                    }
                }
                _ => {}
            }
        }
    }
    edits
}

/// The float whose bits `value` is.
fn float_behind(view: &View, value: Value, moves: &Moves) -> Option<Value> {
    let (point, &Kind::Unary { op, .. }) = view.definition(value)? else { return None };
    (op == moves.to_int).then(|| view.ssa.sources(point)[0])
}

/// The load that gives `value` and nothing else, as a load of a float. The old one is left to `dce`.
fn float_load(view: &View, value: Value, moves: &Moves) -> Option<(Point, Kind)> {
    let (point, &Kind::Load { op, rd, address, access }) = view.definition(value)? else {
        return None;
    };
    let is_private = view.ssa.uses(view.root(value)) == 1 && !access.volatile;
    (op == moves.loads[0] && is_private)
        .then_some((point, Kind::Load { op: moves.loads[1], rd, address, access }))
}
