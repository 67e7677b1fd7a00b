//! Facts about a function that several passes need.
//!
//! A pass computes what it needs when it starts, so no analysis is ever stale.

mod alias;
mod bitset;
mod cfg;
pub(crate) mod dataflow;
mod dominators;
mod frequency;
mod liveness;
mod loops;
mod ssa;
mod writes;

pub(crate) use alias::{Aliases, Location};
pub(crate) use bitset::BitSet;
pub use cfg::Cfg;
pub use dominators::Dominators;
pub(crate) use frequency::Frequencies;
pub(crate) use liveness::SlotLiveness;
pub use liveness::{LiveRegs, Liveness};
pub use loops::{Loop, LoopId, Loops};
pub(crate) use ssa::{Source, Ssa, Value};
pub(crate) use writes::{Time, Writes};
