//! `phasefuzz reduce`

use std::io;
use std::path::PathBuf;

use phasefuzz_harness::back::Faults;
use phasefuzz_harness::choice::Choice;
use phasefuzz_harness::reduce_file::FileReduction;
use phasefuzz_harness::{reduce, results};
use phasefuzz_render::{write_json, write_reduction};

use crate::exit::Exit;
use crate::options::{COptions, GeneratorOptions, JobsOption, PassOptions, SubjectOptions};
use crate::progress::Progress;

#[derive(clap::Args)]
#[command(after_help = "Example:
  phasefuzz reduce prog.c --passes regalloc,copyprop --fault copyprop-stale-source")]
pub struct Args {
    /// C, a case, or an artifact of `cargo fuzz run pass_order`; it is never changed
    file: PathBuf,

    /// Leave the program's names as they are
    #[arg(long)]
    keep_names: bool,

    /// Settle for the best case so far after this long, such as 30s or 5m [default: 2m, or 10m with
    /// outside commands]
    #[arg(long, value_name = "TIME")]
    time: Option<humantime::Duration>,

    #[command(flatten)]
    jobs: JobsOption,

    /// Make a new folder in DIR for the case
    #[arg(long, value_name = "DIR", default_value = results::DEFAULT_FOLDER)]
    out: PathBuf,

    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    passes: PassOptions,

    #[command(flatten)]
    subjects: SubjectOptions,

    #[command(flatten)]
    c: COptions,

    #[command(flatten)]
    generator: GeneratorOptions,
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let faults = args.passes.faults();
    let within = reduce::Options::within(&args.generator.to_options());
    let reduction = FileReduction {
        c_options: args.c.to_options(),
        order: args.passes.choice(),
        choice: Choice {
            faults: (faults != Faults::NONE).then_some(faults),
            ..args.subjects.choice()?
        },
        reduction: reduce::Options {
            keep_names: args.keep_names,
            time: args.time.map(Into::into),
            ..within
        },
        out: args.out,
    };
    let summary = args.jobs.install(|| reduction.run(&args.file, &Progress::new(None)))??;
    if args.json {
        write_json(io::stdout().lock(), &summary)?;
    } else {
        write_reduction(io::stdout().lock(), &summary)?;
    }
    Ok(Exit::for_summary(&summary, false))
}
