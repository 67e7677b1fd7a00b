//! From a compiler's code to something that runs: in the simulator, or by the user's commands.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use phasefuzz_asm::{Source, is_elf};
use phasefuzz_back::Faults;
use phasefuzz_back::emit::SourceLines;
use phasefuzz_back::passes::Order;
use phasefuzz_machine::{End, Outcome, Trap};
use xxhash_rust::xxh3::xxh3_128;

use super::assembly::load_code;
use super::consistency::Consistency;
use super::leftovers::Scratch;
use super::process::{self, Ending, Finished};
use super::runner::{Call, Format, Output, Reads, Runner, cannot_run, describe};
use super::template::{Template, Values};
use crate::failure::{Failure, Invocation, Stage};
use crate::judge::{Behaviour, Patience, run_once};
use crate::program::{Runtime, TestProgram};
use crate::runnable::Runnable;
use crate::subject::combine;
use crate::toolchain;

/// A run that is only part of a search gets this share of the time-out.
const BRIEF_SHARE: u32 = 10;
const EXECUTABLE: Format = Format { suffix: "", ignored: &[] };

/// Where and with what code is linked and run.
#[derive(Debug)]
pub(super) struct Target {
    pub runner: Runner,
    /// The tools, and whatever else every command may mention.
    pub values: Values,
    pub build: Option<Template>,
    pub run: Option<Template>,
    /// The runtime as assembly, for our own linker.
    pub runtime: Vec<(String, Vec<u8>)>,
    /// Of the runs elsewhere.
    pub consistency: Consistency,
}

/// Code that the user's commands link and run.
#[derive(Clone, Debug)]
pub struct Elsewhere {
    target: Arc<Target>,
    code: Output,
}

impl Target {
    /// Prepares `code`, which was made from `input`, as far as our own simulator needs.
    pub fn load(self: &Arc<Target>, code: &Output, input: &[u8]) -> Result<Runnable, Failure> {
        if self.run.is_some() {
            return Ok(Runnable::Elsewhere(Elsewhere { target: self.clone(), code: code.clone() }));
        }
        let runtime = self.runtime.iter().map(|(name, text)| Source { name, text });
        let image = load_code(&self.built(code)?, &runtime.collect::<Vec<_>>(), input);
        let image = image.map_err(|failure| failure.of(code.invocation.clone()))?;
        Ok(Runnable::Linked(Arc::new(image)))
    }

    /// What `program` does when our own compiler makes its code, if that links and exits.
    pub fn by_our_baseline(&self, program: &TestProgram) -> Option<Behaviour> {
        let ours = toolchain::compile(
            &program.typed,
            &Order::default(),
            &Faults::NONE,
            SourceLines::Omitted,
        )
        .ok()?;
        // The program already holds the part of the runtime that is C.
        let assembly = self.runtime.iter().filter(|(name, _)| !Runtime::is_c(name.as_ref()));
        let runtime: Vec<_> = assembly.map(|(name, text)| Source { name, text }).collect();
        let image = load_code(ours.as_bytes(), &runtime, &[]).ok()?;
        let Outcome { end, stdout, instructions, .. } =
            run_once(&image.into(), &program.stdin).ok()?;
        let End::Exit(status) = end else { return None };
        Some(Behaviour { stdout, status, steps: instructions })
    }

    fn built(&self, code: &Output) -> Result<Arc<[u8]>, Failure> {
        let Some(template) = &self.build else { return Ok(code.bytes.clone()) };
        let call = Call {
            template,
            values: self.values.clone(),
            input: &code.bytes,
            input_suffix: if is_elf(&code.bytes) { "o" } else { "s" },
            reads: Reads::Code,
            format: EXECUTABLE,
            stage: Stage::Verify,
        };
        Ok(self.runner.run(&call)?.bytes)
    }
}

impl Elsewhere {
    /// Builds and runs the code. No instructions are counted, and standard error is left out, as
    /// other simulators write their own remarks there.
    pub(crate) fn run(&self, stdin: &[u8], patience: Patience) -> Result<Outcome, Failure> {
        let Target { runner, run, consistency, .. } = &*self.target;
        let template = run.as_ref().expect("only a target with this command runs code elsewhere");
        let executable = self.target.built(&self.code)?;
        let timeout = runner.timeout() / if patience == Patience::Brief { BRIEF_SHARE } else { 1 };
        let attempt = || {
            self.attempt(template, &executable, stdin, timeout)
                .map_err(|it| cannot_run(template, &it))
        };
        let (mut finished, mut invocation) = attempt()?;
        // One time-out may be the machine's.
        if patience == Patience::Ample && identity(&finished).is_none() {
            (finished, invocation) = attempt()?;
        }
        let key = combine([self.code.fingerprint, xxh3_128(stdin)]);
        let again = || identity(&attempt().ok()?.0);
        if identity(&finished).is_some_and(|result| !consistency.holds(key, result, false, again)) {
            return Err(Failure::nondeterministic("program").of(Arc::new(invocation)));
        }
        let end = match finished.ending {
            Ending::Exited(status) => End::Exit(status),
            Ending::Signalled(signal) => Trap::Signal(signal).into(),
            Ending::TimedOut(_) => End::OutOfFuel,
            Ending::Flooded => End::OutputLimit,
        };
        let (stdout, stderr) = (finished.stdout, Vec::new());
        Ok(Outcome { end, stdout, stderr, instructions: 0, backtrace: Vec::new() })
    }

    /// The command that runs the code, and what it writes to standard error.
    pub(super) fn invocation(&self) -> Option<Invocation> {
        let Target { runner, run, .. } = &*self.target;
        let executable = self.target.built(&self.code).ok()?;
        Some(self.attempt(run.as_ref()?, &executable, &[], runner.timeout()).ok()?.1)
    }

    fn attempt(
        &self,
        template: &Template,
        executable: &[u8],
        stdin: &[u8],
        timeout: Duration,
    ) -> std::io::Result<(Finished, Invocation)> {
        let scratch = Scratch::new()?;
        let is_assembly = self.target.build.is_none() && !is_elf(executable);
        let path: PathBuf = scratch.path().join(if is_assembly { "out.s" } else { "out" });
        fs::write(&path, executable)?;
        fs::set_permissions(&path, fs::Permissions::from_mode(0o700))?;
        let words = template.fill(&self.target.values.clone().with("out", path));
        let finished = process::run(&words, stdin, &scratch, timeout)?;
        let invocation = describe(&words, &finished.stderr, &scratch);
        Ok((finished, invocation))
    }
}

/// What must be the same in every run of a program; none for a run that was cut short.
fn identity(Finished { ending, stdout, .. }: &Finished) -> Option<u128> {
    let whole = || combine([xxh3_128(ending.to_string().as_bytes()), xxh3_128(stdout)]);
    (!matches!(ending, Ending::TimedOut(_))).then(whole)
}
