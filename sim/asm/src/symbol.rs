//! Symbols, and the names that one file knows them by.

use crate::Line;
use crate::error::{Result, invalid};
use crate::parse::{BinaryOp, Binding, Expr};
use crate::section::Place;
use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;
use std::rc::Rc;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct SymbolId(u32);
entity_impl!(SymbolId);

pub(crate) struct Symbol {
    /// Empty for `.`.
    pub name: Rc<str>,
    pub definition: Definition,
    /// Where it is defined, or else where it is first named.
    pub line: Line,
    /// `None` until a directive says; it is then local if defined, and global if not.
    pub binding: Option<Binding>,
    pub is_function: bool,
    /// Whether `.set` defined it, and so may define it anew.
    pub is_variable: bool,
}

#[derive(Clone)]
pub(crate) enum Definition {
    Undefined,
    Number(i64),
    Label(Place),
    /// An expression whose value is known only once the sections are placed.
    Deferred(Expr<SymbolId>),
    /// `.comm`: zeroed data that files share, unless one of them defines the symbol.
    Common {
        size: u64,
        align: u64,
    },
}

/// The symbols of all files.
pub(crate) type Symbols = PrimaryMap<SymbolId, Symbol>;

impl Symbol {
    pub fn new(name: Rc<str>, line: Line) -> Self {
        let definition = Definition::Undefined;
        Self { name, definition, line, binding: None, is_function: false, is_variable: false }
    }

    /// Whether it is only a convenience of the assembly, which no report should show.
    pub fn is_temporary(&self) -> bool {
        self.name.is_empty() || self.name.starts_with(".L") || is_numeric(&self.name)
    }
}

pub(crate) fn is_numeric(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_digit())
}

/// What `expr` is known to be while assembling: a number, a label, or else `None`.
pub(crate) fn known_value(expr: &Expr<SymbolId>, symbols: &Symbols) -> Option<Definition> {
    use Definition::{Label, Number};
    let (op, [left, right]) = match expr {
        Expr::Number(value) => return Some(Number(*value)),
        Expr::Symbol(symbol) => {
            let Symbol { definition, binding, .. } = &symbols[*symbol];
            let is_final =
                matches!(definition, Number(_) | Label(_)) && *binding != Some(Binding::Weak);
            return is_final.then(|| definition.clone());
        }
        Expr::Binary(op, operands) => (*op, &**operands),
    };
    match (op, known_value(left, symbols)?, known_value(right, symbols)?) {
        (_, Number(left), Number(right)) => op.apply(left, right).ok().map(Number),
        (BinaryOp::Subtract, Label(end), Label(start))
            if (end.section, end.gaps) == (start.section, start.gaps) =>
        {
            Some(Number(end.offset.wrapping_sub(start.offset) as i64))
        }
        (BinaryOp::Add | BinaryOp::Subtract, Label(place), Number(distance)) => {
            let offset = op.apply(place.offset as i64, distance).ok()? as u64;
            Some(Label(Place { offset, ..place }))
        }
        _ => None,
    }
}

/// The names of one file. A numeric label, or a symbol set twice, is a new symbol each time.
#[derive(Default)]
pub(crate) struct Scope {
    current: FxHashMap<Rc<str>, SymbolId>,
    /// The numeric labels that are referred to and yet to come.
    forward: FxHashMap<Rc<str>, SymbolId>,
}

impl Scope {
    pub fn get(&self, name: &str) -> Option<SymbolId> {
        self.current.get(name).copied()
    }

    pub fn named(&mut self, name: &str, line: Line, symbols: &mut Symbols) -> SymbolId {
        self.get(name).unwrap_or_else(|| declare(&mut self.current, name, line, symbols))
    }

    pub fn forward(&mut self, digits: &str, line: Line, symbols: &mut Symbols) -> SymbolId {
        let known = self.forward.get(digits).copied();
        known.unwrap_or_else(|| declare(&mut self.forward, digits, line, symbols))
    }

    /// The symbol that a definition of `name` is to fill in.
    pub fn for_definition(
        &mut self,
        name: &str,
        line: Line,
        symbols: &mut Symbols,
    ) -> Result<SymbolId> {
        if is_numeric(name) {
            let id = self.forward(name, line, symbols);
            self.current.extend(self.forward.remove_entry(name));
            return Ok(id);
        }
        let id = self.named(name, line, symbols);
        let old = &mut symbols[id];
        match old.definition {
            Definition::Undefined => Ok(id),
            _ if old.is_variable => {
                let binding = old.binding.take();
                let id = declare(&mut self.current, name, line, symbols);
                symbols[id].binding = binding;
                Ok(id)
            }
            _ => Err(invalid!("`{name}` is already defined on line {}", old.line.number)),
        }
    }
}

fn declare(
    names: &mut FxHashMap<Rc<str>, SymbolId>,
    name: &str,
    line: Line,
    symbols: &mut Symbols,
) -> SymbolId {
    let name = Rc::<str>::from(name);
    let id = symbols.push(Symbol::new(name.clone(), line));
    names.insert(name, id);
    id
}
