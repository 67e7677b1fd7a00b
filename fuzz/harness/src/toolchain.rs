//! The plain way from a checked program to an image: passes, assembly text, assembler and linker.
//!
//! This is what `cc` and `run` do, and what a sweep's fast path is audited against.

use phasefuzz_asm::{self as asm, Image, Source};
use phasefuzz_back::emit::{self, SourceLines};
use phasefuzz_back::finalize::FinalizeError;
use phasefuzz_back::ir::Program;
use phasefuzz_back::passes::{Order, PassError, Settings};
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
    let verify = |program: &Program, maker: &dyn ToString| {
        back::verify_program(program)
            .map_err(|error| CompileError::Invalid(maker.to_string(), error))
    };
    let mut program = back::lower(source, faults)?;
    verify(&program, &"baseline")?;
    for step in &order.0 {
        if let Some(changed) = step.run(&program, Settings::new(faults))?.changed {
            verify(&changed, step)?;
            program = changed;
        }
    }
    Ok(program)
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

/// Assembles files and links them with the simulator's C library.
pub fn link(files: &[Source<'_>]) -> Result<Image, asm::Error> {
    asm::link(files, library_address)
}

/// Assembles and links one text that has no file.
pub fn link_one(assembly: &str) -> Result<Image, asm::Error> {
    link(&[Source { name: "<generated>", text: assembly.as_bytes() }])
}
