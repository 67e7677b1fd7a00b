//! What each operation computes, on the 64-bit contents of registers.
//!
//! Each function is one `match` on the operation and is always inlined, so that a caller who names
//! a constant operation gets only that arm.

mod float;
mod integer;
mod rounded;

pub use float::{Flags, box_f32, float, float_on_host, unbox_f32};
pub use integer::{atomic, branch, integer, loaded};
