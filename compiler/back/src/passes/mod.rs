//! The passes. Each maps valid IR to valid IR and has no precondition, so every order is legal.
//!
//! A pass is one file and one row of [`PASSES`]. Help, flags, sweeps and reports come from there.

#[macro_use]
mod context;
mod blocks;
mod dependences;
mod driver;
mod extension;
mod keep;
mod levels;
mod order;
mod plain;
mod promote;
mod records;
mod timing;

mod align;
mod argpromote;
mod builtins;
mod cmpfuse;
mod coalesce;
mod color;
mod constfold;
mod copyprop;
mod cse;
mod dce;
mod devirt;
mod dse;
mod globalcopy;
mod globals;
mod guards;
mod heap2stack;
mod idioms;
mod ifconv;
mod inline;
mod ipra;
mod isel;
mod ivopt;
mod jumps;
mod layout;
mod licm;
mod logic;
mod mem2reg;
mod regalloc;
mod regstack;
mod schedule;
mod sextelim;
mod shrinkwrap;
mod splitarrays;
mod sroa;
mod storefwd;
mod strength;
mod switch;
mod tailcall;
mod trace;
mod unroll;

pub(crate) use context::Context;
pub use context::{Rule, RuleKind, Tally};
pub use driver::{Applied, Failure, PassError, Settings};
pub use order::{Order, OrderError, Step};
pub(crate) use plain::made_plain;

use crate::fault::Fault;
use crate::ir::{Function, Module, Program};

/// Every pass.
pub static PASSES: &[&Pass] = &[
    &isel::PASS,
    &regalloc::PASS,
    &copyprop::PASS,
    &dce::PASS,
    &layout::PASS,
    &regstack::PASS,
    &storefwd::PASS,
    &constfold::PASS,
    &mem2reg::PASS,
    &globalcopy::PASS,
    &coalesce::PASS,
    &cmpfuse::PASS,
    &logic::PASS,
    &jumps::PASS,
    &guards::PASS,
    &sextelim::PASS,
    &cse::PASS,
    &dse::PASS,
    &strength::PASS,
    &licm::PASS,
    &unroll::PASS,
    &ivopt::PASS,
    &ifconv::PASS,
    &sroa::PASS,
    &builtins::PASS,
    &switch::PASS,
    &tailcall::PASS,
    &shrinkwrap::PASS,
    &color::PASS,
    &idioms::PASS,
    &inline::PASS,
    &devirt::PASS,
    &argpromote::PASS,
    &heap2stack::PASS,
    &splitarrays::PASS,
    &globals::PASS,
    &ipra::PASS,
    &schedule::PASS,
    &trace::PASS,
    &align::PASS,
];

/// A row of the table of passes.
#[derive(Debug)]
pub struct Pass {
    /// What `--passes` calls it.
    pub name: &'static str,
    /// What it does, in a line.
    pub summary: &'static str,
    /// What may follow its name, as in `regalloc:all`.
    pub parameters: &'static [Parameter],
    /// What it counts: the rewrites that it makes, and its reasons for making none.
    pub rules: &'static [Rule],
    /// The bugs planted in it.
    pub faults: &'static [&'static Fault],
    pub(crate) run: Run,
}

/// A setting of a pass: a number, or a flag if `max` is one.
#[derive(Debug)]
pub struct Parameter {
    /// What stands after the colon.
    pub name: &'static str,
    /// What it changes.
    pub summary: &'static str,
    /// Its value unless given.
    pub default: u32,
    /// Its largest value.
    pub max: u32,
}

/// How much of a program a pass sees.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// One function and the [`Module`], so its result can be remembered by their fingerprints.
    Function,
    /// All of it.
    Program,
}

#[derive(Debug)]
pub(crate) enum Run {
    Function(fn(&mut Function, &Module, &mut Context)),
    Program(fn(&mut Program, &mut Context)),
}

impl Pass {
    /// How much of a program it sees.
    pub fn scope(&self) -> Scope {
        match self.run {
            Run::Function(_) => Scope::Function,
            Run::Program(_) => Scope::Program,
        }
    }
}
