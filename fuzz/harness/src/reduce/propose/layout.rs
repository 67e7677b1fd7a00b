//! Saying the same with fewer declarations.

use phasefuzz_front::Loc;
use phasefuzz_front::syntax::*;

use super::View;
use super::types::drop_definition;
use crate::reduce::edit::Proposal;
use crate::reduce::survey::Tree;

/// A second declaration of a name goes. A function's definition may move up to take its place.
pub fn remove_prototypes(view: &View) -> Vec<Proposal> {
    let mut proposals = Vec::new();
    for (_, binding) in view.bindings.iter() {
        let definition = binding.site().declarator.loc;
        for prototype in
            binding.sites.iter().map(|site| site.declarator.loc).filter(|&loc| loc != definition)
        {
            proposals.push(Proposal::new().remove(prototype).done());
            proposals.push(
                Proposal::new()
                    .remove(prototype)
                    .unit(prototype, move |unit| move_above_functions(unit, definition))
                    .done(),
            );
        }
    }
    proposals
}

fn move_above_functions(unit: &mut Unit, definition: Loc) {
    let is_moved = |item: &Item| matches!(item, Item::Function(function) if function.declarator.loc == definition);
    let first = unit.items.iter().position(|item| matches!(item, Item::Function(_)));
    if let (Some(first), Some(moved)) = (first, unit.items.iter().position(is_moved)) {
        unit.items[first..=moved].rotate_right(1);
    }
}

/// `int a; int b;` becomes `int a, b;`, in a block or at file scope.
pub fn join_declarations(view: &View) -> Vec<Proposal> {
    let mut proposals = Vec::new();
    let globals = view
        .unit
        .items
        .iter()
        .filter_map(|item| if let Item::Declaration(each) = item { Some(each) } else { None });
    for later in globals.map(|declaration| declaration.specifiers.loc) {
        let join = move |unit: &mut Unit| {
            join(&mut unit.items, later, |item| {
                if let Item::Declaration(each) = item { Some(each) } else { None }
            })
        };
        proposals.push(Proposal::new().unit(later, join).done());
    }
    view.unit.each_stmt(|stmt| {
        if let StmtKind::Declaration(declaration) = &stmt.kind {
            let later = declaration.specifiers.loc;
            let join = move |body: &mut Vec<Stmt>| {
                join(body, later, |stmt| {
                    if let StmtKind::Declaration(each) = &mut stmt.kind { Some(each) } else { None }
                })
            };
            proposals.push(Proposal::new().block(stmt.loc, join).done());
        }
    });
    proposals
}

/// Moves the declaration at `later` into the nearest like it among the declarations just before it.
fn join<T>(list: &mut Vec<T>, later: Loc, declaration: fn(&mut T) -> Option<&mut Declaration>) {
    let Some(at) = list
        .iter_mut()
        .position(|each| declaration(each).is_some_and(|each| each.specifiers.loc == later))
    else {
        return;
    };
    let (before, rest) = list.split_at_mut(at);
    let Some(moved) = declaration(&mut rest[0]) else { return };
    let wanted = Specifiers { loc: Loc::NONE, ..moved.specifiers.clone() };
    let is_alike = |other: &&mut Declaration| as_mention(&other.specifiers) == wanted;
    if let Some(earlier) = before.iter_mut().rev().map_while(declaration).find(is_alike) {
        earlier.declarators.append(&mut moved.declarators);
        list.remove(at);
    }
}

/// How a later declaration would write these specifiers.
fn as_mention(specifiers: &Specifiers) -> Specifiers {
    let mut mention = Specifiers { loc: Loc::NONE, ..specifiers.clone() };
    if let BaseType::Record(record) = &mut mention.base {
        drop_definition(record);
    }
    mention
}
