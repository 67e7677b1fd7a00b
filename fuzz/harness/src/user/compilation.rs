//! Our passes and the user's at work on one program.
//!
//! Variants are those of the built-in compiler, whose cache does the work for our passes. One that
//! came from outside has a fingerprint of its own, under which its assembly is kept: that is what
//! runs, until a pass changes it.

use std::ops::AddAssign;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use dashmap::{DashMap, DashSet};
use phasefuzz_back::emit::SourceLines;
use phasefuzz_back::ir::{Function, Program};
use phasefuzz_back::lift::{self, Handover, Lifted, Returned};
use phasefuzz_machine::Executable;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use super::draft::Draft;
use super::narrow::guilty_part;
use super::pass::{Recall, UserPass};
use super::subject::{Extended, Owner};
use crate::builtin::CachedCompilation;
use crate::failure::{Failure, Kind, NoBaseline, Stage};
use crate::judge::{Judge, Patience};
use crate::outside::{Hangs, load_code};
use crate::program::TestProgram;
use crate::runnable::Runnable;
use crate::subject::{
    Build, Compilation, Fingerprint, Partial, PassId, Rewrite, Subject, Variant, combine,
};

/// The one rule of a user's pass: all that a run of it changes is one rewrite.
pub const CHANGE: &str = "change";

/// What came of the distinct functions that were lifted from assembly, or were to be.
#[derive(Clone, Copy, Default, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub struct Lifting {
    /// Those that our passes could work on.
    pub lifted: u64,
    /// Those of them that one of our passes changed.
    pub changed: u64,
    /// Those that passed through as text.
    pub unlifted: u64,
}

impl AddAssign for Lifting {
    fn add_assign(&mut self, other: Lifting) {
        self.lifted += other.lifted;
        self.changed += other.changed;
        self.unlifted += other.unlifted;
    }
}

/// Assembly from outside, and what is known of it.
struct Arrival {
    text: Arc<str>,
    unlifted: u64,
}

pub(super) struct ExtendedCompilation<'a> {
    subject: &'a Extended,
    source: &'a TestProgram,
    ours: CachedCompilation<'a>,
    baseline: Option<Variant>,
    arrivals: DashMap<Fingerprint, Arrival, FxBuildHasher>,
    arrived_bytes: AtomicU64,
    /// Each function as it was lifted, and whether one of our passes has changed it.
    lifted: DashMap<Fingerprint, bool, FxBuildHasher>,
    /// The inputs that each of the user's passes has changed.
    changes: DashSet<(PassId, Fingerprint), FxBuildHasher>,
    hangs: Hangs,
}

impl<'a> ExtendedCompilation<'a> {
    pub fn start(
        subject: &'a Extended,
        source: &'a TestProgram,
    ) -> Result<(ExtendedCompilation<'a>, Variant), NoBaseline> {
        let around = |ours| ExtendedCompilation {
            subject,
            source,
            ours,
            baseline: None,
            arrivals: DashMap::default(),
            arrived_bytes: AtomicU64::new(0),
            lifted: DashMap::default(),
            changes: DashSet::default(),
            hangs: Hangs::default(),
        };
        let (compilation, baseline) = match &subject.theirs {
            None => {
                let (ours, baseline) = CachedCompilation::start(&subject.ours, &source.typed)?;
                (around(ours), baseline)
            }
            Some(theirs) => {
                let (outside, code) = theirs.start(source)?;
                let text = outside.listing(&code);
                if text.is_empty() {
                    let reason = "the compiler wrote no assembly to lift; it may need -S";
                    return Err(NoBaseline::Unjudgeable(reason.into()));
                }
                outside.build(&code)?;
                let compilation = around(CachedCompilation::new(&subject.ours, &source.typed));
                let baseline = compilation
                    .admit(Returned { lifted: lift::lift(text.as_bytes()), text: text.into() })?;
                (compilation, baseline)
            }
        };
        Ok((ExtendedCompilation { baseline: Some(baseline.clone()), ..compilation }, baseline))
    }

    /// The variant for assembly from outside.
    fn admit(&self, Returned { text, lifted }: Returned) -> Result<Variant, Failure> {
        let Lifted { program, unlifted } = lifted;
        for function in program.functions.iter().filter(|function| !function.can_grow_frame()) {
            self.lifted.entry(function.fingerprint().0).or_insert(false);
        }
        let Variant { fingerprint, parts } = self.ours.intern(program)?;
        let fingerprint = combine([fingerprint, xxh3_128(text.as_bytes())]);
        self.arrivals.entry(fingerprint).or_insert_with(|| {
            self.arrived_bytes.fetch_add(text.len() as u64, Relaxed);
            Arrival { text, unlifted: unlifted.len() as u64 }
        });
        Ok(Variant { fingerprint, parts })
    }

    fn draft(&self, variant: &Variant) -> Draft {
        let as_returned = self.arrivals.get(&variant.fingerprint).map(|it| it.text.clone());
        Draft { program: self.ours.program(variant), as_returned }
    }

    fn handover(&self, variant: &Variant) -> Result<Handover, Failure> {
        self.draft(variant).handover().map_err(Failure::unjudged)
    }

    /// Links `text`, which was made from `input`.
    fn load(&self, text: &[u8], input: &str) -> Result<Runnable, Failure> {
        match &self.subject.theirs {
            Some(theirs) => theirs.load_assembly(text, input.as_bytes()),
            None => Ok(load_code(text, &[], input.as_bytes())?.into()),
        }
    }

    fn build_through_text(&self, draft: &Draft) -> Result<Build, Failure> {
        let text = draft.assembly(self.subject.ours.settings().faults, SourceLines::Omitted);
        let text =
            text.map_err(|error| Failure::compiling(Kind::InvalidCode, Stage::Finalize, error))?;
        let executable = self.load(text.as_bytes(), &text)?;
        let size = executable.assembled_size().unwrap_or_default();
        Ok(Build { fingerprint: xxh3_128(text.as_bytes()), size, executable })
    }

    fn apply_users(
        &self,
        from: &Variant,
        (id, pass): (PassId, &UserPass),
        recall: Recall,
    ) -> Result<Variant, Failure> {
        let handover = self.handover(from)?;
        let check = |text: &[u8]| self.load(text, handover.text()).map(drop);
        let apply = || pass.apply(&handover, recall, check);
        let Some(returned) = self.hangs.unless_hung(self.subject, (from, id), apply)? else {
            return Ok(from.clone());
        };
        self.changes.insert((id, from.fingerprint));
        self.admit(returned)
    }

    /// What one of our passes made of `from`, which keeps its assembly if that was nothing.
    fn after_ours(&self, from: &Variant, to: Variant) -> Variant {
        if to.parts == from.parts {
            return from.clone();
        }
        if !self.lifted.is_empty() {
            let [before, after] = [from, &to].map(|variant| self.ours.program(variant));
            let is_changed = |it: &&Arc<Function>| !it.can_grow_frame() && !holds(&after, it);
            for function in before.functions.iter().filter(is_changed) {
                self.lifted.entry(function.fingerprint().0).and_modify(|changed| *changed = true);
            }
        }
        to
    }
}

fn holds(program: &Program, function: &Arc<Function>) -> bool {
    let position = program.functions.binary_search_by_key(&function.symbol, |it| it.symbol);
    position.is_ok_and(|position| program.functions[position] == *function)
}

impl Compilation for ExtendedCompilation<'_> {
    fn apply(&self, from: &Variant, pass: PassId) -> Result<Variant, Failure> {
        match self.subject.owner(pass) {
            Owner::Ours(pass) => Ok(self.after_ours(from, self.ours.apply(from, pass)?)),
            Owner::Users(users) => self.apply_users(from, (pass, users), Recall::Allowed),
        }
    }

    fn build(&self, variant: &Variant) -> Result<Build, Failure> {
        let draft = self.draft(variant);
        let is_all_ir = draft.as_returned.is_none() && draft.program.module.verbatim.is_none();
        match is_all_ir && self.subject.theirs.is_none() {
            true => self.ours.build(variant),
            false => self.build_through_text(&draft),
        }
    }

    fn apply_afresh(&self, from: &Variant, pass: PassId, limit: Option<u64>) -> Partial {
        let variant = match (self.subject.owner(pass), limit) {
            (Owner::Ours(pass), _) => {
                let partial = self.ours.apply_afresh(from, pass, limit);
                return Partial {
                    variant: partial.variant.map(|to| self.after_ours(from, to)),
                    ..partial
                };
            }
            (Owner::Users(_), Some(0)) => Ok(from.clone()),
            (Owner::Users(users), Some(_)) => {
                self.apply_users(from, (pass, users), Recall::Allowed)
            }
            (Owner::Users(users), None) => self.apply_users(from, (pass, users), Recall::Afresh),
        };
        let is_changed = variant.as_ref().is_ok_and(|to| to.fingerprint != from.fingerprint);
        Partial {
            variant,
            rewrites: is_changed.into(),
            last_rule: is_changed.then(|| CHANGE.into()),
        }
    }

    fn build_plainly(&self, order: &[PassId]) -> Result<Runnable, Failure> {
        let baseline = self.baseline.clone().expect("it is set at the start");
        let apply = |from, &pass: &PassId| self.apply_afresh(&from, pass, Some(u64::MAX)).variant;
        Ok(self
            .build_through_text(&self.draft(&order.iter().try_fold(baseline, apply)?))?
            .executable)
    }

    fn build_independently(&self, variant: &Variant, junk: i64) -> Option<Executable> {
        let Draft { program, as_returned } = self.draft(variant);
        (as_returned.is_none() && program.module.verbatim.is_none()).then_some(())?;
        self.ours.build_independently(variant, junk)
    }

    fn listing(&self, variant: &Variant) -> String {
        self.ours.listing(variant)
    }

    fn show_rewrite(&self, from: &Variant, pass: PassId, number: u64) -> Option<Rewrite> {
        if let Owner::Ours(pass) = self.subject.owner(pass) {
            return self.ours.show_rewrite(from, pass, number);
        }
        let returned = self.draft(&self.apply(from, pass).ok()?).as_returned?;
        let handover = self.handover(from).ok()?;
        let load = |text: &str| self.load(text.as_bytes(), handover.text());
        let sent = load(handover.text()).ok()?;
        let judge = Judge::from_baseline(&sent, &self.source.stdin, None, Patience::Brief).ok()?;
        guilty_part(handover.text(), &returned, &|text| judge.check(&load(text)?).map(drop))
    }

    fn read_listing(&self, text: &str) -> Result<Variant, String> {
        self.ours.read_listing(text)
    }

    fn rule_counts(&self) -> Vec<Vec<u64>> {
        let mut counts = vec![vec![0]; self.subject.users.len()];
        self.changes.iter().for_each(|change| counts[change.0.index()][0] += 1);
        [counts, self.ours.rule_counts()].concat()
    }

    fn lifting(&self) -> Lifting {
        Lifting {
            lifted: self.lifted.len() as u64,
            changed: self.lifted.iter().filter(|entry| *entry.value()).count() as u64,
            unlifted: self.arrivals.iter().map(|arrival| arrival.unlifted).sum(),
        }
    }

    fn footprint(&self) -> u64 {
        self.ours.footprint() + self.arrived_bytes.load(Relaxed)
    }

    fn become_frugal(&self) {
        self.ours.become_frugal();
    }
}
