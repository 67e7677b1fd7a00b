//! Tests of the harness as a whole.

mod common;
mod exactness;
mod fuzz_target;
mod reduction;
mod scorecard;
mod user_pass;
