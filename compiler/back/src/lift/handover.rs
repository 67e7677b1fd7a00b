//! Gives a program to someone else as assembly, and takes back what they make of it.
//!
//! A function that comes back as it went keeps its IR, with its slots and facts. One that changed
//! is lifted, and whatever its rewrite may have made false about the others is dropped. If more than
//! the code of functions changed, or the calling convention did, the whole file is lifted.

use std::fmt::Write;
use std::sync::Arc;

use phasefuzz_asm::parse::Text;
use rustc_hash::FxHashMap;

use super::convention::{self, Conventions, SIGNATURE};
use super::outline::{Outline, Part};
use super::{Lifted, Obstacle, Symbols, body, whole_file};
use crate::emit::{SourceLines, assembly};
use crate::fault::Faults;
use crate::finalize::FinalizeError;
use crate::ir::{
    Base, Call, Callee, Definition, Function, Kind, Module, Passed, Program, RegSet, Signature,
};
use crate::passes::made_plain;
use crate::verify::{verify_data, verify_program};

/// Starts each comment that holds a line of IR.
const FACT: &str = "#: ";

/// A program, and its assembly for someone who knows only the psABI.
pub struct Handover {
    known: Program,
    text: Arc<str>,
}

/// Assembly that came back changed.
pub struct Returned {
    /// Its statements, one to a line and without comments.
    pub text: Arc<str>,
    /// Its IR.
    pub lifted: Lifted,
}

impl Handover {
    /// Prepares `program` to be given away.
    pub fn new(program: &Program) -> Result<Handover, FinalizeError> {
        let known = made_plain(program);
        Ok(Handover { text: assembly(&known, &Faults::NONE, SourceLines::Omitted)?.into(), known })
    }

    /// Passes on what was [`Returned`] earlier, exactly as it came.
    pub fn again(program: Program, text: Arc<str>) -> Handover {
        Handover { known: program, text }
    }

    /// The assembly.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The assembly, and then the IR in comments, from which [`lift`](super::lift) has the facts.
    pub fn text_with_facts(&self) -> String {
        let mut text = format!("{}\n", self.text);
        for line in self.known.to_string().lines().filter(|line| !line.is_empty()) {
            writeln!(text, "{FACT}{line}").expect("writing to a string");
        }
        text
    }

    /// Lifts `returned`, which assembles, unless it has the statements that were sent.
    pub fn take_back(&self, returned: &[u8]) -> Option<Returned> {
        let (sent, returned) = (Text::new(self.text.as_bytes()), Text::new(returned));
        let (sent, returned) = (Outline::new(&sent), Outline::new(&returned));
        if sent.has_statements_of(&returned) {
            return None;
        }
        let signatures = Signatures::of(&self.known);
        let lifted = match self.merge(&sent, &returned, &signatures) {
            Some(program) => Lifted { program, unlifted: Vec::new() },
            // The file's own compiler has left the psABI already.
            None if self
                .known
                .functions
                .iter()
                .any(|it| it.calls().any(Call::spares_temporaries)) =>
            {
                whole_file(&returned, |_, _| Ok(()))
            }
            None => {
                whole_file(&returned, |function, module| signatures.hold_to_abi(function, module))
            }
        };
        Some(Returned {
            text: returned.parts.iter().map(Part::text).collect::<String>().into(),
            lifted,
        })
    }

    /// The known program with the functions that differ lifted, if nothing else differs.
    fn merge(
        &self,
        sent: &Outline,
        returned: &Outline,
        signatures: &Signatures,
    ) -> Option<Program> {
        let is_ours = self.known.module.verbatim.is_none()
            && sent.functions().count() == self.known.functions.len();
        (is_ours && sent.is_alike_but_for_code(returned)).then_some(())?;
        let conventions = Conventions::find(returned);
        let mut symbols = Symbols::new(Module::clone(&self.known.module));
        let mut functions = self.known.functions.clone();
        for (function, (old, new)) in
            functions.iter_mut().zip(sent.functions().zip(returned.functions()))
        {
            if !old.code().eq(new.code()) {
                let mut body = body::lift(new, returned, &conventions, &mut symbols).ok()?;
                body.function.clobbers = RegSet::CALLER_SAVED;
                signatures.hold_to_abi(&mut body.function, &symbols.module).ok()?;
                let body = body.checked(&symbols.module).ok().filter(|it| it.labels.is_empty())?;
                release_globals(&body.function, &mut symbols.module);
                *function = Arc::new(body.function);
            }
        }
        if functions == self.known.functions {
            return Some(self.known.clone());
        }
        functions.iter_mut().for_each(|function| forget_extensions(Arc::make_mut(function)));
        let mut program = Program { module: Arc::new(symbols.module), functions };
        program.find_effects();
        Some(program)
    }
}

/// Lifts assembly that has the comments of [`Handover::text_with_facts`]. They count only for
/// code that they still compile to.
pub(super) fn recall(assembly: &[u8]) -> Option<Lifted> {
    let lines = assembly.split_inclusive(|&byte| byte == b'\n');
    let facts: Vec<&[u8]> = lines.filter_map(|line| line.strip_prefix(FACT.as_bytes())).collect();
    let known: Program = String::from_utf8(facts.concat()).ok()?.parse().ok()?;
    verify_program(&known).and(verify_data(&known.module)).ok()?;
    (!known.functions.is_empty()).then_some(())?;
    let handover = Handover::new(&known).ok()?;
    let changed = handover.take_back(assembly).map(|returned| returned.lifted);
    Some(changed.unwrap_or(Lifted { program: handover.known, unlifted: Vec::new() }))
}

/// Which registers really carry arguments and results, by the names of the functions.
struct Signatures<'a> {
    defined: FxHashMap<&'a str, Signature>,
    /// The least that any call passes, and the most that any expects. Pointers have no name.
    called: FxHashMap<Option<&'a str>, Signature>,
}

impl<'a> Signatures<'a> {
    fn of(known: &'a Program) -> Signatures<'a> {
        let (mut defined, mut called) = (FxHashMap::default(), FxHashMap::default());
        for function in known.functions.iter().filter(|function| function.can_grow_frame()) {
            defined.insert(known.module.symbols[function.symbol].name.as_str(), function.signature);
            for call in function.calls() {
                let Signature { arguments, results, .. } =
                    called.entry(callee_name(call, &known.module)).or_insert(call.signature);
                *arguments = combine(*arguments, call.signature.arguments, u8::min);
                *results = combine(*results, call.signature.results, u8::max);
            }
        }
        Signatures { defined, called }
    }

    /// Lets each call of a lifted function destroy all that the psABI allows, so that our passes
    /// rely on no more than the next user's pass expects. Fails if the code itself relies on more.
    fn hold_to_abi(&self, function: &mut Function, module: &Module) -> Result<(), Obstacle> {
        function.visit_calls_mut(|call| call.clobbers |= RegSet::CALLER_SAVED);
        let own = self.defined.get(module.symbols[function.symbol].name.as_str()).copied();
        let signature = own.unwrap_or(Signature { results: Passed::default(), ..SIGNATURE });
        let mut as_known = Function { signature, ..function.clone() };
        as_known.visit_calls_mut(|call| {
            let known = self.called.get(&callee_name(call, module)).copied();
            call.signature =
                known.unwrap_or(Signature { arguments: Passed::default(), ..SIGNATURE });
        });
        match convention::private_uses(&as_known, RegSet::EMPTY) {
            (false, false) => Ok(()),
            _ => Err("it reads a register in which the ABI promises it nothing"),
        }
    }
}

fn callee_name<'a>(call: &Call, module: &'a Module) -> Option<&'a str> {
    let Callee::Direct(symbol) = call.callee else { return None };
    Some(&module.symbols[symbol].name)
}

fn combine(a: Passed, b: Passed, choose: fn(u8, u8) -> u8) -> Passed {
    Passed { ints: choose(a.ints, b.ints), floats: choose(a.floats, b.floats), words: 0 }
}

/// Lifted accesses do not name their objects, so every global within their reach has to escape.
fn release_globals(function: &Function, module: &mut Module) {
    let named = function.insts().filter_map(|inst| match inst.kind {
        Kind::Addr { address, .. } | Kind::Load { address, .. } | Kind::Store { address, .. } => {
            if let Base::Symbol(symbol) = address.base {
                Some(symbol)
            } else {
                None
            }
        }
        _ => None,
    });
    let pinned = module.globals().take_while(|(_, data)| data.pinned).map(|(symbol, _)| symbol);
    for symbol in named.chain(pinned).collect::<Vec<_>>() {
        if let Definition::Data(data) = &mut module.symbols[symbol].definition {
            data.escapes = true;
        }
    }
}

/// A rewrite that sees both sides of a call may drop a sign extension that neither needs.
fn forget_extensions(function: &mut Function) {
    let forget = |signature: &mut Signature| {
        (signature.arguments.words, signature.results.words) = (0, 0);
    };
    forget(&mut function.signature);
    function.visit_calls_mut(|call| forget(&mut call.signature));
}
