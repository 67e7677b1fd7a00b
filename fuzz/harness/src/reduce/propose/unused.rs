//! Removing what nothing refers to.

use phasefuzz_front::syntax::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::View;
use crate::reduce::bindings::{Binding, Role};
use crate::reduce::edit::Proposal;
use crate::reduce::survey::Tree;

/// Unused variables, functions, typedefs, enumerators, tags, labels, assertions and headers.
pub fn declarations(view: &View) -> Vec<Proposal> {
    let unused =
        view.bindings.iter().rev().map(|(_, binding)| binding).filter(|binding| is_unused(binding));
    let mut proposals: Vec<_> = unused.map(remove_binding).collect();
    proposals.extend(tags(view));
    proposals.extend(labels(view));
    proposals.extend(headers(view));
    for item in &view.unit.items {
        if let Item::StaticAssert(assertion) = item {
            proposals.push(Proposal::new().remove(assertion.condition.loc).done());
        }
    }
    proposals
}

/// A proposal that starts by removing every declaration of a name.
pub fn remove_binding(binding: &Binding) -> Proposal {
    let mut proposal = Proposal::new();
    for site in &binding.sites {
        proposal.remove(site.declarator.loc);
    }
    proposal
}

fn is_unused(binding: &Binding) -> bool {
    !binding.is_needed && binding.role != Role::Parameter && binding.name != "main"
}

fn tags(view: &View) -> Vec<Proposal> {
    let mut mentions: FxHashMap<Name, usize> = FxHashMap::default();
    let mut definitions = Vec::new();
    view.unit.each_typed(|specifiers, declarators| {
        if let BaseType::Record(record) = &specifiers.base
            && let Some(tag) = &record.tag
        {
            *mentions.entry(tag.clone()).or_default() += 1;
            if declarators.is_empty() {
                definitions.push((tag.clone(), specifiers.loc));
            }
        }
    });
    let unused = definitions.into_iter().filter(|(tag, _)| mentions[tag] == 1);
    unused.map(|(_, loc)| Proposal::new().remove(loc).done()).collect()
}

fn labels(view: &View) -> Vec<Proposal> {
    let (mut targets, mut named) = (FxHashSet::default(), Vec::new());
    view.unit.each_stmt(|stmt| match &stmt.kind {
        StmtKind::Goto(target) => drop(targets.insert(target.clone())),
        StmtKind::Labeled(labels, _) => {
            named.extend(labels.iter().filter_map(|label| match &label.kind {
                LabelKind::Named(name) => Some((name.clone(), label.loc)),
                _ => None,
            }))
        }
        _ => {}
    });
    let unused = named.into_iter().filter(|(name, _)| !targets.contains(name));
    unused.map(|(_, loc)| Proposal::new().remove(loc).done()).collect()
}

/// Each header that declares none of the names in use, or that has come before.
fn headers(view: &View) -> Vec<Proposal> {
    let foreign: FxHashSet<_> = view.bindings.foreign.iter().collect();
    let Some((_, main)) = view.bindings.iter().find(|(_, binding)| binding.name == "main") else {
        return Vec::new();
    };
    let (mut seen, mut proposals) = (FxHashSet::default(), Vec::new());
    for item in &view.unit.items {
        let &Item::Include(header) = item else { continue };
        if !seen.insert(header.name) || !declares_any(header, &foreign) {
            let remove = move |unit: &mut Unit| {
                if let Some(at) = unit.items.iter().rposition(|item| *item == Item::Include(header))
                {
                    unit.items.remove(at);
                }
            };
            proposals.push(Proposal::new().unit(main.site().declarator.loc, remove).done());
        }
    }
    proposals
}

fn declares_any(header: &Header, names: &FxHashSet<&Name>) -> bool {
    header.items.iter().any(|item| match item {
        Item::Include(inner) => declares_any(inner, names),
        Item::Declaration(declaration) => declaration
            .declarators
            .iter()
            .flat_map(|each| &each.declarator.name)
            .any(|name| names.contains(name)),
        Item::Function(function) => {
            function.declarator.name.as_ref().is_some_and(|name| names.contains(name))
        }
        Item::StaticAssert(_) => false,
    })
}
