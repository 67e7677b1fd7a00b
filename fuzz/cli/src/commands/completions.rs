//! `phasefuzz completions`

use std::io::{self, Write};

use clap::CommandFactory;
use clap_complete::Shell;

use crate::Cli;
use crate::exit::Exit;

#[derive(clap::Args)]
#[command(after_help = "Example:
  phasefuzz completions bash > phasefuzz.bash")]
pub struct Args {
    /// The shell that is to load the script
    shell: Shell,
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    // `generate` panics if it cannot write, as to a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "phasefuzz", &mut script);
    io::stdout().write_all(&script)?;
    Ok(Exit::CLEAN)
}
