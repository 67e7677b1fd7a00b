//! Every subset of the passes in every order, counted and never listed.
//!
//! Two orders that reach the same program with the same set of passes have the same futures. So
//! level k of the walk holds, for each such pair, the number of orders of length k that reach it.
//! The next level is gathered by target program, which needs no shared table. An order that takes
//! a wrong edge leaves the walk, and its extensions are counted by formula.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::{Coverage, OrderCount, Walk};
use crate::graph::{Edge, Graph, Halt, NodeId, Watcher};
use crate::subject::PassId;

/// The most passes that can be permuted.
pub const MAX_SET: usize = Passes::BITS as usize;

/// The most bundles that may be gathered into one level. Many passes that all leave a program
/// alone would fill the memory with sets, though its graph stays small.
const MAX_BUNDLES: usize = 1 << 26;

/// What a quick walk may spend on one level, in the rough nanoseconds of [`Level::work`].
const QUICK_WORK: u64 = 2_000_000_000;

/// How many passes an order may have.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Depth {
    /// At most this many.
    UpTo(usize),
    /// As many as is quick on this program. It is judged by counts, never by the clock.
    Quick,
}

impl Depth {
    /// The depth that is reached whatever it costs.
    pub(super) fn least(self, set: usize, required: usize) -> usize {
        match self {
            Depth::UpTo(depth) => depth.min(set),
            Depth::Quick => required.max(1).min(set),
        }
    }

    fn most(self, set: usize, required: usize) -> usize {
        if self == Depth::Quick { set } else { self.least(set, required) }
    }
}

/// The number of orders of at most `depth` out of `set` passes that hold `required` given ones.
/// It saturates.
pub fn count_permutations(set: usize, required: usize, depth: usize) -> u128 {
    let falling = |from: usize, factors: usize| {
        (0..factors).fold(1u128, |product, i| product.saturating_mul((from - i) as u128))
    };
    // Place the required passes, then fill the other places.
    let of_length = |k| falling(k, required).saturating_mul(falling(set - required, k - required));
    (required..=depth.min(set)).map(of_length).fold(0, u128::saturating_add)
}

/// A subset of [`Walk::set`], a bit for each position.
type Passes = u128;

fn positions(mut passes: Passes) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let position = passes.trailing_zeros() as usize;
        passes &= passes.checked_sub(1)?;
        Some(position)
    })
}

/// The orders that reach one program with one set of passes.
#[derive(Clone, Copy)]
struct Bundle {
    used: Passes,
    orders: u64,
}

/// The bundles at one program, sorted by their sets.
struct Stop {
    node: NodeId,
    bundles: Vec<Bundle>,
}

/// One pass out of a stop.
#[derive(Clone, Copy)]
struct Move {
    stop: u32,
    position: u32,
}

/// The sound orders of one length.
struct Level<'a> {
    walk: &'a Walk,
    required: Passes,
    length: usize,
    /// How many more passes the orders may take.
    room: usize,
    stops: Vec<Stop>,
}

/// Orders whose last pass went wrong, alike in how they can be extended.
struct Breakage {
    length: usize,
    missing: usize,
    orders: u64,
}

pub(super) fn walk(
    walk: &Walk,
    depth: Depth,
    graph: &mut Graph<'_>,
    start: NodeId,
    watcher: Watcher<'_>,
) -> Coverage {
    let (set, required) = (walk.set.len(), walk.required.len());
    let mut level = Level::first(walk, start, depth.most(set, required));
    let mut coverage = Coverage::default();
    let mut sound = 0;
    let mut end = |graph: &mut Graph<'_>, node, orders| {
        graph.end_orders(node, orders);
        sound += orders;
    };
    if required == 0 {
        end(graph, start, 1);
    }
    let mut breakages = Vec::new();
    while coverage.depth < depth.most(set, required) {
        let moves = level.moves();
        if coverage.depth >= depth.least(set, required) && level.work(graph, &moves) > QUICK_WORK {
            break;
        }
        let edges = moves.iter().map(|&step| level.edge_of(step)).collect();
        if let Err(halt) = graph.extend(edges, watcher) {
            coverage.halt = Some(halt);
            break;
        }
        coverage.depth += 1;
        breakages.extend(level.breakages(graph, &moves));
        for (node, orders) in level.ends_after(graph, &moves) {
            end(graph, node, orders.into());
        }
        if level.room > 1 {
            let Some(next) = level.next(graph, &moves) else {
                coverage.halt = (depth != Depth::Quick).then_some(Halt::TooManySets);
                break;
            };
            level = next;
        }
    }
    let with_extensions = |Breakage { length, missing, orders }| {
        u128::from(orders) * count_permutations(set - length, missing, coverage.depth - length)
    };
    let broken = breakages.into_iter().map(with_extensions).sum();
    coverage.orders = OrderCount { all: sound + broken, broken };
    coverage
}

impl<'a> Level<'a> {
    fn first(walk: &'a Walk, start: NodeId, room: usize) -> Level<'a> {
        let required = (0..walk.set.len()).filter(|&at| walk.required.contains(&walk.set[at]));
        let empty_order = Stop { node: start, bundles: vec![Bundle { used: 0, orders: 1 }] };
        Level {
            walk,
            required: required.map(|at| 1 << at).sum(),
            length: 0,
            room,
            stops: vec![empty_order],
        }
    }

    /// Where the sound orders end that are one pass longer than these and hold every required pass.
    fn ends_after(&self, graph: &Graph<'_>, moves: &[Move]) -> Vec<(NodeId, u64)> {
        let end = |&step: &Move| {
            let Edge::To(node) = self.target(graph, step) else { return None };
            let wanted = self.taking(step).filter(|bundle| self.required & !bundle.used == 0);
            let orders = wanted.map(|bundle| bundle.orders).sum();
            (orders > 0).then_some((node, orders))
        };
        moves.par_iter().filter_map(end).collect()
    }

    /// The passes that may follow `used` and still leave room for the required ones.
    fn choices(&self, used: Passes) -> Passes {
        let missing = self.required & !used;
        if missing.count_ones() as usize >= self.room {
            missing
        } else {
            !used & (Passes::MAX >> (MAX_SET - self.walk.set.len()))
        }
    }

    fn moves(&self) -> Vec<Move> {
        let out_of = |(at, stop): (usize, &Stop)| {
            let choices = stop.bundles.iter().fold(0, |all, b| all | self.choices(b.used));
            positions(choices).map(move |p| Move { stop: at as u32, position: p as u32 })
        };
        self.stops.par_iter().enumerate().flat_map_iter(out_of).collect()
    }

    fn edge_of(&self, step: Move) -> (NodeId, PassId) {
        (self.stops[step.stop as usize].node, self.walk.set[step.position as usize])
    }

    fn target(&self, graph: &Graph<'_>, step: Move) -> Edge {
        let (node, pass) = self.edge_of(step);
        graph.edge(node, pass)
    }

    /// The bundles that take `step`, as they are after it.
    fn taking(&self, step: Move) -> impl Iterator<Item = Bundle> {
        let pass = 1 << step.position;
        let bundles = self.stops[step.stop as usize].bundles.iter();
        let allowed = bundles.filter(move |bundle| self.choices(bundle.used) & pass != 0);
        allowed.map(move |bundle| Bundle { used: bundle.used | pass, orders: bundle.orders })
    }

    /// An estimate of what making `moves` would cost.
    fn work(&self, graph: &Graph<'_>, moves: &[Move]) -> u64 {
        let of_move = |&step: &Move| {
            let stop = &self.stops[step.stop as usize];
            let is_new = self.target(graph, step) == Edge::Unknown;
            let judging = if is_new { graph.effort(stop.node) } else { 0 };
            judging + stop.bundles.len() as u64 * 200
        };
        moves.iter().map(of_move).fold(0, u64::saturating_add)
    }

    fn breakages(&self, graph: &Graph<'_>, moves: &[Move]) -> Vec<Breakage> {
        let length = self.length + 1;
        let mut by_missing = BTreeMap::new();
        let wrong = moves.iter().filter(|&&step| self.target(graph, step) == Edge::Wrong);
        for bundle in wrong.flat_map(|&step| self.taking(step)) {
            let missing = (self.required & !bundle.used).count_ones() as usize;
            *by_missing.entry(missing).or_insert(0) += bundle.orders;
        }
        by_missing
            .into_iter()
            .map(|(missing, orders)| Breakage { length, missing, orders })
            .collect()
    }

    /// The level after this one, unless it might not fit in memory.
    fn next(&self, graph: &Graph<'_>, moves: &[Move]) -> Option<Level<'a>> {
        let bundles: usize = self.stops.iter().map(|stop| stop.bundles.len()).sum();
        if bundles * (self.walk.set.len() - self.length) > MAX_BUNDLES {
            return None;
        }
        let arrival = |&step: &Move| match self.target(graph, step) {
            Edge::To(node) => Some((node, step)),
            Edge::Wrong | Edge::Unknown => None,
        };
        let mut arrivals: Vec<(NodeId, Move)> = moves.par_iter().filter_map(arrival).collect();
        arrivals.par_sort_unstable_by_key(|&(node, _)| node);
        let stops = arrivals.par_chunk_by(|a, b| a.0 == b.0).map(|into| self.gather(into));
        Some(Level {
            length: self.length + 1,
            room: self.room - 1,
            stops: stops.collect(),
            ..*self
        })
    }

    /// The stop at the program where all of `arrivals` end.
    fn gather(&self, arrivals: &[(NodeId, Move)]) -> Stop {
        let mut bundles: Vec<Bundle> =
            arrivals.iter().flat_map(|&(_, step)| self.taking(step)).collect();
        // Each move's bundles are in order already, and this sort merges such runs.
        bundles.sort_by_key(|bundle| bundle.used);
        let merge = |same: &[Bundle]| Bundle {
            used: same[0].used,
            orders: same.iter().map(|bundle| bundle.orders).sum(),
        };
        let merged = bundles.chunk_by(|a, b| a.used == b.used).map(merge);
        Stop { node: arrivals[0].0, bundles: merged.collect() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn permutations_are_counted() {
        assert_eq!(count_permutations(8, 0, 8), 109_601);
        assert_eq!(count_permutations(10, 0, 10), 9_864_101);
        assert_eq!(count_permutations(12, 0, 12), 1_302_061_345);
        // a; ab, ac, ba, ca.
        assert_eq!(count_permutations(3, 1, 2), 5);
        assert_eq!(count_permutations(3, 2, 1), 0);
        assert_eq!(count_permutations(128, 0, 128), u128::MAX);
    }
}
