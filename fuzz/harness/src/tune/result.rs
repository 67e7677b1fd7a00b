//! What `tune` found. The field names are the keys of its JSON.

use serde::Serialize;

use super::goal::{Goal, Reading};
use crate::measure::Unmeasured;
use crate::summary::{Finding, Summary};

/// The best orders, with their figures.
#[derive(Clone, Debug, Serialize)]
pub struct Tuning {
    /// What was made small.
    #[serde(rename = "for")]
    pub goal: Goal,
    /// Which orders were sought among.
    pub space: Extent,
    /// One for each program that has an order.
    pub rows: Vec<Row>,
    /// One for the whole suite, or one for each program.
    pub searches: Vec<Tuned>,
    /// Whether there is an order, and each is proven best.
    pub proven: bool,
    /// The programs that have no row.
    pub skipped: Vec<Unmeasured>,
    /// The miscompilations that were met.
    pub findings: Vec<Finding>,
    /// Results that did not hold when they were checked again: faults of phasefuzz itself.
    pub errors: Vec<String>,
    /// What decided the search.
    pub seed: u64,
    /// Wall-clock time.
    pub seconds: f64,
}

/// The space that was searched.
#[derive(Clone, Debug, Serialize)]
pub struct Extent {
    /// The set, with each setting of a pass as a member of its own.
    pub passes: Vec<String>,
    /// Whether an order may hold a member more than once.
    pub repeats: bool,
    /// The most steps in an order.
    pub depth: Option<usize>,
}

/// One program under its order, compiled and run the plain way.
#[derive(Clone, Debug, Serialize)]
pub struct Row {
    /// The path of the program.
    pub program: String,
    /// The order, as `--passes` takes it.
    pub config: String,
    /// Its figures.
    #[serde(flatten)]
    pub reading: Reading,
    /// Those of the order that its search is compared with.
    pub before: Option<Reading>,
    /// Whether the reference ran the program to its end, and so found it well defined.
    pub confirmed: bool,
    /// The position of its search.
    pub search: usize,
}

/// The result of one search.
#[derive(Clone, Debug, Serialize)]
pub struct Tuned {
    /// The order.
    pub passes: Vec<String>,
    /// What it is compared with: a named order, or `baseline`.
    pub against: Option<String>,
    /// Whether no order of the space is better, or as good and shorter. Broken ones do not count.
    pub proven: bool,
    /// Whether it does worse without any one of its steps.
    pub minimal: bool,
    /// The orders that the guided search tried.
    pub tries: u64,
    /// The executables that were judged.
    pub simulations: u64,
    /// How often an order went wrong.
    pub wrong: u64,
    /// How often one gave code that needs what the simulator lacks.
    pub unjudged: u64,
}

impl Tuning {
    pub(super) fn add_findings(&mut self, summary: Summary) {
        self.findings = summary.findings;
        self.errors.extend(summary.errors);
    }
}
