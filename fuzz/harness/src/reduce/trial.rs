//! Deciding whether a candidate may replace the best case so far, cheapest test first.

use phasefuzz_front::Std;
use phasefuzz_front::syntax::Unit;
use phasefuzz_generator::{Feature, Features, features_used};
use phasefuzz_reference as reference;

use super::Oracle;
use super::cost::Cost;
use super::facts::Facts;
use crate::judge::{Behaviour, PROGRAM_NAME};
use crate::program::TestProgram;
use crate::subject::PassId;

/// A candidate may take this many more steps than twice those of the best case. Many candidates
/// never end, and each of those costs the whole allowance.
const SPARE_STEPS: u64 = 2000;

/// A program and an order that are known to fail.
pub struct Failing {
    pub program: TestProgram,
    pub order: Vec<PassId>,
    pub behaviour: Behaviour,
    pub cost: Cost,
}

/// The conditions that every candidate must meet.
pub struct Trial<'a> {
    pub oracle: &'a dyn Oracle,
    allowed: Features,
    /// Whether the original passes the reference's strict rules, so that candidates must too.
    strict: bool,
    args: [String; 1],
}

impl<'a> Trial<'a> {
    /// The trial for reductions of `program`, unless the reference cannot run it to its exit.
    pub fn of(
        program: &TestProgram,
        order: &[PassId],
        oracle: &'a dyn Oracle,
        allowed: Features,
    ) -> Option<(Trial<'a>, Failing)> {
        let allowed = allowed.iter().chain(features_used(&program.unit).iter()).collect();
        [true, false].into_iter().find_map(|strict| {
            let trial = Trial { oracle, allowed, strict, args: [PROGRAM_NAME.into()] };
            let behaviour = Behaviour::of(reference::run(&program.typed, &trial.options(program)))?;
            let cost = Cost::of(&program.unit);
            Some((
                trial,
                Failing { program: program.clone(), order: order.to_vec(), behaviour, cost },
            ))
        })
    }

    /// `unit`, which costs `cost`, if it is as good a witness as `best`.
    pub fn judge(&self, unit: Unit, cost: Cost, best: &Failing) -> Option<Failing> {
        if !features_used(&unit).is_subset(self.allowed) {
            return None;
        }
        let program = best.program.with_unit(unit).ok()?;
        let options = reference::Options {
            steps: 2 * best.behaviour.steps + SPARE_STEPS,
            ..self.options(&program)
        };
        let behaviour = Behaviour::of(reference::run(&program.typed, &options))?;
        let length = self.oracle.fails(&program, &behaviour, &best.order)?;
        Some(Failing { program, order: best.order[..length].to_vec(), behaviour, cost })
    }

    /// Numbers the nodes of `program` afresh, and watches it run.
    pub fn observe(&self, program: &mut TestProgram) -> Facts {
        let mut unit = std::mem::take(&mut program.unit);
        let mut facts = Facts::new(unit.renumber());
        *program = program.with_unit(unit).expect("places have no meaning to the checker");
        reference::observe(&program.typed, &self.options(program), &mut facts);
        facts
    }

    /// Whether `main` returns zero when it runs off its end, which C89 does not promise.
    pub fn main_may_fall_off(&self, std: Std) -> bool {
        std != Std::C89 && self.allowed.contains(Feature::C99)
    }

    fn options<'b>(&'b self, program: &'b TestProgram) -> reference::Options<'b> {
        reference::Options {
            stdin: &program.stdin,
            args: &self.args,
            strict: self.strict,
            ..Default::default()
        }
    }
}
