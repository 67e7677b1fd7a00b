//! The plain way from a checked program to an image: passes, assembly text, assembler and linker.
//!
//! This is what `cc` and `run` do, and what a sweep's fast path is audited against.

use phasefuzz_asm::{self as asm, Image, Source};
use phasefuzz_back::emit::{self, SourceLines};
use phasefuzz_back::finalize::FinalizeError;
use phasefuzz_back::ir::Program;
use phasefuzz_back::passes::{Applied, Order, PassError, Settings, Step, Tally};
use phasefuzz_back::{self as back, Faults, Invalid};
use phasefuzz_front::{Diagnostic, typed};
use phasefuzz_machine::library_address;

/// Why there is no assembly.
#[derive(Debug, thiserror::Error)]
pub enum CompileError {
    /// The program is past a limit of the baseline.
    #[error(transparent)]
    Refused(#[from] Diagnostic),
    /// A pass panicked or did not end.
    #[error(transparent)]
    Pass(#[from] PassError),
    /// The baseline or a pass broke a rule of the IR.
    #[error("`{0}` made invalid code: {1}")]
    Invalid(String, Invalid),
    /// The program is past a limit of finalize.
    #[error(transparent)]
    Finalize(#[from] FinalizeError),
}

/// The IR after `order`, verified at each step.
pub fn optimise(
    source: &typed::Program,
    order: &Order,
    faults: &Faults,
) -> Result<Program, CompileError> {
    run_passes(baseline(source, faults)?, order, Settings::new(faults), |_, _, _| {})
}

/// The baseline IR, verified.
pub fn baseline(source: &typed::Program, faults: &Faults) -> Result<Program, CompileError> {
    verified(back::lower(source, faults)?, &"baseline")
}

/// Runs `order`, and shows `watch` each step, what it did and its verified result.
/// Any limit on rewrites is for all the steps together.
pub fn run_passes(
    mut program: Program,
    order: &Order,
    mut settings: Settings<'_>,
    mut watch: impl FnMut(Step, Tally, &Program),
) -> Result<Program, CompileError> {
    for &step in &order.0 {
        let Applied { changed, tally } = step.run(&program, settings)?;
        if let Some(changed) = changed {
            program = verified(changed, &step)?;
        }
        settings.rewrite_limit = settings.rewrite_limit.map(|left| left - tally.rewrites);
        watch(step, tally, &program);
    }
    Ok(program)
}

fn verified(program: Program, maker: &dyn ToString) -> Result<Program, CompileError> {
    let verdict = back::verify_program(&program);
    verdict.map(|()| program).map_err(|error| CompileError::Invalid(maker.to_string(), error))
}

/// The assembly after `order`.
pub fn compile(
    source: &typed::Program,
    order: &Order,
    faults: &Faults,
    lines: SourceLines<'_>,
) -> Result<String, CompileError> {
    Ok(emit::assembly(&optimise(source, order, faults)?, faults, lines)?)
}

/// A function of an assembly file that the passes will not see.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{file}: `{function}` is left as it is: {obstacle}")]
pub struct Unlifted {
    file: String,
    function: String,
    obstacle: back::lift::Obstacle,
}

/// The IR of an assembly file. `note` hears of each function that stays as text.
pub fn lift(source: Source<'_>, note: impl FnMut(Unlifted)) -> Result<Program, asm::Error> {
    asm::check(source)?;
    Ok(noting_unlifted(source.name, back::lift::lift(source.text), note))
}

pub(crate) fn noting_unlifted(
    file: &str,
    lifted: back::lift::Lifted,
    mut note: impl FnMut(Unlifted),
) -> Program {
    for (function, obstacle) in lifted.unlifted {
        note(Unlifted { file: file.into(), function, obstacle });
    }
    lifted.program
}

/// Assembles files and links them with the simulator's C library.
pub fn link(files: &[Source<'_>]) -> Result<Image, asm::Error> {
    asm::link(files, library_address)
}

/// Assembles and links one text that has no file.
pub fn link_one(assembly: &str) -> Result<Image, asm::Error> {
    link(&[Source { name: "<generated>", text: assembly.as_bytes() }])
}
