//! Counting the instructions and cycles of programs under several orders and compilers.
//!
//! A figure is given only for a program that prints what the baseline prints and exits as it does.

use std::path::{Path, PathBuf};

use phasefuzz_back::Faults;
use phasefuzz_back::emit::SourceLines;
use phasefuzz_back::passes::Order;
use phasefuzz_front as front;
use phasefuzz_isa::Core;
use phasefuzz_machine::{End, Machine, Options, Outcome, Timing};
use rayon::prelude::*;
use serde::Serialize;

use crate::failure::Kind;
use crate::judge::{consult_reference, run_once};
use crate::mismatch::describe_mismatch;
use crate::program::{Runtime, Specimen};
use crate::subject::{PassId, Subject};
use crate::toolchain;

/// A way to compile: a column of the result.
pub struct Configuration {
    /// What the user calls it.
    pub name: String,
    /// The compiler.
    pub subject: Box<dyn Subject>,
    /// Its passes.
    pub order: Vec<PassId>,
}

/// What to measure with.
pub struct Measure<'a> {
    /// The ways to compile each program.
    pub configurations: &'a [Configuration],
    /// How our compiler reads C.
    pub c: &'a front::Options,
    /// The core whose cycles are counted.
    pub core: &'a Core,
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
        let mut runtimes = self.configurations.iter().map(|it| it.subject.runtime());
        let runtime = runtimes.find(|it| !it.is_empty()).unwrap_or(Runtime::NONE);
        let specimen =
            Specimen::from_file(path, self.c, runtime).map_err(|error| error.to_string())?;
        let baseline = self.baseline(path, &specimen)?;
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
        let Configuration { name, subject, order } = &self.configurations[column];
        let runnable = subject.compile_file(control.path, self.c, order).map_err(|failure| {
            let says_nothing = failure.kind == Kind::Unjudged || failure.invocation.is_some();
            (if says_nothing { Problem::Skipped } else { Problem::Failed })(failure.in_full())
        })?;
        let executable = runnable.executable().ok_or_else(|| {
            Problem::Skipped(
                "only the simulator counts, and --run runs the program elsewhere".into(),
            )
        })?;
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
        let outcome = Machine::new().run_attached(&executable, &options, None, Some(&mut timing));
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
            size: runnable.assembled_size(),
            dynamic: outcome.instructions,
            cycles: statistics.cycles,
            stack_accesses: statistics.stack.loads + statistics.stack.stores,
        })
    }

    /// The run at our baseline; or, with a runtime in assembly, at that of the compiler that has it.
    fn baseline(&self, path: &Path, specimen: &Specimen) -> Result<Outcome, String> {
        let program = &specimen.program;
        let mut subjects = self.configurations.iter().map(|configuration| &configuration.subject);
        let runnable = match subjects
            .find(|it| program.has_opaque_runtime && !it.runtime().is_empty())
        {
            Some(subject) => subject.compile_file(path, self.c, &[]).map_err(|it| it.in_full())?,
            None => {
                let text = toolchain::compile(
                    &program.typed,
                    &Order::default(),
                    &Faults::NONE,
                    SourceLines::Omitted,
                );
                let image = toolchain::link_one(&text.map_err(|error| error.to_string())?);
                image.map_err(|error| error.to_string())?.into()
            }
        };
        run_once(&runnable, &program.stdin).map_err(|failure| failure.in_full())
    }
}
