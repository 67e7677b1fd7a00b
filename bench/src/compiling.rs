//! The `cc` and `run` commands beside GCC and TCC, as processes, in CPU time.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use phasefuzz_crosscheck::{Invocation, Scratch, Tool, children_cpu_time};
use phasefuzz_harness::files;

use crate::csmith;
use crate::peers::{self, Headline, Target};

const LARGE_FILE_BYTES: std::ops::Range<usize> = 190_000..215_000;
const LEAST_TIME: Duration = Duration::from_secs(1);
const HELLO: &str = "#include <stdio.h>\nint main(void) { puts(\"hello\"); }\n";
const HELLO_LIMIT: Duration = Duration::from_millis(5);

pub fn run() -> Result<Vec<Headline>> {
    let (phasefuzz, scratch) = (peers::phasefuzz()?, Scratch::new()?);
    let ours = |args: &[&str]| Invocation::of(&phasefuzz).args(args);
    let out = scratch.path().join("out");
    let time = |command: &dyn Fn() -> Invocation, files: &[PathBuf]| -> Result<Duration> {
        let compile = |file: &PathBuf| {
            command().args([file.as_os_str(), OsStr::new("-o"), out.as_os_str()]).succeed()
        };
        let compile_all = || files.iter().try_for_each(|file| compile(file).map(drop));
        Ok(peers::time(children_cpu_time, LEAST_TIME, compile_all)?.0)
    };

    let large = [scratch.write("large.c", large_file()?)?];
    let headers = ["-I", csmith::HEADERS];
    let baseline = time(&|| ours(&["cc", "-O0"]).args(headers), &large)?;
    let gcc = time(&|| Tool::GCC.args(["-O0", "-S", "-w"]).args(headers), &large)?;
    let tcc = time(&|| Tool::TCC.args(["-c", "-w"]).args(headers), &large)?;

    let suite = files::find_c_files(&[env!("CARGO_MANIFEST_DIR").into()])?;
    let optimised = time(&|| ours(&["cc", "-O2"]), &suite)?;
    let gcc_optimised = time(&|| Tool::GCC.args(["-O2", "-S", "-w"]), &suite)?;

    let hello = scratch.write("hello.c", HELLO)?;
    let (greeting, _) =
        peers::time(children_cpu_time, LEAST_TIME, || ours(&["run"]).arg(&hello).succeed())?;

    let line = |work: &str, peer, ours, theirs, target| Headline {
        work: work.into(),
        peer,
        ours,
        theirs,
        target,
    };
    Ok(vec![
        line("cc -O0, 200 KB from Csmith", "gcc -O0 -S", baseline, gcc, Target::Faster(15.0)),
        line("cc -O0, 200 KB from Csmith", "tcc -c, for this machine", baseline, tcc, Target::None),
        line("cc -O2, all of bench/", "gcc -O2 -S", optimised, gcc_optimised, Target::Faster(10.0)),
        line("run hello.c", "a limit", greeting, HELLO_LIMIT, Target::Faster(1.0)),
    ])
}

fn large_file() -> Result<Vec<u8>> {
    let mut programs = (1..500).map(|seed| Ok(csmith::generate(seed, &[])?.0));
    let is_wanted = |text: &Result<Vec<u8>>| {
        text.as_ref().map_or(true, |it| LARGE_FILE_BYTES.contains(&it.len()))
    };
    programs.find(is_wanted).context("Csmith wrote no file of that size")?
}
