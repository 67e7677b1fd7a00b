//! Unary, binary, conditional and assignment operators (C11 6.5.3 to 6.5.17).

use super::expr::Operand;
use super::place::Lvalue;
use super::{Checker, Result, error, unsupported};
use crate::syntax::{self, BinaryOp as Binary, UnaryOp as Unary};
use crate::typed::{
    BinaryOp, CompareOp, Expr, ExprKind, LogicalOp, Place, UnaryOp, Update, UpdateOp,
};
use crate::types::{Qualified, Scalar, Type, TypeId};
use crate::{Loc, Std};

/// The families of binary operator, each with its own typing rule.
enum Family {
    Arithmetic(BinaryOp),
    Compare(CompareOp),
    Logical(LogicalOp),
    Comma,
}

impl From<Binary> for Family {
    fn from(op: Binary) -> Self {
        match op {
            Binary::Mul => Self::Arithmetic(BinaryOp::Mul),
            Binary::Div => Self::Arithmetic(BinaryOp::Div),
            Binary::Rem => Self::Arithmetic(BinaryOp::Rem),
            Binary::Add => Self::Arithmetic(BinaryOp::Add),
            Binary::Sub => Self::Arithmetic(BinaryOp::Sub),
            Binary::Shl => Self::Arithmetic(BinaryOp::Shl),
            Binary::Shr => Self::Arithmetic(BinaryOp::Shr),
            Binary::BitAnd => Self::Arithmetic(BinaryOp::And),
            Binary::BitXor => Self::Arithmetic(BinaryOp::Xor),
            Binary::BitOr => Self::Arithmetic(BinaryOp::Or),
            Binary::Lt => Self::Compare(CompareOp::Lt),
            Binary::Gt => Self::Compare(CompareOp::Gt),
            Binary::Le => Self::Compare(CompareOp::Le),
            Binary::Ge => Self::Compare(CompareOp::Ge),
            Binary::Eq => Self::Compare(CompareOp::Eq),
            Binary::Ne => Self::Compare(CompareOp::Ne),
            Binary::LogicalAnd => Self::Logical(LogicalOp::And),
            Binary::LogicalOr => Self::Logical(LogicalOp::Or),
            Binary::Comma => Self::Comma,
        }
    }
}

impl<'a> Checker<'a> {
    pub(super) fn unary(
        &mut self,
        op: Unary,
        operand: &'a syntax::Expr,
        loc: Loc,
    ) -> Result<Operand> {
        let operand = self.operand(operand)?;
        let value = match op {
            Unary::Deref => {
                let pointer = self.value_of(operand)?;
                return self.deref(pointer, loc);
            }
            Unary::AddressOf => self.address_of(operand, loc),
            Unary::PreIncrement | Unary::PostIncrement => {
                self.update(Binary::Add, operand, Expr::int(1, Loc::NONE), op.is_postfix(), loc)
            }
            Unary::PreDecrement | Unary::PostDecrement => {
                self.update(Binary::Sub, operand, Expr::int(1, Loc::NONE), op.is_postfix(), loc)
            }
            Unary::Plus | Unary::Neg | Unary::BitNot | Unary::Not => {
                let operand = self.value_of(operand)?;
                self.unary_arithmetic(op, operand, loc)
            }
        };
        value.map(Operand::Value)
    }

    fn unary_arithmetic(&self, op: Unary, operand: Expr, loc: Loc) -> Result<Expr> {
        let ty = if op == Unary::Not { TypeId::INT } else { self.promoted_type(&operand) };
        let kind = match (op, self.types.scalar(operand.ty)) {
            (Unary::Not, Some(_)) => ExprKind::Unary(UnaryOp::Not, Box::new(operand)),
            (Unary::BitNot, Some(Scalar::Int(_))) => {
                ExprKind::Unary(UnaryOp::Complement, Box::new(operand.converted(ty)))
            }
            (Unary::BitNot, _) | (_, None | Some(Scalar::Pointer)) => {
                return self.type_error(loc, &format!("`{}` cannot take", op.symbol()), operand.ty);
            }
            (Unary::Neg, _) => ExprKind::Unary(UnaryOp::Negate, Box::new(operand.converted(ty))),
            _ => ExprKind::Convert { operand: Box::new(operand), implicit: false },
        };
        Ok(Expr { kind, ty, loc })
    }

    pub(super) fn binary(
        &mut self,
        op: Binary,
        left: &'a syntax::Expr,
        right: &'a syntax::Expr,
        loc: Loc,
    ) -> Result<Expr> {
        let (left, right) = (self.value(left)?, self.value(right)?);
        self.combine(op, left, right, loc)
    }

    fn combine(&self, op: Binary, left: Expr, right: Expr, loc: Loc) -> Result<Expr> {
        let types = (left.ty, right.ty);
        let scalars = (self.types.scalar(left.ty), self.types.scalar(right.ty));
        let (kind, ty) = match (Family::from(op), scalars) {
            (Family::Comma, _) => (ExprKind::Comma(Box::new(left), Box::new(right)), types.1),
            (_, (None, _) | (_, None)) => return self.bad_operands(op.symbol(), types, loc),
            (Family::Logical(op), _) => {
                (ExprKind::Logical(op, Box::new(left), Box::new(right)), TypeId::INT)
            }
            (Family::Compare(compare), _) => {
                let Some(ty) = self.comparison_type(compare, &left, &right) else {
                    return self.bad_operands(op.symbol(), types, loc);
                };
                let operand = |value: Expr| Box::new(self.comparable(value, ty));
                (ExprKind::Compare(compare, operand(left), operand(right)), TypeId::INT)
            }
            (Family::Arithmetic(op), (Some(Scalar::Pointer), Some(Scalar::Int(_))))
                if let Some(direction) = direction(op) =>
            {
                return self.pointer_add(left, right, direction, loc);
            }
            (Family::Arithmetic(BinaryOp::Add), (Some(Scalar::Int(_)), Some(Scalar::Pointer))) => {
                return self.pointer_add(right, left, 1, loc);
            }
            (Family::Arithmetic(BinaryOp::Sub), _)
                if self.point_to_compatible(left.ty, right.ty) =>
            {
                self.stride(right.ty, loc)?;
                let scale = self.stride(left.ty, loc)? as u64;
                if scale == 0 {
                    return error(loc, "pointers to objects of size zero cannot be subtracted");
                }
                (
                    ExprKind::PointerDiff { left: Box::new(left), right: Box::new(right), scale },
                    TypeId::LONG,
                )
            }
            (Family::Arithmetic(arithmetic), _) => {
                let Some((ty, right_ty)) =
                    self.arithmetic_types(arithmetic, self.promoted_type(&left), &right)
                else {
                    return self.bad_operands(op.symbol(), types, loc);
                };
                (
                    ExprKind::Binary(
                        arithmetic,
                        Box::new(left.converted(ty)),
                        Box::new(right.converted(right_ty)),
                    ),
                    ty,
                )
            }
        };
        Ok(Expr { kind, ty, loc })
    }

    #[cold]
    fn bad_operands<T>(
        &self,
        symbol: &str,
        (left, right): (TypeId, TypeId),
        loc: Loc,
    ) -> Result<T> {
        let (left, right) = (self.types.describe(left), self.types.describe(right));
        error(loc, format!("`{symbol}` cannot take `{left}` and `{right}`"))
    }

    /// The type that `op` works in and the type of its right operand, given the promoted left one.
    fn arithmetic_types(
        &self,
        op: BinaryOp,
        left: TypeId,
        right: &Expr,
    ) -> Option<(TypeId, TypeId)> {
        let right = self.promoted_type(right);
        let common = self.common_type(left, right)?;
        match op {
            BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Div => Some((common, common)),
            _ if self.types.int(common).is_none() => None,
            BinaryOp::Shl | BinaryOp::Shr => Some((left, right)),
            _ => Some((common, common)),
        }
    }

    fn comparison_type(&self, op: CompareOp, left: &Expr, right: &Expr) -> Option<TypeId> {
        let is_equality = matches!(op, CompareOp::Eq | CompareOp::Ne);
        let is_null =
            |value| self.std == Std::C89 || (is_equality && self.is_null_pointer_constant(value));
        match (self.types.scalar(left.ty)?, self.types.scalar(right.ty)?) {
            (Scalar::Pointer, Scalar::Pointer) if is_equality || self.std == Std::C89 => {
                self.pointers_mix(left.ty, right.ty).then_some(left.ty)
            }
            (Scalar::Pointer, Scalar::Pointer) => {
                self.point_to_compatible(left.ty, right.ty).then_some(left.ty)
            }
            (Scalar::Pointer, Scalar::Int(_)) => is_null(right).then_some(left.ty),
            (Scalar::Int(_), Scalar::Pointer) => is_null(left).then_some(right.ty),
            _ => self.common_type(self.promoted_type(left), self.promoted_type(right)),
        }
    }

    /// Pointers are compared as they are; anything else is converted to `ty`.
    fn comparable(&self, value: Expr, ty: TypeId) -> Expr {
        if self.types.pointee(value.ty).is_some() { value } else { value.converted(ty) }
    }

    fn point_to_compatible(&self, a: TypeId, b: TypeId) -> bool {
        self.types
            .pointee(a)
            .zip(self.types.pointee(b))
            .is_some_and(|(a, b)| self.types.compatible(a.ty, b.ty))
    }

    /// The size of what `pointer` points to.
    fn stride(&self, pointer: TypeId, loc: Loc) -> Result<i64> {
        match self.types.pointee(pointer) {
            Some(pointee) if self.types.is_complete(pointee.ty) => {
                Ok(self.types.size(pointee.ty) as i64)
            }
            _ => self.type_error(
                loc,
                "pointer arithmetic needs a pointer to a complete object type, not",
                pointer,
            ),
        }
    }

    pub(super) fn pointer_add(
        &self,
        pointer: Expr,
        index: Expr,
        direction: i64,
        loc: Loc,
    ) -> Result<Expr> {
        let (ty, scale) = (pointer.ty, direction * self.stride(pointer.ty, loc)?);
        let index = Box::new(self.widen_index(index));
        Ok(Expr {
            kind: ExprKind::PointerAdd { pointer: Box::new(pointer), index, scale },
            ty,
            loc,
        })
    }

    pub(super) fn conditional(
        &mut self,
        condition: &'a syntax::Expr,
        then: &'a syntax::Expr,
        otherwise: &'a syntax::Expr,
        loc: Loc,
    ) -> Result<Expr> {
        let condition = Box::new(self.condition(condition)?);
        let (then, otherwise) = (self.value(then)?, self.value(otherwise)?);
        let Some(ty) = self.conditional_type(&then, &otherwise) else {
            return self.bad_operands("?:", (then.ty, otherwise.ty), loc);
        };
        let arm = |value: Expr| {
            let loc = value.loc;
            Box::new(if ty == TypeId::VOID && value.ty != ty {
                value.discarded(loc)
            } else {
                value.converted(ty)
            })
        };
        Ok(Expr {
            kind: ExprKind::Conditional { condition, then: arm(then), otherwise: arm(otherwise) },
            ty,
            loc,
        })
    }

    fn conditional_type(&mut self, a: &Expr, b: &Expr) -> Option<TypeId> {
        if let Some(ty) = self.common_type(self.promoted_type(a), self.promoted_type(b)) {
            return Some(ty);
        }
        let is_old_style_null =
            |value: &Expr| self.std == Std::C89 && self.types.int(value.ty).is_some();
        let is_null = |value| self.is_null_pointer_constant(value) || is_old_style_null(value);
        match (self.types.pointee(a.ty), self.types.pointee(b.ty)) {
            _ if a.ty == b.ty => Some(a.ty),
            _ if a.ty == TypeId::VOID || b.ty == TypeId::VOID => Some(TypeId::VOID),
            (Some(_), _) if is_null(b) => Some(a.ty),
            (_, Some(_)) if is_null(a) => Some(b.ty),
            (Some(to_a), Some(to_b)) if self.pointers_mix(a.ty, b.ty) => {
                let compatible = self.types.compatible(to_a.ty, to_b.ty);
                let ty =
                    if compatible { self.types.composite(to_a.ty, to_b.ty) } else { TypeId::VOID };
                Some(
                    self.types.pointer_to(Qualified {
                        ty,
                        qualifiers: to_a.qualifiers | to_b.qualifiers,
                    }),
                )
            }
            _ => None,
        }
    }

    pub(super) fn assignment(
        &mut self,
        op: Option<Binary>,
        target: &'a syntax::Expr,
        value: &'a syntax::Expr,
        loc: Loc,
    ) -> Result<Expr> {
        let (target, value) = (self.operand(target)?, self.value(value)?);
        match op {
            Some(op) => self.update(op, target, value, false, loc),
            None => self.assign(target, value, loc),
        }
    }

    pub(super) fn assign(&self, target: Operand, value: Expr, loc: Loc) -> Result<Expr> {
        let place = self.modifiable(target, loc)?;
        let ty = place.ty;
        Ok(Expr {
            kind: ExprKind::Assign(Box::new(place), Box::new(self.assignable(value, ty)?)),
            ty,
            loc,
        })
    }

    fn update(
        &self,
        op: Binary,
        target: Operand,
        operand: Expr,
        postfix: bool,
        loc: Loc,
    ) -> Result<Expr> {
        let place = self.modifiable(target, loc)?;
        let ty = place.ty;
        let promoted = self.promotion(ty, place.bit_field());
        let moves_pointer =
            self.types.pointee(ty).is_some() && self.types.int(operand.ty).is_some();
        let (op, operand, computation) = match Family::from(op) {
            Family::Arithmetic(op) if moves_pointer && let Some(direction) = direction(op) => {
                let scale = direction * self.stride(ty, loc)?;
                (UpdateOp::PointerAdd { scale }, self.widen_index(operand), ty)
            }
            Family::Arithmetic(op)
                if let Some((computation, right)) =
                    self.arithmetic_types(op, promoted, &operand) =>
            {
                (UpdateOp::Binary(op), operand.converted(right), computation)
            }
            _ => return self.bad_operands(op.symbol(), (ty, operand.ty), loc),
        };
        Ok(Expr {
            kind: ExprKind::Update(Box::new(Update { place, op, operand, computation, postfix })),
            ty,
            loc,
        })
    }

    pub(super) fn modifiable(&self, target: Operand, loc: Loc) -> Result<Place> {
        let Operand::Object(Lvalue { place, qualifiers, temporary: false, .. }) = target else {
            return error(loc, "only an lvalue can be modified");
        };
        match self.types[place.ty] {
            _ if qualifiers.is_const => error(loc, "a `const` object cannot be modified"),
            Type::LongDouble => unsupported(loc, "`long double` arithmetic"),
            Type::Array { .. } | Type::Void => {
                self.type_error(loc, "nothing can be assigned to", place.ty)
            }
            Type::Record(id)
                if self.types[id].layout.as_ref().is_some_and(|layout| layout.has_const) =>
            {
                self.type_error(loc, "a `const` member forbids assignment to", place.ty)
            }
            _ => Ok(place),
        }
    }
}

/// Which way `op` moves a pointer, if it can.
fn direction(op: BinaryOp) -> Option<i64> {
    match op {
        BinaryOp::Add => Some(1),
        BinaryOp::Sub => Some(-1),
        _ => None,
    }
}
