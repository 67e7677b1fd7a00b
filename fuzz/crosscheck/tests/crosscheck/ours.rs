//! Our compiler, as the other tests need it.

use std::path::PathBuf;

use anyhow::Result;
use phasefuzz_harness::back::Faults;
use phasefuzz_harness::back::emit::SourceLines;
use phasefuzz_harness::back::passes::{Order, PASSES, Step};
use phasefuzz_harness::{front, load, toolchain};

/// The baseline, and every pass once.
pub fn orders() -> [Order; 2] {
    [Order::default(), Order(PASSES.iter().copied().map(Step::new).collect())]
}

/// The assembly of a C file.
pub fn compile(path: impl Into<PathBuf>, order: &Order) -> Result<String> {
    let program = load::load_c(&[path.into()], &front::Options::default())?;
    let lines = SourceLines::Directives(&program.sources);
    Ok(toolchain::compile(&program.typed, order, &Faults::NONE, lines)?)
}
