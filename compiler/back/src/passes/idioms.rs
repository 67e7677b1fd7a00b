//! `idioms`: lets the C library's `strlen`, which goes a word at a time, do the work of a loop that
//! only looks for a string's end.
//!
//! The loop stays. Its counters are moved on by the length, so it makes just its last trip.

use std::sync::Arc;

use phasefuzz_isa::Op;

use super::blocks::{MAX_GROWN_SIZE, add_preheaders};
use super::{Context, Pass, Run};
use crate::analysis::{Induction, Liveness, LoopId, Loops, Ranges, View};
use crate::ir::{
    Base, Call, Callee, Class, Definition, Edits, Function, Inst, Kind, Linkage, Module, Passed,
    Program, Reg, RegSet, Signature, Symbol, SymbolId,
};

pub(super) static PASS: Pass = Pass {
    name: "idioms",
    summary: "calls `strlen` in place of a loop that looks for a string's end",
    parameters: &[],
    rules: RULES,
    faults: FAULTS,
    run: Run::Program(run),
};

rules! {
    STRLEN = Rewrite("strlen", "skipped a loop to its last trip with a call of `strlen`");
    CANNOT_CALL = Declined("cannot-call", "a call would destroy live registers, or the string must not escape");
}

faults! { "idioms":
    STRIDE = STRLEN("stride", "takes a loop that looks at every second byte for `strlen`");
}

const NAME: &str = "strlen";

fn run(program: &mut Program, cx: &mut Context) {
    let known = program.module.symbols.iter().find(|(_, symbol)| symbol.name == NAME);
    if known.is_some_and(|(_, symbol)| symbol.definition != Definition::Imported) {
        return;
    }
    let strlen = known.map_or(program.module.symbols.next_key(), |(id, _)| id);
    let mut is_called = false;
    for function in &mut program.functions {
        let is_byte = |inst: &Inst| matches!(inst.kind, Kind::Load { op: Op::Lb | Op::Lbu, .. });
        let loops_on_bytes = function.blocks.iter().any(|(id, block)| {
            block.terminator.successors().contains(&id) && block.insts.iter().any(is_byte)
        });
        let can_call = function.can_grow_frame()
            && function.size() < MAX_GROWN_SIZE
            && function.clobbers == RegSet::CALLER_SAVED;
        if let Some(changed) = (loops_on_bytes && can_call)
            .then(|| skip_loops(function, &program.module, strlen, cx))
            .flatten()
        {
            (*function, is_called) = (Arc::new(changed), true);
        }
    }
    if is_called && !program.module.symbols.is_valid(strlen) {
        let symbol = Symbol {
            name: NAME.into(),
            linkage: Linkage::External,
            definition: Definition::Imported,
        };
        Arc::make_mut(&mut program.module).symbols.push(symbol);
        program.find_effects();
    }
}

fn skip_loops(
    original: &Function,
    module: &Module,
    strlen: SymbolId,
    cx: &mut Context,
) -> Option<Function> {
    let mut function = original.clone();
    add_preheaders(&mut function).then_some(())?;
    let view = View::new(&function, module);
    let (loops, ranges) = (Loops::new(&view.cfg, &view.dominators), Ranges::new(&view));
    let mut edits = Edits::default();
    let skipped = loops
        .iter()
        .filter_map(|(id, _)| skip_loop(&view, &ranges, &loops, id, strlen, &mut edits, cx))
        .count();
    edits.apply(&mut function);
    (skipped > 0).then_some(function)
}

fn skip_loop(
    view: &View,
    ranges: &Ranges,
    loops: &Loops,
    id: LoopId,
    strlen: SymbolId,
    edits: &mut Edits,
    cx: &mut Context,
) -> Option<()> {
    let (function, &[block]) = (view.function, &loops[id].blocks[..]) else { return None };
    let (tested, if_not_zero, _) = function.blocks[block].terminator.as_zero_test()?;
    let (load, &Kind::Load { op: Op::Lb | Op::Lbu, address, access, .. }) =
        view.definition(view.ssa.value_in(tested, function.end_of(block)))?
    else {
        return None;
    };
    let only_looks = function.walk(&[block]).all(|(point, kind)| {
        point == load && !kind.has_effect()
            || !matches!(kind, Kind::Load { .. } | Kind::Store { .. } | Kind::Call(_))
    });
    (only_looks && if_not_zero == block && load.block == block).then_some(())?;

    let induction = Induction::new(view, ranges, loops, id)?;
    let stride = induction.step_of(&induction.form(view.base(load)?)?)?.as_number()?;
    let used_merges = view.ssa.merges(block).iter().filter(|&&merge| view.ssa.uses(merge) > 0);
    let steps: Vec<(Reg, i64)> = used_merges
        .map(|&merge| Some((view.ssa.reg(merge), induction.counter(merge)?.step.as_number()?)))
        .collect::<Option<_>>()?;
    let is_skipped = |(_, kind): (_, &Kind)| matches!(kind, Kind::Call(call) if call.callee == Callee::Direct(strlen));
    ((stride == 1 || stride == 2 && cx.fault(STRIDE))
        && !function.walk(&[induction.entry]).any(is_skipped))
    .then_some(())?;
    let is_free = (Liveness::new(function, &view.cfg).live_in(block).physical()
        & RegSet::CALLER_SAVED)
        .is_empty();
    if !is_free || !view.aliases.escapes(access.object) {
        cx.decline(CANNOT_CALL);
        return None;
    }
    cx.rewrite(STRLEN).then_some(())?;

    // The first trip, up to its load, gives the string's address; the counters are put back after.
    let (before, Base::Reg(base)) = (function.end_of(induction.entry), address.base) else {
        return None;
    };
    let starts: Vec<Reg> = steps.iter().map(|_| edits.new_virtual(function, Class::Int)).collect();
    edits.insert(before, starts.iter().zip(&steps).map(|(&rd, &(rs, _))| Kind::Copy { rd, rs }));
    edits.insert(before, function.points(block).take(load.index).map(|point| function[point]));
    let (one, scratch) =
        (Passed { ints: 1, ..Passed::default() }, edits.new_virtual(function, Class::Int));
    let call = Call::new(
        Callee::Direct(strlen),
        Signature { arguments: one, results: one, ..Signature::default() },
    );
    edits.insert(
        before,
        [
            Kind::Const { rd: scratch, value: address.offset.into() },
            Kind::binary(Op::Add, Reg::A0, base, scratch),
            Kind::Call(call),
        ],
    );
    for (start, (counter, step)) in starts.into_iter().zip(steps) {
        let distance = [
            Kind::Const { rd: scratch, value: step },
            Kind::binary(Op::Mul, scratch, Reg::A0, scratch),
        ];
        edits.insert(
            before,
            distance.into_iter().chain([Kind::binary(Op::Add, counter, start, scratch)]),
        );
    }
    Some(())
}
