//! Running one program for a person: building it from any kind of file, and saying how it ended.

mod breakpoints;
mod core_file;
mod profile;
mod trace;

use std::fmt::{self, Write};
use std::path::{Path, PathBuf};

use phasefuzz_asm::{self as asm, Image, Line, Source, is_elf};
use phasefuzz_back::Faults;
use phasefuzz_back::emit::{self, SourceLines};
use phasefuzz_back::ir::Program;
use phasefuzz_back::passes::{Order, Settings};
use phasefuzz_front as front;
use phasefuzz_isa::Core;
use phasefuzz_machine::{End, Outcome, library_function_at};

pub use self::breakpoints::{Breakpoint, Breakpoints, NoSuchLine};
pub use self::core_file::{CoreError, load_core};
pub use self::profile::{Profile, Share};
pub use self::trace::Trace;
use crate::file_kind::FileKind;
use crate::files::{self, FileError};
use crate::load::{LoadError, load_c_texts};
use crate::toolchain::{self, CompileError, Unlifted};

/// The status of a program that ran out of fuel, as `timeout` has it.
pub const OUT_OF_FUEL_STATUS: u8 = 124;
/// The status of a program that was stopped for breaking a rule, as if it had called `abort`.
pub const STOPPED_STATUS: u8 = 134;

/// How C becomes machine code.
#[derive(Clone, Copy)]
pub struct Recipe<'a> {
    /// How it is read.
    pub c: &'a front::Options,
    /// The passes.
    pub order: &'a Order,
    /// The planted faults that are on.
    pub faults: &'a Faults,
    /// The core to schedule and align for.
    pub core: &'a Core,
}

impl Recipe<'_> {
    /// The assembly of `program` after the passes.
    fn apply(self, program: Program, lines: SourceLines<'_>) -> Result<String, CompileError> {
        let settings = Settings { core: self.core, ..Settings::new(self.faults) };
        let program = toolchain::run_passes(program, self.order, settings, |_, _, _| {})?;
        Ok(emit::assembly(&program, self.faults, lines)?)
    }
}

/// Why there is nothing to run.
#[derive(Debug, thiserror::Error)]
pub enum BuildError {
    /// A file could not be read, or its C was refused.
    #[error(transparent)]
    Load(#[from] LoadError),
    /// The compiler failed.
    #[error(transparent)]
    Compile(#[from] CompileError),
    /// The assembler or the linker refused.
    #[error(transparent)]
    Link(#[from] asm::Error),
    /// An ELF file is not one that the simulator can run.
    #[error("{}: {cause}", path.display())]
    Elf {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: asm::ElfError,
    },
    /// An ELF file was given with others.
    #[error("{} is an executable, so it cannot be linked with other files", .0.display())]
    ElfAmongOthers(PathBuf),
    /// Passes were asked for, and would have had no effect.
    #[error("passes work on C and assembly, not on an executable")]
    NothingToOptimise,
}

/// Builds the program that `paths` make up: C and assembly (`.s`) files, or one static ELF file.
/// `note` hears of each function of the assembly that the passes, if there are any, leave as text.
pub fn build(
    paths: &[PathBuf],
    recipe: Recipe<'_>,
    mut note: impl FnMut(Unlifted),
) -> Result<Image, BuildError> {
    let read = |path| files::read(path).map(|bytes| (path, bytes));
    let contents: Result<Vec<_>, FileError> =
        paths.iter().map(PathBuf::as_path).map(read).collect();
    let contents = contents.map_err(LoadError::from)?;
    let (c, others): (Vec<_>, Vec<_>) = contents.iter().partition(|(path, bytes)| {
        !matches!(FileKind::of(path, bytes), FileKind::Assembly | FileKind::Elf)
    });
    if let Some((path, bytes)) = others.iter().find(|(_, bytes)| is_elf(bytes)) {
        return match paths.len() {
            1 if !recipe.order.0.is_empty() => Err(BuildError::NothingToOptimise),
            1 => asm::load_elf(bytes).map_err(|cause| BuildError::Elf { path: path.into(), cause }),
            _ => Err(BuildError::ElfAmongOthers(path.into())),
        };
    }
    let compiled = if c.is_empty() { None } else { Some(compile(&c, recipe)?) };
    let mut texts = Vec::new();
    for (path, text) in others {
        texts.push(optimise_assembly(
            Source { name: &path.to_string_lossy(), text },
            recipe,
            &mut note,
        )?);
    }
    let compiled = compiled.iter().map(|text| Source { name: "<compiled>", text: text.as_bytes() });
    let written = texts.iter().map(|(name, text)| Source { name, text });
    Ok(toolchain::link(&compiled.chain(written).collect::<Vec<_>>())?)
}

/// The name and the text of an assembly file after the passes.
fn optimise_assembly(
    source: Source<'_>,
    recipe: Recipe<'_>,
    note: impl FnMut(Unlifted),
) -> Result<(String, Vec<u8>), BuildError> {
    if recipe.order.0.is_empty() {
        return Ok((source.name.into(), source.text.into()));
    }
    let text = recipe.apply(toolchain::lift(source, note)?, SourceLines::Omitted)?;
    // Its lines are no longer those of the file.
    Ok((format!("<{} after the passes>", source.name), text.into()))
}

fn compile(texts: &[&(&Path, Vec<u8>)], recipe: Recipe<'_>) -> Result<String, BuildError> {
    let program = load_c_texts(texts.iter().map(|(path, bytes)| (*path, &bytes[..])), recipe.c)?;
    let lines = SourceLines::Directives(&program.sources);
    let baseline = toolchain::baseline(&program.typed, recipe.faults);
    baseline.and_then(|baseline| recipe.apply(baseline, lines)).map_err(|error| match error {
        CompileError::Refused(cause) => LoadError::refused(&cause, &program.sources).into(),
        error => error.into(),
    })
}

/// The status that a shell would report, unless the end is no doing of the program's.
pub fn shell_status(end: End) -> Option<u8> {
    match end {
        End::Exit(status) => Some(status),
        End::Trap(trap) => Some(128 + trap.signal()),
        End::OutOfStack => shell_status(phasefuzz_machine::Trap::Store(0).into()),
        End::Abi(_) => Some(STOPPED_STATUS),
        End::OutOfFuel => Some(OUT_OF_FUEL_STATUS),
        End::OutputLimit | End::Unsupported(_) => None,
    }
}

/// How a run ended, then a line for where, and one for each call that led there.
pub fn describe_end(outcome: &Outcome, image: &Image) -> String {
    let mut text = match outcome.end {
        End::Abi(violation) => format!("the calling convention is broken: {violation}"),
        End::OutOfFuel => format!("out of fuel after {} instructions", outcome.instructions),
        end => end.to_string(),
    };
    for (depth, &address) in outcome.backtrace.iter().enumerate() {
        let how = if depth == 0 { "in" } else { "called from" };
        write!(text, "\n  {how} {}", Place { image, address }).expect("writing to a string");
    }
    text
}

/// An address in words: its function, its line of C and its line of assembly, as far as known.
struct Place<'a> {
    image: &'a Image,
    address: u64,
}

impl fmt::Display for Place<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Place { image, address } = *self;
        if let Some(function) = library_function_at(address) {
            return write!(f, "{} (C library)", function.name());
        }
        let function = image.function_at(address).map_or("?", |symbol| &symbol.name);
        let Some(origin) = image.origin_at(address) else {
            return write!(f, "{function} at {address:#x}");
        };
        let assembly = line_name(image, origin.assembly);
        match origin.source {
            Some(source) => write!(f, "{function} at {} ({assembly})", line_name(image, source)),
            None => write!(f, "{function} at {assembly}"),
        }
    }
}

fn line_name(image: &Image, line: Line) -> String {
    format!("{}:{}", image.file_name(line).replace(char::is_control, "?"), line.number)
}
