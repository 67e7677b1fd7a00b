//! The interference graph, with what it would cost each register to go without a colour.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::evict::Evictor;
use super::{DEAD_DEFINITION, FLOATS_OVER_CALLS, is_constant};
use crate::analysis::{Cfg, Frequencies, LiveRegs, Liveness, Partition};
use crate::fault::Faults;
use crate::finalize::constant_length;
use crate::ir::{Base, Class, Function, Kind, Module, Reg, RegSet};

/// How many registers may be live at once before the cheapest are given up.
const MAX_LIVE: usize = 128;
/// A node with more neighbours is taken to fail the test of Briggs, which would visit them all.
const MAX_COUNTED: usize = 256;

/// The instructions that write a register.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Definitions {
    #[default]
    None,
    /// All of them are this constant, so it can be computed again in place of a reload.
    Constant(Kind),
    Various,
}

/// A virtual register, or several that have been coalesced. Weights are in instructions run.
#[derive(Clone, Default)]
pub(super) struct Node {
    /// `None` if the code does not mention it.
    pub(super) class: Option<Class>,
    neighbours: SmallVec<[u32; 16]>,
    /// How many of those have not been merged into others.
    degree: usize,
    /// The physical registers that it interferes with, calls aside.
    forbidden: RegSet,
    /// What the calls that it lives through destroy.
    pub(super) clobbered: RegSet,
    /// The registers that it is moved to or from, and how often.
    pub(super) partners: SmallVec<[(Reg, f32); 2]>,
    pub(super) definitions: Definitions,
    reads: f32,
    writes: f32,
    calls: f32,
    /// It only carries an evicted value to or from one instruction, so evicting it gains nothing.
    is_carrier: bool,
    /// It is saved around calls already.
    was_saved: bool,
    /// It has no hope of a colour, and some of its edges are missing.
    is_abandoned: bool,
    pub(super) colour: Option<Reg>,
}

impl Node {
    #[inline]
    pub(super) fn neighbours(&self) -> impl ExactSizeIterator<Item = usize> + '_ {
        self.neighbours.iter().map(|&other| other as usize)
    }

    #[inline]
    pub(super) fn allowed(&self) -> RegSet {
        self.class.filter(|_| !self.is_abandoned).map_or(RegSet::EMPTY, |class| {
            RegSet::FOR_PASSES.of_class(class) - self.forbidden - self.clobbered
        })
    }

    /// What recomputing it, or keeping it in the frame, would cost.
    pub(super) fn spill_cost(&self) -> f32 {
        match self.definitions {
            _ if self.is_carrier => f32::INFINITY,
            Definitions::Constant(kind) => {
                let length = match kind {
                    Kind::Const { value, .. } => constant_length(value),
                    Kind::Addr { address, .. } if !matches!(address.base, Base::Symbol(_)) => 1,
                    _ => 2,
                };
                (self.reads - self.writes) * length as f32
            }
            _ => self.reads + self.writes,
        }
    }

    /// What keeping it in a temporary register, and saving that around calls, would cost.
    pub(super) fn save_cost(&self) -> f32 {
        if self.calls > 0.0 && !self.was_saved && !self.is_abandoned {
            2.0 * self.calls
        } else {
            f32::INFINITY
        }
    }

    pub(super) fn eviction_cost(&self) -> f32 {
        self.spill_cost().min(self.save_cost())
    }
}

pub(super) struct Graph {
    /// By virtual register number. Only those that stand for their set count.
    pub(super) nodes: Vec<Node>,
    coalesced: Partition,
    edges: Edges,
    moves: Vec<(usize, usize, f32)>,
}

fn number(reg: Reg) -> Option<usize> {
    reg.virtual_number().map(|number| number as usize)
}

impl Graph {
    pub(super) fn new(
        function: &Function,
        module: &Module,
        cfg: &Cfg,
        frequencies: &Frequencies,
        evictor: &Evictor,
        faults: &Faults,
    ) -> Graph {
        let count = function.virtuals as usize;
        let nodes = (0..count).map(|number| Node {
            is_carrier: evictor.is_carrier(number),
            was_saved: evictor.was_saved(number),
            ..Node::default()
        });
        let mut graph = Graph {
            nodes: nodes.collect(),
            coalesced: Partition::new(count),
            edges: Edges(FxHashMap::with_capacity_and_hasher(2 * count, Default::default())),
            moves: Vec::with_capacity(count / 2),
        };
        for (id, block) in &function.blocks {
            let weight = frequencies.of(id);
            block.terminator.visit_sources(|reg| graph.note(reg, |node| node.reads += weight));
            block.insts.iter().for_each(|inst| graph.weigh(&inst.kind, weight, module));
        }
        let liveness = Liveness::new(function, cfg);
        for (id, block) in &function.blocks {
            let mut live = liveness.before_terminator(function, cfg, id);
            for inst in block.insts.iter().rev() {
                graph.thin_out(&mut live);
                graph.add_conflicts(&inst.kind, &live, frequencies.of(id), faults);
                live.step_over(&inst.kind);
            }
        }
        graph
    }

    fn note(&mut self, reg: Reg, change: impl FnOnce(&mut Node)) {
        if let Some(number) = number(reg) {
            self.nodes[number].class = Some(reg.class());
            change(&mut self.nodes[number]);
        }
    }

    fn weigh(&mut self, kind: &Kind, weight: f32, module: &Module) {
        kind.visit_sources(|reg| self.note(reg, |node| node.reads += weight));
        let Some(rd) = kind.def() else { return };
        let definition = if is_constant(kind, module) {
            Definitions::Constant(kind.into_reg(Reg::ZERO))
        } else {
            Definitions::Various
        };
        self.note(rd, |node| {
            (node.writes, node.definitions) =
                (node.writes + weight, node.definitions.and(definition))
        });
        if let Kind::Copy { rs, .. } = *kind {
            self.note(rd, |node| node.partners.push((rs, weight)));
            self.note(rs, |node| node.partners.push((rd, weight)));
            self.moves.extend(number(rd).zip(number(rs)).map(|(a, b)| (a, b, weight)));
        }
    }

    /// Where far more registers are live than there are colours, gives up on the cheapest at once.
    /// Their edges would make the graph quadratic, and they would be evicted all the same.
    fn thin_out(&mut self, live: &mut LiveRegs) {
        if live.len() <= MAX_LIVE {
            return;
        }
        let virtuals = live.iter().filter_map(|reg| Some((reg, number(reg)?)));
        let mut crowd: Vec<_> = virtuals.filter(|&(_, at)| !self.nodes[at].is_abandoned).collect();
        crowd.sort_by(|a, b| self.nodes[b.1].spill_cost().total_cmp(&self.nodes[a.1].spill_cost()));
        for (_, index) in crowd.split_off(crowd.len().min(MAX_LIVE / 2)) {
            self.nodes[index].is_abandoned = true;
        }
        live.keep_only(crowd.into_iter().map(|(reg, _)| reg));
    }

    /// `live` is what is live after the instruction.
    fn add_conflicts(&mut self, kind: &Kind, live: &LiveRegs, weight: f32, faults: &Faults) {
        if let Kind::Call(call) = kind {
            let clobbers = if faults.has(FLOATS_OVER_CALLS) {
                call.clobbers.of_class(Class::Int)
            } else {
                call.clobbers
            };
            for reg in live.iter() {
                self.note(reg, |node| {
                    (node.clobbered, node.calls) = (node.clobbered | clobbers, node.calls + weight)
                });
            }
        }
        let Some(rd) = kind.def() else { return };
        // A move's two sides hold the same value, so they may share a register.
        let source = if let Kind::Copy { rs, .. } = *kind { Some(rs) } else { None };
        if live.contains(rd) || !faults.has(DEAD_DEFINITION) {
            live.iter()
                .filter(|&other| {
                    other != rd && Some(other) != source && other.class() == rd.class()
                })
                .for_each(|other| self.interfere(rd, other));
        }
    }

    #[inline]
    fn interfere(&mut self, a: Reg, b: Reg) {
        match (number(a), number(b)) {
            (Some(a), Some(b)) => self.add_edge(a, b),
            (Some(a), None) => self.nodes[a].forbidden |= b,
            (None, Some(b)) => self.nodes[b].forbidden |= a,
            (None, None) => {}
        }
    }

    #[inline]
    fn add_edge(&mut self, a: usize, b: usize) {
        if self.edges.insert(a, b) {
            for (node, other) in [(a, b), (b, a)] {
                self.nodes[node].neighbours.push(other as u32);
                self.nodes[node].degree += 1;
            }
        }
    }

    /// Merges the two sides of each move, busiest first, where that cannot cost a colour.
    pub(super) fn coalesce(&mut self) {
        let mut moves = std::mem::take(&mut self.moves);
        moves.sort_by(|a, b| b.2.total_cmp(&a.2));
        for (a, b, _) in moves {
            let (a, b) = (self.coalesced.find(a), self.coalesced.find(b));
            let (kept, merged) = if self.nodes[a].neighbours.len() < self.nodes[b].neighbours.len()
            {
                (b, a)
            } else {
                (a, b)
            };
            if a != b && !self.edges.contains(a, b) && self.is_safe_to_merge(kept, merged) {
                self.merge(kept, merged);
            }
        }
        // Merging leaves the nodes that are gone in their neighbours' lists, and moves within a node.
        for index in 0..self.nodes.len() {
            let Graph { nodes, coalesced, .. } = self;
            nodes[index]
                .neighbours
                .retain(|&mut other| coalesced.stands_for_its_set(other as usize));
            nodes[index].partners.retain(|&mut (partner, _)| {
                number(partner).is_none_or(|other| coalesced.find(other) != index)
            });
        }
    }

    /// The tests of George and of Briggs.
    fn is_safe_to_merge(&self, kept: usize, merged: usize) -> bool {
        let (a, b) = (&self.nodes[kept], &self.nodes[merged]);
        let colours = (a.allowed() & b.allowed()).len();
        if a.is_carrier || b.is_carrier || a.was_saved != b.was_saved || colours == 0 {
            return false;
        }
        // A neighbour that is sure of a colour is no threat, and one that has been merged has no degree.
        let is_crowded =
            |&other: &usize| self.nodes[other].degree >= self.nodes[other].allowed().len().max(1);
        let is_added = |&other: &usize| !self.edges.contains(kept, other);
        let added = b.neighbours().filter(is_crowded).filter(is_added).take(colours).count();
        added == 0 && colours == a.allowed().len()
            || a.neighbours.len() <= MAX_COUNTED
                && added + a.neighbours().filter(is_crowded).count() < colours
    }

    fn merge(&mut self, kept: usize, merged: usize) {
        self.coalesced.join(kept, merged);
        let old = std::mem::take(&mut self.nodes[merged]);
        for other in old.neighbours() {
            if self.nodes[other].class.is_some() {
                self.nodes[other].degree -= 1;
                self.add_edge(kept, other);
            }
        }
        let node = &mut self.nodes[kept];
        (node.forbidden, node.clobbered) =
            (node.forbidden | old.forbidden, node.clobbered | old.clobbered);
        (node.reads, node.writes, node.calls) =
            (node.reads + old.reads, node.writes + old.writes, node.calls + old.calls);
        node.partners.extend(old.partners);
        node.definitions = Definitions::Various;
    }

    /// The node that a virtual register is part of.
    pub(super) fn node_of(&mut self, reg: Reg) -> Option<usize> {
        number(reg).map(|number| self.coalesced.find(number))
    }

    /// The physical register that `reg` is or has been given, or else `reg`.
    pub(super) fn colour_of(&mut self, reg: Reg) -> Reg {
        self.node_of(reg).and_then(|node| self.nodes[node].colour).unwrap_or(reg)
    }
}

/// The words that are not zero in the lower triangle of the adjacency matrix.
struct Edges(FxHashMap<u64, u64>);

impl Edges {
    /// The row and word as one key, and the bit.
    #[inline]
    fn locate(a: usize, b: usize) -> (u64, u64) {
        let (row, column) = (a.max(b) as u64, a.min(b) as u64);
        (row << 32 | column >> 6, 1 << (column % 64))
    }

    #[inline]
    fn contains(&self, a: usize, b: usize) -> bool {
        let (key, bit) = Edges::locate(a, b);
        self.0.get(&key).is_some_and(|word| word & bit != 0)
    }

    /// Returns whether the edge is new.
    #[inline]
    fn insert(&mut self, a: usize, b: usize) -> bool {
        let (key, bit) = Edges::locate(a, b);
        let word = self.0.entry(key).or_default();
        std::mem::replace(word, *word | bit) & bit == 0
    }
}

impl Definitions {
    fn and(self, other: Definitions) -> Definitions {
        if self == Definitions::None || self == other { other } else { Definitions::Various }
    }
}
