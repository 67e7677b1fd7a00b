//! The one table of speed: a line for each kind of work, beside its peer and its target.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use phasefuzz_render::{Align, Table};

/// The benchmarks that make up the table, with their options.
pub const BENCHMARKS: [&[&str]; 7] = [
    &["orders", "--deep"],
    &["fresh"],
    &["generation"],
    &["compiling"],
    &["simulation"],
    &["reduction", "--cutoff", "120"],
    &["threads"],
];

/// One line of the table. Both times are for the same amount of work.
pub struct Headline {
    pub work: String,
    pub peer: &'static str,
    pub ours: Duration,
    pub theirs: Duration,
    pub target: Target,
}

#[derive(Clone, Copy)]
pub enum Target {
    /// The peer takes at least this many times as long.
    Faster(f64),
    /// We take at most this many times as long.
    Within(f64),
    /// We did not get through the work.
    Unfinished,
    /// The line is only for comparison.
    None,
}

pub fn table(headlines: &[Headline]) -> Table {
    let names = [("work", Align::Left), ("peer", Align::Left)];
    let numbers = ["ours", "theirs", "ratio", "target", "met"].map(|it| (it, Align::Right));
    let mut table = Table::new(names.into_iter().chain(numbers));
    for Headline { work, peer, ours, theirs, target } in headlines {
        let faster = theirs.div_duration_f64(*ours);
        let (ratio, goal, is_met) = match *target {
            Target::Faster(least) => {
                (Figure(faster).to_string(), least.to_string(), Some(faster >= least))
            }
            Target::Within(most) => (
                format!("1/{}", Figure(1.0 / faster)),
                format!("1/{most}"),
                Some(faster * most >= 1.0),
            ),
            Target::Unfinished => ("cut short".into(), String::new(), Some(false)),
            Target::None => (Figure(faster).to_string(), String::new(), None),
        };
        let verdict = is_met.map_or("", |is_met| if is_met { "yes" } else { "NO" });
        let [ours, theirs] = [ours, theirs].map(|time| format!("{time:.1?}"));
        table.row([work, *peer, &ours, &theirs, &ratio, &goal, verdict]);
    }
    table
}

/// A number with no more digits than a measurement has.
struct Figure(f64);

impl fmt::Display for Figure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let decimals = if self.0 < 2.0 { 2 } else { usize::from(self.0 < 20.0) };
        write!(f, "{:.decimals$}", self.0)
    }
}

/// The `phasefuzz` command that was built with this program.
pub fn phasefuzz() -> Result<PathBuf> {
    let beside = std::env::current_exe()?.with_file_name("phasefuzz");
    beside.canonicalize().context("build `phasefuzz` first, with the same profile")
}

/// The mean time of `work` by `clock`, over as many runs as take `least`, and its last result.
pub fn time<T>(
    clock: fn() -> Duration,
    least: Duration,
    mut work: impl FnMut() -> Result<T>,
) -> Result<(Duration, T)> {
    let (start, mut runs) = (clock(), 0);
    loop {
        let result = work()?;
        runs += 1;
        let spent = clock() - start;
        if spent >= least {
            return Ok((spent / runs, result));
        }
    }
}

pub fn geometric_mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let logs: Vec<f64> = values.into_iter().map(f64::ln).collect();
    (logs.iter().sum::<f64>() / logs.len() as f64).exp()
}
