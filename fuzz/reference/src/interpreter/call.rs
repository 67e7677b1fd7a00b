//! Calls, returns and variable arguments.

use std::ops::Range;

use phasefuzz_front::typed::{Call, Callee, FunctionId, Symbol};
use phasefuzz_front::types::{Scalar, Signature, TypeId};
use phasefuzz_libc as libc;

use super::{Definition, Interpreter};
use crate::Undefined;
use crate::code::{Position, Routine};
use crate::memory::{Access, Declaration, Storage};
use crate::outcome::{Halt, Limit};
use crate::sequence::{Effect, Level};
use crate::translate::translate;
use crate::value::{Kind, Pointer, Value};

/// As deep as the smallest frames go in a stack of 8 MiB.
const MAX_CALL_DEPTH: usize = 1 << 19;
/// The most slots and pending operands of all calls together.
const MAX_VALUES: usize = 1 << 23;
/// Setting up this many slots is one step.
const SLOTS_PER_STEP: u32 = 8;

/// What a return goes back to.
pub(super) struct Frame {
    resume: Position,
    base: usize,
    values: usize,
    groups: usize,
    /// Whether the caller uses the result.
    used: bool,
    /// The object that stands for the call's variable arguments.
    variadics: Option<Pointer>,
}

impl<'p> Interpreter<'p> {
    /// Begins a call whose operands are on the stack. One to the library is also finished.
    #[inline]
    pub(super) fn call(&mut self, call: &'p Call, result: TypeId, used: bool) -> Result<(), Halt> {
        let id = match call.callee {
            Callee::Direct(id) => id,
            Callee::Indirect(_) => {
                let callee = self.stack.remove(self.stack.len() - 1 - call.args.len());
                self.function_at(callee.target()?)?
            }
        };
        let routine = match self.definition(id)? {
            Definition::Routine(routine) => routine,
            Definition::Library(function) => {
                return self.call_library(function, call, result, used);
            }
        };
        let callee = self.signature(self.program.functions[id].ty);
        if call.ty != self.program.functions[id].ty {
            self.check_call(call, id, used)?;
        }
        let variadics = match callee.variadic {
            true => Some(self.gather_variadics(call, callee.params.len())),
            false => None,
        };
        self.enter(routine, callee.params.len(), variadics, used)
    }

    /// Runs a function of the program on behalf of the library, or of the run itself.
    pub(super) fn call_back(
        &mut self,
        id: FunctionId,
        arguments: &[(Value, TypeId)],
        result: TypeId,
    ) -> Result<Value, Halt> {
        let routine = match self.definition(id)? {
            Definition::Routine(routine) => routine,
            Definition::Library(function) => return self.run_library(function, arguments, 0..0),
        };
        let callee = self.signature(self.program.functions[id].ty);
        if callee.variadic
            || !self.travel_alike(callee.result, result)
            || !self.all_travel_alike(&callee.params, arguments.iter().map(|argument| argument.1))
        {
            return Err(Undefined::CallMismatch.into());
        }
        self.stack.extend(arguments.iter().map(|argument| argument.0));
        self.enter(routine, arguments.len(), None, result != TypeId::VOID)?;
        self.execute()?;
        Ok(self.pop())
    }

    /// Returns the value on the stack to the caller.
    #[inline]
    pub(super) fn leave(&mut self) -> Result<(), Halt> {
        let result = self.pop();
        let frame = self.frames.pop().expect("a call is in progress");
        self.unwind(frame.values, frame.groups);
        self.clear(self.base..self.slots.len());
        self.slots.truncate(self.base);
        if let Some(list) = frame.variadics {
            self.drop_variadics(self.variadics_from(list)?.start);
            self.memory.release(list);
        }
        self.sequencer.depth -= 1;
        (self.next, self.base) = (frame.resume, frame.base);
        if frame.used && result.kind == Kind::Unset {
            return Err(Undefined::MissingReturn.into());
        }
        self.stack.push(result);
        Ok(())
    }

    /// The function that `pointer` points to.
    pub(super) fn function_at(&self, pointer: Pointer) -> Result<FunctionId, Undefined> {
        match self.memory.object(pointer)?.declaration.storage {
            Storage::Function(id) if pointer.offset() == 0 => Ok(id),
            _ => Err(Undefined::CallMismatch),
        }
    }

    pub(super) fn va_start(&mut self) {
        let list = self.frames.last().and_then(|frame| frame.variadics);
        self.stack.push(Value::address(list.expect("only a variadic function has a `va_start`")));
    }

    /// Replaces the address of a `va_list` by the list's next argument.
    pub(super) fn va_arg(&mut self, ty: TypeId, level: Level) -> Result<(), Halt> {
        let (place, access) = (self.pop().target()?, Access::whole(Scalar::Pointer));
        let list = self.memory.load(place, access)?.target()?;
        let index = self.variadics_from(list)?.next().ok_or(Undefined::VariableArgument)?;
        self.memory.store(place, access, Value::address(list.moved(1)))?;
        self.touch(place, || access.bits(), Effect::Write(level))?;

        let (argument, passed) = self.variadics[index];
        let types = &self.program.types;
        let value = match (types.scalar(passed), types.scalar(ty)) {
            (None, None) if types.compatible(passed, ty) => {
                self.load_record(argument.pointer(), ty)?
            }
            (Some(from @ Scalar::Int(_)), Some(to @ Scalar::Int(_)))
                if from.size() == to.size() =>
            {
                argument.convert(from, to)?
            }
            (Some(from), Some(to)) if from == to => argument,
            _ => return Err(Undefined::VariableArgument.into()),
        };
        self.stack.push(value);
        Ok(())
    }

    /// The part of [`Self::variadics`] that a `va_list` has yet to give.
    pub(super) fn variadics_from(&self, list: Pointer) -> Result<Range<usize>, Undefined> {
        let object = self.memory.object(list)?;
        let Storage::Arguments(first) = object.declaration.storage else {
            return Err(Undefined::VariableArgument);
        };
        Ok(first as usize + list.offset()..first as usize + object.size)
    }

    /// Moves all but the `named` first arguments of a call from the stack to [`Self::variadics`].
    pub(super) fn gather_variadics(&mut self, call: &Call, named: usize) -> Range<usize> {
        let (start, unnamed) = (self.variadics.len(), &call.args[named..]);
        let values = self.stack.drain(self.stack.len() - unnamed.len()..);
        self.variadics.extend(values.zip(unnamed.iter().map(|argument| argument.ty)));
        start..self.variadics.len()
    }

    /// Keeps the first `count` of [`Self::variadics`].
    pub(super) fn drop_variadics(&mut self, count: usize) {
        for index in count..self.variadics.len() {
            self.dispose(self.variadics[index].0);
        }
        self.variadics.truncate(count);
    }

    #[inline(always)]
    fn definition(&mut self, id: FunctionId) -> Result<Definition, Halt> {
        match self.definitions.get(id) {
            Some(&Some(definition)) => Ok(definition),
            _ => self.define(id),
        }
    }

    #[cold]
    fn define(&mut self, id: FunctionId) -> Result<Definition, Halt> {
        let function = &self.program.functions[id];
        let definition = match &function.body {
            Some(body) => {
                Definition::Routine(translate(self.settings(), function, body, &mut self.code))
            }
            None => Definition::Library(
                libc::Function::named(&function.name).ok_or(Halt::Missing(Symbol::Function(id)))?,
            ),
        };
        self.definitions[id] = Some(definition);
        Ok(definition)
    }

    #[inline(always)]
    fn enter(
        &mut self,
        routine: Routine,
        named: usize,
        variadics: Option<Range<usize>>,
        used: bool,
    ) -> Result<(), Halt> {
        let values_in_use = self.slots.len() + self.stack.len() + self.variadics.len();
        if self.frames.len() >= MAX_CALL_DEPTH || values_in_use > MAX_VALUES {
            return Err(Limit::CallDepth.into());
        }
        self.spend((routine.slots / SLOTS_PER_STEP).into())?;
        let variadics = match variadics {
            Some(range) => {
                let storage = Storage::Arguments(range.start as u32);
                Some(self.create(
                    range.len() as u64,
                    Declaration { storage, ..Declaration::default() },
                )?)
            }
            None => None,
        };
        let (base, values) = (self.slots.len(), self.stack.len() - named);
        self.slots.extend(self.stack.drain(values..));
        self.slots.resize(base + routine.slots as usize, Value::UNSET);
        let groups = self.sequencer.open_groups();
        self.frames.push(Frame {
            resume: self.next,
            base: self.base,
            values,
            groups,
            used,
            variadics,
        });
        self.sequencer.depth += 1;
        (self.next, self.base) = (routine.entry, base);
        Ok(())
    }

    /// Checks a call through another type than that of the function's definition.
    fn check_call(&self, call: &Call, id: FunctionId, used: bool) -> Result<(), Undefined> {
        let defined = self.program.functions[id].ty;
        let (caller, callee) = (self.signature(call.ty), self.signature(defined));
        let named = call.args[..call.named].iter().map(|argument| argument.ty);
        let matches = caller.variadic == callee.variadic
            && self.all_travel_alike(&callee.params, named)
            && (self.travel_alike(caller.result, callee.result)
                || !(used || self.is_returned_in_memory(callee.result)))
            && (!self.options.strict || self.program.types.compatible(call.ty, defined));
        if matches { Ok(()) } else { Err(Undefined::CallMismatch) }
    }

    fn is_returned_in_memory(&self, ty: TypeId) -> bool {
        self.program.types.size(ty) > 16
    }

    fn all_travel_alike(
        &self,
        params: &[TypeId],
        arguments: impl ExactSizeIterator<Item = TypeId>,
    ) -> bool {
        params.len() == arguments.len()
            && params
                .iter()
                .zip(arguments)
                .all(|(&param, argument)| self.travel_alike(param, argument))
    }

    /// Whether a value passed as one type arrives unchanged as the other. Programs cast functions
    /// that take one kind of pointer to types that take another.
    fn travel_alike(&self, a: TypeId, b: TypeId) -> bool {
        let types = &self.program.types;
        match (types.scalar(a), types.scalar(b)) {
            (Some(Scalar::Int(a)), Some(Scalar::Int(b))) if a.size() == 8 => b.size() == 8,
            (Some(a), Some(b)) => a == b,
            _ => types.compatible(a, b),
        }
    }

    #[inline(always)]
    fn signature(&self, ty: TypeId) -> &'p Signature {
        self.program.types.signature(ty).expect("only functions are called")
    }
}
