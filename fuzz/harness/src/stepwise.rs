//! Compiling for a person who wants to see the steps: what each pass counted, and the IR it left.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use phasefuzz_asm::{self as asm, Source};
use phasefuzz_back::finalize::{FinalizeError, finalize};
use phasefuzz_back::ir::Program;
use phasefuzz_back::passes::{Order, OrderError, RuleKind, Settings, Step, Tally};
use phasefuzz_back::{self as back, Faults};
use phasefuzz_front::{self as front, SourceMap};
use serde::Serialize;

use crate::files;
use crate::load::{LoadError, load_c};
use crate::run::is_assembly;
use crate::toolchain::{self, CompileError, Unlifted};

/// Why a program could not be taken through the passes.
#[derive(Debug, thiserror::Error)]
pub enum StepwiseError {
    /// A file could not be read, or its C was refused.
    #[error(transparent)]
    Load(#[from] LoadError),
    /// The compiler failed.
    #[error(transparent)]
    Compile(#[from] CompileError),
    /// The assembler refused a file.
    #[error(transparent)]
    Assembly(#[from] asm::Error),
    /// A file is not what the passes can start from.
    #[error("{}: {}", .0.display(), .1)]
    Input(PathBuf, String),
    /// A dump would never be made.
    #[error("the order has no such step to dump after: `{0}`")]
    NoSuchStep(String),
}

/// The IR that the passes start from: the baseline of C files, or what one file of assembly or of
/// IR holds. `note` hears of each function of the assembly that stays as text.
pub fn load(
    paths: &[PathBuf],
    options: &front::Options,
    faults: &Faults,
    note: impl FnMut(Unlifted),
) -> Result<(Program, SourceMap), StepwiseError> {
    let is_ir = |path: &Path| path.extension().is_some_and(|extension| extension == "ir");
    match paths.iter().find(|path| is_ir(path) || is_assembly(path)) {
        Some(path) if paths.len() > 1 => {
            Err(StepwiseError::Input(path.into(), "assembly or IR must be the only file".into()))
        }
        Some(path) if is_ir(path) => Ok((load_ir(path)?, SourceMap::new())),
        Some(path) => {
            let (name, text) =
                (path.to_string_lossy(), files::read(path).map_err(LoadError::from)?);
            Ok((toolchain::lift(Source { name: &name, text: &text }, note)?, SourceMap::new()))
        }
        None => {
            let program = load_c(paths, options)?;
            match toolchain::baseline(&program.typed, faults) {
                Err(CompileError::Refused(cause)) => {
                    Err(LoadError::refused(&cause, &program.sources).into())
                }
                baseline => Ok((baseline?, program.sources)),
            }
        }
    }
}

fn load_ir(path: &Path) -> Result<Program, StepwiseError> {
    let refused = |cause: &dyn ToString| StepwiseError::Input(path.into(), cause.to_string());
    let bytes = files::read(path).map_err(LoadError::from)?;
    let text = String::from_utf8_lossy(&bytes);
    let program = text.trim_start_matches('\u{feff}').parse().map_err(|cause| refused(&cause))?;
    back::verify_program(&program).map_err(|cause| refused(&cause))?;
    Ok(program)
}

/// Steps after which the IR is wanted: `all`, `PASS`, or `PASS#N` for its Nth run.
#[derive(Clone, Debug)]
pub struct DumpPoint {
    text: String,
    pass: Option<&'static str>,
    run: Option<usize>,
}

impl FromStr for DumpPoint {
    type Err = String;

    fn from_str(text: &str) -> Result<DumpPoint, String> {
        let (name, run) =
            text.split_once('#').map_or((text, None), |(name, run)| (name, Some(run)));
        let run = run.map(str::parse).transpose().map_err(|_| "a number must follow the `#`")?;
        let step = (text != "all").then(|| name.parse()).transpose();
        let pass =
            step.map_err(|error: OrderError| error.to_string())?.map(|step: Step| step.pass.name);
        Ok(DumpPoint { text: text.into(), pass, run })
    }
}

impl DumpPoint {
    fn selects(&self, step: Step, run: usize) -> bool {
        self.pass.is_none_or(|pass| pass == step.pass.name)
            && self.run.is_none_or(|wanted| wanted == run)
    }
}

/// What one step did.
#[derive(Clone, Debug, Serialize)]
pub struct StepReport {
    /// The pass, with its parameters.
    pub pass: String,
    /// The static count before it.
    pub before: u64,
    /// The static count after it.
    pub after: u64,
    /// The rules that applied at all.
    pub rules: Vec<RuleCount>,
}

/// How often a rule applied.
#[derive(Clone, Debug, Serialize)]
pub struct RuleCount {
    /// Its name.
    pub name: &'static str,
    /// What it counts.
    pub summary: &'static str,
    /// False if it counts a reason for leaving code alone.
    pub rewrites: bool,
    /// How often.
    pub count: u32,
}

/// A run of an order, and what to show of it.
pub struct Stepwise<'a> {
    /// The passes.
    pub order: &'a Order,
    /// The faults, and any limit on the rewrites of the whole order.
    pub settings: Settings<'a>,
    /// The steps after which to show the IR.
    pub dump_after: &'a [DumpPoint],
    /// Whether to make a report of each step, which takes a finalize each.
    pub report: bool,
}

impl Stepwise<'_> {
    /// Runs the order. `dump` gets each selected step as it ends: the step, which run of its pass
    /// that is, and the IR.
    pub fn run(
        &self,
        program: Program,
        mut dump: impl FnMut(Step, usize, &Program),
    ) -> Result<(Program, Vec<StepReport>), StepwiseError> {
        let runs = run_numbers(self.order);
        let is_unused = |point: &&DumpPoint| {
            point.pass.is_some()
                && !self.order.0.iter().zip(&runs).any(|(&step, &run)| point.selects(step, run))
        };
        if let Some(point) = self.dump_after.iter().find(is_unused) {
            return Err(StepwiseError::NoSuchStep(point.text.clone()));
        }
        let size =
            |program: &Program| self.report.then(|| static_count(program, self.settings.faults));
        let mut sizes = Vec::from_iter(size(&program));
        let mut tallies = Vec::new();
        let program =
            toolchain::run_passes(program, self.order, self.settings, |step, tally, program| {
                let run = runs[tallies.len()];
                if self.dump_after.iter().any(|point| point.selects(step, run)) {
                    dump(step, run, program);
                }
                sizes.extend(size(program));
                tallies.push((step, tally));
            })?;
        let sizes: Vec<u64> =
            sizes.into_iter().collect::<Result<_, _>>().map_err(CompileError::from)?;
        let reports =
            tallies.iter().zip(sizes.array_windows()).map(|((step, tally), &[before, after])| {
                StepReport {
                    pass: step.to_string(),
                    before,
                    after,
                    rules: rule_counts(*step, tally),
                }
            });
        Ok((program, reports.collect()))
    }
}

/// Which run of its pass each step is, counted from 1.
fn run_numbers(order: &Order) -> Vec<usize> {
    let mut runs = rustc_hash::FxHashMap::default();
    order
        .0
        .iter()
        .map(|step| *runs.entry(step.pass.name).and_modify(|run| *run += 1).or_insert(1))
        .collect()
}

fn static_count(program: &Program, faults: &Faults) -> Result<u64, FinalizeError> {
    let count = |function: &std::sync::Arc<_>| {
        Ok(u64::from(finalize(function, faults)?.instruction_count()))
    };
    program.functions.iter().map(count).sum()
}

fn rule_counts(step: Step, tally: &Tally) -> Vec<RuleCount> {
    let applied = step.pass.rules.iter().zip(&tally.counts).filter(|(_, count)| **count > 0);
    let counted = applied.map(|(rule, &count)| RuleCount {
        name: rule.name,
        summary: rule.summary,
        rewrites: rule.kind == RuleKind::Rewrite,
        count,
    });
    counted.collect()
}

/// The files after preprocessing, one after another.
pub fn preprocess(paths: &[PathBuf], options: &front::Options) -> Result<Vec<u8>, LoadError> {
    let mut text = Vec::new();
    for path in paths {
        let mut sources = SourceMap::new();
        let result = front::preprocess(
            path,
            &files::read(path)?,
            options,
            &files::read_included,
            &mut sources,
        );
        text.extend(result.map_err(|cause| LoadError::refused(&cause, &sources))?);
    }
    Ok(text)
}
