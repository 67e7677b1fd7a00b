//! `phasefuzz passes`

use std::io;

use phasefuzz_render::{faults_json, passes_json, write_faults, write_json, write_passes};

use crate::exit::Exit;

#[derive(clap::Args)]
#[command(after_help = "Example:
  phasefuzz passes --rules")]
pub struct Args {
    /// Also list the rules that each pass counts
    #[arg(long, conflicts_with = "faults")]
    rules: bool,

    /// List the planted faults, which --fault turns on in other commands
    #[arg(long)]
    faults: bool,

    /// Print the list as one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let out = io::stdout().lock();
    match (args.faults, args.json) {
        (false, false) => write_passes(out, args.rules)?,
        (false, true) => write_json(out, &passes_json())?,
        (true, false) => write_faults(out)?,
        (true, true) => write_json(out, &faults_json())?,
    }
    Ok(Exit::CLEAN)
}
