//! Opening a case file: its comment, its program, and the subject that it was found on.

use std::path::Path;
use std::sync::Arc;

use phasefuzz_front as front;

use crate::case::{Case, CaseError};
use crate::choice::{Choice, ChoiceError};
use crate::files::FileError;
use crate::load::LoadError;
use crate::program::Specimen;
use crate::subject::{PassId, Subject};

/// A case, ready to run again.
pub(crate) struct SavedCase {
    pub case: Case,
    pub specimen: Arc<Specimen>,
    pub subject: Box<dyn Subject>,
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
    #[error(transparent)]
    Choice(#[from] ChoiceError),
    #[error(
        "it was found on the subject `{0}`, and says nothing about any other; \
         give that one with --cc or --subject, as in the sweep"
    )]
    OtherSubject(String),
    #[error("{0}")]
    Other(String),
}

impl SavedCase {
    pub fn open(path: &Path, text: &[u8], choice: &Choice) -> Result<SavedCase, CannotRun> {
        let case = Case::parse(text)?;
        let subject = choice.subject_of(&case)?;
        let options = front::Options { std: case.std, ..front::Options::default() };
        let (stdin, runtime) = (case.stdin.clone().into(), subject.runtime().without_prelude());
        let mut specimen = Specimen::from_text(path, text, &options, stdin, &runtime)?;
        specimen.origin.clone_from(&case.origin);
        Ok(SavedCase { case, specimen: Arc::new(specimen), subject })
    }

    pub fn enlist_order(&mut self) -> Result<Vec<PassId>, CannotRun> {
        self.subject.enlist_named(&self.case.passes).map_err(CannotRun::Other)
    }
}

impl CannotRun {
    pub(crate) fn other(error: impl ToString) -> CannotRun {
        CannotRun::Other(error.to_string())
    }
}
