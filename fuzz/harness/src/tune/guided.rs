//! The guided search: each thread wanders from the best order so far to its neighbours, taking
//! every step down and some small ones up, as in annealing at a fixed temperature.
//!
//! The caches grow by megabytes a second, and only their latest part is of use. So the search goes
//! in rounds, between which they are emptied.

use std::iter;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use fastrand::Rng;
use rayon::prelude::*;

use super::mutate::neighbour;
use super::space::Space;
use super::suite::{Candidate, Suite};
use crate::failure::NoBaseline;
use crate::subject::PassId;
use crate::sweep::Listener;

/// A round ends when the caches have grown by this much.
const MEMORY: u64 = 256 << 20;
/// The mean loss that a step up may cost, on one program.
const TEMPERATURE: f64 = 0.003;
/// What each step of an order is charged, so that orders do not grow for nothing.
const STEP_COST: f64 = 0.0001;
/// A thread goes back to the best order when it is this many temperatures above it.
const LEASH: f64 = 10.0;

/// When a guided search ends.
#[derive(Clone, Copy)]
pub(super) struct Limit {
    pub deadline: Instant,
    pub tries: u64,
}

struct Wanderer {
    current: Candidate,
    random: Rng,
}

/// Tries each setting of each pass in all of its places in the first start. These few tries gain the
/// most. The start keeps its idle steps, as another setting may be what wakes one.
pub(super) fn set_parameters(suite: &Suite<'_>, space: &Space, best: &mut Candidate, limit: Limit) {
    let mut order = space.starts[0].order.clone();
    for family in space.families.iter().filter(|family| family.len() > 1) {
        let with = |&setting: &PassId| {
            let set = |&step| if family.contains(&step) { setting } else { step };
            space.without_forbidden_repeats(&order.iter().map(set).collect::<Vec<_>>())
        };
        let others = family.iter().map(with).filter(|other| *other != order);
        let orders: Vec<_> = iter::once(order.clone()).chain(others).collect();
        let measure = |it: Vec<PassId>| Some((suite.measure(&it, limit.deadline)?, it));
        let found = orders.into_par_iter().filter(|_| !limit.is_reached(suite)).filter_map(measure);
        if let Some((winner, whole)) = found.min_by(|a, b| a.0.rank(&b.0)) {
            best.keep_better(winner);
            order = whole;
        }
    }
}

/// Improves on `best` until the limit, on all threads.
pub(super) fn search(
    suite: &mut Suite<'_>,
    space: &Space,
    best: &mut Candidate,
    limit: Limit,
    seed: u64,
    listener: &dyn Listener,
) -> Result<(), NoBaseline> {
    let mut random = Rng::with_seed(seed);
    let wanderer = |_| Mutex::new(Wanderer { current: best.clone(), random: random.fork() });
    let wanderers: Vec<_> = (0..rayon::current_num_threads()).map(wanderer).collect();
    let (best, reported) = (Mutex::new(best), AtomicU64::new(0));
    loop {
        let (full, is_full) = (suite.footprint() + MEMORY, AtomicBool::new(false));
        rayon::broadcast(|thread| {
            let mut wanderer = wanderers[thread.index()].lock().expect("each thread has its own");
            while !limit.is_reached(suite) && !is_full.load(Relaxed) {
                wanderer.step(suite, space, &best, limit.deadline);
                let judged = suite.total(|it| &it.simulations);
                listener.advanced(0, judged.saturating_sub(reported.fetch_max(judged, Relaxed)));
                is_full.fetch_or(suite.footprint() > full, Relaxed);
            }
        });
        if limit.is_reached(suite) {
            return Ok(());
        }
        suite.forget()?;
    }
}

impl Limit {
    fn is_reached(&self, suite: &Suite<'_>) -> bool {
        suite.tries.load(Relaxed) >= self.tries || Instant::now() >= self.deadline
    }
}

impl Wanderer {
    /// Tries one neighbour.
    fn step(
        &mut self,
        suite: &Suite<'_>,
        space: &Space,
        best: &Mutex<&mut Candidate>,
        deadline: Instant,
    ) {
        // A change matters to few of the programs, so it moves the mean of many less.
        let scale = 1.0 / suite.programs.len() as f64;
        let order = neighbour(&self.current.order, space, &mut self.random);
        let allowance = -TEMPERATURE * scale * (1.0 - self.random.f64()).ln();
        let found = suite.race(&order, &self.current, allowance, deadline);
        let mut best = best.lock().expect("no thread panics with the best order");
        if let Some(found) = found {
            best.keep_better(found.clone());
            let burden = |it: &Candidate| it.loss + STEP_COST * scale * it.order.len() as f64;
            if burden(&found) <= burden(&self.current) + allowance {
                self.current = found;
            }
        }
        if self.current.loss > best.loss + LEASH * TEMPERATURE * scale {
            self.current = best.clone();
        }
    }
}
