//! Reads the text that [`print`](super::print) writes.
//!
//! Labels and slots may have any names, so that tests can be written by hand. The parser checks
//! only that names are defined; whether the code makes sense is for the verifier to say.

mod body;
mod line;
mod operand;

use std::str::FromStr;
use std::sync::Arc;

use cranelift_entity::EntityRef;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    Data, Definition, Effects, Function, Linkage, Module, Piece, Program, Relocation, Symbol,
    SymbolId, Verbatim,
};
pub use line::ParseError;
use line::{Line, Result};

/// What the names of one kind stand for. They are numbered as they are defined.
struct Names<'a, Id> {
    kind: &'static str,
    ids: FxHashMap<&'a str, Id>,
}

impl<'a, Id: EntityRef> Names<'a, Id> {
    fn new(kind: &'static str) -> Self {
        Names { kind, ids: FxHashMap::default() }
    }

    fn define(&mut self, line: &mut Line<'a>) -> Result<()> {
        let name = line.advance();
        match self.ids.insert(name, Id::new(self.ids.len())) {
            Some(_) => Err(line.error(format!("`{name}` is defined twice"))),
            None => Ok(()),
        }
    }

    fn accept(&self, line: &mut Line) -> Option<Id> {
        line.take_if(|name| self.ids.get(name).copied())
    }

    fn expect(&self, line: &mut Line) -> Result<Id> {
        self.accept(line).ok_or_else(|| line.expected(&format!("a defined {}", self.kind)))
    }
}

fn starts_symbol(line: &Line) -> bool {
    matches!(line.peek(), ".function" | ".data" | ".import" | ".verbatim")
}

impl FromStr for Program {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Program> {
        let (effects, lines): (Vec<_>, Vec<_>) =
            Line::all(text).into_iter().partition(|line| line.peek() == ".effects");
        let (file, lines): (Vec<_>, Vec<_>) =
            lines.into_iter().partition(|line| matches!(line.peek(), ".line" | ".code"));
        let items = || lines.chunk_by(|_, next| !starts_symbol(next));
        let mut symbols = Names::new("symbol");
        for mut heading in items().map(|lines| lines[0]) {
            if !starts_symbol(&heading) {
                return Err(heading.expected("`.function`, `.data` or `.import`"));
            }
            heading.advance();
            symbols.define(&mut heading)?;
        }

        let (mut module, mut functions) = (Module::default(), Vec::new());
        for lines in items() {
            let (symbol, function) = symbol(module.symbols.next_key(), lines, &symbols)?;
            module.symbols.push(symbol);
            functions.extend(function.map(Arc::new));
        }
        for mut line in effects {
            line.advance();
            module.effects.insert(symbols.expect(&mut line)?, effects_of(&mut line, &symbols)?);
        }
        module.verbatim = verbatim(&file, &functions, &symbols)?.map(Arc::new);
        Ok(Program { module: Arc::new(module), functions })
    }
}

/// The file that the program was lifted from, in which each function has one place.
fn verbatim(
    lines: &[Line],
    functions: &[Arc<Function>],
    symbols: &Names<SymbolId>,
) -> Result<Option<Verbatim>> {
    let Some(last) = lines.last() else { return Ok(None) };
    let mut unplaced: FxHashSet<SymbolId> = functions.iter().map(|it| it.symbol).collect();
    let mut pieces = Vec::new();
    for mut line in lines.iter().copied() {
        pieces.push(if line.advance() == ".code" {
            let symbol = Some(symbols.expect(&mut line)?).filter(|symbol| unplaced.remove(symbol));
            let symbol = symbol.ok_or_else(|| line.error("`.code` takes each function once"))?;
            Piece::Function { symbol, original: None, after: String::new() }
        } else {
            let mut bytes = Vec::new();
            line.string(&mut bytes)?;
            Piece::Text(format!("{}\n", String::from_utf8_lossy(&bytes)))
        });
        line.end()?;
    }
    match unplaced.is_empty() {
        true => Ok(Some(Verbatim(pieces))),
        false => Err(last.error("a function has no `.code` line")),
    }
}

fn effects_of(line: &mut Line, symbols: &Names<SymbolId>) -> Result<Effects> {
    let mut effects = Effects::default();
    line.facts(|line| {
        let reach = if line.accept("reads") {
            &mut effects.reads
        } else if line.accept("writes") {
            &mut effects.writes
        } else {
            return Ok(line.flag("observable", &mut effects.observable));
        };
        line.list(|line| {
            if !line.flag("escaped", &mut reach.escaped)
                && !line.flag("globals", &mut reach.all_globals)
            {
                reach.add_global(symbols.expect(line)?);
            }
            Ok(())
        })?;
        Ok(true)
    })?;
    line.end().map(|()| effects)
}

/// The facts that the heading of any symbol may state.
#[derive(Default)]
struct SymbolFacts {
    internal: bool,
    noinline: bool,
}

impl SymbolFacts {
    fn accept(&mut self, line: &mut Line) -> bool {
        line.flag("static", &mut self.internal) || line.flag("noinline", &mut self.noinline)
    }
}

fn symbol(
    id: SymbolId,
    lines: &[Line],
    symbols: &Names<SymbolId>,
) -> Result<(Symbol, Option<Function>)> {
    let (mut heading, contents) = (lines[0], &lines[1..]);
    let directive = heading.advance();
    let name = heading.take("a name after `@`", |word| word.strip_prefix('@'))?.into();
    let (mut facts, mut function) = (SymbolFacts::default(), None);
    let mut definition =
        if directive == ".verbatim" { Definition::Verbatim } else { Definition::Imported };
    if directive == ".data" {
        definition = Definition::Data(data(&mut heading, &mut facts, contents, symbols)?);
    } else if directive == ".function" && heading.peek() == "(" {
        function = Some(body::function(id, &mut heading, &mut facts, contents, symbols)?);
    } else if let Some(line) = contents.first() {
        return Err(line.error("only data, and a function with a signature, have contents"));
    } else {
        heading.facts(|line| Ok(facts.accept(line)))?;
    }
    heading.end()?;
    if directive == ".function" {
        definition = Definition::Function { noinline: facts.noinline };
    }
    let linkage = if facts.internal { Linkage::Internal } else { Linkage::External };
    Ok((Symbol { name, linkage, definition }, function))
}

fn data(
    heading: &mut Line,
    facts: &mut SymbolFacts,
    contents: &[Line],
    symbols: &Names<SymbolId>,
) -> Result<Data> {
    let (size, align) = (heading.comma()?.number()?, heading.comma()?.number()?);
    let mut data = Data { size, align, ..Data::default() };
    heading.facts(|line| {
        Ok(facts.accept(line)
            || line.flag("readonly", &mut data.read_only)
            || line.flag("escaped", &mut data.escapes)
            || line.flag("pinned", &mut data.pinned))
    })?;
    for mut line in contents.iter().copied() {
        if line.accept(".ascii") {
            line.string(&mut data.bytes)?;
        } else if line.accept(".address") {
            let (offset, addend) = (line.number()?, line.comma()?.number()?);
            let symbol = line.parenthesized(|line| symbols.expect(line))?;
            data.relocations.push(Relocation { offset, symbol, addend });
        } else {
            return Err(line.expected("`.ascii` or `.address`"));
        }
        line.end()?;
    }
    Ok(data)
}
