//! From suspects to findings: confirm them, group them by root, then reduce and save one of each.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use rayon::prelude::*;

use crate::case::{CULPRIT_INPUT, UNREDUCED};
use crate::evidence::{Evidence, confirm};
use crate::files::{self, FileError};
use crate::groups::{Group, Groups};
use crate::judge::Behaviour;
use crate::program::{Specimen, TestProgram};
use crate::reduce::{self, Oracle};
use crate::subject::{PassId, Subject};
use crate::summary::{Finding, Summary};
use crate::suspect::Suspect;
use crate::sweep::Listener;

/// While a reduction runs, its best case so far is confirmed and saved this often.
const SAVE_INTERVAL: Duration = Duration::from_millis(500);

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
                Err(reason) => {
                    summary.add_error(format!("{} is in doubt: {reason}", path.display()))
                }
            }
        }
        for Group { count, suspects } in by_root.iter() {
            listener.investigating(&suspects[0].id());
            superseded.retain(|path| *path != self.path_for(&suspects[0]));
            match self.confirm(&suspects[0]) {
                Ok(evidence) => {
                    summary.findings.push(Finding { count: *count, ..self.investigate(evidence)? })
                }
                Err(reason) => {
                    let path = self.save(&suspects[0])?;
                    summary.add_error(format!("{} is in doubt: {reason}", path.display()));
                }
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

    fn confirm(&self, suspect: &Suspect) -> Result<Evidence, String> {
        confirm(&*suspect.narrow(self.subject), suspect, &self.path_for(suspect))
    }

    /// Files each suspect that fails again under its root. The first stands for those not kept.
    fn regroup(&self, group: &Group, by_root: &mut Groups) -> Result<(), String> {
        let results: Vec<_> = group.suspects.par_iter().map(|it| self.confirm(it)).collect();
        let confirmed: Vec<&Evidence> = results.iter().flatten().collect();
        for (at, evidence) in confirmed.iter().enumerate() {
            let count = if at == 0 { group.count + 1 - confirmed.len() as u64 } else { 1 };
            by_root.add(evidence.suspect.clone(), count);
        }
        match &results[0] {
            Err(reason) if confirmed.is_empty() => Err(reason.clone()),
            _ => Ok(()),
        }
    }

    fn investigate(&self, found: Evidence) -> Result<Finding, FileError> {
        let path = self.save_evidence(&found)?;
        // Without the reference, nothing would keep the candidates free of undefined behaviour.
        let Some(options) = self.reduction.as_ref().filter(|_| found.suspect.is_confirmed) else {
            return Ok(found.finding);
        };
        found.suspect.save(self.subject, &path.with_added_extension(UNREDUCED))?;
        let subject = found.suspect.narrow(self.subject);
        let reduction =
            Reduction { triage: self, subject: &*subject, found: &found.suspect, is_strict: false };
        let reduced = reduction
            .run(options)
            .or_else(|| Reduction { is_strict: true, ..reduction }.run(options));
        let is_reduced = reduced.is_some();
        let best = reduced.unwrap_or(found);
        self.save_evidence(&best)?;
        Ok(Finding { reduced: is_reduced, ..best.finding })
    }

    fn save_evidence(&self, evidence: &Evidence) -> Result<PathBuf, FileError> {
        let path = self.save(&evidence.suspect)?;
        if let Some(listing) = &evidence.culprit_input {
            files::write_atomically(&path.with_added_extension(CULPRIT_INPUT), listing.as_bytes())?;
        }
        Ok(path)
    }
}

/// Keeps the reducer on one bug: the same kind of failure, in the same pass and rule.
struct Reduction<'a> {
    triage: &'a Triage<'a>,
    subject: &'a dyn Subject,
    found: &'a Suspect,
    /// Whether each candidate is confirmed in full. That is slow, and needed only when a reduction
    /// has drifted to another root, or to a failure that hangs on the fast path's addresses.
    is_strict: bool,
}

impl Reduction<'_> {
    fn run(&self, options: &reduce::Options) -> Option<Evidence> {
        let last_saved = Mutex::new(Instant::now());
        let on_better = |program: &TestProgram, order: &[PassId]| {
            let mut last_saved = last_saved.lock().expect("no thread panics while it saves");
            if last_saved.elapsed() >= SAVE_INTERVAL
                && let Some(evidence) = self.confirm(program, order)
            {
                // The case is written again at the end, and an error is reported then.
                let _ = self.triage.save_evidence(&evidence);
                *last_saved = Instant::now();
            }
        };
        let Suspect { specimen, order, .. } = self.found;
        let (program, order) = reduce::reduce(&specimen.program, order, self, options, &on_better);
        self.confirm(&program, &order)
    }

    fn confirm(&self, program: &TestProgram, order: &[PassId]) -> Option<Evidence> {
        let specimen =
            Specimen::without_source(program.clone(), self.found.specimen.origin.clone());
        let suspect =
            Suspect { specimen: Arc::new(specimen), order: order.to_vec(), ..self.found.clone() };
        self.triage
            .confirm(&suspect)
            .ok()
            .filter(|evidence| evidence.suspect.root == self.found.root)
    }
}

impl Oracle for Reduction<'_> {
    fn fails(
        &self,
        program: &TestProgram,
        expected: &Behaviour,
        order: &[PassId],
    ) -> Option<usize> {
        let length = self.found.symptom.shown_on(self.subject, program, Some(expected), order)?;
        (!self.is_strict || self.confirm(program, &order[..length]).is_some()).then_some(length)
    }
}
