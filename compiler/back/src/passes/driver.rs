//! Runs one step, and turns a pass that panics or does not end into an error.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use phasefuzz_isa::Core;

use super::{Context, Rule, Run, Step, Tally};
use crate::analysis::dataflow::Diverged;
use crate::fault::Faults;
use crate::ir::{Function, Module, Program};

/// How to run a step.
#[derive(Clone, Copy, Debug)]
pub struct Settings<'a> {
    /// The planted faults that are on.
    pub faults: &'a Faults,
    /// The core to schedule and align for.
    pub core: &'a Core,
    /// Stop after this many rewrites, counted over the functions in order.
    pub rewrite_limit: Option<u64>,
    /// Whether to make names canonical afterwards. Only a diff for people is better without.
    pub renumber: bool,
}

impl<'a> Settings<'a> {
    /// Runs a step to its end.
    pub fn new(faults: &'a Faults) -> Settings<'a> {
        Settings { faults, core: &Core::DEFAULT, rewrite_limit: None, renumber: true }
    }
}

/// The result of a step. It has not been verified.
#[derive(Clone, Debug)]
pub struct Applied<T> {
    /// The new code, if there was any rewrite.
    pub changed: Option<T>,
    /// What the pass did.
    pub tally: Tally,
}

/// A bug in a pass that left no result.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{step}` {failure}")]
pub struct PassError {
    /// The step that was running.
    pub step: Step,
    /// How it failed.
    pub failure: Failure,
    /// The rule of its last rewrite.
    pub last_rule: Option<&'static Rule>,
}

/// How a pass failed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Failure {
    /// It panicked, with this message.
    #[error("panicked: {0}")]
    Panicked(String),
    /// It, or an analysis that it asked for, went on far longer than any correct one could.
    #[error("does not end")]
    DoesNotEnd,
}

impl Failure {
    fn from_unwinding(payload: &(dyn Any + Send)) -> Failure {
        if payload.is::<Diverged>() {
            return Failure::DoesNotEnd;
        }
        let formatted = payload.downcast_ref::<String>().map(String::as_str);
        let message = formatted.or(payload.downcast_ref::<&str>().copied());
        Failure::Panicked(message.unwrap_or("no message").to_owned())
    }
}

impl Step {
    /// Runs a step of [`Scope::Function`](super::Scope::Function) on one function.
    pub fn run_on_function(
        self,
        function: &Function,
        module: &Module,
        settings: Settings,
    ) -> Result<Applied<Function>, PassError> {
        let Run::Function(run) = self.pass.run else { panic!("`{self}` needs the whole program") };
        self.supervise(function.size(), settings, |cx| {
            let mut function = function.clone();
            run(&mut function, module, cx);
            (cx.tally.rewrites > 0).then(|| {
                if settings.renumber {
                    function.canonicalize();
                }
                function
            })
        })
    }

    /// Runs a step of either scope on a program. Functions that it leaves alone stay shared.
    pub fn run(
        self,
        input: &Program,
        mut settings: Settings,
    ) -> Result<Applied<Program>, PassError> {
        let mut program = input.clone();
        if let Run::Program(run) = self.pass.run {
            let size = input.functions.iter().map(|function| function.size()).sum();
            return self.supervise(size, settings, |cx| {
                run(&mut program, cx);
                // The functions that the pass wrote are those that `input` no longer shares.
                let written = program.functions.iter_mut().filter_map(Arc::get_mut);
                written.filter(|_| settings.renumber).for_each(Function::canonicalize);
                (cx.tally.rewrites > 0).then_some(program)
            });
        }
        let mut tally = Tally::empty(self.pass);
        for function in &mut program.functions {
            let applied = self.run_on_function(function, &input.module, settings)?;
            tally.add(&applied.tally);
            settings.rewrite_limit =
                settings.rewrite_limit.map(|left| left - applied.tally.rewrites);
            if let Some(changed) = applied.changed {
                *function = Arc::new(changed);
            }
        }
        Ok(Applied { changed: (tally.rewrites > 0).then_some(program), tally })
    }

    fn supervise<T>(
        self,
        size: usize,
        settings: Settings,
        run: impl FnOnce(&mut Context) -> Option<T>,
    ) -> Result<Applied<T>, PassError> {
        // No pass makes more than a few rewrites for each instruction.
        let runaway = 2000 + 50 * size as u64;
        let fuel = settings.rewrite_limit.map_or(runaway, |limit| limit.min(runaway));
        let mut cx = Context {
            step: self,
            faults: settings.faults,
            core: settings.core,
            fuel,
            tally: Tally::empty(self.pass),
        };
        let failure = match catch_unwind(AssertUnwindSafe(|| run(&mut cx))) {
            Ok(changed) if cx.tally.rewrites < runaway => {
                return Ok(Applied { changed, tally: cx.tally });
            }
            Ok(_) => Failure::DoesNotEnd,
            Err(payload) => Failure::from_unwinding(payload.as_ref()),
        };
        Err(PassError { step: self, failure, last_rule: cx.tally.last_rule })
    }
}
