//! `layout`: rotates loops, then orders the blocks so that the busiest edges need no jump.

use cranelift_entity::{EntityRef, PrimaryMap};

use super::{Context, Parameter, Pass, Run};
use crate::analysis::{Cfg, Dominators, Frequencies, Loops};
use crate::ir::{BlockId, Function, Module, Terminator};

pub(super) static PASS: Pass = Pass {
    name: "layout",
    summary: "orders blocks to fall through, and rotates loops",
    parameters: &[COPY],
    rules: RULES,
    faults: FAULTS,
    run: Run::Function(run),
};

const COPY: Parameter = Parameter {
    name: "copy",
    summary: "the most instructions of a loop's test that rotation may copy",
    default: 24,
    max: 200,
};

rules! {
    ROTATE = Rewrite("rotate", "repeated a loop's test at its bottom");
    REORDER = Rewrite("reorder", "put the blocks in an order with fewer jumps");
    LARGE_TEST = Declined("large-test", "the loop's test is too long to copy");
}

faults! { "layout":
    ZERO_TRIP = ROTATE("zero-trip", "enters a rotated loop without its first test");
}

fn run(function: &mut Function, _: &Module, cx: &mut Context) {
    let analyse = |function: &Function| {
        let cfg = Cfg::new(function);
        let loops = Loops::new(&cfg, &Dominators::new(&cfg));
        (cfg, loops)
    };
    let (mut cfg, mut loops) = analyse(function);
    if rotate_loops(function, &loops, cx) {
        (cfg, loops) = analyse(function);
    }
    let edges = Edges::new(function, &cfg, &loops);
    let order = edges.chain(&cfg);
    let current: Vec<BlockId> = function.blocks.keys().collect();
    if edges.jumps_saved(&order) > edges.jumps_saved(&current) * 1.001 && cx.rewrite(REORDER) {
        edges.branch_to_likelier(function);
        function.reorder_blocks(&order);
    }
}

/// Replaces the jump back to a loop's test by a copy of the test. The original then runs once.
fn rotate_loops(function: &mut Function, loops: &Loops, cx: &mut Context) -> bool {
    let mut rotated = false;
    for (id, the_loop) in loops.iter() {
        let (header, &[latch]) = (the_loop.header, &the_loop.latches[..]) else { continue };
        let Terminator::Branch { taken, otherwise, .. } = function.blocks[header].terminator else {
            continue;
        };
        let exits = loops.contains(id, taken) != loops.contains(id, otherwise);
        if !exits || function.blocks[latch].terminator != Terminator::Jump(header) {
            continue;
        }
        if function.blocks[header].insts.len() >= cx.argument(&COPY) as usize {
            cx.decline(LARGE_TEST);
        } else if cx.rewrite(ROTATE) {
            let test = function.blocks[header].clone();
            function.blocks[latch].append(test);
            if cx.fault(ZERO_TRIP) {
                let body = if loops.contains(id, taken) { taken } else { otherwise };
                function.blocks[header].terminator = Terminator::Jump(body);
            }
            rotated = true;
        }
    }
    rotated
}

#[derive(Clone, Copy)]
struct Edge {
    from: BlockId,
    to: BlockId,
    frequency: f32,
    /// The jumps that are saved if `to` follows `from`.
    gain: f32,
}

/// The edges that can fall through, best first.
struct Edges(Vec<Edge>);

impl Edges {
    fn new(function: &Function, cfg: &Cfg, loops: &Loops) -> Edges {
        let frequencies = Frequencies::new(cfg, loops);
        let mut edges = Vec::with_capacity(2 * function.blocks.len());
        for (from, block) in function.blocks.iter().filter(|&(id, _)| cfg.is_reachable(id)) {
            let frequency = |to| frequencies.of_edge(loops, from, to);
            let mut add = |to, gain| edges.push(Edge { from, to, frequency: frequency(to), gain });
            match block.terminator {
                Terminator::Jump(to) | Terminator::Switch { default: to, .. } => {
                    add(to, frequency(to))
                }
                // With neither block next, only the less likely edge takes a jump.
                Terminator::Branch { taken, otherwise, .. } => {
                    let gain = frequency(taken).min(frequency(otherwise));
                    add(otherwise, gain);
                    add(taken, gain);
                }
                _ => {}
            }
        }
        let is_forward = |edge: &Edge| cfg.rank(edge.to) > cfg.rank(edge.from);
        edges.sort_by(|a, b| {
            b.gain
                .total_cmp(&a.gain)
                .then(is_forward(b).cmp(&is_forward(a)))
                .then(b.frequency.total_cmp(&a.frequency))
        });
        Edges(edges)
    }

    /// Joins blocks into chains along the best edges (Pettis and Hansen), and lists the chains.
    fn chain(&self, cfg: &Cfg) -> Vec<BlockId> {
        let blocks = || (0..cfg.block_count()).map(BlockId::new);
        let mut next = vec![None; cfg.block_count()];
        let mut is_head = vec![true; cfg.block_count()];
        // For the first and the last block of each chain, the block at its other end.
        let mut other_end: PrimaryMap<BlockId, BlockId> = blocks().collect();
        for &Edge { from, to, .. } in &self.0 {
            if next[from.index()].is_none() && is_head[to.index()] && other_end[from] != to {
                (next[from.index()], is_head[to.index()]) = (Some(to), false);
                let (head, tail) = (other_end[from], other_end[to]);
                (other_end[head], other_end[tail]) = (tail, head);
            }
        }
        let heads = blocks().filter(|head| is_head[head.index()]);
        heads
            .flat_map(|head| std::iter::successors(Some(head), |block| next[block.index()]))
            .collect()
    }

    fn jumps_saved(&self, order: &[BlockId]) -> f32 {
        let mut next = vec![None; order.len()];
        order.windows(2).for_each(|pair| next[pair[0].index()] = Some(pair[1]));
        self.0
            .iter()
            .filter(|edge| next[edge.from.index()] == Some(edge.to))
            .map(|edge| edge.gain)
            .sum()
    }

    /// Where neither successor is next, finalize branches to `taken` and jumps to the other.
    fn branch_to_likelier(&self, function: &mut Function) {
        for edge in self.0.iter().filter(|edge| edge.frequency > edge.gain) {
            let terminator = &mut function.blocks[edge.from].terminator;
            if matches!(*terminator, Terminator::Branch { otherwise, .. } if otherwise == edge.to) {
                terminator.negate();
            }
        }
    }
}
