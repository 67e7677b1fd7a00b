//! The programs that are put to a subject.

use std::path::Path;
use std::slice;
use std::sync::Arc;

use phasefuzz_front::syntax::Unit;
use phasefuzz_front::{self as front, Diagnostic, SourceMap, Std, typed};

use crate::files;
use crate::load::{CProgram, LoadError, load_c_texts};

/// One file of valid C, and its input.
#[derive(Clone, Debug)]
pub struct TestProgram {
    /// The syntax tree, which prints as the program.
    pub unit: Unit,
    /// What the checker made of it.
    pub typed: typed::Program,
    /// The edition of C.
    pub std: Std,
    /// Standard input.
    pub stdin: Arc<[u8]>,
}

impl TestProgram {
    /// Checks `unit`.
    pub fn new(unit: Unit, std: Std, stdin: Arc<[u8]>) -> Result<TestProgram, Diagnostic> {
        let typed = front::check(slice::from_ref(&unit), std)?;
        Ok(TestProgram { unit, typed, std, stdin })
    }
}

/// A test program, with where it came from.
#[derive(Debug)]
pub struct Specimen {
    /// The program.
    pub program: TestProgram,
    /// A path, or the command that generates it.
    pub origin: String,
    /// Its text, if it was read from any.
    pub sources: SourceMap,
}

impl Specimen {
    /// Loads `X.c`, with `X.c.stdin` as its input if that exists.
    pub fn from_file(path: &Path, options: &front::Options) -> Result<Specimen, LoadError> {
        let stdin = files::read_beside(path, "stdin")?.unwrap_or_default();
        Specimen::from_text(path, &files::read(path)?, options, stdin.into())
    }

    /// Loads the contents of the file `path`.
    pub fn from_text(
        path: &Path,
        text: &[u8],
        options: &front::Options,
        stdin: Arc<[u8]>,
    ) -> Result<Specimen, LoadError> {
        let CProgram { mut units, typed, sources } = load_c_texts([(path, text)], options)?;
        let program = TestProgram { unit: units.remove(0), typed, std: options.std, stdin };
        Ok(Specimen { program, origin: path.display().to_string(), sources })
    }

    /// Checks what the generator made.
    pub fn generated(unit: Unit, origin: String) -> Result<Specimen, String> {
        let program = TestProgram::new(unit, Std::default(), Arc::default());
        let program = program.map_err(|error| format!("the generator made invalid C: {error}"))?;
        Ok(Specimen::without_source(program, origin))
    }

    /// A program that exists only as a tree.
    pub fn without_source(program: TestProgram, origin: String) -> Specimen {
        Specimen { program, origin, sources: SourceMap::new() }
    }

    /// The program as it is when it has been printed and read again.
    pub(crate) fn reprinted(&self) -> Result<Specimen, LoadError> {
        let TestProgram { unit, std, stdin, .. } = &self.program;
        let options = front::Options { std: *std, ..front::Options::default() };
        Specimen::from_text("case.c".as_ref(), unit.to_string().as_bytes(), &options, stdin.clone())
    }
}
