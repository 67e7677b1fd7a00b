//! C's arithmetic, with an error wherever C leaves the result undefined.
//!
//! This is written from the C standard alone, in exact integers. It shares nothing with the
//! simulator or the constant folder, so that a mistake in theirs is not repeated here.

use std::cmp::Ordering;

use phasefuzz_front::typed::{BinaryOp, CompareOp, UnaryOp};
use phasefuzz_front::types::{IntType, Scalar};

use crate::Undefined;

/// A value of an arithmetic type.
///
/// Operations apply the promotions and the usual arithmetic conversions, as C's operators do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    /// An integer, sign-extended to 64 bits if its type is signed and zero-extended if not.
    Int(IntType, i64),
    /// A `float`.
    Float(f32),
    /// A `double`.
    Double(f64),
}

impl Number {
    /// `value` converted to `ty`: it wraps, except that `_Bool` tests it against zero.
    #[inline]
    pub fn int(ty: IntType, value: i128) -> Self {
        Self::Int(ty, wrap(ty, value))
    }

    /// The type.
    #[inline]
    pub fn ty(self) -> Scalar {
        match self {
            Self::Int(ty, _) => Scalar::Int(ty),
            Self::Float(_) => Scalar::Float,
            Self::Double(_) => Scalar::Double,
        }
    }

    /// The exact value, if this is an integer.
    #[inline]
    pub fn integer(self) -> Option<i128> {
        match self {
            Self::Int(ty, bits) => Some(exact(ty, bits)),
            _ => None,
        }
    }

    /// Whether the value holds as a condition.
    #[inline]
    pub fn is_true(self) -> bool {
        match self {
            Self::Int(_, bits) => bits != 0,
            Self::Float(value) => value != 0.0,
            Self::Double(value) => value != 0.0,
        }
    }

    /// Converts as a cast does. A pointer type is taken for `uintptr_t`.
    #[inline]
    pub fn convert(self, to: Scalar) -> Result<Self, Undefined> {
        let ty = match to {
            Scalar::Float => return Ok(Self::Float(self.to_float())),
            Scalar::Double => return Ok(Self::Double(self.to_double())),
            Scalar::Pointer => IntType::ULong,
            Scalar::Int(ty) => ty,
        };
        match self {
            Self::Int(from, bits) => Ok(Self::int(ty, exact(from, bits))),
            _ if ty == IntType::Bool => Ok(Self::Int(ty, self.is_true().into())),
            _ => truncate(self.to_double(), ty),
        }
    }

    /// What a bit-field of this integer's type and `width` bits keeps of it.
    #[inline]
    pub fn in_bit_field(self, width: u8) -> Self {
        match self {
            Self::Int(ty, bits) => Self::Int(ty, extend(bits, width.into(), ty.is_signed())),
            floating => floating,
        }
    }

    /// Applies a unary operator.
    ///
    /// # Panics
    ///
    /// If `~` is applied to a floating value.
    #[inline]
    pub fn unary(self, op: UnaryOp) -> Result<Self, Undefined> {
        match (op, self) {
            (UnaryOp::Not, _) => Ok(Self::Int(IntType::Int, (!self.is_true()).into())),
            (UnaryOp::Negate, Self::Int(ty, bits)) => {
                let ty = ty.promoted();
                Ok(Self::Int(ty, integer_binary(BinaryOp::Sub, ty, 0, bits)?))
            }
            (UnaryOp::Negate, Self::Float(value)) => Ok(Self::Float(-value)),
            (UnaryOp::Negate, Self::Double(value)) => Ok(Self::Double(-value)),
            (UnaryOp::Complement, Self::Int(ty, bits)) => {
                Ok(Self::int(ty.promoted(), (!bits).into()))
            }
            (UnaryOp::Complement, _) => panic!("`~` takes an integer"),
        }
    }

    /// Applies a binary operator. Floating division by zero is defined, as IEEE 754 has it.
    ///
    /// # Panics
    ///
    /// If an operator that takes only integers is applied to a floating value.
    #[inline]
    pub fn binary(self, op: BinaryOp, right: Self) -> Result<Self, Undefined> {
        Ok(match (self, right) {
            (Self::Int(ty, a), Self::Int(_, count)) if is_shift(op) => {
                Self::Int(ty.promoted(), integer_binary(op, ty.promoted(), a, count)?)
            }
            (Self::Int(left, a), Self::Int(right, b)) => {
                let ty = left.common(right);
                Self::Int(ty, integer_binary(op, ty, wrap(ty, a.into()), wrap(ty, b.into()))?)
            }
            (Self::Double(_), _) | (_, Self::Double(_)) => {
                let result = floating_binary(op, self.to_double(), right.to_double());
                Self::Double(if result.is_nan() { POSITIVE_NAN } else { result })
            }
            _ => {
                // A `double` has over twice the digits, so rounding twice gives the same result.
                let result = floating_binary(op, self.to_float().into(), right.to_float().into());
                Self::Float(if result.is_nan() { POSITIVE_NAN } else { result } as f32)
            }
        })
    }

    /// Whether a floating product needs no rounding, so that fusing it into a sum changes nothing.
    pub fn has_exact_product(self, right: Self) -> bool {
        let Ok(product) = self.binary(BinaryOp::Mul, right) else { return false };
        let [a, b] = [self, right].map(|it| it.convert(product.ty()).unwrap_or(it).to_double());
        !a.is_finite() || !b.is_finite() || a.mul_add(b, -product.to_double()) == 0.0
    }

    /// Applies a comparison.
    #[inline]
    pub fn compare(self, op: CompareOp, right: Self) -> bool {
        let ordering = match (self, right) {
            (Self::Int(left, a), Self::Int(right, b)) => {
                let ty = left.common(right);
                return integer_compare(op, ty, wrap(ty, a.into()), wrap(ty, b.into()));
            }
            (Self::Double(_), _) | (_, Self::Double(_)) => {
                self.to_double().partial_cmp(&right.to_double())
            }
            _ => self.to_float().partial_cmp(&right.to_float()),
        };
        ordering.map_or(op == CompareOp::Ne, |ordering| satisfies(op, ordering))
    }

    fn to_float(self) -> f32 {
        match self {
            Self::Int(ty, bits) if ty.is_signed() => bits as f32,
            Self::Int(_, bits) => bits as u64 as f32,
            Self::Float(value) => value,
            Self::Double(value) => value as f32,
        }
    }

    fn to_double(self) -> f64 {
        match self {
            Self::Int(ty, bits) if ty.is_signed() => bits as f64,
            Self::Int(_, bits) => bits as u64 as f64,
            Self::Float(value) => value.into(),
            Self::Double(value) => value,
        }
    }
}

/// The NaN that RISC-V's arithmetic gives. The host's may have another sign.
const POSITIVE_NAN: f64 = f64::from_bits(0x7ff8 << 48);

/// Applies `op` to two values of the promoted type `ty`. A shift count may have any type.
#[inline(always)]
pub(crate) fn integer_binary(op: BinaryOp, ty: IntType, a: i64, b: i64) -> Result<i64, Undefined> {
    let (x, y) = (exact(ty, a), exact(ty, b));
    let result = match op {
        BinaryOp::Add => x + y,
        BinaryOp::Sub => x - y,
        // Only an unsigned product can wrap here, and its low bits are all that is kept.
        BinaryOp::Mul => x.wrapping_mul(y),
        BinaryOp::Div | BinaryOp::Rem if b == 0 => return Err(Undefined::DivisionByZero),
        // `a % b` is undefined wherever `a / b` is (C11 6.5.5).
        BinaryOp::Div | BinaryOp::Rem if y == -1 && x == ty.min_value() => -x,
        BinaryOp::Div if ty.is_signed() => (a / b).into(),
        BinaryOp::Rem if ty.is_signed() => (a % b).into(),
        BinaryOp::Div => (a as u64 / b as u64).into(),
        BinaryOp::Rem => (a as u64 % b as u64).into(),
        BinaryOp::And => x & y,
        BinaryOp::Or => x | y,
        BinaryOp::Xor => x ^ y,
        BinaryOp::Shl | BinaryOp::Shr if b as u64 >= ty.width().into() => {
            return Err(Undefined::ShiftCount);
        }
        BinaryOp::Shl if x < 0 || (ty.is_signed() && !ty.holds(x << b)) => {
            return Err(Undefined::ShiftOverflow);
        }
        BinaryOp::Shl => x << b,
        BinaryOp::Shr => x >> b,
    };
    let wrapped = wrap(ty, result);
    if ty.is_signed() && i128::from(wrapped) != result {
        return Err(Undefined::Overflow);
    }
    Ok(wrapped)
}

/// Compares two values of the type `ty`.
#[inline(always)]
pub(crate) fn integer_compare(op: CompareOp, ty: IntType, a: i64, b: i64) -> bool {
    satisfies(op, exact(ty, a).cmp(&exact(ty, b)))
}

/// Converts `value` to `ty`.
#[inline(always)]
pub(crate) fn wrap(ty: IntType, value: i128) -> i64 {
    match ty {
        IntType::Bool => (value != 0).into(),
        _ => extend(value as i64, ty.width(), ty.is_signed()),
    }
}

/// The low `width` bits of `bits`, extended to 64.
#[inline(always)]
pub(crate) fn extend(bits: i64, width: u32, signed: bool) -> i64 {
    let unused = 64 - width;
    if signed { (bits << unused) >> unused } else { ((bits as u64) << unused >> unused) as i64 }
}

#[inline(always)]
fn exact(ty: IntType, bits: i64) -> i128 {
    if ty.is_signed() { bits.into() } else { (bits as u64).into() }
}

fn is_shift(op: BinaryOp) -> bool {
    matches!(op, BinaryOp::Shl | BinaryOp::Shr)
}

#[inline(always)]
fn satisfies(op: CompareOp, ordering: Ordering) -> bool {
    match op {
        CompareOp::Eq => ordering.is_eq(),
        CompareOp::Ne => ordering.is_ne(),
        CompareOp::Lt => ordering.is_lt(),
        CompareOp::Le => ordering.is_le(),
        CompareOp::Gt => ordering.is_gt(),
        CompareOp::Ge => ordering.is_ge(),
    }
}

#[inline]
fn floating_binary(op: BinaryOp, a: f64, b: f64) -> f64 {
    match op {
        BinaryOp::Add => a + b,
        BinaryOp::Sub => a - b,
        BinaryOp::Mul => a * b,
        BinaryOp::Div => a / b,
        _ => panic!("{op:?} takes integers"),
    }
}

/// Drops the fraction of `value`. What is left must fit `ty` (C11 6.3.1.4).
fn truncate(value: f64, ty: IntType) -> Result<Number, Undefined> {
    let whole = value as i128;
    if value.is_nan() || !ty.holds(whole) {
        return Err(Undefined::FloatConversion);
    }
    Ok(Number::int(ty, whole))
}
