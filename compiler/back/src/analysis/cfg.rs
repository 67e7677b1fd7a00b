//! The flow graph: edges in both directions, and an order to visit blocks in.

use cranelift_entity::{EntityRef, PrimaryMap};
use smallvec::SmallVec;

use crate::ir::{BlockId, Function};

#[derive(Clone, Default)]
struct Node {
    successors: SmallVec<[BlockId; 2]>,
    /// For each successor, this block's place among that one's predecessors.
    arrivals: SmallVec<[u32; 4]>,
    predecessors: SmallVec<[BlockId; 4]>,
    /// The position in reverse postorder, if the entry leads here.
    rank: Option<u32>,
}

/// The flow graph of a function. Edges out of unreachable blocks lead nowhere.
pub struct Cfg {
    nodes: PrimaryMap<BlockId, Node>,
    reverse_postorder: Vec<BlockId>,
}

impl Cfg {
    /// Finds the edges of `function`.
    pub fn new(function: &Function) -> Cfg {
        let nodes = function.blocks.values().map(|block| {
            let mut successors = block.terminator.successors();
            if successors.len() > 2 {
                successors.sort_unstable();
            }
            successors.dedup();
            Node { successors, ..Node::default() }
        });
        let mut nodes: PrimaryMap<BlockId, Node> = nodes.collect();

        let mut order = Vec::with_capacity(nodes.len());
        let mut seen = vec![false; nodes.len()];
        let mut path = Vec::with_capacity(nodes.len());
        path.push((BlockId::ENTRY, 0));
        seen[0] = true;
        while let Some((block, visited)) = path.last_mut() {
            if let Some(&next) = nodes[*block].successors.get(*visited) {
                *visited += 1;
                let place = nodes[next].predecessors.len() as u32;
                nodes[*block].arrivals.push(place);
                nodes[next].predecessors.push(*block);
                if !std::mem::replace(&mut seen[next.index()], true) {
                    path.push((next, 0));
                }
            } else {
                order.push(*block);
                path.pop();
            }
        }
        order.reverse();
        for (rank, &block) in order.iter().enumerate() {
            nodes[block].rank = Some(rank as u32);
        }
        Cfg { nodes, reverse_postorder: order }
    }

    /// The number of blocks, reachable or not.
    pub fn block_count(&self) -> usize {
        self.nodes.len()
    }

    /// The blocks that `block` leads to, each once.
    #[inline]
    pub fn successors(&self, block: BlockId) -> &[BlockId] {
        &self.nodes[block].successors
    }

    /// The successors of a reachable block, each with the block's place among its predecessors.
    #[inline]
    pub(super) fn edges_from(&self, block: BlockId) -> impl Iterator<Item = (BlockId, usize)> {
        let Node { successors, arrivals, .. } = &self.nodes[block];
        successors.iter().zip(arrivals).map(|(&next, &place)| (next, place as usize))
    }

    /// The reachable blocks that lead to `block`, each once.
    #[inline]
    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        &self.nodes[block].predecessors
    }

    /// The reachable blocks, each before its successors except along the edges that close a cycle.
    pub fn reverse_postorder(&self) -> &[BlockId] {
        &self.reverse_postorder
    }

    /// The position of a reachable block in [`Cfg::reverse_postorder`].
    #[inline]
    pub fn rank(&self, block: BlockId) -> Option<u32> {
        self.nodes[block].rank
    }

    /// Whether an edge leads back to `block`, as to a loop's header.
    pub fn closes_cycle(&self, block: BlockId) -> bool {
        self.predecessors(block).iter().any(|&from| self.rank(from) >= self.rank(block))
    }

    /// Whether any block can run twice.
    pub fn has_cycle(&self) -> bool {
        self.reverse_postorder.iter().any(|&block| self.closes_cycle(block))
    }

    /// Whether the entry leads to `block`.
    pub fn is_reachable(&self, block: BlockId) -> bool {
        self.nodes[block].rank.is_some()
    }
}
