//! A sweep: files and then generated programs, examined in parallel and summed in order.
//!
//! Each thread takes the next program, so there are never more graphs in memory than threads. A
//! thread with no program left helps with the graphs of the others. Results enter the summary in
//! the order of the programs, so it does not depend on which thread was quicker.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use phasefuzz_front as front;
use phasefuzz_generator as generator;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::examine::{Examination, Examiner};
use crate::files::FileError;
use crate::graph::Progress;
use crate::groups::Groups;
use crate::panics;
use crate::plan::{Plan, Role, SMALL_PROGRAM_LINES};
use crate::program::Specimen;
use crate::summary::Summary;
use crate::suspect::Suspect;
use crate::triage::Triage;
use crate::walk::{Depth, Exhaustive, Walk};

/// A program that is still being walked gets this long after the time is up.
const GRACE: Duration = Duration::from_secs(1);
/// A listener hears of a growing graph after this many new states.
const STATES_PER_REPORT: u64 = 1000;

/// What to sweep, and how.
pub struct Sweep<'a> {
    /// The subject and the limits for one program.
    pub examiner: Examiner<'a>,
    /// The orders.
    pub plan: Plan,
    /// C files, each a program of its own.
    pub files: Vec<PathBuf>,
    /// How to read them.
    pub c_options: front::Options,
    /// The programs to generate after the files.
    pub generation: Option<Generation>,
    /// Decides the generated programs and the random orders.
    pub seed: u64,
    /// Whether to stop at the first program that fails.
    pub fail_fast: bool,
}

/// How many programs to generate, and of what sort. The first limit that is reached ends it.
#[derive(Clone, Copy, Debug)]
pub struct Generation {
    /// Their size and language.
    pub options: generator::Options,
    /// A limit on their number.
    pub count: Option<u64>,
    /// A limit on the time.
    pub time: Option<Duration>,
}

/// Hears how a sweep is going. Any thread may call it.
pub trait Listener: Sync {
    /// So many more programs are done, and so many more distinct programs were judged.
    fn advanced(&self, _programs: u64, _states: u64) {}

    /// A cause has shown for the first time.
    fn found(&self, _suspect: &Suspect) {}

    /// The finding with this id is being confirmed and reduced.
    fn investigating(&self, _id: &str) {}
}

/// Hears nothing.
impl Listener for () {}

/// A sweep before its suspects have been looked into.
pub struct Search {
    /// The coverage, without findings.
    pub summary: Summary,
    /// The suspects, by cause.
    pub groups: Groups,
}

/// One program, examined or not.
struct Report {
    origin: String,
    walk: Walk,
    examination: Result<Examination, String>,
}

/// Holds back each report until those of all earlier programs are in.
struct Ledger {
    search: Search,
    next: u64,
    waiting: BTreeMap<u64, Report>,
}

impl Sweep<'_> {
    /// Runs the sweep on the current thread pool, and saves a case for each finding.
    pub fn run(&self, triage: &Triage<'_>, listener: &dyn Listener) -> Result<Summary, FileError> {
        let started = Instant::now();
        let Search { mut summary, groups } = self.search(&SavingListener { triage, listener });
        triage.investigate_all(groups, &mut summary, listener)?;
        summary.seconds = started.elapsed().as_secs_f64();
        Ok(summary)
    }

    /// Examines the programs, and neither reduces nor saves anything.
    pub fn search(&self, listener: &dyn Listener) -> Search {
        let summary = Summary::new(self.examiner.subject.passes(), self.plan.counts_orders());
        let search = Search { summary, groups: Groups::default() };
        let from_file = |index| self.load_file(index);
        let mut search =
            self.examine_all(search, self.files.len() as u64, None, from_file, listener);
        if let Some(Generation { options, count, time }) = self.generation {
            let deadline = time.and_then(|time| Instant::now().checked_add(time));
            let generated = |index| self.generate(index, options);
            search =
                self.examine_all(search, count.unwrap_or(u64::MAX), deadline, generated, listener);
            search.summary.seed = Some(self.seed);
        }
        search
    }

    fn load_file(&self, index: u64) -> Source<'_> {
        let path = &self.files[index as usize];
        // By name and not by index, so that a file gets the same orders when it is swept alone.
        let name = path.file_name().unwrap_or_default().as_encoded_bytes();
        Source {
            origin: path.display().to_string(),
            walk: self.plan.walk(Role::File, xxh3_64_with_seed(name, self.seed)),
            load: Box::new(|| {
                Specimen::from_file(path, &self.c_options).map_err(|e| e.to_string())
            }),
        }
    }

    fn generate(&self, index: u64, mut options: generator::Options) -> Source<'_> {
        // Hashed, so that sweeps with neighbouring seeds share no programs.
        let seed = xxh3_64_with_seed(&index.to_le_bytes(), self.seed);
        let role = self.plan.role_of_generated(index);
        if role == Role::Small {
            options.size = options.size.min(SMALL_PROGRAM_LINES);
        }
        let origin = format!("phasefuzz gen --seed {seed} {options}");
        let name = origin.clone();
        let load = move || Specimen::generated(generator::from_seed(seed, &options).unit, name);
        Source { origin, walk: self.plan.walk(role, !seed), load: Box::new(load) }
    }

    fn examine_all<'s>(
        &self,
        mut search: Search,
        count: u64,
        deadline: Option<Instant>,
        source: impl Fn(u64) -> Source<'s> + Sync,
        listener: &dyn Listener,
    ) -> Search {
        if self.fail_fast && !search.groups.is_empty() {
            search.summary.complete &= count == 0;
            return search;
        }
        let ledger = Mutex::new(Ledger { search, next: 0, waiting: BTreeMap::new() });
        let (next, end) = (AtomicU64::new(0), AtomicU64::new(count));
        let is_late = |grace| deadline.is_some_and(|deadline| deadline.elapsed() > grace);
        rayon::broadcast(|_| {
            while !is_late(Duration::ZERO)
                && let index = next.fetch_add(1, Relaxed)
                && index < end.load(Relaxed)
            {
                let is_wanted = || index < end.load(Relaxed) && !is_late(GRACE);
                let report = self.examine(source(index), is_wanted, listener);
                if self.fail_fast && report.has_suspects() {
                    end.fetch_min(index + 1, Relaxed);
                }
                let mut ledger = ledger.lock().expect("no thread panics with the ledger");
                ledger.enter(index, report, end.load(Relaxed), listener);
            }
        });
        let mut search = ledger.into_inner().expect("no thread panics with the ledger").search;
        search.summary.complete &= end.into_inner() == count;
        search
    }

    fn examine(
        &self,
        Source { origin, walk, load }: Source<'_>,
        is_wanted: impl Fn() -> bool + Send + Sync,
        listener: &dyn Listener,
    ) -> Report {
        let mut reported = 0;
        let mut watcher = |progress: &Progress| {
            if progress.states >= reported + STATES_PER_REPORT {
                listener.advanced(0, progress.states - reported);
                reported = progress.states;
            }
            is_wanted() && !(self.fail_fast && progress.has_failed)
        };
        let examine = || self.examiner.examine(&Arc::new(load()?), &walk, &mut watcher);
        let examination =
            panics::catch(examine).unwrap_or_else(|panic| Err(format!("phasefuzz {panic}")));
        listener.advanced(1, examination.as_ref().map_or(0, |it| it.states - reported));
        Report { origin, walk, examination }
    }
}

/// A program that has yet to be read or generated.
struct Source<'a> {
    origin: String,
    walk: Walk,
    load: Box<dyn FnOnce() -> Result<Specimen, String> + 'a>,
}

impl Report {
    fn has_suspects(&self) -> bool {
        self.examination.as_ref().is_ok_and(|examination| !examination.suspects.is_empty())
    }
}

impl Ledger {
    /// Takes the report of program `index`, and sums what is due of the programs before `end`.
    fn enter(&mut self, index: u64, report: Report, end: u64, listener: &dyn Listener) {
        self.waiting.insert(index, report);
        while self.next < end
            && let Some(report) = self.waiting.remove(&self.next)
        {
            self.search.add(report, listener);
            self.next += 1;
        }
    }
}

impl Search {
    fn add(&mut self, report: Report, listener: &dyn Listener) {
        let examination = match report.examination {
            Ok(examination) => examination,
            Err(reason) => return self.summary.add_skipped(&report.origin, reason),
        };
        self.summary.add(&report.origin, &examination);
        if report.walk.exhaustive == Some(Exhaustive::Permutations(Depth::Quick)) {
            let depth = examination.coverage.depth;
            self.summary.depth = Some(self.summary.depth.map_or(depth, |least| least.min(depth)));
        }
        for suspect in examination.suspects {
            if !self.groups.has(&suspect) {
                listener.found(&suspect);
            }
            self.groups.add(suspect, 1);
        }
    }
}

/// Saves each new cause as it is found, so that a sweep that is killed has lost nothing.
struct SavingListener<'a> {
    triage: &'a Triage<'a>,
    listener: &'a dyn Listener,
}

impl Listener for SavingListener<'_> {
    fn advanced(&self, programs: u64, states: u64) {
        self.listener.advanced(programs, states);
    }

    fn found(&self, suspect: &Suspect) {
        // The case is written again at the end, and an error is reported then.
        let _ = self.triage.save(suspect);
        self.listener.found(suspect);
    }
}
