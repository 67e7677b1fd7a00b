//! Our assembler makes the bytes that GNU `as` makes, and takes what GCC and Clang write.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use phasefuzz_crosscheck::{Scratch, Tool};
use phasefuzz_harness::asm::{Source, layout};
use phasefuzz_harness::isa::{Format, Inst, Op, Reg, RegClass, Rounding};
use phasefuzz_harness::machine::{End, Executable, Machine, Options};
use phasefuzz_harness::{files, toolchain};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

/// GNU `as` before 2.41 lacks Zicond, so it gets the fields of the specification.
const ZICOND: &str = r"
.macro czero.eqz rd, rs1, rs2; .insn r OP, 5, 7, \rd, \rs1, \rs2; .endm
.macro czero.nez rd, rs1, rs2; .insn r OP, 7, 7, \rd, \rs1, \rs2; .endm
";

/// Links `text` both ways at the same addresses, and compares code and data.
fn check_against_gnu(text: &str) -> Result<()> {
    let ours = toolchain::link_one(text)?;
    let scratch = Scratch::new()?;
    scratch.write("in.s", format!("{ZICOND}{text}"))?;
    let run =
        |tool: Tool, args: &str| tool.args(args.split(' ')).current_dir(scratch.path()).succeed();
    let (code, read_only, data) = (layout::TEXT.start, layout::READ_ONLY.start, layout::DATA.start);
    run(Tool::AS, "-march=rv64g_zba_zbb_zbs_zihintpause -mno-relax in.s -o in.o")?;
    run(
        Tool::LD,
        &format!("-Ttext={code:x} --section-start=.rodata={read_only:x} -Tdata={data:x} in.o"),
    )?;
    for (section, segment) in [".text", ".rodata", ".data"].iter().zip(&ours.segments) {
        run(Tool::OBJCOPY, &format!("-O binary -j {section} a.out section"))?;
        let theirs = fs::read(scratch.path().join("section"))?;
        let mut words = segment.bytes.chunks(4).zip(theirs.chunks(4)).enumerate();
        if let Some((index, (our, their))) = words.find(|(_, (our, their))| our != their) {
            let origin = ours.origin_at(segment.address + 4 * index as u64);
            let line =
                origin.and_then(|origin| text.lines().nth(origin.assembly.number as usize - 1));
            panic!(
                "word {index} of {section}, from {line:?}: we make {our:02x?}, GNU {their:02x?}"
            );
        }
        assert_eq!(segment.bytes.len(), theirs.len(), "the size of {section}");
    }
    Ok(())
}

/// Lines from `strategy`, the same each time.
fn sample(
    strategy: impl Strategy<Value = String>,
    count: usize,
    runner: &mut TestRunner,
) -> String {
    (0..count).map(|_| strategy.new_tree(runner).unwrap().current() + "\n").collect()
}

fn instruction(op: Op) -> impl Strategy<Value = String> {
    let range = match op.format() {
        // GNU `as` wants both sets of a fence, and no other bits.
        Format::Fence => 0..=0xff,
        format => format.imm_range(),
    };
    let imm = prop_oneof![Just(*range.start()), Just(*range.end()), range];
    (any::<[u32; 4]>(), imm, select(&Rounding::ALL)).prop_map(move |(numbers, imm, rounding)| {
        let [rs1, rs2, rs3] = op.source_classes();
        let register = |index: usize, class: Option<_>| {
            Reg::new(class.unwrap_or(RegClass::Int), numbers[index])
        };
        let imm = match op.format() {
            Format::Branch | Format::Jump => imm & !1,
            Format::Fence => imm | 0x11,
            _ => imm,
        };
        let (rd, rs1, rs2, rs3) =
            (register(0, op.rd_class()), register(1, rs1), register(2, rs2), register(3, rs3));
        Inst { op, rd, rs1, rs2, rs3, rounding, imm: imm as i32 }.to_string()
    })
}

#[test]
fn random_instructions_encode_as_in_gnu_as() -> Result<()> {
    let mut runner = TestRunner::deterministic();
    let lines: String =
        Op::ALL.iter().map(|&op| sample(instruction(op), 200, &mut runner)).collect();
    check_against_gnu(&format!(".globl _start\n_start:\n{lines}"))
}

#[test]
fn random_constants_load_as_in_gnu_as() -> Result<()> {
    let value = (any::<i64>(), 0..64_u32, 0..64_u32, -2049..=2049_i64).prop_map(
        |(bits, right, left, nudge): (_, u32, u32, _)| {
            (bits >> right << left).wrapping_add(if bits % 2 == 0 { nudge } else { 0 })
        },
    );
    let lines = sample(
        value.prop_map(|value| format!("li t0, {value}")),
        10_000,
        &mut TestRunner::deterministic(),
    );
    check_against_gnu(&format!(".globl _start\n_start:\n{lines}"))
}

/// No distance is at the very edge, where GNU `as` may keep a branch far that could be near.
#[test]
fn branches_grow_as_in_gnu_as() -> Result<()> {
    let mut runner = TestRunner::deterministic();
    let mut text = String::from(".globl _start\n_start:\n");
    for line in 0..9000_i32 {
        let distance: i32 = prop_oneof![-1500..-1030, -800..800, 1030..1500]
            .new_tree(&mut runner)
            .unwrap()
            .current();
        match line % 4 {
            0 if (1500..7500).contains(&line) => {
                writeln!(text, ".L{line}: bltu a0, a1, .L{}", line + distance)?
            }
            _ => writeln!(text, ".L{line}: nop")?,
        }
    }
    check_against_gnu(&text)
}

#[test]
fn handwritten_assembly_assembles_as_in_gnu_as() -> Result<()> {
    check_against_gnu(include_str!("../assembly/aliases.s"))?;
    check_against_gnu(include_str!("../assembly/directives.s"))
}

/// Each of `fixed17` goes through `compiler` with each set of flags, and must do what it should.
fn check_output_of(compiler: Tool, flag_sets: &[&str]) -> Result<()> {
    let programs =
        files::find_c_files(&[Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixed17")])?;
    ensure!(programs.len() == 17);
    let mut machine = Machine::new();
    for program in &programs {
        let beside = |suffix| anyhow::Ok(files::read_beside(program, suffix)?.unwrap_or_default());
        let status = String::from_utf8(beside("status")?)?;
        let status = if status.is_empty() { 0 } else { status.trim().parse()? };
        for flags in flag_sets {
            let what = format!("{} with {flags}", program.display());
            let text =
                compiler.args(flags.split(' ')).args(["-w", "-S", "-o-"]).arg(program).succeed()?;
            let image =
                toolchain::link(&[Source { name: "out.s", text: &text }]).context(what.clone())?;
            let options = Options { stdin: &beside("stdin")?, ..Options::default() };
            let outcome = machine.run(&Executable::from(&image), &options);
            assert_eq!(outcome.end, End::Exit(status), "{what}");
            assert_eq!(
                String::from_utf8(outcome.stdout)?,
                String::from_utf8(beside("expected")?)?,
                "{what}"
            );
        }
    }
    Ok(())
}

#[test]
fn gcc_output_runs() -> Result<()> {
    check_output_of(Tool::GCC, &["-O0 -fno-pie -fcommon", "-O2 -fPIC -g -ffunction-sections"])
}

#[test]
fn clang_output_runs() -> Result<()> {
    check_output_of(Tool::CLANG, &["-O0 -fPIC -g", "-O2 -fno-pic -march=rv64gc_zba_zbb_zbs_zicond"])
}
