//! The transformations, and the order in which they run.

mod aggregates;
mod control;
mod expressions;
mod functions;
mod inline;
mod layout;
mod output;
mod statements;
mod types;
mod unused;
mod variables;

use phasefuzz_front::syntax::Unit;

use super::bindings::Bindings;
use super::edit::Proposal;
use super::facts::Facts;

/// What a transformation may look at.
pub struct View<'a> {
    pub unit: &'a Unit,
    pub bindings: &'a Bindings,
    pub facts: &'a Facts,
    /// Whether `main` can do without its last `return`.
    pub main_may_fall_off: bool,
}

/// One way to make a program smaller.
pub struct Transformation {
    /// Its proposals, the most promising first.
    pub propose: fn(&View) -> Vec<Proposal>,
    /// Whether it is worth trying all the proposals at once.
    pub mostly_succeeds: bool,
}

const fn likely(propose: fn(&View) -> Vec<Proposal>) -> Transformation {
    Transformation { propose, mostly_succeeds: true }
}

const fn hopeful(propose: fn(&View) -> Vec<Proposal>) -> Transformation {
    Transformation { propose, mostly_succeeds: false }
}

/// Runs after every transformation that achieves something.
pub const CLEAN_UP: Transformation = likely(unused::declarations);

/// One round. What removes most for a trial comes first, so that the rest see a small program.
pub const SCHEDULE: &[Transformation] = &[
    likely(statements::unreached),
    hopeful(statements::remove),
    hopeful(expressions::constant_values),
    likely(statements::unreached),
    hopeful(statements::remove),
    hopeful(control::flatten),
    hopeful(output::report_directly),
    hopeful(expressions::hoist),
    hopeful(expressions::any_values),
    hopeful(functions::remove_parameters),
    hopeful(functions::return_nothing),
    hopeful(inline::calls),
    hopeful(variables::propagate),
    likely(types::inline_typedefs),
    hopeful(aggregates::arrays_to_scalars),
    hopeful(variables::pointers_to_values),
    likely(aggregates::remove_fields),
    hopeful(aggregates::unwrap_records),
    hopeful(aggregates::shorten_initializers),
    hopeful(types::simplify),
    hopeful(variables::merge),
    hopeful(variables::initialize_directly),
    hopeful(layout::remove_prototypes),
    hopeful(expressions::simplify_literals),
];

/// Runs only when a round achieves nothing, because it fixes a value that later edits would change.
pub const LAST_RESORT: Transformation = hopeful(output::compare_with_expected);

/// Runs last, because variables that share a declaration are harder to change.
pub const FINISH: Transformation = likely(layout::join_declarations);
