//! From the folders of sweeps to one report.
//!
//! Folders with one setup are shards of one sweep, and merge to exactly what it would have given
//! in one piece. Those with different setups are different sweeps, and are added up.

use std::path::PathBuf;

use super::{Part, Report, Setup};
use crate::groups::Tallies;
use crate::shard::Shard;
use crate::summary::{Finding, Summary};
use crate::sweep::Outcome;

/// What the folder of one sweep, or of one shard, holds.
#[derive(Clone, Debug)]
pub struct Recorded {
    /// The folder.
    pub folder: PathBuf,
    /// What was asked; none for a folder that has only `summary.json`.
    pub setup: Option<Setup>,
    /// Its share of that.
    pub shard: Shard,
    /// What came of it.
    pub outcome: Outcome,
    /// Whether it ran to its end.
    pub is_finished: bool,
}

/// Why some folders cannot be merged.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it")]
pub enum MergeError {
    #[error("{} and {} hold the same work, which would be counted twice", .0.display(), .1.display())]
    Double(PathBuf, PathBuf),
    #[error(
        "{} and {} are not shards of one sweep; in the first:\n  {}",
        .0.display(), .1.display(), .2.join("\n  ")
    )]
    Strangers(PathBuf, PathBuf, Vec<String>),
}

impl Report {
    /// The report of these folders, with no finding known and nothing compared.
    pub fn of(folders: &[Recorded]) -> Result<Report, MergeError> {
        Report::with_missing(folders, |shards| shards.missing())
    }

    /// The same for what one `sweep` command has made, in which no other shard is missed.
    pub fn of_one_command(folders: &[Recorded]) -> Result<Report, MergeError> {
        Report::with_missing(folders, |_| Vec::new())
    }

    fn with_missing(
        folders: &[Recorded],
        missing: fn(&Shards<'_>) -> Vec<Shard>,
    ) -> Result<Report, MergeError> {
        let mut sweeps: Vec<Shards<'_>> = Vec::new();
        for recorded in folders {
            match sweeps.iter_mut().find(|sweep| sweep.0[0].is_of_one_sweep_with(recorded)) {
                Some(sweep) => sweep.add(recorded)?,
                None => sweeps.push(Shards(vec![recorded])),
            }
        }
        for (at, sweep) in sweeps.iter().enumerate() {
            sweeps[..at].iter().try_for_each(|earlier| sweep.check_apart_from(earlier))?;
        }
        let sweeps: Vec<Part> = sweeps.iter().map(|sweep| sweep.merged(missing(sweep))).collect();
        Ok(Report {
            summary: Summary::merged(sweeps.iter().map(|part| &part.summary)),
            sweeps,
            known: Vec::new(),
            carried: Vec::new(),
            against: None,
            must_be_complete: false,
        })
    }
}

impl Recorded {
    /// Whether both were asked the same, whatever their shares of it.
    pub fn is_of_one_sweep_with(&self, other: &Recorded) -> bool {
        self.setup == other.setup && (self.setup.is_some() || self.folder == other.folder)
    }

    fn strangers(&self, other: &Recorded, differences: Vec<String>) -> MergeError {
        MergeError::Strangers(self.folder.clone(), other.folder.clone(), differences)
    }
}

/// The shards of one sweep, in order. There is at least one.
struct Shards<'a>(Vec<&'a Recorded>);

impl<'a> Shards<'a> {
    fn add(&mut self, new: &'a Recorded) -> Result<(), MergeError> {
        let first = self.0[0];
        if !new.shard.is_sibling_of(first.shard) {
            let split = format!("--shard is {}, and the other has {}", new.shard, first.shard);
            return Err(new.strangers(first, vec![split]));
        }
        match self.find(new.shard) {
            Ok(at) => {
                return Err(MergeError::Double(self.0[at].folder.clone(), new.folder.clone()));
            }
            Err(at) => self.0.insert(at, new),
        }
        Ok(())
    }

    fn find(&self, shard: Shard) -> Result<usize, usize> {
        self.0.binary_search_by_key(&shard, |recorded| recorded.shard)
    }

    fn missing(&self) -> Vec<Shard> {
        self.0[0].shard.siblings().filter(|&shard| self.find(shard).is_err()).collect()
    }

    /// Where each of two sweeps has only shards that the other lacks, they were meant to be one.
    fn check_apart_from(&self, other: &Shards<'_>) -> Result<(), MergeError> {
        let (ours, theirs) = (self.0[0], other.0[0]);
        let fills_gaps = ours.shard.is_sibling_of(theirs.shard)
            && self.0.iter().all(|recorded| other.find(recorded.shard).is_err());
        match (&ours.setup, &theirs.setup) {
            (Some(a), Some(b)) if fills_gaps => Err(ours.strangers(theirs, a.differences(b))),
            _ => Ok(()),
        }
    }

    fn merged(&self, missing_shards: Vec<Shard>) -> Part {
        let name = |recorded: &&Recorded| recorded.folder.display().to_string();
        let mut part = Part {
            setup: self.0[0].setup.clone().unwrap_or_default(),
            folders: self.0.iter().map(name).collect(),
            shards: self.0.iter().map(|recorded| recorded.shard).collect(),
            missing_shards,
            interrupted: self.0.iter().filter(|it| !it.is_finished).map(name).collect(),
            summary: Summary::merged(self.0.iter().map(|recorded| &recorded.outcome.summary)),
        };
        part.summary.complete &= part.missing_shards.is_empty() && part.interrupted.is_empty();
        self.settle(&mut part.summary.findings);
        part
    }

    /// Gives each finding the count and the case that it would have had in a single sweep.
    fn settle(&self, findings: &mut Vec<Finding>) {
        let mut tallies = Tallies::default();
        self.0.iter().for_each(|recorded| tallies.merge(&recorded.outcome.tallies));
        let folded = tallies.folded();
        findings.retain(|it| folded.get(&it.id).is_some() || tallies.get(&it.id).is_none());
        for finding in findings {
            if let (Some(tally), Some(best)) = (folded.get(&finding.id), self.best(&finding.id)) {
                *finding = Finding { count: tally.count, ..best.clone() };
            }
        }
    }

    fn best(&self, id: &str) -> Option<&'a Finding> {
        let ranked = |recorded: &&'a Recorded| {
            let Outcome { summary, tallies } = &recorded.outcome;
            Some((tallies.get(id)?.rank, summary.findings.iter().find(|it| it.id == id)?))
        };
        self.0.iter().filter_map(ranked).min_by_key(|&(rank, _)| rank).map(|(_, finding)| finding)
    }
}
