//! Translates a function's typed tree to stack code.
//!
//! The tree is walked once, giving operations whose jumps name labels. Whether operands can race is
//! known only after they are translated, so gaps are left before them; `finish` closes the gaps that
//! stayed empty and resolves the labels.

mod expr;
mod operands;
mod place;
mod residence;
mod stmt;

use cranelift_entity::{EntityRef, SecondaryMap};
use phasefuzz_front::Loc;
use phasefuzz_front::typed::{Body, Function, LocalId, Program, Symbol};
use phasefuzz_front::types::{Scalar, TypeId};

use crate::code::{Code, Op, Position, Routine, Slot};
use crate::sequence::Level;
use crate::value::Pointer;
use operands::Effects;
use stmt::Scopes;

/// The order in which to evaluate operands, where C leaves the choice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Order {
    Forward,
    Backward,
    /// Backward in the expression at this place, and forward elsewhere.
    BackwardAt(Loc),
}

/// What translation depends on, beside the function.
#[derive(Clone, Copy)]
pub(crate) struct Settings<'p> {
    pub program: &'p Program,
    pub order: Order,
    pub observed: bool,
}

/// Where a symbol lies: the globals are the first objects of a run, and the functions come next.
pub(crate) fn address_of(program: &Program, symbol: Symbol) -> Pointer {
    let index = match symbol {
        Symbol::Global(global) => global.index(),
        Symbol::Function(function) => program.globals.len() + function.index(),
    };
    Pointer::new(1 + index, Pointer::GENERATIONS.start)
}

/// Appends the code of `function` to `code`.
pub(crate) fn translate<'p>(
    settings: Settings<'p>,
    function: &'p Function,
    body: &'p Body,
    code: &mut Code<'p>,
) -> Routine {
    let mut translator = Translator {
        settings,
        body,
        in_memory: residence::locals_in_memory(&settings.program.types, body),
        slots: SecondaryMap::with_capacity(body.locals.len()),
        scopes: Scopes::new(body.label_count),
        ops: Vec::with_capacity(256),
        labels: vec![0; body.label_count],
        cases: Vec::new(),
        effects: Effects::default(),
        level: 0,
    };
    translator.function(function.loc);
    translator.finish(code)
}

/// A point in the code. The first labels are those of the function's body.
#[derive(Clone, Copy)]
struct Label(u32);

struct Translator<'p> {
    settings: Settings<'p>,
    body: &'p Body,
    /// Whether each local needs an object.
    in_memory: SecondaryMap<LocalId, bool>,
    slots: SecondaryMap<LocalId, Slot>,
    scopes: Scopes,
    /// The operations and the gaps. Here a jump's target is the number of a [`Label`].
    ops: Vec<Option<(Op<'p>, Loc)>>,
    /// Where each label stands in `ops`.
    labels: Vec<usize>,
    cases: Vec<(i64, Label)>,
    /// What the operand being translated does to memory.
    effects: Effects,
    level: Level,
}

impl<'p> Translator<'p> {
    fn emit(&mut self, op: Op<'p>, loc: Loc) {
        self.ops.push(Some((op, loc)));
    }

    /// Leaves room for an operation, and gives its index.
    fn gap(&mut self) -> usize {
        self.ops.push(None);
        self.ops.len() - 1
    }

    fn new_label(&mut self) -> Label {
        self.labels.push(0);
        Label(self.labels.len() as u32 - 1)
    }

    fn place_label(&mut self, label: Label) {
        self.labels[label.0 as usize] = self.ops.len();
    }

    /// The scalar that `ty` is known to be.
    fn scalar(&self, ty: TypeId) -> Scalar {
        self.settings.program.types.scalar(ty).expect("the checker allows only a scalar here")
    }

    fn is_record(&self, ty: TypeId) -> bool {
        self.settings.program.types.record(ty).is_some()
    }

    fn finish(mut self, code: &mut Code<'p>) -> Routine {
        self.resolve_gotos();
        let entry = code.ops.len() as Position;
        let mut next = entry;
        let advance = |op: &Option<_>| {
            next += Position::from(op.is_some());
            next - Position::from(op.is_some())
        };
        let positions: Vec<Position> = self.ops.iter().map(advance).collect();
        let resolve = |label: u32| positions[self.labels[label as usize]];

        code.ops.reserve(self.ops.len());
        code.locs.reserve(self.ops.len());
        for &(mut op, loc) in self.ops.iter().flatten() {
            match &mut op {
                Op::Jump(to) | Op::Branch { to, .. } | Op::CompareBranch { to, .. } => {
                    *to = resolve(*to);
                }
                Op::Switch { first, .. } => *first += code.cases.len() as u32,
                _ => {}
            }
            code.ops.push(op);
            code.locs.push(loc);
        }
        code.cases.extend(self.cases.iter().map(|&(value, label)| (value, resolve(label.0))));
        Routine { entry, slots: self.scopes.most_slots() }
    }
}
