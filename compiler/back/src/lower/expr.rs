//! Expressions, evaluated from left to right.

use phasefuzz_front::typed::{BinaryOp, Expr, ExprKind, LogicalOp, UnaryOp};
use phasefuzz_front::types::{IntType, Scalar};
use phasefuzz_isa::Op;

use super::assign::Use;
use super::builder::{LEFT, RESULT};
use super::fault;
use super::function::Lowerer;
use super::memory::Location;
use crate::fault::Fault;
use crate::finalize::constant_length;
use crate::ir::{Access, Base, BlockId, Object, Reg, SlotRole, Terminator};

pub(super) const WORD_SHIFT: Fault = fault(
    "baseline-word-shift",
    "shifts a 32-bit value that was widened to 64 bits with the 32-bit instruction",
);

/// A constant of an integer type, as a register holds it.
pub(super) fn in_register(value: i64, scalar: Scalar) -> i64 {
    if scalar.size() == 4 { i64::from(value as i32) } else { value }
}

impl Lowerer<'_> {
    /// Evaluates a scalar into `a0` or `fa0`, or a `void` expression.
    pub fn value(&mut self, expr: &Expr) {
        self.at(expr.loc, |this| this.value_here(expr));
    }

    /// Evaluates a struct or union. Its address is in `a0`, and holds the value until the next
    /// expression is evaluated.
    pub fn record(&mut self, expr: &Expr) -> Location {
        self.at(expr.loc, |this| this.record_here(expr))
    }

    /// Evaluates an expression of any type for its effects.
    pub fn effect(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Assign(place, value) if self.types.record(place.ty).is_some() => {
                self.at(expr.loc, |this| this.assign_record(place, value));
            }
            ExprKind::Assign(place, value) => {
                self.at(expr.loc, |this| this.assign(place, value, Use::Discarded));
            }
            ExprKind::Update(update) => {
                self.at(expr.loc, |this| this.update(update, Use::Discarded))
            }
            ExprKind::Comma(first, second) => {
                self.effect(first);
                self.effect(second);
            }
            _ if self.types.record(expr.ty).is_some() => _ = self.record(expr),
            _ => self.value(expr),
        }
    }

    /// Goes to `target` if the truth of `condition` is `when`.
    pub fn branch_if(&mut self, condition: &Expr, when: bool, target: BlockId) {
        self.at(condition.loc, |this| {
            this.value(condition);
            let scalar = this.scalar(condition.ty);
            if scalar.is_floating() {
                this.is_nonzero(RESULT, scalar);
            }
            this.code.branch(if when { Op::Bne } else { Op::Beq }, RESULT.int, Reg::ZERO, target);
        });
    }

    /// Runs `arm` on `then` if `condition` holds, and on `otherwise` if not.
    pub fn either<T>(
        &mut self,
        condition: &Expr,
        [then, otherwise]: [&T; 2],
        arm: impl Fn(&mut Self, &T),
    ) {
        let (second, end) = (self.code.new_label(), self.code.new_label());
        self.branch_if(condition, false, second);
        arm(self, then);
        self.code.jump(end);
        self.code.bind(second);
        arm(self, otherwise);
        self.code.bind(end);
    }

    fn value_here(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Int(value) => {
                self.code.constant(RESULT.int, in_register(*value, self.scalar(expr.ty)));
            }
            ExprKind::Float(value) => self.float(*value, self.scalar(expr.ty)),
            ExprKind::Load(place) => {
                let from = self.place(place);
                if self.types.scalar(place.ty).is_some() {
                    self.read(RESULT, place, from);
                }
            }
            ExprKind::AddressOf(place) | ExprKind::Decay(place) => self.address_of(place),
            ExprKind::Function(function) => {
                let symbol = self.symbols.function(*function);
                self.code.take_address(RESULT.int, Base::Symbol(symbol).into());
            }
            ExprKind::Convert { operand, .. } => {
                self.value(operand);
                self.convert(RESULT, self.scalar(operand.ty), self.scalar(expr.ty));
            }
            ExprKind::Discard(operand) => self.effect(operand),
            ExprKind::Unary(op, operand) => self.unary(*op, operand),
            ExprKind::Binary(op, left, right) => self.binary(*op, left, right),
            ExprKind::Compare(op, left, right) => {
                self.operands(left, right);
                self.code.compare(*op, self.scalar(left.ty));
            }
            ExprKind::Logical(op, left, right) => self.logical(*op, left, right),
            ExprKind::PointerAdd { pointer, index, scale } => {
                self.operands(pointer, index);
                self.code.add_scaled(*scale);
            }
            ExprKind::PointerDiff { left, right, scale } => {
                self.operands(left, right);
                self.code.distance(*scale);
            }
            ExprKind::Assign(place, value) => self.assign(place, value, Use::Read),
            ExprKind::Update(update) => self.update(update, Use::Read),
            ExprKind::Conditional { condition, then, otherwise } => {
                self.either(condition, [&**then, &**otherwise], Self::value);
            }
            ExprKind::Comma(first, second) => {
                self.effect(first);
                self.value(second);
            }
            ExprKind::Call(call) => _ = self.call(call, expr.ty),
            ExprKind::Block { block, result } => {
                self.block(block);
                result.iter().for_each(|result| self.value(result));
            }
            ExprKind::VaStart => self.va_start(),
            ExprKind::VaArg(list) => {
                let (from, scalar) = (self.va_arg(list, expr.ty), self.scalar(expr.ty));
                self.load_scalar(RESULT.of(scalar), from, scalar);
            }
            ExprKind::Unreachable => self.code.terminate(Terminator::Trap),
        }
    }

    fn record_here(&mut self, expr: &Expr) -> Location {
        match &expr.kind {
            ExprKind::Load(place) => self.place(place),
            ExprKind::Assign(place, value) => {
                let to = self.assign_record(place, value);
                self.code.take_address(RESULT.int, to.address);
                to.via(RESULT.int)
            }
            ExprKind::Conditional { condition, then, otherwise } => {
                // Both arms go to one object, so that an access to the result can name it.
                let storage = self.temporary(expr.ty, SlotRole::Local);
                self.either(condition, [&**then, &**otherwise], |this, arm| {
                    this.record_into(storage, arm);
                });
                self.address_in_result(storage)
            }
            ExprKind::Comma(first, second) => {
                self.effect(first);
                self.record(second)
            }
            ExprKind::Call(call) => {
                let storage = self.call(call, expr.ty).expect("a record is returned in storage");
                self.address_in_result(storage)
            }
            ExprKind::Block { block, result: Some(result) } => {
                self.block(block);
                self.record(result)
            }
            ExprKind::VaArg(list) => self.va_arg(list, expr.ty),
            _ => unreachable!("this kind of expression yields no struct or union"),
        }
    }

    /// Builds the bits in a register if that takes two instructions, as it does for any `float`.
    fn float(&mut self, value: f64, scalar: Scalar) {
        let bits = match scalar {
            Scalar::Float => i64::from((value as f32).to_bits() as i32),
            _ => value.to_bits() as i64,
        };
        if constant_length(bits) <= 2 {
            self.code.constant(RESULT.int, bits);
            self.code.move_bits(RESULT.float, RESULT.int, scalar.size());
        } else {
            let symbol = self.symbols.double(bits);
            let (address, access) =
                (Base::Symbol(symbol).into(), Access::to(Object::Symbol(symbol)));
            self.load_scalar(RESULT.float, Location { address, access, align: 8 }, scalar);
        }
    }

    fn unary(&mut self, op: UnaryOp, operand: &Expr) {
        self.value(operand);
        let scalar = self.scalar(operand.ty);
        match op {
            UnaryOp::Negate => self.code.negate(scalar),
            UnaryOp::Complement => self.code.immediate(Op::Xori, RESULT.int, RESULT.int, -1),
            UnaryOp::Not => self.is_zero(RESULT, scalar),
        }
    }

    fn binary(&mut self, op: BinaryOp, left: &Expr, right: &Expr) {
        self.operands(left, right);
        let scalar = match (op, &left.kind) {
            (BinaryOp::Shl | BinaryOp::Shr, ExprKind::Convert { operand, .. })
                if self.faults.has(&WORD_SHIFT)
                    && let Some(word @ (IntType::Int | IntType::UInt)) =
                        self.types.int(operand.ty) =>
            {
                Scalar::Int(word)
            }
            _ => self.scalar(left.ty),
        };
        self.code.arithmetic(op, scalar);
    }

    fn logical(&mut self, op: LogicalOp, left: &Expr, right: &Expr) {
        let decisive = op == LogicalOp::Or;
        let (decided, end) = (self.code.new_label(), self.code.new_label());
        self.branch_if(left, decisive, decided);
        self.value(right);
        self.is_nonzero(RESULT, self.scalar(right.ty));
        self.code.jump(end);
        self.code.bind(decided);
        self.code.constant(RESULT.int, decisive.into());
        self.code.bind(end);
    }

    /// Evaluates two scalars into [`LEFT`] and [`RESULT`].
    fn operands(&mut self, left: &Expr, right: &Expr) {
        let scalar = self.scalar(left.ty);
        self.value(left);
        self.code.push(RESULT.of(scalar));
        self.value(right);
        self.code.pop(LEFT.of(scalar));
    }
}
