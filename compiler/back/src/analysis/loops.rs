//! Natural loops and their nesting. A cycle with two entries is no loop here.

use std::ops::Range;

use cranelift_entity::{PrimaryMap, entity_impl};
use smallvec::SmallVec;

use super::{Cfg, Dominators};
use crate::ir::BlockId;

/// Names a loop. Inner loops have lower numbers than the loops around them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LoopId(u32);
entity_impl!(LoopId, "loop");

/// A header and the blocks that it dominates and that lead back to it.
pub struct Loop {
    /// The only block entered from outside.
    pub header: BlockId,
    /// The blocks inside with an edge to the header.
    pub latches: SmallVec<[BlockId; 2]>,
    /// In reverse postorder, with those of inner loops.
    pub blocks: Vec<BlockId>,
    /// The loop directly around this one.
    pub parent: Option<LoopId>,
    /// One for an outermost loop.
    pub depth: u32,
    /// Its position in a preorder of the loops, and those of the loops inside it.
    span: Range<u32>,
}

/// The loops of a function.
pub struct Loops {
    loops: PrimaryMap<LoopId, Loop>,
    innermost: PrimaryMap<BlockId, Option<LoopId>>,
}

impl Loops {
    /// Finds the loops, inner ones first.
    pub fn new(cfg: &Cfg, dominators: &Dominators) -> Loops {
        let mut found =
            Loops { loops: PrimaryMap::new(), innermost: vec![None; cfg.block_count()].into() };
        for &header in cfg.reverse_postorder().iter().rev() {
            let closes = |block: &BlockId| dominators.dominates(header, *block);
            let latches: SmallVec<_> =
                cfg.predecessors(header).iter().copied().filter(closes).collect();
            if !latches.is_empty() {
                found.add(
                    cfg,
                    Loop {
                        header,
                        latches,
                        blocks: Vec::new(),
                        parent: None,
                        depth: 1,
                        span: 0..1,
                    },
                );
            }
        }
        found.number();
        for &block in cfg.reverse_postorder() {
            let mut around = found.innermost[block];
            while let Some(id) = around {
                found.loops[id].blocks.push(block);
                around = found.loops[id].parent;
            }
        }
        found
    }

    /// Sets the depths and the spans.
    fn number(&mut self) {
        // First each span counts from the start of its parent's, which it lengthens.
        let mut outermost_end = 0;
        for id in self.loops.keys() {
            let length = self.loops[id].span.end;
            let parent = self.loops[id].parent;
            let end = parent.map_or(&mut outermost_end, |parent| &mut self.loops[parent].span.end);
            let start = std::mem::replace(end, *end + length);
            self.loops[id].span = start..start + length;
        }
        for id in self.loops.keys().rev() {
            let Some(parent) = self.loops[id].parent else { continue };
            let (depth, start) = (self.loops[parent].depth, self.loops[parent].span.start);
            let inner = &mut self.loops[id];
            (inner.depth, inner.span) =
                (depth + 1, start + inner.span.start..start + inner.span.end);
        }
    }

    /// Walks back from the latches, claiming blocks and adopting the loops found so far.
    fn add(&mut self, cfg: &Cfg, new: Loop) {
        let mut pending = new.latches.to_vec();
        self.innermost[new.header] = Some(self.loops.next_key());
        let id = self.loops.push(new);
        while let Some(block) = pending.pop() {
            match self.around(block).last() {
                None => {
                    self.innermost[block] = Some(id);
                    pending.extend(cfg.predecessors(block));
                }
                Some(inner) if inner != id => {
                    self.loops[inner].parent = Some(id);
                    pending.extend(cfg.predecessors(self.loops[inner].header));
                }
                Some(_) => {}
            }
        }
    }

    /// Every loop, inner ones first.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (LoopId, &Loop)> {
        self.loops.iter()
    }

    /// The loops that `block` is in, from the inside out.
    pub fn around(&self, block: BlockId) -> impl Iterator<Item = LoopId> + '_ {
        std::iter::successors(self.innermost[block], |&id| self.loops[id].parent)
    }

    /// Whether `block` is in this loop, or in one inside it.
    pub fn contains(&self, id: LoopId, block: BlockId) -> bool {
        let span = &self.loops[id].span;
        self.innermost[block].is_some_and(|inner| span.contains(&self.loops[inner].span.start))
    }

    /// Whether no other loop is inside this one.
    pub fn is_innermost(&self, id: LoopId) -> bool {
        self.loops[id].span.len() == 1
    }

    /// The edges that leave a loop.
    pub fn exits<'a>(
        &'a self,
        cfg: &'a Cfg,
        id: LoopId,
    ) -> impl Iterator<Item = (BlockId, BlockId)> + 'a {
        let edges = self.loops[id]
            .blocks
            .iter()
            .flat_map(|&from| cfg.successors(from).iter().map(move |&to| (from, to)));
        edges.filter(move |&(_, to)| !self.contains(id, to))
    }

    /// The number of loops that `block` is in.
    pub fn depth(&self, block: BlockId) -> u32 {
        self.innermost[block].map_or(0, |id| self.loops[id].depth)
    }
}

impl std::ops::Index<LoopId> for Loops {
    type Output = Loop;
    fn index(&self, id: LoopId) -> &Loop {
        &self.loops[id]
    }
}
