//! Facts about a function that several passes need.
//!
//! A pass computes what it needs when it starts, so no analysis is ever stale.

mod agenda;
mod alias;
mod bitset;
mod call_graph;
mod cfg;
pub(crate) mod dataflow;
mod dominators;
mod effects;
mod frequency;
mod induction;
mod liveness;
mod loops;
mod partition;
mod paths;
mod pointers;
mod range;
mod ranges;
mod ssa;
mod view;
mod writes;

pub(crate) use agenda::Agenda;
pub(crate) use alias::{Aliases, Location};
pub(crate) use bitset::{BitSet, ones};
pub(crate) use call_graph::CallGraph;
pub use cfg::Cfg;
pub use dominators::Dominators;
pub(crate) use frequency::Frequencies;
pub(crate) use induction::{Induction, Linear, Term};
pub(crate) use liveness::SlotLiveness;
pub use liveness::{LiveRegs, Liveness};
pub use loops::{Loop, LoopId, Loops};
pub(crate) use partition::Partition;
pub(crate) use paths::Paths;
pub(crate) use pointers::PointerUses;
pub(crate) use range::{Range, is_comparison, is_word_op};
pub(crate) use ranges::{Orderings, Ranges};
pub(crate) use ssa::{Source, Ssa, Value};
pub(crate) use view::{Place, PlaceKey, View};
pub(crate) use writes::{Time, Writes};
