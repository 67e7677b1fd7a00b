//! Doing with fewer and simpler variables.

use phasefuzz_front::Loc;
use phasefuzz_front::syntax::*;
use rustc_hash::FxHashMap;

use super::View;
use super::unused::remove_binding;
use crate::reduce::bindings::{Binding, BindingId, Role};
use crate::reduce::edit::{Proposal, take};
use crate::reduce::survey::{Tree, scalar};

/// How many earlier variables each one may be merged into. More would be quadratic.
const MERGE_PARTNERS: usize = 6;

fn variables<'a>(view: &View<'a>) -> impl DoubleEndedIterator<Item = (BindingId, &'a Binding)> {
    view.bindings.iter().filter(|(_, binding)| binding.role == Role::Variable && binding.is_defined)
}

/// A plain assignment to a variable.
struct Assignment {
    loc: Loc,
    value: Expr,
}

fn assignments(view: &View) -> FxHashMap<BindingId, Vec<Assignment>> {
    let mut found: FxHashMap<_, Vec<_>> = FxHashMap::default();
    view.unit.each_expr(|expr| {
        if let ExprKind::Assign(None, target, value) = &expr.kind
            && let Some(id) = view.bindings.at(target.loc)
        {
            found
                .entry(id)
                .or_default()
                .push(Assignment { loc: expr.loc, value: (**value).clone() });
        }
    });
    found
}

/// A variable goes, and its initialiser or a value assigned to it stands wherever it was read.
pub fn propagate(view: &View) -> Vec<Proposal> {
    let (assignments, mut proposals) = (assignments(view), Vec::new());
    for (id, variable) in variables(view).rev() {
        let assigned = assignments.get(&id).map_or(&[][..], Vec::as_slice);
        let site = variable.site();
        let initial = site
            .initializer
            .as_ref()
            .map_or(Some(Expr::int(0)), |initializer| scalar(initializer).cloned());
        let converted = initial.clone().map(|value| {
            let specifiers = Specifiers::from(site.specifiers.base.clone());
            Expr::cast(
                TypeName {
                    specifiers,
                    declarator: Declarator { name: None, ..site.declarator.clone() },
                },
                value,
            )
        });
        for value in assigned
            .last()
            .map(|last| last.value.clone())
            .into_iter()
            .chain(initial)
            .chain(converted)
        {
            let mut proposal = remove_binding(variable);
            for assignment in assigned {
                proposal.replace(assignment.loc, Expr::int(0));
            }
            for &loc in &variable.uses {
                proposal.replace(loc, value.clone());
            }
            proposals.push(proposal);
        }
    }
    proposals
}

/// A variable goes, and an earlier one does its work as well.
pub fn merge(view: &View) -> Vec<Proposal> {
    let objects: Vec<_> = view
        .bindings
        .iter()
        .map(|(_, binding)| binding)
        .filter(|binding| binding.is_object())
        .collect();
    let mut proposals = Vec::new();
    for (index, variable) in
        objects.iter().enumerate().rev().filter(|(_, binding)| binding.role == Role::Variable)
    {
        let is_partner = |other: &&&Binding| {
            let depth = |binding: &Binding| binding.site().declarator.derivations.len();
            (other.owner.is_none() || other.owner == variable.owner)
                && depth(other) == depth(variable)
        };
        let earlier = objects[..index].iter().rev().filter(is_partner).take(MERGE_PARTNERS);
        for partner in earlier {
            proposals.push(merged(variable, partner));
            proposals.extend((partner.role == Role::Variable).then(|| merged(partner, variable)));
        }
    }
    proposals
}

fn merged(variable: &Binding, into: &Binding) -> Proposal {
    let mut proposal = remove_binding(variable);
    for &loc in &variable.uses {
        proposal.replace(loc, Expr::name(into.name.clone()));
    }
    proposal
}

/// A pointer becomes what it points to: `int *p = &a; *p = 1;` becomes `int p = a; p = 1;`.
pub fn pointers_to_values(view: &View) -> Vec<Proposal> {
    let is_pointer = |binding: &Binding| {
        matches!(binding.site().declarator.derivations.first(), Some(Derivation::Pointer(_)))
    };
    let mut proposals: FxHashMap<BindingId, Proposal> = FxHashMap::default();
    for (id, pointer) in variables(view).filter(|(_, binding)| is_pointer(binding)) {
        let proposal = proposals.entry(id).or_default();
        for site in &pointer.sites {
            proposal.declarator(site.declarator.loc, drop_first_derivation);
            if let Some(value) = site.initializer.as_ref().and_then(scalar) {
                proposal.expr(value.loc, dereference);
            }
        }
    }
    view.unit.each_expr(|expr| {
        let (ExprKind::Unary(UnaryOp::Deref, pointer)
        | ExprKind::Arrow(pointer, _)
        | ExprKind::Index(pointer, _)
        | ExprKind::Assign(None, pointer, _)) = &expr.kind
        else {
            return;
        };
        let Some(proposal) = view.bindings.at(pointer.loc).and_then(|id| proposals.get_mut(&id))
        else {
            return;
        };
        match &expr.kind {
            ExprKind::Assign(_, _, value) => proposal.expr(value.loc, dereference),
            ExprKind::Arrow(pointer, field) => {
                proposal.replace(expr.loc, (**pointer).clone().member(field.clone()))
            }
            _ => proposal.hoist(expr.loc, pointer.loc),
        };
    });
    variables(view).filter_map(|(id, _)| proposals.remove(&id)).collect()
}

pub fn drop_first_derivation(declarator: &mut Declarator) {
    declarator.derivations.drain(..declarator.derivations.len().min(1));
}

fn dereference(pointer: &mut Expr) {
    *pointer = Expr::unary(UnaryOp::Deref, take(pointer));
}

/// A variable loses its initialiser, or takes one from an assignment, or moves out to file scope,
/// where it needs none to be zero.
pub fn initialize_directly(view: &View) -> Vec<Proposal> {
    let mut proposals = Vec::new();
    view.unit.each_stmt(|stmt| {
        if let StmtKind::Expr(Expr { kind: ExprKind::Assign(None, target, value), .. }) = &stmt.kind
            && let Some(id) = view.bindings.at(target.loc)
        {
            let (site, value) = (view.bindings[id].site(), Initializer::Expr((**value).clone()));
            let declaration = Declaration::single(
                (*site.specifiers).clone(),
                Declarator { loc: Loc::NONE, ..site.declarator.clone() },
                Some(value.clone()),
            );
            proposals.push(
                Proposal::new()
                    .remove(stmt.loc)
                    .initializer(site.declarator.loc, move |old| *old = Some(value.clone()))
                    .done(),
            );
            proposals.push(
                Proposal::new()
                    .stmt(stmt.loc, move |_| vec![declaration.clone().into()])
                    .remove(site.declarator.loc)
                    .done(),
            );
        }
    });
    for (_, variable) in
        variables(view).filter(|(_, variable)| variable.site().initializer.is_some())
    {
        let site = variable.site();
        proposals.push(
            Proposal::new()
                .initializer(site.declarator.loc, |initializer| *initializer = None)
                .done(),
        );
        if let Some(owner) = variable.owner.map(|owner| view.bindings[owner].site().declarator.loc)
        {
            let specifiers = Specifiers { storage: None, ..(*site.specifiers).clone() };
            let global = Item::Declaration(Declaration::single(
                specifiers,
                Declarator { loc: Loc::NONE, ..site.declarator.clone() },
                None,
            ));
            let insert = move |unit: &mut Unit| {
                let at = unit.items.iter().position(|item| matches!(item, Item::Function(function) if function.declarator.loc == owner));
                unit.items.insert(at.unwrap_or(0), global.clone());
            };
            proposals.push(remove_binding(variable).unit(site.declarator.loc, insert).done());
        }
    }
    proposals
}
