//! The subcommands. Each is one file with an `Args` and a `run`.
//!
//! Results go to stdout through `write!`, so that a closed pipe is an error and not a panic.
//! Progress and diagnostics go to stderr.

mod cc;
mod cfg;
mod completions;
mod generate;
mod measure;
mod passes;
mod reduce;
mod replay;
mod report;
mod run;
mod sweep;
mod test;
mod tune;

use crate::exit::Exit;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Check combinations and orders of passes against the baseline
    Sweep(Box<sweep::Args>),
    Run(Box<run::Args>),
    Test(test::Args),
    /// Print a random C program
    Gen(generate::Args),
    /// Shrink a failing program and its order
    Reduce(Box<reduce::Args>),
    /// Run saved cases again
    Replay(replay::Args),
    /// Merge, compare and render recorded sweeps
    Report(Box<report::Args>),
    /// Compile C to RV64 assembly
    Cc(Box<cc::Args>),
    /// Count instructions and cycles under several orders and compilers
    Measure(Box<measure::Args>),
    /// Search for the best order and parameters
    Tune(Box<tune::Args>),
    /// Show the flow graphs of a program
    Cfg(Box<cfg::Args>),
    /// List the passes, or the planted faults
    Passes(passes::Args),
    /// Print the script with which a shell completes these commands
    Completions(completions::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<Exit> {
        match self {
            Command::Sweep(args) => sweep::run(*args),
            Command::Run(args) => run::run(*args),
            Command::Test(args) => test::run(args),
            Command::Gen(args) => generate::run(args),
            Command::Reduce(args) => reduce::run(*args),
            Command::Replay(args) => replay::run(args),
            Command::Report(args) => report::run(*args),
            Command::Cc(args) => cc::run(*args),
            Command::Measure(args) => measure::run(*args),
            Command::Tune(args) => tune::run(*args),
            Command::Cfg(args) => cfg::run(*args),
            Command::Passes(args) => passes::run(args),
            Command::Completions(args) => completions::run(args),
        }
    }

    /// The status for the command's own errors.
    pub fn exit_on_error(&self) -> Exit {
        match self {
            Command::Run(_) => run::EXIT_ON_ERROR,
            _ => Exit::UNUSABLE,
        }
    }
}
