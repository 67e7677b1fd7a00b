//! Comparing a report with an earlier one.
//!
//! That tonight's programs missed a bug says nothing, so only a replay of its case makes it fixed.
//! Until then it stays among the findings.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::{Comparison, Report, Undecided};
use crate::case::Case;
use crate::files;
use crate::replay::{Replayed, Status};
use crate::scorecard::{self, Scorecard};
use crate::summary::Finding;

impl Report {
    /// Compares with `earlier`. `replay` runs the case of each finding that only it has, with
    /// its planted faults or without.
    pub fn compare(
        &mut self,
        earlier: &Report,
        replay: impl Fn(&Finding, bool) -> Replayed + Sync,
    ) {
        let is_in = |report: &Report, finding: &Finding| {
            report.summary.findings.iter().any(|other| other.is_same_bug(finding))
        };
        let new = self.summary.findings.iter().filter(|finding| !is_in(earlier, finding));
        let mut comparison = Comparison {
            folders: earlier.sweeps.iter().flat_map(|part| part.folders.clone()).collect(),
            new: new.map(|finding| finding.id.clone()).collect(),
            gains: self.losses_since(earlier),
            ..Comparison::default()
        };
        let missed = earlier.summary.findings.par_iter().filter(|finding| !is_in(self, finding));
        let replay = |finding: &Finding| replay(finding, self.has_faults_of(finding));
        let replays: Vec<_> = missed.map(|finding| (finding.clone(), replay(finding))).collect();
        for (finding, Replayed { status, detail, .. }) in replays {
            if status == Status::CannotRun {
                comparison.undecided.push(Undecided { id: finding.id.clone(), reason: detail });
            }
            match status {
                Status::Passes => comparison.fixed.push(finding),
                _ => self.carry(finding),
            }
        }
        self.against = Some(comparison);
    }

    /// A planted fault that these sweeps did not have is a bug that has been taken out.
    fn has_faults_of(&self, finding: &Finding) -> bool {
        let case = files::read(finding.case.as_ref()).ok().and_then(|text| Case::parse(&text).ok());
        let is_on = |fault| self.sweeps.iter().any(|part| part.setup.faults.contains(fault));
        case.as_ref().is_none_or(|case| case.subject.faults.iter().any(is_on))
    }

    /// Each compiler is held to its own earlier gains.
    fn losses_since(&self, earlier: &Report) -> scorecard::Comparison {
        let mut losses = scorecard::Comparison::default();
        for subject in BTreeSet::from_iter(self.sweeps.iter().map(|part| &part.setup.subject)) {
            let own = self.scorecard_of(subject).losses_since(&earlier.scorecard_of(subject));
            losses.programs += own.programs;
            losses.shrunk.extend(own.shrunk);
        }
        losses
    }

    fn scorecard_of(&self, subject: &str) -> Scorecard {
        let mut sum = Scorecard::default();
        let parts = self.sweeps.iter().filter(|part| part.setup.subject == subject);
        parts.for_each(|part| sum.merge(&part.summary.scorecard));
        sum
    }

    /// Adds a finding of an earlier sweep, unless these have it too.
    pub fn carry(&mut self, finding: Finding) {
        if !self.summary.findings.iter().any(|ours| ours.is_same_bug(&finding)) {
            self.carried.push(finding.id.clone());
            self.summary.add_finding(finding);
        }
    }

    /// The findings that none of its own sweeps has.
    pub fn carried_findings(&mut self) -> impl Iterator<Item = &mut Finding> {
        let own = self.sweeps.iter().flat_map(|part| &part.summary.findings);
        let findings = self.summary.findings.iter_mut();
        findings.filter(move |finding| !own.clone().any(|it| it.is_same_bug(finding)))
    }
}
