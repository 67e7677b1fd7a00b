//! Expressions: the dispatch on their form, and the forms that need no module of their own.

use super::declarator::Declared;
use super::place::Lvalue;
use super::scope::Binding;
use super::{Checker, Result, error, unsupported};
use crate::syntax::{
    self, Association, Designator, Encoding, IntLength, IntLiteral, Name, Precision, TypeName,
    TypeOrExpr,
};
use crate::typed::{Expr, ExprKind, PlaceKind, Symbol};
use crate::types::{IntType, Type, TypeId};
use crate::{Loc, headers};

/// An expression before its context has converted it to a value (C11 6.3.2.1).
pub enum Operand {
    Value(Expr),
    Object(Lvalue),
    /// A function, given by its address.
    Function(Expr),
}

impl<'a> Checker<'a> {
    /// Checks an expression whose value is wanted: objects are loaded, arrays and functions decay.
    pub(super) fn value(&mut self, expr: &'a syntax::Expr) -> Result<Expr> {
        let operand = self.operand(expr)?;
        self.value_of(operand)
    }

    pub(super) fn condition(&mut self, expr: &'a syntax::Expr) -> Result<Expr> {
        let value = self.value(expr)?;
        match self.types.scalar(value.ty) {
            Some(_) => Ok(value),
            None => {
                self.type_error(value.loc, "a condition must be a number or pointer, not", value.ty)
            }
        }
    }

    pub(super) fn integer(&mut self, expr: &'a syntax::Expr, what: &str) -> Result<Expr> {
        let value = self.value(expr)?;
        match self.types.int(value.ty) {
            Some(_) => Ok(value),
            None => {
                self.type_error(value.loc, &format!("{what} must be an integer, not"), value.ty)
            }
        }
    }

    pub(super) fn operand(&mut self, expr: &'a syntax::Expr) -> Result<Operand> {
        use syntax::ExprKind as Syntax;
        let loc = expr.loc;
        let size = |bytes: u64| Expr { kind: ExprKind::Int(bytes as i64), ty: TypeId::ULONG, loc };
        let value = match &expr.kind {
            Syntax::Name(name) => return self.name(name, loc),
            Syntax::Unary(op, operand) => return self.unary(*op, operand, loc),
            Syntax::Call(callee, args) => return self.call(callee, args, loc),
            Syntax::Generic(control, associations) => {
                return self.generic(control, associations, loc);
            }
            Syntax::Index(left, right) => return self.subscript(left, right, loc),
            Syntax::String(string) => return self.string_literal(string, loc).map(Operand::Object),
            Syntax::Member(base, name) => {
                return self.member_of(base, name, loc).map(Operand::Object);
            }
            Syntax::Arrow(base, name) => {
                return self.member_through(base, name, loc).map(Operand::Object);
            }
            Syntax::CompoundLiteral(ty, items) => {
                return self.compound_literal(ty, items, loc).map(Operand::Object);
            }
            Syntax::Int(literal) => Ok(int_literal(*literal, loc)),
            Syntax::Char(literal) => Ok(char_literal(*literal, loc)),
            Syntax::Float(literal) => float_literal(*literal, loc),
            Syntax::Binary(op, left, right) => self.binary(*op, left, right, loc),
            Syntax::Assign(op, target, value) => self.assignment(*op, target, value, loc),
            Syntax::Conditional(condition, then, otherwise) => {
                self.conditional(condition, then, otherwise, loc)
            }
            Syntax::Cast(ty, operand) => self.cast(ty, operand, loc),
            Syntax::SizeOf(operand) => self.size_of(operand, loc).map(size),
            Syntax::AlignOf(operand) => self.align_of(operand, loc).map(size),
            Syntax::OffsetOf(ty, designators) => self.offset_of(ty, designators, loc),
            Syntax::Statements(stmts) => self.statement_expression(stmts, loc),
            Syntax::VaArg(list, ty) => self.va_arg(list, ty, loc),
            Syntax::TypesCompatible(a, b) => self.types_compatible(a, b, loc),
        };
        value.map(Operand::Value)
    }

    fn name(&mut self, name: &Name, loc: Loc) -> Result<Operand> {
        Ok(match self.lookup(name)? {
            Some(Binding::Local { id, declared, register }) => {
                Operand::Object(Lvalue { register, ..self.local_place(id, declared, loc) })
            }
            Some(Binding::Entity(id, declared)) => match self.use_entity(id, loc)? {
                Symbol::Global(global) => {
                    Operand::Object(self.lvalue(PlaceKind::Global(global), declared, loc))
                }
                Symbol::Function(function) => {
                    let ty = self.types.pointer_to(declared.ty);
                    Operand::Function(Expr { kind: ExprKind::Function(function), ty, loc })
                }
            },
            Some(Binding::Enumerator(value, ty)) => {
                Operand::Value(Expr { kind: ExprKind::Int(value), ty, loc })
            }
            Some(Binding::Typedef(_)) => {
                return error(loc, format!("`{name}` is a type, not a value"));
            }
            None if matches!(&**name, "__func__" | "__FUNCTION__" | "__PRETTY_FUNCTION__") => {
                Operand::Object(self.function_name(loc)?)
            }
            None => return undeclared(name, loc),
        })
    }

    /// The type of an operand as `typeof` sees it.
    pub(super) fn declared_type(&self, operand: &Operand) -> Result<Declared> {
        match operand {
            Operand::Value(value) => Ok(value.ty.into()),
            Operand::Function(address) => {
                Ok(self.types.pointee(address.ty).expect("it is an address").ty.into())
            }
            Operand::Object(Lvalue { place, .. }) if place.bit_field().is_some() => {
                error(place.loc, "a bit-field has no size, alignment or type of its own")
            }
            Operand::Object(Lvalue { place, qualifiers, .. }) => {
                Ok(Declared { qualifiers: *qualifiers, ..place.ty.into() })
            }
        }
    }

    fn size_of(&mut self, operand: &'a TypeOrExpr, loc: Loc) -> Result<u64> {
        let ty = self.type_of(operand)?.ty;
        if !self.types.is_complete(ty) {
            return self.type_error(loc, "no size is known for", ty);
        }
        Ok(self.types.size(ty))
    }

    pub(super) fn align_of(&mut self, operand: &'a TypeOrExpr, loc: Loc) -> Result<u64> {
        let declared = match operand {
            TypeOrExpr::Type(name) => self.type_name(name)?,
            TypeOrExpr::Expr(expr) => match self.unevaluated(|this| this.operand(expr))? {
                Operand::Object(Lvalue { place, .. }) if place.bit_field().is_none() => {
                    let align = match place.kind {
                        PlaceKind::Field { base, index, .. } => {
                            self.field_of(base.ty, index).align as u32
                        }
                        _ => place.align,
                    };
                    Declared { align: Some(align), ..place.ty.into() }
                }
                other => self.declared_type(&other)?,
            },
        };
        if !self.types.is_complete(declared.ty)
            && !matches!(self.types[declared.ty], Type::Array { .. })
        {
            return self.type_error(loc, "no alignment is known for", declared.ty);
        }
        Ok(declared.alignment(&self.types))
    }

    fn offset_of(
        &mut self,
        ty: &'a TypeName,
        designators: &'a [Designator],
        loc: Loc,
    ) -> Result<Expr> {
        let (mut ty, mut offset) = (self.type_name(ty)?.ty, 0_i64);
        for designator in designators {
            match (designator, &self.types[ty]) {
                (Designator::Field(name), _) => loop {
                    let field = self.field_of(ty, self.member_index(ty, name, loc)?);
                    if field.bits.is_some() {
                        return error(loc, "a bit-field has no offset");
                    }
                    (ty, offset) = (field.ty, offset.wrapping_add(field.offset as i64));
                    if field.name.is_some() {
                        break;
                    }
                },
                (Designator::Index(index), &Type::Array { element, .. }) => {
                    let index = self.constant_integer(index, "an index in `offsetof`")? as i64;
                    (ty, offset) = (
                        element,
                        offset.wrapping_add(index.wrapping_mul(self.types.size(element) as i64)),
                    );
                }
                _ => return self.type_error(loc, "`offsetof` cannot index", ty),
            }
        }
        Ok(Expr { kind: ExprKind::Int(offset), ty: TypeId::ULONG, loc })
    }

    fn types_compatible(&mut self, a: &'a TypeName, b: &'a TypeName, loc: Loc) -> Result<Expr> {
        let (a, b) = (self.type_name(a)?.ty, self.type_name(b)?.ty);
        Ok(Expr::int(self.types.compatible(a, b).into(), loc))
    }

    fn generic(
        &mut self,
        control: &'a syntax::Expr,
        associations: &'a [Association],
        loc: Loc,
    ) -> Result<Operand> {
        let control = match self.unevaluated(|this| this.operand(control))? {
            Operand::Object(Lvalue { place, .. }) if place.ty == TypeId::LONG_DOUBLE => place.ty,
            operand => self.value_of(operand)?.ty,
        };
        let (mut matching, mut default) = (None, None);
        for (index, Association { ty, value }) in associations.iter().enumerate() {
            let slot = match ty.as_ref().map(|ty| self.type_name(ty)).transpose()? {
                None => &mut default,
                Some(Declared { ty, .. }) if !self.types.is_complete(ty) => {
                    return self.type_error(value.loc, "`_Generic` cannot select on", ty);
                }
                Some(Declared { ty, qualifiers, .. })
                    if qualifiers == Default::default() && self.types.compatible(ty, control) =>
                {
                    &mut matching
                }
                Some(_) => continue,
            };
            if slot.replace(index).is_some() {
                return error(value.loc, "`_Generic` has two associations for one type");
            }
        }
        let Some(chosen) = matching.or(default) else {
            return self.type_error(loc, "`_Generic` has no association for", control);
        };
        for (_, other) in associations.iter().enumerate().filter(|&(index, _)| index != chosen) {
            self.unevaluated(|this| this.operand(&other.value))?;
        }
        self.operand(&associations[chosen].value)
    }
}

pub fn undeclared<T>(name: &str, loc: Loc) -> Result<T> {
    match headers::missing_feature(name) {
        Some(feature) => unsupported(loc, &format!("{feature} (`{name}`)")),
        None => error(loc, format!("`{name}` is not declared")),
    }
}

/// The first type in the table of C11 6.4.4.1 that holds the value.
fn int_literal(IntLiteral { value, decimal, unsigned, length }: IntLiteral, loc: Loc) -> Expr {
    use IntType::*;
    let candidates: &[IntType] = match length {
        IntLength::Int => &[Int, UInt, Long, ULong],
        IntLength::Long => &[Long, ULong],
        IntLength::LongLong => &[LongLong, ULongLong],
    };
    let allowed = |int: &IntType| if int.is_signed() { !unsigned } else { unsigned || !decimal };
    let int = candidates.iter().copied().find(|int| allowed(int) && int.holds(value.into()));
    // A decimal constant beyond `long long` has no type in C; Clang makes it unsigned.
    Expr { kind: ExprKind::Int(value as i64), ty: TypeId::int(int.unwrap_or(ULongLong)), loc }
}

fn char_literal(literal: syntax::CharLiteral, loc: Loc) -> Expr {
    let int = if literal.encoding == Encoding::Narrow {
        IntType::Int
    } else {
        unit_type(literal.encoding)
    };
    Expr::constant(literal.value.into(), int, loc)
}

/// The type of the elements of a string literal.
pub fn unit_type(encoding: Encoding) -> IntType {
    match encoding {
        Encoding::Narrow => IntType::Char,
        Encoding::Wide => IntType::Int,
        Encoding::Utf16 => IntType::UShort,
        Encoding::Utf32 => IntType::UInt,
    }
}

fn float_literal(literal: syntax::FloatLiteral, loc: Loc) -> Result<Expr> {
    let ty = match literal.precision {
        Precision::Float => TypeId::FLOAT,
        Precision::Double => TypeId::DOUBLE,
        Precision::LongDouble => return unsupported(loc, "`long double` arithmetic"),
    };
    Ok(Expr { kind: ExprKind::Float(literal.value), ty, loc })
}
