//! One search from end to end, and how it shares out its time.
//!
//! It measures the starts, walks the space for as long as that looks worth it, and failing a proof
//! goes on with the guided search. Time is kept back to shorten the best order and to verify it.

use std::time::{Duration, Instant};

use super::exact;
use super::guided::{self, Limit};
use super::shorten::{fit, shorten, simplify};
use super::space::Space;
use super::suite::{Candidate, Suite};
use crate::experiment::Disagreement;
use crate::failure::NoBaseline;
use crate::subject::PassId;
use crate::sweep::Listener;

/// The share of the budget for the walk of a small space whose orders are finitely many.
const FINITE_WALK_SHARE: f64 = 0.8;
/// With repeats, a few passes often go on making new programs for ever.
const ENDLESS_WALK_SHARE: f64 = 0.4;
/// Only a trivial program lets the walk of a large space finish.
const LARGE_WALK_SHARE: f64 = 0.01;
/// The least and the most of the time that is kept back for shortening. The best order may be much
/// dearer to try than the first.
const SHORTENING_SHARES: [f64; 2] = [0.1, 0.25];
/// How often each step is tried out of the order, if the first sweeps drop some.
const SHORTENING_SWEEPS: usize = 4;
/// The most of the time that goes to counting the baseline's cycles, to compare with.
const YARDSTICK_SHARE: f64 = 0.1;
/// Tables of more bytes than this are packed, and too slow for the guided search.
const WALK_LEFTOVERS: u64 = 16 << 20;
/// What the empty order is called.
const BASELINE: &str = "baseline";
/// As good as no limit.
pub(super) const FOREVER: Duration = Duration::from_secs(u32::MAX as u64);

/// Why a search has no result.
#[derive(Debug, thiserror::Error)]
pub(super) enum Abandoned {
    #[error(transparent)]
    Audit(#[from] Disagreement),
    #[error("a baseline that had been right could not be made again")]
    Baseline,
}

impl From<NoBaseline> for Abandoned {
    fn from(_: NoBaseline) -> Abandoned {
        Abandoned::Baseline
    }
}

/// The best order, not yet verified.
pub(super) struct Found {
    pub best: Candidate,
    /// What it is compared with: a named order that is in the space, or the baseline.
    pub yardstick: Option<(String, Candidate)>,
    /// Whether no sound order of the space is better, or as good and shorter.
    pub is_proven: bool,
    /// Whether it does worse without any one of its steps.
    pub is_minimal: bool,
}

pub(super) struct Search<'s, 'a> {
    pub suite: &'s mut Suite<'a>,
    pub space: &'s Space,
    pub deadline: Instant,
    pub tries: Option<u64>,
    pub seed: u64,
    pub listener: &'s dyn Listener,
}

impl Search<'_, '_> {
    pub fn run(mut self) -> Result<Found, Abandoned> {
        let started = Instant::now();
        let (name, first) = self.first_start().ok_or(Abandoned::Baseline)?;
        let one_try = started.elapsed();
        self.deadline = earlier(self.deadline, one_try + self.suite.time_to_verify(&first));
        let yardstick = match name {
            Some(name) => Some((name, first.clone())),
            None => {
                self.suite.baseline(self.after(YARDSTICK_SHARE)).map(|it| (BASELINE.into(), it))
            }
        };
        let walked = self.walk()?;
        if let (true, Some(best)) = (walked.is_complete, walked.best.clone()) {
            return Ok(Found { best, yardstick, is_proven: true, is_minimal: true });
        }
        let mut best = self.guide(first, one_try)?;
        walked.best.into_iter().for_each(|walked| best.keep_better(walked));
        simplify(self.suite, self.space, &mut best, self.deadline);
        let is_minimal = shorten(self.suite, &mut best, self.deadline);
        Ok(Found { best, yardstick, is_proven: false, is_minimal })
    }

    /// The first start that is correct, however late it is, and failing that the baseline.
    fn first_start(&self) -> Option<(Option<String>, Candidate)> {
        let measure = |order: &[PassId]| self.suite.measure(order, Instant::now() + FOREVER);
        let mut starts = self.space.starts.iter();
        let start = starts.find_map(|start| Some((start.name.clone(), measure(&start.order)?)));
        start.or_else(|| {
            Some((Some(BASELINE.into()), self.suite.baseline(Instant::now() + FOREVER)?))
        })
    }

    fn walk(&mut self) -> Result<exact::Walked, Abandoned> {
        let share = match (self.space.is_small(), self.space.is_finite()) {
            (true, true) => FINITE_WALK_SHARE,
            (true, false) => ENDLESS_WALK_SHARE,
            (false, _) => LARGE_WALK_SHARE,
        };
        let deadline = self.after(share);
        // The walk cannot cut a run short, and its first level takes about a run for each pass.
        let first_level = self.suite.time_of_baselines() * self.space.set.len() as u32;
        if earlier(deadline, first_level / rayon::current_num_threads() as u32) < Instant::now() {
            return Ok(exact::Walked::default());
        }
        let max_states = self.tries.map(|tries| (tries as f64 * share) as u64);
        let walked = exact::walk(self.suite, self.space, deadline, max_states)?;
        if !walked.is_complete && self.suite.footprint() > WALK_LEFTOVERS {
            self.suite.forget()?;
        }
        Ok(walked)
    }

    fn guide(&mut self, first: Candidate, one_try: Duration) -> Result<Candidate, Abandoned> {
        let steps = first.order.len().max(self.space.families.len()).min(self.space.longest());
        let shortening = one_try * (SHORTENING_SWEEPS * steps) as u32;
        let [latest, earliest] = SHORTENING_SHARES.map(|share| self.after(1.0 - share));
        let deadline = earlier(self.deadline, shortening).min(latest).max(earliest);
        let limit = Limit { deadline, tries: self.tries.unwrap_or(u64::MAX) };
        let mut best = first;
        for start in &self.space.starts {
            self.mended(&start.order, deadline).into_iter().for_each(|it| best.keep_better(it));
        }
        guided::set_parameters(self.suite, self.space, &mut best, limit);
        fit(self.suite, &mut best, self.space.longest(), deadline);
        if best.order.len() > self.space.longest() {
            best = self.suite.baseline(Instant::now() + FOREVER).ok_or(Abandoned::Baseline)?;
        }
        guided::search(self.suite, self.space, &mut best, limit, self.seed, self.listener)?;
        Ok(best)
    }

    /// `order` if it is correct, and otherwise whatever is correct with one of its passes left out.
    fn mended(&self, order: &[PassId], deadline: Instant) -> Vec<Candidate> {
        let without = |family: &Vec<PassId>| {
            let rest: Vec<_> = order.iter().copied().filter(|it| !family.contains(it)).collect();
            (rest != order).then(|| self.suite.measure(&rest, deadline))?
        };
        match self.suite.measure(order, deadline) {
            Some(correct) => vec![correct],
            None => self.space.families.iter().filter_map(without).collect(),
        }
    }

    /// The moment when this share of the time that is left has gone.
    fn after(&self, share: f64) -> Instant {
        let now = Instant::now();
        now + self.deadline.saturating_duration_since(now).mul_f64(share)
    }
}

fn earlier(moment: Instant, by: Duration) -> Instant {
    moment.checked_sub(by).unwrap_or_else(Instant::now)
}
