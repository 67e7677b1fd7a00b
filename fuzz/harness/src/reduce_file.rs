//! `reduce` from end to end: open one file, find how it fails, and triage that.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use phasefuzz_back::Faults;
use phasefuzz_back::passes::Order;
use phasefuzz_front as front;

use crate::builtin::BuiltIn;
use crate::case::CaseError;
use crate::examine::Examiner;
use crate::experiment::Scrutiny;
use crate::files;
use crate::fuzzing::PassOrderInput;
use crate::groups::Groups;
use crate::plan::{Orders, Plan, Request, Role};
use crate::program::Specimen;
use crate::saved::{CannotRun, SavedCase};
use crate::summary::Summary;
use crate::sweep::Listener;
use crate::triage::Triage;
use crate::{reduce, results};

/// How to reduce one file. What is not given comes from the file, if it is a case or an artifact.
pub struct FileReduction {
    /// How to read plain C.
    pub c_options: front::Options,
    /// The order that fails. For plain C without one, orders are swept until one fails.
    pub order: Option<Order>,
    /// The planted faults to turn on.
    pub faults: Option<Faults>,
    /// The reducer's own options.
    pub reduction: reduce::Options,
    /// The folder in which a new one is made for the case.
    pub out: PathBuf,
}

/// A program, and what its file says about how it fails.
struct Opened {
    specimen: Arc<Specimen>,
    order: Option<Order>,
    subject: BuiltIn,
}

impl FileReduction {
    /// Reduces C, a case, or an artifact of `pass_order`, which is a file without an extension.
    /// The summary has no finding if the program does not fail. The file itself is never changed.
    pub fn run(&self, path: &Path, listener: &dyn Listener) -> Result<Summary, CannotRun> {
        let started = Instant::now();
        let Opened { specimen, order, mut subject } = self.open(path)?;
        let request = match &order {
            Some(order) => Request {
                orders: Some(Orders::Fixed),
                passes: subject.enlist(order),
                ..Request::default()
            },
            None => subject.default_request(),
        };
        let walk = Plan::new(request).map_err(CannotRun::other)?.walk(Role::File, 0);
        let scrutiny = if order.is_some() { Scrutiny::Repeated } else { Scrutiny::Once };
        let examiner = Examiner { scrutiny, ..Examiner::new(&subject) };
        let examination = examiner.examine(&specimen, &walk, &mut |progress| !progress.has_failed);
        let examination = examination.map_err(CannotRun::Other)?;
        let mut summary = Summary::new(&[], true);
        summary.add(&specimen.origin, &examination);
        let mut groups = Groups::default();
        examination.suspects.into_iter().for_each(|suspect| groups.add(suspect, 1));
        if !groups.is_empty() {
            let folder = results::new_folder(&self.out, "reduce")?;
            let triage =
                Triage { subject: &subject, folder, reduction: Some(self.reduction.clone()) };
            triage.investigate_all(groups, &mut summary, listener)?;
        }
        summary.seconds = started.elapsed().as_secs_f64();
        Ok(summary)
    }

    fn open(&self, path: &Path) -> Result<Opened, CannotRun> {
        let text = files::read(path)?;
        let (order, faults) = (self.order.clone(), self.faults.clone());
        let (specimen, order) = match SavedCase::open(path, &text) {
            Ok(saved) => {
                let order = Some(order.map_or_else(|| saved.order(), Ok)?);
                let faults = faults.map_or_else(|| saved.faults(), Ok)?;
                let subject = BuiltIn::new(faults).for_core(saved.core()?);
                return Ok(Opened { specimen: saved.specimen, order, subject });
            }
            Err(CannotRun::Case(CaseError::NotACase)) if path.extension().is_none() => {
                let input = PassOrderInput::from_bytes(&text);
                let order = order.unwrap_or_else(|| input.order.clone());
                let specimen = input.into_specimen(path.display().to_string());
                (specimen.map_err(CannotRun::Other)?, Some(order))
            }
            Err(CannotRun::Case(CaseError::NotACase)) => {
                (Specimen::from_file(path, &self.c_options)?, order)
            }
            Err(error) => return Err(error),
        };
        Ok(Opened {
            specimen: Arc::new(specimen),
            order,
            subject: BuiltIn::new(faults.unwrap_or_default()),
        })
    }
}
