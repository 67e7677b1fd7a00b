//! Giving symbols their values: across files first, and as addresses once sections are placed.

use super::{Failure, Placed};
use crate::assemble::Program;
use crate::error::{Problem, invalid};
use crate::layout::DataKind;
use crate::parse::{Binding, Expr, SectionKind};
use crate::section::{Place, Section};
use crate::symbol::{Definition, Symbol, SymbolId, is_numeric};
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

/// How deep expressions, and the symbols that `.set` defines by them, may refer to one another.
const MAX_DEPTH: u32 = 512;

/// Which of several definitions of a name is the one: the greatest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Strength {
    Weak,
    Common,
    Strong,
}

/// How strongly `symbol` is offered to other files, if it is.
fn strength(symbol: &Symbol) -> Option<Strength> {
    match (&symbol.definition, symbol.binding?) {
        (Definition::Undefined, _) | (_, Binding::Local) => None,
        (_, Binding::Weak) => Some(Strength::Weak),
        (Definition::Common { .. }, _) => Some(Strength::Common),
        _ => Some(Strength::Strong),
    }
}

/// Makes each use of a name that files share refer to its one definition, and gives each common
/// symbol that is left its room.
pub(super) fn join_files(program: &mut Program) -> Result<(), Failure> {
    let symbols = &mut program.symbols;
    let mut exports = FxHashMap::default();
    for id in symbols.keys() {
        let Some(offered) = strength(&symbols[id]) else { continue };
        let holder = exports.entry(symbols[id].name.clone()).or_insert(id);
        let Ok([held, symbol]) = symbols.get_disjoint_mut([*holder, id]) else { continue };
        if (strength(held), offered) == (Some(Strength::Strong), Strength::Strong) {
            let (file, line) = (&program.files[held.line.file as usize], held.line.number);
            let problem = invalid!("`{}` is already defined at {file}:{line}", symbol.name);
            return Err(Failure(problem, Some(symbol.line)));
        }
        if let (
            Definition::Common { size, align },
            &Definition::Common { size: other_size, align: other_align },
        ) = (&mut held.definition, &symbol.definition)
        {
            (*size, *align) = (other_size.max(*size), other_align.max(*align));
        }
        if Some(offered) > strength(held) {
            *holder = id;
        }
    }
    for (id, symbol) in symbols.iter_mut() {
        let is_shared =
            matches!(symbol.definition, Definition::Undefined) || strength(symbol).is_some();
        if let Some(&holder) =
            exports.get(&symbol.name).filter(|&&holder| is_shared && holder != id)
        {
            symbol.definition = Definition::Deferred(Expr::Symbol(holder));
        } else if let Definition::Common { size, align } = symbol.definition {
            let room = Section {
                length: size,
                align,
                ..Section::new(SectionKind::Data(DataKind::Zeroed))
            };
            let section = program.sections.push(room);
            symbol.definition = Definition::Label(Place { section, gaps: 0, offset: 0 });
        }
    }
    Ok(())
}

/// Evaluates expressions over a placed program.
pub(super) struct Resolver<'a> {
    placed: &'a Placed<'a>,
    library: &'a dyn Fn(&str) -> Option<u64>,
    values: SecondaryMap<SymbolId, Option<i64>>,
}

impl<'a> Resolver<'a> {
    pub fn new(placed: &'a Placed, library: &'a dyn Fn(&str) -> Option<u64>) -> Self {
        Self { placed, library, values: SecondaryMap::new() }
    }

    pub fn value(&mut self, expr: &Expr<SymbolId>) -> Result<i64, Problem> {
        self.expression(expr, 0)
    }

    fn expression(&mut self, expr: &Expr<SymbolId>, depth: u32) -> Result<i64, Problem> {
        match expr {
            Expr::Number(value) => Ok(*value),
            Expr::Symbol(id) if let Some(value) = self.values[*id] => Ok(value),
            Expr::Symbol(id) => {
                let value = self.symbol(&self.placed.program.symbols[*id], depth + 1)?;
                self.values[*id] = Some(value);
                Ok(value)
            }
            Expr::Binary(op, operands) => op.apply(
                self.expression(&operands[0], depth + 1)?,
                self.expression(&operands[1], depth + 1)?,
            ),
        }
    }

    fn symbol(&mut self, symbol: &Symbol, depth: u32) -> Result<i64, Problem> {
        let name = &*symbol.name;
        match symbol.definition {
            Definition::Number(value) => Ok(value),
            Definition::Label(place) if self.placed.kind(place) == SectionKind::Unloaded => {
                Err(invalid!("`{name}` is in a section that is not loaded"))
            }
            Definition::Label(place) => Ok(self.placed.address(place) as i64),
            Definition::Deferred(_) if depth > MAX_DEPTH => Err(invalid!(
                "the definition of `{name}` is circular, or more than {MAX_DEPTH} deep"
            )),
            Definition::Deferred(ref expr) => self.expression(expr, depth),
            _ if is_numeric(name) => Err(invalid!("no label `{name}` comes after this line")),
            _ => match (self.library)(name) {
                Some(address) => Ok(address as i64),
                None if symbol.binding == Some(Binding::Weak) => Ok(0),
                None => Err(Problem::Undefined(name.into())),
            },
        }
    }
}
