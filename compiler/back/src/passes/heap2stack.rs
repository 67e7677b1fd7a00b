//! `heap2stack`: puts a small allocation that does not escape in the frame.
//!
//! The pointer must never meet another at a join. Then no earlier allocation from the same call
//! can still be reached when it runs again, and one slot serves them all.

use super::{Context, Parameter, Pass, Run};
use crate::analysis::View;
use crate::ir::{Address, Base, Call, Edits, Function, Kind, Module, Point, Reg, Slot, SlotRole};

pub(super) static PASS: Pass = Pass {
    name: "heap2stack",
    summary: "puts an allocation that does not escape in the frame",
    parameters: &[SIZE],
    rules: RULES,
    faults: FAULTS,
    run: Run::Function(run),
};

const SIZE: Parameter = Parameter {
    name: "size",
    summary: "the most bytes to move to the frame for one call",
    default: 256,
    max: 1 << 16,
};

rules! {
    TO_FRAME = Rewrite("to-frame", "replaced a `malloc` or `calloc` by a slot, and deleted its `free`");
    ESCAPES = Declined("escapes", "the pointer is stored, passed on, or mixed with others");
    TOO_LARGE = Declined("too-large", "the size is not a constant up to `size`");
}

faults! { "heap2stack":
    NOT_ZEROED = TO_FRAME("not-zeroed", "does not clear the slot that replaces a `calloc`");
}

/// What `malloc` promises on RV64.
const ALIGN: u32 = 16;

fn run(function: &mut Function, module: &Module, cx: &mut Context) {
    let allocates = |call: &Call| {
        matches!(module.library_callee(call), Some("malloc" | "calloc"))
            && call.signature.results.ints == 1
    };
    if !function.can_grow_frame() || !function.calls().any(allocates) {
        return;
    }
    let view = View::new(function, module);
    let uses = view.pointer_uses();
    let mut slots = function.slots.clone();
    let mut edits = Edits::default();
    for (point, kind) in view.insts() {
        let Kind::Call(call) = kind else { continue };
        let Some(uses) =
            uses.get(&view.ssa.value_in(Reg::A0, point.next())).filter(|_| allocates(call))
        else {
            continue;
        };
        let mut factors = call
            .signature
            .arguments
            .regs()
            .iter()
            .map(|reg| u32::try_from(view.constant(view.ssa.value_in(reg, point))?).ok());
        let size = factors.try_fold(1u32, |size, factor| size.checked_mul(factor?));
        let frees = |&(at, _): &(Point, Reg)| matches!(&function[at], Kind::Call(call) if module.library_callee(call) == Some("free"));
        let Some(size) = size
            .filter(|size| (1..=cx.argument(&SIZE)).contains(size))
            .map(|size| size.next_multiple_of(8))
        else {
            cx.decline(TOO_LARGE);
            continue;
        };
        if uses.is_lost || !uses.arguments.iter().all(frees) {
            cx.decline(ESCAPES);
        } else if cx.rewrite(TO_FRAME) {
            let slot = slots.push(Slot { size, align: ALIGN, role: SlotRole::Escaped });
            if module.library_callee(call) == Some("calloc") && !cx.fault(NOT_ZEROED) {
                let address = |offset| Address { base: Base::Slot(slot), offset };
                let clear = |offset| Kind::Store {
                    op: phasefuzz_isa::Op::Sd,
                    rs: Reg::ZERO,
                    address: address(offset),
                    access: Default::default(),
                };
                edits.insert(point, (0..size as i32).step_by(8).map(clear));
            }
            edits.replace(point, [Kind::Addr { rd: Reg::A0, address: Base::Slot(slot).into() }]);
            uses.arguments.iter().for_each(|&(free, _)| edits.remove(free));
        }
    }
    edits.apply(function);
    function.slots = slots;
}
