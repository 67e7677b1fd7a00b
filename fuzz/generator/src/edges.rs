//! The values at which compilers go wrong.

use phasefuzz_front::types::{IntType, Scalar};
use phasefuzz_reference::Number;

use crate::dice::Dice;

/// Where an immediate field, a type or a float's significand ends.
const BOUNDARY_BITS: &[u32] = &[5, 7, 8, 11, 11, 11, 12, 15, 16, 20, 24, 31, 31, 32, 32, 53, 63];

/// Factors that shifts and adds can build, and divisors whose reciprocals need each kind of fix-up.
const FACTORS: &[i128] = &[3, 3, 5, 6, 7, 7, 9, 10, 12, 14, 19, 24, 45, 100, 108, 135, 641, 1000];

/// A value of `ty`, most often on or beside a boundary.
pub(crate) fn value(dice: &mut Dice, ty: Scalar) -> Number {
    match ty {
        Scalar::Float => Number::Float(floating(dice) as f32),
        Scalar::Double => Number::Double(floating(dice)),
        Scalar::Int(ty) => integer(dice, ty),
        Scalar::Pointer => unreachable!("a pointer is not a number"),
    }
}

fn integer(dice: &mut Dice, ty: IntType) -> Number {
    let nudge = i128::from(dice.pick(&[-2, -1, -1, 0, 0, 0, 1]));
    let sign = if dice.chance(40) { -1 } else { 1 };
    let value = match dice.below(16) {
        _ if ty == IntType::Bool => dice.below(2).into(),
        0..=2 => sign * i128::from(dice.below(20)),
        3..=6 => {
            let fitting = BOUNDARY_BITS.partition_point(|&bit| bit < ty.width());
            sign * (1 << dice.pick(&BOUNDARY_BITS[..fitting])) + nudge
        }
        7 | 8 => dice.pick(&[ty.min_value(), ty.max_value()]) + nudge.max(0),
        9..=12 => sign * i128::from(dice.bits() >> (64 - dice.between(4, ty.width() - 1))),
        _ => dice.bits().into(),
    };
    Number::int(ty, value)
}

/// A value small enough that sums and products of a few do not overflow.
pub(crate) fn modest(dice: &mut Dice, ty: IntType) -> Number {
    let magnitude = match dice.below(8) {
        0 => dice.between(2046, 2049),
        1 | 2 => dice.below(1000),
        _ => dice.between(1, 20),
    };
    let sign = if ty.is_signed() && dice.chance(30) { -1 } else { 1 };
    Number::int(ty, sign * i128::from(magnitude))
}

/// A constant to multiply or divide by: never zero.
pub(crate) fn factor(dice: &mut Dice, ty: IntType) -> Number {
    let highest = if dice.chance(75) { 12 } else { ty.width() - 1 };
    let power = 1 << dice.between(1, highest);
    let magnitude = match dice.below(10) {
        0..=3 => power,
        4 | 5 => power + dice.pick(&[-1, 1]),
        _ => dice.pick(FACTORS),
    };
    Number::int(ty, if dice.chance(15) { -magnitude } else { magnitude })
}

/// A shift count for a value of `width` bits.
pub(crate) fn shift_count(dice: &mut Dice, width: u32) -> u32 {
    if dice.chance(40) {
        dice.pick(&[1, 2, 3, 8, 16, 24, 31, 32, 33, 48, 56, 63]) % width
    } else {
        dice.between(1, width - 1)
    }
}

/// A factor whose products are mostly exact.
pub(crate) fn floating_factor(dice: &mut Dice) -> f64 {
    dice.pick(&[2.0, 2.0, 0.5, 4.0, 0.25, -1.0, 1.0, 3.0, -8.0, 1.5, 10.0, 1024.0])
}

fn floating(dice: &mut Dice) -> f64 {
    let magnitude = match dice.below(12) {
        0 => 0.0,
        1 => dice.pick(&[0.1, 0.5, 1.0, 0.999, 1e-3]),
        2 | 3 => 2f64.powi(dice.pick(BOUNDARY_BITS) as i32) + dice.pick(&[-1.0, -0.5, 0.0, 1.0]),
        4 | 5 => f64::from(dice.below(100_000)) / 100.0,
        _ => f64::from(dice.below(2000)) / 8.0,
    };
    if dice.chance(35) { -magnitude } else { magnitude }
}
