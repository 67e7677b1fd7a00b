//! `color`: graph-colouring register allocation, after Chaitin and Briggs.
//!
//! Each round builds the interference [`graph`], coalesces moves, and [`select`]s colours. What
//! gets none is [`evict`]ed, and the next round starts from the rewritten code. A whole function
//! is one rewrite.

mod check;
mod evict;
mod graph;
mod select;
mod spill;

use super::{Context, Parameter, Pass, Run};
use crate::analysis::dataflow::Rounds;
use crate::analysis::{Cfg, Dominators, Frequencies, Loops};
use crate::finalize::touches_frame;
use crate::ir::{Address, Base, Class, Function, Kind, Module, RegSet};
use crate::passes::blocks::remove_unreachable;
use evict::Evictor;
use graph::Graph;

pub(super) static PASS: Pass = Pass {
    name: "color",
    summary: "allocates registers by graph colouring, with coalescing and spilling",
    parameters: &[CHECK],
    rules: RULES,
    faults: FAULTS,
    run: Run::Function(run),
};

const CHECK: Parameter = Parameter {
    name: "check",
    summary: "prove each allocation with an independent checker, and panic if it is wrong",
    default: 0,
    max: 1,
};

rules! {
    ALLOCATE = Rewrite("allocate", "gave a function's virtual registers physical ones");
    SPILLED = Declined("spilled", "a register lives in the frame");
    SAVED_AROUND_CALLS = Declined("saved-around-calls", "a register is stored and reloaded around each call");
    RECOMPUTED = Declined("recomputed", "a constant or an address is computed again at each use");
}

faults! { "color":
    FLOATS_OVER_CALLS = ALLOCATE("floats-over-calls", "leaves a float in a temporary register over a call");
    DEAD_DEFINITION = ALLOCATE("dead-definition", "lets a result that is never read overwrite a live register");
}

fn run(function: &mut Function, module: &Module, cx: &mut Context) {
    if function.virtuals > 0 && cx.rewrite(ALLOCATE) {
        prepare(function);
        let original = (cx.argument(&CHECK) == 1).then(|| function.clone());
        let faults = cx.faults();
        allocate(function, module, |event| cx.decline(event), faults);
        if let Some(Err(error)) = original.map(|original| check::check(&original, function, module))
        {
            panic!("the register allocation is wrong: {error}");
        }
    }
}

/// Drops the unreachable blocks, and makes sure that each class has the two registers that carry
/// evicted values. Code that an earlier allocation filled may have every one live.
pub(super) fn prepare(function: &mut Function) {
    remove_unreachable(function);
    let mentioned = function.mentioned();
    for class in [Class::Int, Class::Float] {
        let all = RegSet::FOR_PASSES.of_class(class);
        let movable = (all & mentioned) - RegSet::arguments(class, 8);
        for taken in movable.iter().take(2usize.saturating_sub((all - mentioned).len())) {
            let freed = function.new_virtual(class);
            function.visit_operands_mut(|reg| *reg = if *reg == taken { freed } else { *reg });
        }
    }
}

/// Leaves no virtual register in a function that has been through [`prepare`].
pub(super) fn allocate(
    function: &mut Function,
    module: &Module,
    mut count: impl FnMut(&'static super::Rule),
    faults: &crate::Faults,
) {
    let cfg = Cfg::new(function);
    let dominators = Dominators::new(&cfg);
    let frequencies = Frequencies::new(&cfg, &Loops::new(&cfg, &dominators));
    // The prologue need not run more often than the block above all calls, once it is shrink-wrapped.
    let calling =
        function.blocks.iter().filter(|(_, block)| touches_frame(block)).map(|(id, _)| id);
    let prologue = calling.reduce(|a, b| dominators.common(a, b));
    let save_and_restore = 2.0 * prologue.map_or(1.0, |block| frequencies.of(block).min(1.0));
    let mut evictor = Evictor::new(function);
    let mut rounds = Rounds::for_size(0);
    let mut graph = loop {
        rounds.spend();
        let mut graph = Graph::new(function, module, &cfg, &frequencies, &evictor, faults);
        graph.coalesce();
        let uncoloured = select::select(&mut graph, function, save_and_restore);
        if uncoloured.is_empty() {
            break graph;
        }
        evictor.evict(function, &cfg, &mut graph, &uncoloured, &mut count);
    };
    function.visit_operands_mut(|reg| *reg = graph.colour_of(*reg));
    function.virtuals = 0;
    for block in function.blocks.values_mut() {
        block.insts.retain(|inst| !matches!(inst.kind, Kind::Copy { rd, rs } if rd == rs));
    }
}

/// Whether an instruction gives the same result wherever it runs, and reads no register.
fn is_constant(kind: &Kind, module: &Module) -> bool {
    match *kind {
        Kind::Const { .. } | Kind::Addr { .. } => true,
        Kind::Load { address: Address { base: Base::Symbol(symbol), .. }, access, .. } => {
            !access.volatile && module.symbols[symbol].data().is_some_and(|data| data.read_only)
        }
        _ => false,
    }
}
