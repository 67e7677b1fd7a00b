//! Calls to the C library, which sees the program's memory through the same checks as the program.

use std::cell::{Cell, RefCell};
use std::convert::Infallible;
use std::ops::Range;

use phasefuzz_front::typed::Call;
use phasefuzz_front::types::{IntType, Scalar, TypeId};
use phasefuzz_libc::{self as libc, Function, Guest, Library, Misuse, Stop, Type};
use smallvec::SmallVec;

use super::Interpreter;
use crate::memory::{Access, Declaration, Storage};
use crate::outcome::{Halt, Limit};
use crate::sequence::Effect;
use crate::value::{Kind, Pointer, Value};
use crate::{Number, Undefined};

/// How deep library calls may nest, as in a `qsort` whose comparison sorts. Each uses the host's stack.
const MAX_NESTING: u32 = 64;
/// No machine grants a block this large, so asking for one has a known answer.
const IMPOSSIBLE_SIZE: u64 = 1 << 47;

/// A part of the library's state that calls can race on.
#[derive(Clone, Copy)]
enum Shared {
    Input,
    Output,
    /// The seed of `rand`, the position of `strtok` and the handlers of `atexit`.
    Other,
}

/// The library, and what is needed to see its races.
pub(super) struct LibraryState {
    library: Library,
    /// An object with a byte for each [`Shared`].
    shared: Option<Pointer>,
    /// What the running function has read. It reads through shared borrows, so these wait.
    reads: RefCell<Vec<(Pointer, u64)>>,
    /// How often standard input has been asked for.
    input_requests: Cell<u64>,
    nesting: u32,
}

impl LibraryState {
    pub fn new(output_limit: usize) -> Self {
        let library = Library::new(output_limit);
        Self {
            library,
            shared: None,
            reads: RefCell::default(),
            input_requests: Cell::new(0),
            nesting: 0,
        }
    }

    /// Whether the program has read standard input.
    pub fn read_input(&self) -> bool {
        self.input_requests.get() > 0
    }

    /// How far standard input and standard output have come.
    fn progress(&self) -> (u64, usize) {
        (self.input_requests.get(), self.library.stdout.len())
    }

    /// Standard output and standard error.
    pub fn into_output(self) -> (Vec<u8>, Vec<u8>) {
        (self.library.stdout, self.library.stderr)
    }
}

impl Interpreter<'_> {
    /// Makes a call whose arguments are on the stack.
    pub(super) fn call_library(
        &mut self,
        function: Function,
        call: &Call,
        result: TypeId,
        used: bool,
    ) -> Result<(), Halt> {
        let signature = function.signature();
        let named = signature.parameters.len();
        if call.args.len() < named || (call.args.len() > named && !signature.variadic) {
            return Err(Undefined::CallMismatch.into());
        }
        let rest = self.gather_variadics(call, named);
        let values = self.stack.drain(self.stack.len() - named..);
        let arguments: SmallVec<[_; 6]> = values.zip(call.args.iter().map(|arg| arg.ty)).collect();
        let mut value = self.run_library(function, &arguments, rest.clone())?;
        self.drop_variadics(rest.start);
        if used {
            value = self.declared_result(value, signature.result, result)?;
        }
        self.stack.push(value);
        Ok(())
    }

    /// Runs a function of the library. `rest` is a part of [`Self::variadics`].
    pub(super) fn run_library(
        &mut self,
        function: Function,
        arguments: &[(Value, TypeId)],
        rest: Range<usize>,
    ) -> Result<Value, Halt> {
        let parameters = function.signature().parameters;
        if arguments.len() != parameters.len() {
            return Err(Undefined::CallMismatch.into());
        }
        let mut converted = SmallVec::<[_; 6]>::new();
        for (&(value, ty), &wanted) in arguments.iter().zip(parameters) {
            let passed = self.program.types.scalar(ty).ok_or(Undefined::CallMismatch)?;
            // Without a prototype, programs pass an `int` for a `size_t`, and the ABI extends it.
            let passed = match (passed, wanted) {
                (Scalar::Int(_), Type::Long) if value.bits >= 0 => Scalar::Int(IntType::Long),
                _ => passed,
            };
            if self.options.strict && value.is_nan(passed) {
                return Err(Undefined::NanBits.into());
            }
            converted.push(argument(value, passed, wanted)?.ok_or(Undefined::CallMismatch)?);
        }

        if self.library.nesting == MAX_NESTING {
            return Err(Limit::CallDepth.into());
        }
        self.library.nesting += 1;
        self.sequencer.depth += 1;
        let before = self.library.progress();
        let result = function.call(self, &converted, rest);
        if self.sequencer.open_groups() > 0 {
            self.record_effects(function, before, result.as_ref().err())?;
        }
        self.sequencer.depth -= 1;
        self.library.nesting -= 1;
        self.result(result?)
    }

    /// Ends the program as a return from `main` does.
    pub(super) fn exit(&mut self, status: i32) -> Result<Infallible, Halt> {
        self.run_library(Function::EXIT, &[(Value::plain(status.into()), TypeId::INT)], 0..0)?;
        unreachable!("`exit` does not return")
    }

    /// Records what a call inside a group of operands did. `before` is the streams' progress before it.
    fn record_effects(
        &mut self,
        function: Function,
        before: (u64, usize),
        halt: Option<&Halt>,
    ) -> Result<(), Halt> {
        match halt {
            // Another order would have run other operands first.
            Some(Halt::Library(Stop::Exit(_) | Stop::Abort)) => {
                return self.sequencer.innermost().map_or(Ok(()), |race| self.note_race(race));
            }
            Some(_) => return Ok(()),
            None => self.record_reads()?,
        }
        let after = self.library.progress();
        if after.0 != before.0 || function.name() == "ungetc" {
            self.touch_shared(Shared::Input)?;
        }
        if after.1 != before.1 {
            self.touch_shared(Shared::Output)?;
        }
        if matches!(function.name(), "rand" | "srand" | "strtok" | "atexit") {
            self.touch_shared(Shared::Other)?;
        }
        Ok(())
    }

    fn touch_shared(&mut self, part: Shared) -> Result<(), Halt> {
        let object = match self.library.shared {
            Some(object) => object,
            None => self.create(Shared::Other as u64 + 1, Declaration::default())?,
        };
        self.library.shared = Some(object);
        self.touch_bytes(object.moved(part as i64), 1, Effect::Write(0))
    }

    fn record_reads(&mut self) -> Result<(), Halt> {
        while let Some((from, length)) = self.library.reads.get_mut().pop() {
            self.touch_bytes(from, length, Effect::Read)?;
        }
        Ok(())
    }

    fn result(&mut self, value: libc::Value) -> Result<Value, Halt> {
        Ok(match value {
            libc::Value::Void => Value::UNSET,
            libc::Value::Int(value) => Value::plain(value.into()),
            libc::Value::Long(value) => Value::plain(value),
            libc::Value::Float(value) => Number::Float(value).into(),
            libc::Value::Double(value) => Number::Double(value).into(),
            libc::Value::Pointer(bits) => self.memory.library_pointer(bits),
            libc::Value::IntPair(a, b) => self.pair(IntType::Int, [a.into(), b.into()])?,
            libc::Value::LongPair(a, b) => self.pair(IntType::Long, [a, b])?,
        })
    }

    /// A struct of two integers.
    fn pair(&mut self, ty: IntType, members: [i64; 2]) -> Result<Value, Halt> {
        let pair = self.create(2 * ty.size(), Declaration::default())?;
        for (member, offset) in members.into_iter().zip([0, ty.size() as i64]) {
            self.memory.store(
                pair.moved(offset),
                Access::whole(Scalar::Int(ty)),
                Value::plain(member),
            )?;
        }
        Ok(Value::owner(pair))
    }

    /// A result of type `actual`, as a caller sees it who has `declared` its type.
    fn declared_result(
        &self,
        value: Value,
        actual: Type,
        declared: TypeId,
    ) -> Result<Value, Undefined> {
        let types = &self.program.types;
        match (actual, types.scalar(declared)) {
            // Old programs declare `int strlen()`.
            (Type::Int | Type::Long, Some(to @ Scalar::Int(_))) => {
                value.convert(Scalar::Int(IntType::Long), to)
            }
            (Type::Float, Some(Scalar::Float))
            | (Type::Double, Some(Scalar::Double))
            | (Type::Pointer, Some(Scalar::Pointer)) => Ok(value),
            (Type::IntPair, None) if types.size(declared) == 8 => Ok(value),
            (Type::LongPair, None) if types.size(declared) == 16 => Ok(value),
            _ => Err(Undefined::CallMismatch),
        }
    }

    fn heap_block(&self, block: libc::Pointer) -> Result<u64, Undefined> {
        match self.memory.object(Pointer(block)) {
            Ok(object)
                if object.declaration.storage == Storage::Heap && Pointer(block).offset() == 0 =>
            {
                Ok(object.size as u64)
            }
            _ => Err(Undefined::InvalidFree),
        }
    }
}

/// A value of type `passed` as the library takes a `wanted`, if the two agree.
fn argument(value: Value, passed: Scalar, wanted: Type) -> Result<Option<libc::Value>, Undefined> {
    if (passed, wanted, value.kind) == (Scalar::Pointer, Type::Pointer, Kind::Address) {
        return Ok(Some(libc::Value::Pointer(value.bits as u64)));
    }
    Ok(match (value.number(passed)?, wanted) {
        (Number::Int(_, bits), _) if passed == Scalar::Pointer => {
            (wanted == Type::Pointer).then_some(libc::Value::Pointer(bits as u64))
        }
        (Number::Int(ty, bits), Type::Int) if ty.size() <= 4 => Some(libc::Value::Int(bits as i32)),
        (Number::Int(ty, bits), Type::Long) if ty.size() == 8 => Some(libc::Value::Long(bits)),
        (Number::Float(value), Type::Float) => Some(libc::Value::Float(value)),
        (Number::Double(value), Type::Double) => Some(libc::Value::Double(value)),
        _ => None,
    })
}

impl Guest for Interpreter<'_> {
    /// A part of [`Self::variadics`].
    type VaList = Range<usize>;
    type Error = Halt;

    fn library(&mut self) -> &mut Library {
        &mut self.library.library
    }

    fn stdin(&mut self, position: usize) -> &[u8] {
        self.library.input_requests.update(|count| count + 1);
        self.options.stdin.get(position..).unwrap_or_default()
    }

    fn charge(&mut self, cost: u64) -> Result<(), Halt> {
        Ok(self.spend(cost)?)
    }

    fn undefined(&self, misuse: Misuse) -> Result<(), Halt> {
        Err(Undefined::Library(misuse).into())
    }

    fn expose(&self, pointer: libc::Pointer) -> Result<(), Halt> {
        match self.memory.object(Pointer(pointer)) {
            Ok(_) | Err(Undefined::Dangling) => Err(Undefined::Address.into()),
            Err(_) => Ok(()),
        }
    }

    fn read(&self, from: libc::Pointer, length: u64) -> Result<&[u8], Halt> {
        if length == 0 && !self.options.strict {
            return Ok(&[]);
        }
        let bytes = self.memory.read(Pointer(from), length)?;
        if self.sequencer.open_groups() > 0 {
            self.library.reads.borrow_mut().push((Pointer(from), length));
        }
        Ok(bytes)
    }

    fn read_string(&self, from: libc::Pointer, limit: u64) -> Result<&[u8], Halt> {
        let length = self.memory.string_length(Pointer(from), limit)?;
        Ok(&self.read(from, limit.min(length + 1))?[..length as usize])
    }

    fn write(&mut self, to: libc::Pointer, bytes: &[u8]) -> Result<(), Halt> {
        if bytes.is_empty() && !self.options.strict {
            return Ok(());
        }
        self.memory.overwrite(Pointer(to), bytes.len() as u64)?.copy_from_slice(bytes);
        self.touch_bytes(Pointer(to), bytes.len() as u64, Effect::Write(0))
    }

    fn fill(&mut self, to: libc::Pointer, byte: u8, length: u64) -> Result<(), Halt> {
        if length == 0 && !self.options.strict {
            return Ok(());
        }
        self.memory.overwrite(Pointer(to), length)?.fill(byte);
        self.touch_bytes(Pointer(to), length, Effect::Write(0))
    }

    fn copy(&mut self, to: libc::Pointer, from: libc::Pointer, length: u64) -> Result<(), Halt> {
        if length == 0 && !self.options.strict {
            return Ok(());
        }
        self.memory.copy_bytes(Pointer(to), Pointer(from), length)?;
        self.touch_bytes(Pointer(from), length, Effect::Read)?;
        self.touch_bytes(Pointer(to), length, Effect::Write(0))
    }

    fn allocate(&mut self, size: u64, align: u64) -> Result<Option<libc::Pointer>, Halt> {
        if size >= IMPOSSIBLE_SIZE {
            return Ok(None);
        }
        let declaration = Declaration { storage: Storage::Heap, align, ..Declaration::default() };
        Ok(Some(self.create(size, declaration)?.0))
    }

    fn allocation_size(&self, block: libc::Pointer) -> Result<u64, Halt> {
        Ok(self.heap_block(block)?)
    }

    fn free(&mut self, block: libc::Pointer) -> Result<(), Halt> {
        let size = self.heap_block(block)?;
        self.record_reads()?;
        self.touch_bytes(Pointer(block), size, Effect::Write(0))?;
        self.memory.release(Pointer(block));
        Ok(())
    }

    fn va_list(&self, list: libc::Pointer) -> Result<Range<usize>, Halt> {
        Ok(self.variadics_from(Pointer(list))?)
    }

    fn va_arg(&self, list: &mut Range<usize>, ty: Type) -> Result<libc::Value, Halt> {
        let (value, passed) = self.variadics[list.next().ok_or(Undefined::VariableArgument)?];
        let passed = self.program.types.scalar(passed).ok_or(Undefined::VariableArgument)?;
        if self.options.strict && value.is_nan(passed) {
            return Err(Undefined::NanBits.into());
        }
        Ok(argument(value, passed, ty)?.ok_or(Undefined::VariableArgument)?)
    }

    fn call(
        &mut self,
        function: libc::Pointer,
        arguments: &[libc::Pointer],
        result: Type,
    ) -> Result<libc::Value, Halt> {
        self.record_reads()?;
        let id = self.function_at(Pointer(function))?;
        let typed =
            |&bits: &libc::Pointer| (self.memory.library_pointer(bits), TypeId::VOID_POINTER);
        let arguments: SmallVec<[_; 2]> = arguments.iter().map(typed).collect();
        if result == Type::Void {
            return self.call_back(id, &arguments, TypeId::VOID).map(|_| libc::Value::Void);
        }
        Ok(libc::Value::Int(self.call_back(id, &arguments, TypeId::INT)?.known()? as i32))
    }
}
