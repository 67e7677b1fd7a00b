//! Floating expressions.

use phasefuzz_front::typed::{BinaryOp, UnaryOp};
use phasefuzz_front::types::{IntType, Scalar};
use phasefuzz_reference::Number;

use super::Builder;
use super::place::Goal;
use crate::model::*;
use crate::{Feature, edges};

impl Builder<'_, '_> {
    /// A floating expression around `ty`, at most `depth` operators deep.
    pub(super) fn floating(&mut self, ty: Scalar, depth: u32) -> ExprId {
        let Some(inner) = depth.checked_sub(1) else { return self.floating_leaf(ty) };
        match self.dice.below(20) {
            0 | 1 => {
                let operand = self.floating(ty, inner);
                self.exprs.unary(UnaryOp::Negate, operand)
            }
            2 | 3 | 9 if self.has(Feature::Conditional) => {
                self.select(|this| this.floating_leaf_or_zero(ty))
            }
            4 | 5 | 10 if self.has(Feature::Library) => self.magnitude(ty, inner),
            6 | 7 if self.has(Feature::Casts) => {
                let operand = self.number(depth);
                self.exprs.cast(Type::Number(ty), operand)
            }
            8 => self.pure_call(Type::is_floating).unwrap_or_else(|| self.floating_leaf(ty)),
            _ => {
                let (op, left) = (self.floating_operator(), self.floating(ty, inner));
                let right = self.floating_right_operand(op, ty);
                self.exprs.binary(op, left, right)
            }
        }
    }

    /// A floating value converted to an integer. Often it is fitted to the range of that first.
    pub(super) fn truncated(&mut self, ty: IntType, depth: u32) -> ExprId {
        let ty = if self.dice.chance(80) { ty.promoted() } else { ty };
        let precision = self.dice.pick(&[Scalar::Float, Scalar::Double]);
        let mut value = self.floating(precision, depth);
        if self.dice.chance(60) {
            let limit = self.dice.pick(&[ty.min_value(), ty.max_value(), ty.max_value()]) as f64;
            let share = self.dice.pick(&[0.99, 0.75, 0.51, 1e-6]);
            value = self.floating_landing_on(value, limit * share + 0.5);
        }
        self.exprs.cast(ty, value)
    }

    /// `base` less a constant that makes it about `target` the first time.
    pub(super) fn floating_landing_on(&mut self, base: ExprId, target: f64) -> ExprId {
        let Type::Number(ty) = self.type_of(base) else { unreachable!("it is floating") };
        let zero = self.floating_constant(ty, 0.0);
        self.exprs.aimed(BinaryOp::Sub, base, zero, Aim::LandOn(Number::Double(target)))
    }

    pub(super) fn floating_operator(&mut self) -> BinaryOp {
        let op = self.dice.pick(&[BinaryOp::Add, BinaryOp::Sub, BinaryOp::Mul, BinaryOp::Div]);
        if op == BinaryOp::Div && !self.has(Feature::Division) { BinaryOp::Mul } else { op }
    }

    pub(super) fn floating_right_operand(&mut self, op: BinaryOp, ty: Scalar) -> ExprId {
        match (op, self.dice.below(10)) {
            (BinaryOp::Mul, 0..5) | (BinaryOp::Div, 3..6) => {
                let factor = edges::floating_factor(&mut self.dice);
                self.floating_constant(ty, factor)
            }
            (_, 0..3) => self.constant(ty),
            _ => self.floating_leaf(ty),
        }
    }

    pub(super) fn floating_constant(&mut self, ty: Scalar, value: f64) -> ExprId {
        let value =
            if ty == Scalar::Float { Number::Float(value as f32) } else { Number::Double(value) };
        self.exprs.constant(value)
    }

    fn floating_leaf(&mut self, ty: Scalar) -> ExprId {
        if self.dice.chance(70)
            && let Some(variable) = self.read(Goal::Floating)
        {
            let is_other = self.type_of(variable) != Type::Number(ty);
            let is_cast = is_other && self.sometimes(Feature::Casts, 60);
            return if is_cast { self.exprs.cast(Type::Number(ty), variable) } else { variable };
        }
        if !self.has(Feature::Casts) {
            return self.constant(ty);
        }
        let source = self.mix.integers.roll(&mut self.dice);
        let integer = self.integer(source, 0);
        self.exprs.cast(Type::Number(ty), integer)
    }

    /// A variable, or a zero of its sign that only a run can tell.
    fn floating_leaf_or_zero(&mut self, ty: Scalar) -> ExprId {
        let value = self.floating_leaf(ty);
        if self.dice.chance(40) { self.exprs.with_int(BinaryOp::Mul, value, 0) } else { value }
    }

    /// `fabs(x)`, or its square root.
    fn magnitude(&mut self, ty: Scalar, depth: u32) -> ExprId {
        let (absolute, root) = match ty {
            Scalar::Float => (Library::Fabsf, Library::Sqrtf),
            _ => (Library::Fabs, Library::Sqrt),
        };
        let operand = self.floating(ty, depth);
        let magnitude = self.exprs.library(Type::Number(ty), absolute, &[operand]);
        if self.dice.chance(50) {
            magnitude
        } else {
            self.exprs.library(Type::Number(ty), root, &[magnitude])
        }
    }
}
