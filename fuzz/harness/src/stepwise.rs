//! Compiling for a person who wants to see the steps: what each pass counted, and the IR it left.

use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;

use phasefuzz_asm::{self as asm, Source};
use phasefuzz_back::finalize::{FinalizeError, finalize};
use phasefuzz_back::ir::Program;
use phasefuzz_back::passes::{RuleKind, Settings, Step, Tally};
use phasefuzz_back::{self as back, Faults, UnknownName};
use phasefuzz_front::{self as front, SourceMap};
use serde::Serialize;

use crate::file_kind::FileKind;
use crate::files;
use crate::load::{CProgram, LoadError, load_c};
use crate::spelling::name_of;
use crate::toolchain::{self, CompileError, Unlifted};
use crate::user::{AnyPass, Draft, DraftError};

/// Why a program could not be taken through the passes.
#[derive(Debug, thiserror::Error)]
pub enum StepwiseError {
    /// A file could not be read, or its C was refused.
    #[error(transparent)]
    Load(#[from] LoadError),
    /// The compiler failed.
    #[error(transparent)]
    Compile(#[from] CompileError),
    /// A pass failed.
    #[error(transparent)]
    Step(#[from] DraftError),
    /// The assembler refused a file.
    #[error(transparent)]
    Assembly(#[from] asm::Error),
    /// A file is not what the passes can start from.
    #[error("{}: {}", .0.display(), .1)]
    Input(PathBuf, String),
    /// A dump would never be made.
    #[error("the order has no such step to dump after: {0}")]
    NoSuchStep(UnknownName),
}

/// The IR that the passes start from: the baseline of C files, or what one file of assembly or of
/// IR holds. `note` hears of each function of the assembly that stays as text.
pub fn load(
    paths: &[PathBuf],
    options: &front::Options,
    faults: &Faults,
    note: impl FnMut(Unlifted),
) -> Result<(Program, SourceMap), StepwiseError> {
    match paths.iter().find(|path| FileKind::by_name(path) != FileKind::C) {
        Some(path) if paths.len() > 1 => {
            Err(StepwiseError::Input(path.into(), "assembly or IR must be the only file".into()))
        }
        Some(path) if FileKind::by_name(path) == FileKind::Ir => {
            Ok((load_ir(path)?, SourceMap::new()))
        }
        Some(path) => {
            let (name, text) =
                (path.to_string_lossy(), files::read(path).map_err(LoadError::from)?);
            Ok((toolchain::lift(Source { name: &name, text: &text }, note)?, SourceMap::new()))
        }
        None => {
            // The syntax trees go first, so that the IR can have their memory.
            let CProgram { typed, sources, .. } = load_c(paths, options)?;
            match toolchain::baseline(&typed, faults) {
                Err(CompileError::Refused(cause)) => {
                    Err(LoadError::refused(&cause, &sources).into())
                }
                baseline => Ok((baseline?, sources)),
            }
        }
    }
}

fn load_ir(path: &Path) -> Result<Program, StepwiseError> {
    let refused = |cause: &dyn ToString| StepwiseError::Input(path.into(), cause.to_string());
    let text = files::read_text(path).map_err(LoadError::from)?;
    let mut program: Program = text.parse().map_err(|cause| refused(&cause))?;
    let verdict = back::verify_program(&program).and(back::verify_data(&program.module));
    verdict.map_err(|cause| refused(&cause))?;
    // Analyses keep a row for each number up to the highest, and people leave gaps.
    program.functions.iter_mut().for_each(|function| Arc::make_mut(function).canonicalize());
    Ok(program)
}

/// Steps after which the IR is wanted: `all`, `PASS`, or `PASS#N` for its Nth run.
#[derive(Clone, Debug)]
pub struct DumpPoint {
    text: String,
    pass: Option<String>,
    run: Option<usize>,
}

impl FromStr for DumpPoint {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<DumpPoint, Self::Err> {
        let (name, run) =
            text.split_once('#').map_or((text, None), |(name, run)| (name, Some(run)));
        let run = run.map(str::parse).transpose().map_err(|_| "a number must follow the `#`")?;
        let pass = (text != "all").then(|| name_of(name).trim().into());
        Ok(DumpPoint { text: text.into(), pass, run })
    }
}

impl DumpPoint {
    fn selects(&self, step: &AnyPass, run: usize) -> bool {
        self.pass.as_ref().is_none_or(|pass| pass == step.name())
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
    pub order: &'a [AnyPass],
    /// The faults, and any limit on the rewrites of the whole order.
    pub settings: Settings<'a>,
    /// The steps after which to show the IR.
    pub dump_after: &'a [DumpPoint],
    /// Whether to make a report of each step, which takes a finalize each.
    pub report: bool,
}

impl Stepwise<'_> {
    /// Runs the order. `dump` gets each selected step as it ends: the step, which run of its pass
    /// that is, and the IR. `note` hears of each function that a user's pass leaves as text.
    pub fn run(
        &self,
        program: Program,
        mut dump: impl FnMut(&AnyPass, usize, &Program),
        mut note: impl FnMut(Unlifted),
    ) -> Result<(Draft, Vec<StepReport>), StepwiseError> {
        let runs = run_numbers(self.order);
        let steps = || self.order.iter().zip(runs.iter().copied());
        let is_unused = |point: &&DumpPoint| {
            point.pass.is_some() && !steps().any(|(step, run)| point.selects(step, run))
        };
        if let Some(point) = self.dump_after.iter().find(is_unused) {
            let names = self.order.iter().map(AnyPass::name);
            return Err(StepwiseError::NoSuchStep(UnknownName::among("step", &point.text, names)));
        }
        let (mut draft, mut settings, mut reports) =
            (Draft::from(program), self.settings, Vec::new());
        let mut before = self.size(&draft)?;
        for (step, run) in steps() {
            let (rewrites, rules) = match (step, draft.apply(step, settings, &mut note)?) {
                (AnyPass::Ours(step), Some(tally)) => (tally.rewrites, rule_counts(*step, &tally)),
                _ => (0, Vec::new()),
            };
            settings.rewrite_limit = settings.rewrite_limit.map(|left| left - rewrites);
            if self.dump_after.iter().any(|point| point.selects(step, run)) {
                dump(step, run, &draft.program);
            }
            let after = self.size(&draft)?;
            let report =
                |(before, after)| StepReport { pass: step.to_string(), before, after, rules };
            reports.extend(before.zip(after).map(report));
            before = after;
        }
        Ok((draft, reports))
    }

    fn size(&self, draft: &Draft) -> Result<Option<u64>, CompileError> {
        let of_ir = || static_count(&draft.program, self.settings.faults);
        Ok(self.report.then(|| draft.returned_size().map_or_else(of_ir, Ok)).transpose()?)
    }
}

/// Which run of its pass each step is, counted from 1.
fn run_numbers(order: &[AnyPass]) -> Vec<usize> {
    let mut runs = rustc_hash::FxHashMap::default();
    let run = |step| *runs.entry(AnyPass::name(step)).and_modify(|run| *run += 1).or_insert(1);
    order.iter().map(run).collect()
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
