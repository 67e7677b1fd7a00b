//! How far a graph may grow, and how it saves memory on the way there.

use std::fmt;

use super::{Graph, Halt, Node};

/// Edges computed between two looks at the budget.
const BATCH: usize = 2048;
/// What a node costs in the tables of states and verdicts, and in a walk.
const TABLE_BYTES: usize = 256;
/// A graph of more bytes than this has its compilation save memory.
const FRUGAL_ABOVE: u64 = 16 << 20;
/// Past one part in this many of its memory, it lets the compilation trade time for more.
const FORGETFUL_SHARE: u64 = 8;
const DEFAULT_MEMORY: u64 = 1536 << 20;

/// How far the graph of one program may grow.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Budget {
    /// To this many distinct programs.
    States(u64),
    /// To about this many bytes.
    Memory(u64),
}

impl Default for Budget {
    fn default() -> Budget {
        Budget::Memory(DEFAULT_MEMORY)
    }
}

impl fmt::Display for Budget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Budget::States(limit) => write!(f, "{limit} distinct programs"),
            Budget::Memory(limit) => {
                write!(f, "{} MiB, a limit that --max-states replaces", limit >> 20)
            }
        }
    }
}

impl Graph<'_> {
    /// How many edges the next batch may hold. Each adds at most one state.
    pub(super) fn room(&self) -> Result<usize, Halt> {
        let compilation = self.experiment.compilation();
        let graph =
            size_of_val(&*self.edges) + self.nodes.len() * (size_of::<Node>() + TABLE_BYTES);
        let used = graph as u64 + compilation.footprint();
        if used > FRUGAL_ABOVE {
            compilation.become_frugal();
        }
        let memory = if let Budget::Memory(limit) = self.budget { limit } else { DEFAULT_MEMORY };
        if used > memory / FORGETFUL_SHARE {
            compilation.become_frugal();
            compilation.allow_forgetting(&self.set_of_levels);
        }
        let room = match self.budget {
            Budget::States(limit) => limit.saturating_sub(self.states()),
            Budget::Memory(limit) => {
                limit.saturating_sub(used).div_ceil(used.div_ceil(self.states()))
            }
        };
        if room == 0 { Err(Halt::Budget(self.budget)) } else { Ok(BATCH.min(room as usize)) }
    }
}
