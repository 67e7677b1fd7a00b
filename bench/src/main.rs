//! Benchmarks of phasefuzz beside its peers. Each is one file with an `Args` and a `run`.

mod cases;
mod compiling;
mod csmith;
mod detection;
mod fresh;
mod generation;
mod llvm;
mod mutants;
mod neighbours;
mod optimiser;
mod orders;
mod peers;
mod reduction;
mod scaling;
mod simulation;
mod usual_loop;

use std::io::{self, Write};

use anyhow::Result;
use clap::Parser;
use phasefuzz_harness::threads;

use crate::peers::Headline;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Measures phasefuzz and a peer side by side, in one run.
#[derive(Parser)]
enum Benchmark {
    /// The whole table of speed, from each benchmark that has a peer and a target
    Peers,
    /// Fresh programs checked at -O0 and -O2, beside Csmith, GCC and QEMU
    Fresh(fresh::Args),
    /// `cc` and `run`, beside GCC and TCC
    Compiling,
    /// Sweeps on two threads, beside one
    Threads,
    /// Distinct programs checked a second, beside `opt | llc | ld | qemu`
    Orders(orders::Args),
    /// Every order of eight LLVM passes, beside running each
    Llvm(llvm::Args),
    /// Programs and CPU time to find each planted fault, beside Csmith
    Detection(detection::Args),
    /// Tokens of C written a second, beside Csmith
    Generation(generation::Args),
    /// Reduction beside C-Vise
    Reduction(reduction::Args),
    /// The size and soundness of the case for each planted fault
    Cases(cases::Args),
    /// Swapped opcodes in GCC's output that 100 programs expose, beside Csmith
    Mutants(mutants::Args),
    /// The counts of our code beside GCC's, and what each pass is worth
    Optimiser(optimiser::Args),
    /// How the time of each stage and pass grows at ten times the size
    Scaling(scaling::Args),
    /// Short and long programs in the simulator, beside `qemu-riscv64`
    Simulation(simulation::Args),
}

impl Benchmark {
    /// Prints its details, and gives its lines of the table of speed.
    fn run(self) -> Result<Vec<Headline>> {
        let without_lines = |()| Vec::new();
        match self {
            Benchmark::Peers => {
                let run =
                    |args: &&[&str]| Benchmark::parse_from([&["peers"], *args].concat()).run();
                let all = peers::BENCHMARKS.iter().map(run).collect::<Result<Vec<_>>>()?;
                Ok(all.into_iter().flatten().collect())
            }
            Benchmark::Fresh(args) => fresh::run(args),
            Benchmark::Compiling => compiling::run(),
            Benchmark::Threads => orders::threads(),
            Benchmark::Orders(args) => orders::run(args),
            Benchmark::Generation(args) => generation::run(args),
            Benchmark::Reduction(args) => reduction::run(args),
            Benchmark::Simulation(args) => simulation::run(args),
            Benchmark::Llvm(args) => llvm::run(args).map(without_lines),
            Benchmark::Detection(args) => detection::run(args).map(without_lines),
            Benchmark::Cases(args) => cases::run(args).map(without_lines),
            Benchmark::Mutants(args) => mutants::run(args).map(without_lines),
            Benchmark::Optimiser(args) => optimiser::run(args).map(without_lines),
            Benchmark::Scaling(args) => scaling::run(args).map(without_lines),
        }
    }
}

fn main() -> Result<()> {
    let headlines = threads::on_large_stack(|| Benchmark::parse().run())??;
    if !headlines.is_empty() {
        write!(io::stdout(), "{}", peers::table(&headlines))?;
    }
    Ok(())
}
