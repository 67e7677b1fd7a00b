//! Everything that a sweep does to one program: consult the reference, run the baseline, walk the
//! graph, score the passes, and find the cause of each wrong edge that it kept.

use std::sync::Arc;

use crate::blame::{Cause, Symptom, blame};
use crate::effects::Effects;
use crate::experiment::{Experiment, Scrutiny};
use crate::failure::{NoBaseline, Stage};
use crate::graph::{Budget, Graph, Halt, Watcher, Witness};
use crate::judge::{Patience, consult_reference};
use crate::program::Specimen;
use crate::scorecard::{Scorecard, Scored, score};
use crate::subject::Subject;
use crate::suspect::Suspect;
use crate::user::Lifting;
use crate::walk::{Coverage, Walk};

/// How programs are examined, whatever their orders.
#[derive(Clone, Copy)]
pub struct Examiner<'a> {
    /// The compiler under test.
    pub subject: &'a dyn Subject,
    /// The limit for each program's graph.
    pub budget: Budget,
    /// Whether the baseline is held to the reference interpreter.
    pub uses_reference: bool,
    /// Whether every edge is computed many times, and not just a sample twice.
    pub scrutiny: Scrutiny,
}

/// What came of one program.
#[derive(Clone, Default, Debug)]
pub struct Examination {
    /// The orders that were judged.
    pub coverage: Coverage,
    /// Whether the reference ran the program to its end, and so found it well defined.
    pub is_confirmed: bool,
    /// Distinct programs.
    pub states: u64,
    /// Distinct executables, each of which ran once.
    pub simulations: u64,
    /// What came of the functions that were lifted from assembly.
    pub lifting: Lifting,
    /// What each pass did.
    pub effects: Vec<Effects>,
    /// For each pass, the count of each of its rules.
    pub rule_counts: Vec<Vec<u64>>,
    /// One failing order for each cause.
    pub suspects: Vec<Suspect>,
    /// What the passes are worth on it.
    pub scorecard: Scorecard,
}

impl<'a> Examiner<'a> {
    /// An examiner with the defaults of a sweep.
    pub fn new(subject: &'a dyn Subject) -> Examiner<'a> {
        Examiner {
            subject,
            budget: Budget::default(),
            uses_reference: true,
            scrutiny: Scrutiny::Once,
        }
    }

    /// Checks the orders of `walk` on one program, or says why the program cannot be judged.
    pub fn examine(
        &self,
        specimen: &Arc<Specimen>,
        walk: &Walk,
        watcher: Watcher<'_>,
    ) -> Result<Examination, String> {
        let expected = if self.uses_reference { consult_reference(specimen)? } else { None };
        let is_confirmed = expected.is_some();
        let suspect = |order, symptom| {
            let suspect = Suspect::new(specimen, order, symptom, is_confirmed);
            suspect.with_fewest_faults(self.subject, expected.as_ref())
        };
        let started =
            Experiment::start(self.subject, &specimen.program, expected.as_ref(), Patience::Ample);
        let experiment = match started {
            Ok(experiment) => experiment,
            Err(NoBaseline::Unjudgeable(reason)) => return Err(reason),
            Err(NoBaseline::Wrong(failure)) => {
                let symptom =
                    Symptom { cause: Cause::in_baseline(&failure), failure: Arc::new(failure) };
                return Ok(Examination {
                    coverage: walk.all_broken(),
                    is_confirmed,
                    states: 1,
                    simulations: u64::from(symptom.failure.stage == Stage::Run),
                    suspects: vec![suspect(Vec::new(), symptom)],
                    ..Examination::default()
                });
            }
        };
        let mut graph = Graph::new(&experiment, self.budget, self.scrutiny);
        // Scoring and blame run passes too, so the counts are taken before them.
        let mut examination = Examination {
            coverage: walk.run(&mut graph, watcher),
            is_confirmed,
            states: graph.states(),
            simulations: experiment.simulations(),
            effects: graph.effects().to_vec(),
            lifting: experiment.compilation().lifting(),
            rule_counts: experiment.compilation().rule_counts(),
            ..Examination::default()
        };
        let (mut witnesses, halt) = (graph.witnesses().to_vec(), &mut examination.coverage.halt);
        if *halt != Some(Halt::Stopped) {
            witnesses.extend(experiment.check_in_one_process(walk));
        }
        let Scored { scorecard, witnesses: from_trials, halt: failed_audit } =
            score(specimen, &experiment, &mut graph, walk, halt.is_none());
        *halt = failed_audit.or(halt.take());
        examination.scorecard = scorecard;
        witnesses.extend(from_trials);
        for witness in &witnesses {
            let suspect = suspect(witness.order.clone(), diagnose(&experiment, witness));
            if examination.suspects.iter().all(|other| other.id() != suspect.id()) {
                examination.suspects.push(suspect);
            }
        }
        Ok(examination)
    }
}

fn diagnose(experiment: &Experiment<'_>, witness: &Witness) -> Symptom {
    let (&pass, before) = witness.order.split_last().expect("a wrong edge has a pass");
    let input = experiment.follow(experiment.baseline(), before, Scrutiny::Once);
    let input = input.unwrap_or_else(|wrong| wrong.input);
    let cause = blame(experiment, &input, pass, &witness.failure).cause;
    Symptom { failure: witness.failure.clone(), cause }
}
