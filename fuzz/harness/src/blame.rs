//! From a wrong edge to the one rewrite that made it wrong.
//!
//! The IR is correct wherever a pass runs out of rewrites. So the pass is run with fewer and fewer,
//! and bisection finds an n such that the program is right after n - 1 rewrites and wrong after n.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::experiment::{Experiment, Scrutiny, WrongStep};
use crate::failure::{Failure, Kind, NoBaseline, Stage};
use crate::judge::{Behaviour, Patience};
use crate::program::TestProgram;
use crate::subject::{PassId, Subject, Variant};

const FINALIZE: &str = "finalize";

/// What findings are grouped by.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Serialize, Deserialize)]
pub struct Cause {
    /// The pass on the first wrong edge, or `baseline`, or `finalize`.
    pub culprit: String,
    /// The guilty rule; or, where no rewrite is to blame, how the culprit failed.
    pub detail: String,
}

impl Cause {
    /// The cause of a failure in `culprit` for which no single rewrite is to blame.
    fn without_rule(culprit: &str, failure: &Failure) -> Cause {
        let culprit = if failure.stage == Stage::Finalize { FINALIZE } else { culprit };
        let detail = if matches!(failure.kind, Kind::Crash | Kind::Rejected) {
            format!(
                "{}-{:04x}",
                failure.kind,
                xxhash_rust::xxh3::xxh3_64(gist(failure).as_bytes()) as u16
            )
        } else if failure.stage == Stage::Run
            && !matches!(failure.kind, Kind::Abi | Kind::Nondeterministic)
        {
            "wrong-code".into()
        } else {
            failure.kind.name().into()
        };
        Cause { culprit: culprit.into(), detail }
    }

    /// The cause of a failure before any pass has run.
    pub fn in_baseline(failure: &Failure) -> Cause {
        Cause::without_rule("baseline", failure)
    }

    /// Right IR, made into wrong machine code.
    pub fn in_finalize() -> Cause {
        Cause { culprit: FINALIZE.into(), detail: "wrong-code".into() }
    }

    /// A name that is the same in every sweep, and safe as a file name.
    pub fn id(&self) -> String {
        let is_unsafe = |c: char| !c.is_ascii_alphanumeric() && c != '_';
        format!("{}-{}", self.culprit.trim_start_matches('-'), self.detail).replace(is_unsafe, "-")
    }
}

/// The letters of a message that do not vary with the program. Numbers do, and in other people's
/// messages so do quoted names and words with digits in them.
fn gist(failure: &Failure) -> String {
    let mut message = failure.actual.clone();
    if failure.invocation.is_some() {
        let unquoted = message.split(['\'', '"', '`', '‘', '’']).step_by(2);
        let words = unquoted.flat_map(str::split_whitespace);
        message =
            words.filter(|word| !word.contains(|c: char| c.is_ascii_digit() || c == '_')).collect();
    }
    message.replace(|c: char| !c.is_ascii_alphabetic(), "")
}

/// A wrong edge, explained.
pub struct Blame {
    /// What is at fault.
    pub cause: Cause,
    /// The rewrite after which the program is first wrong, if the failure is in one.
    pub guilty: Option<Guilty>,
}

/// The rewrite after which a program is first wrong.
pub struct Guilty {
    /// Its number within the pass, from 1.
    pub number: u64,
    /// Its rule.
    pub rule: String,
}

/// An earlier pass, without which the culprit would not have gone wrong.
#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub struct SetUp {
    /// The pass, as the order spells it.
    pub pass: String,
    /// The rule of the last rewrite that it has to make.
    pub rule: Option<String>,
}

/// Explains why `pass` took the correct program `input` to `failure`.
pub fn blame(
    experiment: &Experiment<'_>,
    input: &Variant,
    pass: PassId,
    failure: &Failure,
) -> Blame {
    let culprit = &experiment.subject().passes()[pass.index()].name;
    let is_in_a_rewrite = matches!(failure.stage, Stage::Verify | Stage::Run);
    let is_wrong = |variant: &Variant| experiment.seems_wrong(variant);
    let guilty = is_in_a_rewrite.then(|| bisect(experiment, input, pass, is_wrong)).flatten();
    let cause = match &guilty {
        Some(guilty) => Cause { culprit: culprit.clone(), detail: guilty.rule.clone() },
        None => Cause::without_rule(culprit, failure),
    };
    Blame { cause, guilty }
}

/// The first rewrite of `pass` after which two runs can differ.
pub(crate) fn first_to_vary(
    experiment: &Experiment<'_>,
    input: &Variant,
    pass: PassId,
) -> Option<Guilty> {
    bisect_by_limit(experiment, input, pass, |limit, variant| {
        let again = |_| experiment.compilation().apply_afresh(input, pass, Some(limit)).variant;
        let mut others = (0..Scrutiny::Repeated.repeats()).map(again);
        others.any(|other| !other.is_ok_and(|other| other.fingerprint == variant.fingerprint))
    })
}

/// The rewrite of `pass` that makes `is_wrong` true, given that it is after all of them.
pub(crate) fn bisect(
    experiment: &Experiment<'_>,
    input: &Variant,
    pass: PassId,
    is_wrong: impl Fn(&Variant) -> bool,
) -> Option<Guilty> {
    bisect_by_limit(experiment, input, pass, |_, variant| is_wrong(variant))
}

fn bisect_by_limit(
    experiment: &Experiment<'_>,
    input: &Variant,
    pass: PassId,
    is_wrong: impl Fn(u64, &Variant) -> bool,
) -> Option<Guilty> {
    if experiment.subject().passes()[pass.index()].rules.is_empty() {
        return None;
    }
    let apply = |limit| experiment.compilation().apply_afresh(input, pass, Some(limit));
    let (mut right, mut wrong) = (0, apply(u64::MAX));
    while wrong.rewrites > right + 1 {
        let middle = right.midpoint(wrong.rewrites);
        let partial = apply(middle);
        if partial.variant.as_ref().is_ok_and(|variant| !is_wrong(middle, variant)) {
            right = middle;
        } else if partial.rewrites <= middle {
            wrong = partial;
        } else {
            return None;
        }
    }
    Some(Guilty { number: wrong.rewrites, rule: wrong.last_rule? })
}

/// A failure and its cause, to be told apart from others while a program or an order shrinks.
#[derive(Clone, Debug)]
pub struct Symptom {
    /// What went wrong.
    pub failure: Arc<Failure>,
    /// What is at fault.
    pub cause: Cause,
}

impl Symptom {
    /// The first wrong step of `order`, if it has this kind and cause.
    pub fn shown_by(&self, experiment: &Experiment<'_>, order: &[PassId]) -> Option<WrongStep> {
        let scrutiny = Scrutiny::to_reproduce(self.failure.kind);
        let wrong = experiment.follow(experiment.baseline(), order, scrutiny).err()?;
        let cause =
            || blame(experiment, &wrong.input, order[wrong.length - 1], &wrong.failure).cause;
        (wrong.failure.kind == self.failure.kind && cause() == self.cause).then_some(wrong)
    }

    /// How many passes of `order` it takes for `subject` to show this symptom on `program`.
    pub fn shown_on(
        &self,
        subject: &dyn Subject,
        program: &TestProgram,
        expected: Option<&Behaviour>,
        order: &[PassId],
    ) -> Option<usize> {
        match Experiment::start(subject, program, expected, Patience::Brief) {
            Ok(experiment) => Some(self.shown_by(&experiment, order)?.length),
            Err(NoBaseline::Wrong(failure)) => {
                (Cause::in_baseline(&failure) == self.cause).then_some(0)
            }
            Err(NoBaseline::Unjudgeable(_)) => None,
        }
    }

    /// The earlier passes of `order` that the failure of its last one depends on.
    pub fn set_up(&self, experiment: &Experiment<'_>, order: &[PassId]) -> Vec<SetUp> {
        let scrutiny = Scrutiny::to_reproduce(self.failure.kind);
        let needed = |at: usize| {
            let input = experiment.follow(experiment.baseline(), &order[..at], scrutiny).ok()?;
            let rest_fails =
                |from: &_| experiment.follow(from, &order[at + 1..], scrutiny).is_err();
            (!rest_fails(&input)).then(|| SetUp {
                pass: experiment.subject().passes()[order[at].index()].spelling.clone(),
                rule: bisect(experiment, &input, order[at], rest_fails).map(|it| it.rule),
            })
        };
        (0..order.len().saturating_sub(1)).filter_map(needed).collect()
    }
}
