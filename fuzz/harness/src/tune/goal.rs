//! What is to be made small.

use std::fmt;
use std::str::FromStr;

use serde::Serialize;

use crate::judge::Cost;

/// Something that is counted of a program.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Figure {
    /// The instructions in its code.
    Static,
    /// The instructions that it executes.
    Dynamic,
    /// The cycles that it takes.
    Cycles,
}

impl Figure {
    /// Each of them.
    pub const ALL: [Figure; 3] = [Figure::Static, Figure::Dynamic, Figure::Cycles];

    /// What `--for` and the JSON call it.
    pub fn name(self) -> &'static str {
        ["static", "dynamic", "cycles"][self as usize]
    }
}

impl FromStr for Figure {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Figure, Self::Err> {
        let figure = Figure::ALL.into_iter().find(|figure| figure.name() == name);
        figure.ok_or("use static, dynamic or cycles")
    }
}

impl fmt::Display for Figure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// The figures of one correct program.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize)]
pub struct Reading {
    /// The static count. None for an ELF file, which has its library mixed in.
    #[serde(rename = "static")]
    pub size: Option<u64>,
    /// The dynamic count.
    pub dynamic: u64,
    /// The cycles, if they were counted.
    pub cycles: Option<u64>,
}

impl Reading {
    pub(super) fn new(cost: Cost, cycles: Option<u64>) -> Reading {
        Reading { size: (cost.size > 0).then_some(cost.size), dynamic: cost.executed, cycles }
    }

    /// One of the figures.
    pub fn get(&self, figure: Figure) -> Option<u64> {
        match figure {
            Figure::Static => self.size,
            Figure::Dynamic => Some(self.dynamic),
            Figure::Cycles => self.cycles,
        }
    }
}

/// The figures whose geometric mean is to be least. One that stands twice weighs double.
#[derive(Clone, PartialEq, Eq, Debug, Serialize)]
pub struct Goal(pub Vec<Figure>);

impl Goal {
    /// Whether `figure` counts.
    pub fn has(&self, figure: Figure) -> bool {
        self.0.contains(&figure)
    }

    /// The logarithm of the mean, so that a gain of 1% is worth the same on every program.
    pub(super) fn loss(&self, reading: &Reading) -> f64 {
        // What could not be counted must not win.
        let count = |&figure| reading.get(figure).unwrap_or(u64::MAX) as f64;
        self.0.iter().map(count).map(f64::ln).sum::<f64>() / self.0.len() as f64
    }
}
