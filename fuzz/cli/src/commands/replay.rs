//! `phasefuzz replay`

use std::io;
use std::path::PathBuf;

use phasefuzz_harness::back::Faults;
use phasefuzz_harness::choice::Choice;
use phasefuzz_harness::files;
use phasefuzz_harness::replay::replay;
use phasefuzz_render::{write_json, write_replays};

use crate::exit::Exit;
use crate::options::{JobsOption, SubjectOptions};

#[derive(clap::Args)]
#[command(after_help = "Example:
  phasefuzz replay phasefuzz-out/sweep-0001")]
pub struct Args {
    /// Case files, or folders to search for them
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,

    /// Leave off the planted faults that a case records
    #[arg(long)]
    no_faults: bool,

    #[command(flatten)]
    jobs: JobsOption,

    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    subjects: SubjectOptions,
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let cases = files::find_c_files(&args.paths)?;
    let choice =
        Choice { faults: args.no_faults.then_some(Faults::NONE), ..args.subjects.choice()? };
    let replays = args.jobs.install(|| replay(&cases, &choice))?;
    if args.json {
        write_json(io::stdout().lock(), &replays)?;
    } else {
        write_replays(io::stdout().lock(), &replays)?;
    }
    // One case that cannot run is one bug about which nothing is known.
    Ok(Exit::for_summary(&replays.summary, true))
}
