//! `phasefuzz test`: golden tests.

use std::io;
use std::path::PathBuf;

use phasefuzz_harness::choice::Choice;
use phasefuzz_harness::golden::Compiler;
use phasefuzz_harness::isa::Core;
use phasefuzz_harness::run::Recipe;
use phasefuzz_harness::{files, golden, machine};
use phasefuzz_render::{write_json, write_tests};

use crate::exit::{Exit, warn};
use crate::options::{COptions, JobsOption, PassOptions, SubjectOptions, left_out};

/// Check that programs print what they should
///
/// X.c must print X.c.expected and exit with the number in X.c.status, given X.c.stdin. A file that
/// is absent stands for no output, status 0 and no input.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  phasefuzz test programs --passes regalloc,copyprop,dce")]
pub struct Args {
    /// C files, or folders to search for them; each file is a program
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// Fail a program that has not ended after N instructions
    #[arg(long, value_name = "N", default_value_t = machine::Options::default().fuel)]
    fuel: u64,

    #[command(flatten)]
    jobs: JobsOption,

    /// Print the result as JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    passes: PassOptions,

    #[command(flatten)]
    subjects: SubjectOptions,

    #[command(flatten)]
    c: COptions,
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let programs = files::find_c_files(&args.paths)?;
    let (c, faults) = (&args.c.to_options(), &args.passes.faults());
    let choice = Choice { faults: Some(faults.clone()), ..args.subjects.choice()? };
    let test = |compiler: Compiler<'_>| {
        args.jobs.install(|| golden::test_all(&programs, compiler, args.fuel))
    };
    let report = if choice.is_plain() {
        test(Compiler::BuiltIn(Recipe {
            c,
            order: &args.passes.order()?,
            faults,
            core: &Core::DEFAULT,
        }))?
    } else {
        let mut subject = choice.subject()?;
        let order = args.passes.choice().order(&mut *subject).map_err(anyhow::Error::msg)?;
        left_out(&*subject, &order).into_iter().for_each(warn);
        test(Compiler::Subject(&*subject, c, &order))?
    };
    match args.json {
        true => write_json(io::stdout().lock(), &report)?,
        false => write_tests(io::stdout().lock(), &report)?,
    }
    Ok(if report.failed == 0 { Exit::CLEAN } else { Exit::FOUND })
}
