//! Fits constants and conditions to the values that they meet on their first visit.
//!
//! Random operands are never equal and seldom on an edge, so they cannot tell `<` from `<=`, and
//! they leave most `case`s and half of all branches dead. Fitted ones can.

use phasefuzz_front::typed::{BinaryOp, CompareOp};
use phasefuzz_front::types::IntType;
use phasefuzz_reference::Number;
use smallvec::SmallVec;

use super::Run;
use super::expr::converted;
use super::library::double;
use super::memory::bits;
use crate::model::*;

impl Run<'_> {
    pub(super) fn is_first_visit(&self, id: ExprId) -> bool {
        self.visits[id] == 1
    }

    /// Moves the bound of a comparison next to `subject`.
    pub(super) fn tie(&mut self, id: ExprId, comparison: &Comparison, subject: Number) {
        let Some(gap) = comparison.tie.filter(|_| self.is_first_visit(id)) else { return };
        let target = match subject {
            Number::Int(ty, bits) => Number::int(ty.promoted(), i128::from(bits) + i128::from(gap)),

            Number::Float(value) => Number::Float(value + f32::from(gap)),
            Number::Double(value) => Number::Double(value + f64::from(gap)),
        };
        let bound = &mut self.exprs[comparison.bound];
        match &mut bound.kind {
            Kind::Constant(value) => *value = converted(target, bound.ty),
            Kind::Binary(Operation { aim: Aim::LandOn(value), .. }) => *value = target,
            _ => {}
        }
    }

    /// Carries out the aim of an operation, and returns its operands as they are then.
    pub(super) fn aim(
        &mut self,
        operation: &mut Operation,
        left: Number,
        right: Number,
    ) -> (Number, Number) {
        match operation.aim {
            Aim::LandOn(target) if left.ty().is_floating() => {
                let constant = &mut self.exprs[operation.right];
                let right = converted(Number::Double(double(left) - double(target)), constant.ty);
                constant.kind = Kind::Constant(right);
                (left, right)
            }
            Aim::LandOn(target) => {
                let (from, to) = (i128::from(bits(left)), i128::from(bits(target)));
                let needed = if operation.op == BinaryOp::Sub { from - to } else { from ^ to };
                let constant = &mut self.exprs[operation.right];
                let right = Number::int(constant.ty.integer().expect("it is an integer"), needed);
                constant.kind = Kind::Constant(right);
                (left, right)
            }
            Aim::LargerDividend
                if left.is_true()
                    && left.binary(BinaryOp::Div, right).is_ok_and(|q| !q.is_true()) =>
            {
                std::mem::swap(&mut operation.left, &mut operation.right);
                (right, left)
            }
            _ => (left, right),
        }
    }

    /// The result of a steered condition, given that of the condition within.
    pub(super) fn steer(&mut self, id: ExprId, holds: bool) -> bool {
        let is_first_visit = self.is_first_visit(id);
        let Kind::Steered { first, negated, .. } = &mut self.exprs[id].kind else {
            unreachable!("no repair replaces a steered condition")
        };
        if is_first_visit {
            *negated = holds != *first;
        }
        holds != *negated
    }

    /// The label that `selector` matches. A new value takes the first label that is still free.
    pub(super) fn claim_case_label(&mut self, labels: ExprList, selector: Number) -> Option<usize> {
        for index in 0..labels.length as usize {
            let label = self.exprs.list(labels)[index];
            if self.visits[label] == 0 {
                self.visits[label] = 1;
                self.exprs[label].kind = Kind::Constant(selector);
            }
            if self.value(label).compare(CompareOp::Eq, selector) {
                return Some(index);
            }
        }
        None
    }

    /// Gives each label that no value claimed a distinct one close to the first: the next, or for
    /// a 64-bit selector also one that differs only in the upper half.
    pub(super) fn fill_unused_case_labels(&mut self) {
        for &labels in &self.chapter.case_labels {
            let labels: SmallVec<[ExprId; 16]> = self.exprs.list(labels).into();
            let mut used: SmallVec<[Number; 16]> = SmallVec::new();
            for (position, label) in labels.into_iter().enumerate() {
                let mut value = self.value(label);
                if self.visits[label] == 0 {
                    let ty: IntType = self.exprs[label].ty.integer().expect("it is an integer");
                    let first = i128::from(used.first().map_or(0, |&first| bits(first)));
                    let step = if ty.width() == 64 && position % 2 == 1 { 1 << 32 } else { 1 };
                    let mut nearby = (0..).map(|count| Number::int(ty, first + count * step));
                    value = nearby.find(|value| !used.contains(value)).expect("it has no end");
                    self.exprs[label].kind = Kind::Constant(value);
                }
                used.push(value);
            }
        }
    }
}
