//! Opening a case file: its comment, its program, and the subject that it was found on.

use std::path::Path;
use std::sync::Arc;

use phasefuzz_back::passes::Order;
use phasefuzz_back::{Fault, Faults};
use phasefuzz_front as front;
use phasefuzz_isa::Core;

use crate::builtin::BuiltIn;
use crate::case::{Case, CaseError};
use crate::files::FileError;
use crate::load::LoadError;
use crate::program::Specimen;

/// A case, ready to run again.
pub(crate) struct SavedCase {
    pub case: Case,
    pub specimen: Arc<Specimen>,
}

/// Why a case cannot be run.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it")]
pub enum CannotRun {
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Case(#[from] CaseError),
    #[error(transparent)]
    Load(#[from] LoadError),
    #[error("it was found on the subject `{0}`, and says nothing about any other")]
    OtherSubject(String),
    #[error("{0}")]
    Other(String),
}

impl SavedCase {
    pub fn open(path: &Path, text: &[u8]) -> Result<SavedCase, CannotRun> {
        let case = Case::parse(text)?;
        if case.subject.name != BuiltIn::NAME {
            return Err(CannotRun::OtherSubject(case.subject.name));
        }
        let options = front::Options { std: case.std, ..front::Options::default() };
        let mut specimen = Specimen::from_text(path, text, &options, case.stdin.clone().into())?;
        specimen.origin.clone_from(&case.origin);
        Ok(SavedCase { case, specimen: Arc::new(specimen) })
    }

    pub fn order(&self) -> Result<Order, CannotRun> {
        self.case.passes.join(",").parse().map_err(CannotRun::other)
    }

    pub fn core(&self) -> Result<Core, CannotRun> {
        BuiltIn::core_in(&self.case.subject.settings).map_err(CannotRun::Other)
    }

    pub fn faults(&self) -> Result<Faults, CannotRun> {
        let faults = self.case.subject.faults.iter().map(|name| Fault::named(name));
        faults.collect::<Result<_, _>>().map_err(CannotRun::other)
    }
}

impl CannotRun {
    pub(crate) fn other(error: impl ToString) -> CannotRun {
        CannotRun::Other(error.to_string())
    }
}
