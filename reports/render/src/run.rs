//! The statistics and the profile of one run, and the results of golden tests.

use std::io::{self, Write};

use phasefuzz_harness::golden::Report;
use phasefuzz_harness::machine::Statistics;
use phasefuzz_harness::run::Share;

use crate::{Align, Table, grouped, printable};

/// The rows of a profile, beyond which the rest are summed.
const PROFILE_ROWS: usize = 20;

/// Writes what the timing model counted in a run of `instructions`.
pub fn write_statistics(
    mut out: impl Write,
    instructions: u64,
    counts: &Statistics,
) -> io::Result<()> {
    let mut table =
        Table::new([("instructions", Align::Left), (&grouped(instructions), Align::Right)]);
    let per_cycle = instructions as f64 / counts.cycles.max(1) as f64;
    table.row(["instructions per cycle", &format!("{per_cycle:.2}")]);
    let mut row = |name: &str, count: u64| table.row([name, &grouped(count)]);
    row("cycles", counts.cycles);
    row("  issuing", counts.issuing);
    row("  in the C library", counts.library);
    for (cause, cycles) in counts.stalls.by_cause() {
        row(&format!("  stalled: {cause}"), cycles);
    }
    row("branches and jumps", counts.branches);
    row("  guessed wrongly", counts.mispredicted);
    row("loads", counts.memory.loads);
    row("  from the stack", counts.stack.loads);
    row("stores", counts.memory.stores);
    row("  to the stack", counts.stack.stores);
    row("instruction cache misses", counts.instruction_misses);
    row("data cache misses", counts.data_misses);
    write!(out, "{table}")
}

/// Writes the largest of `shares` under the heading `what`, each as a part of `total`.
pub fn write_profile(
    mut out: impl Write,
    what: &str,
    shares: &[Share],
    total: u64,
) -> io::Result<()> {
    let mut table =
        Table::new([("instructions", Align::Right), ("share", Align::Right), (what, Align::Left)]);
    let mut row = |name: &str, count: u64| {
        let percent = 100.0 * count as f64 / total.max(1) as f64;
        table.row([&grouped(count), &format!("{percent:.1}%"), name]);
    };
    let (largest, rest) = shares.split_at(shares.len().min(PROFILE_ROWS));
    largest.iter().for_each(|share| row(&share.name, share.instructions));
    if !rest.is_empty() {
        row(&format!("{} more", rest.len()), rest.iter().map(|share| share.instructions).sum());
    }
    write!(out, "{table}")
}

/// Writes each failure with its reason, then the totals.
pub fn write_tests(mut out: impl Write, report: &Report) -> io::Result<()> {
    for failure in &report.failures {
        writeln!(out, "FAIL {}", printable(&failure.program))?;
        failure.reason.lines().try_for_each(|line| writeln!(out, "  {}", printable(line)))?;
    }
    writeln!(out, "{} passed, {} failed", report.passed, report.failed)
}
