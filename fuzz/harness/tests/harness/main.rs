//! Tests of the harness as a whole.

mod common;
mod exactness;
mod reduction;
