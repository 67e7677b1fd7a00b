//! What the interpreter computes with: 64 bits, and what may be done with them.

use std::ops::Range;

use phasefuzz_front::types::{IntType, Scalar};

use crate::number::{extend, wrap};
use crate::{Number, Undefined};

/// A scalar, or the object that holds a struct or union.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Value {
    /// An integer extended as its type is, the encoding of a floating value, or a [`Pointer`].
    pub bits: i64,
    pub kind: Kind,
}

/// Where the bits of a [`Value`] come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// They are the same under every compiler. A null pointer is plain.
    Plain,
    /// They are a [`Pointer`], whether the type is a pointer or a 64-bit integer.
    Address,
    /// They are a piece of an address, which may only be copied.
    AddressPart,
    /// They are a byte that may only be copied, and above it a mask of its uninitialised bits.
    Indeterminate,
    /// There is no value.
    Unset,
    /// They point to an object that dies with this value.
    Owner,
}

impl Value {
    pub const UNSET: Self = Self { bits: 0, kind: Kind::Unset };

    #[inline(always)]
    pub fn plain(bits: i64) -> Self {
        Self { bits, kind: Kind::Plain }
    }

    #[inline(always)]
    pub fn address(pointer: Pointer) -> Self {
        Self { bits: pointer.0 as i64, kind: Kind::Address }
    }

    #[inline(always)]
    pub fn owner(pointer: Pointer) -> Self {
        Self { bits: pointer.0 as i64, kind: Kind::Owner }
    }

    /// The bits, if they may be computed with.
    #[inline(always)]
    pub fn known(self) -> Result<i64, Undefined> {
        if self.kind == Kind::Plain { Ok(self.bits) } else { Err(self.why_unknown()) }
    }

    /// What is wrong with computing on a value that is not plain.
    #[cold]
    pub fn why_unknown(self) -> Undefined {
        match self.kind {
            Kind::Indeterminate | Kind::Unset => Undefined::Uninitialised,
            _ => Undefined::Address,
        }
    }

    /// Whether an integer or pointer holds as a condition.
    #[inline(always)]
    pub fn is_true(self) -> Result<bool, Undefined> {
        Ok(self.kind == Kind::Address || self.known()? != 0)
    }

    /// What a pointer points to.
    #[inline(always)]
    pub fn target(self) -> Result<Pointer, Undefined> {
        match self.kind {
            Kind::Address | Kind::Owner => Ok(self.pointer()),
            Kind::Plain => Err(Pointer(self.bits as u64).why_invalid()),
            _ => Err(self.why_unknown()),
        }
    }

    /// The bits of an address or owner.
    #[inline(always)]
    pub fn pointer(self) -> Pointer {
        Pointer(self.bits as u64)
    }

    /// The number of type `ty` that this is. A pointer is taken for a `uintptr_t`.
    #[inline(always)]
    pub fn number(self, ty: Scalar) -> Result<Number, Undefined> {
        let bits = self.known()?;
        Ok(match ty {
            Scalar::Int(ty) => Number::Int(ty, bits),
            Scalar::Float => Number::Float(f32::from_bits(bits as u32)),
            Scalar::Double => Number::Double(f64::from_bits(bits as u64)),
            Scalar::Pointer => Number::Int(IntType::ULong, bits),
        })
    }

    /// Whether this value of type `ty` is a NaN.
    #[inline(always)]
    pub fn is_nan(self, ty: Scalar) -> bool {
        match ty {
            Scalar::Float => f32::from_bits(self.bits as u32).is_nan(),
            Scalar::Double => f64::from_bits(self.bits as u64).is_nan(),
            _ => false,
        }
    }

    /// Converts between scalar types.
    #[inline(always)]
    pub fn convert(self, from: Scalar, to: Scalar) -> Result<Self, Undefined> {
        match (self.kind, from, to) {
            (Kind::Plain, Scalar::Int(_), Scalar::Int(to)) => {
                Ok(Self::plain(wrap(to, self.bits.into())))
            }
            (Kind::Plain, ..) => Ok(self.number(from)?.convert(to)?.into()),
            _ => self.convert_unknown(to),
        }
    }

    /// A conversion that only moves bits is no use of them.
    #[cold]
    fn convert_unknown(self, to: Scalar) -> Result<Self, Undefined> {
        match (self.kind, to) {
            (_, Scalar::Int(to)) if to.width() == 1 => Ok(Self::plain(self.is_true()?.into())),
            (Kind::Address, _) if to.size() == 8 && !to.is_floating() => Ok(self),
            (Kind::Address | Kind::AddressPart, Scalar::Int(to)) => {
                let bits = extend(self.bits, to.width(), to.is_signed());
                Ok(Self { bits, kind: Kind::AddressPart })
            }
            (Kind::Indeterminate, Scalar::Int(to)) if to.size() == 1 => Ok(self),
            _ => Err(self.why_unknown()),
        }
    }
}

impl From<Number> for Value {
    #[inline(always)]
    fn from(number: Number) -> Self {
        Self::plain(match number {
            Number::Int(_, bits) => bits,
            Number::Float(value) => value.to_bits().into(),
            Number::Double(value) => value.to_bits() as i64,
        })
    }
}

/// A byte of an object. From the top: the generation of the object's entry, the entry, the offset.
///
/// An entry is reused with a new generation, so a stale pointer never reaches another object.
/// Entry 0 is never an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Pointer(pub u64);

impl Pointer {
    const OFFSET_BITS: u32 = 28;
    const ENTRY_BITS: u32 = 24;
    /// Half of what an offset can hold, so that adding a field's offset cannot carry.
    pub const MAX_SIZE: u64 = 1 << (Self::OFFSET_BITS - 1);
    pub const ENTRIES: usize = 1 << Self::ENTRY_BITS;
    /// They start high, so that no number which a program casts to a pointer is likely to be an
    /// address, and leave the top bit clear, so that an address is positive as a `long`.
    pub const GENERATIONS: Range<u16> = 0x2a5..1 << (63 - Self::OFFSET_BITS - Self::ENTRY_BITS);

    #[inline(always)]
    pub fn new(entry: usize, generation: u16) -> Self {
        Self((u64::from(generation) << Self::ENTRY_BITS | entry as u64) << Self::OFFSET_BITS)
    }

    #[inline(always)]
    pub fn generation(self) -> u16 {
        (self.0 >> (Self::OFFSET_BITS + Self::ENTRY_BITS)) as u16
    }

    #[inline(always)]
    pub fn entry(self) -> usize {
        (self.0 >> Self::OFFSET_BITS) as usize % Self::ENTRIES
    }

    #[inline(always)]
    pub fn offset(self) -> usize {
        self.0 as usize % (1 << Self::OFFSET_BITS)
    }

    #[inline(always)]
    pub fn moved(self, bytes: i64) -> Self {
        Self(self.0.wrapping_add_signed(bytes))
    }

    #[inline(always)]
    pub fn same_object(self, other: Self) -> bool {
        (self.0 ^ other.0) >> Self::OFFSET_BITS == 0
    }

    /// What is wrong with following a pointer that no object ever gave.
    #[cold]
    pub fn why_invalid(self) -> Undefined {
        if self.0 == 0 { Undefined::NullPointer } else { Undefined::WildPointer }
    }
}
