//! Functions, callees first, and the chapter's part of `main`, which calls them.

use phasefuzz_front::syntax::Name;
use phasefuzz_front::typed::{BinaryOp, CompareOp};
use phasefuzz_front::types::Scalar;
use smallvec::SmallVec;

use super::call::{Callee, DEEPEST_RECURSION, Signature};
use super::place::{Goal, Use};
use super::scope::{Depth, Exits, Frame};
use super::{Builder, next_name};
use crate::Feature;
use crate::model::*;
use crate::used::FEW_ARGUMENTS;

/// What a function is for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// A few statements that compute a result or write some memory: something to inline.
    Helper,
    /// Calls itself, or a twin that calls it back.
    Recursive,
    /// So many lines of any statements.
    Worker(u32),
}

impl Role {
    /// About how many lines such a function has, with the calls to it in `main`.
    fn lines(self) -> u32 {
        match self {
            Self::Helper => 8,
            Self::Recursive => 16,
            Self::Worker(lines) => lines + lines / 8 + 14,
        }
    }
}

impl Builder<'_, '_> {
    /// Defines the functions and the driver that bring the chapter to about `lines` lines.
    pub(super) fn define_code(&mut self, lines: u32) {
        // The final look at the globals takes about a line for each.
        let mut room = lines.saturating_sub(self.lines + self.scope.len() as u32 / 2 + 8);
        // The plan is drawn first, so that no change within a function moves the others.
        let plan = if self.has(Feature::Functions) { self.plan(&mut room) } else { Vec::new() };
        for role in plan {
            if self.dice.is_spent() {
                break;
            }
            self.define(role);
        }
        self.define_driver(room * 4 / 5);
    }

    fn plan(&mut self, room: &mut u32) -> Vec<Role> {
        let mut plan = Vec::new();
        let mut for_helpers = *room * self.dice.between(10, 35) / 100;
        loop {
            let role =
                if self.sometimes(Feature::Recursion, 20) { Role::Recursive } else { Role::Helper };
            let Some(left) = for_helpers.checked_sub(role.lines()) else { break };
            plan.push(role);
            (for_helpers, *room) = (left, *room - role.lines());
        }
        while *room >= Role::Worker(4).lines() {
            let all_that_fits = (*room - Role::Worker(0).lines()) * 8 / 9;
            let wanted = self.dice.pick(&[10, 16, 24, 36, 60, 120]);
            let role =
                Role::Worker(if wanted + 16 > all_that_fits { all_that_fits } else { wanted });
            plan.push(role);
            *room = room.saturating_sub(role.lines());
        }
        plan
    }

    /// A function without parameters or a body yet.
    pub(super) fn reserve_function(
        &mut self,
        name: Name,
        result: Type,
        named: usize,
    ) -> FunctionId {
        self.chapter.functions.push(Function {
            name,
            result,
            parameters: Vec::new(),
            named,
            is_static: false,
            is_noinline: false,
            needs_prototype: false,
            body: Body::default(),
        })
    }

    fn take_body(&mut self) -> Body {
        Body { statements: std::mem::take(&mut self.frame.block), frame_size: self.frame.size }
    }

    /// Gives a function the body that the frame holds.
    pub(super) fn complete_function(&mut self, id: FunctionId, parameters: Vec<VarId>) {
        let body = self.take_body();
        let function = &mut self.chapter.functions[id];
        (function.parameters, function.body) = (parameters, body);
        self.chapter.definitions.push(id);
    }

    fn define(&mut self, role: Role) {
        self.dice.begin_header();
        self.frame = Frame::default();
        let (signature, tail) = self.signature(role);
        let is_variadic = signature.named < signature.parameters.len();
        let has_twin = match role {
            Role::Helper => !is_variadic && self.sometimes(Feature::FunctionPointers, 25),
            Role::Recursive => self.dice.chance(30),
            Role::Worker(_) => false,
        };
        let function = self.reserve(&signature, role);
        let twin = has_twin.then(|| self.reserve(&signature, role));
        let mut cost = self.define_body(function, &signature, role, twin.unwrap_or(function), tail);
        if let Some(twin) = twin {
            self.chapter.functions[twin].needs_prototype = role == Role::Recursive;
            cost = cost.max(self.define_body(twin, &signature, role, function, tail));
        }
        self.callees.push(Callee {
            function,
            twin: twin.filter(|_| role == Role::Helper),
            cost: if role == Role::Recursive { cost * (DEEPEST_RECURSION + 1) } else { cost },
            signature,
            is_large: matches!(role, Role::Worker(_)),
            is_called: false,
            subject: self.frame.subject,
        });
        if let (Some(twin), Role::Helper) = (twin, role)
            && self.sometimes(Feature::Globals, 60)
        {
            self.declare_function_table(function, twin);
        }
    }

    fn reserve(&mut self, signature: &Signature, role: Role) -> FunctionId {
        let name = next_name("f", &mut self.names.functions);
        let id = self.reserve_function(name, signature.result, signature.named);
        let is_static = self.sometimes(Feature::Static, if role == Role::Helper { 65 } else { 30 });
        let is_noinline = self.sometimes(Feature::Gnu, 20);
        let function = &mut self.chapter.functions[id];
        (function.is_static, function.is_noinline) = (is_static, is_noinline);
        id
    }

    /// A signature, and the callee whose result the function returns, if it ends in a tail call.
    fn signature(&mut self, role: Role) -> (Signature, Option<usize>) {
        let is_worker = matches!(role, Role::Worker(_));
        let is_pure = self.dice.chance(if is_worker { 15 } else { 60 });
        let has_many = role != Role::Recursive && self.sometimes(Feature::ManyArguments, 15);
        let count = match has_many {
            true => self.dice.between(8, 12),
            false => self
                .dice
                .between(1 + u32::from(role != Role::Helper), if is_worker { 5 } else { 3 }),
        };
        // Arguments of one type are those that a wrong permutation confuses.
        let common = self.number_type();
        let mut parameters: SmallVec<[Type; 8]> = (0..count)
            .map(|_| if self.dice.chance(35) { common } else { self.parameter_type() })
            .collect();
        let mut named = parameters.len();
        if role == Role::Recursive {
            parameters.insert(0, Type::INT);
            named += 1;
        } else if named > 1 && self.has(Feature::Casts) && self.sometimes(Feature::Varargs, 8) {
            named = 1;
            parameters.iter_mut().for_each(|ty| *ty = self.as_variable_argument(*ty));
        }
        debug_assert!(has_many || parameters.len() <= FEW_ARGUMENTS);
        let has_own_sum = is_worker && (is_pure || !self.has(Feature::Globals));
        self.frame.is_pure = is_pure;
        let tail = (role != Role::Recursive && !has_own_sum && self.dice.chance(25))
            .then(|| self.pick_callee(|_| true))
            .flatten();
        let result = match tail {
            Some(callee) => self.callees[callee].signature.result,
            None if has_own_sum => self.chapter.variables[CHECKSUM].ty,
            None if role == Role::Recursive => common,
            None if !is_pure && self.dice.chance(45) => Type::Void,
            None => self.passable_record(20).unwrap_or_else(|| self.number_type()),
        };
        (
            Signature { result, parameters, named, is_pure, is_recursive: role == Role::Recursive },
            tail,
        )
    }

    fn passable_record(&mut self, percent: u32) -> Option<Type> {
        self.sometimes(Feature::StructValues, percent).then(|| self.record_type()).flatten()
    }

    fn parameter_type(&mut self) -> Type {
        let derived = match self.dice.below(10) {
            0..3 if self.has(Feature::Pointers) => {
                let to_existing = self.pointer_type(0);
                to_existing
                    .filter(|&ty| {
                        matches!(
                            self.chapter.types.elements(ty),
                            Some((Type::Number(_) | Type::Record(_), _))
                        )
                    })
                    .or_else(|| {
                        let pointee = self.record_type().unwrap_or(Type::INT);
                        Some(self.chapter.types.pointer(pointee, 1))
                    })
            }
            3 | 4 => self.passable_record(80),
            5 => self.routine_type(),
            _ => None,
        };
        derived.unwrap_or_else(|| self.number_type())
    }

    /// The type in which a value of `ty` passes through a `...`.
    fn as_variable_argument(&self, ty: Type) -> Type {
        match ty {
            Type::Number(Scalar::Float) => Type::Number(Scalar::Double),
            Type::Pointer(..) | Type::Routine(_) => Type::INT,
            _ => ty.promoted(),
        }
    }

    /// Defines `function`, and returns its cost. A recursive one calls `partner`.
    fn define_body(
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
    fn fill_sections(&mut self, lines: u32) {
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

    fn define_driver(&mut self, lines: u32) {
        self.dice.begin_header();
        self.frame =
            Frame { sink: Some(CHECKSUM), charged: self.exprs.count(), ..Frame::default() };
        if !self.has(Feature::Globals) {
            self.declare_inputs();
        }
        let first_local = self.scope.len();
        for _ in 0..2 + lines.min(120) / 20 {
            let ty = self.mix.number_type(&mut self.dice);
            let value = self.hidden_value(ty);
            self.declare(Type::Number(ty), value);
        }
        if lines > 2 || self.callees.is_empty() {
            self.fill_sections(lines.max(2));
        }
        for index in (0..self.callees.len()).rev() {
            let Callee { is_large, is_called, cost, .. } = self.callees[index];
            let calls = if is_large { 2 + u32::from(cost < 1000) } else { u32::from(!is_called) };
            self.scoped(|this| (0..calls).for_each(|_| this.launch(index, first_local)));
        }
        self.observe_slots_from(0);
        self.chapter.driver = self.take_body();
    }

    /// A value of `ty` on an edge, which comes from an input and so is unknown to the optimiser.
    fn hidden_value(&mut self, ty: Scalar) -> ExprId {
        let variables = &self.chapter.variables;
        let fits = |&&input: &&VarId| variables[input].ty.is_floating() == ty.is_floating();
        let input = self.dice.pick_from(self.inputs.iter().filter(fits).copied());
        let input = self.var(input.unwrap_or(self.inputs[0]));
        if ty.is_floating() {
            let offset = self.constant(ty);
            return self.exprs.binary(BinaryOp::Add, input, offset);
        }
        let target = self.edge(ty);
        self.landing_on(input, target)
    }

    /// Calls the callee at `index` from `main`, with arguments on edges.
    fn launch(&mut self, index: usize, first_local: usize) {
        self.provide_arguments(index);
        let call = self.call_with(index, |this, ty| {
            let slot = first_local + this.dice.below(2) as usize;
            let base = this.find_within(slot, Goal::Integer, Use::Read).map(|place| place.expr);
            match base.or_else(|| this.read(Goal::Integer)) {
                Some(base) if !ty.is_floating() && this.dice.chance(85) => {
                    let target = this.edge(ty);
                    this.landing_on(base, target)
                }
                _ => this.number_of(Type::Number(ty), 0),
            }
        });
        let call = call.expect("the arguments were provided for");
        self.push_call(call, self.callees[index].signature.is_pure);
    }
}
