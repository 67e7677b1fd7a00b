//! The exact search: every order of the space, shortest first, on the graphs of the programs.
//!
//! A state is a node in each program's graph, and the passes that have been used up. A state is
//! passed over if its nodes were reached before with no pass used that it has not used too, since
//! whatever can follow it can follow that. So the first order to reach the least loss is a shortest.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;
use std::{iter, mem};

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::goal::Reading;
use super::space::Space;
use super::suite::{Candidate, Suite, mean_loss};
use super::trials::Counters;
use crate::experiment::{Disagreement, Scrutiny};
use crate::graph::{Budget, Graph, Halt, NodeId};
use crate::subject::PassId;

/// For all the graphs together, and again for the states.
const MEMORY: u64 = 768 << 20;
/// What a state costs beside its nodes, with its row in the table of those seen.
const STATE_BYTES: usize = 192;
/// A thread takes on as many edges at once as it can expect to finish in this many seconds.
const BATCH_SECONDS: f64 = 0.02;
const LARGEST_BATCH: usize = 4096;

type Nodes = SmallVec<[NodeId; 2]>;
/// A bit for each member of the set.
type Used = u64;

struct State {
    nodes: Nodes,
    used: Used,
    /// The index of the state from which it was reached, and the pass.
    origin: Option<(usize, PassId)>,
}

/// What the walk found.
#[derive(Default)]
pub(super) struct Walked {
    /// The best of the orders that it reached.
    pub best: Option<Candidate>,
    /// Whether those were all of the space, but for the orders with a wrong prefix.
    pub is_complete: bool,
}

struct Walk<'a> {
    suite: &'a Suite<'a>,
    space: &'a Space,
    deadline: Instant,
    graphs: Vec<Graph<'a>>,
    /// In the order of their depth.
    states: Vec<State>,
    seen: FxHashMap<Nodes, SmallVec<[Used; 2]>>,
    best: Option<Candidate>,
}

/// Walks until `deadline`, or until some program has `max_states` distinct variants.
pub(super) fn walk(
    suite: &Suite<'_>,
    space: &Space,
    deadline: Instant,
    max_states: Option<u64>,
) -> Result<Walked, Disagreement> {
    let memory = Budget::Memory(MEMORY / suite.programs.len() as u64);
    let budget = max_states.map_or(memory, Budget::States);
    let graphs = suite.programs.iter().map(|it| Graph::new(&it.experiment, budget, Scrutiny::Once));
    let (graphs, states, seen) = (graphs.collect(), Vec::new(), FxHashMap::default());
    let mut walk = Walk { suite, space, deadline, graphs, states, seen, best: None };
    let end = walk.run();
    for (program, graph) in iter::zip(&suite.programs, &walk.graphs) {
        let Counters { simulations, wrong, .. } = &program.counters;
        simulations.fetch_add(program.experiment.simulations(), Relaxed);
        wrong.fetch_add(graph.effects().iter().map(|it| it.broke).sum(), Relaxed);
        graph.witnesses().iter().for_each(|witness| program.keep_witness(witness.clone()));
    }
    match end {
        Err(Halt::Audit(disagreement)) => Err(disagreement),
        end => Ok(Walked { best: walk.best, is_complete: end.is_ok() }),
    }
}

impl Walk<'_> {
    fn run(&mut self) -> Result<(), Halt> {
        let nodes = self.graphs.iter().map(|_| NodeId::BASELINE).collect();
        self.enter(State { nodes, used: 0, origin: None });
        self.read(&[0])?;
        let (mut frontier, mut batch) = (0..1, 1);
        for _ in 0..self.space.depth.unwrap_or(usize::MAX) {
            let (started, first_new) = (Instant::now(), self.states.len());
            let (mut done, all) = (0, frontier.len() * self.space.set.len());
            while done < all {
                let (began, end) = (Instant::now(), all.min(done + batch));
                self.advance(frontier.start, done..end)?;
                let is_quick = began.elapsed().as_secs_f64() < BATCH_SECONDS;
                batch = if is_quick { 2 * batch } else { batch / 2 }.clamp(1, LARGEST_BATCH);
                done = end;
                if done < all && self.is_hopeless(started, done as f64 / all as f64) {
                    return Err(Halt::Stopped);
                }
            }
            frontier = first_new..self.states.len();
            if frontier.is_empty() {
                break;
            }
        }
        Ok(())
    }

    /// Whether a level that is this far `done` would take over twice the time that is left.
    fn is_hopeless(&self, started: Instant, done: f64) -> bool {
        let left = self.deadline.saturating_duration_since(Instant::now()).as_secs_f64();
        let spent = started.elapsed().as_secs_f64();
        let bytes = self.states.len() * (STATE_BYTES + 2 * size_of_val(&*self.states[0].nodes));
        // The pace of the first moments says little.
        (spent > left / 20.0 && spent * (1.0 - done) / done > 2.0 * left) || bytes as u64 > MEMORY
    }

    /// Takes some `moves`, which are numbered by state, counted from `first`, and then by pass.
    fn advance(&mut self, first: usize, moves: Range<usize>) -> Result<(), Halt> {
        let (set, deadline) = (&self.space.set, self.deadline);
        let bit = |member: usize| if self.space.has_repeats { 0 } else { 1 << member };
        let moves: Vec<(usize, PassId, Used)> = moves
            .map(|number| (first + number / set.len(), number % set.len()))
            .map(|(from, member)| (from, set[member], bit(member)))
            .filter(|&(from, _, bit)| self.states[from].used & bit == 0)
            .collect();
        self.graphs.par_iter_mut().enumerate().try_for_each(|(program, graph)| {
            let edges = moves.iter().map(|it| (self.states[it.0].nodes[program], it.1));
            graph.extend(edges.collect(), &mut |_| Instant::now() < deadline)
        })?;
        let mut unread = Vec::new();
        for (from, pass, bit) in moves {
            let State { nodes, used, .. } = &self.states[from];
            let target = |(graph, &node): (&Graph<'_>, _)| graph.target(node, pass);
            if let Some(nodes) = iter::zip(&self.graphs, nodes).map(target).collect()
                && self.enter(State { nodes, used: used | bit, origin: Some((from, pass)) })
            {
                unread.push(self.states.len() - 1);
            }
        }
        self.read(&unread)
    }

    /// Keeps `state` if anything new can follow it, and says whether its programs are new.
    fn enter(&mut self, state: State) -> bool {
        let earlier = self.seen.entry(state.nodes.clone()).or_default();
        let is_new = earlier.is_empty();
        if earlier.iter().all(|used| used & !state.used != 0) {
            earlier.push(state.used);
            self.states.push(state);
        }
        is_new
    }

    /// Takes the figures of these states, and keeps the best.
    fn read(&mut self, states: &[usize]) -> Result<(), Halt> {
        let readings: Option<Vec<_>> = states.par_iter().map(|&at| self.readings(at)).collect();
        let mut best = mem::take(&mut self.best);
        for (&state, readings) in iter::zip(states, readings.iter().flatten()) {
            if best.as_ref().is_none_or(|best| mean_loss(readings, self.suite.goal) < best.loss) {
                let order = self.order_to(state);
                best = Some(Candidate::new(order, readings.clone(), self.suite.goal));
            }
        }
        self.best = best;
        readings.map(drop).ok_or(Halt::Stopped)
    }

    fn readings(&self, state: usize) -> Option<Vec<Reading>> {
        let read = |(program, &node): (usize, &NodeId)| {
            let (graph, order) = (&self.graphs[program], || self.order_to(state));
            let (variant, cost) = (graph.variant(node), graph.cost(node));
            self.suite.programs[program].read(variant, cost, order, self.deadline)
        };
        self.states[state].nodes.iter().enumerate().map(read).collect()
    }

    fn order_to(&self, state: usize) -> Vec<PassId> {
        let origin = |state: usize| self.states[state].origin;
        let steps = iter::successors(origin(state), |&(from, _)| origin(from));
        let mut order: Vec<PassId> = steps.map(|(_, pass)| pass).collect();
        order.reverse();
        order
    }
}
