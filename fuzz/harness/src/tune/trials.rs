//! Trying orders on one program, as many a second as possible.
//!
//! Neighbouring orders share most of their edges and often end in the same executable, so each
//! edge is computed once and each executable run once. A long program costs far more to run than to
//! compile. Guesses then choose which of its executables are run, but never stand in for a figure.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use dashmap::DashMap;
use phasefuzz_isa::Core;
use phasefuzz_machine::Timing;
use rustc_hash::FxBuildHasher;

use super::goal::{Figure, Goal, Reading};
use crate::experiment::Experiment;
use crate::failure::{Failure, Kind, NoBaseline};
use crate::graph::Witness;
use crate::judge::{Behaviour, Cost, Patience};
use crate::program::Specimen;
use crate::runnable::Runnable;
use crate::subject::{Build, Fingerprint, PassId, Subject, Variant};

/// A run of this many instructions takes about as long as a compilation.
const LONG_RUN: u64 = 2_000_000;
/// No run is cut shorter than this, so that a hang in a short program shows as one.
const LEAST_FUEL: u64 = 50_000_000;
/// How many times longer a run takes when its cycles are counted.
const TIMING_SLOWDOWN: u64 = 10;
/// The instructions at the start of a long run from which its cycles are guessed.
const TIMING_SAMPLE: u64 = 500_000;
/// What a row of one of the tables costs.
const ENTRY_BYTES: u64 = 160;
/// Wrong orders kept for each kind of failure, each with its own symptom. Others are only counted.
const WITNESSES: usize = 4;

type Table<K, V> = DashMap<K, V, FxBuildHasher>;

/// A program, and what it must do if the reference could tell.
pub(super) struct Contestant {
    pub specimen: Arc<Specimen>,
    pub expected: Option<Behaviour>,
}

/// What an order did to the program.
pub(super) struct Trial {
    pub reading: Reading,
    pub guess: Guess,
    /// For each step, whether it may have changed anything.
    pub is_active: Vec<bool>,
}

/// About how many cycles a long program takes, if the goal needed that.
#[derive(Clone, Copy, Default, Debug)]
pub(super) struct Guess(Option<f64>);

/// Why an order has no figures.
enum Miss {
    Wrong(Arc<Failure>),
    /// It did not look worth running, or there was no time to.
    NotRun,
}

impl From<Failure> for Miss {
    fn from(failure: Failure) -> Miss {
        Miss::Wrong(Arc::new(failure))
    }
}

/// The figures to beat, which excuse a long program from running code that looks no better.
pub(super) type Bar<'r> = Option<(&'r Reading, Guess)>;

pub(super) struct Trials<'a> {
    pub contestant: &'a Contestant,
    pub experiment: Experiment<'a>,
    goal: &'a Goal,
    core: &'a Core,
    /// The simulator's speed on this program and this machine.
    instructions_per_second: f64,
    edges: Table<(Fingerprint, PassId), Variant>,
    /// By build.
    executed: Table<Fingerprint, Result<u64, Arc<Failure>>>,
    /// These two by variant, since a build does not say how its functions are aligned.
    sizes: Table<Fingerprint, u64>,
    cycles: Table<Fingerprint, u64>,
    witnesses: Mutex<Vec<Witness>>,
    pub counters: Counters,
}

/// What has come of the orders so far.
#[derive(Default)]
pub(super) struct Counters {
    /// The executables that were judged.
    pub simulations: AtomicU64,
    pub wrong: AtomicU64,
    /// Orders whose code needs what the simulator lacks.
    pub unjudged: AtomicU64,
    pub not_run: AtomicU64,
}

impl<'a> Trials<'a> {
    pub fn start(
        subject: &'a dyn Subject,
        contestant: &'a Contestant,
        goal: &'a Goal,
        core: &'a Core,
    ) -> Result<Trials<'a>, NoBaseline> {
        let mut started = Instant::now();
        let experiment = contestant.experiment(subject)?;
        let executed = experiment.baseline_cost().executed;
        // Compiling may have taken most of that time, so a short run is timed by itself.
        if (1..LEAST_FUEL).contains(&executed) {
            let build = experiment.compilation().build(experiment.baseline())?;
            started = Instant::now();
            experiment.judge().check(&build.executable)?;
        }
        Ok(Trials {
            contestant,
            experiment,
            goal,
            core,
            instructions_per_second: executed as f64 / started.elapsed().as_secs_f64(),
            edges: Table::default(),
            executed: Table::default(),
            sizes: Table::default(),
            cycles: Table::default(),
            witnesses: Mutex::default(),
            counters: Counters::default(),
        })
    }

    /// About how many bytes are remembered.
    pub fn footprint(&self) -> u64 {
        let entries = self.edges.len() + self.executed.len() + self.sizes.len() + self.cycles.len();
        self.experiment.compilation().footprint() + entries as u64 * ENTRY_BYTES
    }

    /// Gives back the memory.
    pub fn forget(&mut self) -> Result<(), NoBaseline> {
        self.experiment = self.contestant.experiment(self.experiment.subject())?;
        (self.edges, self.executed, self.sizes, self.cycles) = Default::default();
        Ok(())
    }

    /// The figures of `order`, if it is correct, looks as if it might pass `bar`, and ends in time.
    pub fn attempt(&self, order: &[PassId], bar: Bar<'_>, deadline: Instant) -> Option<Trial> {
        self.noting_failure(|| order.to_vec(), self.trial(order, bar, deadline))
    }

    /// The figures of a variant that is known to be correct at `cost`.
    pub fn read(
        &self,
        variant: &Variant,
        cost: Cost,
        order: impl FnOnce() -> Vec<PassId>,
        deadline: Instant,
    ) -> Option<Reading> {
        self.noting_failure(order, self.reading(variant, cost, deadline))
    }

    /// Compiles `order` as a user would, with no cache, and takes every figure of a correct run.
    pub fn verify(&self, order: &[PassId]) -> Result<Reading, Arc<Failure>> {
        let verify = || {
            let executable = self.experiment.compilation().build_plainly(order)?;
            let mut timing = Timing::new(self.core);
            let executed = self.run(&executable, u64::MAX, Some(&mut timing));
            let executed = executed.expect("only the judge's own fuel can run out")?;
            let size = executable.assembled_size().unwrap_or(0);
            Ok(Reading::new(Cost { size, executed }, Some(timing.statistics().cycles)))
        };
        verify().inspect_err(|failure| self.note(order.to_vec(), failure))
    }

    /// About how long it takes to execute so many instructions, with or without counting cycles.
    pub fn time_to_run(&self, instructions: u64, is_timed: bool) -> Duration {
        let work = instructions * if is_timed { TIMING_SLOWDOWN } else { 1 };
        Duration::from_secs_f64(work as f64 / self.instructions_per_second)
    }

    fn note(&self, order: Vec<PassId>, failure: &Arc<Failure>) {
        let Counters { wrong, unjudged, .. } = &self.counters;
        if failure.kind == Kind::Unjudged { unjudged } else { wrong }.fetch_add(1, Relaxed);
        self.keep_witness(Witness { order, failure: failure.clone() });
    }

    pub fn keep_witness(&self, new: Witness) {
        let mut witnesses = self.witnesses.lock().expect("no thread panics with the witnesses");
        let rivals = || witnesses.iter().filter(|old| old.failure.kind == new.failure.kind);
        if rivals().count() < WITNESSES && rivals().all(|old| old.failure != new.failure) {
            witnesses.push(new);
        }
    }

    /// Some of the orders that went wrong, at their end or before.
    pub fn into_witnesses(self) -> Vec<Witness> {
        self.witnesses.into_inner().expect("no thread panics with the witnesses")
    }

    fn noting_failure<T>(
        &self,
        order: impl FnOnce() -> Vec<PassId>,
        result: Result<T, Miss>,
    ) -> Option<T> {
        match &result {
            Err(Miss::Wrong(failure)) => self.note(order(), failure),
            Err(Miss::NotRun) => _ = self.counters.not_run.fetch_add(1, Relaxed),
            Ok(_) => {}
        }
        result.ok()
    }

    fn trial(&self, order: &[PassId], bar: Bar<'_>, deadline: Instant) -> Result<Trial, Miss> {
        let (variant, is_active) = self.follow(order, deadline)?;
        let build = self.experiment.compilation().build(&variant)?;
        let executed = self.executed(&build, bar.map(|bar| bar.0), deadline)?;
        let guess = self.guess_cycles(&variant, executed)?;
        if bar.is_some_and(|bar| guess.is_above(bar.1)) {
            return Err(Miss::NotRun);
        }
        let reading = self.reading(&variant, Cost { size: build.size, executed }, deadline)?;
        Ok(Trial { reading, guess, is_active })
    }

    /// Adds to `cost` what the goal needs of the figures that depend on the layout.
    fn reading(&self, variant: &Variant, cost: Cost, deadline: Instant) -> Result<Reading, Miss> {
        let size = if self.goal.has(Figure::Static) { self.size(variant)? } else { cost.size };
        let cycles = self.goal.has(Figure::Cycles).then(|| self.cycles(variant, deadline));
        Ok(Reading::new(Cost { size, ..cost }, cycles.transpose()?))
    }

    /// The static count with the padding between functions, which a quick build lacks.
    fn size(&self, variant: &Variant) -> Result<u64, Miss> {
        if let Some(known) = self.sizes.get(&variant.fingerprint) {
            return Ok(*known);
        }
        let linked = self.experiment.compilation().build_in_place(variant)?;
        let size = linked.assembled_size().unwrap_or(0);
        self.sizes.insert(variant.fingerprint, size);
        Ok(size)
    }

    fn follow(&self, order: &[PassId], deadline: Instant) -> Result<(Variant, Vec<bool>), Miss> {
        let compilation = self.experiment.compilation();
        if Instant::now() > deadline {
            return Err(Miss::NotRun);
        }
        if let Some(variant) = compilation.apply_at_once(order) {
            return Ok((variant?, vec![true; order.len()]));
        }
        let (mut current, mut is_active) = (self.experiment.baseline().clone(), Vec::new());
        for &pass in order {
            let edge = (current.fingerprint, pass);
            let next = match self.edges.get(&edge).map(|known| known.clone()) {
                Some(known) => known,
                None if Instant::now() > deadline => return Err(Miss::NotRun),
                None => {
                    let next = compilation.apply(&current, pass)?;
                    self.edges.insert(edge, next.clone());
                    next
                }
            };
            is_active.push(next.fingerprint != current.fingerprint);
            current = next;
        }
        Ok((current, is_active))
    }

    fn executed(
        &self,
        build: &Build,
        bar: Option<&Reading>,
        deadline: Instant,
    ) -> Result<u64, Miss> {
        if let Some(known) = self.executed.get(&build.fingerprint) {
            return known.clone().map_err(Miss::Wrong);
        }
        if bar.is_some_and(|bar| !is_worth_running(build, bar)) {
            return Err(Miss::NotRun);
        }
        let hopeless = bar.map_or(u64::MAX, |bar| 2 * bar.dynamic);
        let fuel = self.fuel_until(deadline).min(hopeless).max(LEAST_FUEL);
        let verdict = self.run(&build.executable, fuel, None).ok_or(Miss::NotRun)?;
        self.counters.simulations.fetch_add(1, Relaxed);
        self.executed.insert(build.fingerprint, verdict.clone());
        verdict.map_err(Miss::Wrong)
    }

    fn cycles(&self, variant: &Variant, deadline: Instant) -> Result<u64, Miss> {
        if let Some(known) = self.cycles.get(&variant.fingerprint) {
            return Ok(*known);
        }
        let fuel = self.fuel_until(deadline).max(LEAST_FUEL) / TIMING_SLOWDOWN;
        let (cycles, has_ended) = self.time(variant, fuel)?;
        if !has_ended {
            return Err(Miss::NotRun);
        }
        self.cycles.insert(variant.fingerprint, cycles);
        Ok(cycles)
    }

    /// Supposes that all `executed` instructions go at the pace of the first few.
    fn guess_cycles(&self, variant: &Variant, executed: u64) -> Result<Guess, Miss> {
        if executed < LONG_RUN || !self.goal.has(Figure::Cycles) {
            return Ok(Guess(None));
        }
        let (cycles, _) = self.time(variant, TIMING_SAMPLE)?;
        Ok(Guess(Some(cycles as f64 * executed as f64 / TIMING_SAMPLE as f64)))
    }

    /// The cycles of at most `fuel` instructions, and whether those were all.
    fn time(&self, variant: &Variant, fuel: u64) -> Result<(u64, bool), Miss> {
        let executable = self.experiment.compilation().build_in_place(variant)?;
        let mut timing = Timing::new(self.core);
        let executed = self.run(&executable, fuel, Some(&mut timing));
        Ok((timing.statistics().cycles, executed.transpose().map_err(Miss::Wrong)?.is_some()))
    }

    fn run(
        &self,
        executable: &Runnable,
        fuel: u64,
        timing: Option<&mut Timing>,
    ) -> Option<Result<u64, Arc<Failure>>> {
        Some(self.experiment.judge().check_within(executable, fuel, timing)?.map_err(Arc::new))
    }

    fn fuel_until(&self, deadline: Instant) -> u64 {
        let left = deadline.saturating_duration_since(Instant::now());
        (left.as_secs_f64() * self.instructions_per_second) as u64
    }
}

impl Contestant {
    fn experiment<'a>(&'a self, subject: &'a dyn Subject) -> Result<Experiment<'a>, NoBaseline> {
        Experiment::start(subject, &self.specimen.program, self.expected.as_ref(), Patience::Ample)
    }
}

impl Guess {
    fn is_above(self, other: Guess) -> bool {
        self.0.zip(other.0).is_some_and(|(own, other)| own > other)
    }
}

/// Smaller code is the likeliest to be quicker too. Of the rest, a long program runs a share that
/// takes about as long as compiling them all, chosen by hash so that a search can be repeated.
fn is_worth_running(build: &Build, bar: &Reading) -> bool {
    let period = (bar.dynamic / LONG_RUN).max(1);
    build.size < bar.size.unwrap_or(0) || (build.fingerprint as u64).is_multiple_of(period)
}

#[cfg(test)]
mod tests {
    use phasefuzz_back::Faults;

    use super::*;
    use crate::builtin::BuiltIn;
    use crate::tune::search::FOREVER;

    #[test]
    fn the_figures_of_a_search_include_the_padding_between_functions() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../bench/lz77.c");
        let mut subject = BuiltIn::new(Faults::NONE);
        let order = subject.enlist_named(&["align".into()]).unwrap();
        let specimen = Specimen::from_file(path.as_ref(), &Default::default(), subject.runtime());
        let contestant = Contestant { specimen: Arc::new(specimen.unwrap()), expected: None };
        let goal = Goal(Figure::ALL.into());
        let trials = Trials::start(&subject, &contestant, &goal, &Core::DEFAULT).unwrap();
        let trial = trials.attempt(&order, None, Instant::now() + FOREVER).unwrap();
        assert_eq!(trial.is_active, [true]);
        assert_eq!(trial.reading, trials.verify(&order).unwrap());
    }
}
