//! Generated programs do what the generator says under every judge: the reference interpreter; our
//! compiler, in our simulator and under QEMU; GCC at `-O0` and `-O2` under QEMU; and the host's GCC
//! with UBSan and ASan.
//!
//! `PHASEFUZZ_SEEDS=0..10000` checks those programs in place of the usual 200.
//!
//! Linking and starting a program take longer than compiling it. So each is compiled by itself, as
//! it is, and a batch of the objects is linked to a driver that runs each in a process of its own.

use std::env;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use phasefuzz_crosscheck::{End, Executable, Scratch, Tool};
use phasefuzz_harness::generator::{self, Generated};
use phasefuzz_harness::machine::{self, Machine};
use phasefuzz_harness::{front, load, reference, toolchain};
use rayon::prelude::*;

use crate::ours;

const SAMPLE: Range<u64> = 0..200;
const BATCH: usize = 50;

/// Runs each of `PROGRAMS`, and follows its output with a NUL, its wait status and another NUL.
const DRIVER: &str = r#"
    #include <stdio.h>
    #include <stdlib.h>
    #include <sys/wait.h>
    #include <unistd.h>

    typedef int program(void);
    extern program PROGRAMS;

    int main(void) {
        program *programs[] = {PROGRAMS};
        for (size_t i = 0; i < sizeof programs / sizeof *programs; i++) {
            int status = -1;
            if (fork() == 0) exit(programs[i]());
            wait(&status);
            printf("%c%d%c", 0, status, 0);
            fflush(stdout);
        }
    }"#;

#[test]
fn every_judge_agrees_on_generated_programs() -> Result<()> {
    let seeds: Vec<u64> = seeds()?.collect();
    ensure!(!seeds.is_empty(), "PHASEFUZZ_SEEDS names no program");
    let disagreements =
        seeds.par_chunks(BATCH).map(check_batch).collect::<Result<Vec<_>>>()?.concat();
    assert!(disagreements.is_empty(), "{}", disagreements.join("\n"));
    Ok(())
}

#[test]
fn a_batch_shows_which_program_is_wrong() -> Result<()> {
    let scratch = Scratch::new()?;
    let mut programs = [1, 2, 3].map(|seed| Program::generate(seed, &scratch).unwrap());
    programs[0].expected.stdout.push(b'!');
    scratch.write("2.c", "int main(void) { volatile int x = -2147483647; return x - 2; }")?;
    let disagreements = Judge::Sanitizers.disagreements(&programs, &scratch)?;
    let seeds: Vec<_> = disagreements.iter().map(|text| text.split(',').next().unwrap()).collect();
    assert_eq!(seeds, ["seed 1", "seed 2"]);
    assert!(disagreements[1].contains("signed integer overflow"));
    Ok(())
}

fn seeds() -> Result<Range<u64>> {
    let Ok(range) = env::var("PHASEFUZZ_SEEDS") else { return Ok(SAMPLE) };
    let (first, end) = range.split_once("..").context("PHASEFUZZ_SEEDS looks like 0..1000")?;
    Ok(first.parse()?..end.parse()?)
}

fn check_batch(seeds: &[u64]) -> Result<Vec<String>> {
    let scratch = Scratch::new()?;
    let programs = seeds.iter().map(|&seed| Program::generate(seed, &scratch));
    let programs = programs.collect::<Result<Vec<_>>>()?;
    let mut disagreements = Vec::new();
    for program in &programs {
        disagreements.extend(
            program
                .check_in_process()
                .err()
                .map(|error| format!("seed {}, {error:#}", program.seed)),
        );
    }
    for judge in [Judge::Ours, Judge::Gcc("-O0"), Judge::Gcc("-O2"), Judge::Sanitizers] {
        let context = || format!("{judge:?}, in the batch from seed {}", seeds[0]);
        disagreements.extend(judge.disagreements(&programs, &scratch).with_context(context)?);
    }
    Ok(disagreements)
}

struct Program {
    seed: u64,
    source: PathBuf,
    expected: Generated,
}

impl Program {
    fn generate(seed: u64, scratch: &Scratch) -> Result<Self> {
        let expected = generator::from_seed(seed, &generator::Options::default());
        Ok(Self { seed, source: scratch.write(&format!("{seed}.c"), expected.source())?, expected })
    }

    /// Checks the printed text, not the generator's tree, with the reference and the simulator.
    fn check_in_process(&self) -> Result<()> {
        let Generated { stdout, status, .. } = &self.expected;
        let loaded = load::load_c(std::slice::from_ref(&self.source), &front::Options::default())?;
        let outcome = reference::run(
            &loaded.typed,
            &reference::Options { strict: true, ..Default::default() },
        );
        ensure!(outcome.end == reference::End::Exit(*status), "the reference: {}", outcome.end);
        ensure!(outcome.stdout == *stdout, "the reference: other output");

        let image = toolchain::link_one(&self.baseline()?)?;
        let outcome = Machine::new().run(&(&image).into(), &machine::Options::default());
        ensure!(outcome.end == machine::End::Exit(*status), "the simulator: {}", outcome.end);
        ensure!(outcome.stdout == *stdout, "the simulator: other output");
        Ok(())
    }

    fn baseline(&self) -> Result<String> {
        ours::compile(&self.source, &Default::default())
    }
}

/// A way to build and run programs outside this process.
#[derive(Clone, Copy, Debug)]
enum Judge {
    /// Our baseline's assembly, linked by GCC, under QEMU.
    Ours,
    /// GCC with this flag, under QEMU.
    Gcc(&'static str),
    Sanitizers,
}

impl Judge {
    fn disagreements(self, programs: &[Program], scratch: &Scratch) -> Result<Vec<String>> {
        let output = self.build(programs, scratch)?.run(b"")?;
        let stderr = String::from_utf8_lossy(&output.stderr);
        let parts: Vec<&[u8]> = output.stdout.split(|&byte| byte == 0).collect();
        ensure!(output.end == End::Exited(0), "the driver: {:?}\n{stderr}", output.end);
        ensure!(parts.len() == 2 * programs.len() + 1, "a program printed a NUL");

        let results = programs.iter().zip(parts.chunks_exact(2));
        let disagreement = |(Program { seed, expected, .. }, parts): (&Program, &[&[u8]])| {
            let wait_status = (u16::from(expected.status) << 8).to_string();
            let (stdout, status) = (parts[0].escape_ascii(), parts[1].escape_ascii());
            (*parts != [&expected.stdout, wait_status.as_bytes()]).then(|| {
                format!("seed {seed}, {self:?}: `{stdout}`, wait status {status}\n{stderr}")
            })
        };
        let disagreements: Vec<_> = results.filter_map(disagreement).collect();
        ensure!(stderr.is_empty() || !disagreements.is_empty(), "{stderr}");
        Ok(disagreements)
    }

    fn build(self, programs: &[Program], scratch: &Scratch) -> Result<Executable> {
        let mut files = vec![scratch.write("driver.c", DRIVER)?];
        let mut names = Vec::new();
        for program in programs {
            let (name, object) =
                (format!("main_{}", program.seed), program.source.with_extension("o"));
            self.compile(program, &object, scratch)?;
            let objcopy =
                if matches!(self, Self::Sanitizers) { Tool::HOST_OBJCOPY } else { Tool::OBJCOPY };
            let rename = format!("--redefine-sym=main={name}");
            objcopy.args([&rename, "--keep-global-symbol", &name]).arg(&object).succeed()?;
            names.push(name);
            files.push(object);
        }
        let list = format!("-DPROGRAMS={}", names.join(","));
        match self {
            Self::Sanitizers => scratch.build_sanitized(&[&list], &files),
            _ => scratch.build(Tool::GCC, &[&list], &files),
        }
    }

    fn compile(self, program: &Program, object: &Path, scratch: &Scratch) -> Result<()> {
        let compiler = match self {
            Self::Ours => Tool::GCC.args([scratch.write("ours.s", program.baseline()?)?]),
            Self::Gcc(level) => Tool::GCC.args([level]).arg(&program.source),
            Self::Sanitizers => Tool::HOST_GCC.args(Scratch::SANITIZERS).arg(&program.source),
        };
        // Without `-frounding-math`, GCC 12 gives -0.0 for `0.0 - (double)n` when `n` is zero.
        compiler.args(["-frounding-math", "-w", "-c", "-o"]).arg(object).succeed().map(drop)
    }
}
