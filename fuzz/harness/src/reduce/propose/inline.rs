//! Putting a function's body in the place of its calls.

use phasefuzz_front::Loc;
use phasefuzz_front::syntax::visit::{self, Visitor};
use phasefuzz_front::syntax::visit_mut;
use phasefuzz_front::syntax::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::View;
use super::unused::remove_binding;
use crate::reduce::bindings::BindingId;
use crate::reduce::edit::Proposal;
use crate::reduce::survey::{functions, has_effects, is_main, parameters};

/// A function with more calls than this only grows by being inlined.
const MAX_CALLS: usize = 4;

struct Call {
    loc: Loc,
    /// The innermost statement around it.
    stmt: Loc,
    arguments: Vec<Expr>,
}

/// How the arguments reach the body.
#[derive(Clone, Copy, PartialEq)]
enum Passing {
    /// They are written where the parameters were. That is smaller, and often near enough.
    Substituted,
    /// They initialise new variables.
    Copied,
}

/// A function goes, and its body stands before each statement that called it.
pub fn calls(view: &View) -> Vec<Proposal> {
    let mut finder = CallFinder { view, stmt: Loc::NONE, calls: FxHashMap::default() };
    visit::unit(&mut finder, view.unit);
    let mut proposals = Vec::new();
    for function in functions(view.unit).filter(|function| !is_main(function)) {
        let Some(id) = view.bindings.at(function.declarator.loc) else { continue };
        let Some(calls) = finder.calls.get(&id).filter(|calls| calls.len() <= MAX_CALLS) else {
            continue;
        };
        for passing in [Passing::Substituted, Passing::Copied] {
            let mut proposal = remove_binding(&view.bindings[id]);
            let mut taken: FxHashSet<Name> = view
                .bindings
                .iter()
                .filter(|(_, binding)| binding.owner != Some(id))
                .map(|(_, binding)| binding.name.clone())
                .collect();
            for call in calls {
                let mut copier = Copier::new(view, id, &mut taken);
                let (before, result) = copier.inline(function, call, passing);
                let (call_loc, result_has_effects) = (call.loc, has_effects(&result));
                proposal.stmt(call.stmt, move |stmt| {
                    let is_whole =
                        matches!(&stmt.kind, StmtKind::Expr(expr) if expr.loc == call_loc);
                    before
                        .iter()
                        .cloned()
                        .chain((!is_whole || result_has_effects).then_some(stmt))
                        .collect()
                });
                proposal.replace(call.loc, result);
            }
            proposals.push(proposal);
        }
    }
    proposals
}

struct CallFinder<'a> {
    view: &'a View<'a>,
    stmt: Loc,
    calls: FxHashMap<BindingId, Vec<Call>>,
}

impl Visitor for CallFinder<'_> {
    fn stmt(&mut self, node: &Stmt) {
        let outer = std::mem::replace(&mut self.stmt, node.loc);
        visit::stmt(self, node);
        self.stmt = outer;
    }

    fn expr(&mut self, node: &Expr) {
        if let ExprKind::Call(callee, arguments) = &node.kind
            && let Some(id) = self.view.bindings.at(callee.loc)
        {
            self.calls.entry(id).or_default().push(Call {
                loc: node.loc,
                stmt: self.stmt,
                arguments: arguments.clone(),
            });
        }
        visit::expr(self, node);
    }
}

/// Turns a copy of a function's body into code for its caller.
struct Copier<'a> {
    view: &'a View<'a>,
    names: FxHashMap<BindingId, Name>,
    substitutes: FxHashMap<BindingId, Expr>,
}

impl<'a> Copier<'a> {
    /// Chooses names for the locals of `function` that are not `taken`.
    fn new(view: &'a View<'a>, function: BindingId, taken: &mut FxHashSet<Name>) -> Self {
        let locals = view
            .bindings
            .iter()
            .filter(|(_, binding)| binding.owner == Some(function) && binding.is_object());
        let names = locals.map(|(id, binding)| {
            let mut name = binding.name.clone();
            while !taken.insert(name.clone()) {
                name = format!("{name}_").into();
            }
            (id, name)
        });
        Copier { view, names: names.collect(), substitutes: FxHashMap::default() }
    }

    /// The statements to put before the call, and the expression to put in its place.
    fn inline(&mut self, function: &Function, call: &Call, passing: Passing) -> (Vec<Stmt>, Expr) {
        let mut before = Vec::new();
        for (parameter, argument) in parameters(&function.declarator).iter().zip(&call.arguments) {
            if passing == Passing::Substituted {
                self.substitutes.extend(
                    self.view
                        .bindings
                        .at(parameter.declarator.loc)
                        .map(|id| (id, argument.clone())),
                );
            } else {
                let mut local = parameter.clone();
                visit_mut::type_name(self, &mut local);
                before.push(
                    Declaration::single(
                        local.specifiers,
                        local.declarator,
                        Some(Initializer::Expr(argument.clone())),
                    )
                    .into(),
                );
            }
        }
        let mut body = function.body.clone();
        visit_mut::block(self, &mut body);
        let last = body.pop_if(|last| matches!(last.kind, StmtKind::Return(_)));
        before.extend(body);
        match last.map(|last| last.kind) {
            Some(StmtKind::Return(Some(result))) => (before, result),
            _ => (before, Expr::int(0)),
        }
    }

    fn rename(&self, loc: Loc, name: &mut Name) {
        if let Some(new) = self.view.bindings.at(loc).and_then(|id| self.names.get(&id)) {
            name.clone_from(new);
        }
    }
}

impl visit_mut::Visitor for Copier<'_> {
    /// Edits that were meant for the original must not find the copy.
    fn loc(&mut self, loc: &mut Loc) {
        *loc = Loc::NONE;
    }

    fn declarator(&mut self, node: &mut Declarator) {
        node.name.iter_mut().for_each(|name| self.rename(node.loc, name));
        visit_mut::declarator(self, node);
    }

    fn expr(&mut self, node: &mut Expr) {
        if let Some(argument) =
            self.view.bindings.at(node.loc).and_then(|id| self.substitutes.get(&id))
        {
            return node.clone_from(argument);
        }
        if let ExprKind::Name(name) = &mut node.kind {
            self.rename(node.loc, name);
        }
        visit_mut::expr(self, node);
    }
}
