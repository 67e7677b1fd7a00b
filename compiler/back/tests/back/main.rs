//! Tests of the back end that need no simulator.

mod arbitrary_ir;
mod pass_files;
mod text;
