//! Tests of the back end that need no simulator.

mod arbitrary_ir;
mod baseline;
mod from_c;
mod handover;
mod lift;
mod pass_files;
mod text;
