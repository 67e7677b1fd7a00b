//! `devirt`: calls a function pointer directly where it is known what it points to.

use super::{Context, Pass, Run};
use crate::analysis::{Value, View};
use crate::ir::{Address, Base, Call, Callee, Edits, Function, Kind, Module, SymbolId, Terminator};

pub(super) static PASS: Pass = Pass {
    name: "devirt",
    summary: "calls a known function pointer directly",
    parameters: &[],
    rules: RULES,
    faults: FAULTS,
    run: Run::Function(run),
};

rules! {
    ADDRESS = Rewrite("address", "called the function whose address was taken");
    TABLE = Rewrite("table", "called the function that read-only data points to");
    UNKNOWN = Declined("unknown", "the pointer is not a constant");
}

faults! { "devirt":
    WRITABLE = TABLE("writable", "trusts the initial value of a pointer that the program may change");
}

fn run(function: &mut Function, module: &Module, cx: &mut Context) {
    if function.calls().all(|call| matches!(call.callee, Callee::Direct(_))) {
        return;
    }
    let view = View::new(function, module);
    let mut edits = Edits::default();
    for (point, kind) in view.insts() {
        if let Kind::Call(call) = kind
            && let Some(direct) = resolve(&view, call, view.ssa.sources(point)[0], cx)
        {
            edits.replace(point, [Kind::Call(direct)]);
        }
    }
    for &block in view.cfg.reverse_postorder() {
        if let Terminator::TailCall(call) = &function.blocks[block].terminator
            && let Some(direct) =
                resolve(&view, call, view.ssa.sources(function.end_of(block))[0], cx)
        {
            edits.set_terminator(block, Terminator::TailCall(direct));
        }
    }
    edits.apply(function);
}

fn resolve(view: &View, call: &Call, target: Value, cx: &mut Context) -> Option<Call> {
    let Callee::Indirect(_) = call.callee else { return None };
    let known = match view.address(target) {
        Some(Address { base: Base::Symbol(symbol), offset: 0 }) => Some((ADDRESS, symbol)),
        _ => loaded_from_table(view, target, cx).map(|symbol| (TABLE, symbol)),
    };
    let Some((rule, symbol)) =
        known.filter(|&(_, symbol)| view.aliases.module.symbols[symbol].data().is_none())
    else {
        cx.decline(UNKNOWN);
        return None;
    };
    cx.rewrite(rule).then_some(Call { callee: Callee::Direct(symbol), ..*call })
}

fn loaded_from_table(view: &View, target: Value, cx: &Context) -> Option<SymbolId> {
    let location = view.place(view.definition(target)?.0)?.location;
    let Address { base: Base::Symbol(table), offset } = location.address else { return None };
    let data = view.aliases.module.symbols[table]
        .data()
        .filter(|data| data.read_only || cx.fault(WRITABLE))?;
    let entry =
        data.relocations.iter().find(|entry| entry.offset == offset as u64 && entry.addend == 0)?;
    (location.width == 8 && !location.access.volatile).then_some(entry.symbol)
}
