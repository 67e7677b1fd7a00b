//! A program and an order that fail, before anything has been made of them.

use std::path::Path;
use std::sync::Arc;

use crate::blame::{Cause, Symptom};
use crate::case::Case;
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
        };
        files::write_atomically(path, case.render(&program.unit.to_string(), path).as_bytes())
    }
}
