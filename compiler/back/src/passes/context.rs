//! What a running pass is given. Every rewrite asks the context first, which counts it by rule and
//! spends fuel. That yields the statistics, lets blame bisect to one rewrite, and ends a pass that loops.

use phasefuzz_isa::Core;
use smallvec::{SmallVec, smallvec};

use super::{Parameter, Pass, Step};
use crate::fault::{Fault, Faults};

/// Something that a pass counts.
#[derive(Debug, PartialEq, Eq)]
pub struct Rule {
    /// Unique within its pass.
    pub name: &'static str,
    /// What happened, in a line.
    pub summary: &'static str,
    /// Whether code changed.
    pub kind: RuleKind,
    /// Its position in its pass's list.
    pub(super) index: usize,
}

/// What a rule counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RuleKind {
    /// A change to the code.
    Rewrite,
    /// A reason for leaving code alone.
    Declined,
}

/// Declares a pass's rules, each as a constant and all of them as `RULES`.
macro_rules! rules {
    ($($rule:ident = $kind:ident($name:literal, $summary:literal);)*) => {

        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum RuleIndex { $($rule),* }
        $(const $rule: &$crate::passes::Rule = &$crate::passes::Rule {
            name: $name,
            summary: $summary,
            kind: $crate::passes::RuleKind::$kind,
            index: RuleIndex::$rule as usize,
        };)*
        const RULES: &[$crate::passes::Rule] = &[$($crate::passes::Rule { ..*$rule }),*];
    };
}

/// Declares the faults planted in a pass, each as a constant and all of them as `FAULTS`.
macro_rules! faults {
    ($site:literal: $($fault:ident = $rule:ident($name:literal, $summary:literal);)*) => {
        $(const $fault: &$crate::fault::Fault = &$crate::fault::Fault {
            name: concat!($site, "-", $name),
            summary: $summary,
            site: $site,
            rule: Some($rule.name),
        };)*
        const FAULTS: &[&$crate::fault::Fault] = &[$($fault),*];
    };
}

/// What one run of a pass did.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tally {
    /// How often each rule applied, in the order of the pass's rules.
    pub counts: SmallVec<[u32; 12]>,
    /// The number of rewrites.
    pub rewrites: u64,
    /// The rule of the last rewrite.
    pub last_rule: Option<&'static Rule>,
}

impl Tally {
    pub(super) fn empty(pass: &Pass) -> Tally {
        Tally { counts: smallvec![0; pass.rules.len()], rewrites: 0, last_rule: None }
    }

    /// Adds what a later run of the same pass did.
    pub fn add(&mut self, later: &Tally) {
        self.counts.iter_mut().zip(&later.counts).for_each(|(sum, count)| *sum += count);
        self.rewrites += later.rewrites;
        self.last_rule = later.last_rule.or(self.last_rule);
    }
}

/// The settings and counters of one run of a pass.
pub(crate) struct Context<'a> {
    pub(super) step: Step,
    pub(super) faults: &'a Faults,
    pub(super) core: &'a Core,
    pub(super) fuel: u64,
    pub(super) tally: Tally,
}

impl<'a> Context<'a> {
    /// Asks to make one rewrite. The code must be correct whether or not any later one is allowed.
    #[must_use]
    #[inline]
    pub(crate) fn rewrite(&mut self, rule: &'static Rule) -> bool {
        debug_assert_eq!(rule.kind, RuleKind::Rewrite);
        let allowed = self.tally.rewrites < self.fuel;
        if allowed {
            self.tally.rewrites += 1;
            self.tally.counts[rule.index] += 1;
            self.tally.last_rule = Some(rule);
        }
        allowed
    }

    /// Counts a reason for leaving code alone.
    #[inline]
    pub(crate) fn decline(&mut self, rule: &'static Rule) {
        debug_assert_eq!(rule.kind, RuleKind::Declined);
        self.tally.counts[rule.index] += 1;
    }

    /// Whether a planted fault is on.
    #[inline]
    pub(crate) fn fault(&self, fault: &Fault) -> bool {
        self.faults.has(fault)
    }

    /// The core to schedule and align for.
    pub(crate) fn core(&self) -> &'a Core {
        self.core
    }

    pub(crate) fn faults(&self) -> &'a Faults {
        self.faults
    }

    /// The value of one of the pass's parameters.
    pub(crate) fn argument(&self, parameter: &Parameter) -> u32 {
        let given = self.step.arguments().find(|(known, _)| known.name == parameter.name);
        given.map_or(parameter.default, |(_, value)| value)
    }
}
