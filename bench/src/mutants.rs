//! How many wrong instructions a generator's programs expose, where nobody chose the faults.
//!
//! GCC compiles each program at `-O1`. For each swap of an opcode for a near neighbour, one of the
//! program's instructions with that opcode is swapped, at a place that only the seed decides. The
//! swap is exposed if some program then prints something else or ends differently. A second figure
//! also counts a swap that shows only when every instruction with the opcode is swapped.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use phasefuzz_crosscheck::{Scratch, Tool};
use phasefuzz_harness::machine::{self, AbiChecks, End, Executable, Machine, Outcome};
use phasefuzz_harness::{files, generator, toolchain};
use phasefuzz_render::{Align, Table};
use rayon::prelude::*;

use crate::csmith;
use crate::neighbours::{self, Swap};

/// A program that runs longer than this is taken never to end, and exposes nothing.
const FUEL: u64 = 200_000_000;

/// Swaps opcodes in GCC's output, and counts the swaps that our programs and Csmith's expose.
#[derive(clap::Args)]
pub struct Args {
    /// How many programs each generator writes.
    #[arg(long, default_value_t = 100)]
    programs: u64,
    /// The seed of the first program.
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Leave Csmith out, which takes most of the time.
    #[arg(long)]
    no_csmith: bool,
    /// List every swap, not only those that our programs miss.
    #[arg(long)]
    all: bool,
}

/// In how many programs a swap was planted, and how many of them showed it.
#[derive(Clone, Copy, Default)]
struct Tally {
    planted: u64,
    shown: u64,
    /// Whether it showed at one place or, failing that, at all of a program's places together.
    shown_at_all: bool,
}

/// What some programs did.
#[derive(Default)]
struct Score {
    opcodes: BTreeSet<String>,
    swaps: BTreeMap<Swap, Tally>,
    endless: u64,
}

impl Score {
    fn merge(mut self, other: Self) -> Self {
        self.opcodes.extend(other.opcodes);
        self.endless += other.endless;
        for (swap, Tally { planted, shown, shown_at_all }) in other.swaps {
            let tally = self.swaps.entry(swap).or_default();
            tally.planted += planted;
            tally.shown += shown;
            tally.shown_at_all |= shown_at_all;
        }
        self
    }

    fn tally(&self, swap: &Swap) -> Tally {
        self.swaps.get(swap).copied().unwrap_or_default()
    }
}

pub fn run(args: Args) -> Result<()> {
    let ours = |seed| Ok(generator::from_seed(seed, &Default::default()).source().into());
    let csmith = |seed| Ok(csmith::generate(seed, &[])?.0);
    let mut scores = vec![("phasefuzz", score(&args, ours)?)];
    if !args.no_csmith {
        scores.push(("Csmith", score(&args, csmith)?));
    }

    // An opcode that a generator never gets out of GCC counts against it.
    let mut opcodes = opcodes_of_fixed_programs()?;
    opcodes.extend(scores.iter().flat_map(|(_, score)| score.opcodes.iter().cloned()));
    let mut swaps = Vec::new();
    let mut left_out = Vec::new();
    for opcode in &opcodes {
        swaps.extend(neighbours::swaps_of(opcode));
        if neighbours::stands_alone(opcode) {
            left_out.push(opcode.as_str());
        } else {
            ensure!(neighbours::is_listed(opcode), "no neighbour is listed for `{opcode}`");
        }
    }

    let mut out = io::stdout().lock();
    writeln!(out, "{}\n{}", details(&scores, &swaps, args.all), summary(&scores, &swaps))?;
    writeln!(out, "No other opcode takes the same operands as: {}", left_out.join(", "))?;
    for (swap, reason) in neighbours::HARMLESS {
        writeln!(out, "{swap} is left out: {reason}")?;
    }
    Ok(())
}

fn score(args: &Args, write: impl Fn(u64) -> Result<Vec<u8>> + Sync) -> Result<Score> {
    let one = |seed| {
        let scratch = Scratch::new()?;
        let source = scratch.write("program.c", write(seed)?)?;
        mutate(&compile(&source)?, seed).with_context(|| format!("seed {seed}"))
    };
    let seeds = (args.seed..args.seed + args.programs).into_par_iter();
    seeds.map(one).try_reduce(Score::default, |a, b| Ok(a.merge(b)))
}

fn compile(source: &Path) -> Result<String> {
    let flags = ["-O1", "-fno-pie", "-w", "-I", csmith::HEADERS, "-S", "-o", "-"];
    Ok(String::from_utf8(Tool::GCC.args(flags).arg(source).succeed()?)?)
}

fn opcodes_of_fixed_programs() -> Result<BTreeSet<String>> {
    let mut opcodes = BTreeSet::new();
    for path in files::find_c_files(&[Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixed17")])? {
        opcodes.extend(sites(&compile(&path)?).into_keys().map(str::to_owned));
    }
    Ok(opcodes)
}

/// Where each opcode stands in GCC's assembly, in bytes.
fn sites(assembly: &str) -> BTreeMap<&str, Vec<usize>> {
    let mut sites = BTreeMap::<_, Vec<_>>::new();
    let mut offset = 0;
    for line in assembly.split_inclusive('\n') {
        if let Some(opcode) =
            line.strip_prefix('\t').and_then(|rest| rest.split_whitespace().next())
            && opcode.starts_with(|first: char| first.is_ascii_lowercase())
        {
            sites.entry(opcode).or_default().push(offset + 1);
        }
        offset += line.len();
    }
    sites
}

/// Plants each swap that fits one program, one at a time.
fn mutate(assembly: &str, seed: u64) -> Result<Score> {
    let mut machine = Machine::new();
    let mut run = |assembly: &str, fuel| -> Result<Outcome> {
        // Only what a user of any other simulator would see counts.
        let options = machine::Options { fuel, abi_checks: AbiChecks::Never, ..Default::default() };
        Ok(machine.run(&Executable::from(&toolchain::link_one(assembly)?), &options))
    };
    let sites = sites(assembly);
    let mut score =
        Score { opcodes: sites.keys().map(|&opcode| opcode.into()).collect(), ..Score::default() };
    let right = run(assembly, FUEL)?;
    if right.end == End::OutOfFuel {
        return Ok(Score { endless: 1, ..score });
    }
    ensure!(matches!(right.end, End::Exit(_)), "the program ended with: {}", right.end);

    for (opcode, sites) in sites {
        for swap in neighbours::swaps_of(opcode) {
            let mut hasher = DefaultHasher::new();
            (seed, swap).hash(&mut hasher);
            let site = sites[hasher.finish() as usize % sites.len()];
            // The neighbour may not take these operands, as with a shift by 40 in 32 bits.
            let mut shows = |sites: &[usize]| {
                let outcome =
                    run(&swapped(assembly, swap, sites), 2 * right.instructions + 1_000_000)
                        .ok()?;
                Some(outcome.end != right.end || outcome.stdout != right.stdout)
            };
            let Some(shown) = shows(&[site]) else { continue };
            let shown_at_all = shown || (sites.len() > 1 && shows(&sites) == Some(true));
            score.swaps.insert(swap, Tally { planted: 1, shown: shown.into(), shown_at_all });
        }
    }
    Ok(score)
}

fn swapped(assembly: &str, swap: Swap, sites: &[usize]) -> String {
    let (mut mutant, mut copied) = (String::with_capacity(assembly.len()), 0);
    for &site in sites {
        mutant.extend([&assembly[copied..site], swap.to]);
        copied = site + swap.from.len();
    }
    mutant + &assembly[copied..]
}

fn details(scores: &[(&str, Score)], swaps: &[Swap], all: bool) -> Table {
    let columns = scores.iter().map(|&(name, _)| (name, Align::Right));
    let mut table =
        Table::new([("swap (programs that show it)", Align::Left)].into_iter().chain(columns));
    for swap in swaps.iter().filter(|swap| all || scores[0].1.tally(swap).shown == 0) {
        let tallies = scores.iter().map(|(_, score)| score.tally(swap));
        let cells = tallies.map(|Tally { planted, shown, .. }| format!("{shown} of {planted}"));
        table.row([swap.to_string()].into_iter().chain(cells));
    }
    table
}

fn summary(scores: &[(&str, Score)], swaps: &[Swap]) -> Table {
    let share = |part: u64, whole: u64| {
        format!("{part} of {whole} ({:.1}%)", 100.0 * part as f64 / whole as f64)
    };
    let figures =
        ["exposed at one place", "at one or all", "single mutants that show", "endless programs"];
    let mut table = Table::new(
        [("generator", Align::Left)].into_iter().chain(figures.map(|name| (name, Align::Right))),
    );
    for (name, score) in scores {
        let sum = |count: fn(Tally) -> u64| swaps.iter().map(|swap| count(score.tally(swap))).sum();
        table.row([
            name.to_string(),
            share(sum(|tally| tally.shown.min(1)), swaps.len() as u64),
            share(sum(|tally| tally.shown_at_all.into()), swaps.len() as u64),
            share(sum(|tally| tally.shown), sum(|tally| tally.planted)),
            score.endless.to_string(),
        ]);
    }
    table
}
