//! `coalesce`: computes a value straight into the destination of the move that follows.

use super::{Context, Pass, Run};
use crate::analysis::{Cfg, Liveness};
use crate::ir::{Edits, Function, Inst, Kind, Module, Point, Reg, RegSet};

pub(super) static PASS: Pass = Pass {
    name: "coalesce",
    summary: "computes straight into the destination of a following move",
    parameters: &[],
    rules: RULES,
    faults: FAULTS,
    run: Run::Function(run),
};

rules! {
    COMPUTE_IN_PLACE = Rewrite("compute-in-place", "gave an instruction the destination of a move, and deleted the move");
    SOURCE_LIVE = Declined("source-live", "the move's source is read later");
    DESTINATION_BUSY = Declined("destination-busy", "the move's destination is in use in between");
}

faults! { "coalesce":
    READ_BETWEEN = COMPUTE_IN_PLACE("read-between", "overlooks a read of the destination between the instruction and the move");
}

/// How far back from a move to look, which keeps long blocks linear.
const WINDOW: usize = 32;

fn run(function: &mut Function, _: &Module, cx: &mut Context) {
    let cfg = Cfg::new(function);
    let liveness = Liveness::new(function, &cfg);
    let mut edits = Edits::default();
    for &block in cfg.reverse_postorder() {
        let mut live = liveness.before_terminator(function, &cfg, block);
        let insts = &mut function.blocks[block].insts;
        for index in (0..insts.len()).rev() {
            if let Kind::Copy { rd, rs } = insts[index].kind
                && !RegSet::RESERVED.contains(rd)
            {
                if live.contains(rs) {
                    cx.decline(SOURCE_LIVE);
                } else if compute_into(&mut insts[index.saturating_sub(WINDOW)..index], rd, rs, cx)
                {
                    // Walking on as if it moved `rd` to itself keeps `live` true.
                    insts[index].kind = Kind::Copy { rd, rs: rd };
                    edits.remove(Point { block, index });
                }
            }
            live.step_over(&insts[index].kind);
        }
    }
    edits.apply(function);
}

/// Renames `source` to `destination` from its last definition in `before` onwards.
fn compute_into(before: &mut [Inst], destination: Reg, source: Reg, cx: &mut Context) -> bool {
    let Some(start) = before.iter().rposition(|inst| inst.kind.writes(source)) else {
        return false;
    };
    let (definition, between) = before[start..].split_at_mut(1);
    let Some(rd) = definition[0].kind.def_mut() else { return false };
    let is_in_the_way = |Inst { kind, .. }: &Inst| {
        kind.writes(destination)
            || kind.arguments().contains(source)
            || kind.reads(destination) && !cx.fault(READ_BETWEEN)
    };
    if between.iter().any(is_in_the_way) {
        cx.decline(DESTINATION_BUSY);
        return false;
    }
    if !cx.rewrite(COMPUTE_IN_PLACE) {
        return false;
    }
    *rd = destination;
    for inst in between {
        inst.kind.visit_sources_mut(|reg| *reg = if *reg == source { destination } else { *reg });
    }
    true
}
