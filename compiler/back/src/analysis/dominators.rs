//! The dominator tree, by the iteration of Cooper, Harvey and Kennedy.

use cranelift_entity::PrimaryMap;

use super::Cfg;
use crate::ir::BlockId;

#[derive(Clone, Copy, Default)]
struct Node {
    parent: Option<BlockId>,
    /// The position in preorder.
    first: u32,
    /// The number of blocks that this one dominates, itself included; zero if it is unreachable.
    extent: u32,
}

/// Which blocks lie on every path from the entry to which others.
pub struct Dominators {
    nodes: PrimaryMap<BlockId, Node>,
    preorder: Vec<BlockId>,
}

impl Dominators {
    /// Builds the tree of the reachable blocks.
    pub fn new(cfg: &Cfg) -> Dominators {
        let mut nodes: PrimaryMap<BlockId, Node> = vec![Node::default(); cfg.block_count()].into();
        let below_entry = &cfg.reverse_postorder()[1..];
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &block in below_entry {
                let placed =
                    |other: &BlockId| *other == BlockId::ENTRY || nodes[*other].parent.is_some();
                let known = cfg.predecessors(block).iter().copied().filter(placed);
                let parent = known.reduce(|mut a, mut b| {
                    while a != b {
                        let later = if cfg.rank(a) > cfg.rank(b) { &mut a } else { &mut b };
                        *later = nodes[*later].parent.unwrap_or(BlockId::ENTRY);
                    }
                    a
                });
                changed |= std::mem::replace(&mut nodes[block].parent, parent) != parent;
            }
        }

        for &block in cfg.reverse_postorder().iter().rev() {
            nodes[block].extent += 1;
            if let Some(parent) = nodes[block].parent {
                // For now, the distance from the end of the parent's subtree.
                nodes[parent].extent += nodes[block].extent;
                nodes[block].first = nodes[parent].extent;
            }
        }
        let mut preorder = vec![BlockId::ENTRY; cfg.reverse_postorder().len()];
        for &block in below_entry {
            let parent = nodes[nodes[block].parent.unwrap_or(BlockId::ENTRY)];
            nodes[block].first = parent.first + parent.extent - nodes[block].first;
            preorder[nodes[block].first as usize] = block;
        }
        Dominators { nodes, preorder }
    }

    /// The nearest other block that dominates `block`.
    pub fn immediate(&self, block: BlockId) -> Option<BlockId> {
        self.nodes[block].parent
    }

    /// Whether every path to the reachable block `below` passes `above`. A block dominates itself.
    pub fn dominates(&self, above: BlockId, below: BlockId) -> bool {
        let (above, below) = (self.nodes[above], self.nodes[below]);
        below.extent > 0 && (above.first..above.first + above.extent).contains(&below.first)
    }

    /// The nearest block that dominates two reachable blocks.
    pub fn common(&self, a: BlockId, b: BlockId) -> BlockId {
        let mut above = std::iter::successors(Some(a), |&block| self.immediate(block));
        above.find(|&block| self.dominates(block, b)).unwrap_or(BlockId::ENTRY)
    }

    /// The reachable blocks, each directly followed by those that it dominates. Siblings keep
    /// their reverse postorder.
    pub fn preorder(&self) -> &[BlockId] {
        &self.preorder
    }
}
