//! `phasefuzz sweep`

mod job;
mod setup;

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Error, bail, ensure};
use phasefuzz_harness::choice::Choice;
use phasefuzz_harness::outside::probe;
use phasefuzz_harness::plan::{Orders, Request};
use phasefuzz_harness::report::Report;
use phasefuzz_harness::shard::Shard;
use phasefuzz_harness::subject::Subject;
use phasefuzz_harness::sweep::Generation;
use phasefuzz_harness::{files, results, scorecard, spelling};
use phasefuzz_render::{write_report_json, write_sweep};
use phasefuzz_store::SUMMARY_FILE;

use self::job::Job;
use crate::exit::{Exit, warn};
use crate::options::{
    COptions, CoreOption, GeneratorOptions, JobsOption, PassOptions, SubjectOptions,
    VerdictOptions, left_out,
};

/// How long a sweep with no files and no limit generates programs.
const DEFAULT_TIME: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
#[command(after_help = "Examples:
  phasefuzz sweep prog.c --passes regalloc,copyprop,dce --orders all
  phasefuzz sweep --time 10m --seed 7
  phasefuzz sweep --time 8h --seed 7 --shard 2/4 --out night --resume")]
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
    require: Vec<String>,

    /// Start every order with these passes
    #[arg(long, value_name = "ORDER")]
    prefix: Option<String>,

    /// Stop a program at N distinct programs [default: at 1.5 GiB of memory]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=u32::MAX.into()))]
    max_states: Option<u64>,

    #[command(flatten)]
    jobs: JobsOption,

    /// Make a new folder in DIR for the results
    #[arg(long, value_name = "DIR", default_value = results::DEFAULT_FOLDER)]
    out: PathBuf,

    /// Go on with the newest sweep in DIR, which must have had the same options, files and build
    #[arg(long)]
    resume: bool,

    /// Check share I of N of the programs, counted from 1; `report` merges the shares
    #[arg(long, value_name = "I/N", requires = "seed")]
    shard: Option<Shard>,

    /// Measure what each pass is worth on the files, and on one generated program in N; 0 for none
    /// [default: 256, or 0 with --fail-fast]
    #[arg(long, value_name = "N")]
    score_every: Option<u64>,

    /// Keep findings as they were found
    #[arg(long)]
    no_reduce: bool,

    /// Judge by the baseline alone; findings are then not reduced
    #[arg(long)]
    no_reference: bool,

    /// Stop at the first program that fails
    #[arg(long)]
    fail_fast: bool,

    #[command(flatten)]
    verdict: VerdictOptions,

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

    #[command(flatten)]
    generator: GeneratorOptions,
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let known = args.verdict.known()?;
    args.jobs.install(|| {
        let subjects = args.subjects()?;
        let job = Job::open(&args, &known, &subjects)?;
        let mut report = Report::of_one_command(&job.run()?)?;
        report.judge_by(&known, args.verdict.require_complete);

        let mut json = Vec::new();
        write_report_json(&mut json, &report)?;
        let saved = files::write_atomically(&job.folder.join(SUMMARY_FILE), &json);
        if args.json {
            io::stdout().write_all(&json)?;
        } else {
            write_sweep(io::stdout().lock(), &report)?;
        }
        saved?;
        Ok(Exit::for_report(&report))
    })?
}

impl Args {
    /// Each subject, set up, and the orders to put it through.
    fn subjects(&self) -> anyhow::Result<Vec<(Box<dyn Subject>, Request)>> {
        let (faults, core) = (Some(self.passes.faults()), Some(self.core.load()?));
        let mut choice = Choice { faults, core, ..self.subjects.choice()? };
        choice.outside.iter_mut().for_each(|it| it.is_trusted = self.no_reference);
        let prepare = |mut subject: Box<dyn Subject>| {
            let request = self.request(&mut *subject)?;
            if let Some(hint) =
                left_out(&*subject, &[&request.prefix[..], &request.passes].concat())
            {
                bail!(hint);
            }
            if !choice.outside.is_empty() {
                ensure!(
                    !self.no_reference || !subject.passes().is_empty(),
                    "with --no-reference and no passes or flags, there is nothing to compare"
                );
                self.check_language(&*subject)?;
            }
            Ok((subject, request))
        };
        choice.subjects()?.into_iter().map(prepare).collect()
    }

    /// A sweep of programs that the compiler refuses would check nothing.
    fn check_language(&self, subject: &dyn Subject) -> anyhow::Result<()> {
        if let Some(shortfall) =
            self.generation_for(subject).and_then(|it| probe(subject, it.options))
        {
            ensure!(!shortfall.is_deliberate(), "{shortfall}");
            shortfall.to_string().lines().for_each(warn);
        }
        Ok(())
    }

    fn request(&self, subject: &mut dyn Subject) -> anyhow::Result<Request> {
        let chosen = self.passes.choice();
        let is_one_order = chosen.is_one_order() && self.depth.is_none();
        let orders = self.orders.or(is_one_order.then_some(Orders::Fixed));
        ensure!(
            orders == Some(Orders::Fixed) || chosen.repeats.is_none(),
            "--iter repeats one order, so it goes with `--orders fixed` only"
        );
        let passes = chosen.set(subject).map_err(Error::msg)?;
        let is_default = orders.is_none() && self.depth.is_none() && chosen.is_default();
        let mut extras = subject.extras(is_default).map_err(Error::msg)?;
        // Only the default mix walks the opening, but the scorecard leaves each pass out of it.
        if !is_default
            && orders != Some(Orders::Fixed)
            && chosen.is_default()
            && let Some(o2) = subject.named_order("O2")
            && o2.iter().any(|pass| subject.default_set().contains(pass))
        {
            extras.opening = subject.enlist_named(&o2).map_err(Error::msg)?;
        }
        let mut enlist = |orders: &[String]| {
            let passes: Vec<_> = orders.iter().flat_map(|order| spelling::split(order)).collect();
            subject.enlist_named(&passes).map_err(Error::msg)
        };
        let usual_period = if self.fail_fast { 0 } else { scorecard::DEFAULT_PERIOD };
        Ok(Request {
            orders,
            passes,
            extras,
            depth: self.depth,
            score_every: self.score_every.unwrap_or(usual_period),
            required: enlist(&self.require)?,
            prefix: enlist(self.prefix.as_slice())?,
        })
    }

    fn shard(&self) -> Shard {
        self.shard.unwrap_or(Shard::WHOLE)
    }

    fn generation_for(&self, subject: &dyn Subject) -> Option<Generation> {
        let mut generation = self.generation()?;
        subject.lacks().iter().for_each(|feature| generation.options.without.insert(feature));
        Some(generation)
    }

    fn generation(&self) -> Option<Generation> {
        let is_unlimited = self.random.is_none() && self.time.is_none();
        let time = if is_unlimited { Some(DEFAULT_TIME) } else { self.time };
        let generation =
            Generation { options: self.generator.to_options(), count: self.random, time };
        (self.paths.is_empty() || !is_unlimited).then_some(generation)
    }
}
