//! The graph whose nodes are distinct programs and whose edges are passes.
//!
//! Millions of orders lead to a few thousand programs, so walks ask for edges, and each edge is
//! computed once and each program judged once. Edges are computed in parallel, a batch at a time,
//! and then entered in the order in which they were asked for. Node numbers, counts and witnesses
//! therefore do not depend on the number of threads.

mod budget;

use std::collections::hash_map::Entry;
use std::sync::Arc;

use dashmap::DashMap;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

pub use self::budget::Budget;
use crate::effects::Effects;
use crate::experiment::{Disagreement, Experiment, Scrutiny};
use crate::failure::{Failure, Kind};
use crate::judge::{Cost, Verdict};
use crate::subject::{Fingerprint, PassId, Variant};

/// One edge in this many is computed again, without the cache.
const EDGE_AUDIT_PERIOD: u64 = 128;
/// One program in this many is also built the plain way.
const PROGRAM_AUDIT_PERIOD: u64 = 512;
/// Wrong edges kept for each pass, each with a different symptom. The others are only counted.
const WITNESSES_PER_PASS: usize = 4;

/// A correct program in the graph.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct NodeId(u32);

impl NodeId {
    /// The unoptimised program.
    pub const BASELINE: NodeId = NodeId(0);

    fn index(self) -> usize {
        self.0 as usize
    }
}

/// Where a pass leads.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Edge {
    /// No walk has asked.
    Unknown,
    /// To a wrong program, or to none.
    Wrong,
    /// To a correct program.
    To(NodeId),
}

/// An [`Edge`] in four bytes.
#[derive(Clone, Copy, PartialEq, Eq)]
struct PackedEdge(u32);

impl PackedEdge {
    const UNKNOWN: PackedEdge = PackedEdge(u32::MAX);
    const WRONG: PackedEdge = PackedEdge(u32::MAX - 1);

    fn unpack(self) -> Edge {
        match self {
            PackedEdge::UNKNOWN => Edge::Unknown,
            PackedEdge::WRONG => Edge::Wrong,
            PackedEdge(node) => Edge::To(NodeId(node)),
        }
    }
}

/// An order whose last pass is the first to go wrong.
#[derive(Clone, Debug)]
pub struct Witness {
    /// The passes; none if the baseline is wrong.
    pub order: Vec<PassId>,
    /// What went wrong.
    pub failure: Arc<Failure>,
}

/// Why a walk ended early.
#[derive(Clone, PartialEq, Eq, Debug, thiserror::Error)]
pub enum Halt {
    /// The budget is spent.
    #[error("its graph reached {0}")]
    Budget(Budget),
    /// There are too many sets of passes to count the orders by.
    #[error("its orders are too many to count; give a smaller --depth")]
    TooManySets,
    /// The watcher asked for it.
    #[error("it was stopped")]
    Stopped,
    /// A variant is past a limit of phasefuzz, so it is not known to be right or wrong.
    #[error("an order could not be judged: {0}")]
    Unjudged(String),
    /// The fast path cannot be trusted.
    #[error(transparent)]
    Audit(Disagreement),
}

/// Looks at the graph before each batch of edges, and says whether to go on.
pub type Watcher<'a> = &'a mut (dyn FnMut(&Progress) -> bool + Send);

/// What a [`Watcher`] is shown.
pub struct Progress {
    /// Distinct programs so far.
    pub states: u64,
    /// Whether any edge was wrong.
    pub has_failed: bool,
}

struct Node {
    variant: Variant,
    cost: Cost,
    /// The edge by which it was first reached.
    origin: Option<(NodeId, PassId)>,
    /// How many of the orders asked for end here; none if no such order does.
    orders: Option<u128>,
}

/// The result of a pass, before it is entered in the graph.
enum Arrival {
    Known(Result<NodeId, Arc<Failure>>),
    New(Variant, Verdict),
}

impl Arrival {
    fn failure(&self) -> Option<&Failure> {
        match self {
            Arrival::Known(Err(failure)) | Arrival::New(_, Err(failure)) => Some(failure),
            Arrival::Known(Ok(_)) | Arrival::New(_, Ok(_)) => None,
        }
    }
}

/// The part of one program's graph that walks have asked for.
pub struct Graph<'a> {
    experiment: &'a Experiment<'a>,
    budget: Budget,
    scrutiny: Scrutiny,
    nodes: Vec<Node>,
    /// A row for each node, a column for each pass.
    edges: Vec<PackedEdge>,
    /// Every distinct program, the wrong ones too.
    states: FxHashMap<Fingerprint, Result<NodeId, Arc<Failure>>>,
    /// The programs that are not yet among the states, as several edges of a batch may lead to one.
    judged_in_batch: DashMap<Fingerprint, Verdict, FxBuildHasher>,
    effects: Vec<Effects>,
    witnesses: Vec<Witness>,
    work: u64,
    /// The passes of the walk under way, if it goes level by level.
    set_of_levels: Vec<PassId>,
}

impl<'a> Graph<'a> {
    /// A graph that holds only the baseline.
    pub fn new(experiment: &'a Experiment<'a>, budget: Budget, scrutiny: Scrutiny) -> Graph<'a> {
        let mut graph = Graph {
            experiment,
            budget,
            scrutiny,
            nodes: Vec::new(),
            edges: Vec::new(),
            states: FxHashMap::default(),
            judged_in_batch: DashMap::default(),
            effects: vec![Effects::default(); experiment.subject().passes().len()],
            witnesses: Vec::new(),
            work: 0,
            set_of_levels: Vec::new(),
        };
        let baseline = Arrival::New(experiment.baseline().clone(), Ok(experiment.baseline_cost()));
        graph.admit(baseline, None).expect("the baseline is correct");
        graph
    }

    /// Where `pass` leads from `node`.
    pub fn edge(&self, node: NodeId, pass: PassId) -> Edge {
        self.edges[self.edge_index(node, pass)].unpack()
    }

    /// The correct program that `pass` is known to make of `node`.
    pub fn target(&self, node: NodeId, pass: PassId) -> Option<NodeId> {
        match self.edge(node, pass) {
            Edge::To(target) => Some(target),
            Edge::Wrong | Edge::Unknown => None,
        }
    }

    /// Whether two nodes hold different code. A compiler of one command has a node for each order.
    pub fn differ(&self, a: NodeId, b: NodeId) -> bool {
        let code = |node| self.experiment.compilation().code_of(self.variant(node));
        a != b && code(a) != code(b)
    }

    /// The correct programs, in the order in which they were reached.
    pub fn nodes(&self) -> impl Iterator<Item = NodeId> + use<> {
        (0..self.nodes.len() as u32).map(NodeId)
    }

    /// The programs that the orders asked for give, each with the number of those orders.
    pub fn ends(&self) -> impl Iterator<Item = (NodeId, u128)> {
        self.nodes().filter_map(|node| Some((node, self.nodes[node.index()].orders?)))
    }

    /// Notes that so many more of the orders asked for end at `node`: zero if they are not counted.
    pub(crate) fn end_orders(&mut self, node: NodeId, orders: u128) {
        *self.nodes[node.index()].orders.get_or_insert(0) += orders;
    }

    /// Roughly the nanoseconds that an edge from `node` takes. It depends on counts alone.
    pub fn effort(&self, node: NodeId) -> u64 {
        let cost = self.cost(node);
        self.experiment.subject().step_overhead() + cost.size * 50 + cost.executed / 4
    }

    /// The [`effort`](Graph::effort) of all the edges so far.
    pub fn work(&self) -> u64 {
        self.work
    }

    /// Runs a walk that goes level by level through the orders of `set`.
    pub(crate) fn by_levels<T>(&mut self, set: &[PassId], walk: impl FnOnce(&mut Self) -> T) -> T {
        self.set_of_levels = set.to_vec();
        let result = walk(self);
        self.set_of_levels.clear();
        self.experiment.compilation().allow_forgetting(&[]);
        result
    }

    pub(crate) fn set_budget(&mut self, budget: Budget) {
        self.budget = budget;
    }

    /// The program at `node`.
    pub fn variant(&self, node: NodeId) -> &Variant {
        &self.nodes[node.index()].variant
    }

    /// The size and run time of the program at `node`.
    pub fn cost(&self, node: NodeId) -> Cost {
        self.nodes[node.index()].cost
    }

    /// The number of distinct programs, the wrong ones included.
    pub fn states(&self) -> u64 {
        self.states.len() as u64
    }

    /// What each pass did on the edges so far.
    pub fn effects(&self) -> &[Effects] {
        &self.effects
    }

    /// The first wrong edges of each pass, as orders.
    pub fn witnesses(&self) -> &[Witness] {
        &self.witnesses
    }

    /// Makes sure that each of the `wanted` edges is known.
    pub fn extend(
        &mut self,
        mut wanted: Vec<(NodeId, PassId)>,
        watcher: Watcher<'_>,
    ) -> Result<(), Halt> {
        wanted.retain(|&(node, pass)| self.edge(node, pass) == Edge::Unknown);
        wanted.sort_unstable();
        wanted.dedup();
        let mut pending = wanted.as_slice();
        while !pending.is_empty() {
            if !watcher(&Progress { states: self.states(), has_failed: !self.witnesses.is_empty() })
            {
                return Err(Halt::Stopped);
            }
            let (batch, rest) = pending.split_at(self.room()?.min(pending.len()));
            self.compute(batch)?;
            pending = rest;
        }
        Ok(())
    }

    fn compute(&mut self, batch: &[(NodeId, PassId)]) -> Result<(), Halt> {
        let (first_new, mut halt) = (self.nodes.len(), None);
        let arrivals: Vec<Arrival> =
            batch.par_iter().map(|&(node, pass)| self.travel(node, pass)).collect();
        if let Some(pass) = self.experiment.compilation().unreliable_pass() {
            self.judged_in_batch.clear();
            let pass = &self.experiment.subject().passes()[pass.index()].spelling;
            return Err(Halt::Unjudged(format!("`{pass}` gave two results for one input")));
        }
        for (&(node, pass), arrival) in batch.iter().zip(arrivals) {
            if let Some(limit) = arrival.failure().filter(|it| it.kind == Kind::Unjudged) {
                halt.get_or_insert_with(|| Halt::Unjudged(limit.actual.clone()));
                continue;
            }
            let target = self.admit(arrival, Some((node, pass)));
            self.connect(node, pass, target);
        }
        self.judged_in_batch.clear();
        self.audit_programs(first_new).map_err(Halt::Audit)?;
        halt.map_or(Ok(()), Err)
    }

    fn travel(&self, node: NodeId, pass: PassId) -> Arrival {
        let from = self.variant(node);
        let is_audited = is_sampled(from.fingerprint, pass.0 + 1, EDGE_AUDIT_PERIOD);
        let repeats = self.scrutiny.repeats().max(is_audited.into());
        match self.experiment.apply_repeatedly(from, pass, repeats) {
            Err(failure) => Arrival::Known(Err(Arc::new(failure))),
            Ok(variant) => match self.states.get(&variant.fingerprint) {
                Some(known) => Arrival::Known(known.clone()),
                None => {
                    let verdict = self.verdict(&variant);
                    Arrival::New(variant, verdict)
                }
            },
        }
    }

    fn verdict(&self, variant: &Variant) -> Verdict {
        if let Some(known) = self.judged_in_batch.get(&variant.fingerprint) {
            return known.clone();
        }
        let verdict = self.experiment.verdict(variant);
        self.judged_in_batch.insert(variant.fingerprint, verdict.clone());
        verdict
    }

    fn admit(
        &mut self,
        arrival: Arrival,
        origin: Option<(NodeId, PassId)>,
    ) -> Result<NodeId, Arc<Failure>> {
        let (variant, verdict) = match arrival {
            Arrival::Known(known) => return known,
            Arrival::New(variant, verdict) => (variant, verdict),
        };
        match self.states.entry(variant.fingerprint) {
            Entry::Occupied(earlier_in_batch) => earlier_in_batch.get().clone(),
            Entry::Vacant(entry) => {
                let state = verdict.map(|cost| {
                    self.nodes.push(Node { variant, cost, origin, orders: None });
                    self.edges.resize(self.nodes.len() * self.effects.len(), PackedEdge::UNKNOWN);
                    NodeId(self.nodes.len() as u32 - 1)
                });
                entry.insert(state).clone()
            }
        }
    }

    fn connect(&mut self, node: NodeId, pass: PassId, target: Result<NodeId, Arc<Failure>>) {
        let index = self.edge_index(node, pass);
        self.work = self.work.saturating_add(self.effort(node));
        self.edges[index] = target.as_ref().map_or(PackedEdge::WRONG, |to| PackedEdge(to.0));
        match target {
            Ok(target) if !self.differ(node, target) => self.effects[pass.index()].unchanged += 1,
            Ok(target) => {
                let (before, after) = (self.cost(node), self.cost(target));
                self.effects[pass.index()].count_change(before, after);
            }
            Err(failure) => {
                self.effects[pass.index()].broke += 1;
                let mut order = self.order_to(node);
                order.push(pass);
                self.keep_witness(Witness { order, failure });
            }
        }
    }

    fn keep_witness(&mut self, new: Witness) {
        let rivals = || self.witnesses.iter().filter(|old| old.order.last() == new.order.last());
        if rivals().count() < WITNESSES_PER_PASS && rivals().all(|old| old.failure != new.failure) {
            self.witnesses.push(new);
        }
    }

    /// Audits a sample of the nodes from `first` on. A pass that is caught giving two results
    /// explains a disagreement, and is a finding; anything else is a fault of the harness.
    fn audit_programs(&mut self, first: usize) -> Result<(), Disagreement> {
        let sample: Vec<NodeId> = (first..self.nodes.len())
            .map(|index| NodeId(index as u32))
            .filter(|&node| is_sampled(self.variant(node).fingerprint, 0, PROGRAM_AUDIT_PERIOD))
            .collect();
        let audit = |&node: &NodeId| self.experiment.audit(&self.order_to(node), self.cost(node));
        let audits: Vec<_> = sample.par_iter().map(audit).collect();
        for audit in audits {
            if let Some(witness) = audit? {
                self.keep_witness(witness);
            }
        }
        Ok(())
    }

    /// The order by which `node` was first reached.
    pub fn order_to(&self, node: NodeId) -> Vec<PassId> {
        let origin = |node: NodeId| self.nodes[node.index()].origin;
        let steps = std::iter::successors(origin(node), |&(from, _)| origin(from));
        let mut order: Vec<PassId> = steps.map(|(_, pass)| pass).collect();
        order.reverse();
        order
    }

    fn edge_index(&self, node: NodeId, pass: PassId) -> usize {
        node.index() * self.effects.len() + pass.index()
    }
}

/// Chooses by hash, so that every run audits the same edges and programs.
fn is_sampled(fingerprint: Fingerprint, salt: u32, period: u64) -> bool {
    let hash = xxhash_rust::xxh3::xxh3_64_with_seed(&fingerprint.to_le_bytes(), salt.into());
    hash.is_multiple_of(period)
}
