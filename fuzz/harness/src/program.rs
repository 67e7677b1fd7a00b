//! The programs that are put to a subject.

use std::path::{Path, PathBuf};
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
    /// The files of C that it is linked with, which no subject compiles and no reduction changes.
    runtime: Arc<[Unit]>,
    /// Whether it is also linked with assembly, which the reference cannot run.
    pub has_opaque_runtime: bool,
}

/// What a course gives each program: declarations, and the code behind them.
#[derive(Clone, Debug, Default)]
pub struct Runtime {
    prelude: Option<PathBuf>,
    files: Vec<PathBuf>,
}

impl Runtime {
    /// Nothing but the C library.
    pub const NONE: &Runtime = &Runtime { prelude: None, files: Vec::new() };

    /// The declarations in `prelude`, and the C and assembly in `files`.
    pub fn new(prelude: Option<PathBuf>, files: &[PathBuf]) -> Runtime {
        Runtime { prelude, files: files.into() }
    }

    /// The same for a case, which holds its own declarations.
    pub(crate) fn without_prelude(&self) -> Runtime {
        Runtime::new(None, &self.files)
    }

    /// The prelude, and the files.
    pub fn paths(&self) -> Vec<PathBuf> {
        self.prelude.iter().chain(&self.files).cloned().collect()
    }

    /// Whether it adds nothing.
    pub fn is_empty(&self) -> bool {
        self.prelude.is_none() && self.files.is_empty()
    }

    /// Whether `file` is C, and not assembly.
    pub fn is_c(file: &Path) -> bool {
        file.extension().is_some_and(|extension| extension == "c")
    }
}

impl TestProgram {
    /// Checks `unit`.
    pub fn new(unit: Unit, std: Std, stdin: Arc<[u8]>) -> Result<TestProgram, Diagnostic> {
        let typed = front::check(slice::from_ref(&unit), std)?;
        Ok(TestProgram {
            unit,
            typed,
            std,
            stdin,
            runtime: Arc::new([]),
            has_opaque_runtime: false,
        })
    }

    /// Checks `unit`, with this program's input and runtime.
    pub(crate) fn with_unit(&self, unit: Unit) -> Result<TestProgram, Diagnostic> {
        let mut units = vec![unit];
        units.extend_from_slice(&self.runtime);
        let typed = front::check(&units, self.std)?;
        let (stdin, runtime) = (self.stdin.clone(), self.runtime.clone());
        Ok(TestProgram { unit: units.swap_remove(0), typed, stdin, runtime, ..*self })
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
    pub fn from_file(
        path: &Path,
        options: &front::Options,
        runtime: &Runtime,
    ) -> Result<Specimen, LoadError> {
        let stdin = files::read_beside(path, "stdin")?.unwrap_or_default();
        Specimen::from_text(path, &files::read(path)?, options, stdin.into(), runtime)
    }

    /// Loads the contents of the file `path`.
    pub fn from_text(
        path: &Path,
        text: &[u8],
        options: &front::Options,
        stdin: Arc<[u8]>,
        runtime: &Runtime,
    ) -> Result<Specimen, LoadError> {
        let c_files = runtime.files.iter().filter(|file| Runtime::is_c(file));
        let linked = c_files.map(|file| Ok((&**file, files::read(file)?)));
        let linked = linked.collect::<Result<Vec<_>, LoadError>>()?;
        let prelude = runtime.prelude.clone().or(options.prelude.clone());
        let options = front::Options { prelude, ..options.clone() };
        let mut specimen = Specimen::linked((path, text), &linked, &options, stdin)?;
        specimen.program.has_opaque_runtime = linked.len() < runtime.files.len();
        Ok(specimen)
    }

    fn linked(
        own: (&Path, &[u8]),
        runtime: &[(&Path, Vec<u8>)],
        options: &front::Options,
        stdin: Arc<[u8]>,
    ) -> Result<Specimen, LoadError> {
        let texts = [own].into_iter().chain(runtime.iter().map(|(path, text)| (*path, &**text)));
        let CProgram { mut units, typed, sources } = load_c_texts(texts, options)?;
        let (unit, runtime) = (units.remove(0), units.into());
        let program = TestProgram {
            unit,
            typed,
            std: options.std,
            stdin,
            runtime,
            has_opaque_runtime: false,
        };
        Ok(Specimen { program, origin: own.0.display().to_string(), sources })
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
        let TestProgram { unit, std, stdin, runtime, has_opaque_runtime, .. } = &self.program;
        let options = front::Options { std: *std, ..front::Options::default() };
        let runtime: Vec<_> =
            runtime.iter().map(|it| ("runtime.c".as_ref(), it.to_string().into())).collect();
        let own = unit.to_string();
        let mut again = Specimen::linked(
            ("case.c".as_ref(), own.as_bytes()),
            &runtime,
            &options,
            stdin.clone(),
        )?;
        again.program.has_opaque_runtime = *has_opaque_runtime;
        Ok(again)
    }
}
