//! Our C library does what glibc does. Each program here prints many results, most of them for
//! seeded random arguments. GCC compiles it once; QEMU runs that with glibc, and we run it with ours.

use std::fs;
use std::path::Path;

use anyhow::Result;
use phasefuzz_crosscheck::{Scratch, Tool};
use phasefuzz_harness::asm::Source;
use phasefuzz_harness::machine::{End, Executable, Machine, Options};
use phasefuzz_harness::toolchain;

fn check(name: &str, stdin: &[u8]) -> Result<()> {
    let program = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/library").join(name);
    let scratch = Scratch::new()?;
    let assembly = scratch.path().join("out.s");
    // With optimisation on, glibc's headers use their tables and inline functions.
    Tool::GCC
        .args(["-O1", "-fno-builtin", "-w", "-S", "-o"])
        .arg(&assembly)
        .arg(program)
        .succeed()?;
    let theirs = scratch.build(Tool::GCC, &[], &[&assembly])?.run(stdin)?;
    let image = toolchain::link(&[Source { name, text: &fs::read(assembly)? }])?;
    let ours =
        Machine::new().run(&Executable::from(&image), &Options { stdin, ..Options::default() });

    let lines = |output: &[u8]| {
        Vec::from_iter(
            output.split(|&byte| byte == b'\n').map(|line| line.escape_ascii().to_string()),
        )
    };
    let (our_lines, their_lines) = (lines(&ours.stdout), lines(&theirs.stdout));
    let differences: Vec<_> =
        our_lines.iter().zip(&their_lines).filter(|(our, their)| our != their).collect();
    assert!(
        differences.is_empty(),
        "{} lines differ (ours, glibc's): {:#?}",
        differences.len(),
        &differences[..differences.len().min(12)]
    );
    assert_eq!((ours.end, our_lines.len()), (End::Exit(0), their_lines.len()));
    assert_eq!(ours.stderr, theirs.stderr);
    assert!(our_lines.len() > 50, "the program printed next to nothing");
    Ok(())
}

#[test]
fn formatted_output() -> Result<()> {
    check("printf.c", b"")
}

#[test]
fn numbers_and_formatted_input() -> Result<()> {
    check("scanf.c", b"12 -7 0x1f\nfirst line\nsecond, longer line\n3.5e2 word,rest\nabcdefgh")
}

#[test]
fn strings_characters_and_sorting() -> Result<()> {
    check("string.c", b"")
}

#[test]
fn mathematics() -> Result<()> {
    check("math.c", b"")
}
