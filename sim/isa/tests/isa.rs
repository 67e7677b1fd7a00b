//! The table, the encodings and the arithmetic. The crosschecks compare them with GNU `as` and QEMU.

use phasefuzz_isa::eval::{self, Flags, box_f32};
use phasefuzz_isa::{Core, Inst, Kind, Op, Reg, Rounding, decode, load_immediate};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

#[test]
fn every_operation_is_found_by_its_name_and_its_encoding() {
    for &op in Op::ALL {
        assert_eq!(Op::from_mnemonic(op.mnemonic()), Some(op));
        assert_eq!(decode(Inst::new(op).encode()).map(|inst| inst.op), Some(op));
    }
}

#[test]
fn every_operation_that_computes_has_an_evaluator() {
    for &op in Op::ALL.iter().filter(|&&op| op != Op::Auipc) {
        let is_evaluated = match op.kind() {
            Kind::Alu | Kind::Multiply | Kind::Divide => eval::integer(op, 1, 1).is_some(),
            Kind::Float | Kind::FloatDivide | Kind::FloatMove => {
                eval::float(op, [1; 3], Rounding::Up, &mut Flags::default()).is_some()
            }
            Kind::Branch => eval::branch(op, 1, 1).is_some(),
            Kind::Load => eval::loaded(op, 1).is_some(),
            Kind::Store | Kind::Atomic | Kind::Jump | Kind::System => continue,
        };
        assert!(is_evaluated, "{op}");
    }
}

#[test]
fn registers_have_two_names() {
    let names = ["x10", "a0", "fp", "f31", "x32", "x01", "f", "x1é"].map(Reg::from_name);
    let found = [Reg::A0, Reg::A0, Reg::S0, Reg::FT11].map(Some);
    assert_eq!(names, *[found, [None; 4]].as_flattened());
}

#[test]
fn instructions_print_in_gnu_syntax() {
    let printed = [0xfea1_3c23, 0xc205_1553, 0xfeb5_0ee3, 0x06b6_252f, 0x0020_2573, 0x8082]
        .map(|word| decode(word).unwrap().to_string());
    let expected = [
        "sd a0, -8(sp)",
        "fcvt.w.d a0, fa0, rtz",
        "beq a0, a1, .-4",
        "amoadd.w.aqrl a0, a1, (a2)",
        "csrrs a0, frm, zero",
        "jalr zero, 0(ra)",
    ];
    assert_eq!(printed, expected);
}

#[test]
fn flags_follow_the_result_with_an_unbounded_exponent() {
    let multiply = |a: f32, b: f32, rounding| {
        let mut flags = Flags::NONE;
        let product = eval::float(Op::FmulS, [box_f32(a), box_f32(b), 0], rounding, &mut flags);
        (eval::unbox_f32(product.unwrap()), flags)
    };
    let (overflow, underflow) =
        (Flags::OVERFLOW | Flags::INEXACT, Flags::UNDERFLOW | Flags::INEXACT);
    assert_eq!(multiply(f32::MAX, 2.0, Rounding::TowardZero), (f32::MAX, overflow));
    let tiny = multiply(f32::MIN_POSITIVE, 1f32.next_down(), Rounding::NearestEven);
    assert_eq!(tiny, (f32::MIN_POSITIVE, underflow));
}

#[test]
fn an_impossible_core_is_refused_by_key() {
    let mut core = Core::DEFAULT;
    assert_eq!(core.validate(), Ok(()));
    core.data_cache.size = 1000;
    assert!(core.validate().unwrap_err().to_string().starts_with("`data_cache.size` must be"));
}

proptest! {
    #![proptest_config(seeded(20_000))]

    #[test]
    fn what_decodes_encodes_to_the_same_instruction(word: u32) {
        if let Some(inst) = decode(word) {
            prop_assert_eq!(decode(inst.encode()), Some(inst));
        }
    }

    #[test]
    fn load_immediate_builds_the_value(bits: i64, narrow in 0..64, shift in 0..64) {
        let value = bits >> narrow << shift;
        let (mut register, mut count) = (0, 0);
        load_immediate(Reg::A0, value, &mut |inst| {
            assert!(inst.op.accepts_imm(inst.imm.into()));
            let source = if inst.rs1 == Reg::A0 { register } else { 0 };
            register = eval::integer(inst.op, source, inst.imm as u64).unwrap();
            count += 1;
        });
        prop_assert_eq!(register as i64, value);
        prop_assert!(count <= 8);
    }

    #[test]
    fn the_host_rounds_as_the_software_does(
        op in prop::sample::select(Op::ALL.iter().copied().filter(|op| op.format().is_rounded()).collect::<Vec<_>>()),
        singles in [prop::num::f32::ANY; 3],
        doubles in [prop::num::f64::ANY; 3],
    ) {
        let is_single = op.mnemonic().ends_with(".s");
        let sources = if is_single { singles.map(box_f32) } else { doubles.map(f64::to_bits) };
        let (mut clean, mut accrued) = (Flags::NONE, Flags::INEXACT);
        let software = eval::float(op, sources, Rounding::NearestEven, &mut clean);
        prop_assert_eq!(eval::float(op, sources, Rounding::NearestEven, &mut accrued), software);
        prop_assert_eq!(accrued, clean | Flags::INEXACT);
    }
}
