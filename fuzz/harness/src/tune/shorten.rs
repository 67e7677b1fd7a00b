//! Taking steps out of an order.

use std::time::Instant;

use super::space::Space;
use super::suite::{Candidate, Suite};
use crate::subject::PassId;

/// What the first steps to go may cost, when an order must be made to fit.
const FIRST_SACRIFICE: f64 = 1e-4;
/// The lengths of the runs of steps that are tried. A step can be needed only to undo the last.
const RUNS: [usize; 2] = [4, 1];

/// Drops the steps that `best` does as well without, and says whether it found every one.
pub(super) fn shorten(suite: &Suite<'_>, best: &mut Candidate, deadline: Instant) -> bool {
    // Races come first, as they spare a long program most of its runs.
    for run in RUNS {
        drop_runs(best, run, 0, 0.0, |order, rival| suite.race(order, rival, 0.0, deadline));
    }
    loop {
        let not_run = suite.total(|it| &it.not_run);
        if !drop_runs(best, 1, 0, 0.0, |order, _| suite.measure(order, deadline)) {
            return suite.total(|it| &it.not_run) == not_run;
        }
    }
}

/// Gives each step the first setting of its pass, where `best` does as well with that.
pub(super) fn simplify(suite: &Suite<'_>, space: &Space, best: &mut Candidate, deadline: Instant) {
    for at in (0..best.order.len()).rev() {
        let mut order = best.order.clone();
        order[at] = space.family_of(order[at])[0];
        if order != best.order
            && order == space.without_forbidden_repeats(&order)
            && let Some(plainer) = suite.race(&order, best, 0.0, deadline)
            && plainer.loss <= best.loss
        {
            *best = plainer;
        }
    }
}

/// Drops the steps that are worth least, until at most `length` are left or the time is up.
pub(super) fn fit(suite: &Suite<'_>, start: &mut Candidate, length: usize, deadline: Instant) {
    let mut sacrifice = FIRST_SACRIFICE;
    while start.order.len() > length && Instant::now() < deadline && sacrifice.is_finite() {
        let race = |order: &[PassId], rival: &_| suite.race(order, rival, sacrifice, deadline);
        drop_runs(start, 1, length, sacrifice, race);
        sacrifice *= 2.0;
    }
}

/// Goes once through an order longer than `enough`, dropping each `run` of steps that costs no more
/// than `sacrifice`, and says whether there was any. It goes backwards, where more is remembered.
fn drop_runs(
    best: &mut Candidate,
    run: usize,
    enough: usize,
    sacrifice: f64,
    measure: impl Fn(&[PassId], &Candidate) -> Option<Candidate>,
) -> bool {
    let length = best.order.len();
    let mut end = length;
    while end >= run && best.order.len() > enough {
        let order = [&best.order[..end - run], &best.order[end..]].concat();
        end = match measure(&order, best).filter(|it| it.loss <= best.loss + sacrifice) {
            Some(shorter) => {
                *best = shorter;
                end - run
            }
            None => end - run.div_ceil(2),
        };
    }
    best.order.len() < length
}
