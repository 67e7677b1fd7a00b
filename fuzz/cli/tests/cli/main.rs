//! Tests of the `phasefuzz` binary, run as a user would run it.

mod replay;
mod run;
mod sandbox;
mod sweep;
mod test;
