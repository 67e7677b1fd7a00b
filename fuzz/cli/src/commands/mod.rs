//! The subcommands. Each is one file with an `Args` and a `run`.
//!
//! Results go to stdout through `write!`, so that a closed pipe is an error and not a panic.
//! Progress and diagnostics go to stderr.

use crate::exit::Exit;

#[derive(clap::Subcommand)]
pub enum Command {}

impl Command {
    pub fn run(self) -> anyhow::Result<Exit> {
        match self {}
    }

    /// The status for the command's own errors.
    pub fn exit_on_error(&self) -> Exit {
        Exit::UNUSABLE
    }
}
