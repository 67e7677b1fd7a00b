//! The blocks that a sparse forward analysis has yet to visit.
//!
//! Each round goes through them in reverse postorder, and costs only the blocks that it visits. A
//! function with many loops in a row needs a round for each.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::dataflow::Rounds;
use super::{Cfg, Value};
use crate::ir::BlockId;

/// A round, and a position in reverse postorder.
type Turn = (u32, u32);

pub(crate) struct Agenda<'a> {
    cfg: &'a Cfg,
    turns: BinaryHeap<Reverse<Turn>>,
    is_pending: Vec<bool>,
    now: Turn,
    rounds: Rounds,
    watchers: FxHashMap<Value, SmallVec<[BlockId; 4]>>,
}

impl<'a> Agenda<'a> {
    /// Starts with the entry.
    pub(crate) fn new(cfg: &'a Cfg, value_count: usize) -> Agenda<'a> {
        Agenda {
            cfg,
            turns: BinaryHeap::from([Reverse((0, 0))]),
            is_pending: vec![false; cfg.block_count()],
            now: (0, 0),
            rounds: Rounds::for_size(value_count + cfg.block_count()),
            watchers: FxHashMap::default(),
        }
    }

    pub(crate) fn next(&mut self) -> Option<BlockId> {
        let Reverse(turn @ (round, rank)) = self.turns.pop()?;
        if round != std::mem::replace(&mut self.now, turn).0 {
            self.rounds.spend();
        }
        let block = self.cfg.reverse_postorder()[rank as usize];
        self.is_pending[block.index()] = false;
        Some(block)
    }

    pub(crate) fn add(&mut self, block: BlockId) {
        if let Some(rank) = self.cfg.rank(block)
            && !std::mem::replace(&mut self.is_pending[block.index()], true)
        {
            let (round, passed) = self.now;
            self.turns.push(Reverse((if rank > passed { round } else { round + 1 }, rank)));
        }
    }

    /// Notes that `block` has to be visited again when `value` next changes.
    pub(crate) fn watch(&mut self, value: Value, block: BlockId) {
        self.watchers.entry(value).or_default().push(block);
    }

    pub(crate) fn changed(&mut self, value: Value) {
        self.watchers.remove(&value).into_iter().flatten().for_each(|block| self.add(block));
    }
}
