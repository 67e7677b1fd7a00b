//! Integer expressions.
//!
//! Each is built *around* a type: its operands mostly have that type, so that every operator
//! meets every width and signedness, where free mixing would make most of them `unsigned long`.

use phasefuzz_front::syntax::Name;
use phasefuzz_front::typed::{BinaryOp, CompareOp, LogicalOp, UnaryOp};
use phasefuzz_front::types::{IntType, Scalar};
use phasefuzz_reference::Number;

use super::Builder;
use super::place::Goal;
use crate::mix::ExprShape;
use crate::model::*;
use crate::{Feature, edges};

/// ASCII alone, so that nothing depends on the signedness of `char`.
const TEXTS: &[&str] = &["phase", "fuzzing", "0123456789", "two\nlines", "\"quoted\\\"", "xy"];

impl Builder<'_, '_> {
    /// An integer expression around `ty`, at most `depth` operators deep.
    pub(super) fn integer(&mut self, ty: IntType, depth: u32) -> ExprId {
        if depth == 0 {
            return self.leaf(ty);
        }
        let inner = depth - 1;
        let shaped = match self.mix.expressions.roll(&mut self.dice) {
            ExprShape::Binary => None,
            ExprShape::Unary => Some(self.unary(ty, inner)),
            ExprShape::Cast => Some(self.cast(ty, depth)),
            ExprShape::Condition => Some(self.truth_value(inner)),
            ExprShape::Conditional => Some(self.conditional(ty, inner)),
            ExprShape::Select => Some(self.select(|this| this.leaf(ty))),
            ExprShape::Guarded => self.guarded(ty),
            ExprShape::Identity => Some(self.identity(ty, inner)),
            ExprShape::Constants => Some(self.constants(ty, depth)),
            ExprShape::Echo => self.echo(),
            ExprShape::Bits => Some(self.bit_idiom(ty)),
            ExprShape::FromFloat => Some(self.truncated(ty, inner)),
            ExprShape::Call => self.pure_call(|result| result.integer().is_some()),
            ExprShape::Library => Some(self.absolute(inner)),
            ExprShape::Builtin => Some(self.builtin(inner)),
            ExprShape::Text => Some(self.text()),
            ExprShape::Comma => {
                let (first, second) = (self.leaf(ty), self.binary(ty, inner));
                Some(self.exprs.add(self.type_of(second), Kind::Comma(first, second)))
            }
            ExprShape::Let => Some(self.statement_expression(ty, inner)),
            ExprShape::Generic => {
                let (control, other) = self.repeatable(|this| (this.binary(ty, 0), this.leaf(ty)));
                let chosen = self.binary(ty, inner);
                Some(self.exprs.add(self.type_of(chosen), Kind::Generic { control, chosen, other }))
            }
        };
        let expr = shaped.unwrap_or_else(|| self.binary(ty, inner));
        if !self.sequencing.has_effect
            && matches!(self.exprs[expr].kind, Kind::Binary(_) | Kind::Call(..))
        {
            self.frame.echoes.push(expr);
        }
        expr
    }

    /// A variable of any integer type, or the waiting effect.
    pub(super) fn integer_operand(&mut self) -> ExprId {
        if self.sequencing.effect.is_some() && self.dice.chance(70) {
            return self.sequencing.effect.take().expect("it was just seen");
        }
        self.read(Goal::Integer).unwrap_or_else(|| self.constant(Scalar::Int(IntType::Int)))
    }

    fn leaf(&mut self, ty: IntType) -> ExprId {
        if self.sequencing.effect.is_none()
            && self.dice.chance(50)
            && let Some(fitting) = self.read(Goal::Promoting(ty.promoted()))
        {
            return fitting;
        }
        let operand = self.integer_operand();
        let has_other_type = self.type_of(operand).promoted() != ty.promoted().into();
        if has_other_type && self.sometimes(Feature::Casts, 55) {
            self.exprs.cast(ty, operand)
        } else {
            operand
        }
    }

    pub(super) fn leaf_or_constant(&mut self, ty: IntType) -> ExprId {
        if self.dice.chance(40) { self.constant(Scalar::Int(ty)) } else { self.leaf(ty) }
    }

    /// A value on an edge of `ty`. Where overflow is hard to repair, most values are small.
    pub(super) fn edge(&mut self, ty: Scalar) -> Number {
        match ty {
            Scalar::Int(ty) if !self.mix.features.can_wrap() && self.dice.chance(92) => {
                edges::modest(&mut self.dice, ty)
            }
            _ => edges::value(&mut self.dice, ty),
        }
    }

    /// A constant in the range of `ty`.
    pub(super) fn constant(&mut self, ty: Scalar) -> ExprId {
        let (value, spelling) = match (ty, self.dice.below(24)) {
            (Scalar::Int(_), 0..3) if !self.chapter.enumerators.is_empty() => {
                let index = self.dice.index(self.chapter.enumerators.len());
                let value = Number::Int(IntType::Int, self.chapter.enumerators[index].1.into());
                (value, Spelling::Enumerator(index as u8))
            }
            (Scalar::Int(_), 3) if self.has(Feature::Char) => return self.character(),
            (Scalar::Int(int @ IntType::ULong), 4) if self.has(Feature::Sizeof) => {
                let measured = self.mix.integers.roll(&mut self.dice);
                let spelling = Spelling::SizeOf(self.chapter.types.intern(measured.into()));
                (Number::Int(int, measured.size() as i64), spelling)
            }
            _ => {
                let value = self.edge(ty);
                return self.exprs.constant(value);
            }
        };
        self.exprs.add(Type::Number(value.ty()), Kind::Named(value, spelling))
    }

    /// A printable character constant.
    pub(super) fn character(&mut self) -> ExprId {
        let value = Number::Int(IntType::Int, self.dice.between(32, 126).into());
        self.exprs.add(Type::INT, Kind::Named(value, Spelling::Character))
    }

    /// `base` with a constant that makes it `target` the first time: an edge that cannot be folded.
    pub(super) fn landing_on(&mut self, base: ExprId, target: Number) -> ExprId {
        let ty = self.type_of(base).common(Type::Number(target.ty()));
        let zero = self.exprs.constant(Number::Int(ty.integer().expect("both are integers"), 0));
        let op = if self.sometimes(Feature::Bitwise, 60) { BinaryOp::Xor } else { BinaryOp::Sub };
        self.exprs.aimed(op, base, zero, Aim::LandOn(target))
    }

    fn operand(&mut self, ty: IntType, depth: u32) -> ExprId {
        if self.dice.chance(5) {
            return self.crossing(ty.promoted());
        }
        if self.dice.chance(8) {
            let (base, target) = (self.leaf(ty), self.edge(Scalar::Int(ty)));
            return self.landing_on(base, target);
        }
        if self.sometimes(Feature::Casts, 15) {
            // An extension or truncation, which a compiler may merge into the operator.
            let other = self.mix.integers.roll(&mut self.dice);
            let value = self.leaf(other);
            return if self.type_of(value) == ty.into() {
                value
            } else {
                self.exprs.cast(ty, value)
            };
        }
        let depth = if self.dice.chance(25) { 0 } else { depth };
        self.integer(ty, depth)
    }

    /// A small step across the point where the top bit of `ty` changes, or where it wraps.
    fn crossing(&mut self, ty: IntType) -> ExprId {
        let boundary =
            if ty.is_signed() || self.dice.chance(35) { 0 } else { 1 << (ty.width() - 1) };
        let (base, step) = (self.leaf(ty), i128::from(self.dice.between(1, 9)));
        let (op, start) =
            self.dice.pick(&[(BinaryOp::Add, boundary - 1), (BinaryOp::Sub, boundary)]);
        let start = self.landing_on(base, Number::int(ty, start));
        self.exprs.with_int(op, start, step)
    }

    pub(super) fn binary(&mut self, ty: IntType, depth: u32) -> ExprId {
        let op = self.mix.operators.roll(&mut self.dice);
        let is_left_constant = self.dice.chance(8);
        let left =
            if is_left_constant { self.constant(Scalar::Int(ty)) } else { self.operand(ty, depth) };
        let right = if is_left_constant {
            self.operand(ty, depth)
        } else {
            self.right_operand(op, self.type_of(left), ty, depth)
        };
        let is_division = matches!(op, BinaryOp::Div | BinaryOp::Rem);
        let aim = if is_division && !self.exprs.is_constant(right) {
            Aim::LargerDividend
        } else {
            Aim::None
        };
        self.exprs.aimed(op, left, right, aim)
    }

    /// The right operand of `op`, whose left one has the type `left`.
    pub(super) fn right_operand(
        &mut self,
        op: BinaryOp,
        left: Type,
        ty: IntType,
        depth: u32,
    ) -> ExprId {
        let is_constant = self.dice.chance(45);
        match op {
            BinaryOp::Shl | BinaryOp::Shr => {
                let width = left.promoted().integer().map_or(32, IntType::width);
                if is_constant {
                    return self.exprs.int(edges::shift_count(&mut self.dice, width));
                }
                let count = self.integer_operand();
                if self.sometimes(Feature::Bitwise, 30) {
                    return self.exprs.with_int(
                        BinaryOp::And,
                        count,
                        self.dice.pick(&[3, 7, 15, 31]),
                    );
                }
                count
            }
            BinaryOp::Mul | BinaryOp::Div | BinaryOp::Rem if is_constant => {
                self.exprs.constant(edges::factor(&mut self.dice, ty.promoted()))
            }
            _ if is_constant => self.constant(Scalar::Int(ty.promoted())),
            _ => self.operand(ty, depth.saturating_sub(1)),
        }
    }

    fn unary(&mut self, ty: IntType, depth: u32) -> ExprId {
        let op = if self.sometimes(Feature::Bitwise, 50) {
            UnaryOp::Complement
        } else {
            UnaryOp::Negate
        };
        let operand = self.integer(ty, depth);
        self.exprs.unary(op, operand)
    }

    /// A conversion from another type, sometimes by way of a third.
    fn cast(&mut self, ty: IntType, depth: u32) -> ExprId {
        let [from, between] = [(); 2].map(|()| self.mix.integers.roll(&mut self.dice));
        let mut operand = self.binary(from, depth - 1);
        if self.dice.chance(50) && self.type_of(operand) != between.into() {
            operand = self.exprs.cast(between, operand);
        }
        if self.type_of(operand) == ty.into() { operand } else { self.exprs.cast(ty, operand) }
    }

    /// An absolute value, a minimum, a maximum or a clamp at zero, written with `?:`.
    pub(super) fn select(&mut self, operand: impl FnMut(&mut Self) -> ExprId) -> ExprId {
        let (condition, mut arms) = self.selection(operand);
        self.dice.shuffle(&mut arms);
        self.exprs.conditional(condition, arms[0], arms[1])
    }

    /// A comparison and two values to choose between by it, the first of them from `operand`.
    pub(super) fn selection(
        &mut self,
        mut operand: impl FnMut(&mut Self) -> ExprId,
    ) -> (ExprId, [ExprId; 2]) {
        let op = self.dice.pick(&[CompareOp::Lt, CompareOp::Le, CompareOp::Gt, CompareOp::Ge]);
        let (value, zero) = (self.repeatable(&mut operand), self.exprs.int(0));
        let (bound, other) = match self.dice.below(10) {
            0..4 => (zero, self.exprs.unary(UnaryOp::Negate, value)),
            4..7 => (zero, zero),
            _ => {
                let other = self.repeatable(operand);
                (other, other)
            }
        };
        (self.exprs.compare(op, value, bound), [value, other])
    }

    /// `?:` on any condition. Its arms are often one apart, so that it can do without a branch.
    fn conditional(&mut self, ty: IntType, depth: u32) -> ExprId {
        let condition = self.condition(0);
        let mut arms = if self.dice.chance(35) {
            let base = self.repeatable(|this| this.leaf_or_constant(ty));
            [base, self.exprs.with_int(BinaryOp::Add, base, 1)]
        } else {
            [self.integer(ty, depth), self.leaf_or_constant(ty)]
        };
        self.dice.shuffle(&mut arms);
        self.exprs.conditional(condition, arms[0], arms[1])
    }

    /// An operation that traps or overflows if it is moved out from under its test.
    fn guarded(&mut self, ty: IntType) -> Option<ExprId> {
        let (condition, guarded) = self.repeatable(|this| match this.dice.below(3) {
            0 if !this.sequencing.private_only => {
                let pointer = this.read(Goal::Nullable)?;
                let pointee = this.deref(pointer);
                Some((pointer, this.number_within(pointee)?))
            }
            1 if this.has(Feature::Logical) => {
                let (array, index) = (this.read(Goal::Array)?, this.integer_operand());
                let (zero, length) = (this.exprs.int(0), this.exprs.int(this.elements_of(array).1));
                let low = this.exprs.compare(CompareOp::Ge, index, zero);
                let high = this.exprs.compare(CompareOp::Lt, index, length);
                let element = this.element(array, index);
                Some((this.exprs.logical(LogicalOp::And, low, high), this.number_within(element)?))
            }
            _ => {
                let (dividend, divisor) = (this.leaf(ty), this.leaf(ty));
                let op = this.dice.pick(&[BinaryOp::Div, BinaryOp::Rem]);
                let quotient = this.exprs.binary(op, dividend, divisor);
                this.has(Feature::Division).then_some((divisor, quotient))
            }
        })?;
        self.type_of(guarded).integer()?;
        let otherwise = self.leaf_or_constant(ty);
        Some(self.exprs.conditional(condition, guarded, otherwise))
    }

    /// What an optimiser simplifies, or wrongly might: `0 - x`, `x * 1`, `x ^ x`, `x * c / c`.
    fn identity(&mut self, ty: IntType, depth: u32) -> ExprId {
        let op = self.mix.operators.roll(&mut self.dice);
        let value = self.repeatable(|this| this.integer(ty, depth));
        let unit =
            self.exprs.constant(Number::int(ty.promoted(), self.dice.pick(&[0, 0, 1, 1, -1])));
        match self.dice.below(6) {
            0 => self.exprs.binary(op, value, value),
            1 => self.exprs.binary(op, unit, value),
            2 | 3 => self.exprs.binary(op, value, unit),
            _ => {
                let outer = self.mix.operators.roll(&mut self.dice);
                let outer = if self.dice.chance(50) { op } else { outer };
                let other = self.repeatable(|this| this.right_operand(op, ty.into(), ty, 0));
                let inner = self.exprs.binary(op, value, other);
                self.exprs.binary(outer, inner, other)
            }
        }
    }

    /// Arithmetic and comparisons on constants alone.
    fn constants(&mut self, ty: IntType, depth: u32) -> ExprId {
        let left =
            if depth > 1 { self.constants(ty, depth - 1) } else { self.constant(Scalar::Int(ty)) };
        let other = self.mix.integers.roll(&mut self.dice);
        if self.dice.chance(30) {
            let (op, right) = (self.relation(), self.constant(Scalar::Int(other)));
            return self.exprs.compare(op, left, right);
        }
        let op = self.mix.operators.roll(&mut self.dice);
        let right = match op {
            BinaryOp::Shl | BinaryOp::Shr => self.exprs.int(edges::shift_count(&mut self.dice, 32)),
            BinaryOp::Div | BinaryOp::Rem => {
                self.exprs.constant(edges::factor(&mut self.dice, ty.promoted()))
            }
            _ => self.constant(Scalar::Int(ty)),
        };
        let result = self.exprs.binary(op, left, right);
        if self.sometimes(Feature::Casts, 20) { self.exprs.cast(other, result) } else { result }
    }

    /// A recent expression again, or its operands under another operator or in the other order.
    fn echo(&mut self) -> Option<ExprId> {
        let earlier = self.dice.pick_from(self.frame.echoes.iter().rev().take(5).copied())?;
        if self.sequencing.has_effect {
            return None;
        }
        if matches!(self.exprs[earlier].kind, Kind::Call(..)) && self.frame.repeats > 4 {
            return None;
        }
        match self.exprs[earlier].kind {
            // A fitted constant belongs to its operation alone.
            Kind::Binary(Operation {
                op,
                left,
                right,
                aim: Aim::None | Aim::LargerDividend,
                ..
            }) if self.dice.chance(30) => {
                let other = self.mix.operators.roll(&mut self.dice);
                let (op, left, right) = self.dice.pick(&[(other, left, right), (op, right, left)]);
                Some(self.exprs.binary(op, left, right))
            }
            _ => Some(earlier),
        }
    }

    /// A field extracted by shifts, a mask or a cast, or a rotation.
    fn bit_idiom(&mut self, ty: IntType) -> ExprId {
        let mut value = self.repeatable(|this| this.leaf(ty));
        if self.sometimes(Feature::Casts, 50) {
            let narrower = self.narrow_type();
            value = self.exprs.cast(narrower, value);
        }
        let width = self.type_of(value).promoted().integer().map_or(32, IntType::width);
        let count = edges::shift_count(&mut self.dice, width);
        let shape = self.dice.pick(&[0, 0, 1, 2]);
        let first = if shape == 0 { BinaryOp::Shr } else { BinaryOp::Shl };
        let shifted = self.exprs.with_int(first, value, count);
        match shape {
            0 if self.sometimes(Feature::Casts, 50) => {
                let narrower = self.narrow_type();
                self.exprs.cast(narrower, shifted)
            }
            0 => self.exprs.with_int(
                BinaryOp::And,
                shifted,
                self.dice.pick(&[1, 15, 255, 4095, 65535]),
            ),
            1 => {
                let other = edges::shift_count(&mut self.dice, width);
                self.exprs.with_int(BinaryOp::Shr, shifted, self.dice.pick(&[count, other]))
            }
            _ => {
                let rest = self.exprs.with_int(BinaryOp::Shr, value, (width - count) % width);
                self.exprs.binary(BinaryOp::Or, shifted, rest)
            }
        }
    }

    fn absolute(&mut self, depth: u32) -> ExprId {
        let is_long = self.sometimes(Feature::Long, 40);
        let (ty, function) =
            if is_long { (IntType::Long, Library::Labs) } else { (IntType::Int, Library::Abs) };
        let argument = self.integer(ty, depth);
        self.exprs.library(ty, function, &[argument])
    }

    fn builtin(&mut self, depth: u32) -> ExprId {
        let argument = self.integer(IntType::UInt, depth);
        match self.dice.below(3) {
            0 => self.exprs.library(IntType::Int, Library::Popcount, &[argument]),
            1 => self.exprs.library(IntType::UInt, Library::SwapBytes, &[argument]),
            _ => {
                let nonzero = self.exprs.with_int(BinaryOp::Or, argument, 1);
                self.exprs.library(IntType::Int, Library::LeadingZeros, &[nonzero])
            }
        }
    }

    /// A character of a string literal, or the length of it or of its tail.
    fn text(&mut self) -> ExprId {
        let text = self.dice.pick(TEXTS);
        let ty = self.chapter.types.array(IntType::UChar.into(), text.len() as u32 + 1);
        let name = Name::new_static(text);
        let literal = self.static_variable(name, ty, Style::Literal);
        let literal = self.var(literal);
        let index = self.index(self.elements_of(literal).1);
        let character = self.element(literal, index);
        let needs = [Feature::Library, Feature::Pointers, Feature::Long, Feature::Unsigned];
        if !self.has_all(&needs) || self.dice.chance(40) {
            return character;
        }
        let pointer = self.chapter.types.pointer(IntType::UChar.into(), 1);
        let start =
            if self.dice.chance(60) { Kind::Decay(literal) } else { Kind::AddressOf(character) };
        let start = self.exprs.add(pointer, start);
        self.exprs.library(IntType::ULong, Library::Strlen, &[start])
    }

    /// `({ T t = ...; t op ...; })`, as macros have it.
    fn statement_expression(&mut self, ty: IntType, depth: u32) -> ExprId {
        let value = self.repeatable(|this| this.binary(ty, depth));
        let variable = self.local("t", self.type_of(value), Some(value));
        if self.dice.chance(50) {
            self.chapter.variables[variable].style = Style::Inferred;
        }
        let (op, left) = (self.mix.operators.roll(&mut self.dice), self.var(variable));
        let right = self.right_operand(op, self.type_of(left), ty, 0);
        let result = self.exprs.binary(op, left, right);
        self.lines += 3;
        self.exprs.add(self.type_of(result), Kind::Let(variable, result))
    }
}
