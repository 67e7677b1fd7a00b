//! The simulator beside `qemu-riscv64`, on the same assembly from `gcc -O2`.
//!
//! QEMU runs it linked with glibc. The simulator runs it linked with its own library and with every
//! check on, as a sweep does, and also runs QEMU's executable. Times are CPU time, from load to exit.
//! A long program is a benchmark whose `main` is called again and again, if it can be.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, ensure};
use phasefuzz_crosscheck::{Scratch, Tool, children_cpu_time, own_cpu_time};
use phasefuzz_harness::asm::{self, Image, Source};
use phasefuzz_harness::machine::{End, Machine, Options, Outcome};
use phasefuzz_harness::{files, toolchain};
use phasefuzz_render::{Align, Table, grouped};

use crate::peers::{self, Headline, Target, geometric_mean};

const FLAGS: [&str; 2] = ["-O2", "-fno-pie"];
const REPEAT: &str = "int once(void); int main(void) { for (long i = TIMES; i; i--) once(); }";
/// A run that is over sooner is repeated.
const LEAST_TIME: Duration = Duration::from_millis(100);
/// A program whose time goes to the C library more than this would compare libraries.
const MOST_LIBRARY_SHARE: f64 = 0.1;

#[derive(clap::Args)]
pub struct Args {
    /// The instructions that each long program runs, about
    #[arg(long, default_value_t = 1_000_000_000)]
    instructions: u64,
}

/// One program in the two forms that are run.
struct Built {
    has_floats: bool,
    linked: Image,
    executable: phasefuzz_crosscheck::Executable,
}

/// The seconds that one program takes in each way.
struct Times {
    has_floats: bool,
    instructions: u64,
    qemu: f64,
    linked: f64,
    elf: f64,
}

pub fn run(args: Args) -> Result<Vec<Headline>> {
    let (mut short, mut long, mut left_out) = (Vec::new(), Vec::new(), Vec::new());
    for path in files::find_c_files(&[PathBuf::from(env!("CARGO_MANIFEST_DIR"))])? {
        let name = path.file_stem().unwrap_or_default().display().to_string();
        let scratch = Scratch::new()?;
        let once = build(&scratch, &path, 1)?;
        let times = measure(&once)?;
        let repeats = args.instructions.div_ceil(times.instructions);
        short.push((name.clone(), times));
        match obstacle_to_repeating(&once, &build(&scratch, &path, 3)?) {
            Some(obstacle) => left_out.push(format!("{name} ({obstacle})")),
            None => long.push((name, measure(&build(&scratch, &path, repeats)?)?)),
        }
    }
    let mut out = io::stdout().lock();
    writeln!(out, "Short programs; the ratio is QEMU's time to ours.")?;
    writeln!(out, "{}", table(&short, |qemu, ours| qemu / ours))?;
    writeln!(out, "Long programs; the ratio is our time to QEMU's.")?;
    writeln!(out, "{}", table(&long, |qemu, ours| ours / qemu))?;
    writeln!(out, "Not repeated: {}\n", left_out.join(", "))?;
    let (floating, integer): (Vec<_>, Vec<_>) = long.into_iter().partition(|(_, it)| it.has_floats);
    Ok(vec![
        headline("a short program, load to exit", &short, Target::Faster(200.0)),
        headline("a long integer program", &integer, Target::Within(3.0)),
        headline("a long floating-point program", &floating, Target::Within(3.0)),
    ])
}

fn headline(work: &str, rows: &[(String, Times)], target: Target) -> Headline {
    let mean = |time: fn(&Times) -> f64| {
        Duration::from_secs_f64(geometric_mean(rows.iter().map(|it| time(&it.1))))
    };
    let work = format!("{work}, mean of {}", rows.len());
    Headline {
        work,
        peer: "qemu-riscv64",
        ours: mean(|it| it.linked),
        theirs: mean(|it| it.qemu),
        target,
    }
}

fn build(scratch: &Scratch, program: &Path, times: u64) -> Result<Built> {
    let compile = |path: &Path, define: &str| {
        Tool::GCC.args(FLAGS).args([define, "-S", "-o", "-"]).arg(path).succeed()
    };
    let texts = [
        ("once.s", compile(program, "-Dmain=once")?),
        ("repeat.s", compile(&scratch.write("repeat.c", REPEAT)?, &format!("-DTIMES={times}"))?),
    ];
    let paths: Result<Vec<_>> =
        texts.iter().map(|(name, text)| scratch.write(name, text)).collect();
    Ok(Built {
        has_floats: texts[0].1.windows(5).any(|word| word == b"fmul."),
        linked: toolchain::link(&texts.each_ref().map(|(name, text)| Source { name, text }))?,
        executable: scratch.build(Tool::GCC, &[], &paths?)?,
    })
}

fn obstacle_to_repeating(once: &Built, thrice: &Built) -> Option<&'static str> {
    let mut timing = phasefuzz_harness::machine::Timing::new(&Default::default());
    let (mut machine, options) =
        (Machine::new(), Options { fuel: 100_000_000, ..Options::default() });
    let first = machine.run_attached(&(&once.linked).into(), &options, None, Some(&mut timing));
    if timing.statistics().library as f64 > MOST_LIBRARY_SHARE * first.instructions as f64 {
        return Some("too much of it is library calls");
    }
    let repeated = machine.run(&(&thrice.linked).into(), &options);
    (repeated.stdout != first.stdout.repeat(3)).then_some("it keeps state")
}

fn measure(built: &Built) -> Result<Times> {
    let (qemu, expected) = time(children_cpu_time, || built.executable.invocation().succeed())?;
    let (mut machine, options) =
        (Machine::new(), Options { output_limit: 1 << 30, ..Options::default() });
    let mut simulate = |image: &Image| -> Result<Outcome> {
        let outcome = machine.run(&image.into(), &options);
        ensure!(outcome.end == End::Exit(0) && outcome.stdout == expected, "the outputs differ");
        Ok(outcome)
    };
    let (linked, outcome) = time(own_cpu_time, || simulate(&built.linked))?;
    let bytes = files::read(built.executable.path())?;
    let (elf, _) = time(own_cpu_time, || simulate(&asm::load_elf(&bytes)?))?;
    Ok(Times {
        has_floats: built.has_floats,
        instructions: outcome.instructions,
        qemu,
        linked,
        elf,
    })
}

/// The mean seconds of `work` by `clock`, and its last result.
fn time<T>(clock: fn() -> Duration, work: impl FnMut() -> Result<T>) -> Result<(f64, T)> {
    peers::time(clock, LEAST_TIME, work).map(|(time, result)| (time.as_secs_f64(), result))
}

fn table(rows: &[(String, Times)], ratio: fn(f64, f64) -> f64) -> Table {
    let numbers = ["instructions", "QEMU ms", "linked ms", "ratio", "ELF ms", "ratio"];
    let columns = numbers.map(|heading| (heading, Align::Right));
    let mut table = Table::new([("program", Align::Left)].into_iter().chain(columns));
    let milliseconds = |seconds: f64| format!("{:.3}", seconds * 1e3);
    for (name, Times { instructions, qemu, linked, elf, .. }) in rows {
        let both =
            [linked, elf].map(|&ours| [milliseconds(ours), format!("{:.1}", ratio(*qemu, ours))]);
        table.row(
            [name.clone(), grouped(*instructions), milliseconds(*qemu)]
                .iter()
                .chain(both.as_flattened()),
        );
    }
    let mean = |ours: fn(&Times) -> f64| {
        format!(
            "{:.1}",
            geometric_mean(rows.iter().map(|(_, times)| ratio(times.qemu, ours(times))))
        )
    };
    table.row(["geometric mean", "", "", "", &mean(|it| it.linked), "", &mean(|it| it.elf)]);
    table
}
