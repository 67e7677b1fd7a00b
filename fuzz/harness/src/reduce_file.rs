//! `reduce` from end to end: open one file, find how it fails, and triage that.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use phasefuzz_front as front;

use crate::case::CaseError;
use crate::choice::{Choice, OrderChoice};
use crate::examine::Examiner;
use crate::experiment::Scrutiny;
use crate::file_kind::FileKind;
use crate::files;
use crate::fuzzing::PassOrderInput;
use crate::groups::Groups;
use crate::plan::{Orders, Plan, Request, Role};
use crate::program::Specimen;
use crate::saved::{CannotRun, SavedCase};
use crate::subject::{PassId, Subject};
use crate::summary::Summary;
use crate::sweep::Listener;
use crate::triage::Triage;
use crate::{reduce, results};

/// How to reduce one file. What is not given comes from the file, if it is a case or an artifact.
pub struct FileReduction {
    /// How to read plain C.
    pub c_options: front::Options,
    /// The order that fails. For plain C without one, orders are swept until one fails.
    pub order: OrderChoice,
    /// The compiler.
    pub choice: Choice,
    /// The reducer's own options.
    pub reduction: reduce::Options,
    /// The folder in which a new one is made for the case.
    pub out: PathBuf,
}

/// A program, and what its file says about how it fails.
struct Opened {
    specimen: Arc<Specimen>,
    order: Option<Vec<PassId>>,
    subject: Box<dyn Subject>,
}

impl FileReduction {
    /// Reduces C, a case, or an artifact of `pass_order`.
    /// The summary has no finding if the program does not fail. The file itself is never changed.
    pub fn run(&self, path: &Path, listener: &dyn Listener) -> Result<Summary, CannotRun> {
        let started = Instant::now();
        let Opened { specimen, order, mut subject } = self.open(path)?;
        let scrutiny = match order {
            Some(_) if subject.step_overhead() == 0 => Scrutiny::Repeated,
            _ => Scrutiny::Once,
        };
        let request = match order {
            Some(passes) => Request { orders: Some(Orders::Fixed), passes, ..Request::default() },
            None => {
                let passes = self.order.set(&mut *subject).map_err(CannotRun::Other)?;
                let extras = subject.extras(true).map_err(CannotRun::Other)?;
                Request { passes, extras, ..Request::default() }
            }
        };
        let subject = &*subject;
        let walk = Plan::new(request).map_err(CannotRun::other)?.walk(Role::File, 0);
        let examiner = Examiner { scrutiny, ..Examiner::new(subject) };
        let examination = examiner.examine(&specimen, &walk, &mut |progress| !progress.has_failed);
        let examination = examination.map_err(CannotRun::Other)?;
        let mut summary = Summary::new(&[], true);
        summary.add(&specimen.origin, &examination);
        let mut groups = Groups::default();
        examination.suspects.into_iter().for_each(|suspect| groups.add(suspect, 1));
        if !groups.is_empty() {
            let folder = results::new_folder(&self.out, "reduce")?;
            let triage = Triage { subject, folder, reduction: Some(self.reduction.clone()) };
            triage.investigate_all(groups, &mut summary, listener)?;
        }
        summary.seconds = started.elapsed().as_secs_f64();
        Ok(summary)
    }

    fn open(&self, path: &Path) -> Result<Opened, CannotRun> {
        let text = files::read(path)?;
        let (specimen, recorded, mut subject) = match SavedCase::open(path, &text, &self.choice) {
            Ok(SavedCase { case, specimen, subject }) => {
                (specimen, Some(case.passes.join(",")), subject)
            }
            Err(CannotRun::Case(CaseError::NotACase | CaseError::Utf16))
                if is_artifact(path, &text) =>
            {
                let input = PassOrderInput::from_bytes(&text);
                let order = input.order.to_string();
                let specimen = input.into_specimen(path.display().to_string());
                (Arc::new(specimen.map_err(CannotRun::Other)?), Some(order), self.choice.subject()?)
            }
            Err(CannotRun::Case(CaseError::NotACase)) => {
                let subject = self.choice.subject()?;
                let stdin = files::read_beside(path, "stdin")?.unwrap_or_default().into();
                let specimen =
                    Specimen::from_text(path, &text, &self.c_options, stdin, subject.runtime())?;
                (Arc::new(specimen), None, subject)
            }
            Err(error) => return Err(error),
        };
        let order = self
            .order
            .is_given()
            .then(|| self.order.clone())
            .or(recorded.map(OrderChoice::spelled));
        let order =
            order.map(|order| order.order(&mut *subject)).transpose().map_err(CannotRun::Other)?;
        Ok(Opened { specimen, order, subject })
    }
}

/// Any bytes decode as an artifact, so text or an executable that was taken for one would pass
/// without having been looked at. libFuzzer ends its names with a SHA-1, but people rename them.
fn is_artifact(path: &Path, bytes: &[u8]) -> bool {
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    let has_digest = name.last_chunk::<40>().is_some_and(|it| it.iter().all(u8::is_ascii_hexdigit));
    let is_text = bytes.iter().all(|byte| !byte.is_ascii_control() || byte.is_ascii_whitespace());
    let is_other = matches!(FileKind::of(path, bytes), FileKind::Elf | FileKind::Utf16);
    has_digest || (path.extension().is_none() && !is_text && !is_other)
}
