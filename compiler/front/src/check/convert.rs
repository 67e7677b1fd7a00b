//! Conversions, implicit and by cast (C11 6.3, 6.5.4 and 6.5.16.1).

use super::constant::wrap;
use super::declarator::Declared;
use super::expr::Operand;
use super::{Checker, Result, error, unsupported};
use crate::syntax::{self, TypeName};
use crate::typed::{Expr, ExprKind, InitStore, Initializer, Place};
use crate::types::{BitField, IntType, Scalar, Type, TypeId};
use crate::{Loc, Std};

impl Expr {
    pub(super) fn constant(value: i128, int: IntType, loc: Loc) -> Self {
        Self { kind: ExprKind::Int(wrap(value, int) as i64), ty: TypeId::int(int), loc }
    }

    pub(super) fn int(value: i32, loc: Loc) -> Self {
        Self::constant(value.into(), IntType::Int, loc)
    }

    /// This scalar, implicitly converted to `ty` unless it has that type.
    pub(super) fn converted(self, ty: TypeId) -> Self {
        if self.ty == ty {
            return self;
        }
        Self {
            ty,
            loc: self.loc,
            kind: ExprKind::Convert { operand: Box::new(self), implicit: true },
        }
    }

    pub(super) fn discarded(self, loc: Loc) -> Self {
        Self { kind: ExprKind::Discard(Box::new(self)), ty: TypeId::VOID, loc }
    }

    /// The bit-field that this value comes straight out of.
    fn bit_field(&self) -> Option<BitField> {
        match &self.kind {
            ExprKind::Load(place) | ExprKind::Assign(place, _) => place.bit_field(),
            ExprKind::Update(update) => update.place.bit_field(),
            ExprKind::Comma(_, right) => right.bit_field(),
            _ => None,
        }
    }
}

impl Initializer {
    /// Initialises a whole object with one value.
    pub(super) fn of(value: Expr) -> Self {
        Self { zero_fill: false, stores: vec![InitStore { offset: 0, bits: None, value }] }
    }
}

impl<'a> Checker<'a> {
    pub(super) fn value_of(&mut self, operand: Operand) -> Result<Expr> {
        let object = match operand {
            Operand::Value(value) | Operand::Function(value) => return Ok(value),
            Operand::Object(object) => object,
        };
        let Place { ty, loc, .. } = object.place;
        match self.types[ty] {
            Type::Array { element, .. } => {
                let ty = self
                    .types
                    .pointer_to(Declared { qualifiers: object.qualifiers, ..element.into() });
                Ok(Expr { kind: ExprKind::Decay(Box::new(object.place)), ty, loc })
            }
            Type::Void => {
                let kind = ExprKind::AddressOf(Box::new(object.place));
                Ok(Expr { kind, ty: TypeId::VOID_POINTER, loc }.discarded(loc))
            }
            Type::Record(_) | Type::LongDouble => {
                self.require_passable(ty, loc).map(|()| object.load())
            }
            _ => Ok(object.load()),
        }
    }

    /// The type of `value` after the integer promotions.
    pub(super) fn promoted_type(&self, value: &Expr) -> TypeId {
        self.promotion(value.ty, value.bit_field())
    }

    pub(super) fn promotion(&self, ty: TypeId, bits: Option<BitField>) -> TypeId {
        let Some(int) = self.types.int(ty) else { return ty };
        TypeId::int(match bits.map(|bits| bits.width) {
            Some(32) if !int.is_signed() => IntType::UInt,
            Some(..=32) => IntType::Int,
            _ => int.promoted(),
        })
    }

    pub(super) fn promote(&self, value: Expr) -> Expr {
        let ty = self.promoted_type(&value);
        value.converted(ty)
    }

    /// The usual arithmetic conversions of two promoted types, if both are arithmetic.
    pub(super) fn common_type(&self, a: TypeId, b: TypeId) -> Option<TypeId> {
        match (self.types.scalar(a)?, self.types.scalar(b)?) {
            (Scalar::Int(a), Scalar::Int(b)) => Some(TypeId::int(a.common(b))),
            (Scalar::Pointer, _) | (_, Scalar::Pointer) => None,
            (Scalar::Double, _) | (_, Scalar::Double) => Some(TypeId::DOUBLE),
            _ => Some(TypeId::FLOAT),
        }
    }

    /// An integer as the 64-bit index of a pointer or array.
    pub(super) fn widen_index(&self, index: Expr) -> Expr {
        if self.types.size(index.ty) == 8 { index } else { index.converted(TypeId::LONG) }
    }

    pub(super) fn is_null_pointer_constant(&self, value: &Expr) -> bool {
        let integer = match &value.kind {
            ExprKind::Convert { operand, implicit: false } if value.ty == TypeId::VOID_POINTER => {
                operand
            }
            _ => value,
        };
        matches!(self.fold_integer(integer), Ok(Some(0)))
    }

    /// Whether two pointers may meet without a cast: in an assignment, `==` or `?:`. C89 programs
    /// mix pointers freely.
    pub(super) fn pointers_mix(&self, a: TypeId, b: TypeId) -> bool {
        let (Some(to_a), Some(to_b)) = (self.types.pointee(a), self.types.pointee(b)) else {
            return false;
        };
        to_a.ty == TypeId::VOID
            || to_b.ty == TypeId::VOID
            || self.std == Std::C89
            || self.are_similar(a, b)
    }

    /// Whether two types are compatible but for signedness and qualifiers, at any depth. C asks
    /// for a cast there, but programs leave it out, Csmith's among them. Plain `char` is
    /// unsigned, so code that takes it for `signed char` was written for another target.
    fn are_similar(&self, a: TypeId, b: TypeId) -> bool {
        match (&self.types[a], &self.types[b]) {
            (Type::Pointer(a), Type::Pointer(b)) => self.are_similar(a.ty, b.ty),
            (Type::Int(IntType::Char), Type::Int(IntType::SChar))
            | (Type::Int(IntType::SChar), Type::Int(IntType::Char)) => false,
            (Type::Int(a), Type::Int(b)) => a.to_unsigned() == b.to_unsigned(),
            _ => self.types.compatible(a, b),
        }
    }

    /// Converts `value` as if by assignment to an object of type `ty`.
    pub(super) fn assignable(&self, value: Expr, ty: TypeId) -> Result<Expr> {
        let allowed = match (self.types.scalar(ty), self.types.scalar(value.ty)) {
            _ if ty == value.ty => ty != TypeId::VOID,
            _ if ty == TypeId::LONG_DOUBLE => {
                return unsupported(value.loc, "`long double` arithmetic");
            }
            (None, None) if self.types.compatible(ty, value.ty) => return Ok(value),
            (None, _) | (_, None) => false,
            (Some(Scalar::Pointer), Some(Scalar::Pointer)) => self.pointers_mix(ty, value.ty),
            (Some(Scalar::Pointer), Some(Scalar::Int(_))) => {
                self.std == Std::C89 || self.is_null_pointer_constant(&value)
            }
            (Some(Scalar::Int(int)), Some(Scalar::Pointer)) => {
                self.std == Std::C89 || int == IntType::Bool
            }
            (Some(to), Some(from)) => to != Scalar::Pointer && from != Scalar::Pointer,
        };
        if !allowed {
            let (from, to) = (self.types.describe(value.ty), self.types.describe(ty));
            return error(value.loc, format!("expected `{to}`, found `{from}`"));
        }
        Ok(value.converted(ty))
    }

    pub(super) fn cast(
        &mut self,
        ty: &'a TypeName,
        operand: &'a syntax::Expr,
        loc: Loc,
    ) -> Result<Expr> {
        let (ty, operand) = (self.type_name(ty)?.ty, self.value(operand)?);
        let allowed = match (self.types.scalar(ty), self.types.scalar(operand.ty)) {
            _ if ty == TypeId::VOID => return Ok(operand.discarded(loc)),
            _ if ty == TypeId::LONG_DOUBLE => return unsupported(loc, "`long double` arithmetic"),
            (None, None) if ty == operand.ty => return Ok(operand),
            (Some(Scalar::Pointer), Some(other)) | (Some(other), Some(Scalar::Pointer)) => {
                !other.is_floating()
            }
            (to, from) => to.is_some() && from.is_some(),
        };
        if !allowed {
            let (from, to) = (self.types.describe(operand.ty), self.types.describe(ty));
            return error(loc, format!("cannot cast `{from}` to `{to}`"));
        }
        Ok(Expr {
            kind: ExprKind::Convert { operand: Box::new(operand), implicit: false },
            ty,
            loc,
        })
    }
}
