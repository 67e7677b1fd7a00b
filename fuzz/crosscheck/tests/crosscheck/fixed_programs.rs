//! Each program in the repository does the same three ways: built by GCC and run by QEMU; built by
//! us, linked by GCC and run by QEMU; and built and run by us alone.

use std::path::Path;

use anyhow::{Context, Result, bail};
use phasefuzz_crosscheck::{End, Scratch, Tool};
use phasefuzz_harness::machine::{self, Executable, Machine};
use phasefuzz_harness::{files, toolchain};

use crate::ours;

#[test]
fn fixed17() -> Result<()> {
    assert_eq!(check_folder("../../fixed17")?, 17);
    Ok(())
}

#[test]
fn benchmarks() -> Result<()> {
    assert!(check_folder("../../bench")? >= 5);
    Ok(())
}

#[test]
fn corners_of_the_baseline() -> Result<()> {
    assert!(check_folder("tests/corners")? >= 3);
    Ok(())
}

#[derive(Debug, PartialEq)]
struct Behaviour {
    stdout: String,
    status: u8,
}

/// Checks each program in a folder, and counts them.
fn check_folder(folder: &str) -> Result<usize> {
    let programs = files::find_c_files(&[Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)])?;
    for program in &programs {
        check(program).with_context(|| program.display().to_string())?;
    }
    Ok(programs.len())
}

fn check(program: &Path) -> Result<()> {
    let beside = |suffix| anyhow::Ok(files::read_beside(program, suffix)?.unwrap_or_default());
    let (stdin, status) = (beside("stdin")?, String::from_utf8(beside("status")?)?);
    let status = if status.is_empty() { 0 } else { status.trim().parse()? };
    let expected = Behaviour { stdout: String::from_utf8(beside("expected")?)?, status };

    let (scratch, name) = (Scratch::new()?, program.display());
    assert_eq!(under_qemu(&scratch, program, &stdin)?, expected, "GCC's build of {name}");
    for order in ours::orders() {
        let assembly = ours::compile(program, &order)?;
        let file = scratch.write("ours.s", &assembly)?;
        assert_eq!(under_qemu(&scratch, &file, &stdin)?, expected, "{name}, `{order}`, QEMU");
        assert_eq!(simulated(&assembly, &stdin)?, expected, "{name}, `{order}`, our simulator");
    }
    Ok(())
}

fn under_qemu(scratch: &Scratch, file: &Path, stdin: &[u8]) -> Result<Behaviour> {
    let output = scratch.build(Tool::GCC, &[], &[file])?.run(stdin)?;
    let End::Exited(status) = output.end else { bail!("{}: {:?}", file.display(), output.end) };
    Ok(Behaviour { stdout: String::from_utf8(output.stdout)?, status })
}

fn simulated(assembly: &str, stdin: &[u8]) -> Result<Behaviour> {
    let executable = Executable::from(&toolchain::link_one(assembly)?);
    let outcome =
        Machine::new().run(&executable, &machine::Options { stdin, ..Default::default() });
    let machine::End::Exit(status) = outcome.end else { bail!("simulated: {:?}", outcome.end) };
    Ok(Behaviour { stdout: String::from_utf8(outcome.stdout)?, status })
}
