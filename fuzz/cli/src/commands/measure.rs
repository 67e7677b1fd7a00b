//! `phasefuzz measure`

use std::io;
use std::path::PathBuf;

use phasefuzz_harness::files;
use phasefuzz_harness::measure::Measure;
use phasefuzz_render::{write_json, write_measurements};

use crate::exit::Exit;
use crate::options::{COptions, Configurations, CoreOption, JobsOption};

#[derive(clap::Args)]
#[command(after_help = "Example:
  phasefuzz measure programs -O0 --passes copyprop,dce --passes regalloc,copyprop,dce")]
pub struct Args {
    /// C files, or folders to search for them; each file is a program of its own
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,

    #[command(flatten)]
    jobs: JobsOption,

    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    core: CoreOption,

    #[command(flatten)]
    configurations: Configurations,

    #[command(flatten)]
    c: COptions,
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let paths = files::find_c_files(&args.paths)?;
    let (c, core) = (&args.c.to_options(), &args.core.load()?);
    let configurations = &args.configurations.set_up(*core)?;
    let measure = Measure { configurations, c, core };
    let measurements = args.jobs.install(|| measure.run(&paths))?;
    if args.json {
        write_json(io::stdout().lock(), &measurements)?;
    } else {
        write_measurements(io::stdout().lock(), &measurements)?;
    }
    Ok(if !measurements.failures.is_empty() {
        Exit::FOUND
    } else if !measurements.skipped.is_empty() || measurements.rows.is_empty() {
        Exit::UNUSABLE
    } else {
        Exit::CLEAN
    })
}
