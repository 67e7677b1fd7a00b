//! Runs stack code. This file holds the state and the start and end of a run.

mod call;
mod execute;
mod library;
mod objects;

use cranelift_entity::SecondaryMap;
use phasefuzz_front::Loc;
use phasefuzz_front::typed::{FunctionId, Global, GlobalId, Program, Symbol};
use phasefuzz_front::types::{Scalar, TypeId};
use phasefuzz_libc::{self as libc, Stop};

use crate::code::{Code, Position, Routine};
use crate::memory::{Access, Declaration, Memory, Storage};
use crate::outcome::{End, Halt, Limit, Outcome};
use crate::sequence::Sequencer;
use crate::translate::{Order, Settings, address_of};
use crate::value::{Pointer, Value};
use crate::{Observer, Options, Undefined};
use call::Frame;
use library::LibraryState;

/// How many racing expressions are remembered. Each may cost a run to tell if it is to blame.
const MAX_RACES: usize = 8;

/// What calling a function means, once it has been called.
#[derive(Clone, Copy)]
enum Definition {
    Routine(Routine),
    Library(libc::Function),
}

/// One run of a program.
pub(crate) struct Interpreter<'p> {
    program: &'p Program,
    options: Options<'p>,
    order: Order,
    observer: Option<&'p mut dyn Observer>,

    code: Code<'p>,
    definitions: SecondaryMap<FunctionId, Option<Definition>>,
    memory: Memory<'p>,
    sequencer: Sequencer,
    library: LibraryState,

    /// The operation after the one that is running. It stays there when that one fails.
    next: Position,
    stack: Vec<Value>,
    /// The slots of every call in progress.
    slots: Vec<Value>,
    /// Where those of the running call begin.
    base: usize,
    frames: Vec<Frame>,
    /// The variable arguments of every call in progress.
    variadics: Vec<(Value, TypeId)>,

    steps_left: u64,
    /// The first expressions whose operands raced in a way that is not undefined.
    races: Vec<Loc>,
}

impl<'p> Interpreter<'p> {
    pub fn new(
        program: &'p Program,
        options: &Options<'p>,
        order: Order,
        observer: Option<&'p mut dyn Observer>,
    ) -> Self {
        Self {
            program,
            options: *options,
            order,
            observer,
            code: Code::default(),
            definitions: SecondaryMap::with_capacity(program.functions.len()),
            memory: Memory::new(&program.types, options.strict),
            sequencer: Sequencer::default(),
            library: LibraryState::new(options.output_limit),
            next: 0,
            stack: Vec::with_capacity(64),
            slots: Vec::with_capacity(128),
            base: 0,
            frames: Vec::new(),
            variadics: Vec::new(),
            steps_left: options.steps,
            races: Vec::new(),
        }
    }

    /// Runs the program. Also gives the first expressions whose order might have mattered.
    pub fn run(mut self) -> (Outcome, Vec<Loc>) {
        let end = match self.program.main() {
            Some(main) => {
                let Err(halt) = self.run_from(main);
                self.explain(halt, self.program.functions[main].loc)
            }
            None => End::Unsupported("the program has no `main`".to_owned()),
        };
        let steps = self.options.steps - self.steps_left;
        let read_input = self.library.read_input();
        let (stdout, stderr) = self.library.into_output();
        (Outcome { end, stdout, stderr, read_input, steps }, self.races)
    }

    fn run_from(&mut self, main: FunctionId) -> Result<std::convert::Infallible, Halt> {
        self.create_symbols()?;
        let function = &self.program.functions[main];
        let signature = self.program.types.signature(function.ty).expect("`main` is a function");
        let arguments = self.main_arguments(signature.params.len())?;
        let status = self.call_back(main, &arguments, TypeId::INT)?;
        self.exit(status.known()? as i32)
    }

    fn explain(&self, halt: Halt, start: Loc) -> End {
        match halt {
            Halt::Undefined(kind) => End::Undefined(kind, self.loc().unwrap_or(start)),
            Halt::Race(loc) => End::Undefined(Undefined::EvaluationOrder, loc),
            Halt::Exceeded(limit) => End::Exceeded(limit),
            Halt::Library(Stop::Exit(status)) => End::Exit(status as u8),
            Halt::Library(Stop::Abort) => End::Abort,
            Halt::Library(Stop::OutputLimit) => End::Exceeded(Limit::Output),
            Halt::Library(stop @ Stop::Unsupported(_)) => End::Unsupported(stop.to_string()),
            Halt::Missing(symbol) => {
                let name = match symbol {
                    Symbol::Global(global) => &self.program.globals[global].name,
                    Symbol::Function(function) => &self.program.functions[function].name,
                };
                End::Unsupported(format!("`{name}` is used but not defined"))
            }
        }
    }

    /// Where the running operation came from, if one is running.
    fn loc(&self) -> Option<Loc> {
        self.next.checked_sub(1).map(|position| self.code.locs[position as usize])
    }

    fn settings(&self) -> Settings<'p> {
        Settings { program: self.program, order: self.order, observed: self.observer.is_some() }
    }

    #[inline(always)]
    fn spend(&mut self, steps: u64) -> Result<(), Limit> {
        self.steps_left = self.steps_left.checked_sub(steps).ok_or(Limit::Steps)?;
        Ok(())
    }

    /// Notes that the order of evaluation of the expression at `loc` might matter.
    #[cold]
    fn note_race(&mut self, loc: Loc) -> Result<(), Halt> {
        if self.options.strict {
            return Err(Halt::Race(loc));
        }
        if self.races.len() < MAX_RACES && !self.races.contains(&loc) {
            self.races.push(loc);
        }
        Ok(())
    }

    /// Makes the globals and the functions, in the order that [`address_of`] expects.
    fn create_symbols(&mut self) -> Result<(), Halt> {
        for (id, global) in &self.program.globals {
            self.create_global(id, global)?;
        }
        for function in self.program.functions.keys() {
            let storage = Storage::Function(function);
            self.memory
                .allocate_zeroed(0, Declaration { storage, align: 1, ..Default::default() })?;
        }
        Ok(())
    }

    fn create_global(&mut self, id: GlobalId, global: &Global) -> Result<(), Halt> {
        let storage = if global.is_literal { Storage::Literal } else { Storage::Variable };
        let mut declaration =
            Declaration { storage, ty: Some(global.ty), align: global.align, read_only: false };
        let pointer = Access::whole(Scalar::Pointer);
        let Some(data) = &global.data else {
            if let Some(&(_, stream)) =
                libc::VARIABLES.iter().find(|(name, _)| global.name == *name)
            {
                let object = self.memory.allocate_zeroed(8, declaration)?;
                self.memory.store(object, pointer, Value::plain(stream as i64))?;
            } else {
                declaration.storage = Storage::Missing(id);
                self.memory.allocate_zeroed(0, declaration)?;
            }
            return Ok(());
        };
        let object = self.memory.allocate_zeroed(data.size, declaration)?;
        self.memory.overwrite(object, data.bytes.len() as u64)?.copy_from_slice(&data.bytes);
        for relocation in &data.relocations {
            let target = address_of(self.program, relocation.target);
            // An address far outside its object must not pass for one inside another.
            let value = match target.moved(relocation.addend) {
                moved if moved.same_object(target) => moved,
                _ => target.moved(Pointer::MAX_SIZE as i64),
            };
            self.memory.store(
                object.moved(relocation.offset as i64),
                pointer,
                Value::address(value),
            )?;
        }
        self.memory.object_mut(object)?.declaration.read_only = global.qualifiers.is_const;
        Ok(())
    }

    /// The first `count` of `argc`, `argv` and an empty `envp`.
    fn main_arguments(&mut self, count: usize) -> Result<Vec<(Value, TypeId)>, Halt> {
        if count == 0 {
            return Ok(Vec::new());
        }
        let args = self.options.args;
        let untyped = Declaration { align: 8, ..Declaration::default() };
        let argv = self.memory.allocate_zeroed(8 * (args.len() as u64 + 1), untyped)?;
        for (index, arg) in args.iter().enumerate() {
            let text = self
                .memory
                .allocate_zeroed(arg.len() as u64 + 1, Declaration { align: 1, ..untyped })?;
            self.memory.overwrite(text, arg.len() as u64)?.copy_from_slice(arg.as_bytes());
            let entry = argv.moved(8 * index as i64);
            self.memory.store(entry, Access::whole(Scalar::Pointer), Value::address(text))?;
        }
        let envp = self.memory.allocate_zeroed(8, untyped)?;
        let all = [
            (Value::plain(args.len() as i64), TypeId::INT),
            (Value::address(argv), TypeId::VOID_POINTER),
            (Value::address(envp), TypeId::VOID_POINTER),
        ];
        Ok(all.into_iter().take(count).collect())
    }
}
