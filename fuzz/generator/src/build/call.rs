//! Calls, direct and through pointers.

use phasefuzz_front::typed::BinaryOp;
use phasefuzz_front::types::Scalar;
use smallvec::SmallVec;

use super::Builder;
use super::place::{Goal, Use};
use super::scope::Depth;
use crate::Feature;
use crate::model::*;

/// The most expressions that one call site may come to evaluate, in one run of its function.
const CALL_BUDGET: u32 = 700;

/// A function makes no more calls once it costs this much.
const FUNCTION_BUDGET: u32 = 2000;

/// The deepest that a function recurses.
pub(super) const DEEPEST_RECURSION: u32 = 3;

/// What a caller must know of a function.
#[derive(Clone)]
pub(super) struct Signature {
    pub result: Type,
    pub parameters: SmallVec<[Type; 8]>,
    /// How many parameters come before the `...`, or all of them.
    pub named: usize,
    pub is_pure: bool,
    /// Whether the first parameter is the depth of recursion that is left.
    pub is_recursive: bool,
}

/// A function that is complete, and so can be called.
pub(super) struct Callee {
    pub function: FunctionId,
    /// Another function with the same signature, for a pointer to choose between.
    pub twin: Option<FunctionId>,
    pub signature: Signature,
    pub cost: u32,
    /// Whether it has so many statements that `main` should call it, with several inputs.
    pub is_large: bool,
    pub is_called: bool,
    /// A global number that it is sure to read or, unless it is pure, to write.
    pub subject: Option<ExprId>,
}

impl Builder<'_, '_> {
    /// The position among the callees of one that suits and is affordable; one not yet called, if any.
    pub(super) fn pick_callee(&mut self, suits: impl Fn(&Callee) -> bool) -> Option<usize> {
        let frame = &self.frame;
        let usable = self.callees.iter().enumerate().filter(|(_, callee)| {
            let cost = callee.cost * frame.repeats;
            let is_affordable = cost <= CALL_BUDGET && frame.cost + cost <= FUNCTION_BUDGET;
            is_affordable && (callee.signature.is_pure || !frame.is_pure) && suits(callee)
        });
        let neglected = usable.clone().find(|(_, callee)| !callee.is_called && !callee.is_large);
        neglected.map(|(index, _)| index).or(self.dice.pick_from(usable.map(|(index, _)| index)))
    }

    /// A call that can stand anywhere in an expression, with a result type that `suits`.
    pub(super) fn pure_call(&mut self, suits: impl Fn(Type) -> bool) -> Option<ExprId> {
        if self.sequencing.private_only {
            return None;
        }
        let callee = self.pick_callee(|callee| {
            let signature = &callee.signature;
            signature.is_pure && signature.parameters.len() <= 4 && suits(signature.result)
        })?;
        self.call(callee)
    }

    /// A call of the callee at `index`, if the scope has what its arguments take.
    pub(super) fn call(&mut self, index: usize) -> Option<ExprId> {
        self.call_with(index, |this, ty| {
            let depth = u32::from(this.dice.chance(25));
            if this.dice.chance(15) {
                this.constant(ty)
            } else {
                this.number_of(Type::Number(ty), depth)
            }
        })
    }

    /// The same, with `number` to make the arithmetic arguments.
    pub(super) fn call_with(
        &mut self,
        index: usize,
        mut number: impl FnMut(&mut Self, Scalar) -> ExprId,
    ) -> Option<ExprId> {
        let Callee { function, cost, ref signature, .. } = self.callees[index];
        let signature = signature.clone();
        // Charged first, so that calls within arguments run out of budget.
        self.frame.cost += cost * self.frame.repeats;
        let mut args: SmallVec<[ExprId; 8]> = SmallVec::new();
        for (position, &ty) in signature.parameters.iter().enumerate() {
            let arg = match ty {
                _ if position == 0 && signature.is_recursive => self.recursion_depth(),
                Type::Number(scalar) => number(self, scalar),
                _ => self.value_of(ty, Depth::MAX)?,
            };
            let needs_cast = position >= signature.named && self.type_of(arg) != ty;
            args.push(if needs_cast { self.exprs.cast(ty, arg) } else { arg });
        }
        self.callees[index].is_called = true;
        let target = self.call_target(function);
        let args = self.exprs.add_list(&args);
        Some(self.exprs.add(signature.result, Kind::Call(target, args)))
    }

    fn recursion_depth(&mut self) -> ExprId {
        if self.sometimes(Feature::Bitwise, 30) {
            let value = self.integer_operand();
            return self.exprs.with_int(BinaryOp::And, value, DEEPEST_RECURSION);
        }
        self.exprs.int(self.dice.between(2, DEEPEST_RECURSION))
    }

    fn twin_of(&self, function: FunctionId) -> Option<FunctionId> {
        self.callees.iter().find(|callee| callee.function == function)?.twin
    }

    fn call_target(&mut self, function: FunctionId) -> ExprId {
        if self.twin_of(function).is_none() {
            return self.exprs.add(Type::Routine(function), Kind::Function(function));
        }
        let pointer = self.read(Goal::Exactly(Type::Routine(function)));
        pointer.unwrap_or_else(|| self.routine_value(function))
    }

    pub(super) fn function_or_twin(&mut self, function: FunctionId) -> ExprId {
        let chosen = self.twin_of(function).filter(|_| self.dice.chance(50)).unwrap_or(function);
        self.exprs.add(Type::Routine(function), Kind::Function(chosen))
    }

    /// A pointer to `function` or its twin.
    pub(super) fn routine_value(&mut self, function: FunctionId) -> ExprId {
        let ty = Type::Routine(function);
        match self.twin_of(function) {
            Some(twin) if self.sometimes(Feature::Conditional, 50) => {
                let condition = self.integer_operand();
                let [first, second] =
                    [function, twin].map(|each| self.exprs.add(ty, Kind::Function(each)));
                let condition = self.exprs.steered(condition, self.dice.chance(50));
                self.exprs.add(ty, Kind::Conditional(condition, first, second))
            }
            _ => self.function_or_twin(function),
        }
    }

    /// The type of a pointer to some function that has a twin.
    pub(super) fn routine_type(&mut self) -> Option<Type> {
        let twinned = self.callees.iter().filter(|callee| callee.twin.is_some());
        self.dice.pick_from(twinned.map(|callee| Type::Routine(callee.function)))
    }

    /// Declares what a value of `ty` takes and the scope lacks: a record, or something to point to.
    pub(super) fn provide(&mut self, ty: Type) {
        let (object, goal, usage) = match ty {
            Type::Record(_) => (ty, Goal::Exactly(ty), Use::Read),
            Type::Pointer(element, 0 | 1) => {
                let pointee = self.chapter.types.get(element);
                (pointee, Goal::Exactly(pointee), Use::Address(Depth::MAX))
            }
            Type::Pointer(element, span) => {
                (Type::Array(element, span), Goal::ArrayOf(element, span), Use::Address(Depth::MAX))
            }
            _ => return,
        };
        let is_present = self.with_fixed_paths(|this| this.find(goal, usage)).is_some();
        // A fresh local now and then, so that the addresses of locals reach callees too.
        if (!is_present || self.dice.chance(20))
            && let Some(initializer) = self.initializer(object, !self.has(Feature::C99))
        {
            self.declare(object, initializer).is_addressable = usage != Use::Read;
        }
    }

    /// Declares what the arguments of the callee at `index` take.
    pub(super) fn provide_arguments(&mut self, index: usize) {
        for ty in self.callees[index].signature.parameters.clone() {
            self.provide(ty);
        }
    }

    /// Pushes `call` as a statement that keeps its result for the checksum.
    pub(super) fn push_call(&mut self, call: ExprId, is_pure: bool) {
        match self.type_of(call) {
            Type::Void => self.push(Stmt::Expr(call)),
            Type::Number(_) if is_pure && self.frame.sink.is_some() => self.observe(&[call]),
            result => self.declare(result, call).is_unobserved = true,
        }
    }
}
