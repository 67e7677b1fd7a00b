//! What is said of one or more recorded sweeps: their sum, what is missing from it, how it
//! compares with earlier results, and whether the job fails.

mod against;
mod known;
mod merge;
mod setup;

use serde::Serialize;

pub use self::known::Known;
pub use self::merge::{MergeError, Recorded};
pub use self::setup::{Input, Setup};
use crate::scorecard;
use crate::shard::Shard;
use crate::summary::{Finding, Summary};

/// The result of `report` and of `sweep`. The field names are the keys of their JSON.
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    /// The sum of `sweeps`, with the findings that were carried over from earlier results.
    #[serde(flatten)]
    pub summary: Summary,
    /// Each sweep, with its shards merged.
    pub sweeps: Vec<Part>,
    /// The ids of the findings that are on the list of known ones, and so fail nothing.
    pub known: Vec<String>,
    /// The ids of the findings that these sweeps missed, but that earlier ones found and that
    /// no replay has shown to be fixed.
    pub carried: Vec<String>,
    /// What has changed since earlier results.
    pub against: Option<Comparison>,
    /// Whether a program that was skipped or cut short fails the job.
    #[serde(skip)]
    pub must_be_complete: bool,
}

/// One sweep of a report.
#[derive(Clone, Debug, Serialize)]
pub struct Part {
    /// The build, subject and settings; all empty for a folder that has only `summary.json`.
    #[serde(flatten)]
    pub setup: Setup,
    /// The folder of each shard.
    pub folders: Vec<String>,
    /// Which shard each is.
    pub shards: Vec<Shard>,
    /// The shards that were not given.
    pub missing_shards: Vec<Shard>,
    /// Those of `folders` whose sweep was interrupted, or is still running.
    pub interrupted: Vec<String>,
    /// Its own totals, findings and scorecard.
    #[serde(skip)]
    pub summary: Summary,
}

/// What has changed since earlier results.
#[derive(Clone, Default, Debug, Serialize)]
pub struct Comparison {
    /// The folders of those results.
    pub folders: Vec<String>,
    /// The ids of the findings that they did not have.
    pub new: Vec<String>,
    /// Their findings whose cases now pass.
    pub fixed: Vec<Finding>,
    /// Those of the carried findings whose cases cannot be run.
    pub undecided: Vec<Undecided>,
    /// The passes that gain less than they did.
    pub gains: scorecard::Comparison,
}

/// An earlier finding that could not be replayed, and so is not known to be fixed.
#[derive(Clone, Debug, Serialize)]
pub struct Undecided {
    /// The finding.
    pub id: String,
    /// Why its case cannot be run.
    pub reason: String,
}

/// How a job ends.
#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Verdict {
    /// There are no findings but known ones: exit status 0.
    Clean,
    /// There are this many other findings: exit status 1.
    Found(u64),
    /// There are none, but for these reasons that says too little: exit status 2.
    Inconclusive(Vec<String>),
}

impl Report {
    /// Says which findings fail nothing, and whether a program that was not judged in full does.
    pub fn judge_by(&mut self, known: &Known, must_be_complete: bool) {
        self.must_be_complete = must_be_complete;
        let ids = self.summary.findings.iter().map(|finding| &finding.id);
        self.known = ids.filter(|id| known.holds(id)).cloned().collect();
    }

    /// Whether `finding` is on the list of known ones.
    pub fn is_known(&self, finding: &Finding) -> bool {
        self.known.contains(&finding.id)
    }

    /// How the job ends.
    pub fn verdict(&self) -> Verdict {
        let unknown = self.summary.findings.iter().filter(|it| !self.is_known(it)).count();
        match (unknown, self.gaps()) {
            (0, gaps) if gaps.is_empty() => Verdict::Clean,
            (0, gaps) => Verdict::Inconclusive(gaps),
            (unknown, _) => Verdict::Found(unknown as u64),
        }
    }

    /// A phrase for each reason why finding nothing would say too little.
    pub fn gaps(&self) -> Vec<String> {
        let mut gaps: Vec<String> = self.sweeps.iter().flat_map(Part::gaps).collect();
        let is_excused = self.summary.findings.iter().all(|finding| self.is_known(finding));
        if is_excused && self.summary.stopped_early {
            gaps.push("--fail-fast stopped a sweep at a finding that is now known".into());
        }
        if !self.summary.errors.is_empty() {
            gaps.push("some results did not hold when they were checked again".into());
        }
        if self.must_be_complete && !self.summary.complete {
            gaps.push("not every order of every program was judged".into());
        }
        gaps
    }
}

impl Part {
    fn gaps(&self) -> Vec<String> {
        let folder = self.folders.first().map_or("", String::as_str);
        let unfinished =
            |folder| format!("{folder} is not finished; `sweep --resume` goes on with it");
        let mut gaps: Vec<String> = self.interrupted.iter().map(unfinished).collect();
        let missing: Vec<String> = self.missing_shards.iter().map(Shard::to_string).collect();
        match &missing[..] {
            [] => {}
            [one] => gaps.push(format!("shard {one} is missing beside {folder}")),
            more => gaps.push(format!("shards {} are missing beside {folder}", more.join(", "))),
        }
        if self.summary.outside_passes_are_idle() {
            let advice = "check the command, and that it is given the passes";
            gaps.push(format!("no outside pass ever changed a program in {folder}; {advice}"));
        }
        if gaps.is_empty() && self.summary.means_nothing() {
            gaps.push(format!("too little was checked in {folder} to say anything"));
        }
        gaps
    }
}
