//! The programs that are to share one order, and how good an order is for them all.

use std::cmp::Ordering;
use std::iter;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::goal::{Goal, Reading};
use super::trials::{Counters, Guess, Trial, Trials};
use crate::failure::NoBaseline;
use crate::subject::PassId;

/// How much of its loss an order may hope to win back on one more program. Gains and losses on
/// several partly cancel, so the hope grows with the root of their number.
const HOPE: f64 = 0.01;

/// An order that is correct on every program.
#[derive(Clone, Debug)]
pub(super) struct Candidate {
    /// Its steps, each of which changes some program.
    pub order: Vec<PassId>,
    /// For each program.
    pub readings: Vec<Reading>,
    guesses: Vec<Guess>,
    /// The logarithm of the geometric mean over the programs.
    pub loss: f64,
}

impl Candidate {
    pub fn new(order: Vec<PassId>, readings: Vec<Reading>, goal: &Goal) -> Candidate {
        let loss = mean_loss(&readings, goal);
        Candidate { order, guesses: vec![Guess::default(); readings.len()], readings, loss }
    }

    /// The better comes first; of two that are as good, the shorter.
    pub fn rank(&self, other: &Candidate) -> Ordering {
        self.loss.total_cmp(&other.loss).then(self.order.len().cmp(&other.order.len()))
    }

    pub fn keep_better(&mut self, other: Candidate) {
        if other.rank(self).is_lt() {
            *self = other;
        }
    }
}

pub(super) fn mean_loss(readings: &[Reading], goal: &Goal) -> f64 {
    readings.iter().map(|reading| goal.loss(reading)).sum::<f64>() / readings.len() as f64
}

pub(super) struct Suite<'a> {
    pub programs: Vec<Trials<'a>>,
    pub goal: &'a Goal,
    /// The orders tried so far.
    pub tries: AtomicU64,
}

impl Suite<'_> {
    /// The empty order, unless there is no time to count its cycles.
    pub fn baseline(&self, deadline: Instant) -> Option<Candidate> {
        let read = |program: &Trials<'_>| {
            let experiment = &program.experiment;
            program.read(experiment.baseline(), experiment.baseline_cost(), Vec::new, deadline)
        };
        let readings = self.programs.par_iter().map(read).collect::<Option<_>>()?;
        Some(Candidate::new(Vec::new(), readings, self.goal))
    }

    /// Measures `order` on every program. There is no result if it is wrong or the time is up.
    pub fn measure(&self, order: &[PassId], deadline: Instant) -> Option<Candidate> {
        self.tries.fetch_add(1, Relaxed);
        let trials = self.programs.par_iter().map(|it| it.attempt(order, None, deadline));
        Some(self.candidate(order, trials.collect::<Option<_>>()?))
    }

    /// Measures `order`, unless it comes to look worse than `rival` by more than `allowance`.
    pub fn race(
        &self,
        order: &[PassId],
        rival: &Candidate,
        allowance: f64,
        deadline: Instant,
    ) -> Option<Candidate> {
        let count = self.programs.len();
        // Each program takes its turn at being first, as the first have the most say.
        let first = self.tries.fetch_add(1, Relaxed) as usize % count;
        let (mut trials, mut behind) = (Vec::with_capacity(count), 0.0);
        for at in (first..count).chain(0..first) {
            let hope = HOPE * ((count - trials.len()) as f64).sqrt();
            if behind > allowance.max(0.0) * count as f64 + hope {
                return None;
            }
            let bar = (&rival.readings[at], rival.guesses[at]);
            let trial = self.programs[at].attempt(order, Some(bar), deadline)?;
            behind += self.goal.loss(&trial.reading) - self.goal.loss(bar.0);
            trials.push(trial);
        }
        trials.rotate_right(first);
        Some(self.candidate(order, trials))
    }

    /// About how many bytes are remembered.
    pub fn footprint(&self) -> u64 {
        self.programs.iter().map(Trials::footprint).sum()
    }

    /// Gives back the memory.
    pub fn forget(&mut self) -> Result<(), NoBaseline> {
        self.programs.par_iter_mut().try_for_each(Trials::forget)
    }

    /// About how long the runs take that verify `candidate`.
    pub fn time_to_verify(&self, candidate: &Candidate) -> Duration {
        let programs = iter::zip(&self.programs, &candidate.readings);
        programs.map(|(program, reading)| program.time_to_run(reading.dynamic, true)).sum()
    }

    /// About how long it takes to run the baselines.
    pub fn time_of_baselines(&self) -> Duration {
        let time = |it: &Trials<'_>| it.time_to_run(it.experiment.baseline_cost().executed, false);
        self.programs.iter().map(time).sum()
    }

    /// The sum of one counter over the programs.
    pub fn total(&self, counter: fn(&Counters) -> &AtomicU64) -> u64 {
        self.programs.iter().map(|program| counter(&program.counters).load(Relaxed)).sum()
    }

    fn candidate(&self, order: &[PassId], trials: Vec<Trial>) -> Candidate {
        let is_active = |&at: &usize| trials.iter().any(|trial| trial.is_active[at]);
        let order = (0..order.len()).filter(is_active).map(|at| order[at]).collect();
        let (readings, guesses) = trials.iter().map(|trial| (trial.reading, trial.guess)).unzip();
        Candidate { guesses, ..Candidate::new(order, readings, self.goal) }
    }
}
