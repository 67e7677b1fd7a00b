//! Distinct programs checked for each second of CPU, beside the usual loop.
//!
//! Each run of the loop counts as one distinct program, though most orders repeat an earlier one.
//! Our time covers everything from reading the C to the last verdict.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use phasefuzz_crosscheck::{own_cpu_time, peak_memory};
use phasefuzz_harness::back::Faults;
use phasefuzz_harness::back::passes::Order;
use phasefuzz_harness::builtin::BuiltIn;
use phasefuzz_harness::examine::Examiner;
use phasefuzz_harness::plan::{Orders, Plan, Request};
use phasefuzz_harness::summary::Summary;
use phasefuzz_harness::sweep::{Generation, Sweep};
use phasefuzz_harness::{files, generator, threads};
use phasefuzz_render::{Align, Table, grouped};

use crate::peers::{Headline, Target};
use crate::usual_loop::UsualLoop;

const SMALL_BENCHMARKS: [&str; 5] = ["bubble", "fib_rec", "loop_sum", "matmul", "strops"];
/// A sweep that is over sooner is repeated.
const LEAST_TIME: Duration = Duration::from_secs(2);
const GENERATED_PROGRAMS: u64 = 1000;
/// The loop runs on this many generated programs.
const GENERATED_SAMPLE: u32 = 10;

#[derive(clap::Args)]
pub struct Args {
    /// The orders that the usual loop runs for each row
    #[arg(long, default_value_t = 40, value_parser = clap::value_parser!(u32).range(10..))]
    peer_orders: u32,

    /// Also sweep every order of ten passes on each small benchmark, and of twelve on bubble
    #[arg(long)]
    deep: bool,
}

/// One sweep, timed.
struct Timed {
    summary: Summary,
    cpu: Duration,
    wall: Duration,
}

pub fn run(args: Args) -> Result<Vec<Headline>> {
    let numbers =
        ["orders", "distinct", "wall s", "CPU s", "us each", "loop ms", "ratio", "in loop runs"];
    let columns = numbers.map(|heading| (heading, Align::Right));
    let mut table = Table::new([("work", Align::Left)].into_iter().chain(columns));
    let mut headlines = Vec::new();
    let mut add_row = |work: String,
                       Timed { summary, cpu, wall },
                       peer: Duration,
                       runs: Option<u32>| {
        let each = cpu.as_secs_f64() / summary.states as f64;
        let orders = grouped(summary.orders.unwrap_or_default());
        let (what, ours, target) = match runs {
            None => {
                ("a distinct program".into(), Duration::from_secs_f64(each), Target::Faster(500.0))
            }
            Some(_) if !summary.complete => {
                (format!("only {orders} orders"), cpu, Target::Unfinished)
            }
            Some(runs) => (format!("all {orders} orders"), cpu, Target::Within(runs.into())),
        };
        let work_done = format!("{what}: {work}");
        headlines.push(Headline {
            work: work_done,
            peer: "one opt | llc | ld | qemu",
            ours,
            theirs: peer,
            target,
        });
        table.row([
            work,
            orders,
            grouped(summary.states),
            format!("{:.2}", wall.as_secs_f64()),
            format!("{:.2}", cpu.as_secs_f64()),
            format!("{:.1}", each * 1e6),
            format!("{:.1}", peer.as_secs_f64() * 1e3),
            format!("{:.0}", peer.as_secs_f64() / each),
            format!("{:.0}", cpu.div_duration_f64(peer)),
        ]);
    };
    let core = Order::core();
    let mut rows = vec![("bubble", core.to_string(), None)];
    if args.deep {
        rows.extend(SMALL_BENCHMARKS.map(|name| (name, format!("{core},mem2reg,cse"), Some(100))));
        rows.push(("bubble", format!("{core},mem2reg,cse,licm,color"), Some(2000)));
    }
    for (name, passes, runs) in rows {
        let path = benchmark(name);
        let passes: Order = passes.parse()?;
        let peer = UsualLoop::new(&files::read(&path)?)?.time_per_order(args.peer_orders)?;
        add_row(
            format!("{name}, {} passes", passes.0.len()),
            time_sweep(Some((path, &passes)), None)?,
            peer,
            runs,
        );
    }
    let peer = time_loop_on_generated(args.peer_orders)?;
    add_row("generated, every pass".into(), time_sweep(None, None)?, peer, None);
    let peak = peak_memory() >> 20;
    writeln!(io::stdout(), "{table}\nThe process never held more than {peak} MiB.\n")?;
    Ok(headlines)
}

/// Wall-clock time on two threads, beside that on one.
pub fn threads() -> Result<Vec<Headline>> {
    let passes = format!("{},mem2reg", Order::core()).parse()?;
    let line = |work: &str, file: Option<(PathBuf, &Order)>| {
        let wall =
            |jobs| Ok::<_, anyhow::Error>(time_sweep(file.clone(), NonZeroUsize::new(jobs))?.wall);
        let (work, target) = (format!("two threads, {work}"), Target::Faster(1.8));
        Ok(Headline { work, peer: "one thread", theirs: wall(1)?, ours: wall(2)?, target })
    };
    [line("many programs", None), line("one program", Some((benchmark("bubble"), &passes)))]
        .into_iter()
        .collect()
}

fn benchmark(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(name).with_extension("c")
}

/// Sweeps every order of some passes on a file, or else the default orders on generated programs.
fn time_sweep(file: Option<(PathBuf, &Order)>, jobs: Option<NonZeroUsize>) -> Result<Timed> {
    let mut subject = BuiltIn::new(Faults::NONE);
    let request = match file {
        Some((_, passes)) => Request {
            orders: Some(Orders::All),
            passes: subject.enlist(passes),
            ..Request::default()
        },
        None => subject.default_request(),
    };
    let generation =
        Generation { options: Default::default(), count: Some(GENERATED_PROGRAMS), time: None };
    let sweep = Sweep {
        examiner: Examiner::new(&subject),
        plan: Plan::new(request)?,
        generation: file.is_none().then_some(generation),
        files: file.into_iter().map(|(path, _)| path).collect(),
        c_options: Default::default(),
        seed: 1,
        fail_fast: false,
    };
    let pool = threads::pool(jobs)?;
    let (started, cpu_before) = (Instant::now(), own_cpu_time());
    let mut repeats = 0;
    loop {
        let search = pool.install(|| sweep.search(&()));
        ensure!(search.groups.is_empty(), "the sweep found a failure");
        ensure!(
            !search.summary.means_nothing() && search.summary.errors.is_empty(),
            "{:?}",
            search.summary.notes
        );
        repeats += 1;
        if started.elapsed() >= LEAST_TIME {
            let (cpu, wall) =
                ((own_cpu_time() - cpu_before) / repeats, started.elapsed() / repeats);
            return Ok(Timed { summary: search.summary, cpu, wall });
        }
    }
}

fn time_loop_on_generated(orders: u32) -> Result<Duration> {
    let time_one = |seed: u32| {
        let source = generator::from_seed(seed.into(), &Default::default()).source();
        UsualLoop::new(source.as_bytes())?.time_per_order(orders / GENERATED_SAMPLE)
    };
    Ok((0..GENERATED_SAMPLE).map(time_one).sum::<Result<Duration>>()? / GENERATED_SAMPLE)
}
