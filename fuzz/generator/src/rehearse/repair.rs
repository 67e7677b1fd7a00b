//! Turns an undefined operation into a defined one of the same type, as close to it as can be.

use phasefuzz_front::typed::{BinaryOp, CompareOp, UnaryOp};
use phasefuzz_front::types::{IntType, Scalar};
use phasefuzz_reference::{Number, Undefined};

use super::Run;
use super::expr::{converted, truth};
use super::library::double;
use super::memory::bits;
use crate::Feature;
use crate::model::*;

/// Applies an operation, and refuses also what compilers may compute in different ways.
#[inline]
fn apply(operation: &Operation, left: Number, right: Number) -> Result<Number, Undefined> {
    match (left, right) {
        (Number::Int(ty, bits), Number::Int(other, _)) if operation.wraps => {
            let ty = if operation.op == BinaryOp::Shl { ty.promoted() } else { ty.common(other) };
            let result = Number::int(ty.to_unsigned(), bits.into()).binary(operation.op, right)?;
            result.convert(Scalar::Int(ty))
        }
        (Number::Int(..), Number::Int(..)) => left.binary(operation.op, right),
        _ => apply_floating(operation.op, left, right),
    }
}

/// A compiler may fuse a product into a sum, even from another statement, and round once. That
/// gives the same answer if the product is exact. It may also turn `x / 2` or `x + x` into a
/// product, which is exact unless it leaves the normal range.
fn apply_floating(op: BinaryOp, left: Number, right: Number) -> Result<Number, Undefined> {
    let result = left.binary(op, right)?;
    let ty = Type::Number(result.ty());
    let [a, b, rounded] = [left, right, result].map(|value| double(converted(value, ty)));
    let is_normal = (1e-30..1e30).contains(&rounded.abs());
    let is_portable = match op {
        BinaryOp::Div if b == 0.0 => return Err(Undefined::DivisionByZero),
        _ if !a.is_finite() || !b.is_finite() || a == 0.0 || b == 0.0 => true,
        BinaryOp::Mul => is_normal && left.has_exact_product(right),
        BinaryOp::Div => is_normal,
        _ => rounded.abs() < 1e31,
    };
    if is_portable { Ok(result) } else { Err(Undefined::Overflow) }
}

impl Run<'_> {
    fn has(&self, feature: Feature) -> bool {
        self.chapter.features.contains(feature)
    }

    /// Notes a change to `id` that may alter what its earlier visits gave.
    fn alter(&mut self, id: ExprId) {
        self.is_stale |= !self.is_first_visit(id);
    }

    /// A constant to replace an operand. The run is stale, as it has seen that operand's effects.
    fn replacement(&mut self, value: Number) -> ExprId {
        self.is_stale = true;
        self.exprs.constant(value)
    }

    /// Marks a new node as one that has run, so that it is not changed freely.
    fn settled(&mut self, id: ExprId) -> ExprId {
        self.visits[id] = 2;
        id
    }

    /// The result of the arithmetic at `id`, after any aim and repairs.
    #[inline]
    pub(super) fn calculate(
        &mut self,
        id: ExprId,
        operation: Operation,
        left: Number,
        right: Number,
    ) -> Number {
        if (operation.aim == Aim::None || !self.is_first_visit(id))
            && let Ok(result) = apply(&operation, left, right)
        {
            return result;
        }
        self.adjust(id, left, right)
    }

    #[cold]
    fn adjust(&mut self, id: ExprId, mut left: Number, mut right: Number) -> Number {
        // The node is read again because a recursive call in an operand may have repaired it.
        let (mut operation, mut form) = match self.exprs[id].kind {
            Kind::Binary(operation) => (operation, None),
            Kind::Update(operation, form) => (operation, Some(form)),
            _ => unreachable!("only operations are calculated"),
        };
        if self.is_first_visit(id) {
            (left, right) = self.aim(&mut operation, left, right);
        }
        let result = loop {
            match apply(&operation, left, right) {
                Ok(result) => break result,
                Err(fault) => self.repair(id, fault, &mut operation, &mut form, left, &mut right),
            }
        };
        self.exprs[id].kind = match form {
            None => Kind::Binary(operation),
            Some(form) => Kind::Update(operation, form),
        };
        result
    }

    /// Takes one step from `operation` towards an operation that cannot fail.
    fn repair(
        &mut self,
        id: ExprId,
        fault: Undefined,
        operation: &mut Operation,
        form: &mut Option<UpdateForm>,
        left: Number,
        right: &mut Number,
    ) {
        let is_first_visit = self.is_first_visit(id);
        let ty = self.exprs.computation_type(operation);
        let can_wrap = self.chapter.features.can_wrap()
            && !ty.is_floating()
            && !matches!(form, Some(UpdateForm::Prefix | UpdateForm::Postfix));
        let opposite = if operation.op == BinaryOp::Add { BinaryOp::Sub } else { BinaryOp::Add };
        match (fault, operation.op) {
            (Undefined::ShiftCount, _) => {
                let width = ty.integer().map_or(0, IntType::width);
                let (count, value) = self.confine(operation.right, *right, width);
                (operation.right, *right) = (count, Number::Int(IntType::Int, value.into()));
            }
            (Undefined::DivisionByZero, _) if !ty.is_floating() && self.has(Feature::Bitwise) => {
                self.alter(id);
                let odd = self.exprs.with_int(BinaryOp::Or, operation.right, 1);
                operation.right = self.settled(odd);
                *right = converted(truth(true), self.exprs[odd].ty);
                operation.aim = Aim::None;
            }
            (_, BinaryOp::Add | BinaryOp::Sub)
                if is_first_visit
                    && operation.aim == Aim::None
                    && apply(&Operation { op: opposite, ..*operation }, left, *right).is_ok() =>
            {
                operation.op = opposite;
            }
            (_, BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Shl) if can_wrap => {
                operation.wraps = true;
                if operation.op == BinaryOp::Shl && form.is_some() {
                    *form = Some(UpdateForm::Expanded);
                }
            }
            _ => {
                self.alter(id);
                self.weaken(operation, ty, right);
                if matches!(form, Some(UpdateForm::Prefix | UpdateForm::Postfix)) {
                    *form = Some(UpdateForm::Expanded);
                }
            }
        }
    }

    /// Replaces an operation by one that fails less often. The last resort is to add zero.
    fn weaken(&mut self, operation: &mut Operation, ty: Type, right: &mut Number) {
        operation.aim = Aim::None;
        operation.op = match operation.op {
            BinaryOp::Shl => BinaryOp::Shr,
            BinaryOp::Mul if ty.is_floating() && self.has(Feature::Division) => BinaryOp::Div,
            BinaryOp::Mul | BinaryOp::Div | BinaryOp::Rem => BinaryOp::Sub,
            _ if !ty.is_floating() && self.has(Feature::Bitwise) => BinaryOp::Xor,
            op => {
                *right = converted(truth(false), self.exprs[operation.right].ty.promoted());
                operation.right = self.replacement(*right);
                op
            }
        };
    }

    /// Rewrites `expr`, which gave `value`, to give a number below `bound`.
    fn confine(&mut self, expr: ExprId, value: Number, bound: u32) -> (ExprId, u32) {
        let low_word = bits(value) as u32;
        // Both leave a value that was in range as it was.
        let confined = if bound.is_power_of_two() && self.has(Feature::Bitwise) {
            self.exprs.with_int(BinaryOp::And, expr, bound - 1)
        } else if self.chapter.features.can_wrap() && self.has(Feature::Division) {
            let is_unsigned = self.exprs[expr].ty == IntType::UInt.into();
            let unsigned = if is_unsigned { expr } else { self.exprs.cast(IntType::UInt, expr) };
            self.exprs.with_int(BinaryOp::Rem, unsigned, bound)
        } else {
            self.replacement(Number::Int(IntType::Int, (low_word % bound).into()))
        };
        (self.settled(confined), low_word % bound)
    }

    /// Brings the index of the element `id` below `length`, and returns its value then.
    #[cold]
    pub(super) fn repair_index(&mut self, id: ExprId, value: Number, length: u32) -> u32 {
        let Kind::Element(base, index) = self.exprs[id].kind else {
            unreachable!("only elements have indices")
        };
        let (index, value) = self.confine(index, value, length);
        self.exprs[id].kind = Kind::Element(base, index);
        value
    }

    /// Replaces the negation of a type's least value.
    #[cold]
    pub(super) fn repair_negation(&mut self, id: ExprId, value: Number) -> Number {
        let Kind::Unary(_, operand) = self.exprs[id].kind else {
            return value;
        };
        self.alter(id);
        // One less than the negation, which every value has.
        let minus_one = self.exprs.int(-1);
        let (op, left, right) = (BinaryOp::Sub, minus_one, operand);
        self.exprs[id].kind = if self.has(Feature::Bitwise) {
            Kind::Unary(UnaryOp::Complement, operand)
        } else {
            Kind::Binary(Operation { op, left, right, wraps: false, aim: Aim::None })
        };
        value.unary(UnaryOp::Complement).expect("every integer has a complement")
    }

    /// Replaces the argument of `abs` or `labs`, which was the least value.
    #[cold]
    pub(super) fn repair_abs(&mut self, args: ExprList) -> Number {
        self.exprs.list_mut(args)[0] = self.replacement(Number::Int(IntType::Int, -1));
        truth(true)
    }

    /// The result of the cast `id`. A floating value that does not fit is negated, if that helps,
    /// or else gives way to its sign.
    pub(super) fn convert(&mut self, id: ExprId, value: Number) -> Number {
        let Node { ty: ty @ Type::Number(to), kind: Kind::Cast { operand, spelled } } =
            self.exprs[id]
        else {
            return value;
        };
        value.convert(to).unwrap_or_else(|_| {
            if self.is_first_visit(id)
                && let Ok(result) = value.unary(UnaryOp::Negate).and_then(|value| value.convert(to))
            {
                let operand = self.exprs.unary(UnaryOp::Negate, operand);
                self.exprs[id].kind = Kind::Cast { operand, spelled };
                return result;
            }
            self.alter(id);
            let zero = self.exprs.int(0);
            let operand = self.exprs.compare(CompareOp::Gt, operand, zero);
            self.exprs[id].kind = Kind::Cast { operand, spelled };
            converted(truth(value.compare(CompareOp::Gt, truth(false))), ty)
        })
    }
}
