//! How small and how sound the case of each planted fault is.

use std::io::{self, Write};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use phasefuzz_crosscheck::{End, Scratch, Tool};
use phasefuzz_harness::back::Fault;
use phasefuzz_harness::builtin::BuiltIn;
use phasefuzz_harness::examine::Examiner;
use phasefuzz_harness::experiment::Scrutiny;
use phasefuzz_harness::plan::{Orders, Plan, Request};
use phasefuzz_harness::summary::Finding;
use phasefuzz_harness::sweep::{Generation, Search, Sweep};
use phasefuzz_harness::triage::Triage;
use phasefuzz_harness::{front, reduce, threads};
use phasefuzz_render::{Align, Table};

#[derive(clap::Args)]
pub struct Args {
    /// The faults to try [default: all]
    #[arg(value_parser = Fault::named)]
    faults: Vec<&'static Fault>,

    /// The seed of the sweeps that find them
    #[arg(long, default_value_t = 1)]
    seed: u64,

    /// Give up on a fault after this many programs
    #[arg(long, default_value_t = 3000)]
    programs: u64,

    /// Print each case as well
    #[arg(long)]
    show: bool,
}

/// The size of a C text.
#[derive(Clone, Copy)]
pub struct Size {
    /// Lines that are not blank.
    pub lines: usize,
    pub tokens: usize,
}

impl Size {
    pub fn of(source: &str) -> Size {
        let lines = source.lines().filter(|line| !line.trim().is_empty()).count();
        Size { lines, tokens: front::count_tokens(source.as_bytes()) }
    }
}

pub fn median<T: PartialOrd + Copy>(values: impl IntoIterator<Item = T>) -> Option<T> {
    let mut values: Vec<T> = values.into_iter().collect();
    values.sort_by(|a, b| a.partial_cmp(b).expect("measurements are numbers"));
    values.get(values.len() / 2).copied()
}

pub fn run(args: Args) -> Result<()> {
    let numbers = ["lines", "tokens", "passes", "seconds"].map(|heading| (heading, Align::Right));
    let mut table = Table::new(
        [("fault", Align::Left)].into_iter().chain(numbers).chain([("verdict", Align::Left)]),
    );
    let faults = if args.faults.is_empty() { Fault::all().collect() } else { args.faults.clone() };
    let (pool, mut sizes, mut sound) = (threads::pool(None)?, Vec::new(), 0);
    for &fault in &faults {
        let Some((finding, seconds)) = pool.install(|| find_and_reduce(fault, &args))? else {
            table.row([fault.name, "", "", "", "", "not found"].map(String::from));
            continue;
        };
        if args.show {
            writeln!(
                io::stdout(),
                "// {}: {}\n{}",
                fault.name,
                finding.passes.join(","),
                finding.source
            )?;
        }
        let (size, verdict) = (Size::of(&finding.source), pool.install(|| check(fault, &finding)));
        sizes.push(size);
        sound += usize::from(verdict.is_ok());
        let verdict = verdict
            .map_or_else(|error| format!("{error:#}").replace('\n', " "), |()| "sound".into());
        let [lines, tokens, passes] =
            [size.lines, size.tokens, finding.passes.len()].map(|count| count.to_string());
        table.row([fault.name.into(), lines, tokens, passes, format!("{seconds:.2}"), verdict]);
    }
    let lines = median(sizes.iter().map(|size| size.lines)).context("no fault was found")?;
    let tokens = median(sizes.iter().map(|size| size.tokens)).context("no fault was found")?;
    let (found, total) = (sizes.len(), faults.len());
    writeln!(
        io::stdout(),
        "{table}\n{found} of {total} found, {sound} sound; median {lines} lines and {tokens} tokens"
    )?;
    ensure!(sound == total, "not every fault has a sound case");
    Ok(())
}

/// The first finding of a default sweep, and the seconds that its reduction and blame took.
fn find_and_reduce(fault: &'static Fault, args: &Args) -> Result<Option<(Finding, f64)>> {
    let mut subject = BuiltIn::new([fault].into_iter().collect());
    let request = subject.default_request();
    let generation =
        Generation { options: Default::default(), count: Some(args.programs), time: None };
    let sweep = Sweep {
        examiner: Examiner::new(&subject),
        plan: Plan::new(request)?,
        generation: Some(generation),
        files: Vec::new(),
        c_options: Default::default(),
        seed: args.seed,
        fail_fast: true,
    };
    let Search { mut summary, groups } = sweep.search(&());
    let (scratch, started) = (Scratch::new()?, Instant::now());
    let reduction = Some(reduce::Options::within(&generation.options));
    Triage { subject: &subject, folder: scratch.path().into(), reduction }.investigate_all(
        groups,
        &mut summary,
        &(),
    )?;
    Ok(summary
        .findings
        .into_iter()
        .next()
        .map(|finding| (finding, started.elapsed().as_secs_f64())))
}

/// A case is sound if Clang takes it, it runs clean under the sanitizers, and no pass can be dropped.
fn check(fault: &'static Fault, finding: &Finding) -> Result<()> {
    ensure!(finding.reduced, "not reduced");
    let scratch = Scratch::new()?;
    let path = scratch.write("case.c", &finding.source)?;
    Tool::CLANG.args(["-fsyntax-only"]).arg(&path).succeed()?;
    let output = scratch.build_sanitized(&[], &[&path])?.run(&[])?;
    let report = String::from_utf8_lossy(&output.stderr);
    ensure!(matches!(output.end, End::Exited(_)) && report.is_empty(), "sanitizers: {report:.100}");
    for dropped in 0..finding.passes.len() {
        let shorter =
            [&finding.passes[..dropped], &finding.passes[dropped + 1..]].concat().join(",");
        let mut subject = BuiltIn::new([fault].into_iter().collect());
        let passes = subject.enlist(&shorter.parse()?);
        let sweep = Sweep {
            examiner: Examiner { scrutiny: Scrutiny::Repeated, ..Examiner::new(&subject) },
            plan: Plan::new(Request { passes, orders: Some(Orders::Fixed), ..Request::default() })?,
            generation: None,
            files: vec![path.clone()],
            c_options: Default::default(),
            seed: 0,
            fail_fast: false,
        };
        let Search { summary, groups } = sweep.search(&());
        ensure!(summary.programs == 1, "the case cannot be judged");
        let fails_alike = groups.iter().any(|group| {
            group.suspects[0].symptom.failure.kind == finding.kind
                && group.suspects[0].culprit() == finding.culprit
        });
        ensure!(!fails_alike, "it also fails with `{shorter}`");
    }
    Ok(())
}
