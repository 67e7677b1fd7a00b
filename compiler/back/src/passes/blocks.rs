//! Changes to the flow graph that several passes make.

use cranelift_entity::EntityRef;

use crate::analysis::{Cfg, Dominators, Loop, Loops};
use crate::ir::{Block, BlockId, Function, Terminator};

/// No pass copies code into a function that is larger than this, so repeating passes ends.
pub(super) const MAX_GROWN_SIZE: usize = 4000;

/// New blocks, which stay at the end of the function until they are put in their places together.
#[derive(Default)]
pub(super) struct NewBlocks {
    /// For each, the old block that it is to follow.
    anchors: Vec<BlockId>,
    /// For each, its rank among those that follow the same block.
    ranks: Vec<isize>,
}

impl NewBlocks {
    pub(super) fn add_after(
        &mut self,
        function: &mut Function,
        anchor: BlockId,
        block: Block,
    ) -> BlockId {
        self.anchors.push(anchor);
        self.ranks.push(1);
        function.blocks.push(block)
    }

    /// Adds a run of blocks that come before those added to `anchor` so far.
    pub(super) fn add_directly_after(
        &mut self,
        function: &mut Function,
        anchor: BlockId,
        blocks: impl Iterator<Item = Block>,
    ) {
        let first = self.ranks.len();
        blocks.for_each(|block| _ = self.add_after(function, anchor, block));
        self.ranks[first..].fill(-(first as isize));
    }

    /// Puts a new, empty block on the edges from one block to another.
    pub(super) fn split_edge(
        &mut self,
        function: &mut Function,
        from: BlockId,
        to: BlockId,
    ) -> BlockId {
        let between = self.add_after(function, from, Block::new(Vec::new(), Terminator::Jump(to)));
        function.blocks[from].terminator.retarget(to, between);
        between
    }

    /// Renumbers the blocks.
    pub(super) fn place(self, function: &mut Function) {
        if self.anchors.is_empty() {
            return;
        }
        let old_count = function.blocks.len() - self.anchors.len();
        let mut order: Vec<BlockId> = function.blocks.keys().collect();
        order.sort_by_key(|&block| match block.index().checked_sub(old_count) {
            Some(new) => (self.anchors[new], self.ranks[new]),
            None => (block, isize::MIN),
        });
        function.reorder_blocks(&order);
    }
}

/// The block that runs once just before a loop, and leads nowhere else.
pub(super) fn preheader(function: &Function, cfg: &Cfg, the_loop: &Loop) -> Option<BlockId> {
    let mut entries =
        cfg.predecessors(the_loop.header).iter().filter(|from| !the_loop.latches.contains(from));
    let (&only, None) = (entries.next()?, entries.next()) else { return None };
    matches!(function.blocks[only].terminator, Terminator::Jump(_)).then_some(only)
}

/// Gives every loop a preheader. Returns whether there is any loop.
pub(super) fn add_preheaders(function: &mut Function) -> bool {
    let cfg = Cfg::new(function);
    if !cfg.has_cycle() {
        return false;
    }
    let loops = Loops::new(&cfg, &Dominators::new(&cfg));
    let mut new = NewBlocks::default();
    for (_, the_loop @ &Loop { header, .. }) in loops.iter() {
        if preheader(function, &cfg, the_loop).is_none() {
            let empty = Block::new(Vec::new(), Terminator::Jump(header));
            let added = new.add_after(function, BlockId::new(header.index() - 1), empty);
            for &from in
                cfg.predecessors(header).iter().filter(|from| !the_loop.latches.contains(from))
            {
                function.blocks[from].terminator.retarget(header, added);
            }
        }
    }
    new.place(function);
    loops.iter().next().is_some()
}

/// Drops the blocks that the entry does not lead to.
pub(super) fn remove_unreachable(function: &mut Function) {
    let cfg = Cfg::new(function);
    if cfg.reverse_postorder().len() < function.blocks.len() {
        let reachable: Vec<BlockId> =
            function.blocks.keys().filter(|&block| cfg.is_reachable(block)).collect();
        function.reorder_blocks(&reachable);
    }
}
