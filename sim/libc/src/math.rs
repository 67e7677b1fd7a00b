//! What `math.h` adds to the `libm` crate, which gives the same bits on every host: `errno`,
//! RISC-V's NaN, and results returned through pointers.

use crate::errno::{self, EDOM, ERANGE};
use crate::memory::Memory;
use crate::{Guest, Misuse, Pointer, Result};
use std::num::FpCategory;

/// `float` or `double`.
pub(crate) trait Real:
    Copy + Into<f64> + std::str::FromStr + std::ops::Neg<Output = Self>
{
    /// The NaN that RISC-V's instructions produce.
    const NAN: Self;
    /// The same format in software.
    type Soft: rustc_apfloat::Float;
    fn from_bits(bits: u128) -> Self;
    fn category(self) -> FpCategory;
    fn store<G: Guest>(self, guest: &mut G, to: Pointer) -> Result<(), G>;
}

macro_rules! real {
    ($type:ty, $soft:ident, $nan:literal) => {
        impl Real for $type {
            const NAN: Self = <$type>::from_bits($nan);
            type Soft = rustc_apfloat::ieee::$soft;

            fn from_bits(bits: u128) -> Self {
                <$type>::from_bits(bits as _)
            }

            fn category(self) -> FpCategory {
                self.classify()
            }

            fn store<G: Guest>(self, guest: &mut G, to: Pointer) -> Result<(), G> {
                guest.write(to, &self.to_le_bytes())
            }
        }
    };
}

real!(f32, Single, 0x7fc0_0000);
real!(f64, Double, 0x7ff8_0000_0000_0000);

/// Passes on `result`, having set `errno` if it shows a domain error, a pole or an overflow.
pub(crate) fn checked<G: Guest, T: Real>(
    guest: &mut G,
    arguments: &[T],
    result: T,
) -> Result<T, G> {
    let mut arguments = arguments.iter().map(|&argument| argument.into());
    match result.category() {
        FpCategory::Nan if arguments.clone().any(f64::is_nan) => Ok(T::NAN),
        FpCategory::Nan => errno::fail(guest, EDOM, T::NAN),
        FpCategory::Infinite if arguments.all(f64::is_finite) => errno::fail(guest, ERANGE, result),
        _ => Ok(result),
    }
}

/// Stores the second of two results, and returns the first.
pub(crate) fn split<G: Guest, T: Real>(
    guest: &mut G,
    (first, second): (T, T),
    to: Pointer,
) -> Result<T, G> {
    second.store(guest, to).map(|()| first)
}

/// Stores the `int` of two results, and returns the other.
pub(crate) fn split_int<G: Guest, T>(
    guest: &mut G,
    (real, integer): (T, i32),
    to: Pointer,
) -> Result<T, G> {
    guest.write(to, &integer.to_le_bytes()).map(|()| real)
}

pub(crate) fn store_both<G: Guest, T: Real>(
    guest: &mut G,
    (first, second): (T, T),
    to: [Pointer; 2],
) -> Result<(), G> {
    split(guest, (first, second), to[1])?.store(guest, to[0])
}

/// Converts a whole number as `fcvt.l.d` does.
pub(crate) fn to_long<G: Guest>(guest: &G, whole: impl Real) -> Result<i64, G> {
    let whole: f64 = whole.into();
    let least = i64::MIN as f64;
    guest.require((least..-least).contains(&whole), Misuse::Overflow)?;
    Ok(if whole.is_nan() { i64::MAX } else { whole as i64 })
}

/// `FP_NAN` and its kin, as glibc numbers them.
pub(crate) fn classify(value: impl Real) -> i32 {
    match value.category() {
        FpCategory::Nan => 0,
        FpCategory::Infinite => 1,
        FpCategory::Zero => 2,
        FpCategory::Subnormal => 3,
        FpCategory::Normal => 4,
    }
}

/// As `fmin.d` and `fmax.d`: -0 is less than +0, and a number wins against a NaN.
pub(crate) fn extreme<T: Real>(x: T, y: T, wanted: std::cmp::Ordering) -> T {
    match (x.into().is_nan(), y.into().is_nan()) {
        (true, true) => T::NAN,
        (false, true) => x,
        (false, false) if x.into().total_cmp(&y.into()) == wanted => x,
        _ => y,
    }
}

/// `value`, unless it is a NaN that the host has given a sign or a payload.
pub(crate) fn canonical<T: Real>(value: T) -> T {
    if value.into().is_nan() { T::NAN } else { value }
}

/// With the results for zero and NaN that glibc has on RISC-V.
pub(crate) fn ilogb(value: f64) -> i32 {
    match value.classify() {
        FpCategory::Zero => -i32::MAX,
        FpCategory::Nan | FpCategory::Infinite => i32::MAX,
        FpCategory::Subnormal | FpCategory::Normal => libm::ilogb(value),
    }
}

pub(crate) fn logb(value: f64) -> f64 {
    match value.classify() {
        FpCategory::Zero => f64::NEG_INFINITY,
        FpCategory::Nan | FpCategory::Infinite => value.abs(),
        FpCategory::Subnormal | FpCategory::Normal => libm::ilogb(value).into(),
    }
}
