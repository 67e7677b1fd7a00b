//! Chooses a colour for each node: optimistically, and by what saves the most moves.

use super::graph::Graph;
use crate::ir::{Function, Reg, RegSet};

/// Colours what it can, and returns the other nodes. The first use of a callee-saved register
/// costs `save_and_restore`.
pub(super) fn select(graph: &mut Graph, function: &Function, save_and_restore: f32) -> Vec<usize> {
    let mut paid_for = function.clobbers | function.mentioned();
    let mut uncoloured = Vec::new();
    for index in simplify(graph).into_iter().rev() {
        let node = &graph.nodes[index];
        let mut free = node
            .neighbours
            .iter()
            .filter_map(|&other| graph.nodes[other].colour)
            .fold(node.allowed(), |free, taken| free - taken);
        if !(free & paid_for).is_empty() || node.eviction_cost() < save_and_restore {
            free = free & paid_for;
        }
        graph.nodes[index].colour = best_colour(graph, index, free, function.clobbers);
        match graph.nodes[index].colour {
            Some(colour) => paid_for |= colour,
            None => uncoloured.push(index),
        }
    }
    uncoloured
}

/// Removes nodes one by one: those sure of a colour if there are any, else the cheapest to evict.
/// Colouring goes the other way, so among equals the costliest choose first.
fn simplify(graph: &Graph) -> Vec<usize> {
    let nodes = &graph.nodes;
    let mut degrees: Vec<usize> = nodes.iter().map(|node| node.neighbours.len()).collect();
    let colours: Vec<usize> = nodes.iter().map(|node| node.allowed().len()).collect();
    let priority =
        |&index: &usize| nodes[index].eviction_cost() / (nodes[index].neighbours.len() + 1) as f32;
    let mut by_cost: Vec<usize> =
        (0..nodes.len()).filter(|&index| nodes[index].class.is_some()).collect();
    by_cost.sort_by(|a, b| priority(a).total_cmp(&priority(b)));

    let mut is_removed = vec![false; nodes.len()];
    let mut order = Vec::with_capacity(by_cost.len());
    let mut sure: std::collections::VecDeque<usize> =
        by_cost.iter().copied().filter(|&index| degrees[index] < colours[index]).collect();
    let mut cheapest = by_cost.into_iter();
    while let Some(index) = sure.pop_front().or_else(|| cheapest.next()) {
        if !std::mem::replace(&mut is_removed[index], true) {
            order.push(index);
            for &other in &nodes[index].neighbours {
                degrees[other] -= 1;
                if degrees[other] + 1 == colours[other] {
                    sure.push_back(other);
                }
            }
        }
    }
    order
}

fn best_colour(graph: &mut Graph, index: usize, free: RegSet, clobbers: RegSet) -> Option<Reg> {
    let mut gains = [0.0f32; 64];
    let mut add =
        |reg: Reg, gain: f32| gains.get_mut(reg.index()).into_iter().for_each(|sum| *sum += gain);
    for (partner, weight) in graph.nodes[index].partners.clone() {
        add(graph.colour_of(partner), weight);
    }
    // Leave alone what the neighbours still to come would like, and the registers that cost a save.
    for &other in
        graph.nodes[index].neighbours.iter().filter(|&&other| graph.nodes[other].colour.is_none())
    {
        let other = &graph.nodes[other];
        other
            .partners
            .iter()
            .filter(|(partner, _)| other.allowed().contains(*partner))
            .for_each(|&(partner, weight)| add(partner, -weight / 2.0));
    }
    let score = |reg: Reg| gains[reg.index()] - if clobbers.contains(reg) { 0.0 } else { 1e-4 };
    free.iter().reduce(|best, reg| if score(reg) > score(best) { reg } else { best })
}
