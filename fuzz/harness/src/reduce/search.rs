//! Trying proposals, in groups and in parallel.
//!
//! Proposals are tried in runs. A run that fails is halved, and runs grow again while they succeed,
//! so a thousand good proposals cost a few trials and a thousand bad ones about a thousand. Threads
//! try the runs that would come next if all before them failed, and the first success in that
//! sequence wins. The result is therefore that of one thread.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::time::Instant;

use dashmap::DashSet;
use phasefuzz_front::syntax::Unit;
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

use super::bindings::Bindings;
use super::cost::Cost;
use super::edit::{self, Proposal};
use super::facts::Facts;
use super::propose::{Transformation, View};
use super::rename::with_tidy_names;
use super::survey::places;
use super::trial::{Failing, Trial};
use super::{Options, Oracle};
use crate::program::TestProgram;
use crate::subject::PassId;

pub struct Search<'a> {
    trial: Trial<'a>,
    best: Failing,
    /// What is known about the best program, until it changes.
    knowledge: Option<(Bindings, Facts)>,
    /// Candidates that have been refused, each with the length of the order at the time.
    refused: DashSet<(u128, usize), FxBuildHasher>,
    deadline: Option<Instant>,
    on_better: &'a (dyn Fn(&TestProgram, &[PassId]) + Sync),
}

impl<'a> Search<'a> {
    pub fn start(
        program: &TestProgram,
        order: &[PassId],
        oracle: &'a dyn Oracle,
        options: &Options,
        on_better: &'a (dyn Fn(&TestProgram, &[PassId]) + Sync),
    ) -> Option<Self> {
        let deadline = Instant::now().checked_add(options.time.unwrap_or(Options::DEFAULT_TIME));
        let (trial, best) = Trial::of(program, order, oracle, options.allowed)?;
        Some(Search {
            trial,
            best,
            knowledge: None,
            refused: DashSet::default(),
            deadline,
            on_better,
        })
    }

    pub fn into_best(self) -> (TestProgram, Vec<PassId>) {
        (self.best.program, self.best.order)
    }

    /// Runs a transformation until it achieves nothing.
    pub fn exhaust(&mut self, transformation: &Transformation) {
        while self.run(transformation) {}
    }

    /// Tries each proposal of a transformation, and says whether any was kept.
    pub fn run(&mut self, transformation: &Transformation) -> bool {
        if self.is_out_of_time() {
            return false;
        }
        let (bindings, facts) = self.knowledge.get_or_insert_with(|| {
            let facts = self.trial.observe(&mut self.best.program);
            (Bindings::of(&self.best.program.unit), facts)
        });
        let TestProgram { unit, std, .. } = &self.best.program;
        let main_may_fall_off = self.trial.main_may_fall_off(*std);
        let mut queue =
            (transformation.propose)(&View { unit, bindings, facts, main_may_fall_off });
        let mut length = if transformation.mostly_succeeds { queue.len() } else { 1 };
        let mut progressed = false;
        while let Some((run, better)) = self.first_success(&queue, length) {
            length = if run == (0..length) { 2 * length } else { run.len() };
            self.accept(better);
            let alive = places(&self.best.program.unit);
            queue.drain(..run.end);
            queue.retain(|proposal| {
                proposal.subject().number().is_some_and(|place| alive.contains(place))
            });
            length = length.min(queue.len());
            progressed = true;
        }
        progressed
    }

    /// The first run of `queue` that can be kept, when the first to try is `length` long.
    fn first_success(&self, queue: &[Proposal], length: usize) -> Option<(Range<usize>, Failing)> {
        let halves = std::iter::successors(Some(length), |length| Some(length / 2))
            .take_while(|&length| length > 1);
        let runs: Vec<_> =
            halves.map(|length| 0..length).chain((0..queue.len()).map(|at| at..at + 1)).collect();
        first_in_parallel(&runs, |run| {
            let unit = (!self.is_out_of_time())
                .then(|| edit::apply(&self.best.program.unit, &queue[run.clone()]))?;
            Some((run.clone(), self.attempt(unit)?))
        })
    }

    fn attempt(&self, unit: Unit) -> Option<Failing> {
        let cost = Cost::of(&unit);
        let key = (cost.fingerprint(), self.best.order.len());
        if cost >= self.best.cost || self.refused.contains(&key) {
            return None;
        }
        let better = self.trial.judge(unit, cost, &self.best);
        if better.is_none() {
            self.refused.insert(key);
        }
        better
    }

    fn accept(&mut self, better: Failing) {
        (self.best, self.knowledge) = (better, None);
        (self.on_better)(&self.best.program, &self.best.order);
    }

    /// Drops passes until no single one can go, and says whether any went. It runs even when time
    /// is up, as it is quick and the order is half of the answer.
    pub fn shorten_order(&mut self) -> bool {
        let original = self.best.order.len();
        let mut length = (original / 2).max(1);
        while length > 0 {
            let Failing { program, behaviour, order, .. } = &self.best;
            let starts: Vec<_> = (0..order.len()).step_by(length).collect();
            let shorter = first_in_parallel(&starts, |&start| {
                let mut shorter =
                    [&order[..start], &order[(start + length).min(order.len())..]].concat();
                shorter.truncate(self.trial.oracle.fails(program, behaviour, &shorter)?);
                Some(shorter)
            });
            match shorter {
                Some(order) => {
                    self.best.order = order;
                    (self.on_better)(&self.best.program, &self.best.order);
                }
                None => length /= 2,
            }
        }
        self.best.order.len() < original
    }

    /// Gives everything a short name, unless the bug depends on one.
    pub fn tidy_names(&mut self) {
        let unit = with_tidy_names(&self.best.program.unit);
        let cost = Cost::of(&unit);
        if let Some(renamed) = self.trial.judge(unit, cost, &self.best) {
            self.accept(renamed);
        }
    }

    fn is_out_of_time(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }
}

/// The result of the first item that has one. Threads take items strictly in turn, so no more than
/// one trial on each is wasted.
fn first_in_parallel<T: Sync, R: Send>(
    items: &[T],
    attempt: impl Fn(&T) -> Option<R> + Sync,
) -> Option<R> {
    let (next, found) = (AtomicUsize::new(0), AtomicBool::new(false));
    let work = |_| {
        while !found.load(Relaxed) {
            let index = next.fetch_add(1, Relaxed);
            if let Some(result) = attempt(items.get(index)?) {
                found.store(true, Relaxed);
                return Some((index, result));
            }
        }
        None
    };
    let workers = (0..rayon::current_num_threads().min(items.len())).into_par_iter();
    workers.filter_map(work).min_by_key(|&(index, _)| index).map(|(_, result)| result)
}
