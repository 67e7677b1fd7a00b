//! The one dataflow solver: recompute each block's fact from its neighbours' until none changes.

use cranelift_entity::{EntityRef, PrimaryMap};

use super::Cfg;
use crate::ir::BlockId;

/// Which way facts travel along edges.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Direction {
    Forward,
    Backward,
}

/// What the solver unwinds with when facts never settle. The pass driver catches it.
pub(crate) struct Diverged;

/// Counts the rounds of a fixed-point iteration, and ends one that cannot be monotone.
pub(crate) struct Rounds(usize);

impl Rounds {
    /// Enough for any monotone problem on this many blocks or values.
    pub(crate) fn for_size(size: usize) -> Rounds {
        Rounds(1000 + 16 * size)
    }

    pub(crate) fn spend(&mut self) {
        self.0 =
            self.0.checked_sub(1).unwrap_or_else(|| std::panic::resume_unwind(Box::new(Diverged)));
    }
}

/// Finds the fact on the far side of each reachable block; the others keep `initial`.
/// `compute` joins the facts of a block's neighbours and carries the result through the block.
pub(crate) fn solve<Fact: Clone + PartialEq>(
    cfg: &Cfg,
    direction: Direction,
    initial: Fact,
    mut compute: impl FnMut(BlockId, &PrimaryMap<BlockId, Fact>) -> Fact,
) -> PrimaryMap<BlockId, Fact> {
    let order = cfg.reverse_postorder();
    let mut facts: PrimaryMap<_, _> = vec![initial; cfg.block_count()].into();
    let mut stale = vec![true; cfg.block_count()];
    let mut stale_count = order.len();
    let mut rounds = Rounds::for_size(order.len());
    while stale_count > 0 {
        rounds.spend();
        for step in 0..order.len() {
            let (block, dependents) = match direction {
                Direction::Forward => (order[step], cfg.successors(order[step])),
                Direction::Backward => {
                    let block = order[order.len() - 1 - step];
                    (block, cfg.predecessors(block))
                }
            };
            if !std::mem::take(&mut stale[block.index()]) {
                continue;
            }
            stale_count -= 1;
            let fact = compute(block, &facts);
            if fact != facts[block] {
                facts[block] = fact;
                for dependent in dependents {
                    stale_count +=
                        usize::from(!std::mem::replace(&mut stale[dependent.index()], true));
                }
            }
        }
    }
    facts
}
