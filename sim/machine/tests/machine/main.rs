//! The simulator, on small programs in assembly.

mod checks;
mod interpreters;
mod library;
mod linux;
mod timing;

use phasefuzz_asm::{Source, link};
use phasefuzz_machine::{End, Executable, Machine, Options, Outcome, library_address};

/// A program that starts at `entry`, whose statements may be separated by semicolons.
fn executable(entry: &str, body: &str) -> Executable {
    let text = format!(".globl {entry}\n{entry}:\n{body}\n");
    let image = link(&[Source { name: "test.s", text: text.as_bytes() }], library_address);
    Executable::from(&image.unwrap_or_else(|error| panic!("{error}")))
}

fn run_with(main: &str, options: &Options) -> Outcome {
    Machine::new().run(&executable("main", main), options)
}

fn run(main: &str) -> Outcome {
    run_with(main, &Options { fuel: 50_000_000, ..Options::default() })
}

fn end(main: &str) -> End {
    run(main).end
}

/// A function that keeps `ra` around `body`.
fn framed(body: &str) -> String {
    format!("addi sp, sp, -16; sd ra, 8(sp)\n{body}\nld ra, 8(sp); addi sp, sp, 16; ret\n")
}
