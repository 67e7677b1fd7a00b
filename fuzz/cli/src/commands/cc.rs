//! `phasefuzz cc`

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::ensure;
use phasefuzz_harness::back::emit::SourceLines;
use phasefuzz_harness::back::ir::Program;
use phasefuzz_harness::back::passes::Settings;
use phasefuzz_harness::files::FileError;
use phasefuzz_harness::stepwise::{self, DumpPoint, StepReport, Stepwise};
use phasefuzz_harness::user::AnyPass;
use phasefuzz_render::{compilation_json, write_json, write_steps};

use crate::exit::{Exit, warn};
use crate::options::{COptions, CoreOption, PassOptions, UserPassOptions};

#[derive(clap::Args)]
#[command(after_help = "Example:
  phasefuzz cc prog.c --passes regalloc,copyprop,dce --stats -o prog.s")]
pub struct Args {
    /// The C files of one program, or one file of assembly (.s) or IR (.ir)
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,

    /// Write to FILE in place of standard output
    #[arg(short, long, value_name = "FILE", conflicts_with = "json")]
    output: Option<PathBuf>,

    /// Only preprocess
    #[arg(short = 'E', conflicts_with_all = ["emit", "annotate", "debug", "stats", "dump_after"])]
    preprocess: bool,

    /// Write assembly, which is the default
    #[arg(short = 'S', conflicts_with = "emit")]
    _assembly: bool,

    /// What to write
    #[arg(long, value_enum, default_value_t)]
    emit: Emit,

    /// Put each line of C above its assembly, as a comment
    #[arg(long)]
    annotate: bool,

    /// Record the lines of C in .file and .loc directives
    #[arg(short = 'g', conflicts_with = "annotate")]
    debug: bool,

    /// Show on standard error what each pass did, by rule
    #[arg(long)]
    stats: bool,

    /// Show the IR on standard error after a pass, its Nth run, or all
    #[arg(long, value_name = "PASS|PASS#N|all", value_delimiter = ',')]
    dump_after: Vec<DumpPoint>,

    /// Make only the first N rewrites of the whole order
    #[arg(long, value_name = "N")]
    rewrite_limit: Option<u64>,

    /// Print the output and the statistics as one JSON object
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    core: CoreOption,

    #[command(flatten)]
    passes: PassOptions,

    #[command(flatten)]
    user_passes: UserPassOptions,

    #[command(flatten)]
    c: COptions,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum Emit {
    /// Assembly for GNU as
    #[default]
    Asm,
    /// Assembly that relies only on the psABI, as a pass of --pass-cmd gets it
    Plain,
    /// That, with comments from which a later `cc` has the slots and types again
    Facts,
    /// The IR, before finalize
    Ir,
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let destination = args.output.as_deref().filter(|&path| path != Path::new("-"));
    if let Some(path) = destination {
        ensure!(
            !is_source(path, &args),
            "{} is a source file, so it will not be overwritten",
            path.display()
        );
    }
    let (output, steps) = match args.preprocess {
        true => (stepwise::preprocess(&args.files, &args.c.to_options())?, Vec::new()),
        false => compile(&args)?,
    };
    if args.stats {
        write_steps(io::stderr().lock(), &steps)?;
    }
    match destination {
        // Not through a temporary file, since the path may be a device or a pipe.
        Some(path) => fs::write(path, output).map_err(FileError::during("write", path))?,
        None if args.json => write_json(io::stdout().lock(), &compilation_json(&output, &steps))?,
        None => io::stdout().lock().write_all(&output)?,
    }
    Ok(Exit::CLEAN)
}

/// Whether `path` is an input, or is C that assembly would replace, as after `-o *.c`.
fn is_source(path: &Path, args: &Args) -> bool {
    let Ok(existing) = path.canonicalize() else { return false };
    let is_c = path.extension().is_some_and(|extension| extension == "c" || extension == "h");
    (is_c && !args.preprocess)
        || args.files.iter().any(|file| file.canonicalize().is_ok_and(|file| file == existing))
}

fn compile(args: &Args) -> anyhow::Result<(Vec<u8>, Vec<StepReport>)> {
    ensure!(
        args.emit == Emit::Asm || !(args.annotate || args.debug),
        "only `--emit asm` can show the lines of C"
    );
    let faults = args.passes.faults();
    let (start, sources) = stepwise::load(&args.files, &args.c.to_options(), &faults, warn)?;
    let stepwise = Stepwise {
        order: &args.passes.order_with(&args.user_passes)?,
        settings: Settings {
            core: &args.core.load()?,
            rewrite_limit: args.rewrite_limit,
            ..Settings::new(&faults)
        },
        dump_after: &args.dump_after,
        report: args.stats || args.json,
    };
    let mut dumped = Ok(());
    let dump = |step: &AnyPass, run, program: &Program| {
        let dump = format!("# after {step}, run {run}\n{program}\n");
        if dumped.is_ok() {
            dumped = io::stderr().write_all(dump.as_bytes());
        }
    };
    let (draft, steps) = stepwise.run(start, dump, warn)?;
    dumped?;
    let lines = match (args.annotate, args.debug) {
        (true, _) => SourceLines::Comments(&sources),
        (_, true) => SourceLines::Directives(&sources),
        _ => SourceLines::Omitted,
    };
    let output = match args.emit {
        Emit::Asm => draft.assembly(&faults, lines)?,
        Emit::Plain => draft.handover()?.text().into(),
        Emit::Facts => draft.handover()?.text_with_facts(),
        Emit::Ir => draft.program.to_string(),
    };
    Ok((output.into(), steps))
}
