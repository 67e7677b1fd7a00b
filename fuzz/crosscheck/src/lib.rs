//! Small drivers for the outside tools that phasefuzz is checked and measured against.
//!
//! The reference interpreter shares the front end and the C library with the compiler, so only
//! other people's tools can check those. The tests in `tests/crosscheck` and the benchmarks run
//! them through this crate. A missing tool is an error that names its package, never a skip.

mod cpu;
mod process;
mod scratch;
mod tool;

pub use cpu::{all_cpu_time, children_cpu_time, own_cpu_time, peak_memory};
pub use process::{End, Invocation, Output};
pub use scratch::{Executable, Scratch};
pub use tool::Tool;
