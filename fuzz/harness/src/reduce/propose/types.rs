//! Plainer types.

use phasefuzz_front::Loc;
use phasefuzz_front::syntax::*;

use super::View;
use super::unused::remove_binding;
use crate::reduce::bindings::Role;
use crate::reduce::edit::Proposal;
use crate::reduce::survey::{Tree, fields};

/// Makes the specifiers at `loc`, and the declarators that share them, spell out the type that
/// `specifiers` and `declarator` give.
pub fn spell_out(
    proposal: &mut Proposal,
    loc: Loc,
    sharers: &[&Declarator],
    specifiers: &Specifiers,
    declarator: &Declarator,
) {
    let (base, inner) = (specifiers.base.clone(), specifiers.qualifiers);
    proposal.specifiers(loc, move |specifiers| {
        specifiers.base = base.clone();
        specifiers.qualifiers.is_const |= inner.is_const;
        specifiers.qualifiers.is_volatile |= inner.is_volatile;
    });
    for sharer in sharers.iter().filter(|_| !declarator.derivations.is_empty()) {
        let derivations = declarator.derivations.clone();
        proposal
            .declarator(sharer.loc, move |sharer| sharer.derivations.extend(derivations.clone()));
    }
}

/// A typedef goes, and its type is spelt out. That includes those of the headers.
pub fn inline_typedefs(view: &View) -> Vec<Proposal> {
    let mut proposals: Vec<(Name, Proposal)> = Vec::new();
    view.unit.each_typed(|specifiers, sharers| {
        let BaseType::Typedef(name) = &specifiers.base else { return };
        let own = view
            .bindings
            .at(specifiers.loc)
            .map(|id| &view.bindings[id])
            .filter(|binding| binding.role == Role::Typedef);
        let definition =
            own.map(|typedef| (&*typedef.site().specifiers, &typedef.site().declarator));
        let Some((target, declarator)) =
            definition.or_else(|| header_typedef(&view.unit.items, name))
        else {
            return;
        };
        let mut target = target.clone();
        if own.is_some() {
            mention_only(&mut target.base, name);
        } else if matches!(target.base, BaseType::Record(_) | BaseType::VaList) {
            return;
        }
        let at = proposals.iter().position(|(other, _)| other == name).unwrap_or_else(|| {
            let mut proposal = own.map(remove_binding).unwrap_or_default();
            if let Some(typedef) = own {
                let name = name.clone();
                proposal.specifiers(typedef.site().specifiers.loc, move |definition| {
                    give_tag(&mut definition.base, &name)
                });
            }
            proposals.push((name.clone(), proposal));
            proposals.len() - 1
        });
        spell_out(&mut proposals[at].1, specifiers.loc, sharers, &target, declarator);
    });
    proposals.into_iter().map(|(_, proposal)| proposal).collect()
}

/// The typedef `name` of a header. Its own base is never a typedef, as those may be private.
fn header_typedef<'a>(items: &'a [Item], name: &Name) -> Option<(&'a Specifiers, &'a Declarator)> {
    let (specifiers, declarator) = find_in_headers(items, name)?;
    match &specifiers.base {
        BaseType::Typedef(inner) if declarator.derivations.is_empty() => {
            header_typedef(items, inner)
        }
        BaseType::Typedef(_) => None,
        _ => Some((specifiers, declarator)),
    }
}

fn find_in_headers<'a>(items: &'a [Item], name: &Name) -> Option<(&'a Specifiers, &'a Declarator)> {
    items.iter().find_map(|item| {
        let Item::Include(header) = item else { return None };
        let declared = header.items.iter().find_map(|item| {
            let Item::Declaration(Declaration { specifiers, declarators }) = item else {
                return None;
            };
            declarators
                .iter()
                .find(|each| each.declarator.name.as_ref() == Some(name))
                .map(|each| (specifiers, &each.declarator))
        });
        declared.or_else(|| find_in_headers(&header.items, name))
    })
}

fn give_tag(base: &mut BaseType, name: &Name) {
    if let BaseType::Record(record) = base {
        record.tag.get_or_insert_with(|| name.clone());
    }
}

/// Turns the definition of a type into a reference to it.
fn mention_only(base: &mut BaseType, name: &Name) {
    give_tag(base, name);
    match base {
        BaseType::Record(record) => drop_definition(record),
        BaseType::Enum(_) => *base = BaseType::Int,
        _ => {}
    }
}

pub fn drop_definition(record: &mut Record) {
    (record.members, record.attributes, record.pack) = Default::default();
}

/// A type becomes `int` or another short one, and loses what decorates it.
pub fn simplify(view: &View) -> Vec<Proposal> {
    let mut proposals = Vec::new();
    view.unit.each_typed(|specifiers, sharers| {
        // The declarations of one function or variable must agree, so they change together.
        let binding = sharers
            .first()
            .and_then(|first| view.bindings.at(first.loc))
            .map(|id| &view.bindings[id]);
        let places = match binding {
            // GCC and Clang know the types of the library's functions.
            Some(binding) if !binding.is_defined => return,
            Some(binding) => binding.sites.iter().map(|site| site.specifiers.loc).collect(),
            None => vec![specifiers.loc],
        };
        for change in simplifications(specifiers) {
            let mut proposal = Proposal::new();
            for &loc in &places {
                let change = change.clone();
                proposal.specifiers(loc, move |specifiers| change.apply(specifiers));
            }
            proposals.push(proposal);
        }
        for sharer in sharers.iter().filter(|sharer| is_decorated(sharer)) {
            proposals.push(Proposal::new().declarator(sharer.loc, undecorate).done());
        }
    });
    proposals
}

/// One change to a set of specifiers.
#[derive(Clone)]
enum Simplification {
    Base(BaseType),
    NoStorage,
    NoQualifiers,
    NoAttributes,
    NoTag,
    NoWidth(Loc),
}

fn simplifications(specifiers: &Specifiers) -> Vec<Simplification> {
    use BaseType::*;
    let bases: &[BaseType] = match specifiers.base {
        Int | Void => &[],
        SignedChar | UnsignedChar => &[Int, Char],
        UnsignedShort => &[Int, Short, Char],
        UnsignedLong | LongLong => &[Int, Long, UnsignedInt],
        UnsignedLongLong => &[Int, Long, UnsignedInt, UnsignedLong],
        _ => &[Int],
    };
    let mut changes: Vec<_> = bases.iter().cloned().map(Simplification::Base).collect();
    let has_storage =
        specifiers.inline || specifiers.storage.is_some_and(|storage| storage != Storage::Typedef);
    changes.extend(has_storage.then_some(Simplification::NoStorage));
    changes.extend(
        (specifiers.qualifiers != Qualifiers::default()).then_some(Simplification::NoQualifiers),
    );
    let mut has_attributes = !specifiers.attributes.is_empty();
    if let Record(record) = &specifiers.base {
        changes.extend(record.members.is_some().then_some(Simplification::NoTag));
        has_attributes |= !record.attributes.is_empty() || record.pack.is_some();
        changes.extend(
            fields(record)
                .filter_map(|(_, field)| Some(Simplification::NoWidth(field.width.as_ref()?.loc))),
        );
    }
    changes.extend(has_attributes.then_some(Simplification::NoAttributes));
    changes
}

impl Simplification {
    fn apply(&self, specifiers: &mut Specifiers) {
        match (self, &mut specifiers.base) {
            (Self::Base(plainer), base) => base.clone_from(plainer),
            (Self::NoStorage, _) => (specifiers.storage, specifiers.inline) = (None, false),
            (Self::NoQualifiers, _) => specifiers.qualifiers = Qualifiers::default(),
            (Self::NoAttributes, base) => {
                specifiers.attributes.clear();
                if let BaseType::Record(record) = base {
                    (record.attributes, record.pack) = Default::default();
                }
            }
            (Self::NoTag, BaseType::Record(record)) => record.tag = None,
            (Self::NoWidth(loc), BaseType::Record(record)) => {
                for member in record.members.iter_mut().flatten() {
                    if let Member::Fields(_, fields) = member {
                        fields
                            .iter_mut()
                            .filter(|field| field.declarator.name.is_some())
                            .for_each(|field| drop(field.width.take_if(|width| width.loc == *loc)));
                    }
                }
            }
            (Self::NoTag | Self::NoWidth(_), _) => {}
        }
    }
}

fn is_decorated(declarator: &Declarator) -> bool {
    let is_qualified = |derivation: &Derivation| matches!(derivation, Derivation::Pointer(qualifiers) if *qualifiers != Qualifiers::default());
    !declarator.attributes.is_empty() || declarator.derivations.iter().any(is_qualified)
}

fn undecorate(declarator: &mut Declarator) {
    declarator.attributes.clear();
    for derivation in &mut declarator.derivations {
        if let Derivation::Pointer(qualifiers) = derivation {
            *qualifiers = Qualifiers::default();
        }
    }
}
