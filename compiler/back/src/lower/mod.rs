//! The baseline: the typed tree becomes the code of a plain stack machine.
//!
//! Every local lives in the frame. An expression leaves its value in `a0` or `fa0`; one that has
//! two operands pushes the first to a numbered slot while it evaluates the second. A variable is
//! read by computing its address and loading from it. This is the control of every experiment, so
//! it stays naive and easy to trust: it folds nothing, and adds nothing for the passes to remove.
//!
//! In a register, an integer narrower than 32 bits is extended as its type says, and then every
//! integer of up to 32 bits is sign-extended from bit 31, as the psABI has it for arguments. The
//! "value" of a struct or union is its address, which whoever receives it reads at once.

mod abi;
mod arithmetic;
mod assign;
mod builder;
mod call;
mod convert;
mod expr;
mod function;
mod memory;
mod place;
mod stmt;
mod symbols;

use std::sync::Arc;

use phasefuzz_front::{Diagnostic, typed};

use crate::fault::{Fault, Faults};
use crate::ir::Program;
use function::Lowerer;
use symbols::Symbols;

/// The faults planted in the baseline.
pub(crate) const FAULTS: &[&Fault] = &[
    &memory::UNSIGNED_LOAD,
    &convert::SKIPS_ZERO_EXTENSION,
    &convert::SKIPS_TRUNCATION,
    &expr::WORD_SHIFT,
    &assign::UPDATE_UNWRAPPED,
    &assign::BIT_FIELD_RESULT,
    &stmt::WORD_SWITCH,
];

const fn fault(name: &'static str, summary: &'static str) -> Fault {
    Fault { name, summary, site: "baseline", rule: None }
}

/// Compiles a checked program to the baseline IR. The only error is a frame that is too large.
pub fn lower(program: &typed::Program, faults: &Faults) -> Result<Program, Diagnostic> {
    let mut symbols = Symbols::new(program);
    let mut functions = Vec::new();
    for (id, function) in &program.functions {
        if let Some(body) = &function.body {
            functions.push(Arc::new(Lowerer::lower(program, id, body, &mut symbols, faults)?));
        }
    }
    let mut program = Program { module: Arc::new(symbols.finish()), functions };
    program.find_effects();
    Ok(program)
}
