//! Looking behind the first wrong edge, for the sake of grouping.
//!
//! One bug can surface in many passes. A fault in finalize shows after whichever pass gives it the
//! wrong shape of code, and a pass that drops a needed store may get away with it until another
//! moves the frame. So each prefix of the order is also built in an independent way that fills
//! everything undefined with junk. The first that is then wrong has the bug; if none is, finalize has.

use crate::blame::{Cause, Symptom, bisect};
use crate::experiment::Experiment;
use crate::failure::Stage;
use crate::runnable::Runnable;
use crate::subject::{Compilation, PassId, Variant};

/// Between them, these make any test of a value go both ways, and any use as an address trap.
const JUNK: [i64; 3] = [0x5aa5_5aa5_5aa5_5aa5, 0, -1];

/// What is at the root of `symptom`, which the last pass of `order` shows.
pub(crate) fn root_cause(
    experiment: &Experiment<'_>,
    order: &[PassId],
    symptom: &Symptom,
) -> Cause {
    let is_at_run_time = symptom.failure.stage == Stage::Run;
    let deeper = is_at_run_time.then(|| first_wrong_ir(experiment, order)).flatten();
    deeper.unwrap_or_else(|| symptom.cause.clone())
}

/// The rewrite before the last pass that first makes the IR wrong; or finalize, if none ever does.
fn first_wrong_ir(experiment: &Experiment<'_>, order: &[PassId]) -> Option<Cause> {
    let compilation = experiment.compilation();
    let is_right =
        |variant: &Variant| is_ir_right(compilation, variant, |it| experiment.accepts(it));
    let mut prefixes = vec![experiment.baseline().clone()];
    for (at, &pass) in order.iter().enumerate() {
        prefixes.push(compilation.apply(&prefixes[at], pass).ok()?);
    }
    if is_right(&prefixes[order.len()]) == Some(true) {
        return Some(Cause::in_finalize());
    }
    // These builds are slow, and mostly the last pass has the bug, so the search goes backwards.
    let at = prefixes[..order.len()].iter().rposition(|it| is_right(it) == Some(true))?;
    // What a user's pass returns cannot be built in this way, so nothing is known of it.
    if at + 1 == order.len() || is_right(&prefixes[at + 1]).is_none() {
        return None;
    }
    let guilty = bisect(experiment, &prefixes[at], order[at], |it| is_right(it) == Some(false))?;
    let culprit = experiment.subject().passes()[order[at].index()].name.clone();
    Some(Cause { culprit, detail: guilty.rule })
}

/// Whether `variant`, built independently, is accepted whatever the junk; none if it cannot be built.
pub(crate) fn is_ir_right(
    compilation: &dyn Compilation,
    variant: &Variant,
    accepts: impl Fn(&Runnable) -> bool,
) -> Option<bool> {
    for junk in JUNK {
        if !accepts(&Runnable::Decoded(compilation.build_independently(variant, junk)?)) {
            return Some(false);
        }
    }
    Some(true)
}
