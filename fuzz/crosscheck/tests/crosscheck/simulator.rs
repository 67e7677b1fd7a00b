//! The simulator against QEMU: random instruction sequences, and static glibc executables.
//!
//! Thousands of short sequences share one executable. Each starts from random registers and writes
//! out all that it leaves. `PHASEFUZZ_SEQUENCE_BATCHES` asks for more executables than one.

use std::fmt::Write;
use std::path::Path;

use anyhow::{Result, ensure};
use phasefuzz_crosscheck::{End, Executable, Scratch, Tool};
use phasefuzz_harness::isa::eval::box_f32;
use phasefuzz_harness::isa::{
    self, Csr, Extension, Format, Inst, Kind, Op, Reg, RegClass, Rounding,
};
use phasefuzz_harness::{asm, files, machine};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngSeed, TestRunner};

const SEQUENCES: usize = 8000;
/// A record is the registers, with `fcsr` in the place of `zero`, and then some memory.
const RECORD_WORDS: usize = Reg::COUNT + 8;
/// Points at the record of the sequence.
const RECORD: Reg = Reg::TP;
/// Links to the code that loads and saves a record.
const LINK: Reg = Reg::GP;

/// Runs an executable under QEMU and in the simulator, and gives both outputs.
fn run_both(executable: &Executable, stdin: &[u8]) -> Result<[Vec<u8>; 2]> {
    let qemu = executable.run(stdin)?;
    let image = asm::load_elf(&files::read(executable.path())?)?;
    let options = machine::Options { stdin, ..Default::default() };
    let ours = machine::Machine::new().run(&(&image).into(), &options);
    let same_end = match (qemu.end, ours.end) {
        (End::Exited(theirs), machine::End::Exit(ours)) => theirs == ours,
        (End::Signalled(signal), machine::End::Trap(trap)) => signal == i32::from(trap.signal()),
        _ => false,
    };
    ensure!(same_end, "QEMU: {:?}, the simulator: {} at {:x?}", qemu.end, ours.end, ours.backtrace);
    Ok([qemu.stdout, ours.stdout])
}

/// The bits of a float with `fraction_bits`: mostly at the edges of its exponent and fraction.
fn float_bits(fraction_bits: u32, max_exponent: u64) -> impl Strategy<Value = u64> {
    let bias = max_exponent / 2;
    let exponent = prop_oneof![
        0..3u64,
        max_exponent - 2..=max_exponent,
        bias - 2..bias + 3,
        select(vec![bias + 30, bias + 31, bias + 32, bias + 62, bias + 63, bias + 64]),
        select(vec![bias - 126, bias - 125, bias + 127, bias / 2, bias + bias / 2]),
        0..=max_exponent,
    ];
    let fraction = prop_oneof![Just(0), Just(u64::MAX), integer(), any::<u64>()];
    (0..2u64, exponent, fraction).prop_map(move |(sign, exponent, fraction)| {
        (sign * (max_exponent + 1) + exponent) << fraction_bits
            | fraction & !(u64::MAX << fraction_bits)
    })
}

fn integer() -> impl Strategy<Value = u64> {
    let near_power = (0..64u32, -2..3i64, any::<bool>())
        .prop_map(|(bit, near, negate)| (1i64 << bit).wrapping_add(near) ^ -i64::from(negate));
    prop_oneof![-2..3i64, near_power, any::<i32>().prop_map(i64::from), any::<i64>()]
        .prop_map(|value| value as u64)
}

fn record() -> impl Strategy<Value = Vec<u64>> {
    let single = float_bits(23, 0xff).prop_map(|bits| box_f32(f32::from_bits(bits as u32)));
    let floats = prop_oneof![
        prop::collection::vec(single, 32),
        prop::collection::vec(float_bits(52, 0x7ff), 32)
    ];
    // Half of the sequences start as programs run, which is where the host's arithmetic serves.
    let fcsr = prop_oneof![Just(1), (0..5u64).prop_map(|frm| frm << 5)];
    (fcsr, prop::collection::vec(integer(), 31), floats, prop::collection::vec(integer(), 8))
        .prop_map(|(fcsr, ints, floats, memory)| [vec![fcsr], ints, floats, memory].concat())
}

/// The encoding of an instruction that can stand anywhere, given what [`in_context`] adds.
fn encoding() -> impl Strategy<Value = u32> {
    // QEMU 7 has no Zicond.
    let ops = Op::ALL.iter().filter(|op| op.extension() != Extension::Zicond);
    let full = (select(ops.copied().collect::<Vec<_>>()), any::<[u32; 4]>(), integer(), 0..10usize);
    let full = full.prop_map(|(op, numbers, imm, rounding)| {
        let [rd, rs1, rs2, rs3] = numbers.map(|number| Reg::new(RegClass::Int, number));
        let range = op.format().imm_range();
        let imm = match op.format() {
            Format::Branch | Format::Jump => imm as i64 % 300 * 2,
            Format::Csr | Format::CsrImmediate => Csr::Fflags as i64,
            Format::Fence => imm as i64 & 0xff,
            _ => {
                range.start()
                    + (imm as i64)
                        .wrapping_sub(*range.start())
                        .rem_euclid(range.end() - range.start() + 1)
            }
        };
        let rounding = Rounding::ALL[rounding.min(5)];
        Inst { op, rd, rs1, rs2, rs3, rounding, imm: imm as i32 }.encode()
    });
    let compressed = (0..0x4000u32, 0..3u32).prop_map(|(high, quadrant)| high << 2 | quadrant);
    prop_oneof![4 => full, 1 => compressed].prop_filter("can stand anywhere", |&word| {
        isa::decode(word).is_some_and(|inst| {
            let is_addressed = inst.op.access().is_some() || inst.op == Op::Jalr;
            let jumps_to_itself = matches!(inst.op.format(), Format::Branch | Format::Jump)
                && (-2..isa::encoded_len(word) as i32).contains(&inst.imm);
            !(matches!(inst.op, Op::Ecall | Op::Ebreak | Op::FenceI)
                || matches!(inst.rd, RECORD | LINK)
                || is_addressed && matches!(inst.rs1, Reg::ZERO | RECORD | LINK)
                || jumps_to_itself)
        })
    })
}

/// An instruction, with its base register aimed at the record or with something to jump to.
fn in_context(word: u32) -> String {
    let inst = isa::decode(word).expect("the encoding is valid");
    let Inst { op, rs1, imm, .. } = inst;
    let this = format!(".{}byte {word:#x}", isa::encoded_len(word));
    let memory = 8 * Reg::COUNT as i32;
    // Counts how far from its end it was entered.
    let sled = |bytes: i32| format!(".fill {}, 2, 0x0285", bytes.max(0) / 2);
    match op.kind() {
        Kind::Load | Kind::Store => {
            format!("li {rs1}, {}; add {rs1}, {rs1}, {RECORD}; {this}", memory + (imm & 31) - imm)
        }
        Kind::Atomic => {
            let aim = format!("addi {rs1}, {RECORD}, {memory}");
            let width = if op.mnemonic().ends_with('w') { 'w' } else { 'd' };
            match op.format() {
                // Whether a later store breaks a reservation is up to the implementation.
                Format::LoadReserved => format!("{aim}; {this}; {aim}; sc.{width} t1, t2, ({rs1})"),
                _ => format!("{aim}; {this}"),
            }
        }
        Kind::Jump if op == Op::Jalr => format!("lla {rs1}, 1f - {imm}; {this}; {}; 1:", sled(2)),
        Kind::Branch | Kind::Jump if imm > 0 => format!("{this}; {}", sled(imm + 4)),
        Kind::Branch | Kind::Jump => format!("j 1f; {}; j 2f; 1: {this}; 2:", sled(4 - imm)),
        // QEMU 7.2 goes on counting in the upper half when the lower one is zero.
        _ if op == Op::Ctzw => format!("slli {rs1}, {rs1}, 32; srli {rs1}, {rs1}, 32; {this}"),
        _ => this,
    }
}

fn assembly(sequences: &[Vec<u32>], records: &Path) -> Result<String> {
    let transfer = |int: &str, float: &str| -> String {
        let registers = Reg::in_mask(!(Reg::ZERO.bit() | RECORD.bit() | LINK.bit()));
        let line = |reg: Reg| {
            let op = if reg.class() == RegClass::Int { int } else { float };
            format!("{op} {reg}, {}({RECORD})\n", 8 * reg.index())
        };
        registers.map(line).collect()
    };
    let (load, save, size) = (transfer("ld", "fld"), transfer("sd", "fsd"), 8 * RECORD_WORDS);
    let mut text = format!(
        ".option norvc; .option norelax; .data; .balign 8; records: .incbin {records:?}; .text
         load: ld t0, 0({RECORD}); fscsr t0; {load} jr {LINK}
         save: {save} frcsr t0; sd t0, 0({RECORD}); addi {RECORD}, {RECORD}, {size}; jr {LINK}
         .globl _start; _start: lla {RECORD}, records\n"
    );
    for sequence in sequences {
        let body: Vec<String> = sequence.iter().map(|&word| in_context(word)).collect();
        writeln!(text, "call {LINK}, load\n{}\ncall {LINK}, save", body.join("\n"))?;
    }
    let total = size * sequences.len();
    writeln!(text, "li a0, 1; lla a1, records; li a2, {total}; li a7, 64; ecall")?;
    Ok(text + "li a0, 0; li a7, 93; ecall\n")
}

fn check_batch(seed: u64) -> Result<()> {
    let config =
        Config { rng_seed: RngSeed::Fixed(seed), failure_persistence: None, ..Config::default() };
    let mut runner = TestRunner::new(config);
    let case = (prop::collection::vec(encoding(), 1..12), record());
    let draw = |_| case.new_tree(&mut runner).expect("most encodings are accepted").current();
    let (sequences, records): (Vec<_>, Vec<_>) = (0..SEQUENCES).map(draw).unzip();

    let scratch = Scratch::new()?;
    let bytes: Vec<u8> = records.iter().flatten().flat_map(|word| word.to_le_bytes()).collect();
    let source =
        scratch.write("main.s", assembly(&sequences, &scratch.write("records", &bytes)?)?)?;
    let outputs = run_both(&scratch.build(Tool::GCC, &["-nostdlib"], &[source])?, b"")?;
    ensure!(outputs.iter().all(|output| output.len() == bytes.len()), "some records are missing");

    let [qemu, ours] = outputs.each_ref().map(|output| output.as_chunks::<8>().0);
    if let Some(at) = qemu.iter().zip(ours).position(|(qemu, ours)| qemu != ours) {
        let (sequence, word) = (at / RECORD_WORDS, at % RECORD_WORDS);
        let [qemu, ours] = [qemu[at], ours[at]].map(u64::from_le_bytes);
        let mut report = format!("seed {seed}: word {word} is {ours:#x}, and {qemu:#x} under QEMU");
        for inst in sequences[sequence].iter().filter_map(|&word| isa::decode(word)) {
            let sources = [inst.rs1, inst.rs2, inst.rs3].map(|reg| records[sequence][reg.index()]);
            write!(report, "\n{inst}  # at the start {sources:x?}")?;
        }
        anyhow::bail!("{report}\nfcsr at the start: {:#x}", records[sequence][0]);
    }
    Ok(())
}

#[test]
fn random_sequences_leave_what_qemu_leaves() -> Result<()> {
    let batches =
        std::env::var("PHASEFUZZ_SEQUENCE_BATCHES").map_or(Ok(1), |count| count.parse())?;
    (0..batches).try_for_each(check_batch)
}

#[test]
fn static_glibc_executables_print_what_they_print_under_qemu() -> Result<()> {
    let scratch = Scratch::new()?;
    let fixed17 = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixed17");
    for program in files::find_c_files(&[fixed17])? {
        let stdin = files::read_beside(&program, "stdin")?.unwrap_or_default();
        let [qemu, ours] = run_both(&scratch.build(Tool::GCC, &["-O1"], &[&program])?, &stdin)?;
        ensure!(qemu == ours, "{} prints something else", program.display());
    }
    Ok(())
}

#[test]
fn glibc_can_map_memory_jump_far_round_and_abort() -> Result<()> {
    let program = r#"
        #include <fenv.h>
        #include <setjmp.h>
        #include <stdio.h>
        #include <stdlib.h>
        #include <string.h>
        jmp_buf back;
        __thread int counter = 5;
        int main(void) {
            for (size_t size = 1000; size < 20000000; size *= 3) {
                char *block = calloc(size, 1);
                counter += block[size - 1] + !memset(block, 1, size);
                free(realloc(block, 2 * size));
            }
            if (!setjmp(back)) longjmp(back, 1);
            fesetround(FE_UPWARD);
            volatile double third = 1;
            third /= 3;
            printf("%d %a %Lg %d\n", counter, third, 1 / (long double)third, fetestexcept(FE_INEXACT));
            fflush(stdout);
            abort();
        }"#;
    let scratch = Scratch::new()?;
    let executable = scratch.build(Tool::GCC, &[], &[scratch.write("main.c", program)?])?;
    let [qemu, ours] = run_both(&executable, b"")?;
    ensure!(qemu == ours && !ours.is_empty(), "{}", ours.escape_ascii());
    Ok(())
}
