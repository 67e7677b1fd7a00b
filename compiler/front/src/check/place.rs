//! Expressions that designate objects: `*p`, `a[i]`, members, and string and compound literals.

use super::declarator::Declared;
use super::expr::{Operand, unit_type};
use super::initializer::Source;
use super::{Checker, Result, error};
use crate::Loc;
use crate::syntax::{self, Encoding, InitItem, Name, StringLiteral, TypeName};
use crate::typed::{
    Data, Expr, ExprKind, GlobalId, Initializer, Linkage, LocalId, Place, PlaceKind,
};
use crate::types::{Field, Qualifiers, Type, TypeId};

/// A place, with what decides how the program may use it.
pub struct Lvalue {
    pub place: Place,
    pub qualifiers: Qualifiers,
    /// Part of a `register` variable, which has no address.
    pub register: bool,
    /// Part of a value such as `f()`, which C does not count as an lvalue.
    pub temporary: bool,
}

impl Lvalue {
    pub fn load(self) -> Expr {
        let Place { ty, loc, .. } = self.place;
        Expr { kind: ExprKind::Load(Box::new(self.place)), ty, loc }
    }

    /// A part of this object.
    fn part(
        self,
        ty: TypeId,
        qualifiers: Qualifiers,
        align: u64,
        loc: Loc,
        kind: impl FnOnce(Box<Place>) -> PlaceKind,
    ) -> Self {
        let qualifiers = qualifiers | self.qualifiers;
        let align = self.place.align.min(align as u32);
        let place = Place {
            kind: kind(Box::new(self.place)),
            ty,
            volatile: qualifiers.is_volatile,
            align,
            loc,
        };
        Self { place, qualifiers, ..self }
    }
}

impl<'a> Checker<'a> {
    pub(super) fn lvalue(&self, kind: PlaceKind, declared: Declared, loc: Loc) -> Lvalue {
        let Declared { ty, qualifiers, .. } = declared;
        let align = declared.alignment(&self.types) as u32;
        let place = Place { kind, ty, volatile: qualifiers.is_volatile, align, loc };
        Lvalue { place, qualifiers, register: false, temporary: false }
    }

    pub(super) fn local_place(&self, id: LocalId, declared: Declared, loc: Loc) -> Lvalue {
        self.lvalue(PlaceKind::Local(id), declared, loc)
    }

    pub(super) fn deref(&mut self, pointer: Expr, loc: Loc) -> Result<Operand> {
        let Some(pointee) = self.types.pointee(pointer.ty) else {
            return self.type_error(loc, "only a pointer can be dereferenced, not", pointer.ty);
        };
        if self.types.signature(pointee.ty).is_some() {
            return Ok(Operand::Function(pointer));
        }
        let declared = Declared { qualifiers: pointee.qualifiers, ..pointee.ty.into() };
        Ok(Operand::Object(self.lvalue(PlaceKind::Deref(Box::new(pointer)), declared, loc)))
    }

    pub(super) fn address_of(&mut self, operand: Operand, loc: Loc) -> Result<Expr> {
        match operand {
            Operand::Function(address) => Ok(address),
            Operand::Object(Lvalue { register: true, .. }) => {
                error(loc, "a `register` variable has no address")
            }
            Operand::Object(Lvalue { place, .. }) if place.bit_field().is_some() => {
                error(loc, "a bit-field has no address")
            }
            Operand::Object(Lvalue { place, qualifiers, temporary: false, .. }) => {
                let ty = self.types.pointer_to(Declared { qualifiers, ..place.ty.into() });
                self.require_shallow(ty, loc)?;
                Ok(Expr { kind: ExprKind::AddressOf(Box::new(place)), ty, loc })
            }
            _ => error(loc, "only an lvalue has an address"),
        }
    }

    pub(super) fn subscript(
        &mut self,
        left: &'a syntax::Expr,
        right: &'a syntax::Expr,
        loc: Loc,
    ) -> Result<Operand> {
        let (left, right) = (self.operand(left)?, self.operand(right)?);
        let left_is_index = match &left {
            Operand::Value(Expr { ty, .. })
            | Operand::Object(Lvalue { place: Place { ty, .. }, .. }) => {
                self.types.int(*ty).is_some()
            }
            Operand::Function(_) => false,
        };
        let (base, index) = if left_is_index { (right, left) } else { (left, right) };
        let index = self.value_of(index)?;
        if self.types.int(index.ty).is_none() {
            return self.type_error(loc, "a subscript must be an integer, not", index.ty);
        }
        match base {
            Operand::Object(array)
                if let Type::Array { element, .. } = self.types[array.place.ty] =>
            {
                let index = Box::new(self.widen_index(index));
                let align = self.types.align(element);
                let element = array.part(element, Qualifiers::default(), align, loc, |array| {
                    PlaceKind::Element { array, index }
                });
                Ok(Operand::Object(Lvalue { temporary: false, ..element }))
            }
            base => {
                let pointer = self.value_of(base)?;
                if self.types.pointee(pointer.ty).is_none() {
                    return self.type_error(
                        loc,
                        "only an array or pointer has elements, not",
                        pointer.ty,
                    );
                }
                let address = self.pointer_add(pointer, index, 1, loc)?;
                self.deref(address, loc)
            }
        }
    }

    pub(super) fn member_of(
        &mut self,
        base: &'a syntax::Expr,
        name: &Name,
        loc: Loc,
    ) -> Result<Lvalue> {
        let base = match self.operand(base)? {
            Operand::Object(base) => base,
            Operand::Value(value) | Operand::Function(value) => {
                let (declared, loc) = (value.ty.into(), value.loc);
                let local = self.new_local(None, declared, loc);
                let kind = PlaceKind::Temporary(local, Box::new(Initializer::of(value)));
                Lvalue { temporary: true, ..self.lvalue(kind, declared, loc) }
            }
        };
        self.select(base, name, loc)
    }

    pub(super) fn member_through(
        &mut self,
        pointer: &'a syntax::Expr,
        name: &Name,
        loc: Loc,
    ) -> Result<Lvalue> {
        let pointer = self.value(pointer)?;
        let ty = pointer.ty;
        match self.deref(pointer, loc) {
            Ok(Operand::Object(base)) => self.select(base, name, loc),
            _ => self.type_error(loc, "`->` needs a pointer to a struct or union, not", ty),
        }
    }

    /// The member `name`, found through any anonymous structs and unions.
    fn select(&self, base: Lvalue, name: &Name, loc: Loc) -> Result<Lvalue> {
        let index = self.member_index(base.place.ty, name, loc)?;
        let field @ &Field { ty, qualifiers, offset, align, bits, .. } =
            self.field_of(base.place.ty, index);
        let part = base.part(ty, qualifiers, align, loc, |base| PlaceKind::Field {
            base,
            index,
            offset,
            bits,
        });
        if field.name.is_some() { Ok(part) } else { self.select(part, name, loc) }
    }

    /// The field of `ty` that is the member `name`, or is an anonymous record that has it.
    pub(super) fn member_index(&self, ty: TypeId, name: &Name, loc: Loc) -> Result<u32> {
        match self.members.get(&(ty, name.clone())) {
            _ if self.types.record(ty).is_none() => {
                self.type_error(loc, "only a struct or union has members, not", ty)
            }
            _ if !self.types.is_complete(ty) => {
                self.type_error(loc, "no members are known of the incomplete type", ty)
            }
            Some(&index) => Ok(index),
            None => self.type_error(loc, &format!("there is no member `{name}` in"), ty),
        }
    }

    pub(super) fn field_of(&self, record: TypeId, index: u32) -> &Field {
        &self.types.record(record).expect("only a record has fields").fields()[index as usize]
    }

    pub(super) fn string_literal(&mut self, string: &StringLiteral, loc: Loc) -> Result<Lvalue> {
        let id = self.string_global(string, loc)?;
        Ok(self.lvalue(PlaceKind::Global(id), self.linker.globals[id].ty.into(), loc))
    }

    /// `__func__`
    pub(super) fn function_name(&mut self, loc: Loc) -> Result<Lvalue> {
        let Some(function) = self.context.body.function else {
            return error(loc, "`__func__` can stand only in a function");
        };
        let string = || StringLiteral {
            units: function.name.bytes().map(u32::from).collect(),
            encoding: Encoding::Narrow,
        };
        let id =
            self.context.body.name_string.map_or_else(|| self.string_global(&string(), loc), Ok)?;
        self.context.body.name_string = Some(id);
        Ok(self.lvalue(PlaceKind::Global(id), constant(self.linker.globals[id].ty), loc))
    }

    fn string_global(&mut self, string: &StringLiteral, loc: Loc) -> Result<GlobalId> {
        let (unit, len) = (unit_type(string.encoding), string.units.len() as u64 + 1);
        let ty = self.array_of(TypeId::int(unit), Some(len), loc)?;
        let size = len * unit.size();
        self.linker.reserve(size, loc)?;
        let mut bytes = Vec::with_capacity(size as usize);
        for value in &string.units {
            bytes.extend_from_slice(&value.to_le_bytes()[..unit.size() as usize]);
        }
        Ok(self.unnamed_global(
            ".L.str",
            constant(ty),
            Data { size, bytes, relocations: Vec::new() },
            loc,
        ))
    }

    fn unnamed_global(&mut self, stem: &str, declared: Declared, data: Data, loc: Loc) -> GlobalId {
        let (name, align) = (self.linker.make_up_name(stem), declared.alignment(&self.types));
        let id = self.linker.add_global(name, declared.into(), align, Linkage::Internal, loc);
        let global = &mut self.linker.globals[id];
        (global.is_literal, global.data) = (declared.qualifiers.is_const, Some(data));
        id
    }

    pub(super) fn compound_literal(
        &mut self,
        ty: &'a TypeName,
        items: &'a [InitItem],
        loc: Loc,
    ) -> Result<Lvalue> {
        let mut declared = self.type_name(ty)?;
        let kind = if self.context.static_initializer && !self.context.unevaluated {
            let data;
            (declared.ty, data) = self.static_data(declared.ty, Source::List(items), loc)?;
            PlaceKind::Global(self.unnamed_global(COMPOUND_LITERAL, declared, data, loc))
        } else {
            let initializer;
            (declared.ty, initializer) =
                self.local_initializer(declared.ty, Source::List(items), loc)?;
            PlaceKind::Temporary(self.new_local(None, declared, loc), Box::new(initializer))
        };
        Ok(self.lvalue(kind, declared, loc))
    }
}

/// How the name of a compound literal with static storage starts.
pub const COMPOUND_LITERAL: &str = ".L.literal";

fn constant(ty: TypeId) -> Declared {
    Declared { qualifiers: Qualifiers { is_const: true, ..Qualifiers::default() }, ..ty.into() }
}
