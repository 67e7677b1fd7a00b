//! Finds each function's [`Effects`]: its own loads and stores, and those of all that it calls.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Aliases, CallGraph, Location};
use crate::ir::{
    Base, Call, Callee, Definition, Effects, Frame, Function, Kind, Module, Object, Program, Reach,
    SymbolId,
};

static UNKNOWN: Effects =
    Effects { reads: Reach::EVERYTHING, writes: Reach::EVERYTHING, observable: true };

/// What C11 says of a library function. None of these calls back into the program.
fn of_library(name: &str) -> Option<Effects> {
    let (reads, writes, observable) = match name {
        "abs" | "labs" | "llabs" | "fabs" | "fabsf" | "copysign" | "copysignf" | "floor"
        | "floorf" | "ceil" | "ceilf" | "trunc" | "truncf" | "round" | "roundf" | "toupper"
        | "tolower" | "isalnum" | "isalpha" | "isdigit" | "islower" | "isprint" | "ispunct"
        | "isspace" | "isupper" | "isxdigit" => (Reach::NOTHING, Reach::NOTHING, false),
        "strlen" | "strcmp" | "strncmp" | "strchr" | "strrchr" | "strstr" | "memcmp" | "memchr" => {
            (Reach::ESCAPED, Reach::NOTHING, false)
        }
        "memcpy" | "memmove" | "memset" | "strcpy" | "strncpy" | "strcat" | "strncat" => {
            (Reach::ESCAPED, Reach::ESCAPED, false)
        }
        // These may set `errno`.
        "sqrt" | "sqrtf" | "pow" | "exp" | "log" | "sin" | "cos" | "fmod" => {
            (Reach::NOTHING, Reach::ESCAPED, false)
        }
        "printf" | "sprintf" | "snprintf" | "puts" | "putchar" | "getchar" | "scanf" | "malloc"
        | "calloc" | "realloc" | "free" | "rand" => (Reach::ESCAPED, Reach::ESCAPED, true),
        _ => return None,
    };
    Some(Effects { reads, writes, observable })
}

impl Module {
    /// What `call` may do.
    pub(crate) fn effects_of(&self, call: &Call) -> &Effects {
        effects_in(&self.effects, call)
    }

    /// The name of the function that `call` goes to, if the program leaves it to the C library.
    pub(crate) fn library_callee(&self, call: &Call) -> Option<&str> {
        let Callee::Direct(symbol) = call.callee else { return None };
        let symbol = &self.symbols[symbol];
        (symbol.definition == Definition::Imported).then_some(&symbol.name)
    }
}

fn effects_in<'a>(known: &'a BTreeMap<SymbolId, Effects>, call: &Call) -> &'a Effects {
    match call.callee {
        Callee::Direct(symbol) => known.get(&symbol).unwrap_or(&UNKNOWN),
        Callee::Indirect(_) => &UNKNOWN,
    }
}

impl Program {
    /// Records the effects of the functions in the module.
    pub(crate) fn find_effects(&mut self) {
        let imported = self
            .module
            .symbols
            .iter()
            .filter(|(_, symbol)| symbol.definition == Definition::Imported);
        let mut known: BTreeMap<_, _> =
            imported.filter_map(|(id, symbol)| Some((id, of_library(&symbol.name)?))).collect();
        known.extend(
            self.functions
                .iter()
                .map(|function| (function.symbol, own_effects(function, &self.module))),
        );
        for cycle in CallGraph::new(self).cycles() {
            let members = || cycle.iter().map(|&position| &self.functions[position]);
            let mut all = Effects::default();
            for function in members() {
                all.add(&known[&function.symbol]);
                function.calls().for_each(|call| all.add(effects_in(&known, call)));
            }
            known.extend(members().map(|function| (function.symbol, all.clone())));
        }
        known.retain(|_, effects| *effects != UNKNOWN);
        if known != self.module.effects {
            Arc::make_mut(&mut self.module).effects = known;
        }
    }
}

fn own_effects(function: &Function, module: &Module) -> Effects {
    if function.frame == Frame::LaidOut {
        return UNKNOWN.clone();
    }
    let aliases = Aliases { function, module };
    let mut effects = Effects::default();
    for inst in function.insts() {
        let Some(location) = Location::of(&inst.kind) else { continue };
        effects.observable |= location.access.volatile;
        let reach = if let Kind::Load { .. } = inst.kind {
            &mut effects.reads
        } else {
            &mut effects.writes
        };
        match location.object() {
            Object::Symbol(global) if !aliases.is_read_only(location.object()) => {
                reach.add_global(global)
            }
            Object::Unknown if matches!(location.address.base, Base::Reg(_)) => {
                reach.escaped = true
            }
            _ => {}
        }
    }
    effects
}
