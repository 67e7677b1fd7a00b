//! Values of any type, and the rules that keep their evaluation order from mattering.
//!
//! A full expression has at most one effect besides its outermost assignment. If that effect
//! writes a variable, nothing else in the expression mentions it. If it is a call that may write
//! anything, the rest reads only variables that no call can reach.

use phasefuzz_front::syntax::RecordKind;
use phasefuzz_front::typed::BinaryOp;
use phasefuzz_front::types::Scalar;
use smallvec::SmallVec;

use super::Builder;
use super::place::{Goal, Use, sparse_indices};
use super::scope::Depth;
use crate::Feature;
use crate::model::*;

/// What the full expression being built may do.
#[derive(Clone, Copy, Default)]
pub(super) struct Sequencing {
    /// An integer expression with an effect, waiting to become an operand.
    pub effect: Option<ExprId>,
    /// Whether the expression has such an effect, placed or not.
    pub has_effect: bool,
    /// The position in the scope of the variable that the effect writes.
    pub reserved: Option<usize>,
    pub private_only: bool,
    /// Whether places have constant indices and follow no pointers.
    pub fixed_paths: bool,
}

impl Builder<'_, '_> {
    /// Builds a full expression, which now and then has an effect among its operands.
    pub(super) fn full_expression<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> T {
        self.sequencing = match self.dice.below(100) {
            0..8 => self.local_effect(),
            8..20 => self.call_effect(),
            20..26 => self.input_effect(),
            _ => None,
        }
        .unwrap_or_default();
        let result = build(self);
        self.sequencing = Sequencing::default();
        result
    }

    /// `v++`, `v += ...` or `v = ...`
    fn local_effect(&mut self) -> Option<Sequencing> {
        let variables = &self.chapter.variables;
        let slot = self.dice.pick_from((0..self.scope.len()).filter(|&index| {
            let slot = &self.scope[index];
            slot.is_private() && slot.is_writable && variables[slot.variable].ty.integer().is_some()
        }))?;
        let target = self.find_within(slot, Goal::Integer, Use::Write)?.expr;
        let effect = if self.dice.chance(25) {
            self.update(target)
        } else if self.sometimes(Feature::Increment, 65) {
            let step = self.dice.pick(&[1, -1]);
            self.step(target, step)
        } else {
            let value = self.number_of(self.type_of(target), 1);
            self.exprs.assign(target, value)
        };
        Some(Sequencing { reserved: Some(slot), ..Sequencing::with(effect) })
    }

    fn call_effect(&mut self) -> Option<Sequencing> {
        let callee = self.pick_callee(|callee| {
            !callee.signature.is_pure && callee.signature.result.integer().is_some()
        })?;
        Some(Sequencing { private_only: true, ..Sequencing::with(self.call(callee)?) })
    }

    /// The read of a volatile input.
    fn input_effect(&mut self) -> Option<Sequencing> {
        let variables = &self.chapter.variables;
        let inputs = self.inputs.iter().filter(|&&input| variables[input].ty.integer().is_some());
        let input = self.dice.pick_from(inputs.copied()).filter(|_| !self.frame.is_pure)?;
        Some(Sequencing::with(self.var(input)))
    }

    /// Builds an expression that may be written out twice.
    pub(super) fn repeatable<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> T {
        let effect = self.sequencing.effect.take();
        let result = build(self);
        self.sequencing.effect = effect;
        result
    }

    /// Builds places that name the same object whenever they are evaluated.
    pub(super) fn with_fixed_paths<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.sequencing.fixed_paths, true);
        let result = build(self);
        self.sequencing.fixed_paths = outer;
        result
    }

    /// How many operators deep the next expression is.
    pub(super) fn depth(&mut self) -> u32 {
        self.dice.between(1, self.mix.expression_depth)
    }

    /// An expression of any arithmetic type.
    pub(super) fn number(&mut self, depth: u32) -> ExprId {
        match self.mix.number_type(&mut self.dice) {
            Scalar::Int(ty) => self.integer(ty, depth),
            floating => self.floating(floating, depth),
        }
    }

    /// An expression to assign to the arithmetic type `ty`. It is often of another type.
    pub(super) fn number_of(&mut self, ty: Type, depth: u32) -> ExprId {
        match ty {
            Type::Number(Scalar::Int(ty)) if self.dice.chance(60) => self.integer(ty, depth),
            Type::Number(floating) if floating.is_floating() && self.dice.chance(85) => {
                self.floating(floating, depth)
            }
            _ => {
                let other = self.mix.integers.roll(&mut self.dice);
                self.integer(other, depth)
            }
        }
    }

    /// `value`, ready to be assigned to a whole variable of type `ty`.
    pub(super) fn assignable(&mut self, value: ExprId, ty: Type) -> ExprId {
        if self.type_of(value).is_floating() && !ty.is_floating() {
            let spelled = self.sometimes(Feature::Casts, 50);
            return self.exprs.add(ty, Kind::Cast { operand: value, spelled });
        }
        value
    }

    /// A value of `ty` for a variable of the given depth, if the scope has what that takes.
    pub(super) fn value_of(&mut self, ty: Type, holder: Depth) -> Option<ExprId> {
        match ty {
            Type::Number(_) => {
                let depth = self.depth() - 1;
                Some(self.number_of(ty, depth))
            }
            Type::Record(_) => self.record_value(ty),
            Type::Pointer(element, span) => {
                let first = self.pointer_value(element, span, holder)?;
                // Between two null pointers, `?:` would give an `int`.
                let is_null = matches!(self.exprs[first].kind, Kind::Null);
                if is_null
                    || self.sequencing.fixed_paths
                    || !self.sometimes(Feature::Conditional, 20)
                {
                    return Some(first);
                }
                let second = self.pointer_value(element, span, holder)?;
                let condition = self.condition(0);
                Some(self.exprs.add(ty, Kind::Conditional(condition, first, second)))
            }
            Type::Routine(function) => Some(self.routine_value(function)),
            Type::Void | Type::Array(..) => None,
        }
    }

    fn record_value(&mut self, ty: Type) -> Option<ExprId> {
        if self.dice.chance(30)
            && let Some(call) = self.pure_call(|result| result == ty)
        {
            return Some(call);
        }
        if self.sometimes(Feature::C99, 20) {
            return self.repeatable(|this| this.initializer(ty, false));
        }
        self.read(Goal::Exactly(ty))
    }

    fn pointer_value(&mut self, element: TypeId, span: u32, holder: Depth) -> Option<ExprId> {
        let ty = Type::Pointer(element, span);
        if span == 0 && self.dice.chance(40) {
            return Some(self.exprs.add(ty, Kind::Null));
        }
        if !self.sequencing.fixed_paths
            && self.dice.chance(30)
            && let Some(other) = self.find(Goal::PointerTo(element, span), Use::Read)
            && self.scope[other.slot].depth <= holder
        {
            return Some(other.expr);
        }
        if span <= 1 {
            let goal = Goal::Exactly(self.chapter.types.get(element));
            let place = self.find(goal, Use::Address(holder))?;
            return Some(self.exprs.add(ty, Kind::AddressOf(place.expr)));
        }
        let array = self.find(Goal::ArrayOf(element, span), Use::Address(holder))?.expr;
        let start = self.exprs.add(ty, Kind::Decay(array));
        Some(match self.dice.below(self.elements_of(array).1 - span + 1) {
            0 => start,
            offset => self.exprs.with_int(BinaryOp::Add, start, offset),
        })
    }

    /// The first value of an object, or of a part of one.
    pub(super) fn initializer(&mut self, ty: Type, is_constant: bool) -> Option<ExprId> {
        let mut parts: SmallVec<[Type; 8]> = SmallVec::new();
        match ty {
            Type::Number(_) if !is_constant && self.dice.chance(70) => {
                return Some(self.number_of(ty, 0));
            }
            Type::Number(scalar) => return Some(self.constant(scalar)),
            Type::Routine(function) => return Some(self.function_or_twin(function)),
            Type::Pointer(..) => return self.with_fixed_paths(|this| this.value_of(ty, 0)),
            Type::Void => return None,
            Type::Record(record) => {
                let record = &self.chapter.types.records[record];
                let count = if record.kind == RecordKind::Union { 1 } else { record.fields.len() };
                parts.extend(record.fields[..count].iter().map(|field| field.ty));
            }
            Type::Array(element, length) => {
                let element = self.chapter.types.get(element);
                let is_short = matches!(element, Type::Number(_)) && self.dice.chance(10);
                let count = if is_short || sparse_indices(length).is_some() { 1 } else { length };
                parts.resize(count as usize, element);
            }
        }
        let items = parts.into_iter().map(|part| self.initializer(part, is_constant));
        let items: SmallVec<[ExprId; 8]> = items.collect::<Option<_>>()?;
        let (items, designated) = (self.exprs.add_list(&items), self.sometimes(Feature::C99, 10));
        Some(self.exprs.add(ty, Kind::Aggregate { items, designated }))
    }
}

impl Sequencing {
    fn with(effect: ExprId) -> Self {
        Self { effect: Some(effect), has_effect: true, ..Self::default() }
    }
}
