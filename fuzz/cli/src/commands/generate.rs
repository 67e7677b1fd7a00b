//! `phasefuzz gen`: prints a random program, or writes several with their expected results.

use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use phasefuzz_harness::files::{FileError, write_atomically};
use phasefuzz_harness::generator::{self, Generated};

use crate::exit::Exit;
use crate::options::GeneratorOptions;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  phasefuzz gen --seed 7 --size 40 --dialect c89 --without floats,goto
  phasefuzz gen --count 10 --out generated")]
pub struct Args {
    /// The seed of the first program [default: a random one]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,

    /// How many programs to write, with consecutive seeds
    #[arg(long, value_name = "N", default_value_t = 1, requires = "out")]
    count: u64,

    /// Write each program to DIR/SEED.c, with the result that `phasefuzz test` expects beside it
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    #[command(flatten)]
    generator: GeneratorOptions,
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let first = args.seed.unwrap_or_else(|| RandomState::new().hash_one(()) >> 32);
    let options = args.generator.to_options();
    let Some(folder) = args.out else {
        io::stdout().write_all(generator::from_seed(first, &options).source().as_bytes())?;
        return Ok(Exit::CLEAN);
    };
    fs::create_dir_all(&folder).map_err(FileError::during("create", &folder))?;
    for seed in (0..args.count).map(|index| first.wrapping_add(index)) {
        save(&generator::from_seed(seed, &options), &folder.join(format!("{seed}.c")))?;
    }
    Ok(Exit::CLEAN)
}

fn save(program: &Generated, path: &Path) -> anyhow::Result<()> {
    let source = program.source();
    match fs::read(path) {
        Ok(old) if old != source.as_bytes() => {
            anyhow::bail!("{} exists and holds another program", path.display());
        }
        _ => write_atomically(path, source.as_bytes())?,
    }
    if !program.stdout.is_empty() {
        write_atomically(&path.with_added_extension("expected"), &program.stdout)?;
    }
    if program.status != 0 {
        write_atomically(
            &path.with_added_extension("status"),
            format!("{}\n", program.status).as_bytes(),
        )?;
    }
    Ok(())
}
