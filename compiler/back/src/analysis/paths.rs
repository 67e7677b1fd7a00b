//! Asks whether anything on the way from one instruction to a later one changes memory.

use cranelift_entity::{PrimaryMap, SecondaryMap};
use smallvec::SmallVec;

use super::Cfg;
use crate::ir::{BlockId, Function, Inst, Kind, Point};

/// How many blocks, stores and calls one question may look at. Past that the answer is "maybe",
/// which keeps large functions linear.
const BUDGET: usize = 250;

pub(crate) struct Paths {
    /// The positions of each block's stores and calls.
    writers: PrimaryMap<BlockId, SmallVec<[u32; 6]>>,
    last_visit: SecondaryMap<BlockId, u32>,
    question: u32,
    pending: Vec<BlockId>,
}

impl Paths {
    pub(crate) fn new(function: &Function) -> Paths {
        let writers = function.blocks.values().map(|block| {
            let writes = |inst: &Inst| matches!(inst.kind, Kind::Store { .. } | Kind::Call(_));
            (0..)
                .zip(&block.insts)
                .filter(|(_, inst)| writes(inst))
                .map(|(index, _)| index)
                .collect()
        });
        Paths {
            writers: writers.collect(),
            last_visit: SecondaryMap::with_capacity(function.blocks.len()),
            question: 0,
            pending: Vec::new(),
        }
    }

    /// Whether no store or call `interferes` on any path from `start`, inclusive, to `end`, which
    /// `start` dominates.
    pub(crate) fn are_clear(
        &mut self,
        cfg: &Cfg,
        start: Point,
        end: Point,
        interferes: impl Fn(Point) -> bool,
    ) -> bool {
        let mut budget = BUDGET;
        let mut is_clear = |block: BlockId, until: usize| {
            let writers = &self.writers[block];
            let first = if block == start.block {
                writers.partition_point(|&index| (index as usize) < start.index)
            } else {
                0
            };
            let between = &writers
                [first..writers.partition_point(|&index| (index as usize) < until).max(first)];
            budget = budget.saturating_sub(between.len() + 1);
            budget > 0
                && !between
                    .iter()
                    .rev()
                    .any(|&index| interferes(Point { block, index: index as usize }))
        };
        self.question += 1;
        self.pending.clear();
        let (mut block, mut until) = (end.block, end.index);
        while is_clear(block, until) {
            if block != start.block {
                let unseen = |from: &&BlockId| {
                    std::mem::replace(&mut self.last_visit[**from], self.question) != self.question
                };
                self.pending.extend(cfg.predecessors(block).iter().filter(unseen));
            }
            let Some(next) = self.pending.pop() else { return true };
            (block, until) = (next, usize::MAX);
        }
        false
    }
}
