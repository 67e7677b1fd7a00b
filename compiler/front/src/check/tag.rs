//! Struct, union and enum specifiers (C11 6.7.2.1 to 6.7.2.3).

use super::declarator::Declared;
use super::scope::{Binding, Tag};
use super::{Checker, MAX_TYPE_SIZE, Result, error, unsupported};
use crate::Loc;
use crate::syntax::{self, Attribute, BaseType, Name, Specifiers};
use crate::types::{IntType, LayoutBuilder, Member, Record, RecordKind, Type, TypeId};

/// A record between its braces.
struct OpenRecord {
    ty: TypeId,
    kind: RecordKind,
    packed: bool,
    layout: LayoutBuilder,
    /// Where a flexible array member stands, if one has come.
    flexible: Option<Loc>,
}

impl<'a> Checker<'a> {
    /// Handles `struct s;`, which declares a new type even if an outer scope has that tag. Says
    /// whether `specifiers` had that form.
    pub(super) fn forward_declaration(&mut self, specifiers: &'a Specifiers) -> Result<bool> {
        let BaseType::Record(record) = &specifiers.base else { return Ok(false) };
        let (Some(name), None) = (&record.tag, &record.members) else { return Ok(false) };
        let known = self.lookup_tag_here(name)?;
        self.mention_tag(Some(record.kind), name, known, specifiers.loc).map(|_| true)
    }

    pub(super) fn record_type(&mut self, record: &'a syntax::Record, loc: Loc) -> Result<TypeId> {
        let ty = self.tagged_type(
            Some(record.kind),
            record.tag.as_ref(),
            record.members.is_some(),
            loc,
        )?;
        let Some(members) = &record.members else { return Ok(ty) };
        let mut open = OpenRecord {
            ty,
            kind: record.kind,
            packed: record.attributes.contains(&Attribute::Packed),
            layout: LayoutBuilder::new(record.kind, record.pack.map(u64::from)),
            flexible: None,
        };
        for member in members {
            match member {
                syntax::Member::Fields(specifiers, fields) => {
                    self.fields(&mut open, specifiers, fields)?
                }
                syntax::Member::StaticAssert(assertion) => self.static_assert(assertion)?,
            }
        }
        let align = self.requested_align(&record.attributes, ty, loc)?;
        self.types.complete_record(ty, open.layout.finish(align));
        self.require_shallow(ty, loc).map(|()| ty)
    }

    /// The type that a specifier mentions, or is about to define.
    fn tagged_type(
        &mut self,
        kind: Option<RecordKind>,
        name: Option<&'a Name>,
        defines: bool,
        loc: Loc,
    ) -> Result<TypeId> {
        let Some(name) = name else { return Ok(self.new_tagged_type(kind, None)) };
        let known = if defines { self.lookup_tag_here(name)? } else { self.lookup_tag(name)? };
        let tag = self.mention_tag(kind, name, known, loc)?;
        if defines && tag.defined {
            return error(loc, format!("`{} {name}` is defined more than once", keyword(kind)));
        } else if defines {
            self.bind_tag(name, Tag { defined: true, ..tag });
        }
        Ok(tag.ty)
    }

    fn mention_tag(
        &mut self,
        kind: Option<RecordKind>,
        name: &'a Name,
        known: Option<Tag>,
        loc: Loc,
    ) -> Result<Tag> {
        match known {
            Some(tag) if tag.kind == kind => Ok(tag),
            Some(tag) => error(
                loc,
                format!("`{name}` is already declared as `{} {name}`", keyword(tag.kind)),
            ),
            None => {
                let tag = Tag {
                    kind,
                    ty: self.new_tagged_type(kind, Some(name.clone())),
                    defined: false,
                };
                self.bind_tag(name, tag);
                Ok(tag)
            }
        }
    }

    fn new_tagged_type(&mut self, kind: Option<RecordKind>, tag: Option<Name>) -> TypeId {
        match kind {
            Some(kind) => {
                self.types.add_record(Record { kind, tag, layout: None }, self.file.index)
            }
            None => self.types.add_enum(self.file.index),
        }
    }

    fn fields(
        &mut self,
        open: &mut OpenRecord,
        specifiers: &'a Specifiers,
        fields: &'a [syntax::Field],
    ) -> Result<()> {
        if specifiers.storage.is_some() || specifiers.inline {
            return error(specifiers.loc, "a member takes no storage class");
        }
        let base = self.base_type(specifiers)?;
        if fields.is_empty() {
            return match &specifiers.base {
                BaseType::Record(record) if record.tag.is_none() => {
                    let member =
                        self.member(open, None, base, &specifiers.attributes, specifiers.loc)?;
                    self.add_member(open, member, specifiers.loc)
                }
                BaseType::Enum(enumeration) if enumeration.enumerators.is_some() => Ok(()),
                _ => error(specifiers.loc, "this member has no name"),
            };
        }
        for syntax::Field { declarator, width } in fields {
            let loc = declarator.loc;
            let declared = self.derive(base, &declarator.derivations, loc)?;
            let attributes = specifiers.attributes.iter().chain(&declarator.attributes);
            let mut member =
                self.member(open, declarator.name.clone(), declared, attributes, loc)?;
            member.width =
                width.as_ref().map(|width| self.bit_width(&member, width)).transpose()?;
            self.add_member(open, member, loc)?;
        }
        Ok(())
    }

    fn member(
        &mut self,
        open: &OpenRecord,
        name: Option<Name>,
        declared: Declared,
        attributes: impl IntoIterator<Item = &'a Attribute> + Clone,
        loc: Loc,
    ) -> Result<Member> {
        Ok(Member {
            name,
            ty: declared.into(),
            type_align: declared.alignment(&self.types),
            width: None,
            requested_align: self.requested_align(attributes.clone(), declared.ty, loc)?,
            packed: open.packed
                || attributes.into_iter().any(|attribute| *attribute == Attribute::Packed),
        })
    }

    fn bit_width(&mut self, member: &Member, width: &'a syntax::Expr) -> Result<u8> {
        let Some(int) = self.types.int(member.ty.ty) else {
            return self.type_error(width.loc, "a bit-field needs an integer type, not", member.ty);
        };
        match self.constant_integer(width, "the width of a bit-field")? {
            0 if member.name.is_some() => {
                error(width.loc, "a bit-field of width zero cannot have a name")
            }
            bits if (0..=int.width().into()).contains(&bits) => Ok(bits as u8),
            bits => {
                self.type_error(width.loc, &format!("a width of {bits} does not suit"), member.ty)
            }
        }
    }

    fn add_member(&mut self, open: &mut OpenRecord, member: Member, loc: Loc) -> Result<()> {
        let (ty, index) = (member.ty.ty, open.layout.field_count() as u32);
        if let Some(flexible) = open.flexible {
            return error(flexible, "a flexible array member must come last");
        }
        if let Type::Array { len: None, .. } = self.types[ty] {
            if open.kind == RecordKind::Union || index == 0 {
                return error(loc, "a flexible array member must follow other members of a struct");
            }
            open.flexible = Some(loc);
        } else if !self.types.is_complete(ty) {
            return self.type_error(loc, "a member cannot have the type", ty);
        }
        if open.layout.size() + self.types.size(ty) > MAX_TYPE_SIZE {
            return error(loc, "this member makes its record too large");
        }
        let mut pending = vec![(member.name.as_ref(), ty)];
        while let Some((name, ty)) = pending.pop() {
            if let Some(name) = name {
                if self.members.insert((open.ty, name.clone()), index).is_some() {
                    return error(loc, format!("there is already a member named `{name}`"));
                }
            } else if let Some(anonymous) = self.types.record(ty) {
                pending
                    .extend(anonymous.fields().iter().map(|field| (field.name.as_ref(), field.ty)));
            }
        }
        open.layout.add(&self.types, member);
        Ok(())
    }

    pub(super) fn enum_type(&mut self, enumeration: &'a syntax::Enum, loc: Loc) -> Result<TypeId> {
        let (name, enumerators) = (enumeration.tag.as_ref(), enumeration.enumerators.as_ref());
        let mentioned = name.map_or(Ok(None), |name| self.lookup_tag_here(name))?.is_some();
        let ty = self.tagged_type(None, name, enumerators.is_some(), loc)?;
        let Some(enumerators) = enumerators else { return Ok(ty) };

        let (mut next, mut least, mut greatest) = (0, 0, 0);
        let mut beyond_int = Vec::new();
        for syntax::Enumerator { loc, name, value } in enumerators {
            let value = value
                .as_ref()
                .map_or(Ok(next), |value| self.constant_integer(value, "an enumerator"))?;
            (next, least, greatest) = (value + 1, least.min(value), greatest.max(value));
            let fits = [IntType::Int, IntType::UInt, IntType::Long]
                .into_iter()
                .find(|int| int.holds(value));
            if fits != Some(IntType::Int) {
                beyond_int.push((name, value));
            }
            let binding =
                Binding::Enumerator(value as i64, TypeId::int(fits.unwrap_or(IntType::ULong)));
            self.bind_new(name, binding, *loc)?;
        }

        let packed = enumeration.attributes.contains(&Attribute::Packed);
        let Some(underlying) = underlying_type(least, greatest, packed) else {
            return error(loc, "no integer type holds all the values of this enumeration");
        };
        if mentioned && underlying.size() != self.types.size(ty) {
            return unsupported(
                loc,
                "use before its definition of an enumeration that has not the size of `int`",
            );
        }
        self.types.complete_enum(ty, underlying);
        for (name, value) in beyond_int {
            self.bind(name, Binding::Enumerator(value as i64, ty));
        }
        Ok(ty)
    }
}

/// The type that GCC and Clang give an enumeration with these bounds.
fn underlying_type(least: i128, greatest: i128, packed: bool) -> Option<IntType> {
    use IntType::*;
    let candidates = [UChar, SChar, UShort, Short, UInt, Int, ULong, Long].into_iter();
    candidates
        .filter(|int| packed || int.size() >= 4)
        .find(|int| int.holds(least) && int.holds(greatest))
}

fn keyword(kind: Option<RecordKind>) -> &'static str {
    match kind {
        Some(RecordKind::Struct) => "struct",
        Some(RecordKind::Union) => "union",
        None => "enum",
    }
}
