//! Conditions. Most compare operands that are equal or one apart the first time.

use phasefuzz_front::typed::{BinaryOp, CompareOp, LogicalOp, UnaryOp};
use phasefuzz_front::types::{IntType, Scalar};
use phasefuzz_reference::Number;

use super::Builder;
use super::place::Goal;
use crate::Feature;
use crate::model::*;

impl Builder<'_, '_> {
    /// Something to test: a number or a truth value.
    pub(super) fn condition(&mut self, depth: u32) -> ExprId {
        match self.dice.below(40) {
            0 | 1 => self.number(depth),
            2 | 3 if self.has(Feature::Bitwise) => {
                let value = self.integer_operand();
                self.exprs.with_int(BinaryOp::And, value, 1 << self.dice.pick(&[0, 0, 1, 2, 7, 11]))
            }
            4 if self.has_all(&[Feature::Gnu, Feature::Long]) => {
                let args = [self.comparison(depth), self.exprs.int(self.dice.below(2))];
                self.exprs.library(IntType::Long, Library::Expect, &args)
            }
            _ => self.truth_value(depth),
        }
    }

    /// An `int` that is 0 or 1.
    pub(super) fn truth_value(&mut self, depth: u32) -> ExprId {
        let shaped = match self.dice.below(20) {
            0..4 if depth > 0 && self.has(Feature::Logical) => {
                let op = self.dice.pick(&[LogicalOp::And, LogicalOp::Or]);
                let (left, right) = (self.condition(depth - 1), self.condition(depth - 1));
                // So that the right side runs at least once.
                let left = self.exprs.steered(left, op == LogicalOp::And);
                Some(self.exprs.logical(op, left, right))
            }
            4 => {
                let operand = self.condition(depth.saturating_sub(1));
                Some(self.exprs.unary(UnaryOp::Not, operand))
            }
            5..9 => self.related_comparison(),
            9 => self.pointer_comparison(),
            _ => None,
        };
        shaped.unwrap_or_else(|| self.comparison(depth))
    }

    pub(super) fn relation(&mut self) -> CompareOp {
        use CompareOp::*;
        self.dice.pick(&[Lt, Lt, Le, Le, Gt, Gt, Ge, Ge, Eq, Ne])
    }

    fn comparison(&mut self, depth: u32) -> ExprId {
        let depth = self.dice.below(depth.min(1) + 1);
        let (subject, bound, is_tied) = match self.mix.number_type(&mut self.dice) {
            Scalar::Int(ty) => self.integer_sides(ty, depth),
            ty => self.floating_sides(ty, depth),
        };
        let comparison = self.compare(subject, bound, is_tied);
        if !self.sequencing.has_effect {
            self.frame.conditions.push(comparison);
        }
        comparison
    }

    fn compare(&mut self, subject: ExprId, bound: ExprId, is_tied: bool) -> ExprId {
        let tie = is_tied.then(|| self.dice.pick(&[0, 0, 0, 1, -1]));
        let (op, mirrored) = (self.relation(), self.dice.chance(25));
        self.exprs.add(Type::INT, Kind::Compare(Comparison { op, subject, bound, tie, mirrored }))
    }

    /// A constant of the type of `subject`, for a tie to set.
    fn free_bound(&mut self, subject: ExprId) -> ExprId {
        match self.type_of(subject) {
            Type::Number(Scalar::Int(ty)) => self.exprs.constant(Number::Int(ty, 0)),
            Type::Number(ty) => self.floating_constant(ty, 0.0),
            _ => unreachable!("only numbers are tied"),
        }
    }

    /// The subject and the bound of a comparison, and whether to tie them.
    fn integer_sides(&mut self, ty: IntType, depth: u32) -> (ExprId, ExprId, bool) {
        if self.dice.chance(15) {
            // The range of the subject settles this, or just fails to.
            let (subject, limit) = self.bounded();
            let near = Number::int(ty.promoted(), limit + self.dice.pick(&[-1, 0, 1]));
            let far = self.edge(Scalar::Int(ty.promoted()));
            return (subject, self.exprs.constant(self.dice.pick(&[near, far])), false);
        }
        let subject = self.integer(ty, depth);
        match self.dice.below(10) {
            0..3 => (subject, self.free_bound(subject), true),
            3 | 4 => {
                let base = self.integer(ty, 0);
                let ty = self.type_of(subject).integer().unwrap_or(ty);
                (subject, self.landing_on(base, Number::Int(ty, 0)), true)
            }
            5 => (subject, self.exprs.int(0), false),
            6 => {
                // An edge against its neighbour, such as the all-ones value or 2048.
                let edge = self.edge(Scalar::Int(ty.promoted()));
                let subject = self.landing_on(subject, edge);
                (subject, self.free_bound(subject), true)
            }
            _ => (subject, self.leaf_or_constant(ty), false),
        }
    }

    fn floating_sides(&mut self, ty: Scalar, depth: u32) -> (ExprId, ExprId, bool) {
        let subject = self.floating(ty, depth);
        match self.dice.below(10) {
            0..5 => (subject, self.free_bound(subject), true),
            6 | 7 => {
                let base = self.floating(ty, 0);
                (subject, self.floating_landing_on(base, 0.0), true)
            }
            // A NaN stands nowhere else, so no variable ever holds one.
            5 if self.has(Feature::Division) => {
                let special = self.dice.pick(&[f64::NAN, f64::NAN, f64::INFINITY]);
                (subject, self.floating_constant(ty, special), false)
            }
            _ => (subject, self.floating(ty, 0), false),
        }
    }

    /// A recent comparison again, or one that it settles or nearly settles.
    fn related_comparison(&mut self) -> Option<ExprId> {
        let earlier = self.dice.pick_from(self.frame.conditions.iter().rev().take(3).copied())?;
        let Kind::Compare(Comparison { subject, bound, tie, .. }) = self.exprs[earlier].kind else {
            return None;
        };
        if self.sequencing.has_effect {
            return None;
        }
        if self.dice.chance(40) {
            return Some(earlier);
        }
        // A tied bound belongs to its comparison alone.
        let bound = if tie.is_some() { self.free_bound(subject) } else { bound };
        Some(self.compare(subject, bound, tie.is_some()))
    }

    /// Whether two pointers are equal. Neither is ever one past an end.
    fn pointer_comparison(&mut self) -> Option<ExprId> {
        let pointer = self.repeatable(|this| this.read(Goal::Pointer))?;
        let other = self.repeatable(|this| this.value_of(this.type_of(pointer), u8::MAX))?;
        Some(self.exprs.compare(self.dice.pick(&[CompareOp::Eq, CompareOp::Ne]), pointer, other))
    }

    /// A value whose range an optimiser can work out, and one end of that range.
    fn bounded(&mut self) -> (ExprId, i128) {
        let counters = self.scope.iter().filter_map(|slot| Some((slot.variable, slot.range?)));
        if let Some((counter, (low, high))) = self.dice.pick_from(counters) {
            return (self.var(counter), self.dice.pick(&[low, high]).into());
        }
        let (value, ty) = (self.integer_operand(), self.narrow_type());
        if self.sometimes(Feature::Bitwise, 50) {
            let mask = self.dice.pick(&[1, 7, 255, 2047]);
            return (self.exprs.with_int(BinaryOp::And, value, mask), mask);
        }
        let value = if self.has(Feature::Casts) { self.exprs.cast(ty, value) } else { value };
        (value, self.dice.pick(&[ty.min_value(), ty.max_value()]))
    }
}
