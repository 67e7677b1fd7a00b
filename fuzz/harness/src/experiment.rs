//! One program under one subject: a baseline that is known to be right, and verdicts against it.

use std::sync::Arc;

use dashmap::DashMap;
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

use crate::failure::{Failure, Kind, NoBaseline};
use crate::graph::Witness;
use crate::judge::{Behaviour, Cost, Judge, Patience, Verdict};
use crate::program::TestProgram;
use crate::runnable::Runnable;
use crate::subject::{Build, Compilation, Fingerprint, PassId, Subject, Variant, spell};
use crate::walk::Walk;

/// How often a pass that is suspected of giving two results is run again.
const REPEATS_ON_SUSPICION: usize = 16;
/// The most orders of an exhaustive walk that are also run in one process.
const WHOLE_ORDERS: usize = 32;

/// The fast path and the plain path gave different answers, so neither can be trusted.
#[derive(Clone, PartialEq, Eq, Debug, thiserror::Error)]
#[error("the order `{order}` {fast} in the sweep, but {plain} through assembly text")]
pub struct Disagreement {
    order: String,
    fast: String,
    plain: String,
}

/// How hard to look for a pass that gives two results.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Scrutiny {
    /// Each pass runs once.
    Once,
    /// Each pass runs many times.
    Repeated,
}

impl Scrutiny {
    pub(crate) fn repeats(self) -> usize {
        if self == Scrutiny::Repeated { REPEATS_ON_SUSPICION } else { 0 }
    }

    /// What it takes to see a failure of this kind again.
    pub fn to_reproduce(kind: Kind) -> Scrutiny {
        if kind == Kind::Nondeterministic { Scrutiny::Repeated } else { Scrutiny::Once }
    }
}

/// The first wrong step of an order.
pub struct WrongStep {
    /// The number of passes up to and including the wrong one.
    pub length: usize,
    /// The last correct program.
    pub input: Variant,
    /// What went wrong.
    pub failure: Arc<Failure>,
}

impl WrongStep {
    /// The part of `order` that is wrong, unless it could not be judged.
    fn witness(self, order: &[PassId]) -> Option<Witness> {
        let WrongStep { length, failure, .. } = self;
        (failure.kind != Kind::Unjudged)
            .then(|| Witness { order: order[..length].to_vec(), failure })
    }
}

/// A program whose baseline has run, ready to judge variants. Each executable runs once.
pub struct Experiment<'a> {
    subject: &'a dyn Subject,
    compilation: Box<dyn Compilation + 'a>,
    baseline: Variant,
    baseline_cost: Cost,
    judge: Judge<'a>,
    verdicts: DashMap<Fingerprint, Verdict, FxBuildHasher>,
}

impl<'a> Experiment<'a> {
    /// Builds and runs the baseline, and holds it to what the reference `expected`, if anything.
    pub fn start(
        subject: &'a dyn Subject,
        program: &'a TestProgram,
        expected: Option<&Behaviour>,
        patience: Patience,
    ) -> Result<Experiment<'a>, NoBaseline> {
        let (compilation, baseline) = subject.start(program)?;
        let build = compilation.build(&baseline)?;
        let opinion = expected.is_none().then(|| subject.second_opinion(program)).flatten();
        let expected = expected.or(opinion.as_ref());
        let judge = Judge::from_baseline(&build.executable, &program.stdin, expected, patience)?;
        let baseline_cost = Cost { size: build.size, executed: judge.baseline_executed() };
        let verdicts = DashMap::from_iter([(build.fingerprint, Ok(baseline_cost))]);
        Ok(Experiment { subject, compilation, baseline, baseline_cost, judge, verdicts })
    }

    /// The compiler under test.
    pub fn subject(&self) -> &'a dyn Subject {
        self.subject
    }

    /// The subject's work on this program.
    pub fn compilation(&self) -> &dyn Compilation {
        &*self.compilation
    }

    /// What holds executables to the baseline.
    pub fn judge(&self) -> &Judge<'a> {
        &self.judge
    }

    /// The unoptimised program.
    pub fn baseline(&self) -> &Variant {
        &self.baseline
    }

    /// Its size and run time.
    pub fn baseline_cost(&self) -> Cost {
        self.baseline_cost
    }

    /// The number of distinct executables that have run.
    pub fn simulations(&self) -> u64 {
        self.verdicts.len() as u64
    }

    /// Whether `variant` behaves as the baseline does.
    pub fn verdict(&self, variant: &Variant) -> Verdict {
        let build = self.compilation.build(variant)?;
        if let Some(known) = self.verdicts.get(&build.fingerprint) {
            return known.clone();
        }
        let executed = self.judge.check(&build.executable);
        let verdict =
            executed.map(|executed| Cost { size: build.size, executed }).map_err(Arc::new);
        self.verdicts.insert(build.fingerprint, verdict.clone());
        verdict
    }

    /// Whether `variant` fails without a second try. It is for searches, and is not remembered.
    pub fn seems_wrong(&self, variant: &Variant) -> bool {
        let run = |build: Build| self.judge.check_with(&build.executable, Patience::Brief);
        self.compilation.build(variant).and_then(run).is_err_and(|it| it.kind != Kind::Unjudged)
    }

    /// Applies `pass`, and then again `repeats` times without the cache; all must agree.
    pub fn apply_repeatedly(
        &self,
        from: &Variant,
        pass: PassId,
        repeats: usize,
    ) -> Result<Variant, Failure> {
        let first = self.compilation.apply(from, pass);
        let outcome = |result: &Result<Variant, Failure>| {
            result.as_ref().map(|variant| variant.fingerprint).map_err(|failure| failure.kind)
        };
        let again = |_| self.compilation.apply_afresh(from, pass, None).variant;
        match (0..repeats).map(again).find(|other| outcome(other) != outcome(&first)) {
            None => first,
            // A subject that has seen this for itself knows more about it.
            Some(Err(failure)) if failure.kind == Kind::Nondeterministic => Err(failure),
            Some(_) if outcome(&first) == Err(Kind::Nondeterministic) => first,
            Some(_) => Err(Failure::nondeterministic("pass")),
        }
    }

    /// Judges each prefix of `order`, starting at `from`, and gives the last program.
    pub fn follow(
        &self,
        from: &Variant,
        order: &[PassId],
        scrutiny: Scrutiny,
    ) -> Result<Variant, WrongStep> {
        let mut current = from.clone();
        for (at, &pass) in order.iter().enumerate() {
            let next = self.apply_repeatedly(&current, pass, scrutiny.repeats()).map_err(Arc::new);
            match next.and_then(|next| self.verdict(&next).map(|_| next)) {
                Ok(next) => current = next,
                Err(failure) => return Err(WrongStep { length: at + 1, input: current, failure }),
            }
        }
        Ok(current)
    }

    /// Checks that `order`, which the fast path found correct at `cost`, is so on the plain path.
    /// If it is not and a pass is to blame for giving two results, that is the answer.
    pub fn audit(&self, order: &[PassId], cost: Cost) -> Result<Option<Witness>, Disagreement> {
        if self.subject.in_one_process().is_some() {
            return Ok(self.wrong_in_one_process(order));
        }
        let plain = self.check_plainly(order);
        if plain == Ok(cost.executed) {
            return Ok(None);
        }
        match self.follow(&self.baseline, order, Scrutiny::Repeated) {
            Err(wrong) => Ok(wrong.witness(order)),
            Ok(_) => Err(Disagreement::new(
                self.subject,
                order,
                Ok(cost.executed),
                plain.as_ref().copied(),
            )),
        }
    }

    /// A process for each pass hides analyses that have gone stale. So this runs some of the sound
    /// orders of `walk` in one process, if the subject has both ways, and gives those that go wrong.
    pub fn check_in_one_process(&self, walk: &Walk) -> Vec<Witness> {
        if self.subject.in_one_process().is_none() {
            return Vec::new();
        }
        let mut random = fastrand::Rng::with_seed(self.baseline.fingerprint as u64);
        let shuffled = |_| {
            let mut order = walk.set.clone();
            random.shuffle(&mut order);
            order
        };
        let drawn = walk.exhaustive.map_or(0, |_| WHOLE_ORDERS.min(walk.set.len().pow(3)));
        let orders: Vec<_> = (0..drawn).map(shuffled).chain(walk.listed.clone()).collect();
        let check =
            |order: &Vec<PassId>| self.wrong_in_one_process(&[&walk.prefix, &order[..]].concat());
        orders.par_iter().filter_map(check).collect()
    }

    /// The first wrong prefix of `order` in one process, unless it is as wrong with a process each.
    fn wrong_in_one_process(&self, order: &[PassId]) -> Option<Witness> {
        let together = [&[self.subject.in_one_process()?], order].concat();
        self.check_plainly(&together).err()?;
        let wrong = self.follow(&self.baseline, &together, Scrutiny::Once).err()?;
        match self.follow(&self.baseline, &together[1..wrong.length], Scrutiny::Once) {
            Err(apart) => apart.witness(order),
            Ok(_) => wrong.witness(&together),
        }
    }

    /// Whether `executable`, wherever it came from, behaves as the baseline does.
    pub fn accepts(&self, executable: &Runnable) -> bool {
        self.judge.check(executable).is_ok()
    }

    /// Compiles `order` as a user would and runs it, giving the instructions executed.
    pub fn check_plainly(&self, order: &[PassId]) -> Result<u64, Failure> {
        self.judge.check(&self.compilation.build_plainly(order)?)
    }
}

impl Disagreement {
    /// Each path either executed so many instructions correctly, or failed.
    pub(crate) fn new(
        subject: &dyn Subject,
        order: &[PassId],
        fast: Result<u64, &Failure>,
        plain: Result<u64, &Failure>,
    ) -> Disagreement {
        let describe = |path: Result<u64, &Failure>| match path {
            Ok(executed) => format!("is correct in {executed} instructions"),
            Err(failure) => format!("fails ({})", failure.actual),
        };
        let order = spell(subject, order).join(",");
        Disagreement { order, fast: describe(fast), plain: describe(plain) }
    }
}
