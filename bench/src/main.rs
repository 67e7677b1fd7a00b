//! Benchmarks of phasefuzz beside its peers. Each is one file with an `Args` and a `run`.

use clap::Parser;
use phasefuzz_harness::threads;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Measures phasefuzz and a peer side by side, in one run.
#[derive(Parser)]
enum Benchmark {}

fn main() -> anyhow::Result<()> {
    threads::on_large_stack(|| match Benchmark::parse() {})
}
