//! `phasefuzz tune`

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Error;
use phasefuzz_harness::choice::Choice;
use phasefuzz_harness::plan::Orders;
use phasefuzz_harness::tune::{Figure, Goal, Space, Tune};
use phasefuzz_harness::{files, results};
use phasefuzz_render::{write_json, write_tuning};

use crate::exit::Exit;
use crate::options::{COptions, CoreOption, JobsOption, PassOptions, SubjectOptions};
use crate::progress::Progress;

/// How long a search with no limit goes on.
const DEFAULT_TIME: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
#[command(after_help = "Examples:
  phasefuzz tune prog.c --for cycles --time 1m
  phasefuzz tune prog.c --passes regalloc,copyprop,dce,isel
  phasefuzz tune programs --for static --depth 40 --time 5m")]
pub struct Args {
    /// C files, or folders to search for them; each file is a program, and all get one order
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,

    /// What to make small: static, dynamic or cycles; of several, their geometric mean
    #[arg(long = "for", value_name = "FIGURE", value_delimiter = ',', default_value = "dynamic")]
    figures: Vec<Figure>,

    /// Give each program an order of its own
    #[arg(long)]
    each: bool,

    /// The time for all the programs together [default: 10s, with no --tries]
    #[arg(long, value_parser = humantime::parse_duration)]
    time: Option<Duration>,

    /// Stop each search after N orders; with --jobs 1 and no --time, the result repeats
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=u32::MAX.into()))]
    tries: Option<u64>,

    /// Decides which orders are tried
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,

    /// all uses each pass at most once, and closure allows repeats [default: all, up to ten passes]
    #[arg(long, value_name = "KIND")]
    orders: Option<Orders>,

    /// Keep to orders of at most K passes
    #[arg(long, value_name = "K")]
    depth: Option<usize>,

    #[command(flatten)]
    jobs: JobsOption,

    /// Make a new folder in DIR for the cases, if an order miscompiles
    #[arg(long, value_name = "DIR", default_value = results::DEFAULT_FOLDER)]
    out: PathBuf,

    /// Judge by the baseline alone
    #[arg(long)]
    no_reference: bool,

    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    core: CoreOption,

    #[command(flatten)]
    passes: PassOptions,

    #[command(flatten)]
    subjects: SubjectOptions,

    #[command(flatten)]
    c: COptions,
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let paths = files::find_c_files(&args.paths)?;
    let (core, faults, goal) = (args.core.load()?, args.passes.faults(), Goal(args.figures));
    let choice = Choice { faults: Some(faults), core: Some(core), ..args.subjects.choice()? };
    let mut subject = choice.subject()?;
    let space = Space::new(&mut *subject, &args.passes.choice(), args.orders, args.depth, &goal);
    let tune = Tune {
        subject: &*subject,
        space: &space.map_err(Error::msg)?,
        goal: &goal,
        core: &core,
        c_options: &args.c.to_options(),
        is_for_each: args.each,
        uses_reference: !args.no_reference,
        time: args.time.or(args.tries.is_none().then_some(DEFAULT_TIME)),
        tries: args.tries,
        seed: args.seed,
        out: &args.out,
    };
    let tuning = args.jobs.install(|| tune.run(&paths, &Progress::new(None)))??;
    if args.json {
        write_json(io::stdout().lock(), &tuning)?;
    } else {
        write_tuning(io::stdout().lock(), &tuning)?;
    }
    Ok(Exit::for_tuning(&tuning))
}
