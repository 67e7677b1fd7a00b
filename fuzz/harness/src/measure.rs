//! Counting the instructions and cycles of programs under several orders and compilers.
//!
//! A figure is given only for a program that prints what the baseline prints and exits as it does.

use std::path::{Path, PathBuf};
use std::time::Duration;

use phasefuzz_asm::{self as asm, Image, Source};
use phasefuzz_back::Faults;
use phasefuzz_back::emit::{self, SourceLines};
use phasefuzz_back::passes::{Order, Settings};
use phasefuzz_front as front;
use phasefuzz_isa::Core;
use phasefuzz_machine::{End, Executable, Machine, Options, Outcome, Timing};
use rayon::prelude::*;
use serde::Serialize;

use crate::judge::consult_reference;
use crate::mismatch::describe_mismatch;
use crate::outside::CompilerCommand;
use crate::program::Specimen;
use crate::toolchain;

/// A way to compile: a column of the result.
#[derive(Clone, Debug)]
pub struct Configuration {
    /// What the user calls it.
    pub name: String,
    /// What it runs.
    pub compiler: Compiler,
}

/// What turns C into code.
#[derive(Clone, Debug)]
pub enum Compiler {
    /// Ours, with this order.
    BuiltIn(Order),
    /// Someone else's.
    Outside(CompilerCommand),
}

/// What to measure with.
pub struct Measure<'a> {
    /// The ways to compile each program.
    pub configurations: &'a [Configuration],
    /// How our compiler reads C.
    pub c: &'a front::Options,
    /// The planted faults that are on, except in the run that outputs are compared with.
    pub faults: &'a Faults,
    /// The core that passes schedule for, and whose cycles are counted.
    pub core: &'a Core,
    /// The limit for each outside command.
    pub timeout: Duration,
}

/// The figures, and what has none.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Measurements {
    /// The names of the configurations, in the order given.
    pub configs: Vec<String>,
    /// By program, and then in the order of the configurations.
    pub rows: Vec<Row>,
    /// Where a configuration made a program behave differently.
    pub failures: Vec<Unmeasured>,
    /// Where there was no program to run, or nothing to compare it with.
    pub skipped: Vec<Unmeasured>,
}

/// The figures of one program under one configuration.
#[derive(Clone, Debug, Serialize)]
pub struct Row {
    /// The path of the program.
    pub program: String,
    /// The name of the configuration.
    pub config: String,
    /// The position of the configuration, since names can repeat.
    #[serde(skip)]
    pub column: usize,
    /// The instructions in its code. None for an ELF file, which has its library mixed in.
    #[serde(rename = "static")]
    pub size: Option<u64>,
    /// The instructions executed, with the cost of library calls.
    pub dynamic: u64,
    /// The cycles taken.
    pub cycles: u64,
    /// The loads from the stack and the stores to it.
    pub stack_accesses: u64,
}

/// A program that has no figures.
#[derive(Clone, Debug, Serialize)]
pub struct Unmeasured {
    /// The path of the program.
    pub program: String,
    /// The name of the configuration, unless it has none under any.
    pub config: Option<String>,
    /// Why.
    pub reason: String,
}

/// Why one configuration of a program has no figures.
enum Problem {
    Failed(String),
    Skipped(String),
}

/// A program, and the run that others are compared with.
struct Control<'a> {
    path: &'a Path,
    specimen: Specimen,
    baseline: Outcome,
}

impl Measure<'_> {
    /// Measures each file as a program of its own, on the current thread pool.
    pub fn run(&self, paths: &[PathBuf]) -> Measurements {
        let configs = self.configurations.iter().map(|configuration| configuration.name.clone());
        let mut all = Measurements { configs: configs.collect(), ..Measurements::default() };
        let results: Vec<_> = paths.par_iter().map(|path| self.program(path)).collect();
        for (path, result) in paths.iter().zip(results) {
            let unmeasured =
                |config, reason| Unmeasured { program: path.display().to_string(), config, reason };
            let columns = result.unwrap_or_else(|reason| {
                all.skipped.push(unmeasured(None, reason));
                Vec::new()
            });
            for (column, name) in columns.into_iter().zip(&all.configs) {
                match column {
                    Ok(row) => all.rows.push(row),
                    Err(Problem::Failed(reason)) => {
                        all.failures.push(unmeasured(Some(name.clone()), reason))
                    }
                    Err(Problem::Skipped(reason)) => {
                        all.skipped.push(unmeasured(Some(name.clone()), reason))
                    }
                }
            }
        }
        all
    }

    fn program(&self, path: &Path) -> Result<Vec<Result<Row, Problem>>, String> {
        let specimen = Specimen::from_file(path, self.c).map_err(|error| error.to_string())?;
        let image = build(&specimen, &Order::default(), Settings::new(&Faults::NONE))?;
        let options = Options { stdin: &specimen.program.stdin, ..Options::default() };
        let baseline = Machine::new().run(&Executable::from(&image), &options);
        if !matches!(baseline.end, End::Exit(_)) {
            return Err(format!("at the baseline it ends with: {}", baseline.end));
        }
        let control = Control { path, specimen, baseline };
        let columns = (0..self.configurations.len()).into_par_iter();
        let columns: Vec<_> = columns.map(|column| self.column(&control, column)).collect();
        // A program with undefined behaviour may differ with no compiler at fault.
        if columns.iter().any(|column| matches!(column, Err(Problem::Failed(_)))) {
            consult_reference(&control.specimen)?;
        }
        Ok(columns)
    }

    fn column(&self, control: &Control, column: usize) -> Result<Row, Problem> {
        let Configuration { name, compiler } = &self.configurations[column];
        let image = match compiler {
            Compiler::BuiltIn(order) => build(
                &control.specimen,
                order,
                Settings { core: self.core, ..Settings::new(self.faults) },
            )
            .map_err(Problem::Failed)?,
            Compiler::Outside(command) => {
                self.build_outside(command, control.path).map_err(Problem::Skipped)?
            }
        };
        let Control { specimen, baseline, .. } = control;
        // The margin is for a compiler that brings its own library, whose work is not a flat cost.
        let fuel = baseline.instructions.saturating_mul(100).saturating_add(10_000_000);
        let options = Options {
            stdin: &specimen.program.stdin,
            fuel,
            stack: Options::MAX_STACK,
            ..Options::default()
        };
        let mut timing = Timing::new(self.core);
        let outcome = Machine::new().run_attached(
            &Executable::from(&image),
            &options,
            None,
            Some(&mut timing),
        );
        if let End::Unsupported(what) = outcome.end {
            return Err(Problem::Skipped(what.to_string()));
        }
        if (outcome.end, &outcome.stdout) != (baseline.end, &baseline.stdout) {
            let [expected, actual] = describe_mismatch(
                "output",
                (baseline.end, &baseline.stdout),
                (outcome.end, &outcome.stdout),
            );
            return Err(Problem::Failed(format!("expected {expected}\nbut got  {actual}")));
        }
        let statistics = timing.statistics();
        Ok(Row {
            program: control.path.display().to_string(),
            config: name.clone(),
            column,
            size: static_count(&image),
            dynamic: outcome.instructions,
            cycles: statistics.cycles,
            stack_accesses: statistics.stack.loads + statistics.stack.stores,
        })
    }

    fn build_outside(&self, command: &CompilerCommand, path: &Path) -> Result<Image, String> {
        let output = command.compile(path, self.timeout).map_err(|error| error.to_string())?;
        if asm::is_elf(&output) {
            return asm::load_elf(&output).map_err(|error| error.to_string());
        }
        toolchain::link(&[Source { name: "<its output>", text: &output }])
            .map_err(|error| error.to_string())
    }
}

fn build(specimen: &Specimen, order: &Order, settings: Settings<'_>) -> Result<Image, String> {
    let assembly = toolchain::baseline(&specimen.program.typed, settings.faults)
        .and_then(|baseline| toolchain::run_passes(baseline, order, settings, |_, _, _| {}))
        .and_then(|program| Ok(emit::assembly(&program, settings.faults, SourceLines::Omitted)?));
    toolchain::link_one(&assembly.map_err(|error| error.to_string())?)
        .map_err(|error| error.to_string())
}

fn static_count(image: &Image) -> Option<u64> {
    let is_assembled = !image.origins.is_empty();
    let code = image.segments.iter().filter(|segment| segment.executable);
    is_assembled.then(|| code.map(|segment| segment.size / 4).sum())
}
