//! Tests of the `phasefuzz` binary, run as a user would run it.

mod generate;
mod reduce;
mod replay;
mod run;
mod sandbox;
mod sweep;
mod test;
