//! Removing statements.

use phasefuzz_front::Loc;
use phasefuzz_front::syntax::visit::{self, Visitor};
use phasefuzz_front::syntax::*;

use super::View;
use crate::reduce::edit::Proposal;
use crate::reduce::facts::Facts;
use crate::reduce::survey::{functions, is_main, returns_void};

/// A statement that could go.
struct Removable {
    loc: Loc,
    /// Whether the reference ran any part of it.
    is_reached: bool,
}

/// Statements that never run.
pub fn unreached(view: &View) -> Vec<Proposal> {
    proposals(view, |stmt| !stmt.is_reached)
}

/// Any statement.
pub fn remove(view: &View) -> Vec<Proposal> {
    proposals(view, |_| true)
}

/// From the last statement to the first, since one may need those before it, and each before its
/// parts. Declarations stay until they are unused.
fn proposals(view: &View, is_wanted: fn(&Removable) -> bool) -> Vec<Proposal> {
    let mut lister = Lister { facts: view.facts, found: Vec::new(), reached: 0, kept: Loc::NONE };
    for function in functions(view.unit) {
        let needs_result = !(returns_void(function) || is_main(function) && view.main_may_fall_off);
        let result = function
            .body
            .last()
            .filter(|last| needs_result && matches!(last.kind, StmtKind::Return(_)));
        lister.kept = result.map_or(Loc::NONE, |result| result.loc);
        lister.function(function);
    }
    lister
        .found
        .into_iter()
        .rev()
        .filter(is_wanted)
        .map(|stmt| Proposal::new().remove(stmt.loc).done())
        .collect()
}

struct Lister<'a> {
    facts: &'a Facts,
    /// Each statement after its parts.
    found: Vec<Removable>,
    /// How many of the nodes visited so far were reached.
    reached: usize,
    /// The `return` that ends the current function.
    kept: Loc,
}

impl Visitor for Lister<'_> {
    fn loc(&mut self, loc: &Loc) {
        self.reached += usize::from(self.facts.is_reached(*loc));
    }

    fn stmt(&mut self, node: &Stmt) {
        let before = self.reached;
        visit::stmt(self, node);
        if node.loc != self.kept && !matches!(node.kind, StmtKind::Declaration(_)) {
            self.found.push(Removable { loc: node.loc, is_reached: self.reached > before });
        }
    }
}
