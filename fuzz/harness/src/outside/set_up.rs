//! Trying a compiler on trivial programs first, so that a wrong set-up is one error and not a
//! thousand findings.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use phasefuzz_asm::{self as asm, Source, is_elf};
use phasefuzz_back::Faults;
use phasefuzz_back::emit::SourceLines;
use phasefuzz_back::passes::Order;
use phasefuzz_front::syntax::{Item, Unit};
use phasefuzz_front::{self as front, SourceMap, Std};
use phasefuzz_machine::End;
use rayon::prelude::*;
use xxhash_rust::xxh3::Xxh3;

use super::definition::Definition;
use super::leftovers::Scratch;
use super::portability::Model;
use super::process::{self, Ending};
use super::runner::{DEFAULT_TIMEOUT, Output, Runner, describe};
use super::subject::{OutsideSubject, Step, TOGETHER};
use super::target::Target;
use super::template::{Template, Values};
use super::tools;
use crate::failure::Failure;
use crate::files::{self, FileError};
use crate::judge::run_once;
use crate::load::{LoadError, load_c};
use crate::program::Runtime;
use crate::runnable::Runnable;
use crate::toolchain;

const TRIVIAL: &str = "int main(void)\n{\n    return 42;\n}\n";
const TRIVIAL_STATUS: u8 = 42;
/// A program that does not know `--version` may be waiting for something else.
const VERSION_TIMEOUT: Duration = Duration::from_secs(2);

/// Why a compiler cannot be tested as it is set up.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it")]
pub enum SetUpError {
    #[error("`{program}` is not on PATH{}", package.as_ref().map(|it| format!(
        "; on Debian and Ubuntu, install the package {it}"
    )).unwrap_or_default())]
    MissingTool { program: String, package: Option<String> },
    #[error("<stdio.h> does not compile; on Debian and Ubuntu, install the package {0}: {1}")]
    NoHeaders(String, String),
    #[error("{} holds none of the subject's tools", .0.display())]
    NoTools(PathBuf),
    #[error("{0}")]
    Incomplete(&'static str),
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Load(#[from] LoadError),
    #[error("the runtime cannot be used: {0}")]
    Runtime(String),
    #[error("the set-up fails on `int main(void) {{ return 42; }}`: {0}")]
    Trivial(String),
}

/// What setting up has learnt about a compiler.
#[derive(Debug, Default)]
pub(super) struct Learnt {
    pub version: String,
    /// Its commands, and a digest of the files that they name.
    pub settings: String,
    pub writes_executables: bool,
    pub model: Model,
    /// The items of the prelude, as they print, if the compiler does not accept them.
    built_in: Vec<String>,
}

impl Learnt {
    /// The text that the compiler is given for `unit`.
    pub fn source_of(&self, unit: &Unit) -> String {
        if self.built_in.is_empty() {
            return unit.to_string();
        }
        let items = unit.items.iter().filter(|item| !self.built_in.contains(&printed(item)));
        Unit { items: items.cloned().collect() }.to_string()
    }
}

/// Stands for the words of commands, and for the contents of the files that they name.
pub(crate) fn digest_of(words: impl IntoIterator<Item = OsString>) -> String {
    let mut digest = Xxh3::new();
    for word in words {
        digest.update(word.as_encoded_bytes());
        let is_file = Path::new(&word).is_file();
        digest.update(
            &is_file.then(|| files::read(word.as_ref()).ok()).flatten().unwrap_or_default(),
        );
    }
    format!("digest {:08x}", digest.digest() as u32)
}

fn printed(item: &Item) -> String {
    Unit { items: vec![item.clone()] }.to_string()
}

impl OutsideSubject {
    /// Finds the tools of `definition`, and checks that they compile and run a trivial program.
    pub fn new(definition: Definition) -> Result<OutsideSubject, SetUpError> {
        let mut subject = OutsideSubject::untried(definition)?;
        let writes_executables = is_elf(&subject.check_trivial()?.bytes);
        subject.check_headers()?;
        let model = subject.model();
        subject.learnt = Arc::new(Learnt {
            version: subject.version().unwrap_or_default(),
            settings: subject.settings(),
            built_in: subject.built_in_items()?,
            writes_executables,
            model,
        });
        Ok(subject)
    }

    /// Only finds the tools. That does for compiling given files, where no failure is a finding.
    pub fn untried(definition: Definition) -> Result<OutsideSubject, SetUpError> {
        definition.check()?;
        let mut subject = OutsideSubject {
            target: Arc::new(Target::new(&definition)?),
            runtime: Runtime::new(definition.prelude.clone(), &definition.link),
            definition: Arc::new(definition),
            learnt: Arc::default(),
            passes: Vec::new(),
            steps: Vec::new(),
        };
        if subject.definition.together.is_some() {
            subject.add(TOGETHER, Step::Together);
        }
        Ok(subject)
    }

    /// From now on, runs each command several times, as a case that varies needs.
    pub fn expect_flakiness(&self) {
        self.target.runner.expect_flakiness();
        self.target.consistency.expect_flakiness();
    }

    /// For each pass, the first of its readings with which a trivial program compiles.
    pub(super) fn accepted_readings(
        &self,
        passes: &[(&String, Vec<Step>)],
    ) -> Result<Vec<Step>, String> {
        let likeliest: Vec<Step> = passes.iter().map(|(_, all)| all[0].clone()).collect();
        let all_at_once = [&[Step::Together], &likeliest[..]].concat();
        let is_one_command = !self.is_staged() || self.definition.together.is_some();
        if passes.is_empty()
            || is_one_command && self.compile_trivial(TRIVIAL, &all_at_once).is_ok()
        {
            return Ok(likeliest);
        }
        let accepted = |(pass, readings): &(&String, Vec<Step>)| {
            let attempt = |step: &Step| self.compile_trivial(TRIVIAL, std::slice::from_ref(step));
            let Err(refusal) = attempt(&readings[0]) else { return Ok(readings[0].clone()) };
            let other = readings[1..].iter().find(|step| attempt(step).is_ok()).cloned();
            other.ok_or_else(|| {
                format!("`{pass}` fails on a trivial program: {}", refusal.in_full())
            })
        };
        passes.par_iter().map(accepted).collect()
    }

    /// One try at each command: whether it varies is for the sweep to find.
    fn compile_trivial(&self, source: &str, steps: &[Step]) -> Result<Output, Failure> {
        self.compile_by(Runner::run_once, source.as_bytes(), steps, Std::default())
    }

    /// How `source` ends, and its code.
    pub(super) fn try_out(
        &self,
        source: &str,
        steps: &[Step],
    ) -> Result<(End, Output, Runnable), Failure> {
        let code = self.compile_trivial(source, steps)?;
        let runnable = self.target.load(&code, source.as_bytes())?;
        Ok((run_once(&runnable, &[])?.end, code, runnable))
    }

    fn check_trivial(&self) -> Result<Output, SetUpError> {
        let (end, code, runnable) = self.try_out(TRIVIAL, &[]).map_err(|failure| {
            let wants_file = self.definition.cc.as_ref().is_some_and(|cc| !cc.mentions("in"));
            let hint =
                if wants_file { "\nWithout {in}, the C goes to standard input." } else { "" };
            SetUpError::Trivial(failure.in_full() + hint)
        })?;
        if end == End::Exit(TRIVIAL_STATUS) {
            return Ok(code);
        }
        let invocation = match &runnable {
            Runnable::Elsewhere(elsewhere) => elsewhere.invocation().map(Arc::new),
            _ => None,
        };
        let invocation = invocation.unwrap_or(code.invocation);
        Err(SetUpError::Trivial(format!("the program ends with {end}\n{invocation}")))
    }

    fn check_headers(&self) -> Result<(), SetUpError> {
        let Some(package) = &self.definition.headers else { return Ok(()) };
        let compiled = self.compile_trivial(&format!("#include <stdio.h>\n{TRIVIAL}"), &[]);
        compiled.map(drop).map_err(|it| SetUpError::NoHeaders(package.clone(), it.in_full()))
    }

    /// A course's compiler may know its library by heart, and refuse to be told.
    fn built_in_items(&self) -> Result<Vec<String>, SetUpError> {
        let Some(path) = &self.definition.prelude else { return Ok(Vec::new()) };
        let (text, mut sources) = (files::read(path)?, SourceMap::new());
        let unit =
            front::parse(path, &text, &Default::default(), &files::read_included, &mut sources)
                .map_err(|diagnostic| LoadError::refused(&diagnostic, &sources))?;
        let is_accepted = self.compile_trivial(&format!("{unit}{TRIVIAL}"), &[]).is_ok();
        Ok(if is_accepted { Vec::new() } else { unit.items.iter().map(printed).collect() })
    }

    fn version(&self) -> Option<String> {
        let values = &self.target.values;
        let words = match &self.definition.version {
            Some(template) => template.fill(values),
            None => {
                let program =
                    self.definition.commands().next()?.1.fill(values).into_iter().next()?;
                // A script of the user's own would take the option for a file.
                let is_installed = Path::new(&program).components().count() == 1;
                is_installed.then(|| vec![program, "--version".into()])?
            }
        };
        let scratch = Scratch::new().ok()?;
        let finished = process::run(&words, &[], &scratch, VERSION_TIMEOUT).ok()?;
        let printed = describe(&[], &finished.stdout, &scratch).stderr;
        let line = printed.lines().find(|line| line.contains(|c: char| c.is_ascii_digit()))?;
        (finished.ending == Ending::Exited(0)).then(|| line.trim().into())
    }

    fn settings(&self) -> String {
        let Definition { options, plugins, prelude, link, levels, toggles, .. } = &*self.definition;
        let mut settings: Vec<String> = match self.definition.lineage.len() {
            1 if !self.definition.tools.is_empty() => Vec::new(),
            _ => self.definition.commands().map(|(key, it)| format!("{key} = {it}")).collect(),
        };
        let paths = || plugins.iter().chain(prelude).chain(link);
        settings.extend(options.iter().cloned().chain(paths().map(|it| it.display().to_string())));

        let words = self.definition.commands().flat_map(|(_, it)| it.fill(&self.target.values));
        let flags = levels.iter().chain(toggles).map(Into::into);
        settings.push(digest_of(words.chain(paths().map(Into::into)).chain(flags)));
        settings.join("; ")
    }
}

impl Definition {
    fn check(&self) -> Result<(), SetUpError> {
        let stages = [&self.front, &self.pass, &self.back];
        let mentions =
            |command: &Option<Template>, name| command.as_ref().map(|it| it.mentions(name));
        let is_used = |name| self.commands().any(|(_, command)| command.mentions(name));
        let has_flags = !self.levels.is_empty() || !self.toggles.is_empty();
        let is_whole = match self.cc {
            Some(_) => stages.iter().all(|stage| stage.is_none()) && self.together.is_none(),
            None => stages.iter().all(|stage| stage.is_some()),
        };
        Err(SetUpError::Incomplete(if !is_whole {
            "a subject has either `cc`, or all of `front`, `pass` and `back`"
        } else if mentions(&self.pass, "pass") == Some(false) {
            "the command `pass` needs {pass}, where the pass goes"
        } else if mentions(&self.together, "passes") == Some(false) {
            "the command `together` needs {passes}, where the order goes"
        } else if mentions(&self.run, "out") == Some(false) {
            "the command that runs a program needs {out}, where the program goes"
        } else if has_flags && mentions(&self.cc, "flags") != Some(true) {
            "toggled flags need a one-step compiler whose command has {flags}, where they go"
        } else if !self.plugins.is_empty() && !is_used("plugin") {
            "a plugin needs a command that has {plugin}, where it goes"
        } else if !self.link.is_empty()
            && (self.build.is_some() || self.run.is_some())
            && !is_used("link")
        {
            "a runtime that is linked elsewhere needs a command that has {link}, where its files go"
        } else {
            return Ok(());
        }))
    }
}

impl Target {
    fn new(definition: &Definition) -> Result<Target, SetUpError> {
        let values: Values = tools::find(&definition.tools, definition.tools_in.as_deref())?;
        let absolute =
            |path: &PathBuf| path.canonicalize().map_err(FileError::during("read", path));
        let all = |paths: &[PathBuf]| paths.iter().map(absolute).collect::<Result<Vec<_>, _>>();
        let is_linked_here = definition.build.is_none() && definition.run.is_none();
        let runtime =
            definition.link.iter().filter(|_| is_linked_here).map(|path| assembly_of(path));
        Ok(Target {
            runner: Runner::new(definition.timeout.unwrap_or(DEFAULT_TIMEOUT)),
            values: (values.with_each("options", &definition.options))
                .with_each("plugin", all(&definition.plugins)?)
                .with_each("link", all(&definition.link)?),
            build: definition.build.clone(),
            run: definition.run.clone(),
            consistency: Default::default(),
            runtime: runtime.collect::<Result<_, _>>()?,
        })
    }
}

/// A file of the runtime for our linker, with its name. C is compiled at our baseline.
fn assembly_of(path: &Path) -> Result<(String, Vec<u8>), SetUpError> {
    let (name, unusable) =
        (path.display().to_string(), |e: &dyn ToString| SetUpError::Runtime(e.to_string()));
    if !Runtime::is_c(path) {
        let text = files::read(path)?;
        asm::check(Source { name: &name, text: &text }).map_err(|error| unusable(&error))?;
        return Ok((name, text));
    }
    let typed = load_c(&[path.into()], &front::Options::default())?.typed;
    let text = toolchain::compile(&typed, &Order::default(), &Faults::NONE, SourceLines::Omitted);
    Ok((name, text.map_err(|error| unusable(&error))?.into()))
}
