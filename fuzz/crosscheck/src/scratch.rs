//! Builds programs with outside compilers, in a temporary folder, and runs them.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::{Invocation, Output, Tool};

/// A temporary folder for sources and executables, removed when dropped. Threads may share one.
#[derive(Debug)]
pub struct Scratch {
    folder: TempDir,
    executables: AtomicUsize,
}

impl Scratch {
    /// The flags of [`build_sanitized`](Self::build_sanitized).
    pub const SANITIZERS: [&str; 2] =
        ["-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all"];

    /// Makes an empty folder.
    pub fn new() -> Result<Self> {
        let folder = TempDir::with_prefix("phasefuzz-").context("cannot make a scratch folder")?;
        Ok(Self { folder, executables: AtomicUsize::new(0) })
    }

    /// The folder.
    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Writes a file into the folder and returns its path.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> Result<PathBuf> {
        let path = self.path().join(name);
        fs::write(&path, contents).with_context(|| format!("cannot write {}", path.display()))?;
        Ok(path)
    }

    /// Compiles C and assembly files with [`Tool::GCC`] or [`Tool::CLANG`], and links them
    /// statically with glibc.
    pub fn build(
        &self,
        compiler: Tool,
        flags: &[&str],
        files: &[impl AsRef<Path>],
    ) -> Result<Executable> {
        let path = self.link(compiler.args(["-static"]).args(flags), files)?;
        Ok(Executable { path, emulator: Some(Tool::QEMU) })
    }

    /// Builds C files for this machine, so that the program fails at the first finding of UBSan
    /// or ASan. A leak is not a finding.
    pub fn build_sanitized(
        &self,
        flags: &[&str],
        files: &[impl AsRef<Path>],
    ) -> Result<Executable> {
        let path = self.link(Tool::HOST_GCC.args(Self::SANITIZERS).args(flags), files)?;
        Ok(Executable { path, emulator: None })
    }

    fn link(&self, compiler: Invocation, files: &[impl AsRef<Path>]) -> Result<PathBuf> {
        let number = self.executables.fetch_add(1, Ordering::Relaxed);
        let path = self.path().join(format!("program{number}"));
        let files = files.iter().map(AsRef::as_ref);
        compiler.args(files).args(["-w", "-lm", "-o"]).arg(&path).succeed()?;
        Ok(path)
    }
}

/// A program built in a [`Scratch`] folder.
#[derive(Clone, Debug)]
pub struct Executable {
    path: PathBuf,
    emulator: Option<Tool>,
}

impl Executable {
    /// The ELF file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Prepares a run: under QEMU for an RV64 program, directly for one of this machine.
    pub fn invocation(&self) -> Invocation {
        match self.emulator {
            Some(emulator) => emulator.args([&self.path]),
            None => Invocation::new(&self.path, None).env("ASAN_OPTIONS", "detect_leaks=0"),
        }
    }

    /// Runs the program on this standard input.
    pub fn run(&self, stdin: &[u8]) -> Result<Output> {
        self.invocation().stdin(stdin).run()
    }
}
