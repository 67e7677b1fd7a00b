//! The built-in compiler at work on one program.
//!
//! A variant is the number of its module followed by those of its functions. A pass over functions
//! therefore runs only on those that it has not met, and a build encodes only those that are new.

use std::sync::{Arc, OnceLock};
use std::{iter, slice};

use phasefuzz_back::emit::{LinkError, SourceLines};
use phasefuzz_back::finalize::{MachineFunction, finalize};
use phasefuzz_back::ir::{Function, Program};
use phasefuzz_back::passes::{Applied, PassError, Scope, Settings, Step, Tally};
use phasefuzz_back::{self as back, passes};
use phasefuzz_front::typed;
use phasefuzz_machine::Executable;
use smallvec::SmallVec;

use super::cache::{Cache, Derivation, ModuleEntry};
use super::link::{Linker, MachineCode};
use super::{BuiltIn, naive};
use crate::failure::{Failure, Kind, NoBaseline, Stage};
use crate::runnable::Runnable;
use crate::subject::{Build, Compilation, Partial, PassId, Rewrite, Variant, combine};
use crate::{panics, stall, toolchain};

pub(crate) struct CachedCompilation<'a> {
    subject: &'a BuiltIn,
    source: &'a typed::Program,
    cache: Cache<'a>,
    unreliable_pass: OnceLock<PassId>,
}

impl<'a> CachedCompilation<'a> {
    /// A compilation that has no variant yet.
    pub fn new(subject: &'a BuiltIn, source: &'a typed::Program) -> CachedCompilation<'a> {
        let cache = Cache::new(&subject.passes);
        CachedCompilation { subject, source, cache, unreliable_pass: OnceLock::new() }
    }

    pub fn start(
        subject: &'a BuiltIn,
        source: &'a typed::Program,
    ) -> Result<(CachedCompilation<'a>, Variant), NoBaseline> {
        let lowered = without_panic(Stage::Transform, || back::lower(source, &subject.faults));
        // What is past a stated limit, or does not link, is the program's fault.
        let unjudgeable = |error: &dyn ToString| NoBaseline::Unjudgeable(error.to_string());
        let ir = lowered?.map_err(|error| unjudgeable(&error))?;
        let linker = Linker::new(&ir.module).map_err(|error| unjudgeable(&error))?;
        let compilation = CachedCompilation::new(subject, source);
        let baseline = compilation.intern(ir)?;
        compilation.module(&baseline).linker.get_or_init(|| Ok(linker));
        Ok((compilation, baseline))
    }

    fn module(&self, variant: &Variant) -> &ModuleEntry {
        self.cache.modules.get(variant.parts[0])
    }

    pub fn program(&self, variant: &Variant) -> Program {
        let module = self.module(variant);
        let functions = variant.parts[1..].iter().map(|&number| self.function(module, number));
        Program { module: module.ir.clone(), functions: functions.collect() }
    }

    /// The IR of a function, which is made again if the cache has forgotten it.
    fn function(&self, module: &ModuleEntry, number: u32) -> Arc<Function> {
        self.cache.function(number).unwrap_or_else(|Derivation { from, pass }| {
            let input = self.function(module, from);
            let expected = self.cache.functions.get(number).fingerprint;
            let output = self.run_on_function(module, &input, pass).ok().and_then(|it| it.changed);
            let Some(output) = output.filter(|it| module.fingerprint_of(it) == expected) else {
                self.unreliable_pass.get_or_init(|| pass);
                return input;
            };
            let output = Arc::new(output);
            self.cache.keep_at_hand(number, output.clone());
            output
        })
    }

    fn variant(&self, parts: SmallVec<[u32; 4]>) -> Variant {
        let module = self.cache.modules.get(parts[0]).fingerprint;
        let functions = parts[1..].iter().map(|&n| self.cache.functions.get(n).fingerprint);
        Variant { fingerprint: combine(iter::once(module).chain(functions)), parts }
    }

    pub fn intern(&self, program: Program) -> Result<Variant, Failure> {
        let module = self.cache.intern_module(&program.module);
        let entry = self.cache.modules.get(module);
        let functions =
            program.functions.into_iter().map(|it| self.intern_function(entry, it, None));
        Ok(self.variant(iter::once(Ok(module)).chain(functions).collect::<Result<_, _>>()?))
    }

    fn intern_function(
        &self,
        module: &ModuleEntry,
        function: Arc<Function>,
        derivation: Option<Derivation>,
    ) -> Result<u32, Failure> {
        self.cache.intern_function(module, function, derivation, |function| {
            let verdict = without_panic(Stage::Verify, || back::verify(function, &module.ir))?;
            verdict.map_err(|invalid| Failure::compiling(Kind::InvalidCode, Stage::Verify, invalid))
        })
    }

    /// Runs `pass` on the whole of `from`, and interns what it changed.
    fn apply_to_program(
        &self,
        from: &Variant,
        pass: PassId,
        limit: Option<u64>,
    ) -> Result<(Result<Variant, Failure>, Tally), Failure> {
        let input = self.program(from);
        let Applied { changed, tally } = self.run(&input, pass, limit, true)?;
        Ok((
            changed.map_or(Ok(from.clone()), |output| self.intern_change(from, &input, output)),
            tally,
        ))
    }

    fn intern_change(
        &self,
        from: &Variant,
        input: &Program,
        output: Program,
    ) -> Result<Variant, Failure> {
        if !Arc::ptr_eq(&output.module, &input.module)
            || output.functions.len() != input.functions.len()
        {
            return self.intern(output);
        }
        let mut parts = from.parts.clone();
        for ((number, old), new) in
            parts[1..].iter_mut().zip(&input.functions).zip(output.functions)
        {
            if !Arc::ptr_eq(old, &new) {
                *number = self.intern_function(self.module(from), new, None)?;
            }
        }
        Ok(self.variant(parts))
    }

    fn apply_to_function(
        &self,
        module: &ModuleEntry,
        from: u32,
        pass: PassId,
    ) -> Result<u32, Failure> {
        let entry = self.cache.functions.get(from);
        if let Some(known) = entry.successor(pass) {
            return Ok(known);
        }
        let Applied { changed, tally } =
            self.run_on_function(module, &self.function(module, from), pass)?;
        let intern =
            |it| self.intern_function(module, Arc::new(it), Some(Derivation { from, pass }));
        let to = changed.map_or(Ok(from), intern)?;
        if entry.set_successor(pass, to) {
            self.cache.count(pass, &tally);
        }
        Ok(to)
    }

    fn run_on_function(
        &self,
        module: &ModuleEntry,
        function: &Arc<Function>,
        pass: PassId,
    ) -> Result<Applied<Function>, Failure> {
        let (step, settings) = (self.subject.step(pass), self.subject.settings());
        let input = (&module.ir, slice::from_ref(function));
        supervised(step, input, || step.run_on_function(function, &module.ir, settings))
    }

    fn run(
        &self,
        program: &Program,
        pass: PassId,
        limit: Option<u64>,
        renumber: bool,
    ) -> Result<Applied<Program>, Failure> {
        let settings = Settings { rewrite_limit: limit, renumber, ..self.subject.settings() };
        let step = self.subject.step(pass);
        supervised(step, (&program.module, &program.functions), || step.run(program, settings))
    }

    /// The last rule that `pass` applies to `from` before it panics or is given up on.
    fn rule_at_failure(&self, from: &Variant, pass: PassId) -> Option<String> {
        let run = || self.subject.step(pass).run(&self.program(from), self.subject.settings());
        Some(panics::catch(run).ok()?.err()?.last_rule?.name.into())
    }

    fn finalize(&self, function: &Function) -> Result<MachineFunction, Failure> {
        without_panic(Stage::Finalize, || finalize(function, &self.subject.faults))?
            .map_err(not_finalized)
    }

    /// The function's machine code; none if it is too long for its share of the addresses.
    fn encode(&self, linker: &Linker, function: &Function) -> Result<Option<MachineCode>, Failure> {
        let code = self.finalize(function)?;
        match without_panic(Stage::Finalize, || linker.encode(function.symbol, &code))? {
            Err(LinkError::FunctionTooLarge) => Ok(None),
            encoded => encoded.map(Some).map_err(not_finalized),
        }
    }

    fn build_oversized(&self, variant: &Variant) -> Result<Build, Failure> {
        let program = self.program(variant);
        let size_of =
            |function: &Arc<Function>| Ok(u64::from(self.finalize(function)?.instruction_count()));
        let size = program.functions.iter().map(size_of).sum::<Result<_, Failure>>()?;
        Ok(Build {
            fingerprint: variant.fingerprint,
            size,
            executable: self.build_through_text(&program)?,
        })
    }

    fn build_through_text(&self, program: &Program) -> Result<Runnable, Failure> {
        let assembly = || back::emit::assembly(program, &self.subject.faults, SourceLines::Omitted);
        let text = without_panic(Stage::Finalize, assembly)?.map_err(not_finalized)?;
        Ok(toolchain::link_one(&text).map_err(not_finalized)?.into())
    }
}

impl Compilation for CachedCompilation<'_> {
    fn apply(&self, from: &Variant, pass: PassId) -> Result<Variant, Failure> {
        if self.subject.step(pass).pass.scope() == Scope::Program {
            let (variant, tally) = self.apply_to_program(from, pass, None)?;
            self.cache.count(pass, &tally);
            return variant;
        }
        let (module, mut parts) = (self.module(from), from.parts.clone());
        for number in &mut parts[1..] {
            *number = self.apply_to_function(module, *number, pass)?;
        }
        Ok(if parts == from.parts { Variant { parts, ..*from } } else { self.variant(parts) })
    }

    fn build(&self, variant: &Variant) -> Result<Build, Failure> {
        let module = self.module(variant);
        let linker = module.linker.get_or_init(|| Linker::new(&module.ir).map_err(not_finalized));
        let linker = linker.as_ref().map_err(Failure::clone)?;
        let mut functions = SmallVec::<[_; 16]>::new();
        for &number in &variant.parts[1..] {
            let entry = self.cache.functions.get(number);
            if entry.code.get().is_none() {
                let Some(code) = self.encode(linker, &self.function(module, number))? else {
                    return self.build_oversized(variant);
                };
                if !module.keeps_code {
                    return Ok(linker.link(module.fingerprint, &[&code]));
                }
                let keep = || Box::new(if self.cache.is_frugal() { code } else { code.decoded() });
                entry.code.get_or_init(keep);
            }
            functions.extend(entry.code.get().map(Box::as_ref));
        }
        Ok(linker.link(module.fingerprint, &functions))
    }

    fn build_in_place(&self, variant: &Variant) -> Result<Runnable, Failure> {
        self.build_through_text(&self.program(variant))
    }

    fn apply_afresh(&self, from: &Variant, pass: PassId, limit: Option<u64>) -> Partial {
        match self.apply_to_program(from, pass, limit) {
            Ok((variant, tally)) => Partial {
                variant,
                rewrites: tally.rewrites,
                last_rule: tally.last_rule.map(|rule| rule.name.into()),
            },
            Err(failure) => Partial {
                variant: Err(failure),
                rewrites: 0,
                last_rule: self.rule_at_failure(from, pass),
            },
        }
    }

    fn build_plainly(&self, order: &[PassId]) -> Result<Runnable, Failure> {
        let order = self.subject.order_of(order);
        let optimise = || {
            let baseline = toolchain::baseline(self.source, &self.subject.faults)?;
            toolchain::run_passes(baseline, &order, self.subject.settings(), |_, _, _| {})
        };
        let program = without_panic(Stage::Transform, optimise)?;
        self.build_through_text(
            &program.map_err(|e| Failure::compiling(Kind::Crash, Stage::Transform, e))?,
        )
    }

    fn build_independently(&self, variant: &Variant, junk: i64) -> Option<Executable> {
        let text = naive::assembly(&self.program(variant), junk)?;
        Some(Executable::from(&toolchain::link_one(&text).ok()?))
    }

    fn listing(&self, variant: &Variant) -> String {
        self.program(variant).to_string()
    }

    fn show_rewrite(&self, from: &Variant, pass: PassId, number: u64) -> Option<Rewrite> {
        let input = self.program(from);
        let after = |limit| {
            let applied = self.run(&input, pass, Some(limit), false).ok()?;
            Some(applied.changed.unwrap_or_else(|| input.clone()))
        };
        let (before, after) = (after(number - 1)?, after(number)?);
        let changed = before.functions.iter().zip(&after.functions).find(|(old, new)| old != new);
        let function = changed.map(|(old, _)| before.module.symbols[old.symbol].name.to_string());
        // IR that the verifier refuses may be too broken to print.
        let after = panics::catch(|| after.to_string()).ok()?;
        Some(Rewrite { function, before: before.to_string(), after })
    }

    fn read_listing(&self, text: &str) -> Result<Variant, String> {
        let program = text.parse::<Program>().map_err(|error| error.to_string())?;
        self.intern(program).map_err(|failure| failure.actual)
    }

    fn rule_counts(&self) -> Vec<Vec<u64>> {
        self.cache.rule_counts()
    }

    fn footprint(&self) -> u64 {
        self.cache.footprint()
    }

    fn become_frugal(&self) {
        self.cache.become_frugal();
    }

    /// A pass over the whole program would need all its functions made again for each edge.
    fn allow_forgetting(&self, set: &[PassId]) {
        let is_local = |&pass: &PassId| self.subject.step(pass).pass.scope() == Scope::Function;
        self.cache.allow_forgetting(!set.is_empty() && set.iter().all(is_local));
    }

    fn unreliable_pass(&self) -> Option<PassId> {
        self.unreliable_pass.get().copied()
    }
}

fn without_panic<T>(stage: Stage, work: impl FnOnce() -> T) -> Result<T, Failure> {
    panics::catch(work).map_err(|panic| Failure::compiling(Kind::Crash, stage, panic))
}

/// Runs a pass. The driver catches its panics; this keeps them off the terminal.
fn supervised<T>(
    step: Step,
    input: stall::Input,
    run: impl FnOnce() -> Result<T, PassError>,
) -> Result<T, Failure> {
    stall::watched(step, input, || without_panic(Stage::Transform, run))?.map_err(|error| {
        let kind =
            if error.failure == passes::Failure::DoesNotEnd { Kind::Hang } else { Kind::Crash };
        Failure::compiling(kind, Stage::Transform, format_args!("the pass {}", error.failure))
    })
}

fn not_finalized(error: impl std::fmt::Display) -> Failure {
    Failure::compiling(Kind::InvalidCode, Stage::Finalize, error)
}
