//! The arithmetic agrees with Rust's, which is a third implementation.

use phasefuzz_front::typed::{BinaryOp, CompareOp};
use phasefuzz_front::types::IntType;
use phasefuzz_reference::Number;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Numbers next to a power of two or its negative, and any others.
fn operand() -> impl Strategy<Value = i64> {
    let edge = (0..64u32, -2..3i64, any::<bool>()).prop_map(|(bit, step, negative)| {
        (1i64 << bit).wrapping_add(step).wrapping_mul(if negative { -1 } else { 1 })
    });
    prop_oneof![3 => edge, 1 => any::<i64>()]
}

fn apply(ty: IntType, a: i64, op: BinaryOp, b: i64) -> Option<i128> {
    Number::int(ty, a.into()).binary(op, Number::int(ty, b.into())).ok()?.integer()
}

macro_rules! agree {
    ($ty:ident is $rust:ty, $a:ident, $b:ident: $($op:ident $result:expr),*) => {$({
        let actual = apply(IntType::$ty, $a, BinaryOp::$op, $b);
        let ($a, $b) = ($a as $rust, $b as $rust);
        prop_assert_eq!(actual, Option::<$rust>::from($result).map(i128::from));
    })*};
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 4000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn signed_operations_fail_where_checked_ones_do(a in operand(), b in operand()) {
        agree!(Int is i32, a, b: Add a.checked_add(b), Sub a.checked_sub(b), Mul a.checked_mul(b),
            Div a.checked_div(b), Rem a.checked_rem(b), Xor a ^ b, Shr a.checked_shr(b as u32));
        agree!(Long is i64, a, b: Add a.checked_add(b), Sub a.checked_sub(b), Mul a.checked_mul(b),
            Div a.checked_div(b), Rem a.checked_rem(b), And a & b);
    }

    #[test]
    fn unsigned_operations_wrap(a in operand(), b in operand()) {
        agree!(UInt is u32, a, b: Add a.wrapping_add(b), Sub a.wrapping_sub(b), Mul a.wrapping_mul(b),
            Div a.checked_div(b), Rem a.checked_rem(b), Shl a.checked_shl(b), Shr a.checked_shr(b));
        agree!(ULong is u64, a, b: Add a.wrapping_add(b), Sub a.wrapping_sub(b),
            Mul a.wrapping_mul(b), Div a.checked_div(b), Rem a.checked_rem(b), Or a | b);
    }

    #[test]
    fn mixed_operands_get_the_usual_conversions(a in operand(), b in operand()) {
        let less = |ty, other| Number::int(ty, a.into()).compare(CompareOp::Lt, other);
        let unsigned = Number::int(IntType::UInt, b.into());
        prop_assert_eq!(less(IntType::Short, unsigned), (a as i16 as u32) < b as u32);
        prop_assert_eq!(less(IntType::Long, unsigned), a < i64::from(b as u32));
        prop_assert_eq!(less(IntType::ULong, Number::Float(b as f32)), (a as u64 as f32) < b as f32);
    }

    #[test]
    fn float_operations_round_once(a in any::<f32>(), b in any::<f32>()) {
        let results = [(BinaryOp::Add, a + b), (BinaryOp::Mul, a * b), (BinaryOp::Div, a / b)];
        for (op, expected) in results.into_iter().filter(|(_, result)| !result.is_nan()) {
            prop_assert_eq!(Number::Float(a).binary(op, Number::Float(b)), Ok(Number::Float(expected)));
        }
    }
}
