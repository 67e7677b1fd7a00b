//! Lifts assembly, from any compiler or any hand, back into the IR.
//!
//! Only functions are lifted, and only those of which everything needed can be proved; the rest
//! of the text, data included, is kept as it is. A lifted function has its frame laid out and no
//! facts about memory. The psABI is trusted for callee-saved registers, and for calls of code that
//! is not in the file. What the file's own functions do to the other registers is worked out.

mod body;
mod convention;
mod handover;
mod outline;

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::finalize::may_need_scratch;
use crate::ir::{
    Definition, Function, Linkage, Module, Piece, Program, Symbol, SymbolId, Terminator, Verbatim,
};
use crate::verify::verify;
use body::Body;
use convention::Conventions;
pub use handover::{Handover, Returned};
use outline::{Outline, Part};
use phasefuzz_asm::parse::Text;

/// In a larger function, a jump may come to be out of the reach of one instruction.
const MAX_SIZE_WITHOUT_SCRATCH: usize = 1 << 14;

/// Why a function stays as text.
pub type Obstacle = &'static str;

/// What came of lifting a file.
pub struct Lifted {
    /// Prints as assembly that does what the file did.
    pub program: Program,
    /// The functions that passes will not see, and why.
    pub unlifted: Vec<(String, Obstacle)>,
}

/// Lifts a file that assembles.
pub fn lift(assembly: &[u8]) -> Lifted {
    handover::recall(assembly)
        .unwrap_or_else(|| whole_file(&Outline::new(&Text::new(assembly)), |_, _| Ok(())))
}

/// Lifts each function that can be and that `admit` accepts, and keeps the rest as text.
fn whole_file(
    outline: &Outline,
    admit: impl Fn(&mut Function, &Module) -> Result<(), Obstacle>,
) -> Lifted {
    let conventions = Conventions::find(outline);
    let mut symbols = Symbols::new(Module::default());
    for name in &outline.defined {
        symbols.add(name, Definition::Verbatim);
    }
    let bodies = outline
        .functions()
        .map(|function| body::lift(function, outline, &conventions, &mut symbols));
    let mut bodies: Vec<Result<Body, Obstacle>> = bodies.collect();
    convention::reject_private(outline, &mut bodies, &symbols);

    let (mut functions, mut pieces, mut unlifted) = (Vec::new(), Vec::new(), Vec::new());
    let mut bodies = bodies.into_iter();
    for part in &outline.parts {
        let Part::Function(source) = part else {
            pieces.push(Piece::Text(part.text()));
            continue;
        };
        match bodies
            .next()
            .expect("a body for each function")
            .and_then(|mut body| admit(&mut body.function, &symbols.module).map(|()| body))
            .and_then(|body| body.checked(&symbols.module))
        {
            Ok(Body { function, labels }) => {
                symbols.module.symbols[function.symbol].definition =
                    Definition::Function { noinline: true };
                let after = labels + &source.outside_text();
                pieces.push(Piece::Function {
                    symbol: function.symbol,
                    original: Some((function.fingerprint(), part.text())),
                    after,
                });
                functions.push(Arc::new(function));
            }
            Err(obstacle) => {
                unlifted.push((source.name.to_owned(), obstacle));
                pieces.push(Piece::Text(part.text()));
            }
        }
    }
    functions.sort_by_key(|function| function.symbol);
    let module = Module { verbatim: Some(Arc::new(Verbatim(pieces))), ..symbols.module };
    Lifted { program: Program { module: Arc::new(module), functions }, unlifted }
}

/// The module being built, and its symbols by name.
struct Symbols {
    module: Module,
    ids: FxHashMap<String, SymbolId>,
}

impl Symbols {
    fn new(module: Module) -> Symbols {
        let ids = module.symbols.iter().map(|(id, symbol)| (symbol.name.to_string(), id)).collect();
        Symbols { module, ids }
    }

    /// The symbol with this name, which is given `definition` if it is new.
    fn add(&mut self, name: &str, definition: Definition) -> SymbolId {
        // Text that is not lifted may name anything, so nothing is internal.
        let new = || {
            self.module.symbols.push(Symbol {
                name: name.into(),
                linkage: Linkage::External,
                definition,
            })
        };
        *self.ids.entry(name.to_owned()).or_insert_with(new)
    }
}

impl Body {
    fn checked(self, module: &Module) -> Result<Body, Obstacle> {
        verify(&self.function, module).map_err(|invalid| invalid.problem)?;
        if self.lacks_scratch() { Err("it leaves no temporary register unused") } else { Ok(self) }
    }

    /// Finalize cannot save a scratch register here, so code that may need one must leave one unused.
    fn lacks_scratch(&self) -> bool {
        let function = &self.function;
        let needs_scratch = function.size() > MAX_SIZE_WITHOUT_SCRATCH
            || function
                .blocks
                .values()
                .any(|block| matches!(block.terminator, Terminator::Table { .. }))
            || function.insts().any(|inst| may_need_scratch(&inst.kind));
        needs_scratch
            && ((function.clobbers & convention::SCRATCH) - function.mentioned()).is_empty()
    }
}
