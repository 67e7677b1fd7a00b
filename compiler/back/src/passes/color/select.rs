//! Chooses a colour for each node: optimistically, and by what saves the most moves.

use super::graph::{Graph, Node};
use crate::ir::{Function, Reg, RegSet};

/// Colours what it can, and returns the other nodes. The first use of a callee-saved register
/// costs `save_and_restore`.
pub(super) fn select(graph: &mut Graph, function: &Function, save_and_restore: f32) -> Vec<usize> {
    let mut paid_for = function.clobbers | function.mentioned();
    let mut uncoloured = Vec::new();
    // The nodes are large, and these two are asked of every neighbour.
    let mut colours = vec![RegSet::EMPTY; graph.nodes.len()];
    let wishes: Vec<RegSet> = graph.nodes.iter().map(wishes_of).collect();
    for index in simplify(graph).into_iter().rev() {
        let node = &graph.nodes[index];
        let mut free = node.neighbours().fold(node.allowed(), |free, other| free - colours[other]);
        if !(free & paid_for).is_empty() || node.eviction_cost() < save_and_restore {
            free = free & paid_for;
        }
        let rivals =
            |other: &usize| colours[*other].is_empty() && !(wishes[*other] & free).is_empty();
        graph.nodes[index].colour = best_colour(graph, index, free, function.clobbers, rivals);
        match graph.nodes[index].colour {
            Some(colour) => (paid_for, colours[index]) = (paid_for | colour, colour.into()),
            None => uncoloured.push(index),
        }
    }
    uncoloured
}

/// Removes nodes one by one: those sure of a colour if there are any, else the cheapest to evict.
/// Colouring goes the other way, so among equals the costliest choose first.
fn simplify(graph: &Graph) -> Vec<usize> {
    let nodes = &graph.nodes;
    let mut degrees: Vec<usize> = nodes.iter().map(|node| node.neighbours().len()).collect();
    let colours: Vec<usize> = nodes.iter().map(|node| node.allowed().len()).collect();
    let mentioned = nodes.iter().enumerate().filter(|(_, node)| node.class.is_some());
    let mut by_cost: Vec<(f32, usize)> = mentioned
        .map(|(index, node)| (node.eviction_cost() / (degrees[index] + 1) as f32, index))
        .collect();
    by_cost.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut cheapest = by_cost.iter().map(|&(_, index)| index);

    let mut is_removed = vec![false; nodes.len()];
    let mut order = Vec::with_capacity(by_cost.len());
    let mut sure: std::collections::VecDeque<usize> =
        cheapest.clone().filter(|&index| degrees[index] < colours[index]).collect();
    while let Some(index) = sure.pop_front().or_else(|| cheapest.next()) {
        if !std::mem::replace(&mut is_removed[index], true) {
            order.push(index);
            for other in nodes[index].neighbours() {
                degrees[other] -= 1;
                if degrees[other] + 1 == colours[other] {
                    sure.push_back(other);
                }
            }
        }
    }
    order
}

/// The physical registers that a node is moved to or from, and could have.
fn wishes_of(node: &Node) -> RegSet {
    node.partners.iter().map(|&(partner, _)| partner).collect::<RegSet>() & node.allowed()
}

/// `is_rival` says whether a neighbour is still to be coloured, and would like a free register.
fn best_colour(
    graph: &mut Graph,
    index: usize,
    free: RegSet,
    clobbers: RegSet,
    is_rival: impl Fn(&usize) -> bool,
) -> Option<Reg> {
    let (mut gains, mut weighed) = ([0.0f32; 64], RegSet::EMPTY);
    let mut add = |reg: Reg, gain: f32| {
        if free.contains(reg) {
            gains[reg.index()] += gain;
            weighed |= reg;
        }
    };
    for at in 0..graph.nodes[index].partners.len() {
        let (partner, weight) = graph.nodes[index].partners[at];
        add(graph.colour_of(partner), weight);
    }
    // Leave alone what the neighbours still to come would like, and the registers that cost a save.
    for rival in graph.nodes[index].neighbours().filter(is_rival).map(|at| &graph.nodes[at]) {
        let liked = rival.partners.iter().filter(|(partner, _)| rival.allowed().contains(*partner));
        liked.for_each(|&(partner, weight)| add(partner, -weight / 2.0));
    }
    let score = |reg: Reg| gains[reg.index()] - if clobbers.contains(reg) { 0.0 } else { 1e-4 };
    // Of the registers that gain nothing, only the first of each kind can be the best.
    let others = [(free - weighed) & clobbers, free - weighed - clobbers];
    let candidates = weighed | others.into_iter().filter_map(RegSet::first).collect::<RegSet>();
    candidates.iter().reduce(|best, reg| if score(reg) > score(best) { reg } else { best })
}
