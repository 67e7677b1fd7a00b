//! `mem2reg`: turns frame slots, and each def-use web of a register, into virtual registers.
//!
//! Afterwards physical registers only carry values into and out of calls and the function itself,
//! and most virtual registers have one definition, which is what the other passes do best with.

use cranelift_entity::{EntityRef, SecondaryMap};

use super::promote::{Candidate, candidates, move_into_registers};
use super::{Context, Pass, Run};
use crate::analysis::{Partition, Source, Value, View};
use crate::ir::{BlockId, Edits, Function, Kind, Module, Point, Reg, RegSet};

pub(super) static PASS: Pass = Pass {
    name: "mem2reg",
    summary: "turns frame slots, and each def-use web of a register, into virtual registers",
    parameters: &[],
    rules: RULES,
    faults: FAULTS,
    run: Run::Function(run),
};

rules! {
    SLOT = Rewrite("slot", "moved a slot into a virtual register");
    WEB = Rewrite("web", "gave a web of definitions and uses a virtual register of its own");
    ADDRESS_TAKEN = Declined("address-taken", "the slot's address escapes");
    NOT_SCALAR = Declined("not-scalar", "the slot is volatile, or is accessed in pieces");
}

faults! { "mem2reg":
    THIRD_INPUT = WEB("third-input", "joins only the first two definitions that meet at a block");
}

fn run(function: &mut Function, module: &Module, cx: &mut Context) {
    if function.can_grow_frame() {
        promote_slots(function, cx);
        split_webs(function, module, cx);
    }
}

fn promote_slots(function: &mut Function, cx: &mut Context) {
    let mut homes = SecondaryMap::new();
    for (slot, candidate) in candidates(function, |_| 0.0) {
        match candidate {
            Candidate::Escapes => cx.decline(ADDRESS_TAKEN),
            Candidate::NotScalar => cx.decline(NOT_SCALAR),
            Candidate::Scalar(scalar) if cx.rewrite(SLOT) => {
                homes[slot] = Some((function.new_virtual(scalar.class), scalar));
            }
            Candidate::Scalar(_) | Candidate::Unused => {}
        }
    }
    if !homes.is_empty() {
        move_into_registers(function, &homes, true);
    }
}

fn split_webs(function: &mut Function, module: &Module, cx: &mut Context) {
    let view = View::new(function, module);
    let mut edits = Edits::default();
    let names = name_webs(&view, &mut edits, cx);
    let View { cfg, ssa, .. } = view;
    let name = |value: Value| names[value.index()];

    let receive = |edits: &mut Edits, regs: RegSet, point: Point| {
        for (rs, value) in regs.iter().map(|reg| (reg, ssa.value_in(reg, point))) {
            if let Some(rd) = name(value).filter(|_| ssa.uses(value) > 0) {
                edits.insert_first(point, Kind::Copy { rd, rs });
            }
        }
    };
    let pass = |edits: &mut Edits, regs: RegSet, point: Point| {
        edits.insert(
            point,
            regs.iter()
                .filter_map(|rd| Some(Kind::Copy { rd, rs: name(ssa.value_in(rd, point))? })),
        );
    };
    receive(&mut edits, function.signature.arguments.regs(), Point::start_of(BlockId::ENTRY));
    for &block in cfg.reverse_postorder() {
        let end = function.end_of(block);
        let rename_sources = |point: Point| {
            let mut values = ssa.sources(point).into_iter();
            move |reg: &mut Reg| *reg = values.next().and_then(name).unwrap_or(*reg)
        };
        for point in function.points(block) {
            let kind = &mut function[point];
            kind.visit_sources_mut(rename_sources(point));
            if let Some(rd) = kind.def_mut() {
                *rd = name(ssa.def(point)).unwrap_or(*rd);
            } else if let Kind::Call(call) = kind {
                pass(&mut edits, call.signature.arguments.regs(), point);
                receive(&mut edits, call.signature.results.regs(), point.next());
            }
        }
        function.blocks[block].terminator.visit_sources_mut(rename_sources(end));
        pass(&mut edits, function.read_on_exit(&function.blocks[block].terminator), end);
    }
    edits.apply(function);
}

/// For each value, the new register of its web, if the web gets one.
fn name_webs(view: &View, edits: &mut Edits, cx: &mut Context) -> Vec<Option<Reg>> {
    let View { function, cfg, ssa, .. } = view;
    let values = || (0..ssa.value_count()).map(Value::new);
    let joined = if cx.fault(THIRD_INPUT) { 2 } else { usize::MAX };
    let mut webs = Partition::new(ssa.value_count());
    for merge in values().filter(|&value| ssa.uses(value) > 0) {
        ssa.inputs(cfg, merge)
            .iter()
            .take(joined)
            .for_each(|input| webs.join(merge.index(), input.index()));
    }

    let mut is_settled = find_handovers(view);
    let mut has_web = vec![false; function.reg_limit()];
    let mut names = vec![None; ssa.value_count()];
    for value in values() {
        let (reg, web) = (ssa.reg(value), webs.find(value.index()));
        let is_written =
            matches!(ssa.source(value), Source::Inst(point) if function[point].def().is_some());
        if reg != Reg::ZERO
            && (is_written || ssa.uses(value) > 0)
            && !std::mem::replace(&mut is_settled[web], true)
        {
            // A virtual register's first web keeps it.
            let keeps_name =
                reg.is_virtual() && !std::mem::replace(&mut has_web[reg.index()], true);
            if !keeps_name && cx.rewrite(WEB) {
                names[web] = Some(edits.new_virtual(function, reg.class()));
            }
        }
    }
    values().map(|value| names[webs.find(value.index())]).collect()
}

/// Marks the values that are in a physical register only to be passed or received, with no
/// branch or other call in between.
fn find_handovers(view: &View) -> Vec<bool> {
    let View { function, cfg, ssa, .. } = view;
    let mut is_handover = vec![false; ssa.value_count()];
    for &block in cfg.reverse_postorder() {
        let mut last_call = None;
        let mut mark = |value: Value, last_call: Option<Point>| {
            let is_recent = match ssa.source(value) {
                Source::Inst(at) => at.block == block && Some(at) >= last_call,
                Source::Entry => block == BlockId::ENTRY && last_call.is_none(),
                Source::Merge(_) => false,
            };
            is_handover[value.index()] |=
                is_recent && ssa.uses(value) == 1 && !ssa.reg(value).is_virtual();
        };
        for (point, kind) in function.walk(&[block]) {
            kind.arguments().iter().for_each(|reg| mark(ssa.value_in(reg, point), last_call));
            let source = ssa.sources(point)[0];
            let is_received =
                !matches!(ssa.source(source), Source::Inst(at) if function[at].def().is_some());
            match kind {
                Kind::Copy { rd, .. } if is_received && rd.is_virtual() => mark(source, last_call),
                Kind::Call(_) => last_call = Some(point),
                _ => {}
            }
        }
        let passed = function.read_on_exit(&function.blocks[block].terminator);
        passed.iter().for_each(|reg| mark(ssa.value_in(reg, function.end_of(block)), last_call));
    }
    is_handover
}
