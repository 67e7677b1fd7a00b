//! `phasefuzz sweep`

use std::hash::{BuildHasher, RandomState};
use std::io;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::ensure;
use phasefuzz_harness::back::passes::Order;
use phasefuzz_harness::builtin::BuiltIn;
use phasefuzz_harness::examine::Examiner;
use phasefuzz_harness::graph::Budget;
use phasefuzz_harness::plan::{Extras, Orders, Plan, Request};
use phasefuzz_harness::sweep::{Generation, Sweep};
use phasefuzz_harness::triage::Triage;
use phasefuzz_harness::{files, reduce, results, scorecard, threads};
use phasefuzz_render::{write_json, write_sweep};

use crate::exit::Exit;
use crate::options::{COptions, CoreOption, GeneratorOptions, PassOptions};
use crate::progress::Progress;

/// How long a sweep with no files and no limit generates programs.
const DEFAULT_TIME: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
#[command(after_help = "Examples:
  phasefuzz sweep sort.c --passes regalloc,copyprop,dce --orders all
  phasefuzz sweep --time 10m --seed 7")]
pub struct Args {
    /// C files, or folders to search for them; each file is a program of its own
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// Check N generated programs
    #[arg(long, value_name = "N")]
    random: Option<u64>,

    /// Check generated programs for this long [default: 10s, with no PATH and no --random]
    #[arg(long, value_parser = humantime::parse_duration)]
    time: Option<Duration>,

    /// Decides the generated programs and random orders [default: a new one if any are generated]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,

    /// Which orders to check: all, closure, random:N or fixed [default: what suits each program]
    #[arg(long, value_name = "KIND")]
    orders: Option<Orders>,

    /// Check every order of at most K passes
    #[arg(long, value_name = "K")]
    depth: Option<usize>,

    /// Check only orders that hold PASS
    #[arg(long, value_name = "PASS")]
    require: Vec<Order>,

    /// Start every order with these passes
    #[arg(long, value_name = "ORDER")]
    prefix: Option<Order>,

    /// Stop a program at N distinct programs [default: at 1.5 GiB of memory]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=u32::MAX.into()))]
    max_states: Option<u64>,

    /// The number of threads [default: one for each core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,

    /// Make a new folder in DIR for the results
    #[arg(long, value_name = "DIR", default_value = results::DEFAULT_FOLDER)]
    out: PathBuf,

    /// Keep findings as they were found
    #[arg(long)]
    no_reduce: bool,

    /// Judge by the baseline alone; findings are then not reduced
    #[arg(long)]
    no_reference: bool,

    /// Stop at the first program that fails
    #[arg(long)]
    fail_fast: bool,

    /// Exit with 2 unless every order of every program was judged
    #[arg(long)]
    require_complete: bool,

    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    core: CoreOption,

    #[command(flatten)]
    passes: PassOptions,

    #[command(flatten)]
    c: COptions,

    #[command(flatten)]
    generator: GeneratorOptions,
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let mut subject = BuiltIn::new(args.passes.faults()).for_core(args.core.load()?);
    let plan = args.plan(&mut subject)?;
    let generation = args.generation();
    let sweep = Sweep {
        examiner: Examiner {
            budget: args.max_states.map(Budget::States).unwrap_or_default(),
            uses_reference: !args.no_reference,
            ..Examiner::new(&subject)
        },
        plan,
        files: files::find_c_files(&args.paths)?,
        c_options: args.c.to_options(),
        generation,
        seed: args.seed.or(generation.map(|_| RandomState::new().hash_one(()) >> 32)).unwrap_or(0),
        fail_fast: args.fail_fast,
    };
    let reduction = reduce::Options::within(&args.generator.to_options());
    let folder = results::new_folder(&args.out, "sweep")?;
    let triage =
        Triage { subject: &subject, folder, reduction: (!args.no_reduce).then_some(reduction) };

    let generated = generation.map_or(Some(0), |generation| generation.count);
    let progress =
        Progress::new(generated.map(|count| count.saturating_add(sweep.files.len() as u64)));
    let summary = threads::pool(args.jobs)?.install(|| sweep.run(&triage, &progress))?;
    drop(progress);

    let mut json = Vec::new();
    write_json(&mut json, &summary)?;
    let saved = files::write_atomically(&triage.folder.join("summary.json"), &json);
    if args.json {
        write_json(io::stdout().lock(), &summary)?;
    } else {
        write_sweep(io::stdout().lock(), &summary)?;
    }
    saved?;
    Ok(Exit::for_summary(&summary, args.require_complete))
}

impl Args {
    fn plan(&self, subject: &mut BuiltIn) -> anyhow::Result<Plan> {
        let is_one_order = self.passes.is_one_order() && self.depth.is_none();
        let orders = self.orders.or(is_one_order.then_some(Orders::Fixed));
        ensure!(
            orders == Some(Orders::Fixed) || !self.passes.is_repeated(),
            "--iter repeats one order, so it goes with `--orders fixed` only"
        );
        let set = self.passes.set();
        let is_default = orders.is_none() && self.depth.is_none() && set == BuiltIn::every_pass();
        let request = Request {
            orders,
            passes: subject.enlist(&set),
            extras: if is_default { subject.default_request().extras } else { Extras::default() },
            depth: self.depth,
            score_every: if self.fail_fast { 0 } else { scorecard::DEFAULT_PERIOD },
            required: self.require.iter().flat_map(|passes| subject.enlist(passes)).collect(),
            prefix: self.prefix.iter().flat_map(|passes| subject.enlist(passes)).collect(),
        };
        Ok(Plan::new(request)?)
    }

    fn generation(&self) -> Option<Generation> {
        let is_unlimited = self.random.is_none() && self.time.is_none();
        let time = if is_unlimited { Some(DEFAULT_TIME) } else { self.time };
        let generation =
            Generation { options: self.generator.to_options(), count: self.random, time };
        (self.paths.is_empty() || !is_unlimited).then_some(generation)
    }
}
