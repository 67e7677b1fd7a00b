//! Making sure of a suspect before it is reported, and explaining it.
//!
//! Nothing is reported on the word of the fast path. The program is printed and read again, as a
//! user would get it, and must then fail in the same way on the fast path and fail on the plain one.

use std::path::Path;
use std::sync::Arc;

use similar::TextDiff;

use crate::blame::{Cause, SetUp, Symptom, blame, first_to_vary};
use crate::experiment::{Disagreement, Experiment, Scrutiny, WrongStep};
use crate::failure::{Failure, Kind, NoBaseline, Stage};
use crate::judge::{Behaviour, Judge, Patience, consult_reference};
use crate::program::{Specimen, TestProgram};
use crate::root::{is_ir_right, root_cause};
use crate::runnable::Runnable;
use crate::subject::{PassId, Subject, Variant, spell};
use crate::summary::Finding;
use crate::suspect::Suspect;

/// The lines shown on each side of what a rewrite changed.
const DIFF_CONTEXT: usize = 4;

/// A suspect that has failed again from its text, and its explanation.
pub(crate) struct Evidence {
    pub suspect: Suspect,
    pub finding: Finding,
    /// The listing of the last correct program.
    pub culprit_input: Option<String>,
    /// The listing of what the culprit made of that, if it made anything.
    pub culprit_output: Option<String>,
}

/// `suspect` with its root and the failure seen this time, or why it cannot be reported.
pub(crate) fn confirm(subject: &dyn Subject, suspect: &Suspect) -> Result<Suspect, String> {
    repeat(subject, suspect, |confirmed, _| confirmed)
}

/// Confirms `suspect` and explains it, as the finding whose case is at `case`.
pub(crate) fn gather(
    subject: &dyn Subject,
    suspect: &Suspect,
    case: &Path,
) -> Result<Evidence, String> {
    repeat(subject, suspect, |mut suspect, wrong_edge| {
        let Some((experiment, input)) = wrong_edge else {
            let finding = Finding::unexplained(subject, &suspect, case);
            return Evidence { suspect, finding, culprit_input: None, culprit_output: None };
        };
        let in_one_process = subject.in_one_process().map(|together| {
            experiment.check_plainly(&[&[together], &suspect.order[..]].concat()).is_err()
        });
        suspect.fails_in_one_process = in_one_process == Some(true);
        let mut finding =
            Finding { in_one_process, ..Finding::unexplained(subject, &suspect, case) };
        let (Suspect { order, symptom, root, .. }, compilation) =
            (&suspect, experiment.compilation());
        let pass = order[order.len() - 1];
        let before = compilation.listing(input);
        let after = compilation.apply(input, pass).ok().map(|output| compilation.listing(&output));
        finding.set_up = symptom.set_up(experiment, order);
        if *root != Cause::in_finalize() {
            finding.explain(experiment, input, pass, &symptom.failure);
            finding.diff = finding.diff.or(after.as_ref().and_then(|after| diff(&before, after)));
            let latent = SetUp { pass: root.culprit.clone(), rule: Some(root.detail.clone()) };
            finding.latent_since = (*root != symptom.cause).then_some(latent);
        }
        // An executable has no listing.
        let [culprit_input, culprit_output] =
            [Some(before), after].map(|it| it.filter(|it| !it.is_empty()));
        Evidence { suspect, finding, culprit_input, culprit_output }
    })
}

fn diff(before: &str, after: &str) -> Option<String> {
    let diff = TextDiff::from_lines(before, after);
    (before != after).then(|| diff.unified_diff().context_radius(DIFF_CONTEXT).to_string())
}

/// Repeats `suspect` from its text. `then` gets it back, with the culprit's input if a pass fails.
fn repeat<T>(
    subject: &dyn Subject,
    suspect: &Suspect,
    then: impl FnOnce(Suspect, Option<(&Experiment<'_>, &Variant)>) -> T,
) -> Result<T, String> {
    let Suspect { order, symptom, .. } = suspect;
    let specimen = suspect.specimen.reprinted().map_err(|error| error.to_string())?;
    let expected = if suspect.is_confirmed { consult_reference(&specimen)? } else { None };
    let expected = expected.or_else(|| subject.second_opinion(&specimen.program));
    let (program, expected) = (&specimen.program, expected.as_ref());
    let again = |failure, root| {
        let symptom = Symptom { failure, cause: symptom.cause.clone() };
        Suspect { symptom, root, ..suspect.clone() }
    };
    // What fails one way and then another has the fault of giving two results.
    let varying = |length: usize, failure, cause: Cause| {
        let symptom = Symptom { failure, cause: cause.clone() };
        Suspect { order: order[..length].to_vec(), symptom, root: cause, ..suspect.clone() }
    };
    let experiment = match Experiment::start(subject, program, expected, Patience::Ample) {
        Ok(experiment) => experiment,
        Err(NoBaseline::Wrong(failure)) if Cause::in_baseline(&failure) == symptom.cause => {
            let root = root_in_baseline(subject, program, expected, &failure)?;
            return Ok(then(again(Arc::new(failure), root), None));
        }
        Err(NoBaseline::Wrong(failure)) if failure.kind == Kind::Nondeterministic => {
            let cause = Cause::in_baseline(&failure);
            return Ok(then(varying(0, Arc::new(failure), cause), None));
        }
        Err(_) => return Err("its baseline behaves differently once it is printed".into()),
    };
    let wrong = symptom.shown_by(&experiment, order).filter(|it| it.length == order.len());
    let Some(wrong) = wrong else {
        let other = experiment.follow(experiment.baseline(), order, Scrutiny::Once).err();
        let other = other.filter(|other| other.failure.kind == Kind::Nondeterministic);
        let WrongStep { length, input, failure } =
            other.ok_or("it does not fail in the same way a second time")?;
        let cause = blame(&experiment, &input, order[length - 1], &failure).cause;
        return Ok(then(varying(length, failure, cause), Some((&experiment, &input))));
    };
    // No single run can show that a pass gives two results.
    if wrong.failure.kind != Kind::Nondeterministic
        && let Ok(executed) = experiment.check_plainly(order)
    {
        return Err(disagreement(subject, order, &wrong.failure, executed));
    }
    let confirmed = again(wrong.failure, root_cause(&experiment, order, symptom));
    Ok(then(confirmed, Some((&experiment, &wrong.input))))
}

/// The root of a failure before any pass, unless the plain path does not show it.
fn root_in_baseline(
    subject: &dyn Subject,
    program: &TestProgram,
    expected: Option<&Behaviour>,
    failure: &Failure,
) -> Result<Cause, String> {
    if let (Stage::Run, Ok((compilation, baseline))) = (failure.stage, subject.start(program)) {
        let judge = |executable: &Runnable| {
            Judge::from_baseline(executable, &program.stdin, expected, Patience::Ample).ok()
        };
        if let Some(right) = compilation.build_plainly(&[]).ok().as_ref().and_then(judge) {
            return Err(disagreement(subject, &[], failure, right.baseline_executed()));
        }
        if is_ir_right(&*compilation, &baseline, |it| judge(it).is_some()) == Some(true) {
            return Ok(Cause::in_finalize());
        }
    }
    Ok(Cause::in_baseline(failure))
}

fn disagreement(subject: &dyn Subject, order: &[PassId], fast: &Failure, plain: u64) -> String {
    Disagreement::new(subject, order, Err(fast), Ok(plain)).to_string()
}

impl Finding {
    /// What is known of `suspect` without running anything.
    pub(crate) fn unexplained(subject: &dyn Subject, suspect: &Suspect, case: &Path) -> Finding {
        let failure = &suspect.symptom.failure;
        let Specimen { program, origin, .. } = &*suspect.specimen;
        Finding {
            id: suspect.id(),
            subject: subject.identity().name,
            kind: failure.kind,
            passes: spell(subject, &suspect.order),
            culprit: suspect.culprit().into(),
            count: 1,
            case: case.display().to_string(),
            rule: None,
            function: None,
            rewrite: None,
            diff: None,
            latent_since: None,
            set_up: Vec::new(),
            expected: failure.expected.clone(),
            actual: failure.actual.clone(),
            confirmed: suspect.is_confirmed,
            reduced: false,
            origin: origin.clone(),
            source: program.unit.to_string(),
            replay_options: subject.identity().options,
            in_one_process: None,
            command: suspect.standalone_command(subject, case),
            stderr: failure
                .invocation
                .as_ref()
                .map(|it| format!("$ {}\n{}", it.line, it.stderr).trim_end().into()),
        }
    }

    /// Adds the rewrite of `pass` that takes `input` to `failure`, if there is one.
    pub(crate) fn explain(
        &mut self,
        experiment: &Experiment<'_>,
        input: &Variant,
        pass: PassId,
        failure: &Failure,
    ) {
        let guilty = match (failure.kind, failure.stage) {
            (Kind::Nondeterministic, _) => first_to_vary(experiment, input, pass),
            (_, Stage::Transform) => {
                self.rule =
                    experiment.compilation().apply_afresh(input, pass, Some(u64::MAX)).last_rule;
                None
            }
            _ => blame(experiment, input, pass, failure).guilty,
        };
        let Some(guilty) = guilty else { return };
        (self.rewrite, self.rule) = (Some(guilty.number), Some(guilty.rule));
        if let Some(shown) = experiment.compilation().show_rewrite(input, pass, guilty.number) {
            self.diff = diff(&shown.before, &shown.after);
            self.function = shown.function;
        }
    }
}
