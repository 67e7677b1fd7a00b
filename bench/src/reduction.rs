//! Reduction beside C-Vise, on the same miscompiled programs.
//!
//! C-Vise gets the script that its manual advises: the quick test for the bug first, and then
//! warnings and sanitizers to keep undefined behaviour out. Both reducers use every core.

use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Error, Result, bail, ensure};
use phasefuzz_crosscheck::{End, Scratch, Tool, all_cpu_time, children_cpu_time};
use phasefuzz_harness::back::Fault;
use phasefuzz_harness::back::passes::Order;
use phasefuzz_harness::choice::{Choice, OrderChoice};
use phasefuzz_harness::failure::Kind;
use phasefuzz_harness::outside::Definition;
use phasefuzz_harness::reduce_file::FileReduction;
use phasefuzz_harness::{front, generator, reduce, threads};
use phasefuzz_render::{Align, Table};

use crate::cases::{Size, median};
use crate::csmith;
use crate::peers::{self, Headline, Target};

/// Csmith's programs are taken from around its median size.
const CSMITH_BYTES: std::ops::Range<usize> = 40_000..100_000;
const SEEDS: std::ops::Range<u64> = 1..200;
/// In place of a planted fault, GCC with one opcode swapped.
const SWAPPING_GCC: &str = "swapping-gcc";
const WRAPPER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/examples/swapping-gcc.sh");

#[derive(Clone, Copy, Debug)]
enum Source {
    Generated,
    Csmith,
}

/// Each row takes the first seed whose program the fault gives wrong output under the core order.
const ROWS: [(Source, &str); 6] = [
    (Source::Generated, SWAPPING_GCC),
    (Source::Generated, "copyprop-stale-source"),
    (Source::Generated, "storefwd-no-narrowing"),
    (Source::Generated, "constfold-wrong-width"),
    (Source::Csmith, "copyprop-stale-destination"),
    (Source::Csmith, "regstack-across-calls"),
];

#[derive(clap::Args)]
pub struct Args {
    /// Stop C-Vise after this many seconds on one program
    #[arg(long, default_value_t = 600)]
    cap: u64,

    /// Only the row of this fault
    #[arg(long, value_name = "FAULT", value_parser = ROWS.map(|row| row.1))]
    only: Option<String>,

    /// Also stop it once it has taken this many times as long as we did; a tenth of that for GCC
    #[arg(long, default_value_t = 10_000)]
    cutoff: u32,
}

/// What one reducer made of one program.
struct Reduced {
    source: String,
    wall: Duration,
    cpu: Duration,
    is_finished: bool,
}

pub fn run(args: Args) -> Result<Vec<Headline>> {
    let (phasefuzz, mut headlines) = (peers::phasefuzz()?, Vec::new());
    let numbers = ["tokens", "ours", "cvise", "our s", "cvise s", "ratio", "CPU ratio"]
        .map(|heading| (heading, Align::Right));
    let mut table =
        Table::new([("program", Align::Left), ("fault", Align::Left)].into_iter().chain(numbers));
    let mut results = Vec::new();
    for (source, fault) in
        ROWS.into_iter().filter(|row| args.only.as_ref().is_none_or(|it| it == row.1))
    {
        let (seed, text, ours) = first_failure(source, fault)?;
        // With GCC, most of the time of either reducer is the compiler's.
        let share = if fault == SWAPPING_GCC { 10 } else { 1 };
        let cap = Duration::from_secs(args.cap).min(ours.wall * args.cutoff / share);
        let theirs = run_cvise(&text, fault, &phasefuzz, cap)?;
        headlines.push(Headline {
            work: format!("reducing {fault}"),
            peer: if theirs.is_finished { "cvise" } else { "cvise, stopped unfinished" },
            ours: ours.wall,
            theirs: theirs.wall,
            target: Target::Faster(100.0 / f64::from(share)),
        });
        writeln!(
            io::stdout(),
            "// {source:?} {seed}, ours\n{}\n// C-Vise\n{:.2000}",
            ours.source,
            theirs.source
        )?;
        let tokens = [&text, &ours.source, &theirs.source].map(|source| Size::of(source).tokens);
        let (ratio, at_least) =
            (theirs.wall.div_duration_f64(ours.wall), if theirs.is_finished { "" } else { ">" });
        let names = [format!("{source:?} {seed}"), fault.into()];
        table.row(names.into_iter().chain(tokens.map(|count| count.to_string())).chain([
            format!("{:.2}", ours.wall.as_secs_f64()),
            format!("{at_least}{:.0}", theirs.wall.as_secs_f64()),
            format!("{at_least}{ratio:.0}"),
            format!("{at_least}{:.0}", theirs.cpu.div_duration_f64(ours.cpu)),
        ]));
        results.push([tokens[1] as f64, tokens[2] as f64, ratio]);
    }
    let [ours, theirs, ratio] =
        [0, 1, 2].map(|column| median(results.iter().map(|row| row[column])).unwrap_or_default());
    writeln!(
        io::stdout(),
        "{table}\nmedian: {ours} tokens against {theirs}, {ratio:.0} times as fast; > marks a run of C-Vise that was stopped\n"
    )?;
    Ok(headlines)
}

/// The seed and text of the first program that fails, and our reduction of it.
fn first_failure(source: Source, fault: &str) -> Result<(u64, String, Reduced)> {
    let (scratch, pool) = (Scratch::new()?, threads::pool(None)?);
    let (order, choice) = if fault == SWAPPING_GCC {
        let command = format!("'{WRAPPER}' {{in}} {{out}}").parse().map_err(Error::msg)?;
        let outside = vec![Definition::of_command(command, &[])];
        (OrderChoice::default(), Choice { outside, ..Choice::default() })
    } else {
        let faults = [Fault::named(fault)?].into_iter().collect();
        (OrderChoice::spelled(Order::core()), Choice::with_faults(faults))
    };
    let reduction = FileReduction {
        c_options: front::Options {
            include_dirs: vec![csmith::HEADERS.into()],
            ..Default::default()
        },
        order,
        choice,
        reduction: reduce::Options::within(&Default::default()),
        out: scratch.path().into(),
    };
    for seed in SEEDS {
        let Some(text) = program(source, seed)? else { continue };
        let path = scratch.write("program.c", &text)?;
        let (started, cpu_before) = (Instant::now(), all_cpu_time());
        // Some of Csmith's programs never end.
        let Ok(summary) = pool.install(|| reduction.run(&path, &())) else { continue };
        let (wall, cpu) = (started.elapsed(), all_cpu_time() - cpu_before);
        if let Some(finding) = summary
            .findings
            .into_iter()
            .find(|finding| matches!(finding.kind, Kind::WrongOutput | Kind::WrongBaseline))
        {
            return Ok((
                seed,
                text,
                Reduced { source: finding.source, wall, cpu, is_finished: true },
            ));
        }
    }
    bail!("no {source:?} program shows {fault}")
}

fn program(source: Source, seed: u64) -> Result<Option<String>> {
    Ok(match source {
        Source::Generated => Some(generator::from_seed(seed, &Default::default()).source()),
        Source::Csmith => {
            let (text, _) = csmith::generate(seed, &[])?;
            Some(String::from_utf8(text)?).filter(|text| CSMITH_BYTES.contains(&text.len()))
        }
    })
}

fn run_cvise(text: &str, fault: &str, phasefuzz: &Path, cap: Duration) -> Result<Reduced> {
    let scratch = Scratch::new()?;
    let path = scratch.write("program.c", text)?;
    let script = scratch.write("interesting.sh", include_str!("interesting.sh"))?;
    fs::set_permissions(&script, fs::Permissions::from_mode(0o755))?;
    let jobs = std::thread::available_parallelism()?.to_string();
    let cvise = Tool::CVISE
        .args(["--n", &jobs, "--tidy"])
        .args([&script, Path::new("program.c")])
        .current_dir(scratch.path());
    let cvise = cvise
        .env("PHASEFUZZ", phasefuzz)
        .env("ORDER", Order::core().to_string())
        .env("FAULT", fault)
        .env("WRAPPER", if fault == SWAPPING_GCC { WRAPPER } else { "" })
        .env("HEADERS", csmith::HEADERS)
        .env("TMPDIR", scratch.path());
    let (started, cpu_before) = (Instant::now(), children_cpu_time());
    let output = cvise.timeout(cap).run()?;
    let (wall, cpu) = (started.elapsed(), children_cpu_time() - cpu_before);
    let source = fs::read_to_string(path)?;
    ensure!(
        source != text,
        "C-Vise did not reduce the program: {}",
        String::from_utf8_lossy(&output.stdout)
    );
    Ok(Reduced { source, wall, cpu, is_finished: output.end == End::Exited(0) })
}
