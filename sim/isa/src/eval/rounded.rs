//! Arithmetic in any rounding mode, in software.
//!
//! `rustc_apfloat` gives the value. Overflow and underflow are decided here as the manual defines
//! them, by rounding once more with an unbounded exponent: the library judges by the final result,
//! which differs at the largest finite and the smallest normal number.

use std::cmp::Ordering;
use std::ops::RangeInclusive;

use rustc_apfloat::ieee::{Double, DoubleS, IeeeFloat, Quad, Semantics, SingleS};
use rustc_apfloat::{Float, FloatConvert, Round, Status, StatusAnd};

use super::Flags;
use crate::Rounding;

/// An operation that rounds. Its operands are bit patterns in the format of the result.
#[derive(Clone, Copy)]
pub(super) enum Arithmetic {
    Add(u64, u64),
    Multiply(u64, u64),
    Divide(u64, u64),
    MultiplyAdd(u64, u64, u64),
    /// The library has no square root, so this corrects the host's.
    SquareRoot {
        of: u64,
        nearest: u64,
    },
    FromInteger(i128),
    FromDouble(u64),
}

/// A format, and one of the same precision whose exponent no operation can exhaust.
pub(super) trait SoftFormat {
    type Bounded: Semantics;
    type Unbounded: Semantics;
}

pub(super) struct Binary32;
pub(super) struct Binary64;
pub(super) struct Unbounded<const PRECISION: usize>;

impl<const PRECISION: usize> Semantics for Unbounded<PRECISION> {
    const BITS: usize = PRECISION + Self::EXP_BITS;
    const EXP_BITS: usize = 15;
}

impl SoftFormat for Binary32 {
    type Bounded = SingleS;
    type Unbounded = Unbounded<24>;
}

impl SoftFormat for Binary64 {
    type Bounded = DoubleS;
    type Unbounded = Unbounded<53>;
}

/// The bits of the result, and the exceptions raised.
#[cold]
#[inline(never)]
pub(super) fn compute<F: SoftFormat>(work: Arithmetic, rounding: Rounding) -> (u64, Flags) {
    let round = match rounding {
        Rounding::NearestEven | Rounding::Dynamic => Round::NearestTiesToEven,
        Rounding::TowardZero => Round::TowardZero,
        Rounding::Down => Round::TowardNegative,
        Rounding::Up => Round::TowardPositive,
        Rounding::NearestAway => Round::NearestTiesToAway,
    };
    let operand = |bits: u64| IeeeFloat::<F::Bounded>::from_bits(bits.into());
    let StatusAnd { status, value } = apply(work, round, operand);
    if value.is_nan() {
        let invalid = Flags::INVALID.when(status.contains(Status::INVALID_OP));
        return (IeeeFloat::<F::Bounded>::NAN.to_bits() as u64, invalid);
    }
    let mut flags = Flags::DIVIDE_BY_ZERO.when(status.contains(Status::DIV_BY_ZERO));
    if status.contains(Status::INEXACT) {
        flags |= Flags::INEXACT;
        let (smallest, largest) = (IeeeFloat::smallest_normalized(), IeeeFloat::largest());
        if value.abs() <= smallest || value.abs() >= largest {
            let widen = exactly::<F::Bounded, IeeeFloat<F::Unbounded>>;
            let size = apply(work, round, |bits| widen(operand(bits))).value.abs();
            flags |= Flags::UNDERFLOW.when(size < widen(smallest));
            flags |= Flags::OVERFLOW.when(size > widen(largest));
        }
    }
    (value.to_bits() as u64, flags)
}

fn exactly<S: Semantics, Wider: Float>(value: IeeeFloat<S>) -> Wider
where
    IeeeFloat<S>: FloatConvert<Wider>,
{
    value.convert(&mut false).value
}

fn apply<S: Semantics>(
    work: Arithmetic,
    round: Round,
    operand: impl Fn(u64) -> IeeeFloat<S>,
) -> StatusAnd<IeeeFloat<S>> {
    match work {
        Arithmetic::Add(a, b) => operand(a).add_r(operand(b), round),
        Arithmetic::Multiply(a, b) => operand(a).mul_r(operand(b), round),
        Arithmetic::Divide(a, b) => operand(a).div_r(operand(b), round),
        Arithmetic::MultiplyAdd(a, b, c) => multiply_add(operand(a), operand(b), operand(c), round),
        Arithmetic::SquareRoot { of, nearest } => square_root(operand(of), operand(nearest), round),
        Arithmetic::FromInteger(value) => IeeeFloat::from_i128_r(value, round),
        Arithmetic::FromDouble(bits) => Double::from_bits(bits.into()).convert_r(round, &mut false),
    }
}

fn multiply_add<F: Float>(a: F, b: F, c: F, round: Round) -> StatusAnd<F> {
    // RISC-V makes ∞ × 0 invalid even when the addend is a quiet NaN.
    let invalid_product = a.is_infinite() && b.is_zero() || a.is_zero() && b.is_infinite();
    if invalid_product || [a, b, c].iter().any(|operand| operand.is_signaling()) {
        return Status::INVALID_OP.and(F::NAN);
    }
    a.mul_add_r(b, c, round)
}

fn square_root<S: Semantics>(
    of: IeeeFloat<S>,
    nearest: IeeeFloat<S>,
    round: Round,
) -> StatusAnd<IeeeFloat<S>> {
    if nearest.is_nan() {
        let invalid = of.is_signaling() || !of.is_nan();
        return if invalid { Status::INVALID_OP } else { Status::OK }.and(nearest);
    }
    // Quadruple precision holds the square exactly. A root is never halfway between two numbers.
    let root: Quad = exactly(nearest);
    match ((root * root).value.partial_cmp(&exactly(of)), round) {
        (Some(Ordering::Equal), _) => Status::OK.and(nearest),
        (Some(Ordering::Less), Round::TowardPositive) => {
            Status::INEXACT.and(nearest.next_up().value)
        }
        (Some(Ordering::Greater), Round::TowardNegative | Round::TowardZero) => {
            Status::INEXACT.and(nearest.next_down().value)
        }
        _ => Status::INEXACT.and(nearest),
    }
}

/// Rounds to an integer in `range`. What lies outside saturates, and a NaN gives the maximum.
#[inline(never)]
pub(super) fn to_integer(
    value: f64,
    rounding: Rounding,
    range: RangeInclusive<i128>,
) -> (u64, Flags) {
    let whole = match rounding {
        Rounding::NearestEven | Rounding::Dynamic => value.round_ties_even(),
        Rounding::TowardZero => value.trunc(),
        Rounding::Down => value.floor(),
        Rounding::Up => value.ceil(),
        Rounding::NearestAway => value.round(),
    };
    let integer = if value.is_nan() { i128::MAX } else { whole as i128 };
    if range.contains(&integer) {
        (integer as u64, Flags::INEXACT.when(whole != value))
    } else {
        (integer.clamp(*range.start(), *range.end()) as u64, Flags::INVALID)
    }
}
