//! What each pass is worth, how passes bear on one another, and how much the order matters.
//!
//! Every program adds what its graph shows for nothing ([`pairs`], [`spread`]). Files and a share of
//! the generated programs are also [`study`]'d: each pass runs alone, and is left out of a good
//! order. Only correct programs enter any figure.
//!
//! A scorecard holds integer sums, extremes with a total order, and the least few of a set. Merging
//! is therefore exact in any order and grouping, so shards add up to the sweep that they split.

mod compare;
mod measure;
mod pairs;
mod spread;
mod study;
mod tour;

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

pub use self::compare::{Comparison, Gain, Shrunk};
pub use self::measure::{ByMeasure, Counts, Instance, Measure, Ratios};
pub use self::pairs::Pair;
pub use self::spread::{Extreme, Histogram, Spread};
pub use self::study::Study;
pub(crate) use self::study::{Scored, score};
pub use self::tour::{Listings, Recorder, Stop, Tour};

/// By default, one generated program in this many is studied. A study takes as long as about ten
/// programs do.
pub const DEFAULT_PERIOD: u64 = 256;

/// So many generated programs keep their own figures. Every file does.
const MAX_GENERATED_PROFILES: usize = 32;

/// The figures of any number of programs. Passes are known by their spelling.
#[derive(Clone, Default, PartialEq, Eq, Debug, Serialize, Deserialize)]
#[serde(default)]
pub struct Scorecard {
    /// The orders that passes were left out of: one, unless unlike sweeps were merged.
    pub yardsticks: BTreeSet<Yardstick>,
    /// What that order did to the programs that were studied.
    pub yardstick_effect: ByMeasure<Ratios>,
    /// What each pass is worth on those programs.
    pub passes: BTreeMap<String, Worth>,
    /// For each pass, what it does to each pass that follows it.
    pub pairs: BTreeMap<String, BTreeMap<String, Pair>>,
    /// The correct orders of all programs, by the size that they give.
    pub sizes: Histogram,
    /// Each program's best order, against its baseline.
    pub best: ByMeasure<Ratios>,
    /// The files that were studied.
    pub files: BTreeSet<Profile>,
    /// Some of the generated programs that were.
    pub generated: BTreeSet<Profile>,
    /// The number of all of those.
    pub generated_count: u64,
    /// Some programs after each pass, files before generated ones.
    pub tours: BTreeSet<Tour>,
    /// The number of programs that a study broke with an order that the sweep did not ask for.
    pub stray_count: u64,
    /// One of them.
    pub stray: Option<Stray>,
}

/// The order from which each pass is left out in turn.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Debug, Serialize, Deserialize)]
pub struct Yardstick {
    /// Whether it is the subject's `-O2`, and not the passes in the order given.
    pub is_o2: bool,
    /// Its passes.
    pub order: Vec<String>,
    /// Passes that ran before it, and before each pass that ran alone.
    pub prefix: Vec<String>,
}

/// What one pass is worth.
#[derive(Clone, Default, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub struct Worth {
    /// From no pass to this pass alone.
    pub alone: ByMeasure<Ratios>,
    /// From the whole yardstick to the yardstick without this pass.
    pub left_out: ByMeasure<Ratios>,
}

/// The figures of one program.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Debug, Serialize, Deserialize)]
pub struct Profile {
    /// A hash of its C and its input. It comes first, so the least few profiles are a fair sample.
    pub digest: u64,
    /// A path, or the command that generates it.
    pub origin: String,
    /// With no passes.
    pub baseline: Counts,
    /// What the sweep's orders made of it.
    pub spread: Spread,
    /// What the study found.
    pub trials: Trials,
}

/// The results of a study. One that was wrong, or too dear to get, is absent.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Debug, Serialize, Deserialize)]
pub struct Trials {
    /// After the sweep's prefix, if it has one.
    pub start: Counts,
    /// After each pass alone.
    pub alone: BTreeMap<String, Counts>,
    /// After the yardstick.
    pub yardstick: Counts,
    /// After the yardstick without each pass.
    pub left_out: BTreeMap<String, Counts>,
}

/// A wrong program outside the orders that were asked for. It is no finding: a compiler's passes may
/// need one another, and the user may have chosen the orders for that reason.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Debug, Serialize, Deserialize)]
pub struct Stray {
    /// The program's origin.
    pub program: String,
    /// The order, whose last pass is the first to go wrong.
    pub order: Vec<String>,
    /// What happened.
    pub actual: String,
}

impl Scorecard {
    /// Adds the programs of `other`.
    pub fn merge(&mut self, other: &Scorecard) {
        self.yardsticks.extend(other.yardsticks.iter().cloned());
        self.yardstick_effect.merge(&other.yardstick_effect);
        for (name, worth) in &other.passes {
            let sum = self.passes.entry(name.clone()).or_default();
            sum.alone.merge(&worth.alone);
            sum.left_out.merge(&worth.left_out);
        }
        for (first, row) in &other.pairs {
            let sums = self.pairs.entry(first.clone()).or_default();
            for (second, &pair) in row {
                *sums.entry(second.clone()).or_default() += pair;
            }
        }
        self.sizes.merge(&other.sizes);
        self.best.merge(&other.best);
        self.files.extend(other.files.iter().cloned());
        self.generated.extend(other.generated.iter().cloned());
        while self.generated.len() > MAX_GENERATED_PROFILES {
            self.generated.pop_last();
        }
        self.generated_count += other.generated_count;
        if !other.tours.is_empty() {
            self.tours.extend(other.tours.iter().cloned());
            tour::keep_first(&mut self.tours);
        }
        self.stray_count += other.stray_count;
        self.stray = self.stray.iter().chain(&other.stray).min().cloned();
    }

    /// The programs that have figures of their own.
    pub fn profiles(&self) -> impl Iterator<Item = &Profile> {
        self.files.iter().chain(&self.generated)
    }

    /// Adds the trials of one program to the sums.
    fn count_trials(&mut self, Profile { origin, trials, .. }: &Profile) {
        self.yardstick_effect.count(origin, trials.start, trials.yardstick);
        for (pass, &after) in &trials.alone {
            self.passes.entry(pass.clone()).or_default().alone.count(origin, trials.start, after);
        }
        for (pass, &after) in &trials.left_out {
            let worth = self.passes.entry(pass.clone()).or_default();
            worth.left_out.count(origin, trials.yardstick, after);
        }
    }
}
