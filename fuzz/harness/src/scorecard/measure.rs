//! Instruction counts, and geometric means of their ratios that add up exactly.

use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};

use crate::judge::Cost;

/// The logarithm of a ratio is kept as a whole number of these parts of a doubling.
const PARTS_PER_DOUBLING: f64 = (1 << 24) as f64;

/// What is counted.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub enum Measure {
    /// Instructions in the program.
    #[serde(rename = "static")]
    Size,
    /// Instructions that it executes.
    #[serde(rename = "dynamic")]
    Executed,
}

impl Measure {
    /// Each of them.
    pub const BOTH: [Measure; 2] = [Measure::Size, Measure::Executed];
}

/// One value for each [`Measure`].
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Debug, Serialize, Deserialize)]
pub struct ByMeasure<T> {
    /// For [`Measure::Size`].
    #[serde(rename = "static")]
    pub size: T,
    /// For [`Measure::Executed`].
    #[serde(rename = "dynamic")]
    pub executed: T,
}

impl<T> ByMeasure<T> {
    /// What `value` gives for each measure.
    pub fn from_fn(value: impl Fn(Measure) -> T) -> ByMeasure<T> {
        ByMeasure { size: value(Measure::Size), executed: value(Measure::Executed) }
    }
}

impl<T> Index<Measure> for ByMeasure<T> {
    type Output = T;

    fn index(&self, measure: Measure) -> &T {
        match measure {
            Measure::Size => &self.size,
            Measure::Executed => &self.executed,
        }
    }
}

impl<T> IndexMut<Measure> for ByMeasure<T> {
    fn index_mut(&mut self, measure: Measure) -> &mut T {
        match measure {
            Measure::Size => &mut self.size,
            Measure::Executed => &mut self.executed,
        }
    }
}

/// The counts of one correct program, as far as its subject gives any. None is zero.
pub type Counts = ByMeasure<Option<u64>>;

impl From<Cost> for Counts {
    fn from(cost: Cost) -> Counts {
        let known = |count| (count > 0).then_some(count);
        Counts { size: known(cost.size), executed: known(cost.executed) }
    }
}

/// How one count of one program changed. Instances are ordered by their ratio.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Debug, Serialize, Deserialize)]
pub struct Instance {
    logarithm: i64,
    /// The program's origin.
    pub program: String,
    /// The count before.
    pub before: u64,
    /// The count after.
    pub after: u64,
}

impl Instance {
    /// The count after, over the count before.
    pub fn ratio(&self) -> f64 {
        self.after as f64 / self.before as f64
    }
}

/// How one count changed in many programs.
#[derive(Clone, Default, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub struct Ratios {
    /// The number of programs.
    pub programs: u64,
    /// Those in which it fell.
    pub fell: u64,
    /// Those in which it rose.
    pub rose: u64,
    logarithms: i64,
    /// The least ratio.
    pub least: Option<Instance>,
    /// The greatest.
    pub greatest: Option<Instance>,
}

impl Ratios {
    /// The geometric mean of after over before, if there is any program.
    pub fn mean(&self) -> Option<f64> {
        (self.programs > 0).then(|| mean_ratio(self.logarithms, self.programs))
    }

    fn of_one(program: &str, before: u64, after: u64) -> Ratios {
        let logarithm = logarithm(before, after);
        let instance = Instance { logarithm, program: program.into(), before, after };
        Ratios {
            programs: 1,
            fell: (after < before).into(),
            rose: (after > before).into(),
            logarithms: logarithm,
            least: Some(instance.clone()),
            greatest: Some(instance),
        }
    }

    fn merge(&mut self, other: &Ratios) {
        self.programs += other.programs;
        self.fell += other.fell;
        self.rose += other.rose;
        self.logarithms += other.logarithms;
        self.least = self.least.iter().chain(&other.least).min().cloned();
        self.greatest = self.greatest.iter().chain(&other.greatest).max().cloned();
    }
}

impl ByMeasure<Ratios> {
    /// Adds one program, for each measure that is known on both sides.
    pub(super) fn count(&mut self, program: &str, before: Counts, after: Counts) {
        for measure in Measure::BOTH {
            if let (Some(before), Some(after)) = (before[measure], after[measure]) {
                self[measure].merge(&Ratios::of_one(program, before, after));
            }
        }
    }

    pub(super) fn merge(&mut self, other: &Self) {
        self.size.merge(&other.size);
        self.executed.merge(&other.executed);
    }
}

/// That of `after / before`. It is `libm`'s, which rounds alike on every machine that runs a shard.
pub(super) fn logarithm(before: u64, after: u64) -> i64 {
    let ratio = after as f64 / before as f64;
    (libm::log2(ratio) * PARTS_PER_DOUBLING).round() as i64
}

/// The geometric mean of `count` ratios, from the sum of their logarithms.
pub(super) fn mean_ratio(logarithms: i64, count: u64) -> f64 {
    libm::exp2(logarithms as f64 / count as f64 / PARTS_PER_DOUBLING)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_mean_is_geometric_and_leaves_out_what_was_not_counted() {
        let size = |size| Counts { size: Some(size), executed: None };
        let mut ratios = ByMeasure::<Ratios>::default();
        ratios.count("eighth", size(800), size(100));
        ratios.count("double", size(10), size(20));
        assert_eq!((ratios.size.mean(), ratios.executed.mean()), (Some(0.5), None));
        assert_eq!((ratios.size.fell, ratios.size.rose), (1, 1));
        assert_eq!(ratios.size.least.unwrap().program, "eighth");
        assert_eq!(ratios.size.greatest.unwrap().ratio(), 2.0);
    }
}
