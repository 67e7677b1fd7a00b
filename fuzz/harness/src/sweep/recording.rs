//! A sweep that saves where it stands, and can go on from there.
//!
//! A checkpoint holds the sums together with the programs that they cover, so whatever was done
//! after the last one is done again, and nothing is counted twice. A suspect is saved without its
//! program, which is read or generated again.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::ledger::{Course, Position};
use super::{Listener, Search, Sweep};
use crate::files::FileError;
use crate::groups::{Group, Groups, Tallies};
use crate::report::Known;
use crate::shard::Shard;
use crate::summary::{Finding, Summary};
use crate::suspect::{Rank, Shelved};
use crate::triage::Triage;

/// After a checkpoint, the sweep works this many times as long as that took...
const WORK_PER_SAVE: u32 = 200;
/// ...but at least this long...
const LEAST_INTERVAL: Duration = Duration::from_millis(200);
/// ...and at most this.
const GREATEST_INTERVAL: Duration = Duration::from_secs(10);

/// Keeps the last checkpoint of a sweep.
pub trait Journal: Sync {
    /// Replaces the checkpoint before it in one step; on an error, that one still stands.
    fn record(&self, checkpoint: &Checkpoint) -> Result<(), FileError>;
}

/// Where a sweep stands.
#[derive(Clone, Debug)]
pub struct Checkpoint {
    /// What it has covered and found.
    pub outcome: Outcome,
    /// What it has yet to do, unless it is finished.
    pub remainder: Option<Remainder>,
}

/// What a sweep has covered and found so far.
#[derive(Clone, Default, Debug)]
pub struct Outcome {
    /// A suspect that awaits triage is among its findings, as it was found.
    pub summary: Summary,
    /// The causes behind the findings.
    pub tallies: Tallies,
}

/// What a sweep has yet to do. It means something only to the same build, with the same settings.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Remainder {
    /// None once every program has been examined.
    position: Option<Position>,
    /// The groups that await triage, by id, each with its count.
    groups: BTreeMap<String, (u64, Vec<Shelved>)>,
}

/// Where the results of one shard of a sweep go.
pub struct Recording<'a> {
    /// The programs to examine.
    pub shard: Shard,
    /// Failures at which `--fail-fast` does not stop.
    pub known: &'a Known,
    /// Takes the cases.
    pub triage: &'a Triage<'a>,
    /// Takes the checkpoints.
    pub journal: &'a dyn Journal,
}

impl Sweep<'_> {
    /// Where the sweep stands before it has done anything.
    pub fn beginning(&self) -> Checkpoint {
        let outcome = Outcome { summary: self.empty_summary(), tallies: Tallies::default() };
        let remainder = Remainder { position: Some(Position::default()), groups: BTreeMap::new() };
        Checkpoint { outcome, remainder: Some(remainder) }
    }

    /// Runs from `checkpoint` to the end on the current thread pool, and saves a case for each
    /// finding. It stops at the first checkpoint or case that cannot be written.
    pub fn run(
        &self,
        Checkpoint { outcome, remainder }: Checkpoint,
        recording: &Recording<'_>,
        listener: &dyn Listener,
    ) -> Result<Outcome, FileError> {
        let Some(Remainder { position, groups }) = remainder else { return Ok(outcome) };
        let Outcome { summary, mut tallies } = outcome;
        listener.advanced(summary.programs + summary.skipped, summary.states);
        let mut recorder = Recorder::new(recording, summary.seconds);
        let mut search = self.unshelve(summary, groups);
        if let Some(position) = position {
            let course = Course {
                sweep: self,
                shard: recording.shard,
                known: recording.known,
                memory: super::memory::available(),
                listener,
            };
            search = recorder.search(&course, search, position)?;
            tallies = search.groups.tallies();
            recorder.fold_combinations(&mut search.groups)?;
        }
        recorder.triage(search, tallies, listener)
    }

    fn unshelve(
        &self,
        mut summary: Summary,
        shelf: BTreeMap<String, (u64, Vec<Shelved>)>,
    ) -> Search {
        summary.findings.retain(|finding| !shelf.contains_key(&finding.id));
        let mut groups = Groups::default();
        for (id, (mut count, suspects)) in shelf {
            for shelved in suspects {
                match (self.source(shelved.number).load)() {
                    Ok(specimen) => {
                        let suspect = shelved.with_program(&Arc::new(specimen));
                        groups.add(suspect, std::mem::take(&mut count));
                    }
                    Err(reason) => {
                        summary.add_error(format!("a program of {id} is gone: {reason}"))
                    }
                }
            }
        }
        Search { summary, groups }
    }
}

/// Decides when to save, and what.
struct Recorder<'a> {
    recording: &'a Recording<'a>,
    started: Instant,
    seconds_before: f64,
    due: Instant,
    /// For each id, the case that lies in the folder, and the rank of its suspect.
    cases: BTreeMap<String, (PathBuf, Rank)>,
}

impl<'a> Recorder<'a> {
    fn new(recording: &'a Recording<'a>, seconds_before: f64) -> Recorder<'a> {
        let started = Instant::now();
        let due = started + LEAST_INTERVAL;
        Recorder { recording, started, seconds_before, due, cases: BTreeMap::new() }
    }

    fn search(
        &mut self,
        course: &Course<'_>,
        search: Search,
        position: Position,
    ) -> Result<Search, FileError> {
        let mut saved = Ok(());
        let search = course.run(search, position, &mut |search, position| {
            let has_new_cause = search.groups.iter().nth(self.cases.len()).is_some();
            if has_new_cause || Instant::now() >= self.due {
                saved = self.save(search, &search.groups.tallies(), Some(position));
            }
            saved.is_ok()
        });
        saved.map(|()| search)
    }

    /// Folds the groups, and removes the cases of those that are folded away.
    fn fold_combinations(&mut self, groups: &mut Groups) -> Result<(), FileError> {
        self.save_cases(groups)?;
        groups.fold_combinations();
        let mut folded = self.cases.extract_if(.., |id, _| !groups.has(id));
        folded.try_for_each(|(_, (path, _))| {
            fs::remove_file(&path).map_err(FileError::during("remove", &path))
        })
    }

    fn triage(
        &mut self,
        mut search: Search,
        tallies: Tallies,
        listener: &dyn Listener,
    ) -> Result<Outcome, FileError> {
        // The first reduction may take long, and no program is to be examined again after it.
        self.due = Instant::now();
        while !search.groups.is_empty() {
            if Instant::now() >= self.due {
                self.save(&search, &tallies, None)?;
            }
            let (group, mut found) = (search.groups.split_first(), Summary::default());
            self.recording.triage.investigate_all(
                group.unwrap_or_default(),
                &mut found,
                listener,
            )?;
            found.findings.into_iter().for_each(|finding| search.summary.add_finding(finding));
            found.errors.into_iter().for_each(|error| search.summary.add_error(error));
        }
        let summary = Summary { seconds: self.seconds(), ..search.summary };
        let finished = Checkpoint { outcome: Outcome { summary, tallies }, remainder: None };
        self.recording.journal.record(&finished)?;
        Ok(finished.outcome)
    }

    fn save(
        &mut self,
        Search { summary, groups }: &Search,
        tallies: &Tallies,
        position: Option<&Position>,
    ) -> Result<(), FileError> {
        let started = Instant::now();
        self.save_cases(groups)?;
        let mut summary = Summary { seconds: self.seconds(), ..summary.clone() };
        let mut remainder = Remainder { position: position.cloned(), groups: BTreeMap::new() };
        for Group { count, suspects } in groups.iter() {
            let (best, id) = (&suspects[0], suspects[0].id());
            if best.is_repeated {
                let finding =
                    Finding::unexplained(self.recording.triage.subject, best, &self.cases[&id].0);
                summary.add_finding(Finding { count: *count, ..finding });
            }
            remainder.groups.insert(id, (*count, suspects.iter().map(|it| it.shelved()).collect()));
        }
        let outcome = Outcome { summary, tallies: tallies.clone() };
        self.recording.journal.record(&Checkpoint { outcome, remainder: Some(remainder) })?;
        let interval = (started.elapsed() * WORK_PER_SAVE).clamp(LEAST_INTERVAL, GREATEST_INTERVAL);
        self.due = Instant::now() + interval;
        Ok(())
    }

    /// Writes the case of each group's best suspect, unless it is there.
    fn save_cases(&mut self, groups: &Groups) -> Result<(), FileError> {
        for best in groups.iter().map(|group| &group.suspects[0]) {
            if self.cases.get(&best.id()).is_none_or(|&(_, rank)| rank != best.rank()) {
                self.cases.insert(best.id(), (self.recording.triage.save(best)?, best.rank()));
            }
        }
        Ok(())
    }

    fn seconds(&self) -> f64 {
        self.seconds_before + self.started.elapsed().as_secs_f64()
    }
}
