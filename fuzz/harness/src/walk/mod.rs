//! Walks over one program's graph: which orders are checked, and how many they were.
//!
//! An order is broken if any prefix of it is wrong, so no walk goes past a wrong edge. Every walk
//! goes level by level, and one that is halted counts only the levels that it finished.

mod permutations;
mod sequences;

pub use permutations::{Depth, MAX_SET, count_permutations};
pub use sequences::random_orders;

use std::ops::RangeInclusive;

use self::sequences::Followed;
use crate::graph::{Edge, Graph, Halt, NodeId, Watcher};
use crate::scorecard::Study;
use crate::subject::PassId;

/// The orders to check on one program. Each starts with `prefix`.
#[derive(Clone, Default, Debug)]
pub struct Walk {
    /// Passes that run first.
    pub prefix: Vec<PassId>,
    /// The passes to combine, each once.
    pub set: Vec<PassId>,
    /// Passes of the set that an order must hold to count.
    pub required: Vec<PassId>,
    /// The orders of the set that are checked without being listed.
    pub exhaustive: Option<Exhaustive>,
    /// Orders that are checked with all their prefixes.
    pub listed: Vec<Vec<PassId>>,
    /// What to measure afterwards for the scorecard, if more than the graph shows by then.
    pub study: Option<Study>,
}

/// A family of orders too large to list.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Exhaustive {
    /// Every subset in every order.
    Permutations(Depth),
    /// Every sequence of any length.
    Closure,
}

/// A number of orders, and how many of them are broken.
#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
pub struct OrderCount {
    /// The empty order and the broken ones included.
    pub all: u128,
    /// Those with a wrong prefix.
    pub broken: u128,
}

impl std::ops::AddAssign for OrderCount {
    fn add_assign(&mut self, other: OrderCount) {
        self.all += other.all;
        self.broken += other.broken;
    }
}

/// What a walk covered.
#[derive(Clone, Default, PartialEq, Eq, Debug)]
pub struct Coverage {
    /// The orders judged. A closure has endlessly many, and counts none.
    pub orders: OrderCount,
    /// Every order up to this length was judged: of the exhaustive family, if there is one.
    pub depth: usize,
    /// Why the walk ended before its last order, if it did.
    pub halt: Option<Halt>,
}

impl Walk {
    /// Checks the orders on `graph`.
    pub fn run(&self, graph: &mut Graph<'_>, watcher: Watcher<'_>) -> Coverage {
        let start = match follow(graph, &self.prefix, watcher) {
            Ok(Some(start)) => start,
            Ok(None) => return self.all_broken(),
            Err(halt) => return Coverage { halt: Some(halt), ..Coverage::default() },
        };
        let mut coverage = graph.by_levels(&self.set, |graph| match self.exhaustive {
            Some(Exhaustive::Permutations(depth)) => {
                permutations::walk(self, depth, graph, start, watcher)
            }
            Some(Exhaustive::Closure) => closure(&self.set, graph, start, watcher),
            None => Coverage::default(),
        });
        if coverage.halt.is_none() {
            let Followed { reached, halt } = sequences::walk(&self.listed, graph, start, watcher);
            for (order, lengths) in self.listed_prefixes(coverage.depth, reached) {
                coverage.orders += end_prefixes(graph, start, order, lengths);
            }
            if halt.is_some() && self.exhaustive.is_none() {
                coverage.depth = reached;
            }
            coverage.halt = halt;
        }
        coverage
    }

    /// The coverage when the baseline or the prefix is wrong, and so every order is.
    pub fn all_broken(&self) -> Coverage {
        let (mut all, mut depth) = (0, 0);
        if let Some(Exhaustive::Permutations(wanted)) = self.exhaustive {
            depth = wanted.least(self.set.len(), self.required.len());
            all = count_permutations(self.set.len(), self.required.len(), depth);
        }
        all += self.listed_prefixes(depth, usize::MAX).flat_map(|it| it.1).count() as u128;
        Coverage { orders: OrderCount { all, broken: all }, depth, halt: None }
    }

    /// Each listed order with the lengths of its prefixes that count: those up to `reached` that no
    /// other has counted, nor a walk of permutations to `depth`.
    fn listed_prefixes(
        &self,
        depth: usize,
        reached: usize,
    ) -> impl Iterator<Item = (&[PassId], RangeInclusive<usize>)> {
        sequences::distinct_prefixes(&self.listed).map(move |(at, first_new)| {
            let order = &self.listed[at][..];
            let counted =
                self.exhaustive.map_or(0, |_| sequences::permuting(order, &self.set, depth) + 1);
            let shortest = first_new.max(counted).max(sequences::holding(order, &self.required));
            (order, shortest..=order.len().min(reached))
        })
    }
}

/// Counts the prefixes of `order` that have these `lengths`, and notes where the sound ones end.
fn end_prefixes(
    graph: &mut Graph<'_>,
    start: NodeId,
    order: &[PassId],
    lengths: RangeInclusive<usize>,
) -> OrderCount {
    let (mut count, mut node) = (OrderCount::default(), Some(start));
    for length in 0..=*lengths.end() {
        if lengths.contains(&length) {
            count += OrderCount { all: 1, broken: node.is_none().into() };
            node.into_iter().for_each(|node| graph.end_orders(node, 1));
        }
        node = node.and_then(|node| graph.target(node, *order.get(length)?));
    }
    count
}

/// The node after `order`, unless the order is broken.
fn follow(
    graph: &mut Graph<'_>,
    order: &[PassId],
    watcher: Watcher<'_>,
) -> Result<Option<NodeId>, Halt> {
    let mut node = NodeId::BASELINE;
    for &pass in order {
        graph.extend(vec![(node, pass)], watcher)?;
        let Edge::To(next) = graph.edge(node, pass) else { return Ok(None) };
        node = next;
    }
    Ok(Some(node))
}

/// Applies every pass to every program, until no new program appears.
fn closure(set: &[PassId], graph: &mut Graph<'_>, start: NodeId, watcher: Watcher<'_>) -> Coverage {
    let mut coverage = Coverage::default();
    let mut seen = std::collections::BTreeSet::from([start]);
    let mut frontier = vec![start];
    while !frontier.is_empty() {
        frontier.iter().for_each(|&node| graph.end_orders(node, 0));
        let edges: Vec<_> =
            frontier.iter().flat_map(|&node| set.iter().map(move |&pass| (node, pass))).collect();
        if let Err(halt) = graph.extend(edges.clone(), watcher) {
            coverage.halt = Some(halt);
            break;
        }
        coverage.depth += 1;
        frontier.clear();
        for (node, pass) in edges {
            if let Edge::To(next) = graph.edge(node, pass)
                && seen.insert(next)
            {
                frontier.push(next);
            }
        }
    }
    coverage
}
