//! Running saved cases again.
//!
//! A case can stop failing while its bug lives on, because an earlier pass no longer sets it up.
//! So before a case is said to pass, the culprit is run on the input that was saved beside it, and
//! the orders near the recorded one are swept.

use std::path::{Path, PathBuf};
use std::time::Instant;

use rayon::prelude::*;
use serde::Serialize;

use crate::blame::{Symptom, blame};
use crate::case::CULPRIT_INPUT;
use crate::choice::Choice;
use crate::evidence::gather;
use crate::examine::{Examination, Examiner};
use crate::experiment::{Experiment, Scrutiny, WrongStep};
use crate::files;
use crate::judge::Patience;
use crate::panics;
use crate::plan::distinct;
use crate::saved::{CannotRun, SavedCase};
use crate::subject::{PassId, Subject};
use crate::summary::{Finding, Summary};
use crate::suspect::Suspect;
use crate::walk::{Depth, Exhaustive, Walk};

/// Of the recorded passes, every order up to this length is near.
const NEAR_DEPTH: usize = 4;

/// What became of a case.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    /// The recorded order fails as it did.
    Fails,
    /// It fails in another way, or only on the saved input or under a nearby order.
    FailsDifferently,
    /// Nothing fails.
    Passes,
    /// The case could not be judged.
    CannotRun,
}

/// One case, replayed.
#[derive(Clone, Debug, Serialize)]
pub struct Replayed {
    /// The case file.
    pub case: String,
    /// What became of it.
    pub status: Status,
    /// What failed, or what was tried, or why nothing could be.
    pub detail: String,
}

/// The result of `replay`.
#[derive(Clone, Debug, Serialize)]
pub struct Replays {
    /// The coverage, and a finding for each case that fails.
    #[serde(flatten)]
    pub summary: Summary,
    /// Each case, in the order given.
    pub cases: Vec<Replayed>,
}

/// How one case went, if it could be run.
struct Outcome {
    examination: Examination,
    status: Status,
    detail: String,
    finding: Option<Finding>,
}

/// Replays each case, on the subject that it records, or the one of `choice` that stands for that.
pub fn replay(paths: &[PathBuf], choice: &Choice) -> Replays {
    let started = Instant::now();
    let attempt = |path: &PathBuf| {
        let attempt = panics::catch(|| replay_one(path, choice).map_err(|e| e.to_string()));
        attempt.unwrap_or_else(|panic| Err(format!("phasefuzz {panic}")))
    };
    let outcomes: Vec<_> = paths.par_iter().map(attempt).collect();
    let mut replays = Replays { summary: Summary::new(&[], true), cases: Vec::new() };
    for (path, outcome) in paths.iter().zip(outcomes) {
        let case = path.display().to_string();
        let (status, detail) = match outcome {
            Ok(outcome) => {
                replays.summary.add(&case, &outcome.examination);
                replays.summary.findings.extend(outcome.finding);
                (outcome.status, outcome.detail)
            }
            Err(reason) => {
                replays.summary.add_skipped(&case, reason.clone());
                (Status::CannotRun, reason)
            }
        };
        replays.cases.push(Replayed { case, status, detail });
    }
    replays.summary.seconds = started.elapsed().as_secs_f64();
    replays
}

fn replay_one(path: &Path, choice: &Choice) -> Result<Outcome, CannotRun> {
    let mut saved = SavedCase::open(path, &files::read(path)?, choice)?;
    let order = saved.enlist_order()?;
    // Putting each pass in at each place would take a slow compiler minutes.
    let others =
        if saved.subject.step_overhead() == 0 { saved.subject.default_set() } else { Vec::new() };
    let others = saved.subject.enlist_named(&others).map_err(CannotRun::Other)?;
    Replay { path, saved: &saved, subject: &*saved.subject, order }.run(&others)
}

struct Replay<'a> {
    path: &'a Path,
    saved: &'a SavedCase,
    subject: &'a dyn Subject,
    order: Vec<PassId>,
}

impl Replay<'_> {
    fn run(&self, every_pass: &[PassId]) -> Result<Outcome, CannotRun> {
        let case = &self.saved.case;
        let walk = Walk { listed: vec![self.order.clone()], ..Walk::default() };
        let recorded =
            self.examine(&walk, case.kind.map_or(Scrutiny::Once, Scrutiny::to_reproduce))?;
        if let Some(finding) = self.finding(&recorded)? {
            // A case that was saved before its triage is named for its first wrong edge.
            let has_same_cause = finding.id == case.id
                || recorded.suspects.iter().any(|it| it.symptom.cause.id() == case.id);
            let is_same = has_same_cause && Some(finding.kind) == case.kind;
            let status = if is_same { Status::Fails } else { Status::FailsDifferently };
            return Ok(Outcome::failing(recorded, status, finding, "with the recorded order"));
        }
        let saved_input = match self.rerun_culprit(recorded.is_confirmed) {
            Ok(Some(finding)) => {
                let place = "only on the culprit's saved input";
                return Ok(Outcome::failing(recorded, Status::FailsDifferently, finding, place));
            }
            Ok(None) => "; so is the culprit on its saved input".into(),
            Err(reason) => format!("; the culprit was not run alone, as {reason}"),
        };
        let examination = self.examine(&self.nearby(every_pass), Scrutiny::Once)?;
        if let Some(finding) = self.finding(&examination)? {
            let place = format!("with the nearby order {}", finding.passes.join(","));
            return Ok(Outcome::failing(examination, Status::FailsDifferently, finding, &place));
        }
        let near = examination.coverage.orders.all - 1;
        let detail = format!("the recorded order and {near} near it are right{saved_input}");
        Ok(Outcome { examination, status: Status::Passes, detail, finding: None })
    }

    fn examine(&self, walk: &Walk, scrutiny: Scrutiny) -> Result<Examination, CannotRun> {
        let examiner = Examiner { scrutiny, ..Examiner::new(self.subject) };
        let examination = examiner.examine(&self.saved.specimen, walk, &mut |_| true);
        let examination = examination.map_err(CannotRun::Other)?;
        match &examination.coverage.halt {
            Some(halt) if examination.suspects.is_empty() => Err(CannotRun::other(halt)),
            _ => Ok(examination),
        }
    }

    /// The finding for the suspect with the recorded cause, or else for any.
    fn finding(&self, examination: &Examination) -> Result<Option<Finding>, CannotRun> {
        let is_other = |suspect: &&Suspect| suspect.symptom.cause.id() != self.saved.case.id;
        let Some(suspect) = examination.suspects.iter().min_by_key(is_other) else {
            return Ok(None);
        };
        let evidence = gather(self.subject, suspect, self.path).map_err(CannotRun::Other)?;
        Ok(Some(evidence.finding))
    }

    /// Runs the last pass on the input that it had when the case was saved, or says why it cannot.
    fn rerun_culprit(&self, is_confirmed: bool) -> Result<Option<Finding>, String> {
        let &pass = self.order.last().ok_or("it is not a pass")?;
        let text =
            files::read_beside(self.path, CULPRIT_INPUT).map_err(|error| error.to_string())?;
        let text = text.ok_or("no input is saved beside the case")?;
        let specimen = &self.saved.specimen;
        let experiment = Experiment::start(self.subject, &specimen.program, None, Patience::Ample)
            .map_err(|_| "the baseline does not run")?;
        let input = experiment.compilation().read_listing(&String::from_utf8_lossy(&text));
        let input = input.map_err(|error| format!("its saved input cannot be read: {error}"))?;
        experiment
            .verdict(&input)
            .map_err(|_| "its saved input does not behave as the case does")?;
        let Err(WrongStep { failure, .. }) = experiment.follow(&input, &[pass], Scrutiny::Repeated)
        else {
            return Ok(None);
        };
        let cause = blame(&experiment, &input, pass, &failure).cause;
        let symptom = Symptom { cause, failure: failure.clone() };
        let suspect = Suspect::new(specimen, vec![pass], symptom, is_confirmed);
        let mut finding = Finding::unexplained(self.subject, &suspect, self.path);
        finding.explain(&experiment, &input, pass, &failure);
        Ok(Some(finding))
    }

    /// Short orders of the recorded passes, and the recorded order with any one pass put in.
    fn nearby(&self, every_pass: &[PassId]) -> Walk {
        let order = &self.order;
        let with =
            |at| every_pass.iter().map(move |&pass| [&order[..at], &[pass], &order[at..]].concat());
        Walk {
            set: distinct(order),
            exhaustive: Some(Exhaustive::Permutations(Depth::UpTo(NEAR_DEPTH))),
            listed: (0..=order.len()).flat_map(with).collect(),
            ..Walk::default()
        }
    }
}

impl Outcome {
    fn failing(examination: Examination, status: Status, finding: Finding, place: &str) -> Outcome {
        let detail = format!("{} in {}, {place}", finding.kind, finding.culprit);
        Outcome { examination, status, detail, finding: Some(finding) }
    }
}
