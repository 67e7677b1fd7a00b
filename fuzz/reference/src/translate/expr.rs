//! Expressions, translated for their value, for their effects, or as the condition of a jump.

use phasefuzz_front::Loc;
use phasefuzz_front::typed::{
    BinaryOp, Call, Callee, Expr, ExprKind, LogicalOp, PlaceKind, Symbol, UnaryOp,
};
use phasefuzz_front::types::{IntType, Scalar, TypeId};
use smallvec::SmallVec;

use super::operands::{Operand, Parent};
use super::place::Purpose;
use super::{Label, Translator, address_of};
use crate::code::Op;
use crate::value::Value;
use crate::{Number, Undefined};

impl<'p> Translator<'p> {
    /// Pushes the value of `expr`.
    pub(super) fn value(&mut self, expr: &'p Expr) {
        match self.constant(expr) {
            Some(value) => self.emit(Op::Constant(value.bits), expr.loc),
            None => self.compute(expr),
        }
        if self.settings.observed
            && !matches!(expr.kind, ExprKind::Convert { implicit: true, .. })
            && let Some(ty) = self.settings.program.types.scalar(expr.ty)
            && ty != Scalar::Pointer
        {
            self.emit(Op::ReportValue(ty), expr.loc);
        }
    }

    /// Evaluates `expr` and pushes nothing.
    pub(super) fn effect(&mut self, expr: &'p Expr) {
        // An observer is told every value that exists, wanted or not.
        let keep = self.settings.observed;
        match &expr.kind {
            ExprKind::Assign(place, value) if !keep => self.assign(place, value, false, expr.loc),
            ExprKind::Update(update) if !keep => self.update(update, false, expr.loc),
            ExprKind::Discard(operand) => self.effect(operand),
            ExprKind::Comma(first, second) => {
                self.sequenced(|this| this.effect(first));
                self.effect(second);
            }
            ExprKind::Conditional { condition, then, otherwise } => {
                self.choose(condition, |this| this.effect(then), |this| this.effect(otherwise));
            }
            ExprKind::Call(call) => {
                self.call(call, expr, false);
                self.emit(Op::Drop, expr.loc);
            }
            // `(void)x` is how programs say that a variable is unused, so it may have no value.
            ExprKind::Load(place) if matches!(place.kind, PlaceKind::Local(_)) => {}
            _ => {
                self.value(expr);
                self.emit(Op::Drop, expr.loc);
            }
        }
    }

    /// Jumps to `to` if the truth of `condition` is `when`.
    pub(super) fn branch(&mut self, condition: &'p Expr, when: bool, to: Label) {
        let loc = condition.loc;
        match &condition.kind {
            ExprKind::Compare(op, left, right) if !self.settings.observed => {
                self.pair(left, right, loc);
                self.emit(
                    Op::CompareBranch { op: *op, ty: self.scalar(left.ty), when, to: to.0 },
                    loc,
                );
            }
            ExprKind::Unary(UnaryOp::Not, operand) if !self.settings.observed => {
                self.branch(operand, !when, to);
            }
            _ => {
                self.value(condition);
                if self.scalar(condition.ty).is_floating() {
                    self.convert(condition.ty, TypeId::int(IntType::Bool), loc);
                }
                self.emit(Op::Branch { when, to: to.0 }, loc);
            }
        }
    }

    /// Runs one of two pieces of code, as `condition` says.
    pub(super) fn choose(
        &mut self,
        condition: &'p Expr,
        then: impl FnOnce(&mut Self),
        otherwise: impl FnOnce(&mut Self),
    ) {
        let (second, end) = (self.new_label(), self.new_label());
        self.sequenced(|this| this.branch(condition, false, second));
        then(self);
        let jump = self.gap();
        self.place_label(second);
        otherwise(self);
        if self.ops.len() > jump + 1 {
            self.ops[jump] = Some((Op::Jump(end.0), condition.loc));
        }
        self.place_label(end);
    }

    /// Converts the scalar on the stack, unless its bits would stay as they are.
    pub(super) fn convert(&mut self, from: TypeId, to: TypeId, loc: Loc) {
        let (from, to) = (self.scalar(from), self.scalar(to));
        let keeps_bits = match (from, to) {
            (Scalar::Int(from), Scalar::Int(to)) => {
                to.size() == 8 || (to.holds(from.min_value()) && to.holds(from.max_value()))
            }
            _ => from == to,
        };
        if !keeps_bits {
            self.emit(Op::Convert { from, to }, loc);
        }
    }

    /// The operation that applies `op` in the type `ty`.
    pub(super) fn arithmetic(&self, op: BinaryOp, ty: TypeId) -> Op<'p> {
        match self.scalar(ty) {
            Scalar::Int(ty) => Op::Integer(op, ty),
            floating => Op::Floating(op, floating),
        }
    }

    /// Applies `op` to the value on the stack and `right`, if that is an integer constant.
    pub(super) fn apply_constant(
        &mut self,
        op: BinaryOp,
        ty: TypeId,
        right: &Expr,
        loc: Loc,
    ) -> bool {
        let Some(op) = self.with_constant(op, ty, right) else { return false };
        self.emit(op, loc);
        true
    }

    fn with_constant(&self, op: BinaryOp, ty: TypeId, right: &Expr) -> Option<Op<'p>> {
        let ty = self.settings.program.types.int(ty)?;
        Some(Op::IntegerWith(
            op,
            ty,
            self.constant(right).filter(|_| !self.settings.observed)?.bits,
        ))
    }

    /// The value of a literal, converted or not.
    fn constant(&self, expr: &Expr) -> Option<Value> {
        match &expr.kind {
            ExprKind::Int(bits) => Some(Value::plain(*bits)),
            ExprKind::Float(value) => {
                Some(Number::Double(*value).convert(self.scalar(expr.ty)).ok()?.into())
            }
            ExprKind::Convert { operand, .. } if !self.settings.observed => {
                let ExprKind::Int(bits) = operand.kind else { return None };
                Value::plain(bits).convert(self.scalar(operand.ty), self.scalar(expr.ty)).ok()
            }
            _ => None,
        }
    }

    fn compute(&mut self, expr: &'p Expr) {
        let loc = expr.loc;
        match &expr.kind {
            ExprKind::Int(_) | ExprKind::Float(_) => unreachable!("a literal is a constant"),
            ExprKind::Load(place) => self.load(place, loc),
            ExprKind::AddressOf(place) | ExprKind::Decay(place) => {
                self.address(place, Purpose::Pointer);
            }
            ExprKind::Function(function) => {
                let address = address_of(self.settings.program, Symbol::Function(*function));
                self.emit(Op::Address(address), loc);
            }
            ExprKind::Convert { operand, .. } => {
                self.value(operand);
                self.convert(operand.ty, expr.ty, loc);
            }
            ExprKind::Discard(operand) => {
                self.effect(operand);
                self.emit(Op::Void, loc);
            }
            ExprKind::Unary(op, operand) => {
                self.value(operand);
                self.emit(Op::Unary(*op, self.scalar(operand.ty)), loc);
            }
            ExprKind::Binary(op, left, right) => match self.with_constant(*op, expr.ty, right) {
                Some(op) => {
                    self.value(left);
                    self.emit(op, loc);
                }
                None => self.apply(self.arithmetic(*op, expr.ty), left, right, loc),
            },
            ExprKind::Compare(op, left, right) => {
                self.apply(Op::Compare(*op, self.scalar(left.ty)), left, right, loc);
            }
            ExprKind::PointerAdd { pointer, index, scale } => {
                self.apply(self.pointer_add(index, *scale), pointer, index, loc);
            }
            ExprKind::PointerDiff { left, right, scale } => {
                self.apply(Op::PointerDiff { scale: *scale }, left, right, loc);
            }
            ExprKind::Logical(op, left, right) => self.logical(*op, left, right, loc),
            ExprKind::Assign(place, value) => self.assign(place, value, true, loc),
            ExprKind::Update(update) => self.update(update, true, loc),
            ExprKind::Conditional { condition, then, otherwise } => {
                self.choose(condition, |this| this.value(then), |this| this.value(otherwise));
            }
            ExprKind::Comma(first, second) => {
                self.sequenced(|this| this.effect(first));
                self.value(second);
            }
            ExprKind::Call(call) => self.call(call, expr, expr.ty != TypeId::VOID),
            ExprKind::Block { block, result } => {
                self.sequenced(|this| this.statement_expression(block, result.as_deref(), loc));
            }
            ExprKind::VaStart => self.emit(Op::VaStart, loc),
            ExprKind::VaArg(list) => {
                self.address(list, Purpose::Access);
                self.effects.writes = true;
                self.emit(Op::VaArg { ty: expr.ty, level: self.level }, loc);
            }
            ExprKind::Unreachable => self.emit(Op::Fail(Undefined::Unreachable), loc),
        }
    }

    fn apply(&mut self, op: Op<'p>, left: &'p Expr, right: &'p Expr, loc: Loc) {
        self.pair(left, right, loc);
        self.emit(op, loc);
    }

    fn logical(&mut self, op: LogicalOp, left: &'p Expr, right: &'p Expr, loc: Loc) {
        let deciding = op == LogicalOp::Or;
        let (decided, end) = (self.new_label(), self.new_label());
        self.sequenced(|this| this.branch(left, deciding, decided));
        self.branch(right, deciding, decided);
        self.emit(Op::Constant((!deciding).into()), loc);
        self.emit(Op::Jump(end.0), loc);
        self.place_label(decided);
        self.emit(Op::Constant(deciding.into()), loc);
        self.place_label(end);
    }

    fn call(&mut self, call: &'p Call, expr: &Expr, used: bool) {
        let callee = match &call.callee {
            Callee::Direct(_) => None,
            Callee::Indirect(pointer) => Some(pointer),
        };
        let operands: SmallVec<[_; 4]> =
            callee.into_iter().chain(&call.args).map(Operand::Value).collect();
        self.sequenced(|this| this.operands(&operands, Parent::Operator, expr.loc));
        self.effects.calls = true;
        self.emit(Op::Call { call, result: expr.ty, used }, expr.loc);
    }
}
