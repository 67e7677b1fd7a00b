//! Takes back what our passes agreed among themselves, for code that goes to someone who knows
//! only the psABI: values left in temporaries over calls, globals reached from an anchor, and jump
//! tables, whose rows look like dead code.

use std::sync::Arc;

use phasefuzz_isa::Op;
use rustc_hash::FxHashMap;

use super::globals;
use crate::analysis::{Cfg, Liveness, View};
use crate::ir::{
    Address, Base, Case, Class, Edits, Function, Kind, Module, Object, Program, RegSet, Slot,
    SymbolId, Terminator,
};

/// `program`, relying on nothing but the psABI. A lifted file stays as it is.
pub(crate) fn made_plain(program: &Program) -> Program {
    let mut program = program.clone();
    if program.module.verbatim.is_some() {
        return program;
    }
    let anchor = globals::anchor(&program.module);
    for function in &mut program.functions {
        let function = Arc::make_mut(function);
        if let Some(anchor) = anchor {
            name_globals(function, &program.module, anchor);
        }
        if function.calls().any(|call| call.spares_temporaries()) {
            save_around_calls(function);
            function.visit_calls_mut(|call| call.clobbers |= RegSet::CALLER_SAVED);
        }
        function.clobbers |= RegSet::CALLER_SAVED;
        function.blocks.values_mut().for_each(|block| replace_table(&mut block.terminator));
        function.canonicalize();
    }
    program
}

/// Makes each access through the anchor name its own global.
fn name_globals(function: &mut Function, module: &Module, anchor: SymbolId) {
    let (view, offsets) = (View::new(function, module), globals::offsets(module, anchor));
    let direct = |point| {
        let location = view.place(point)?.location;
        let Object::Symbol(global) = location.access.object else { return None };
        let from_anchor = *offsets.get(&global)?;
        let address = Address { base: Base::Symbol(global), ..location.address };
        match location.address.base {
            Base::Symbol(base) if base == anchor => address.moved(-from_anchor),
            base => (base == address.base).then_some(address),
        }
    };
    let named: Vec<_> = view.insts().filter_map(|(at, _)| Some((at, direct(at)?))).collect();
    for (point, direct) in named {
        if let Kind::Load { address, .. } | Kind::Store { address, .. } = &mut function[point] {
            *address = direct;
        }
    }
}

/// Stores each temporary register that lives over a call before it, and loads it again after it.
fn save_around_calls(function: &mut Function) {
    let cfg = Cfg::new(function);
    let liveness = Liveness::new(function, &cfg);
    let (mut edits, mut homes) = (Edits::default(), FxHashMap::default());
    for &block in cfg.reverse_postorder() {
        let mut live = liveness.before_terminator(function, &cfg, block);
        for point in function.points(block).rev() {
            let kind = function[point];
            if let Kind::Call(call) = kind {
                for reg in (live.physical() & (RegSet::CALLER_SAVED - call.clobbers)).iter() {
                    let home =
                        *homes.entry(reg).or_insert_with(|| function.slots.push(Slot::TEMPORARY));
                    let [store, load] = match reg.class() {
                        Class::Int => [Op::Sd, Op::Ld],
                        Class::Float => [Op::Fsd, Op::Fld],
                    };
                    edits.insert(point, [Kind::store_slot(store, reg, home)]);
                    edits.insert_first(point.next(), Kind::load_slot(load, reg, home));
                }
            }
            live.step_over(&kind);
        }
    }
    edits.apply(function);
}

fn replace_table(terminator: &mut Terminator) {
    if let Terminator::Table { offset, targets } = &*terminator
        && let Some(&default) = targets.last()
    {
        let cases = (0..).step_by(4).zip(targets).map(|(value, &target)| Case { value, target });
        let cases = cases.filter(|case| case.target != default).collect();
        *terminator = Terminator::Switch { selector: *offset, cases, default };
    }
}
