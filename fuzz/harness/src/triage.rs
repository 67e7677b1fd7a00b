//! From suspects to findings: confirm them, group them by root, then reduce and save one of each.

use std::mem;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use rayon::prelude::*;

use crate::case::{CULPRIT_INPUT, CULPRIT_OUTPUT, UNREDUCED};
use crate::evidence::{Evidence, confirm, gather};
use crate::experiment::{Experiment, Scrutiny};
use crate::failure::{NoBaseline, Stage};
use crate::files::{self, FileError};
use crate::groups::{Group, Groups};
use crate::judge::{Behaviour, Patience, consult_reference, departure};
use crate::program::{Specimen, TestProgram};
use crate::reduce::{self, Oracle};
use crate::subject::{PassId, Subject};
use crate::summary::{Finding, Summary};
use crate::suspect::Suspect;
use crate::sweep::Listener;

/// How long a reduction may take by default when each trial starts processes.
const TIME_FOR_COMMANDS: Duration = Duration::from_secs(600);
/// While a reduction runs, its best case so far is saved this often.
const SAVE_INTERVAL: Duration = Duration::from_millis(500);
/// Saving runs the case again, so the reduction gets at least this many times as long in between.
const WORK_PER_SAVE: u32 = 10;

/// Where cases go, and how hard they are reduced first.
pub struct Triage<'a> {
    /// The compiler under test.
    pub subject: &'a dyn Subject,
    /// A folder that exists, and that nothing else writes to.
    pub folder: PathBuf,
    /// How to reduce; none keeps each case as it was found.
    pub reduction: Option<reduce::Options>,
}

impl Triage<'_> {
    /// Adds to `summary` a finding for each root cause, and an error for each group in which no
    /// suspect fails again. The folder ends up with a case for each of those, and no others.
    pub fn investigate_all(
        &self,
        found: Groups,
        summary: &mut Summary,
        listener: &dyn Listener,
    ) -> Result<(), FileError> {
        let (mut by_root, mut superseded) = (Groups::default(), Vec::new());
        for group in found.iter() {
            let path = self.save(&group.suspects[0])?;
            match self.regroup(group, &mut by_root) {
                Ok(()) => superseded.push(path),
                Err(reason) => summary.add_error(in_doubt(&path, &reason)),
            }
        }
        by_root.fold_combinations();
        for Group { count, suspects } in by_root.iter() {
            listener.investigating(&suspects[0].id());
            superseded.retain(|path| *path != self.path_for(&suspects[0]));
            let path = self.save(&suspects[0])?;
            match self.investigate(&suspects[0], &path)? {
                Ok(finding) => summary.findings.push(Finding { count: *count, ..finding }),
                Err(reason) => summary.add_error(in_doubt(&path, &reason)),
            }
        }
        let remove =
            |path: &PathBuf| std::fs::remove_file(path).map_err(FileError::during("remove", path));
        superseded.iter().try_for_each(remove)
    }

    /// Writes the case of `suspect` as it is, over any earlier one with its id.
    pub fn save(&self, suspect: &Suspect) -> Result<PathBuf, FileError> {
        let path = self.path_for(suspect);
        suspect.save(self.subject, &path)?;
        Ok(path)
    }

    fn path_for(&self, suspect: &Suspect) -> PathBuf {
        self.folder.join(suspect.id()).with_added_extension("c")
    }

    /// Files each suspect that fails again under its root. The first stands for those not kept.
    fn regroup(&self, group: &Group, by_root: &mut Groups) -> Result<(), String> {
        let confirm = |suspect: &Suspect| confirm(&*suspect.narrow(self.subject), suspect);
        let results: Vec<_> = group.suspects.par_iter().map(confirm).collect();
        let confirmed: Vec<&Suspect> = results.iter().flatten().collect();
        let mut count = group.count + 1 - confirmed.len() as u64;
        for &suspect in &confirmed {
            by_root.add(suspect.clone(), mem::replace(&mut count, 1));
        }
        match &results[0] {
            Err(reason) if confirmed.is_empty() => Err(reason.clone()),
            _ => Ok(()),
        }
    }

    /// Reduces and explains `found`, whose case is at `path`. The inner error is a doubt about it.
    fn investigate(
        &self,
        found: &Suspect,
        path: &Path,
    ) -> Result<Result<Finding, String>, FileError> {
        let subject = &*found.narrow(self.subject);
        let mut reduced = None;
        // Without the reference, nothing would keep the candidates free of undefined behaviour.
        if let Some(options) = self.reduction.as_ref().filter(|_| found.is_confirmed) {
            found.save(subject, &path.with_added_extension(UNREDUCED))?;
            let reduce = |is_strict| Reduction { subject, found, path, is_strict }.run(options);
            reduced = reduce(false).or_else(|| reduce(true));
        }
        let is_reduced = reduced.is_some();
        let best = match reduced.map_or_else(|| gather(subject, found, path), Ok) {
            Ok(evidence) => evidence,
            Err(doubt) => return Ok(Err(doubt)),
        };
        best.suspect.save(subject, path)?;
        for (suffix, listing) in
            [(CULPRIT_INPUT, &best.culprit_input), (CULPRIT_OUTPUT, &best.culprit_output)]
        {
            if let Some(listing) = listing {
                files::write_atomically(&path.with_added_extension(suffix), listing.as_bytes())?;
            }
        }
        Ok(Ok(Finding { reduced: is_reduced, ..best.finding }))
    }
}

fn in_doubt(case: &Path, reason: &str) -> String {
    format!("{} is in doubt: {reason}", case.display())
}

/// Keeps the reducer on one bug: the same kind of failure, in the same pass and rule.
struct Reduction<'a> {
    subject: &'a dyn Subject,
    found: &'a Suspect,
    path: &'a Path,
    /// Whether each candidate is confirmed in full. That is slow, and needed only when a reduction
    /// has drifted to another root, or to a failure that hangs on the fast path's addresses.
    is_strict: bool,
}

impl Reduction<'_> {
    fn run(&self, options: &reduce::Options) -> Option<Evidence> {
        let next_save = Mutex::new(Instant::now() + SAVE_INTERVAL);
        let on_better = |program: &TestProgram, order: &[PassId]| {
            let mut next_save = next_save.lock().expect("no thread panics while it saves");
            if Instant::now() >= *next_save {
                // The case is written again at the end, and an error is reported then.
                let started = Instant::now();
                let _ = self.save_progress(program, order);
                *next_save = Instant::now() + SAVE_INTERVAL.max(started.elapsed() * WORK_PER_SAVE);
            }
        };
        let Suspect { specimen, order, .. } = self.found;
        let options = &reduce::Options {
            allowed: options.allowed.minus(self.subject.lacks()),
            time: options.time.or((self.subject.step_overhead() > 0).then_some(TIME_FOR_COMMANDS)),
            ..options.clone()
        };
        let (program, order) = reduce::reduce(&specimen.program, order, self, options, &on_better);
        let evidence = gather(self.subject, &self.suspect(&program, &order), self.path).ok();
        evidence.filter(|evidence| evidence.suspect.root == self.found.root)
    }

    /// Whether candidates are judged by the end of their order alone. Judging the baseline and each
    /// prefix, too, would take a compiler of commands several times as long.
    fn is_hasty(&self) -> bool {
        let Suspect { symptom, order, .. } = self.found;
        let has_rules = |pass: &PassId| !self.subject.passes()[pass.index()].rules.is_empty();
        let is_of_commands = order.last().is_some_and(|culprit| !has_rules(culprit));
        is_of_commands && symptom.failure.stage == Stage::Run && !self.is_strict
    }

    fn ends_wrong(&self, program: &TestProgram, expected: &Behaviour, order: &[PassId]) -> bool {
        let built = self.subject.compile(program, order).ok();
        let kind = built.and_then(|it| departure(&it, &program.stdin, expected));
        kind == Some(self.found.symptom.failure.kind)
    }

    /// Saves a candidate that the oracle has accepted, with the way in which it now fails.
    fn save_progress(&self, program: &TestProgram, order: &[PassId]) -> Option<()> {
        let mut suspect = self.suspect(program, order);
        let expected = consult_reference(&suspect.specimen).ok()?;
        let experiment =
            Experiment::start(self.subject, program, expected.as_ref(), Patience::Brief);
        let scrutiny = Scrutiny::to_reproduce(suspect.symptom.failure.kind);
        suspect.symptom.failure = match experiment {
            Ok(it) => it.follow(it.baseline(), order, scrutiny).err()?.failure,
            Err(NoBaseline::Wrong(failure)) => Arc::new(failure),
            Err(NoBaseline::Unjudgeable(_)) => return None,
        };
        suspect.save(self.subject, self.path).ok()
    }

    fn suspect(&self, program: &TestProgram, order: &[PassId]) -> Suspect {
        let specimen =
            Specimen::without_source(program.clone(), self.found.specimen.origin.clone());
        Suspect { specimen: Arc::new(specimen), order: order.to_vec(), ..self.found.clone() }
    }
}

impl Oracle for Reduction<'_> {
    fn fails(
        &self,
        program: &TestProgram,
        expected: &Behaviour,
        order: &[PassId],
    ) -> Option<usize> {
        if self.is_hasty() {
            return self.ends_wrong(program, expected, order).then_some(order.len());
        }
        let length = self.found.symptom.shown_on(self.subject, program, Some(expected), order)?;
        let has_same_root = || {
            let confirmed = confirm(self.subject, &self.suspect(program, &order[..length]));
            confirmed.is_ok_and(|suspect| suspect.root == self.found.root)
        };
        (!self.is_strict || has_same_root()).then_some(length)
    }
}
