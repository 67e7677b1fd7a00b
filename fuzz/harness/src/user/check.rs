//! Sweeping a pass that is written in Rust, from a test or a fuzz target.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use phasefuzz_back::Faults;
use phasefuzz_front as front;
use phasefuzz_generator as generator;

use super::{Extended, UserPass};
use crate::builtin::BuiltIn;
use crate::choice::OrderChoice;
use crate::examine::Examiner;
use crate::fuzzing::{PassOrderInput, on_this_thread};
use crate::groups::Groups;
use crate::plan::{Plan, Request};
use crate::subject::Subject;
use crate::summary::{Finding, Summary};
use crate::sweep::{Generation, Search, Sweep};
use crate::triage::Triage;
use crate::walk::Walk;
use crate::{files, reduce, results};

/// The generated programs of a sweep, unless the caller chooses.
const DEFAULT_PROGRAMS: u64 = 100;

/// A pass of your own, from assembly to assembly, to check among the built-in ones.
///
/// ```
/// use phasefuzz_harness::user::PassCheck;
///
/// let no_moves = |assembly: &str| assembly.replace("\tmv a0, sp\n", "\taddi a0, sp, 0\n");
/// PassCheck::new("no-moves", no_moves).programs(5).sweep().unwrap();
/// ```
pub struct PassCheck {
    pass: UserPass,
    programs: u64,
    seed: u64,
    paths: Vec<PathBuf>,
    out: PathBuf,
}

/// Why a check did not pass. Its `Debug` text, which `unwrap` prints, is the report.
pub enum Broken {
    /// These bugs were found, and each has been reduced and saved.
    Findings(Vec<Finding>),
    /// Nothing was found, and that says nothing, for this reason.
    Unchecked(String),
}

impl PassCheck {
    /// A check of `pass`, which orders and reports call `name`.
    ///
    /// # Panics
    /// If `name` is not a word, or is that of a built-in pass.
    pub fn new(name: &str, pass: impl Fn(&str) -> String + Send + Sync + 'static) -> PassCheck {
        let pass = UserPass::function(name, pass).unwrap_or_else(|problem| panic!("{problem}"));
        let out = results::DEFAULT_FOLDER.into();
        PassCheck { pass, programs: DEFAULT_PROGRAMS, seed: 0, paths: Vec::new(), out }
    }

    /// Sweeps this many generated programs, in place of 100.
    pub fn programs(self, programs: u64) -> PassCheck {
        PassCheck { programs, ..self }
    }

    /// Decides the programs and the orders by `seed`, in place of zero.
    pub fn seed(self, seed: u64) -> PassCheck {
        PassCheck { seed, ..self }
    }

    /// Also sweeps a C file, such as a saved case, or each one in a folder.
    pub fn path(mut self, path: impl Into<PathBuf>) -> PassCheck {
        self.paths.push(path.into());
        self
    }

    /// Saves cases in a new folder within `out`, in place of `phasefuzz-out`.
    pub fn out(self, out: impl Into<PathBuf>) -> PassCheck {
        PassCheck { out: out.into(), ..self }
    }

    /// Runs the sweep that `phasefuzz sweep --pass-cmd` does, on the current thread pool.
    pub fn sweep(&self) -> Result<Summary, Broken> {
        let mut subject = self.subject();
        let passes = OrderChoice::default().set(&mut subject).map_err(unchecked)?;
        let extras = subject.extras(true).map_err(unchecked)?;
        let options = generator::Options::default();
        let sweep = Sweep {
            examiner: Examiner::new(&subject),
            plan: Plan::new(Request { passes, extras, ..Request::default() }).map_err(unchecked)?,
            files: files::find_c_files(&self.paths).map_err(unchecked)?,
            c_options: front::Options::default(),
            generation: Some(Generation { options, count: Some(self.programs), time: None }),
            seed: self.seed,
            fail_fast: false,
        };
        let summary = self.conclude(&subject, sweep.search(&()))?;
        match summary.notes.first() {
            Some(note) => Err(unchecked(format!("{}: {}", note.program, note.reason))),
            None if summary.means_nothing() => Err(unchecked("the pass never changed anything")),
            None => Ok(summary),
        }
    }

    /// The body of a fuzz target. The bytes choose a small program and some built-in passes, which
    /// run before your pass and again after it.
    pub fn fuzz(&self, bytes: &[u8]) -> Result<(), Broken> {
        let (input, mut subject) = (PassOrderInput::from_bytes(bytes), self.subject());
        let own = OrderChoice::default().order(&mut subject).map_err(unchecked)?;
        let ours = OrderChoice::spelled(&input.order).order(&mut subject).map_err(unchecked)?;
        let orders = vec![own.clone(), [&ours[..], &own, &ours].concat()];
        let specimen = Arc::new(input.into_specimen("a fuzz target".into()).map_err(unchecked)?);
        on_this_thread(|| {
            let walk = Walk { listed: orders, ..Walk::default() };
            let examination = Examiner::new(&subject).examine(&specimen, &walk, &mut |_| true);
            let examination = examination.map_err(unchecked)?;
            let mut search = Search { summary: Summary::new(&[], true), groups: Groups::default() };
            search.summary.add(&specimen.origin, &examination);
            examination.suspects.into_iter().for_each(|suspect| search.groups.add(suspect, 1));
            self.conclude(&subject, search).map(drop)
        })
    }

    fn subject(&self) -> Extended {
        Extended::new(BuiltIn::new(Faults::NONE), vec![self.pass.clone()], None)
    }

    /// Reduces and saves whatever was found.
    fn conclude(&self, subject: &Extended, search: Search) -> Result<Summary, Broken> {
        let Search { mut summary, groups } = search;
        if !groups.is_empty() {
            let folder = results::new_folder(&self.out, "check").map_err(unchecked)?;
            let reduction = Some(reduce::Options::within(&generator::Options::default()));
            let triage = Triage { subject, folder, reduction };
            triage.investigate_all(groups, &mut summary, &()).map_err(unchecked)?;
        }
        match summary.errors.first() {
            _ if !summary.findings.is_empty() => Err(Broken::Findings(summary.findings)),
            Some(error) => Err(unchecked(error)),
            None => Ok(summary),
        }
    }
}

fn unchecked(reason: impl ToString) -> Broken {
    Broken::Unchecked(reason.to_string())
}

impl fmt::Display for Broken {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let findings = match self {
            Broken::Findings(findings) => findings,
            Broken::Unchecked(reason) => return write!(f, "the check means nothing: {reason}"),
        };
        for finding in findings {
            let Finding { kind, culprit, source, expected, actual, case, .. } = finding;
            writeln!(f, "{kind} in {culprit}\n\n{source}")?;
            writeln!(f, "passes:   {}", finding.passes.join(","))?;
            finding.function.iter().try_for_each(|name| writeln!(f, "function: {name}"))?;
            writeln!(f, "expected: {expected}\nactual:   {actual}\ncase:     {case}\n")?;
            f.write_str(finding.diff.as_deref().unwrap_or_default())?;
        }
        Ok(())
    }
}

impl fmt::Debug for Broken {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Broken {}
