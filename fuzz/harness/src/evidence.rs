//! Making sure of a suspect before it is reported, and explaining it.
//!
//! Nothing is reported on the word of the fast path. The program is printed and read again, as a
//! user would get it, and must then fail in the same way on the fast path and fail on the plain one.

use std::path::Path;
use std::sync::Arc;

use similar::TextDiff;

use crate::blame::{Cause, SetUp, Symptom, blame};
use crate::experiment::{Disagreement, Experiment};
use crate::failure::{Failure, Kind, NoBaseline, Stage};
use crate::judge::{Judge, Patience, consult_reference};
use crate::program::Specimen;
use crate::root::{is_baseline_ir_right, root_cause};
use crate::subject::{PassId, Subject, Variant, spell};
use crate::summary::Finding;
use crate::suspect::Suspect;

/// The lines shown on each side of what a rewrite changed.
const DIFF_CONTEXT: usize = 4;

/// A suspect that has failed again, from its text.
pub(crate) struct Evidence {
    /// With the failure that was seen this time.
    pub suspect: Suspect,
    pub finding: Finding,
    /// The listing of the last correct program.
    pub culprit_input: Option<String>,
}

/// Repeats `suspect` from its text, or says why it cannot be reported.
pub(crate) fn confirm(
    subject: &dyn Subject,
    suspect: &Suspect,
    case: &Path,
) -> Result<Evidence, String> {
    let specimen = suspect.specimen.reprinted().map_err(|error| error.to_string())?;
    let program = &specimen.program;
    let expected = if suspect.is_confirmed { consult_reference(&specimen)? } else { None };
    let again = |failure, root| Suspect {
        symptom: Symptom { failure, cause: suspect.symptom.cause.clone() },
        root,
        ..suspect.clone()
    };
    let experiment = match Experiment::start(subject, program, expected.as_ref(), Patience::Ample) {
        Ok(experiment) => experiment,
        Err(NoBaseline::Wrong(failure))
            if Cause::in_baseline(&failure) == suspect.symptom.cause =>
        {
            if failure.stage == Stage::Run
                && let Ok((compilation, _)) = subject.start(program)
                && let Ok(plain) = compilation.build_plainly(&[])
                && let Ok(judge) =
                    Judge::from_baseline(&plain, &program.stdin, expected.as_ref(), Patience::Ample)
            {
                return Err(disagreement(subject, &[], &failure, judge.baseline_executed()));
            }
            let is_in_finalize = failure.stage == Stage::Run
                && expected
                    .is_some_and(|expected| is_baseline_ir_right(subject, program, &expected));
            let root =
                if is_in_finalize { Cause::in_finalize() } else { Cause::in_baseline(&failure) };
            let suspect = again(Arc::new(failure), root);
            let finding = Finding::unexplained(subject, &suspect, case);
            return Ok(Evidence { suspect, finding, culprit_input: None });
        }
        Err(_) => return Err("its baseline behaves differently once it is printed".into()),
    };
    let order = &suspect.order;
    let wrong = suspect.symptom.shown_by(&experiment, order).filter(|it| it.length == order.len());
    let wrong = wrong.ok_or("it does not fail in the same way a second time")?;
    // No single run can show that a pass gives two results.
    if wrong.failure.kind != Kind::Nondeterministic
        && let Ok(executed) = experiment.check_plainly(order)
    {
        return Err(disagreement(subject, order, &wrong.failure, executed));
    }
    let suspect = again(wrong.failure.clone(), root_cause(&experiment, order, &suspect.symptom));
    let mut finding = Finding::unexplained(subject, &suspect, case);
    finding.set_up = suspect.symptom.set_up(&experiment, order);
    if suspect.root != Cause::in_finalize() {
        finding.explain(&experiment, &wrong.input, order[order.len() - 1], &wrong.failure);
        finding.latent_since = (suspect.root != suspect.symptom.cause).then(|| SetUp {
            pass: suspect.root.culprit.clone(),
            rule: Some(suspect.root.detail.clone()),
        });
    }
    let culprit_input = Some(experiment.compilation().listing(&wrong.input));
    Ok(Evidence { suspect, finding, culprit_input })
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
        let Some(guilty) = blame(experiment, input, pass, failure).guilty else { return };
        (self.rewrite, self.rule) = (Some(guilty.number), Some(guilty.rule));
        if let Some(shown) = experiment.compilation().show_rewrite(input, pass, guilty.number) {
            let diff = TextDiff::from_lines(&shown.before, &shown.after);
            self.diff = Some(diff.unified_diff().context_radius(DIFF_CONTEXT).to_string());
            self.function = shown.function;
        }
    }
}
