//! The threaded interpreter against the complete one, exact counts, and the reuse of a machine.

use std::sync::Arc;

use phasefuzz_isa::{Format, Inst, Kind, Op, Reg, RegClass, Rounding};
use phasefuzz_machine::{Code, Data, End, Executable, Machine, Observer, Options};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::{executable, framed, run, run_with};

/// Any observer makes the machine take one instruction at a time.
struct Stepping;

impl Observer for Stepping {}

/// Few registers, so that results are used. `s0` points into data and `s1` into read-only data.
const INTS: [Reg; 5] = [Reg::ZERO, Reg::A0, Reg::A1, Reg::A2, Reg::A3];
const FLOATS: [Reg; 5] = [Reg::FA0, Reg::FA1, Reg::FA2, Reg::FA3, Reg::FA4];
const BASES: [Reg; 5] = [Reg::SP, Reg::S0, Reg::SP, Reg::S0, Reg::S1];

fn instruction() -> impl Strategy<Value = Inst> {
    let runs_on = |op: &Op| !matches!(op.kind(), Kind::System | Kind::Jump);
    let any_op: Vec<Op> = Op::ALL.iter().copied().filter(runs_on).collect();
    let usual = |op: &Op| {
        op.extension() == phasefuzz_isa::Extension::I
            || op.access().is_some_and(|_| op.kind() != Kind::Atomic)
    };
    let usual_op: Vec<Op> = any_op.iter().copied().filter(usual).collect();
    let op = prop_oneof![prop::sample::select(any_op), prop::sample::select(usual_op)];
    (op, [0..5usize, 0..5, 0..5, 0..5], any::<u32>()).prop_map(|(op, picks, bits)| {
        let reg = |class, pick: usize| match class {
            Some(RegClass::Int) => INTS[pick],
            Some(RegClass::Float) => FLOATS[pick],
            None => Reg::ZERO,
        };
        let [rs1, rs2, rs3] = [0, 1, 2].map(|at| reg(op.source_classes()[at], picks[at + 1]));
        let mut inst = Inst { rd: reg(op.rd_class(), picks[0]), rs1, rs2, rs3, ..Inst::new(op) };
        let range = op.format().imm_range();
        inst.imm = (range.start() + i64::from(bits) % (range.end() - range.start() + 1)) as i32;
        inst.rounding = Rounding::ALL[(bits as usize % 12).min(5)];
        match op.kind() {
            Kind::Load => (inst.rs1, inst.imm) = (BASES[picks[1]], bits as i32 & 63),
            Kind::Store => (inst.rs1, inst.imm) = (BASES[picks[1] % 4], bits as i32 & 63),
            Kind::Atomic => inst.rs1 = Reg::S0,
            _ if op.format() == Format::Branch => inst.imm = (bits % 8 + 1) as i32 * 4,
            _ => {}
        }
        inst
    })
}

/// Runs `body` three times, and then prints the registers, the flags and the data.
fn program(body: &[Inst], reads_flags: bool) -> Executable {
    let words: String = body.iter().map(|inst| format!(".word {}\n", inst.encode())).collect();
    let save = |(at, reg): (usize, &Reg)| {
        format!("{} {reg}, {}(s0)\n", if at < 5 { "sd" } else { "fsd" }, 80 + 8 * at)
    };
    let saves: String = INTS.iter().chain(&FLOATS).enumerate().map(save).collect();
    let loads: String =
        FLOATS.iter().enumerate().map(|(at, reg)| format!("fld {reg}, {}(s1)\n", 8 * at)).collect();
    let flags = if reads_flags { "frflags t0; sd t0, 160(s0)" } else { "" };
    let main = format!(
        "addi sp, sp, -80; la s0, data; la s1, constants; li s2, 3\n{loads}
         1: {words} .rept 8; nop; .endr; addi s2, s2, -1; bnez s2, 1b
         {saves} {flags}
         li a0, 1; mv a1, s0; li a2, 168; li a7, 64; ecall; li a7, 93; ecall
         .data; data: .zero 168
         .section .rodata; constants: .double 1.1, -3.0, 1e308; .float 0.7; .word -1
         .float 1e-38; .word -1; .zero 40"
    );
    executable("main", &main)
}

proptest! {
    #![proptest_config(Config { cases: 1500, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Config::default() })]

    #[test]
    fn both_interpreters_agree(body in prop::collection::vec(instruction(), 1..60), reads_flags: bool) {
        let (executable, options) = (program(&body, reads_flags), Options::default());
        let fast = Machine::new().run(&executable, &options);
        prop_assert_eq!(fast.end, End::Exit(168));
        prop_assert_eq!(fast, Machine::new().run_attached(&executable, &options, None, Some(&mut Stepping)));
    }
}

#[test]
fn counts_are_exact_and_fuel_ends_with_them() {
    let main = "li a0, 0; li t0, 2000; 1: jal t1, 2f; 2: addi t0, t0, -1; bnez t0, 1b
                .rept 10000; addi a0, a0, 1; .endr; li a7, 93; ecall";
    let count = 2 + 2000 * 3 + 10_000 + 2;
    assert_eq!(run(main).instructions, count);
    assert_eq!(run_with(main, &Options { fuel: count, ..Options::default() }).end, End::Exit(16));
    for fuel in [0, 1, 5000, count - 1] {
        let outcome = run_with(main, &Options { fuel, ..Options::default() });
        assert_eq!((outcome.end, outcome.instructions), (End::OutOfFuel, fuel));
    }
}

#[test]
fn loops_of_every_kind_run_out_of_fuel() {
    for main in ["1: j 1b", "1: beqz zero, 1b", "la t0, 1f; 1: jr t0", "call main", "1: jal 1b"] {
        let options = Options { fuel: 2_000_000, ..Options::default() };
        assert_eq!(run_with(main, &options).end, End::OutOfFuel, "{main}");
    }
}

#[test]
fn a_run_does_not_depend_on_the_one_before() {
    let sum_and_overwrite = |bytes: u64| {
        let body = format!(
            "li a0, 64; call malloc; mv a1, a0; addi sp, sp, -1024; la a2, small; la a3, large + {bytes} - 8
             .irp at, a1, sp, a2, a3; ld t0, 0(\\at); add a0, a0, t0; addi t0, t0, 1; sd t0, 0(\\at); .endr
             addi sp, sp, 1024; fmv.x.d t0, fs3; add a0, a0, t0; frcsr t0; add a0, a0, t0; csrwi fflags, 3"
        );
        executable(
            "main",
            &format!("{}.data; small: .dword 5; .bss; large: .zero {bytes}", framed(&body)),
        )
    };
    let programs = [8, 8, 4096, 64 << 20, 64 << 20, 4096, 8].map(sum_and_overwrite);
    let mut reused = Machine::new();
    for program in &programs {
        let fresh = Machine::new().run(program, &Options::default());
        assert!(matches!(fresh.end, End::Exit(_)));
        assert_eq!(reused.run(program, &Options::default()), fresh);
    }
}

#[test]
fn chunks_far_apart_call_each_other() {
    let chunk = |address, insts: &[Inst]| {
        let bytes: Vec<u8> = insts.iter().flat_map(|inst| inst.encode().to_le_bytes()).collect();
        Arc::new(Code::decode(address, &bytes))
    };
    let ret = Inst::unary(Op::Jalr, Reg::ZERO, Reg::RA);
    let (upper, call) =
        (Inst::upper(Op::Lui, Reg::RA, 0x8000), Inst::unary(Op::Jalr, Reg::RA, Reg::RA));
    let (keep, restore) =
        (Inst::unary(Op::Addi, Reg::T0, Reg::RA), Inst::unary(Op::Addi, Reg::RA, Reg::T0));
    let main = chunk(0x1_0000, &[keep, upper, call, upper, call, restore, ret]);
    let (data, mut machine) = (Arc::new(Data::new(&[])), Machine::new());
    for step in [10, 20] {
        let callee = chunk(0x800_0000, &[Inst::immediate(Op::Addi, Reg::A0, Reg::A0, step), ret]);
        let executable = Executable::new(vec![callee, main.clone()], data.clone(), 0x1_0000);
        assert_eq!(
            machine.run(&executable, &Options::default()).end,
            End::Exit(1 + 2 * step as u8)
        );
    }
}
