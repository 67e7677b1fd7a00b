//! Plans the functions of a chapter, callees first, and draws their signatures.

use phasefuzz_front::syntax::Name;
use phasefuzz_front::types::Scalar;
use smallvec::SmallVec;

use super::call::{Callee, DEEPEST_RECURSION, Signature};
use super::scope::Frame;
use super::{Builder, next_name};
use crate::Feature;
use crate::model::*;
use crate::used::FEW_ARGUMENTS;

/// What a function is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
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

    pub(super) fn take_body(&mut self) -> Body {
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
            0..3 if self.has(Feature::Pointers) => Some(self.pointer_parameter_type()),
            3 | 4 => self.passable_record(80),
            5 => self.routine_type(),
            _ => None,
        };
        derived.unwrap_or_else(|| self.number_type())
    }

    /// A pointer to numbers or records, which any caller can declare. Often a global has the type.
    fn pointer_parameter_type(&mut self) -> Type {
        if let Some(ty) = self.pointer_type(0)
            && let Some((Type::Number(_) | Type::Record(_), _)) = self.chapter.types.elements(ty)
        {
            return ty;
        }
        let pointee = self.record_type().unwrap_or(Type::INT);
        self.chapter.types.pointer(pointee, 1)
    }

    /// The type in which a value of `ty` passes through a `...`.
    fn as_variable_argument(&self, ty: Type) -> Type {
        match ty {
            Type::Number(Scalar::Float) => Type::Number(Scalar::Double),
            Type::Pointer(..) | Type::Routine(_) => Type::INT,
            _ => ty.promoted(),
        }
    }
}
