//! Planted faults: known bugs, off by default, that show the harness can find bugs.
//!
//! Each is declared beside the guard that it disables, and costs one test of an empty list.

use crate::names::{UnknownName, look_up};
use crate::{finalize, lower, passes};

/// A bug that can be turned on by name.
#[derive(Debug, PartialEq, Eq)]
pub struct Fault {
    /// Begins with the pass or stage that has the bug.
    pub name: &'static str,
    /// What goes wrong.
    pub summary: &'static str,
    /// The pass that has the bug, or `baseline`, or `finalize`.
    pub site: &'static str,
    /// The rule of that pass which then rewrites wrongly.
    pub rule: Option<&'static str>,
}

impl Fault {
    /// Every planted fault, in the order of compilation.
    pub fn all() -> impl Iterator<Item = &'static Fault> + Clone {
        let in_passes = passes::PASSES.iter().flat_map(|pass| pass.faults);
        lower::FAULTS.iter().chain(in_passes).chain(finalize::FAULTS).copied()
    }

    /// The fault with this name.
    pub fn named(name: &str) -> Result<&'static Fault, UnknownName> {
        look_up("fault", name, Fault::all(), |fault| fault.name)
    }
}

/// The faults that are turned on.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Faults(Vec<&'static Fault>);

impl Faults {
    /// A correct compiler.
    pub const NONE: Faults = Faults(Vec::new());

    /// Whether `fault` is turned on.
    #[inline]
    pub fn has(&self, fault: &Fault) -> bool {
        self.0.iter().any(|on| on.name == fault.name)
    }

    /// The faults that are turned on.
    pub fn iter(&self) -> impl Iterator<Item = &'static Fault> + '_ {
        self.0.iter().copied()
    }
}

impl FromIterator<&'static Fault> for Faults {
    fn from_iter<I: IntoIterator<Item = &'static Fault>>(faults: I) -> Faults {
        Faults(faults.into_iter().collect())
    }
}
