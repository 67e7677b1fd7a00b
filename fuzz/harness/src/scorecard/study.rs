//! The scorecard of one program, made after its walk and on the same graph.
//!
//! A study tries orders of its own: each pass alone, pairs of passes, and the yardstick with each
//! pass left out. The sweep's counts are taken before it, so they are of the orders asked for. A
//! part that would be dear is left out whole. That is judged by counts and never by the clock, so a
//! program always gets the same study.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::measure::Counts;
use super::tour::{Recorder, Stop, Tour};
use super::{Profile, Scorecard, Spread, Stray, Trials, Worth, Yardstick, pairs};
use crate::experiment::{Experiment, Scrutiny};
use crate::failure::Kind;
use crate::graph::{Budget, Edge, Graph, Halt, NodeId, Witness};
use crate::program::Specimen;
use crate::subject::{PassId, Variant, spell};
use crate::walk::Walk;

/// Each part of a study may take this much work, in the rough nanoseconds of [`Graph::effort`], or
/// as much as the walk took if that is more.
const LEAST_ALLOWANCE: u64 = 1_000_000_000;

/// How to study one program.
#[derive(Clone, Debug)]
pub struct Study {
    /// The order from which each pass is left out in turn.
    pub yardstick: Vec<PassId>,
    /// Whether that is the subject's `-O2`.
    pub is_o2: bool,
    /// Whether the program is one of the user's files.
    pub is_file: bool,
    /// Whether the user left the orders to the sweep. Only then are pairs tried, and is a wrong
    /// program from a trial a finding.
    pub may_explore: bool,
    /// Decides the point in the yardstick at which pairs are tried.
    pub seed: u64,
}

/// What scoring one program gave.
pub(crate) struct Scored {
    pub scorecard: Scorecard,
    /// Wrong orders that the walk had not met, and that are findings.
    pub witnesses: Vec<Witness>,
    /// The audit that failed, if one did.
    pub halt: Option<Halt>,
}

/// Scores the program whose `graph` has been walked. Only a walk that `was_whole` is followed by trials.
pub(crate) fn score(
    specimen: &Specimen,
    experiment: &Experiment<'_>,
    graph: &mut Graph<'_>,
    walk: &Walk,
    was_whole: bool,
) -> Scored {
    let (subject, origin) = (experiment.subject(), &specimen.origin);
    let (baseline, spread) = (experiment.baseline_cost().into(), Spread::in_graph(graph, subject));
    let mut scorecard = Scorecard { sizes: spread.sizes.clone(), ..Scorecard::default() };
    let best = Counts::from_fn(|measure| Some(spread.best[measure].as_ref()?.count));
    scorecard.best.count(origin, baseline, best);
    let mut scored = Scored { scorecard, witnesses: Vec::new(), halt: None };
    if let Some(study) = &walk.study {
        let (digest, trials) = (digest(specimen), Trials::default());
        let profile = Profile { digest, origin: origin.clone(), baseline, spread, trials };
        let allowance = if was_whole { graph.work().max(LEAST_ALLOWANCE) } else { 0 };
        let student = Student { experiment, graph, walk, study, allowance, scored };
        scored = student.study(profile);
    }
    scored.scorecard.pairs = pairs::in_graph(graph, subject, &walk.set);
    scored
}

fn digest(Specimen { program, .. }: &Specimen) -> u64 {
    xxh3_64_with_seed(program.unit.to_string().as_bytes(), xxh3_64(&program.stdin))
}

/// A study under way.
struct Student<'a, 'g> {
    experiment: &'a Experiment<'a>,
    graph: &'a mut Graph<'g>,
    walk: &'a Walk,
    study: &'a Study,
    allowance: u64,
    scored: Scored,
}

impl Student<'_, '_> {
    fn study(mut self, mut profile: Profile) -> Scored {
        let known = self.graph.witnesses().len();
        // `--max-states` is for the orders asked for; the allowance bounds what is added here.
        self.graph.set_budget(Budget::default());
        let whole = [&self.walk.prefix[..], &self.study.yardstick].concat();
        let trail = self.follow(&whole);
        let mut wrong = Vec::new();
        if let Some(&start) = trail.get(self.walk.prefix.len()) {
            profile.trials.start = self.counts(start);
            profile.trials.alone = self.try_alone(start);
            if self.study.may_explore {
                let later = &trail[self.walk.prefix.len()..];
                self.try_pairs(start);
                self.try_pairs(
                    later[fastrand::Rng::with_seed(self.study.seed).usize(..later.len())],
                );
            }
        }
        if let Some(&end) = trail.get(whole.len()) {
            profile.trials.yardstick = self.counts(end);
            profile.trials.left_out = self.try_leaving_out(&whole, &trail, &mut wrong);
        }
        let tour = self.record_tour(&profile, &whole, &trail);
        wrong.retain(|witness| witness.failure.kind != Kind::Unjudged);
        wrong.splice(..0, self.graph.witnesses()[known..].iter().cloned());
        self.finish(profile, tour, wrong)
    }

    fn finish(mut self, profile: Profile, tour: Option<Tour>, wrong: Vec<Witness>) -> Scored {
        let (card, subject) = (&mut self.scored.scorecard, self.experiment.subject());
        let (order, prefix) =
            (spell(subject, &self.study.yardstick), spell(subject, &self.walk.prefix));
        card.yardsticks.insert(Yardstick { is_o2: self.study.is_o2, order, prefix });
        // A pass that broke every trial still has its row.
        card.passes
            .extend(spell(subject, &self.walk.set).into_iter().map(|it| (it, Worth::default())));
        card.count_trials(&profile);
        card.tours.extend(tour);
        if self.study.may_explore {
            self.scored.witnesses = wrong;
        } else if let Some(Witness { order, failure }) = wrong.first() {
            let (program, actual) = (profile.origin.clone(), failure.actual.clone());
            card.stray = Some(Stray { program, order: spell(subject, order), actual });
            card.stray_count = 1;
        }
        if self.study.is_file {
            card.files.insert(profile);
        } else {
            card.generated.insert(profile);
            card.generated_count = 1;
        }
        self.scored
    }

    fn counts(&self, node: NodeId) -> Counts {
        self.graph.cost(node).into()
    }

    fn spelling(&self, pass: PassId) -> &str {
        &self.experiment.subject().passes()[pass.index()].spelling
    }

    fn can_afford(&self, node: NodeId, edges: usize) -> bool {
        self.graph.effort(node).saturating_mul(edges as u64) <= self.allowance
    }

    fn extend(&mut self, edges: Vec<(NodeId, PassId)>) {
        if let Err(halt @ Halt::Audit(_)) = self.graph.extend(edges, &mut |_| true) {
            self.scored.halt = Some(halt);
        }
    }

    /// The baseline, and the program after each pass of `order` for as long as it is correct.
    fn follow(&mut self, order: &[PassId]) -> Vec<NodeId> {
        let is_affordable = self.can_afford(NodeId::BASELINE, order.len());
        let mut trail = vec![NodeId::BASELINE];
        for (at, &pass) in order.iter().enumerate() {
            if is_affordable {
                self.extend(vec![(trail[at], pass)]);
            }
            let Some(next) = self.graph.target(trail[at], pass) else { break };
            trail.push(next);
        }
        trail
    }

    fn try_each(&mut self, nodes: &[NodeId]) {
        let each = |&node: &NodeId| self.walk.set.iter().map(move |&pass| (node, pass));
        let edges: Vec<_> = nodes.iter().flat_map(each).collect();
        if nodes.first().is_some_and(|&node| self.can_afford(node, edges.len())) {
            self.extend(edges);
        }
    }

    fn try_alone(&mut self, start: NodeId) -> BTreeMap<String, Counts> {
        self.try_each(&[start]);
        let result = |&pass: &PassId| {
            Some((self.spelling(pass).into(), self.counts(self.graph.target(start, pass)?)))
        };
        self.walk.set.iter().filter_map(result).collect()
    }

    fn try_pairs(&mut self, node: NodeId) {
        self.try_each(&[node]);
        let targets = self.walk.set.iter().filter_map(|&pass| self.graph.target(node, pass));
        self.try_each(&targets.filter(|&next| self.graph.differ(node, next)).collect::<Vec<_>>());
    }

    /// The counts after `order` without each pass. The orders that went wrong join `wrong`.
    fn try_leaving_out(
        &self,
        order: &[PassId],
        trail: &[NodeId],
        wrong: &mut Vec<Witness>,
    ) -> BTreeMap<String, Counts> {
        // A pass goes with all its parameters, as with `--off`.
        let name = |pass: PassId| &self.experiment.subject().passes()[pass.index()].name;
        let is_used =
            |&pass: &PassId| self.study.yardstick.iter().any(|&it| name(it) == name(pass));
        let used: Vec<PassId> = self.walk.set.iter().copied().filter(is_used).collect();
        // An order leaves the trail half way on average, and about half of its steps then do nothing.
        if !self.can_afford(trail[order.len()], used.len() * order.len().div_ceil(4)) {
            return BTreeMap::new();
        }
        let without = |&pass: &PassId| {
            let is_kept =
                |&at: &usize| at < self.walk.prefix.len() || name(order[at]) != name(pass);
            self.run_part(order, trail, &(0..order.len()).filter(is_kept).collect::<Vec<_>>())
        };
        let results: Vec<_> = used.par_iter().map(without).collect();
        let correct = |(pass, result): (PassId, Result<Counts, Witness>)| {
            Some((self.spelling(pass).into(), result.map_err(|it| wrong.push(it)).ok()?))
        };
        used.into_iter().zip(results).filter_map(correct).collect()
    }

    /// Runs the passes of `order` that are at the positions `kept`, and judges only the result.
    /// While it keeps to the `trail` of the whole order, no pass has to run.
    fn run_part(
        &self,
        order: &[PassId],
        trail: &[NodeId],
        kept: &[usize],
    ) -> Result<Counts, Witness> {
        let on_trail = |at: usize| self.graph.variant(trail[at]);
        let step = |current: Variant, &at: &usize| {
            if current.fingerprint == on_trail(at).fingerprint {
                return Ok(on_trail(at + 1).clone());
            }
            self.experiment.compilation().apply(&current, order[at]).map_err(Arc::new)
        };
        let end = kept.iter().try_fold(on_trail(0).clone(), step);
        end.and_then(|end| self.experiment.verdict(&end)).map(Counts::from).map_err(|failure| {
            let mut order: Vec<PassId> = kept.iter().map(|&at| order[at]).collect();
            let Err(first) = self.experiment.follow(on_trail(0), &order, Scrutiny::Once) else {
                return Witness { order, failure };
            };
            order.truncate(first.length);
            Witness { order, failure: first.failure }
        })
    }

    fn record_tour(&self, profile: &Profile, order: &[PassId], trail: &[NodeId]) -> Option<Tour> {
        let (&last, steps) = (trail.last()?, trail.len() - 1);
        let broken_by = order.get(steps).copied();
        if broken_by.is_some_and(|pass| self.graph.edge(last, pass) == Edge::Unknown) {
            return None;
        }
        let (mut recorder, mut stops) = (Recorder::default(), Vec::new());
        for step in
            (0..=steps).filter(|&step| step == 0 || self.graph.differ(trail[step - 1], trail[step]))
        {
            let pass = step.checked_sub(1).map_or("baseline", |at| self.spelling(order[at]));
            let listing = self.experiment.compilation().listing(self.graph.variant(trail[step]));
            let paragraphs = recorder.add(&listing);
            stops.push(Stop {
                step,
                pass: pass.into(),
                counts: self.counts(trail[step]),
                paragraphs,
            });
            if listing.is_empty() || recorder.bytes() > Tour::MAX_BYTES {
                return None;
            }
        }
        Some(Tour {
            is_generated: !self.study.is_file,
            digest: profile.digest,
            origin: profile.origin.clone(),
            stops,
            broken_by: broken_by.map(|pass| self.spelling(pass).into()),
            listings: recorder.finish(),
        })
    }
}
