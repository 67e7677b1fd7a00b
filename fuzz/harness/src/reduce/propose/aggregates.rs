//! Smaller arrays and records, and none where a scalar will do.

use phasefuzz_front::Loc;
use phasefuzz_front::syntax::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::View;
use super::types::spell_out;
use super::variables::drop_first_derivation;
use crate::reduce::bindings::BindingId;
use crate::reduce::edit::Proposal;
use crate::reduce::survey::{Tree, fields};

/// An array becomes one of its elements: the first, or one that the program was seen to use.
pub fn arrays_to_scalars(view: &View) -> Vec<Proposal> {
    // Fields are known only by name.
    #[derive(PartialEq, Eq, Hash)]
    enum Array {
        Variable(BindingId),
        Field(Name),
    }
    let mut accesses: FxHashMap<Array, Vec<(Loc, Loc, Option<usize>)>> = FxHashMap::default();
    view.unit.each_expr(|expr| {
        let ExprKind::Index(array, index) = &expr.kind else { return };
        let key = match &array.kind {
            ExprKind::Member(_, field) | ExprKind::Arrow(_, field) => {
                Some(Array::Field(field.clone()))
            }
            _ => view.bindings.at(array.loc).map(Array::Variable),
        };
        let seen = view
            .facts
            .values(index.loc)
            .and_then(|values| usize::try_from(values.last.integer()?).ok());
        key.into_iter()
            .for_each(|key| accesses.entry(key).or_default().push((expr.loc, array.loc, seen)));
    });

    let mut proposals = Vec::new();
    view.unit.each_typed(|_, declarators| {
        for declarator in declarators
            .iter()
            .filter(|each| matches!(each.derivations.first(), Some(Derivation::Array(..))))
        {
            let variable = view.bindings.at(declarator.loc);
            let key = variable.map(Array::Variable).or(declarator.name.clone().map(Array::Field));
            let accesses = key.and_then(|key| accesses.get(&key)).map_or(&[][..], Vec::as_slice);
            let indexed: FxHashSet<_> = accesses.iter().map(|&(_, array, _)| array).collect();
            for element in accesses.iter().find_map(|&(.., seen)| seen).into_iter().chain([0]) {
                let mut proposal = Proposal::new();
                proposal
                    .declarator(declarator.loc, drop_first_derivation)
                    .initializer(declarator.loc, move |old| keep_element(old, element));
                for &(access, array, _) in accesses {
                    proposal.hoist(access, array);
                }
                for &decayed in variable
                    .iter()
                    .flat_map(|&id| &view.bindings[id].uses)
                    .filter(|loc| !indexed.contains(loc))
                {
                    proposal.expr(decayed, |array| {
                        *array = Expr::unary(
                            UnaryOp::AddressOf,
                            Expr { loc: Loc::NONE, ..array.clone() },
                        )
                    });
                }
                proposals.push(proposal);
            }
        }
    });
    proposals
}

fn keep_element(initializer: &mut Option<Initializer>, index: usize) {
    if let Some(Initializer::List(items)) = initializer {
        *initializer = items.get(index).or(items.first()).map(|item| item.value.clone());
    }
}

/// An initialiser loses items, designators or braces.
pub fn shorten_initializers(view: &View) -> Vec<Proposal> {
    let mut proposals = Vec::new();
    view.unit.each_init_list(|items| {
        for item in items.iter().rev() {
            proposals.push(Proposal::new().remove(item.loc).done());
            if !item.designators.is_empty() {
                proposals
                    .push(Proposal::new().item(item.loc, |item| item.designators.clear()).done());
            }
        }
    });
    for site in view.bindings.iter().flat_map(|(_, binding)| &binding.sites) {
        if let Some(Initializer::List(_)) = site.initializer {
            proposals.push(
                Proposal::new().initializer(site.declarator.loc, |old| keep_element(old, 0)).done(),
            );
        }
    }
    proposals
}

/// The records that the program defines, each with the place of its specifiers.
fn records(view: &View) -> Vec<(Loc, Record)> {
    let mut records = Vec::new();
    view.unit.each_typed(|specifiers, _| match &specifiers.base {
        BaseType::Record(record) if record.members.is_some() => {
            records.push((specifiers.loc, (**record).clone()))
        }
        _ => {}
    });
    records
}

/// A field goes, with the items that initialise it. Those that nothing names come first.
pub fn remove_fields(view: &View) -> Vec<Proposal> {
    let records = records(view);
    let by_tag =
        records.iter().filter_map(|(_, record)| Some((record.tag.as_ref()?, record))).collect();
    let mut matcher = ItemMatcher { by_tag, items: FxHashMap::default() };
    for site in view.bindings.iter().flat_map(|(_, binding)| &binding.sites) {
        if let Some(Initializer::List(items)) = &site.initializer {
            matcher.list(&site.specifiers, &site.declarator.derivations, items);
        }
    }
    let mut named = FxHashSet::default();
    view.unit.each_expr(|expr| match &expr.kind {
        ExprKind::CompoundLiteral(ty, items) => {
            matcher.list(&ty.specifiers, &ty.declarator.derivations, items)
        }
        ExprKind::Member(_, field) | ExprKind::Arrow(_, field) => drop(named.insert(field.clone())),
        _ => {}
    });

    let mut removable: Vec<_> = records
        .iter()
        .flat_map(|(_, record)| fields(record))
        .map(|(_, field)| &field.declarator)
        .collect();
    removable.sort_by_key(|field| field.name.as_ref().is_some_and(|name| named.contains(name)));
    let propose = |field: &Declarator| {
        let mut proposal = Proposal::new();
        proposal.remove(field.loc);
        for &item in matcher.items.get(&field.loc).into_iter().flatten() {
            proposal.remove(item);
        }
        proposal
    };
    removable.into_iter().map(propose).collect()
}

/// Finds which field each item of a fully braced initialiser is for.
struct ItemMatcher<'a> {
    by_tag: FxHashMap<&'a Name, &'a Record>,
    /// The items, by the place of the field.
    items: FxHashMap<Loc, Vec<Loc>>,
}

impl ItemMatcher<'_> {
    fn list(&mut self, specifiers: &Specifiers, derivations: &[Derivation], items: &[InitItem]) {
        match (derivations, &specifiers.base) {
            ([Derivation::Array(..), element @ ..], _) => {
                items.iter().for_each(|item| self.item(specifiers, element, item))
            }
            ([], BaseType::Record(record)) => {
                let record = record
                    .tag
                    .as_ref()
                    .and_then(|tag| self.by_tag.get(tag).copied())
                    .unwrap_or(record);
                let named: Vec<_> =
                    fields(record).filter(|(_, field)| field.declarator.name.is_some()).collect();
                let mut next = 0;
                for item in items {
                    if let Some(Designator::Field(name)) = item.designators.first() {
                        next = named
                            .iter()
                            .position(|(_, field)| field.declarator.name.as_ref() == Some(name))
                            .unwrap_or(named.len());
                    }
                    let Some((specifiers, Field { declarator, .. })) = named.get(next) else {
                        return;
                    };
                    self.items.entry(declarator.loc).or_default().push(item.loc);
                    self.item(specifiers, &declarator.derivations, item);
                    next += 1;
                }
            }
            _ => {}
        }
    }

    fn item(&mut self, specifiers: &Specifiers, derivations: &[Derivation], item: &InitItem) {
        if let Initializer::List(items) = &item.value {
            self.list(specifiers, derivations, items);
        }
    }
}

/// A record goes, and the type of one of its fields stands for it. Every field becomes the whole.
pub fn unwrap_records(view: &View) -> Vec<Proposal> {
    let mut proposals = Vec::new();
    for (definition, record) in records(view) {
        let names: FxHashSet<_> =
            fields(&record).filter_map(|(_, field)| field.declarator.name.as_ref()).collect();
        let Some((kept_specifiers, kept)) = fields(&record).next() else { continue };
        let mut proposal = Proposal::new();
        view.unit.each_typed(|specifiers, sharers| {
            let is_mention = matches!(&specifiers.base, BaseType::Record(other) if other.tag.is_some() && other.tag == record.tag);
            if is_mention || specifiers.loc == definition {
                spell_out(&mut proposal, specifiers.loc, sharers, kept_specifiers, &kept.declarator);
                for sharer in sharers.iter().filter(|sharer| sharer.derivations.is_empty()) {
                    proposal.initializer(sharer.loc, |old| keep_element(old, 0));
                }
            }
        });
        view.unit.each_expr(|expr| match &expr.kind {
            ExprKind::Member(whole, field) if names.contains(field) => {
                proposal.hoist(expr.loc, whole.loc);
            }
            ExprKind::Arrow(_, field) if names.contains(field) => {
                proposal.expr(expr.loc, arrow_to_dereference);
            }
            _ => {}
        });
        proposals.push(proposal);
    }
    proposals
}

fn arrow_to_dereference(expr: &mut Expr) {
    if let ExprKind::Arrow(pointer, _) = &expr.kind {
        expr.kind = ExprKind::Unary(UnaryOp::Deref, pointer.clone());
    }
}
