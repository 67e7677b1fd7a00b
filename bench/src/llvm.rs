//! Every order of eight LLVM passes through the `llvm` preset, beside running each order.

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Error, Result, ensure};
use phasefuzz_crosscheck::all_cpu_time;
use phasefuzz_harness::examine::Examiner;
use phasefuzz_harness::outside::{Definition, OutsideSubject};
use phasefuzz_harness::plan::{Orders, Plan, Request};
use phasefuzz_harness::subject::Subject;
use phasefuzz_harness::sweep::Sweep;
use phasefuzz_harness::{files, threads};
use phasefuzz_render::grouped;

use crate::usual_loop::{PASSES, UsualLoop};

#[derive(clap::Args)]
pub struct Args {
    /// The program
    #[arg(default_value = concat!(env!("CARGO_MANIFEST_DIR"), "/bubble.c"))]
    program: PathBuf,

    /// The orders that are run one by one, half before the sweep and half after
    #[arg(long, default_value_t = 100, value_parser = clap::value_parser!(u32).range(10..))]
    peer_orders: u32,
}

pub fn run(args: Args) -> Result<()> {
    let usual = UsualLoop::new(&files::read(&args.program)?)?;
    let before = usual.time_per_order(args.peer_orders / 2)?;

    let (started, cpu_before) = (Instant::now(), all_cpu_time());
    let mut subject = OutsideSubject::new(Definition::within("llvm", "")?)?;
    let passes = subject.enlist_named(&PASSES.map(String::from)).map_err(Error::msg)?;
    let sweep = Sweep {
        examiner: Examiner::new(&subject),
        plan: Plan::new(Request { orders: Some(Orders::All), passes, ..Request::default() })?,
        files: vec![args.program],
        c_options: Default::default(),
        generation: None,
        seed: 0,
        fail_fast: false,
    };
    let search = threads::pool(None)?.install(|| sweep.search(&()));
    let (wall, cpu) = (started.elapsed(), all_cpu_time() - cpu_before);
    ensure!(search.groups.is_empty() && search.summary.complete, "the sweep was not clean");

    let each = (before + usual.time_per_order(args.peer_orders / 2)?) / 2;
    let orders = search.summary.orders.unwrap_or_default();
    Ok(writeln!(
        io::stdout(),
        "{} orders, {} distinct programs, {} runs: {wall:.0?}, and {cpu:.0?} of CPU.\n\
         One by one, at {each:.1?} of CPU each, they would take {:.0} times as long.",
        grouped(orders),
        grouped(search.summary.states),
        grouped(search.summary.simulations),
        orders as f64 * each.div_duration_f64(cpu),
    )?)
}
