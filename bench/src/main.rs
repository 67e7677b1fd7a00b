//! Benchmarks of phasefuzz beside its peers. Each is one file with an `Args` and a `run`.

mod cases;
mod csmith;
mod detection;
mod generation;
mod llvm;
mod mutants;
mod neighbours;
mod optimiser;
mod orders;
mod reduction;
mod scaling;
mod simulation;
mod usual_loop;

use clap::Parser;
use phasefuzz_harness::threads;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Measures phasefuzz and a peer side by side, in one run.
#[derive(Parser)]
enum Benchmark {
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

fn main() -> anyhow::Result<()> {
    threads::on_large_stack(|| match Benchmark::parse() {
        Benchmark::Orders(args) => orders::run(args),
        Benchmark::Llvm(args) => llvm::run(args),
        Benchmark::Detection(args) => detection::run(args),
        Benchmark::Generation(args) => generation::run(args),
        Benchmark::Reduction(args) => reduction::run(args),
        Benchmark::Cases(args) => cases::run(args),
        Benchmark::Mutants(args) => mutants::run(args),
        Benchmark::Optimiser(args) => optimiser::run(args),
        Benchmark::Scaling(args) => scaling::run(args),
        Benchmark::Simulation(args) => simulation::run(args),
    })?
}
