//! Looking behind the first wrong edge, for the sake of grouping.
//!
//! One bug can surface in many passes. A fault in finalize shows after whichever pass gives it the
//! wrong shape of code, and a pass that drops a needed store may get away with it until another
//! moves the frame. So each prefix of the order is also built in an independent way that fills
//! everything undefined with junk. The first that is then wrong has the bug; if none is, finalize has.

use crate::blame::{Cause, Symptom, bisect};
use crate::experiment::Experiment;
use crate::failure::Stage;
use crate::judge::{Behaviour, Judge, Patience};
use crate::program::TestProgram;
use crate::subject::{PassId, Subject, Variant};

/// Between them, these make any test of a value go both ways, and any use as an address trap.
const JUNK: [i64; 3] = [0, -1, 0x5aa5_5aa5_5aa5_5aa5];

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

fn first_wrong_ir(experiment: &Experiment<'_>, order: &[PassId]) -> Option<Cause> {
    let compilation = experiment.compilation();
    let is_right = |variant: &Variant| {
        let is_right_with =
            |junk| Some(experiment.accepts(&compilation.build_independently(variant, junk)?));
        JUNK.into_iter().try_fold(true, |so_far, junk| Some(so_far && is_right_with(junk)?))
    };
    let mut current = experiment.baseline().clone();
    is_right(&current)?.then_some(())?;
    for &pass in order {
        let next = compilation.apply(&current, pass).ok()?;
        if next.fingerprint != current.fingerprint && !is_right(&next)? {
            let guilty = bisect(experiment, &current, pass, |it| is_right(it) == Some(false))?;
            let culprit = experiment.subject().passes()[pass.index()].name.clone();
            return Some(Cause { culprit, detail: guilty.rule });
        }
        current = next;
    }
    Some(Cause::in_finalize())
}

/// Whether the baseline, which does not behave as `expected`, does when it is built independently.
pub(crate) fn is_baseline_ir_right(
    subject: &dyn Subject,
    program: &TestProgram,
    expected: &Behaviour,
) -> bool {
    let Ok((compilation, baseline)) = subject.start(program) else { return false };
    JUNK.into_iter().all(|junk| {
        compilation.build_independently(&baseline, junk).is_some_and(|executable| {
            Judge::from_baseline(&executable, &program.stdin, Some(expected), Patience::Ample)
                .is_ok()
        })
    })
}
