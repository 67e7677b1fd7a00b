//! Fresh programs, each generated, compiled at `-O0` and `-O2`, run and compared, beside Csmith, GCC
//! and QEMU. Times are CPU time for a program.
//!
//! Ours also runs the reference. Csmith is not charged for programs that are of another size or do
//! not end, and we get as many bytes of C as it wrote.

use std::ops::Range;
use std::time::Duration;

use anyhow::{Error, Result, anyhow, ensure};
use phasefuzz_crosscheck::{End, Scratch, Tool, children_cpu_time, own_cpu_time};
use phasefuzz_harness::back::Faults;
use phasefuzz_harness::back::passes::Order;
use phasefuzz_harness::builtin::BuiltIn;
use phasefuzz_harness::experiment::Experiment;
use phasefuzz_harness::generator::{self, Options};
use phasefuzz_harness::judge::{Patience, consult_reference};
use phasefuzz_harness::program::Specimen;

use crate::csmith;
use crate::peers::{Headline, Target};

const SMALL_CSMITH: [&str; 9] = [
    "--concise",
    "--max-funcs",
    "2",
    "--max-block-size",
    "2",
    "--max-block-depth",
    "3",
    "--max-expr-complexity",
    "4",
];
const SMALL_BYTES: Range<usize> = 3000..8000;
const RUN_LIMIT: Duration = Duration::from_secs(1);
/// We check about this many bytes of C for each line of the table.
const OUR_BYTES: usize = 2_000_000;

#[derive(clap::Args)]
pub struct Args {
    /// How many of Csmith's programs are timed at each size
    #[arg(long, default_value_t = 12, value_parser = clap::value_parser!(u32).range(1..))]
    csmith_programs: u32,
}

pub fn run(args: Args) -> Result<Vec<Headline>> {
    let line = |options: &[&str], sizes, least| {
        let (theirs, bytes) = time_csmith(options, sizes, args.csmith_programs)?;
        let work = format!("a fresh program of {} KB at -O0 and -O2", bytes / 1000);
        let (ours, target) = (time_ours(bytes)?, Target::Faster(least));
        Ok::<_, Error>(Headline { work, peer: "Csmith, GCC, QEMU", ours, theirs, target })
    };
    Ok(vec![line(&SMALL_CSMITH, SMALL_BYTES, 50.0)?, line(&["--concise"], 0..usize::MAX, 20.0)?])
}

/// The mean time and size.
fn time_csmith(options: &[&str], sizes: Range<usize>, count: u32) -> Result<(Duration, usize)> {
    let (mut total, mut bytes, mut timed) = (Duration::ZERO, 0, 0);
    for seed in 1.. {
        let (scratch, before) = (Scratch::new()?, children_cpu_time());
        let (text, _) = csmith::generate(seed, options)?;
        if !sizes.contains(&text.len()) {
            continue;
        }
        let file = scratch.write("program.c", &text)?;
        let run = |level| {
            let built = scratch.build(Tool::GCC, &[level, "-I", csmith::HEADERS], &[&file])?;
            built.invocation().timeout(RUN_LIMIT).run()
        };
        let baseline = run("-O0")?;
        if baseline.end != End::Exited(0) {
            continue;
        }
        ensure!(run("-O2")?.stdout == baseline.stdout, "GCC miscompiles Csmith's program {seed}");
        (total, bytes, timed) =
            (total + (children_cpu_time() - before), bytes + text.len(), timed + 1);
        if timed == count {
            break;
        }
    }
    Ok((total / count, bytes / count as usize))
}

fn time_ours(bytes: usize) -> Result<Duration> {
    let mut subject = BuiltIn::new(Faults::NONE);
    let order = subject.enlist(&Order::named("O2").expect("it is one of the named orders"));
    let (options, count) = (options_for(bytes), (OUR_BYTES / bytes).max(1) as u32);
    let before = own_cpu_time();
    for seed in 0..count {
        let unit = generator::from_seed(seed.into(), &options).unit;
        let specimen = Specimen::generated(unit, String::new()).map_err(Error::msg)?;
        let expected = consult_reference(&specimen).map_err(Error::msg)?;
        let wrong = |failure: &dyn std::fmt::Debug| anyhow!("program {seed} fails: {failure:?}");
        let experiment =
            Experiment::start(&subject, &specimen.program, expected.as_ref(), Patience::Ample)
                .map_err(|it| wrong(&it))?;
        let apply = |from, &pass| experiment.compilation().apply(&from, pass);
        let optimised =
            order.iter().try_fold(experiment.baseline().clone(), apply).map_err(|it| wrong(&it))?;
        experiment.verdict(&optimised).map_err(|it| wrong(&it))?;
    }
    Ok((own_cpu_time() - before) / count)
}

/// The options whose programs have about `bytes` bytes.
fn options_for(bytes: usize) -> Options {
    const SAMPLE: usize = 50;
    let default = Options::default();
    let sizes =
        (0..SAMPLE as u64).map(|seed| generator::from_seed(seed, &default).unit.to_string().len());
    Options { size: bytes * default.size * SAMPLE / sizes.sum::<usize>(), ..default }
}
