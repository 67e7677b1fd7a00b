//! `phasefuzz run`: one program, in the simulator or the reference interpreter.

use std::ffi::OsString;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use phasefuzz_harness::asm::Image;
use phasefuzz_harness::file_kind::FileKind;
use phasefuzz_harness::front::Diagnostic;
use phasefuzz_harness::isa::Core;
use phasefuzz_harness::load::load_c;
use phasefuzz_harness::machine::{
    self, AbiChecks, Console, End, Machine, Observer, Stream, Timing,
};
use phasefuzz_harness::reference::{self, Limit};
use phasefuzz_harness::run::{self, Breakpoint, Breakpoints, Profile, Recipe, Trace};
use phasefuzz_render::{write_profile, write_statistics};

use crate::console::Streams;
use crate::exit::{Exit, complain, warn};
use crate::options::{COptions, CoreOption, PassOptions};

/// The status for this command's own errors, which leaves the low ones to the program.
pub const EXIT_ON_ERROR: Exit = Exit(125);

/// Run C, assembly or a static RV64 executable in the simulator
///
/// The exit status is the program's: 128 plus the signal after a trap, 134 after a broken rule, 124
/// when the fuel runs out, and 125 if it could not be run.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  phasefuzz run prog.c --passes regalloc --stats")]
pub struct Args {
    /// The C and assembly (.s) files of one program, or one ELF file
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    /// The program's arguments
    #[arg(last = true, value_name = "ARGS")]
    arguments: Vec<OsString>,

    /// Print instructions, modelled cycles, stalls and stack traffic
    #[arg(long)]
    stats: bool,

    #[command(flatten)]
    core: CoreOption,

    /// Print each instruction executed, with its result and its line
    #[arg(long)]
    trace: bool,

    /// Print the registers whenever this line of C or assembly is reached
    #[arg(long = "break", value_name = "FILE:LINE")]
    breakpoints: Vec<Breakpoint>,

    /// Print the instructions executed by function and by line
    #[arg(long)]
    profile: bool,

    /// Stop after N instructions
    #[arg(long, value_name = "N", default_value_t = 100_000_000_000)]
    fuel: u64,

    /// The size of the stack
    #[arg(long, value_name = "MIB", default_value_t = machine::Options::default().stack >> 20)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=machine::Options::MAX_STACK >> 20))]
    stack: u64,

    /// Whether to check the calling convention [default: in programs that start at main]
    #[arg(long, value_name = "BOOL")]
    abi_checks: Option<bool>,

    /// Interpret the C, stopping at undefined behaviour, in place of compiling it
    #[arg(long, conflicts_with_all = ["stats", "core", "trace", "breakpoints", "profile"])]
    #[arg(conflicts_with_all = ["stack", "abi_checks", "PassOptions"])]
    reference: bool,

    #[command(flatten)]
    passes: PassOptions,

    #[command(flatten)]
    c: COptions,
}

impl Args {
    fn argv(&self) -> impl Iterator<Item = &std::ffi::OsStr> {
        [self.files[0].as_os_str()].into_iter().chain(self.arguments.iter().map(|it| &**it))
    }
}

pub fn run(args: Args) -> Result<Exit> {
    if args.reference {
        return interpret(&args);
    }
    let (c, order, faults) = (args.c.to_options(), args.passes.order()?, args.passes.faults());
    let core = args.core.load()?;
    let recipe = Recipe { c: &c, order: &order, faults: &faults, core: &core };
    let image = run::build(&args.files, recipe, warn)?;
    let outcome = simulate(&args, &image, &core)?;
    if !matches!(outcome.end, End::Exit(_)) {
        complain(&format!("error: {}", run::describe_end(&outcome, &image)));
    }
    Ok(run::shell_status(outcome.end).map_or(EXIT_ON_ERROR, Exit))
}

/// Runs the program under the observers that were asked for, and prints what they saw.
fn simulate(args: &Args, image: &Image, core: &Core) -> Result<machine::Outcome> {
    let mut timing = (args.stats || args.core.is_given()).then(|| Timing::new(core));
    let mut profile = args.profile.then(Profile::default);
    // The two share stderr, so their lines keep their order only if one buffer at most holds them.
    let buffer = if args.breakpoints.is_empty() { 1 << 16 } else { 0 };
    let mut trace =
        args.trace.then(|| Trace::new(image, BufWriter::with_capacity(buffer, io::stderr())));
    let mut breakpoints = match &args.breakpoints[..] {
        [] => None,
        lines => Some(Breakpoints::new(image, lines, io::LineWriter::new(io::stderr()))?),
    };
    let mut observers: Vec<&mut dyn Observer> = Vec::new();
    observers.extend(timing.as_mut().map(|it| it as &mut dyn Observer));
    observers.extend(profile.as_mut().map(|it| it as &mut dyn Observer));
    observers.extend(trace.as_mut().map(|it| it as &mut dyn Observer));
    observers.extend(breakpoints.as_mut().map(|it| it as &mut dyn Observer));

    let options = machine::Options {
        fuel: args.fuel,
        stack: args.stack << 20,
        args: &args.argv().map(|it| it.as_encoded_bytes().to_vec()).collect::<Vec<_>>(),
        abi_checks: match args.abi_checks {
            None => AbiChecks::FromMain,
            Some(true) => AbiChecks::Always,
            Some(false) => AbiChecks::Never,
        },
        ..machine::Options::default()
    };
    let mut streams = Streams::new();
    let observer = (!observers.is_empty()).then_some(&mut observers as &mut dyn Observer);
    let outcome =
        Machine::new().run_attached(&image.into(), &options, Some(&mut streams), observer);
    streams.finish()?;
    trace.map_or(Ok(()), Trace::finish)?;
    breakpoints.map_or(Ok(()), Breakpoints::finish)?;

    if let Some(timing) = timing {
        write_statistics(io::stderr(), outcome.instructions, &timing.statistics())?;
    }
    if let Some(profile) = profile {
        let tables = [("function", profile.functions(image)), ("line", profile.lines(image))];
        for (what, shares) in tables.iter().filter(|(_, shares)| !shares.is_empty()) {
            writeln!(io::stderr())?;
            write_profile(io::stderr(), what, shares, outcome.instructions)?;
        }
    }
    Ok(outcome)
}

fn interpret(args: &Args) -> Result<Exit> {
    let is_c = |file: &PathBuf| FileKind::by_name(file) == FileKind::C;
    ensure!(args.files.iter().all(is_c), "--reference runs only C");
    let program = load_c(&args.files, &args.c.to_options())?;
    let argv: Vec<String> = args.argv().map(|it| it.to_string_lossy().into()).collect();
    let options = reference::Options { args: &argv, steps: args.fuel, ..Default::default() };
    let mut streams = Streams::new();
    // The interpreter takes its input up front, so a first run shows whether to wait for any.
    let mut outcome = reference::run(&program.typed, &options);
    if outcome.read_input {
        outcome = reference::run(
            &program.typed,
            &reference::Options { stdin: streams.whole_input(), ..options },
        );
    }
    streams.write(Stream::Stdout, &outcome.stdout);
    streams.write(Stream::Stderr, &outcome.stderr);
    streams.finish()?;
    let (message, status) = match outcome.end {
        reference::End::Exit(status) => return Ok(Exit(status)),
        reference::End::Abort => ("error: abort".into(), run::STOPPED_STATUS),
        reference::End::Undefined(kind, loc) => {
            (Diagnostic::new(loc, kind.to_string()).render(&program.sources), run::STOPPED_STATUS)
        }
        reference::End::Exceeded(Limit::Steps) => {
            (format!("error: out of fuel after {} steps", args.fuel), run::OUT_OF_FUEL_STATUS)
        }
        end => bail!("{end}"),
    };
    complain(&message);
    Ok(Exit(status))
}
