//! The RV64 back end: from a typed tree to the baseline, through any order of passes, to code.
//!
//! There is one [`ir`]. The [`passes`] rewrite it, the verifier checks each result, [`finalize`]
//! makes machine code of it, and [`emit`] prints or encodes that.

pub mod analysis;
pub mod emit;
mod fault;
pub mod finalize;
pub mod ir;
pub mod lift;
mod lower;
mod names;
pub mod passes;
mod verify;

pub use fault::{Fault, Faults};
pub use lower::lower;
pub use names::UnknownName;
pub use verify::{Invalid, verify, verify_data, verify_program};
