//! Simplifying what functions take and return.

use phasefuzz_front::Loc;
use phasefuzz_front::syntax::*;
use rustc_hash::FxHashMap;

use super::View;
use crate::reduce::bindings::{Binding, BindingId};
use crate::reduce::edit::Proposal;
use crate::reduce::facts::constant;
use crate::reduce::survey::{Tree, functions, has_effects, is_main, parameters, returns_void};

/// The arguments of each direct call, by callee.
fn calls(view: &View) -> FxHashMap<BindingId, Vec<Vec<Expr>>> {
    let mut calls: FxHashMap<_, Vec<_>> = FxHashMap::default();
    view.unit.each_expr(|expr| {
        if let ExprKind::Call(callee, arguments) = &expr.kind
            && let Some(id) = view.bindings.at(callee.loc)
        {
            calls.entry(id).or_default().push(arguments.clone());
        }
    });
    calls
}

/// A parameter goes, with its arguments. If it is used, an argument or its value takes its place.
pub fn remove_parameters(view: &View) -> Vec<Proposal> {
    let (calls, mut proposals) = (calls(view), Vec::new());
    for function in functions(view.unit) {
        let Some(id) = view.bindings.at(function.declarator.loc) else { continue };
        let calls = calls.get(&id).map_or(&[][..], Vec::as_slice);
        let list = parameters(&function.declarator);
        let without = |indices| without_parameters(&view.bindings[id], calls, indices);
        let uses = |parameter: &TypeName| {
            view.bindings.at(parameter.declarator.loc).map_or(&[][..], |id| &view.bindings[id].uses)
        };
        if list.iter().all(|parameter| uses(parameter).is_empty()) {
            proposals.push(without(0..usize::MAX));
        }
        for (index, parameter) in list.iter().enumerate() {
            if uses(parameter).is_empty() {
                proposals.push(without(index..index + 1));
                continue;
            }
            let Some(argument) = calls.first().and_then(|arguments| arguments.get(index)) else {
                continue;
            };
            let seen = view.facts.values(argument.loc).and_then(|values| constant(values.first));
            for value in seen
                .into_iter()
                .chain(Some(argument.clone()).filter(|argument| !has_effects(argument)))
            {
                let mut substituted = without(index..index + 1);
                for &loc in uses(parameter) {
                    substituted.replace(loc, value.clone());
                }
                proposals.push(substituted);
                let local = Declaration::single(
                    parameter.specifiers.clone(),
                    Declarator { loc: Loc::NONE, ..parameter.declarator.clone() },
                    Some(Initializer::Expr(value)),
                );
                let first = function.body.first().map_or(Loc::NONE, |first| first.loc);
                proposals.push(
                    without(index..index + 1)
                        .block(first, move |body| body.insert(0, local.clone().into()))
                        .done(),
                );
            }
        }
        if let Some(Parameters::Prototype { variadic: true, .. }) = function.declarator.parameters()
        {
            proposals.extend(
                calls
                    .iter()
                    .flat_map(|arguments| arguments.iter().skip(list.len()))
                    .map(|extra| Proposal::new().remove(extra.loc).done()),
            );
        }
    }
    proposals
}

fn without_parameters(
    function: &Binding,
    calls: &[Vec<Expr>],
    indices: std::ops::Range<usize>,
) -> Proposal {
    let mut proposal = Proposal::new();
    for site in &function.sites {
        for parameter in parameters(&site.declarator).iter().take(indices.end).skip(indices.start) {
            proposal.remove(parameter.declarator.loc);
        }
    }
    for argument in
        calls.iter().flat_map(|arguments| arguments.iter().take(indices.end).skip(indices.start))
    {
        proposal.remove(argument.loc);
    }
    proposal
}

/// A function becomes `void`, keeping only the effects of what it returned.
pub fn return_nothing(view: &View) -> Vec<Proposal> {
    let candidates =
        functions(view.unit).filter(|function| !is_main(function) && !returns_void(function));
    let propose = |function: &Function| {
        let mut proposal = Proposal::new();
        for site in &view.bindings[view.bindings.at(function.declarator.loc)?].sites {
            proposal.specifiers(site.specifiers.loc, |specifiers| {
                (specifiers.base, specifiers.qualifiers) = (BaseType::Void, Qualifiers::default())
            });
            proposal
                .declarator(site.declarator.loc, |declarator| declarator.derivations.truncate(1));
        }
        function.each_stmt(|stmt| {
            if let StmtKind::Return(Some(value)) = &stmt.kind {
                let is_last = function.body.last().is_some_and(|last| last.loc == stmt.loc);
                let effects = has_effects(value).then(|| Stmt::from(value.clone()));
                let replacement: Vec<_> = effects
                    .into_iter()
                    .chain((!is_last).then(|| StmtKind::Return(None).into()))
                    .collect();
                proposal.stmt(stmt.loc, move |_| replacement.clone());
            }
        });
        Some(proposal)
    };
    candidates.filter_map(propose).collect()
}
