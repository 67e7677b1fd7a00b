//! A program and an order that fail, before anything has been made of them.

use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::blame::{Cause, Symptom};
use crate::case::Case;
use crate::failure::{Failure, Kind};
use crate::files::{self, FileError};
use crate::judge::Behaviour;
use crate::program::Specimen;
use crate::subject::{PassId, Subject, spell};

/// A program and an order that fail.
#[derive(Clone, Debug)]
pub struct Suspect {
    /// The program.
    pub specimen: Arc<Specimen>,
    /// The order, whose last pass is the first to go wrong.
    pub order: Vec<PassId>,
    /// How it fails, and what is to blame on that edge.
    pub symptom: Symptom,
    /// What is at the root of it. Until the suspect is confirmed, this is the symptom's cause.
    pub root: Cause,
    /// The planted faults that it needs, if the subject has several.
    pub faults: Option<Vec<String>>,
    /// Whether the reference found the program well defined.
    pub is_confirmed: bool,
    /// The length of the program's text when it was found, for choosing which to reduce.
    pub size: usize,
    /// The program's number in its sweep, counting the files and then the generated programs.
    pub number: u64,
    /// Whether it has failed a second time, from its text, and so has its true root.
    pub is_repeated: bool,
    /// Whether it is known to fail with the whole order in one process too.
    pub fails_in_one_process: bool,
}

/// How promising a suspect is to reduce; the least is the best. No two programs of a sweep tie.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug, Serialize, Deserialize)]
pub(crate) struct Rank {
    in_doubt: bool,
    unconfirmed: bool,
    latent: bool,
    /// Kinds are in the order of how plainly a case shows them, and how quickly it is judged.
    kind: Kind,
    size: usize,
    number: u64,
}

/// A suspect without its program, which the same sweep can read or generate again.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Shelved {
    pub number: u64,
    order: Vec<u32>,
    failure: Failure,
    cause: Cause,
    root: Cause,
    faults: Option<Vec<String>>,
    is_confirmed: bool,
    is_repeated: bool,
}

impl Shelved {
    pub fn with_program(self, specimen: &Arc<Specimen>) -> Suspect {
        let Shelved { number, order, failure, cause, root, faults, is_confirmed, is_repeated } =
            self;
        let symptom = Symptom { failure: Arc::new(failure), cause };
        let order = order.into_iter().map(PassId).collect();
        let bare = Suspect::new(specimen, order, symptom, is_confirmed);
        Suspect { number, root, faults, is_repeated, ..bare }
    }
}

impl Suspect {
    pub(crate) fn new(
        specimen: &Arc<Specimen>,
        order: Vec<PassId>,
        symptom: Symptom,
        is_confirmed: bool,
    ) -> Suspect {
        let (root, size) = (symptom.cause.clone(), specimen.program.unit.to_string().len());
        Suspect {
            specimen: specimen.clone(),
            order,
            symptom,
            root,
            faults: None,
            is_confirmed,
            size,
            number: 0,
            is_repeated: false,
            fails_in_one_process: false,
        }
    }

    pub(crate) fn rank(&self) -> Rank {
        Rank {
            in_doubt: !self.is_repeated,
            unconfirmed: !self.is_confirmed,
            latent: self.root != self.symptom.cause,
            kind: self.symptom.failure.kind,
            size: self.size,
            number: self.number,
        }
    }

    pub(crate) fn shelved(&self) -> Shelved {
        Shelved {
            number: self.number,
            order: self.order.iter().map(|pass| pass.0).collect(),
            failure: (*self.symptom.failure).clone(),
            cause: self.symptom.cause.clone(),
            root: self.root.clone(),
            faults: self.faults.clone(),
            is_confirmed: self.is_confirmed,
            is_repeated: self.is_repeated,
        }
    }

    /// The name of its finding.
    pub fn id(&self) -> String {
        [&[self.root.id()], self.faults.as_deref().unwrap_or_default()].concat().join("+")
    }

    /// The pass on the first wrong edge, or `baseline`, or `finalize`.
    pub fn culprit(&self) -> &str {
        let cause =
            if self.root == Cause::in_finalize() { &self.root } else { &self.symptom.cause };
        &cause.culprit
    }

    /// Turns off, one by one, the planted faults that the failure does not need.
    pub(crate) fn with_fewest_faults(
        self,
        subject: &dyn Subject,
        expected: Option<&Behaviour>,
    ) -> Suspect {
        let mut needed = subject.identity().faults;
        if needed.len() < 2 {
            return self;
        }
        for at in (0..needed.len()).rev() {
            let fewer = [&needed[..at], &needed[at + 1..]].concat();
            let subject = subject.with_only(&fewer);
            let length =
                self.symptom.shown_on(&*subject, &self.specimen.program, expected, &self.order);
            if length == Some(self.order.len()) {
                needed = fewer;
            }
        }
        Suspect { faults: Some(needed), ..self }
    }

    /// `subject` with only the planted faults that the failure needs.
    pub(crate) fn narrow<'a>(&self, subject: &'a dyn Subject) -> Box<dyn Subject + 'a> {
        subject.with_only(&self.faults.clone().unwrap_or_else(|| subject.identity().faults))
    }

    /// What compiles and runs its `case` without phasefuzz, in the folder that holds it.
    pub(crate) fn standalone_command(&self, subject: &dyn Subject, case: &Path) -> Option<String> {
        let file = case.file_name()?.to_string_lossy();
        let together = subject.in_one_process().filter(|_| self.fails_in_one_process);
        let order: Vec<PassId> = together.into_iter().chain(self.order.clone()).collect();
        subject.standalone_command(&order, self.specimen.program.std, &file)
    }

    /// Writes the case file.
    pub(crate) fn save(&self, subject: &dyn Subject, path: &Path) -> Result<(), FileError> {
        let Specimen { program, origin, .. } = &*self.specimen;
        let failure = &self.symptom.failure;
        let case = Case {
            id: self.root.id(),
            kind: Some(failure.kind),
            passes: spell(subject, &self.order),
            culprit: self.culprit().into(),
            subject: self.narrow(subject).identity(),
            std: program.std,
            stdin: program.stdin.to_vec(),
            is_confirmed: self.is_confirmed,
            expected: failure.expected.clone(),
            actual: failure.actual.clone(),
            origin: origin.clone(),
            command: self.standalone_command(subject, path).unwrap_or_default(),
        };
        files::write_atomically(path, case.render(&program.unit.to_string(), path).as_bytes())
    }
}
