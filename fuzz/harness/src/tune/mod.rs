//! The search for the best order, for one program or for a suite.
//!
//! A [`Space`] holds the orders and a [`Goal`] ranks them. The `exact` search walks the whole space
//! where it can, and the `guided` one takes over where it cannot. Every order is judged as in a
//! sweep: a wrong one cannot win, and becomes a finding. The winner is compiled again the plain way,
//! and the figures are those of that run.

mod exact;
mod goal;
mod guided;
mod mutate;
mod result;
mod search;
mod shorten;
mod space;
mod suite;
mod trials;

use std::iter;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use phasefuzz_front as front;
use phasefuzz_isa::Core;
use rayon::prelude::*;

pub use self::goal::{Figure, Goal, Reading};
pub use self::result::{Extent, Row, Tuned, Tuning};
use self::search::{FOREVER, Found, Search};
pub use self::space::Space;
use self::suite::Suite;
use self::trials::{Contestant, Trials};
use crate::examine::Examiner;
use crate::experiment::Scrutiny;
use crate::failure::{Kind, NoBaseline};
use crate::files::FileError;
use crate::graph::Witness;
use crate::groups::Groups;
use crate::judge::consult_reference;
use crate::measure::Unmeasured;
use crate::program::Specimen;
use crate::results;
use crate::subject::{Subject, spell};
use crate::summary::Summary;
use crate::sweep::Listener;
use crate::triage::Triage;
use crate::walk::Walk;

/// What to tune, and for how long.
pub struct Tune<'a> {
    /// The compiler.
    pub subject: &'a dyn Subject,
    /// Its orders.
    pub space: &'a Space,
    /// What to make small.
    pub goal: &'a Goal,
    /// The core whose cycles are counted.
    pub core: &'a Core,
    /// How to read C.
    pub c_options: &'a front::Options,
    /// Whether each program gets an order of its own.
    pub is_for_each: bool,
    /// Whether the baseline is held to the reference interpreter.
    pub uses_reference: bool,
    /// The time for all the programs together.
    pub time: Option<Duration>,
    /// The most orders that each search tries before it shortens the best.
    pub tries: Option<u64>,
    /// Decides which orders those are.
    pub seed: u64,
    /// The folder in which a new one is made if there are cases.
    pub out: &'a Path,
}

/// Why nothing can be tuned.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it")]
pub enum TuneError {
    #[error("only our simulator counts instructions, and this compiler's programs run outside it")]
    NoCounts,
    #[error("an ELF file has no static count; have the compiler write assembly")]
    NoSize,
    #[error(transparent)]
    File(#[from] FileError),
}

/// What has been found so far.
struct Results {
    tuning: Tuning,
    suspects: Groups,
}

impl Tune<'_> {
    /// Tunes the files, each a program of its own, on the current thread pool.
    pub fn run(&self, paths: &[PathBuf], listener: &dyn Listener) -> Result<Tuning, TuneError> {
        let started = Instant::now();
        let end = started + self.time.unwrap_or(FOREVER).min(FOREVER);
        let mut results = Results { tuning: self.empty_result(), suspects: Groups::default() };
        let suites = paths.chunks(if self.is_for_each { 1 } else { paths.len().max(1) });
        for (left, suite) in iter::zip((1..=suites.len() as u32).rev(), suites) {
            // What one search does not need goes to those after it.
            let now = Instant::now();
            self.tune(
                suite,
                now + end.saturating_duration_since(now) / left,
                &mut results,
                listener,
            )?;
            listener.advanced(suite.len() as u64, 0);
        }
        let Results { mut tuning, suspects } = results;
        if !suspects.is_empty() {
            let (folder, mut summary) =
                (results::new_folder(self.out, "tune")?, Summary::default());
            let triage = Triage { subject: self.subject, folder, reduction: None };
            triage.investigate_all(suspects, &mut summary, listener)?;
            tuning.add_findings(summary);
        }
        tuning.proven = !tuning.searches.is_empty() && tuning.searches.iter().all(|it| it.proven);
        tuning.seconds = started.elapsed().as_secs_f64();
        Ok(tuning)
    }

    fn empty_result(&self) -> Tuning {
        let Space { set, has_repeats, depth, .. } = self.space;
        Tuning {
            goal: self.goal.clone(),
            space: Extent {
                passes: spell(self.subject, set),
                repeats: *has_repeats,
                depth: *depth,
            },
            rows: Vec::new(),
            searches: Vec::new(),
            proven: false,
            skipped: Vec::new(),
            findings: Vec::new(),
            errors: Vec::new(),
            seed: self.seed,
            seconds: 0.0,
        }
    }

    /// Finds one order for all of `paths`.
    fn tune(
        &self,
        paths: &[PathBuf],
        deadline: Instant,
        results: &mut Results,
        listener: &dyn Listener,
    ) -> Result<(), TuneError> {
        let loaded: Vec<_> = paths.par_iter().map(|path| self.load(path)).collect();
        let mut contestants = Vec::new();
        for (path, contestant) in iter::zip(paths, loaded) {
            contestant
                .map_or_else(|why| results.skip(path.display(), why), |it| contestants.push(it));
        }
        let mut suite = self.start(&contestants, results)?;
        if suite.programs.is_empty() {
            return Ok(());
        }
        let (space, tries, seed) = (self.space, self.tries, self.seed);
        let found = Search { suite: &mut suite, space, deadline, tries, seed, listener }.run();
        match found.map_err(|why| why.to_string()) {
            Ok(found) => self.verify(&suite, found, results),
            Err(why) => {
                contestants.iter().for_each(|it| results.skip(&it.specimen.origin, why.clone()));
                results.tuning.errors.push(why);
            }
        }
        for program in suite.programs {
            self.look_into(&program.contestant.specimen, program.into_witnesses(), results);
        }
        Ok(())
    }

    fn load(&self, path: &Path) -> Result<Contestant, String> {
        let specimen = Specimen::from_file(path, self.c_options, self.subject.runtime());
        let specimen = Arc::new(specimen.map_err(|error| error.to_string())?);
        let expected = if self.uses_reference { consult_reference(&specimen)? } else { None };
        Ok(Contestant { specimen, expected })
    }

    /// Runs the baselines. The suite is of those that are right.
    fn start<'s>(
        &'s self,
        contestants: &'s [Contestant],
        results: &mut Results,
    ) -> Result<Suite<'s>, TuneError> {
        let start = |contestant| Trials::start(self.subject, contestant, self.goal, self.core);
        let started: Vec<_> = contestants.par_iter().map(start).collect();
        let mut programs = Vec::new();
        for (Contestant { specimen, .. }, trials) in iter::zip(contestants, started) {
            match trials {
                Ok(trials) => programs.push(trials),
                Err(NoBaseline::Unjudgeable(why)) => results.skip(&specimen.origin, why),
                Err(NoBaseline::Wrong(failure)) => {
                    results.skip(&specimen.origin, "it is wrong before any pass has run".into());
                    let witness = Witness { order: Vec::new(), failure: Arc::new(failure) };
                    self.look_into(specimen, vec![witness], results);
                }
            }
        }
        let costs = || programs.iter().map(|it: &Trials<'_>| it.experiment.baseline_cost());
        if costs().any(|cost| cost.executed == 0) {
            return Err(TuneError::NoCounts);
        }
        if self.goal.has(Figure::Static) && costs().any(|cost| cost.size == 0) {
            return Err(TuneError::NoSize);
        }
        Ok(Suite { programs, goal: self.goal, tries: 0.into() })
    }

    /// Adds the order that was `found`, if every program is right with it on the plain path too.
    fn verify(&self, suite: &Suite<'_>, found: Found, results: &mut Results) {
        let Found { best, yardstick, is_proven, is_minimal } = found;
        let passes = spell(self.subject, &best.order);
        let verified: Vec<_> = suite.programs.par_iter().map(|it| it.verify(&best.order)).collect();
        let (mut rows, mut agrees) = (Vec::new(), true);
        for (at, (program, verdict)) in iter::zip(&suite.programs, verified).enumerate() {
            let Contestant { specimen, expected } = program.contestant;
            let (program, config) = (specimen.origin.clone(), passes.join(","));
            let Ok(reading) = verdict else { continue };
            if self.goal.loss(&reading) != self.goal.loss(&best.readings[at]) {
                let error = format!("{program}: `{config}` gives other figures on the plain path");
                results.tuning.errors.push(error);
                agrees = false;
            }
            let before = yardstick.as_ref().map(|(_, yardstick)| yardstick.readings[at]);
            let (confirmed, search) = (expected.is_some(), results.tuning.searches.len());
            rows.push(Row { program, config, reading, before, confirmed, search });
        }
        if rows.len() < suite.programs.len() {
            let why = "the best order did not hold when it was compiled the plain way";
            let origins = suite.programs.iter().map(|it| &it.contestant.specimen.origin);
            return origins.for_each(|origin| results.skip(origin, why.into()));
        }
        let unjudged = suite.total(|it| &it.unjudged);
        results.tuning.rows.extend(rows);
        results.tuning.searches.push(Tuned {
            passes,
            against: yardstick.map(|(name, _)| name),
            proven: is_proven && agrees && unjudged == 0,
            minimal: is_minimal && agrees,
            tries: suite.tries.load(Relaxed),
            simulations: suite.total(|it| &it.simulations),
            wrong: suite.total(|it| &it.wrong),
            unjudged,
        });
    }

    /// Sweeps the orders that went wrong, to find the first wrong step of each and its cause.
    fn look_into(&self, specimen: &Arc<Specimen>, mut wrong: Vec<Witness>, results: &mut Results) {
        wrong.retain(|witness| witness.failure.kind != Kind::Unjudged);
        if wrong.is_empty() {
            return;
        }
        let walk =
            Walk { listed: wrong.iter().map(|it| it.order.clone()).collect(), ..Walk::default() };
        let mut examiner =
            Examiner { uses_reference: self.uses_reference, ..Examiner::new(self.subject) };
        if wrong.iter().any(|witness| witness.failure.kind == Kind::Nondeterministic) {
            examiner.scrutiny = Scrutiny::Repeated;
        }
        let examination = examiner.examine(specimen, &walk, &mut |_| true);
        let suspects = examination.map(|it| it.suspects).unwrap_or_default();
        // The search has less patience than a sweep, so what it took for a hang may be only slow.
        let doubted = wrong.iter().find(|it| suspects.is_empty() && it.failure.kind != Kind::Hang);
        if let Some(Witness { order, failure }) = doubted {
            let (origin, order) = (&specimen.origin, spell(self.subject, order).join(","));
            let error =
                format!("{origin}: `{order}` failed ({}), but not in a sweep", failure.actual);
            results.tuning.errors.push(error);
        }
        suspects.into_iter().for_each(|suspect| results.suspects.add(suspect, 1));
    }
}

impl Results {
    fn skip(&mut self, program: impl ToString, reason: String) {
        self.tuning.skipped.push(Unmeasured { program: program.to_string(), config: None, reason });
    }
}
