//! A run from start to end: loading, the loop that alternates the two interpreters, the outcome.

use phasefuzz_asm::Entry;
use phasefuzz_asm::layout::LIBRARY_TEXT;
use phasefuzz_isa::Reg;
use phasefuzz_isa::eval::Flags;
use phasefuzz_libc::{Function, Heap, Library};

use crate::code::Needs;
use crate::fetch::{LONG_RUN, Text};
use crate::hart::Hart;
use crate::library::RETURN_TO_LIBRARY;
use crate::linux::Process;
use crate::threaded::{self, Cursor};
use crate::{AbiChecks, Console, End, Executable, Observer, Options, Outcome, Stream};

/// The most addresses in a backtrace.
const BACKTRACE_DEPTH: usize = 12;

/// A simulator. Keep one for each thread: it reuses its memory from run to run.
pub struct Machine {
    hart: Box<Hart>,
    library: Library,
    heap: Heap,
}

impl Default for Machine {
    fn default() -> Machine {
        Machine::new()
    }
}

impl Machine {
    /// A machine that has run nothing.
    pub fn new() -> Machine {
        Machine { hart: Box::default(), library: Library::new(0), heap: Heap::default() }
    }

    /// Runs a program to its end.
    pub fn run(&mut self, executable: &Executable, options: &Options) -> Outcome {
        self.run_attached(executable, options, None, None)
    }

    /// Runs a program with its input and output on a `console`, or under an `observer`.
    pub fn run_attached<'a>(
        &'a mut self,
        executable: &'a Executable,
        options: &'a Options<'a>,
        console: Option<&'a mut dyn Console>,
        observer: Option<&'a mut dyn Observer>,
    ) -> Outcome {
        self.library.reset(options.output_limit);
        let mut run = Run {
            text: Text::new(executable, &mut self.hart),
            hart: &mut self.hart,
            library: &mut self.library,
            heap: &mut self.heap,
            process: Process::default(),
            options,
            console,
            observer,
            pc: 0,
            instructions: 0,
            library_calls: Vec::new(),
        };
        let Err(end) = run.start(executable);
        run.finish(end)
    }
}

/// What the functions that end only with the program give on success.
pub(crate) type Never = std::convert::Infallible;

/// A program that is running.
pub(crate) struct Run<'a> {
    pub(crate) hart: &'a mut Hart,
    pub(crate) text: Text<'a>,
    pub(crate) library: &'a mut Library,
    pub(crate) heap: &'a mut Heap,
    pub(crate) process: Process,
    pub(crate) options: &'a Options<'a>,
    pub(crate) console: Option<&'a mut dyn Console>,
    pub(crate) observer: Option<&'a mut dyn Observer>,
    pub(crate) pc: u64,
    pub(crate) instructions: u64,
    /// The library functions under way: several if one has called the program back.
    pub(crate) library_calls: Vec<Function>,
}

impl Run<'_> {
    fn start(&mut self, executable: &Executable) -> Result<Never, End> {
        let from_main = matches!(executable.entry, Entry::Main(_));
        let checked = match self.options.abi_checks {
            AbiChecks::FromMain => from_main,
            AbiChecks::Always => true,
            AbiChecks::Never => false,
        };
        let needs = match executable.code.iter().map(|chunk| chunk.needs).reduce(Needs::union) {
            Some(needs) => needs,
            None => Needs::EVERYTHING,
        };
        let hart = &mut *self.hart;
        hart.registers.clear();
        hart.reservation = None;
        hart.calls.reset(checked, needs.saved_floats);
        // Flags that nobody reads may as well start with "inexact", which lets the host round.
        hart.float.set_bits(if needs.float_flags { 0 } else { Flags::INEXACT.0.into() });
        hart.memory.reset(&executable.data, self.options, checked)?;
        self.start_library()?;
        let arguments = self.start_process(executable.entry)?;
        match executable.entry {
            Entry::Main(main) => self.run_main(main, arguments),
            Entry::Start { address, .. } => {
                self.pc = address;
                self.execute()?;
                Err(crate::Trap::Fetch(self.pc).into())
            }
        }
    }

    /// Runs from `pc` until the program ends or returns to the library.
    pub(crate) fn execute(&mut self) -> Result<(), End> {
        loop {
            self.spend(0)?;
            if self.pc == RETURN_TO_LIBRARY {
                return Ok(());
            }
            if LIBRARY_TEXT.contains(&self.pc)
                && let Some(function) = crate::library_function_at(self.pc)
            {
                self.call_library(function)?;
                continue;
            }
            let (at, before) = (self.text.locate(self.pc, self.hart)?, self.instructions);
            match self.observer {
                None => self.run_threaded(at)?,
                Some(_) => self.step_straight(at)?,
            }
            self.text.grow_older(self.instructions - before, self.hart);
        }
    }

    /// Runs the threaded interpreter for as far as it goes, then one step of the complete one.
    fn run_threaded(&mut self, at: Cursor) -> Result<(), End> {
        let fuel = (self.options.fuel - self.instructions).min(LONG_RUN);
        let (at, executed) = threaded::run(self.hart, at, fuel);
        self.instructions += executed;
        self.pc = at.slot().address.into();
        at.following().map_or(Ok(()), |next| self.step(at, next).map(drop))
    }

    /// Steps until the program leaves the straight line.
    fn step_straight(&mut self, mut at: Cursor) -> Result<(), End> {
        while let Some(next) = at.following()
            && self.step(at, next)?
        {
            at = next;
        }
        Ok(())
    }

    /// Counts `cost` instructions.
    pub(crate) fn spend(&mut self, cost: u64) -> Result<(), End> {
        self.instructions = self.instructions.saturating_add(cost);
        if self.instructions > self.options.fuel { Err(End::OutOfFuel) } else { Ok(()) }
    }

    pub(crate) fn sp(&self) -> u64 {
        self.hart.registers[Reg::SP]
    }

    pub(crate) fn set_sp(&mut self, sp: u64) {
        self.hart.registers[Reg::SP] = sp;
        self.hart.memory.follow_sp(sp);
    }

    pub(crate) fn read_memory(&self, address: u64, length: u64) -> Result<&[u8], End> {
        self.hart.memory.read(address, length, self.sp())
    }

    pub(crate) fn write_memory(&mut self, address: u64, bytes: &[u8]) -> Result<(), End> {
        self.hart.memory.writable(address, bytes.len() as u64, self.sp())?.copy_from_slice(bytes);
        Ok(())
    }

    pub(crate) fn input_from(&mut self, position: usize) -> &[u8] {
        match &mut self.console {
            Some(console) => console.stdin(position),
            None => self.options.stdin.get(position..).unwrap_or_default(),
        }
    }

    /// Hands the console, if there is one, what has been written since the last time.
    pub(crate) fn forward_output(&mut self) -> Result<(), End> {
        let Some(console) = &mut self.console else { return Ok(()) };
        let Library { stdout, stderr, .. } = self.library;
        for (stream, bytes) in [(Stream::Stdout, stdout), (Stream::Stderr, stderr)] {
            let taken = bytes.is_empty() || console.write(stream, bytes);
            bytes.clear();
            if !taken {
                return Err(End::OutputLimit);
            }
        }
        Ok(())
    }

    fn finish(mut self, end: End) -> Outcome {
        let end = self.forward_output().err().unwrap_or(end);
        let mut backtrace = Vec::new();
        if !matches!(end, End::Exit(_)) {
            let returns = self.hart.calls.return_addresses();
            let calls = returns.filter(|&to| to != RETURN_TO_LIBRARY).map(|to| to - 2);
            backtrace.extend([self.pc].into_iter().chain(calls).take(BACKTRACE_DEPTH));
        }
        Outcome {
            end,
            stdout: self.library.stdout.clone(),
            stderr: self.library.stderr.clone(),
            instructions: self.instructions.min(self.options.fuel),
            backtrace,
        }
    }
}
