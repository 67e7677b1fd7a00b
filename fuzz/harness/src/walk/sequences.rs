//! Orders that are given one by one: drawing them, following them, and telling their prefixes apart.

use crate::graph::{Edge, Graph, Halt, NodeId, Watcher};
use crate::subject::PassId;

/// A random order is at least this long, however few the passes.
const SHORTEST: usize = 8;

/// Draws `count` long orders of `set`, with repeats, each holding the `required` passes.
///
/// One pass often removes what another needs, and in a long order of every pass it always would.
/// So half of the orders keep to a random part of the set.
pub fn random_orders(
    set: &[PassId],
    required: &[PassId],
    count: usize,
    seed: u64,
) -> Vec<Vec<PassId>> {
    let mut random = fastrand::Rng::with_seed(seed);
    let draw = |_| {
        let mut pool = set.to_vec();
        if random.bool() {
            random.shuffle(&mut pool);
            pool.truncate(random.usize(set.len().min(2)..=set.len()));
        }
        let shortest = pool.len().max(SHORTEST);
        let length = random.usize(shortest..=2 * shortest);
        let mut order: Vec<PassId> =
            (0..length).filter_map(|_| random.choice(&pool).copied()).collect();
        for pass in required {
            if !order.contains(pass) {
                order.insert(random.usize(0..=order.len()), *pass);
            }
        }
        order
    };
    (0..count).map(draw).collect()
}

/// How far some orders were followed.
pub(super) struct Followed {
    /// Every prefix up to this length was judged.
    pub reached: usize,
    pub halt: Option<Halt>,
}

/// Follows all the orders in step, each up to its first wrong edge.
pub(super) fn walk(
    orders: &[Vec<PassId>],
    graph: &mut Graph<'_>,
    start: NodeId,
    watcher: Watcher<'_>,
) -> Followed {
    let mut walkers: Vec<(usize, NodeId)> = (0..orders.len()).map(|at| (at, start)).collect();
    let mut step = 0;
    loop {
        walkers.retain(|&(at, _)| step < orders[at].len());
        if walkers.is_empty() {
            return Followed { reached: usize::MAX, halt: None };
        }
        let edges = walkers.iter().map(|&(at, node)| (node, orders[at][step])).collect();
        if let Err(halt) = graph.extend(edges, watcher) {
            return Followed { reached: step, halt: Some(halt) };
        }
        walkers.retain_mut(|(at, node)| {
            let Edge::To(next) = graph.edge(*node, orders[*at][step]) else { return false };
            *node = next;
            true
        });
        step += 1;
    }
}

/// Each order's index, with the length of its shortest prefix that no order before it has.
pub(super) fn distinct_prefixes(orders: &[Vec<PassId>]) -> impl Iterator<Item = (usize, usize)> {
    let mut sorted: Vec<usize> = (0..orders.len()).collect();
    sorted.sort_by_key(|&at| &orders[at]);
    let mut previous: Option<&Vec<PassId>> = None;
    sorted.into_iter().map(move |at| {
        let order = &orders[at];
        let shared = |other: &Vec<_>| order.iter().zip(other).take_while(|(a, b)| a == b).count();
        (at, previous.replace(order).map_or(0, |other| shared(other) + 1))
    })
}

/// The length of the longest prefix of `order` that permutes part of `set`, but at most `limit`.
pub(super) fn permuting(order: &[PassId], set: &[PassId], limit: usize) -> usize {
    let is_fresh = |&at: &usize| set.contains(&order[at]) && !order[..at].contains(&order[at]);
    (0..order.len().min(limit)).take_while(is_fresh).count()
}

/// The length of the shortest prefix of `order` that holds all of `required`.
pub(super) fn holding(order: &[PassId], required: &[PassId]) -> usize {
    let through = |pass| order.iter().position(|other| other == pass).unwrap_or(order.len()) + 1;
    required.iter().map(through).max().unwrap_or(0)
}
