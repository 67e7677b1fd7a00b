//! The `phasefuzz` command: arguments, progress and files. The logic is in `phasefuzz-harness`.

mod commands;
mod console;
mod exit;
mod options;
mod progress;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::Parser;
use phasefuzz_harness::threads;

use crate::commands::Command;
use crate::exit::Exit;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Checks that no combination or order of compiler passes changes what a C program does.
#[derive(Parser)]
#[command(name = "phasefuzz", version)]
#[command(after_help = "Examples:
  phasefuzz sweep --time 10s
  phasefuzz sweep prog.c --passes regalloc,copyprop,dce
  phasefuzz help sweep")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

fn main() -> ExitCode {
    let command = Cli::parse_from(with_long_std(std::env::args_os())).command;
    let on_error = command.exit_on_error();
    let exit = threads::on_large_stack(|| command.run()).unwrap_or_else(|it| Err(it.into()));
    exit.unwrap_or_else(|error| Exit::after_error(&error, on_error)).into()
}

/// Spells `-std=c11` as `--std=c11`, since clap has no long options with one dash.
fn with_long_std(args: impl Iterator<Item = OsString>) -> impl Iterator<Item = OsString> {
    let mut is_ours = true;
    args.map(move |arg| {
        is_ours &= arg != "--";
        match arg.to_str() {
            Some(text) if is_ours && text.starts_with("-std=") => format!("-{text}").into(),
            _ => arg,
        }
    })
}
