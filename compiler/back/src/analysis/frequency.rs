//! A guess, from the shape of the flow graph, at how often each block runs for one call.

use cranelift_entity::PrimaryMap;

use super::{Cfg, Loops};
use crate::ir::BlockId;

/// How many times a loop is taken to go round.
const TRIPS: f32 = 8.0;

pub(crate) struct Frequencies {
    blocks: PrimaryMap<BlockId, f32>,
    /// The sum of the odds of each block's edges.
    total_odds: PrimaryMap<BlockId, f32>,
}

/// An edge that leaves a loop is taken once for all its trips.
fn odds(loops: &Loops, from: BlockId, to: BlockId) -> f32 {
    let leaves = loops.around(from).next().is_some_and(|inner| !loops.contains(inner, to));
    if leaves { 1.0 } else { TRIPS - 1.0 }
}

impl Frequencies {
    pub(crate) fn new(cfg: &Cfg, loops: &Loops) -> Frequencies {
        let zeros = || vec![0.0; cfg.block_count()].into();
        let mut guess = Frequencies { blocks: zeros(), total_odds: zeros() };
        for &block in cfg.reverse_postorder() {
            let earlier =
                cfg.predecessors(block).iter().filter(|&&from| cfg.rank(from) < cfg.rank(block));
            let inflow: f32 = earlier.map(|&from| guess.of_edge(loops, from, block)).sum();
            let heads_loop = loops.around(block).next().is_some_and(|id| loops[id].header == block);
            // Loops with many exits would otherwise multiply or starve all that follows them.
            let ceiling = TRIPS.powi(loops.depth(block).min(10) as i32);
            let frequency = if heads_loop { inflow * TRIPS } else { inflow };
            guess.blocks[block] = if block == BlockId::ENTRY {
                1.0
            } else {
                frequency.clamp(ceiling / 256.0, ceiling)
            };
            guess.total_odds[block] =
                cfg.successors(block).iter().map(|&to| odds(loops, block, to)).sum();
        }
        guess
    }

    /// Zero for an unreachable block.
    pub(crate) fn of(&self, block: BlockId) -> f32 {
        self.blocks[block]
    }

    /// How often control goes from one reachable block to a successor.
    pub(crate) fn of_edge(&self, loops: &Loops, from: BlockId, to: BlockId) -> f32 {
        self.blocks[from] * odds(loops, from, to) / self.total_odds[from]
    }
}
