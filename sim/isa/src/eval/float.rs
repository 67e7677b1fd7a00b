//! Floating-point operations, with exact results and exception flags.
//!
//! The host rounds to nearest and reports no flags. That is enough whenever "inexact" has already
//! accrued and the result is an ordinary number, since then no other flag can arise. Everything
//! else goes to [`super::rounded`].

use std::cmp::Ordering;
use std::ops::{Add, BitOr, BitOrAssign, Div, Mul, Neg, RangeInclusive};

use super::rounded::{self, Arithmetic, Binary32, Binary64, SoftFormat};
use crate::{Op, Rounding};

/// Accrued floating-point exceptions, laid out as in `fflags`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Flags(pub u8);

impl Flags {
    /// No exception.
    pub const NONE: Flags = Flags(0);
    /// The result was rounded.
    pub const INEXACT: Flags = Flags(1);
    /// The result was rounded, and is too small to be normal.
    pub const UNDERFLOW: Flags = Flags(2);
    /// The result is too large to be finite.
    pub const OVERFLOW: Flags = Flags(4);
    /// A finite number other than zero was divided by zero.
    pub const DIVIDE_BY_ZERO: Flags = Flags(8);
    /// The operation has no meaningful result.
    pub const INVALID: Flags = Flags(16);

    #[inline(always)]
    pub(super) fn when(self, condition: bool) -> Flags {
        if condition { self } else { Flags::NONE }
    }
}

impl BitOr for Flags {
    type Output = Flags;

    #[inline(always)]
    fn bitor(self, other: Flags) -> Flags {
        Flags(self.0 | other.0)
    }
}

impl BitOrAssign for Flags {
    #[inline(always)]
    fn bitor_assign(&mut self, other: Flags) {
        *self = *self | other;
    }
}

/// A `float` as a register holds it: with the upper half all ones.
#[inline(always)]
pub const fn box_f32(value: f32) -> u64 {
    value.to_bits() as u64 | u64::MAX << 32
}

/// The `float` in a register: the canonical NaN unless the upper half is all ones.
#[inline(always)]
pub const fn unbox_f32(register: u64) -> f32 {
    f32::from_bits(if register >> 32 == u32::MAX as u64 { register as u32 } else { 0x7fc0_0000 })
}

/// The result of a floating-point operation on the contents of `rs1`, `rs2` and `rs3`, or `None` if
/// `op` is of another kind. Its exceptions are added to `flags`.
///
/// [`Rounding::Dynamic`] stands for the mode that programs start in: to nearest, ties to even. A
/// caller that ignores the flags is served fastest by passing [`Flags::INEXACT`].
#[inline(always)]
pub fn float(op: Op, sources: [u64; 3], rounding: Rounding, flags: &mut Flags) -> Option<u64> {
    evaluate(op, sources, &mut Unit::<true> { rounding, flags, gave_up: false })
}

/// As [`float`], but gives `None`, and leaves the flags alone, rather than round in software.
#[inline(always)]
pub fn float_on_host(
    op: Op,
    sources: [u64; 3],
    rounding: Rounding,
    flags: &mut Flags,
) -> Option<u64> {
    let mut unit = Unit::<false> { rounding, flags, gave_up: false };
    evaluate(op, sources, &mut unit).filter(|_| !unit.gave_up)
}

#[inline(always)]
fn evaluate<const SOFT: bool>(op: Op, sources: [u64; 3], unit: &mut Unit<SOFT>) -> Option<u64> {
    use Op::*;
    let [raw, ..] = sources;
    let (a, b, c) = (unbox_f32(raw), unbox_f32(sources[1]), unbox_f32(sources[2]));
    let (x, y, z) = (f64::from_bits(raw), f64::from_bits(sources[1]), f64::from_bits(sources[2]));
    Some(match op {
        FaddS => unit.add(a, b),
        FaddD => unit.add(x, y),
        FsubS => unit.add(a, -b),
        FsubD => unit.add(x, -y),
        FmulS => unit.multiply(a, b),
        FmulD => unit.multiply(x, y),
        FdivS => unit.divide(a, b),
        FdivD => unit.divide(x, y),
        FsqrtS => unit.square_root(a),
        FsqrtD => unit.square_root(x),
        FmaddS => unit.multiply_add(a, b, c),
        FmaddD => unit.multiply_add(x, y, z),
        FmsubS => unit.multiply_add(a, b, -c),
        FmsubD => unit.multiply_add(x, y, -z),
        FnmsubS => unit.multiply_add(-a, b, c),
        FnmsubD => unit.multiply_add(-x, y, z),
        FnmaddS => unit.multiply_add(-a, b, -c),
        FnmaddD => unit.multiply_add(-x, y, -z),

        FsgnjS => box_f32(a.copysign(b)),
        FsgnjD => x.copysign(y).to_bits(),
        FsgnjnS => box_f32(a.copysign(-b)),
        FsgnjnD => x.copysign(-y).to_bits(),
        FsgnjxS => box_f32(a) ^ box_f32(b) & f32::SIGN,
        FsgnjxD => raw ^ y.to_bits() & f64::SIGN,
        FminS => unit.extreme(a, b, Ordering::Less),
        FminD => unit.extreme(x, y, Ordering::Less),
        FmaxS => unit.extreme(a, b, Ordering::Greater),
        FmaxD => unit.extreme(x, y, Ordering::Greater),

        FeqS => unit.equal(a, b),
        FeqD => unit.equal(x, y),
        FltS => unit.ordered(a, b, a < b),
        FltD => unit.ordered(x, y, x < y),
        FleS => unit.ordered(a, b, a <= b),
        FleD => unit.ordered(x, y, x <= y),
        FclassS => class(a),
        FclassD => class(x),

        FcvtWS => unit.round_to_integer(a.into(), I32) as i32 as u64,
        FcvtWD => unit.round_to_integer(x, I32) as i32 as u64,
        FcvtWuS => unit.round_to_integer(a.into(), U32) as i32 as u64,
        FcvtWuD => unit.round_to_integer(x, U32) as i32 as u64,
        FcvtLS => unit.round_to_integer(a.into(), I64),
        FcvtLD => unit.round_to_integer(x, I64),
        FcvtLuS => unit.round_to_integer(a.into(), U64),
        FcvtLuD => unit.round_to_integer(x, U64),
        FcvtSW => unit.convert_integer(raw as i32, raw as i32 as f32),
        FcvtSWu => unit.convert_integer(raw as u32, raw as u32 as f32),
        FcvtSL => unit.convert_integer(raw as i64, raw as i64 as f32),
        FcvtSLu => unit.convert_integer(raw, raw as f32),
        FcvtDW => f64::from(raw as i32).to_bits(),
        FcvtDWu => f64::from(raw as u32).to_bits(),
        FcvtDL => unit.convert_integer(raw as i64, raw as i64 as f64),
        FcvtDLu => unit.convert_integer(raw, raw as f64),
        FcvtSD => unit.narrow(x),
        FcvtDS => unit.widen(a),

        FmvXW => raw as i32 as u64,
        FmvWX => box_f32(f32::from_bits(raw as u32)),
        FmvXD | FmvDX => raw,
        _ => return None,
    })
}

const I32: RangeInclusive<i128> = i32::MIN as i128..=i32::MAX as i128;
const U32: RangeInclusive<i128> = 0..=u32::MAX as i128;
const I64: RangeInclusive<i128> = i64::MIN as i128..=i64::MAX as i128;
const U64: RangeInclusive<i128> = 0..=u64::MAX as i128;

/// `f32` or `f64`.
trait HostFloat:
    Copy
    + PartialOrd
    + Add<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
{
    type Soft: SoftFormat;
    const ZERO: Self;
    const SIGN: u64;
    /// The bits of the smallest normal number.
    const MIN_NORMAL: u64;
    const INFINITY: u64;
    /// The bits that a register holds above the value.
    const BOX: u64;
    const QUIET: u64 = Self::MIN_NORMAL >> 1;
    const CANONICAL_NAN: u64 = Self::INFINITY | Self::QUIET;

    fn bits(self) -> u64;
    fn root(self) -> Self;
    fn fused(self, factor: Self, addend: Self) -> Self;

    #[inline(always)]
    fn register(self) -> u64 {
        self.bits() | Self::BOX
    }

    #[inline(always)]
    fn magnitude(self) -> u64 {
        self.bits() & !Self::SIGN
    }

    /// Whether it is finite, and too large to have come from an underflow.
    #[inline(always)]
    fn is_ordinary(self) -> bool {
        (Self::MIN_NORMAL + 1..Self::INFINITY).contains(&self.magnitude())
    }

    #[inline(always)]
    fn is_unordered(self) -> bool {
        self.magnitude() > Self::INFINITY
    }

    #[inline(always)]
    fn is_signalling(self) -> bool {
        self.is_unordered() && self.bits() & Self::QUIET == 0
    }
}

macro_rules! host_float {
    ($host:ident, $soft:ident, $box:expr) => {
        impl HostFloat for $host {
            type Soft = $soft;
            const ZERO: Self = 0.0;
            const SIGN: u64 = (-Self::ZERO).to_bits() as u64;
            const MIN_NORMAL: u64 = $host::MIN_POSITIVE.to_bits() as u64;
            const INFINITY: u64 = $host::INFINITY.to_bits() as u64;
            const BOX: u64 = $box;

            #[inline(always)]
            fn bits(self) -> u64 {
                self.to_bits().into()
            }

            #[inline(always)]
            fn root(self) -> Self {
                self.sqrt()
            }

            #[inline(always)]
            fn fused(self, factor: Self, addend: Self) -> Self {
                self.mul_add(factor, addend)
            }
        }
    };
}

host_float!(f32, Binary32, u64::MAX << 32);
host_float!(f64, Binary64, 0);

/// The rounding mode and the flags, as one operation sees them. `SOFT` allows rounding in software.
struct Unit<'a, const SOFT: bool> {
    rounding: Rounding,
    flags: &'a mut Flags,
    gave_up: bool,
}

impl<const SOFT: bool> Unit<'_, SOFT> {
    #[inline(always)]
    fn host_rounding_serves(&self) -> bool {
        matches!(self.rounding, Rounding::NearestEven | Rounding::Dynamic)
            && self.flags.0 & Flags::INEXACT.0 != 0
    }

    /// Takes the `host`'s result if it can be trusted, which a zero can when `zero_is_exact`.
    #[inline(always)]
    fn settle<F: HostFloat>(&mut self, host: F, zero_is_exact: bool, work: Arithmetic) -> u64 {
        if self.host_rounding_serves() && (host.is_ordinary() || host == F::ZERO && zero_is_exact) {
            return host.register();
        }
        self.in_software(|rounding| rounded::compute::<F::Soft>(work, rounding)) | F::BOX
    }

    #[inline(always)]
    fn in_software(&mut self, compute: impl FnOnce(Rounding) -> (u64, Flags)) -> u64 {
        if !SOFT {
            self.gave_up = true;
            return 0;
        }
        let (bits, raised) = compute(self.rounding);
        *self.flags |= raised;
        bits
    }

    #[inline(always)]
    fn add<F: HostFloat>(&mut self, a: F, b: F) -> u64 {
        self.settle(a + b, true, Arithmetic::Add(a.bits(), b.bits()))
    }

    #[inline(always)]
    fn multiply<F: HostFloat>(&mut self, a: F, b: F) -> u64 {
        self.settle(a * b, a == F::ZERO || b == F::ZERO, Arithmetic::Multiply(a.bits(), b.bits()))
    }

    #[inline(always)]
    fn divide<F: HostFloat>(&mut self, a: F, b: F) -> u64 {
        self.settle(a / b, a == F::ZERO, Arithmetic::Divide(a.bits(), b.bits()))
    }

    #[inline(always)]
    fn multiply_add<F: HostFloat>(&mut self, a: F, b: F, c: F) -> u64 {
        let work = Arithmetic::MultiplyAdd(a.bits(), b.bits(), c.bits());
        self.settle(a.fused(b, c), a == F::ZERO || b == F::ZERO, work)
    }

    #[inline(always)]
    fn square_root<F: HostFloat>(&mut self, a: F) -> u64 {
        let nearest = a.root();
        self.settle(nearest, true, Arithmetic::SquareRoot { of: a.bits(), nearest: nearest.bits() })
    }

    #[inline(always)]
    fn convert_integer<F: HostFloat>(&mut self, value: impl Into<i128>, host: F) -> u64 {
        self.settle(host, true, Arithmetic::FromInteger(value.into()))
    }

    #[inline(always)]
    fn narrow(&mut self, value: f64) -> u64 {
        self.settle(value as f32, value == 0.0, Arithmetic::FromDouble(value.to_bits()))
    }

    #[inline(always)]
    fn widen(&mut self, value: f32) -> u64 {
        if value.is_nan() {
            *self.flags |= Flags::INVALID.when(value.is_signalling());
            return f64::CANONICAL_NAN;
        }
        f64::from(value).to_bits()
    }

    #[inline(always)]
    fn round_to_integer(&mut self, value: f64, range: RangeInclusive<i128>) -> u64 {
        // C's casts truncate, and nearly always to a value that fits.
        let truncated = value as i64;
        if self.rounding == Rounding::TowardZero
            && value.abs() < i64::MAX as f64
            && range.contains(&truncated.into())
        {
            *self.flags |= Flags::INEXACT.when(truncated as f64 != value);
            return truncated as u64;
        }
        self.in_software(|rounding| rounded::to_integer(value, rounding, range))
    }

    #[inline(always)]
    fn equal<F: HostFloat>(&mut self, a: F, b: F) -> u64 {
        if a.partial_cmp(&b).is_none() {
            *self.flags |= Flags::INVALID.when(a.is_signalling() || b.is_signalling());
        }
        (a == b).into()
    }

    /// Passes on the result of `<` or `<=`, which object to any NaN.
    #[inline(always)]
    fn ordered<F: HostFloat>(&mut self, a: F, b: F, holds: bool) -> u64 {
        if a.partial_cmp(&b).is_none() {
            *self.flags |= Flags::INVALID;
        }
        holds.into()
    }

    /// The lesser or greater operand. A NaN loses to a number, and -0 is less than +0.
    #[inline(always)]
    fn extreme<F: HostFloat>(&mut self, a: F, b: F, wanted: Ordering) -> u64 {
        if let Some(order) = a.partial_cmp(&b) {
            let order = order.then(b.bits().cmp(&a.bits()));
            return if order == wanted { a.register() } else { b.register() };
        }
        *self.flags |= Flags::INVALID.when(a.is_signalling() || b.is_signalling());
        match (a.is_unordered(), b.is_unordered()) {
            (true, true) => F::CANONICAL_NAN | F::BOX,
            (true, false) => b.register(),
            _ => a.register(),
        }
    }
}

/// One bit out of ten: eight for the numbers from -∞ up to +∞, then the two kinds of NaN.
fn class<F: HostFloat>(value: F) -> u64 {
    if value.is_unordered() {
        return if value.is_signalling() { 1 << 8 } else { 1 << 9 };
    }
    let thresholds = [1, F::MIN_NORMAL, F::INFINITY];
    let size = thresholds.iter().filter(|&&threshold| value.magnitude() >= threshold).count();
    if value.bits() & F::SIGN == 0 { 0x10 << size } else { 0x08 >> size }
}
