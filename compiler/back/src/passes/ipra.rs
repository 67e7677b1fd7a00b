//! `ipra`: allocates callees first, and tells their callers which registers they really destroy.
//! A caller can then keep values over a call in temporary registers, which nobody has to save.

use std::sync::Arc;

use super::{Context, Pass, Run, color};
use crate::analysis::CallGraph;
use crate::ir::{Call, Function, Program, Reg, RegSet, Terminator};

pub(super) static PASS: Pass = Pass {
    name: "ipra",
    summary: "allocates callees first, so that callers keep values in registers that the callee leaves alone",
    parameters: &[],
    rules: RULES,
    faults: FAULTS,
    run: Run::Program(run),
};

rules! {
    TELL_CALLER = Rewrite("tell-caller", "narrowed what a function's calls are taken to destroy");
    ALLOCATE = Rewrite("allocate", "gave a function's virtual registers physical ones");
    NARROW = Rewrite("narrow", "bound a function to the registers that it writes");
    UNKNOWN_CALLEE = Declined("unknown-callee", "the function's calls may destroy every temporary register");
}

faults! { "ipra":
    RECURSION = TELL_CALLER("recursion", "takes a function's call of itself to destroy only its results");
}

fn run(program: &mut Program, cx: &mut Context) {
    let graph = CallGraph::new(program);
    let mut clobbers: Vec<RegSet> =
        program.functions.iter().map(|function| function.clobbers).collect();
    for position in graph.bottom_up() {
        let narrowed = |call: &Call, cx: &Context| match graph.callee(call) {
            Some(callee) if callee == position && cx.fault(RECURSION) => {
                call.signature.results.regs()
            }
            Some(callee) => {
                call.clobbers & (clobbers[callee] | call.signature.results.regs() | Reg::RA)
            }
            None => call.clobbers,
        };
        let function = &mut program.functions[position];
        // A frame that is laid out has no room to take the promise back, as a user's pass needs.
        if function.can_grow_frame()
            && function.calls().any(|call| narrowed(call, cx) != call.clobbers)
            && cx.rewrite(TELL_CALLER)
        {
            Arc::make_mut(function).visit_calls_mut(|call| call.clobbers = narrowed(call, cx));
        }
        if function.virtuals > 0 && cx.rewrite(ALLOCATE) {
            let function = Arc::make_mut(function);
            color::prepare(function);
            color::allocate(function, &program.module, |_| {}, cx.faults());
        }
        let needed = function.clobbers & destroyed_by(function);
        if needed == RegSet::CALLER_SAVED {
            cx.decline(UNKNOWN_CALLEE);
        } else if needed != function.clobbers && function.can_grow_frame() && cx.rewrite(NARROW) {
            (Arc::make_mut(function).clobbers, clobbers[position]) = (needed, needed);
        }
    }
}

fn destroyed_by(function: &Function) -> RegSet {
    // Finalize's scratch register costs nothing if it need not be saved.
    let mut destroyed = function.signature.results.regs() | Reg::T6;
    for block in function.blocks.values() {
        for inst in &block.insts {
            destroyed |= inst.kind.def().into_iter().collect::<RegSet>() | inst.kind.clobbers();
        }
        if let Terminator::TailCall(call) = &block.terminator {
            destroyed |= call.lost_as_tail_call();
        }
    }
    destroyed
}
