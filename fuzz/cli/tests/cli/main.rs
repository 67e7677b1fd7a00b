//! Tests of the `phasefuzz` binary, run as a user would run it.

mod bad_input;
mod cc;
mod cfg;
mod formats;
mod generate;
mod help;
mod limits;
mod measure;
mod optimiser;
mod ordinary_files;
mod outside;
mod pass_cmd;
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
mod tune;
