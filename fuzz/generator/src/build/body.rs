//! The body of a function, for each role.

use phasefuzz_front::syntax::Name;
use phasefuzz_front::typed::{BinaryOp, CompareOp};

use super::Builder;
use super::call::{DEEPEST_RECURSION, Signature};
use super::function::Role;
use super::place::{Goal, Use};
use super::scope::{Depth, Exits, Frame};
use crate::Feature;
use crate::model::*;

impl Builder<'_, '_> {
    /// Defines `function`, and returns its cost. A recursive one calls `partner`.
    pub(super) fn define_body(
        &mut self,
        function: FunctionId,
        signature: &Signature,
        role: Role,
        partner: FunctionId,
        tail: Option<usize>,
    ) -> u32 {
        let globals = self.scope.len();
        let Signature { result, is_pure, .. } = *signature;
        self.frame = Frame { result, is_pure, charged: self.exprs.count(), ..Frame::default() };
        let parameters: Vec<VarId> =
            signature.parameters.iter().map(|&ty| self.parameter(ty)).collect();
        self.lines += 4 + 2 * (parameters.len() - signature.named) as u32;
        match role {
            Role::Helper => self.helper_body(),
            Role::Recursive => self.recursive_body(signature, globals, partner),
            Role::Worker(lines) => self.worker_body(lines, globals),
        }
        if role != Role::Recursive {
            self.finish_body(globals, tail);
        }
        self.scope.truncate(globals);
        self.complete_function(function, parameters);
        self.frame.cost + 5
    }

    fn parameter(&mut self, ty: Type) -> VarId {
        let variable = self.local("x", ty, None);
        let is_addressable = self.sometimes(Feature::Pointers, self.mix.addressable_percent / 2);
        let is_used = self.dice.chance(90);
        let slot = self.expose(variable);
        (slot.is_addressable, slot.is_unobserved) = (is_addressable, is_used);
        variable
    }

    fn helper_body(&mut self) {
        self.frame.exits.can_return = true;
        self.dice.begin_section();
        self.frame.subject = self
            .dice
            .chance(70)
            .then(|| self.possible_pointee().or_else(|| self.global_number()))
            .flatten();
        if let (Some(subject), false) = (self.frame.subject, self.frame.is_pure)
            && self.dice.chance(30)
        {
            // A setter reads only its arguments, so calling it twice is as good as once.
            self.sequencing.private_only = true;
            self.store_to(subject);
            self.sequencing.private_only = false;
            return;
        }
        if !self.frame.is_pure {
            let pointee = self.dice.chance(45).then(|| self.pointee_of_parameter()).flatten();
            for target in [self.frame.subject, pointee].into_iter().flatten() {
                if self.dice.chance(50) { self.push_update(target) } else { self.store_to(target) }
            }
        }
        let lines = self.dice.pick(&[0, 0, 1, 2, 4]);
        self.fill(lines);
    }

    /// A number in some global that can be written.
    fn global_number(&mut self) -> Option<ExprId> {
        let is_fit = |&index: &usize| self.scope[index].depth == 0 && self.scope[index].is_writable;
        let slot = self.dice.pick_from((0..self.scope.len()).filter(is_fit))?;
        self.scope[slot].is_unobserved = true;
        Some(self.with_fixed_paths(|this| this.find_within(slot, Goal::Number, Use::Read))?.expr)
    }

    /// The position in the scope of some parameter that points to data.
    fn pointer_parameter(&mut self) -> Option<usize> {
        let is_fit = |&index: &usize| {
            let slot = &self.scope[index];
            slot.depth > 0 && matches!(self.chapter.variables[slot.variable].ty, Type::Pointer(..))
        };
        self.dice.pick_from((0..self.scope.len()).filter(is_fit))
    }

    /// A number that some parameter points to.
    fn pointee_of_parameter(&mut self) -> Option<ExprId> {
        let slot = self.pointer_parameter()?;
        Some(self.find_within(slot, Goal::Number, Use::Write)?.expr)
    }

    /// A number in a global that some parameter may point to, and so an alias.
    fn possible_pointee(&mut self) -> Option<ExprId> {
        let slot = self.pointer_parameter()?;
        let pointer = self.var(self.scope[slot].variable);
        let goal = Goal::Exactly(self.elements_of(pointer).0);
        self.with_fixed_paths(|this| {
            let object = this.find(goal, Use::Address(0))?;
            this.number_within(object.expr)
        })
    }

    fn worker_body(&mut self, lines: u32, first_slot: usize) {
        self.frame.sink = Some(if self.frame.is_pure || !self.has(Feature::Globals) {
            let zero = self.exprs.int(0);
            let sum = self.declare_hidden(self.frame.result, Some(zero));
            self.chapter.variables[sum].name = Name::new_static("hash");
            sum
        } else {
            CHECKSUM
        });
        self.frame.exits = Exits { can_return: true, ..Exits::default() };
        // A quick way out, which needs no frame.
        if self.dice.chance(20) {
            self.jump();
        }
        for _ in 0..self.dice.between(2, 3) + lines / 20 {
            self.declare_local();
        }
        self.fill_sections(lines);
        self.observe_slots_from(first_slot);
    }

    /// Pushes about `lines` lines of statements, in sections that each take their own genes.
    pub(super) fn fill_sections(&mut self, lines: u32) {
        let count = lines.div_ceil(self.dice.pick(&[10, 14, 24])).max(1);
        for section in 0..count {
            if section > 0 && self.dice.is_spent() {
                break;
            }
            self.dice.begin_section();
            self.scoped(|this| this.fill(lines / count));
        }
    }

    fn finish_body(&mut self, first_slot: usize, tail: Option<usize>) {
        let tail_call = tail.and_then(|callee| {
            self.provide_arguments(callee);
            self.call(callee)
        });
        match (tail_call, self.frame.result) {
            (Some(call), Type::Void) => self.push(Stmt::Expr(call)),
            (Some(call), _) => self.push(Stmt::Return(Some(call))),
            (None, Type::Void) => {}
            (None, result @ Type::Number(_)) if self.frame.sink.is_none() => {
                let value = self.combined(first_slot, result);
                self.push(Stmt::Return(Some(value)));
            }
            (None, result) => {
                self.provide(result);
                let exit = self.return_statement().expect("the result was provided for");
                self.push(exit);
            }
        }
    }

    /// A `return` that fits the function, if the scope has a value for it.
    pub(super) fn return_statement(&mut self) -> Option<Stmt> {
        let value = match (self.frame.result, self.frame.sink) {
            (Type::Void, _) => None,
            (_, Some(own_sum)) if own_sum != CHECKSUM => Some(self.var(own_sum)),
            (result, _) => Some(self.value_of(result, 0)?),
        };
        Some(Stmt::Return(value))
    }

    /// A result of type `ty` that depends on each unobserved variable from `first_slot` on.
    fn combined(&mut self, first_slot: usize, ty: Type) -> ExprId {
        let mut result = self.number_of(ty, 1);
        if let Some(subject) = self.frame.subject {
            result = self.exprs.binary(BinaryOp::Add, result, subject);
        }
        for slot in first_slot..self.scope.len() {
            if self.scope[slot].is_unobserved
                && let Some(part) = self.find_within(slot, Goal::Number, Use::Read)
            {
                let is_integer =
                    !self.type_of(result).common(self.type_of(part.expr)).is_floating();
                let mixer = if is_integer && self.has(Feature::Bitwise) {
                    BinaryOp::Xor
                } else {
                    BinaryOp::Sub
                };
                result = self.exprs.binary(
                    self.dice.pick(&[BinaryOp::Add, BinaryOp::Sub, mixer]),
                    result,
                    part.expr,
                );
            }
        }
        self.assignable(result, ty)
    }

    fn recursive_body(&mut self, signature: &Signature, first_slot: usize, partner: FunctionId) {
        self.frame.sink = (!signature.is_pure && self.has(Feature::Globals)).then_some(CHECKSUM);
        let slot = &mut self.scope[first_slot];
        (slot.is_writable, slot.is_addressable, slot.is_unobserved) = (false, false, false);
        let (depth, zero) = (self.var(self.scope[first_slot].variable), self.exprs.int(0));
        let is_done = self.exprs.compare(CompareOp::Le, depth, zero);
        let base = self.combined(first_slot, signature.result);
        self.push(Stmt::If(is_done, vec![Stmt::Return(Some(base))], Block::new()));
        self.scope[first_slot].range = Some((1, DEEPEST_RECURSION.into()));
        self.dice.begin_section();
        let lines = self.dice.between(1, 4);
        self.scoped(|this| this.fill(lines));

        let mut args = vec![self.exprs.with_int(BinaryOp::Sub, depth, 1)];
        for (position, &ty) in signature.parameters.iter().enumerate().skip(1) {
            // The next parameter of the same type, so that the arguments go round.
            let others = (position + 1..signature.parameters.len()).chain(1..=position);
            let next = others.into_iter().find(|&other| signature.parameters[other] == ty);
            let next = self.var(self.scope[first_slot + next.unwrap_or(position)].variable);
            let fresh = self.dice.chance(45).then(|| self.value_of(ty, Depth::MAX)).flatten();
            args.push(fresh.unwrap_or(next));
        }
        let target = self.exprs.add(Type::Routine(partner), Kind::Function(partner));
        let args = self.exprs.add_list(&args);
        let mut result = self.exprs.add(signature.result, Kind::Call(target, args));
        let shape = self.dice.below(3);
        if shape == 0 {
            // An accumulator can make a loop of this. The call cannot change the other operand.
            self.sequencing.private_only = true;
            let operand = self.with_fixed_paths(|this| this.read(Goal::Exactly(signature.result)));
            self.sequencing.private_only = false;
            let op = self.dice.pick(&[BinaryOp::Add, BinaryOp::Add, BinaryOp::Mul]);
            result = self.exprs.binary(op, operand.unwrap_or(depth), result);
        } else if shape == 1 {
            self.declare(signature.result, result).is_unobserved = true;
            result = self.combined(first_slot, signature.result);
        }
        self.push(Stmt::Return(Some(result)));
    }
}
