//! A sweep: files and then generated programs, examined in parallel and summed.
//!
//! Each thread takes the next program, so there are never more graphs than threads, or than
//! [`memory`] holds. A thread with no program helps with the graphs of the others. The [`ledger`]
//! deals the programs and sums the results, and a [`Recording`] saves where it stands.

mod ledger;
mod memory;
mod recording;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use phasefuzz_front as front;
use phasefuzz_generator as generator;
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use self::ledger::{Course, Position};
pub use self::recording::{Checkpoint, Journal, Outcome, Recording, Remainder};
use crate::evidence::confirm;
use crate::examine::{Examination, Examiner};
use crate::graph::Progress;
use crate::groups::Groups;
use crate::panics;
use crate::plan::{Plan, Role, SMALL_PROGRAM_LINES};
use crate::program::Specimen;
use crate::report::Known;
use crate::shard::Shard;
use crate::summary::Summary;
use crate::suspect::Suspect;
use crate::walk::{Depth, Exhaustive, Walk};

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

/// A program that has yet to be read or generated.
struct Source<'a> {
    origin: String,
    walk: Walk,
    load: Box<dyn FnOnce() -> Result<Specimen, String> + 'a>,
}

/// One program, examined or skipped.
struct Examined {
    origin: String,
    walk: Walk,
    examination: Result<Examination, String>,
}

impl Sweep<'_> {
    /// Examines the programs on the current thread pool, and neither reduces nor saves anything.
    pub fn search(&self, listener: &dyn Listener) -> Search {
        let search = Search { summary: self.empty_summary(), groups: Groups::default() };
        let course = Course {
            sweep: self,
            shard: Shard::WHOLE,
            known: &Known::default(),
            memory: memory::available(),
            listener,
        };
        course.run(search, Position::default(), &mut |_, _| true)
    }

    /// The number of programs, unless only the time limits it.
    pub fn planned(&self) -> Option<u64> {
        let generated = self.generation.map_or(Some(0), |generation| generation.count)?;
        Some(generated.saturating_add(self.files.len() as u64))
    }

    fn empty_summary(&self) -> Summary {
        let summary = Summary::new(self.examiner.subject.passes(), self.plan.counts_orders());
        Summary { seed: self.generation.map(|_| self.seed), ..summary }
    }

    /// Program `number`, counting the files and then the generated programs.
    fn source(&self, number: u64) -> Source<'_> {
        match (number.checked_sub(self.files.len() as u64), self.generation) {
            (Some(index), Some(generation)) => self.generate(index, generation.options),
            _ => self.load_file(number),
        }
    }

    fn load_file(&self, index: u64) -> Source<'_> {
        let path = &self.files[index as usize];
        // By name and not by index, so that a file gets the same orders when it is swept alone.
        let name = path.file_name().unwrap_or_default().as_encoded_bytes();
        Source {
            origin: path.display().to_string(),
            walk: self.plan.walk(Role::File, xxh3_64_with_seed(name, self.seed)),
            load: Box::new(|| {
                Specimen::from_file(path, &self.c_options, self.examiner.subject.runtime())
                    .map_err(|e| e.to_string())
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

    fn examine(
        &self,
        number: u64,
        is_wanted: impl Fn(&Progress) -> bool + Send + Sync,
        listener: &dyn Listener,
    ) -> Examined {
        let Source { origin, walk, load } = self.source(number);
        let mut reported = 0;
        let mut watcher = |progress: &Progress| {
            if progress.states >= reported + STATES_PER_REPORT {
                listener.advanced(0, progress.states - reported);
                reported = progress.states;
            }
            is_wanted(progress)
        };
        let examine = || self.examiner.examine(&Arc::new(load()?), &walk, &mut watcher);
        let mut examination =
            panics::catch(examine).unwrap_or_else(|panic| Err(format!("phasefuzz {panic}")));
        if let Ok(Examination { suspects, .. }) = &mut examination {
            suspects.par_iter_mut().for_each(|suspect| self.trace_to_root(suspect, number));
        }
        listener.advanced(1, examination.as_ref().map_or(0, |it| it.states - reported));
        Examined { origin, walk, examination }
    }

    /// Every suspect is traced, and not a sample: a new bug could hide behind a known symptom.
    fn trace_to_root(&self, suspect: &mut Suspect, number: u64) {
        suspect.number = number;
        // One that does not fail again is tried once more in triage, which reports the doubt.
        let again = || confirm(&*suspect.narrow(self.examiner.subject), suspect);
        if let Ok(Ok(repeated)) = panics::catch(again) {
            *suspect = Suspect { is_repeated: true, ..repeated };
        }
    }
}

impl Examined {
    fn suspects(&self) -> &[Suspect] {
        self.examination.as_ref().map_or(&[], |examination| &examination.suspects)
    }
}

impl Search {
    fn add(&mut self, examined: Examined, listener: &dyn Listener) {
        let examination = match examined.examination {
            Ok(examination) => examination,
            Err(reason) => return self.summary.add_skipped(&examined.origin, reason),
        };
        self.summary.add(&examined.origin, &examination);
        if examined.walk.exhaustive == Some(Exhaustive::Permutations(Depth::Quick)) {
            let depth = examination.coverage.depth;
            self.summary.depth = Some(self.summary.depth.map_or(depth, |least| least.min(depth)));
        }
        for suspect in examination.suspects {
            if !self.groups.has(&suspect.id()) {
                listener.found(&suspect);
            }
            self.groups.add(suspect, 1);
        }
    }
}
