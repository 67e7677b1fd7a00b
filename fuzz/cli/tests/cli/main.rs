//! Tests of the `phasefuzz` binary, run as a user would run it.

mod cc;
mod cfg;
mod formats;
mod generate;
mod measure;
mod optimiser;
mod outside;
mod readme;
mod reduce;
mod replay;
mod report;
mod resume;
mod run;
mod sandbox;
mod scorecard;
mod sweep;
mod test;
