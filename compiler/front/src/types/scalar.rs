//! The types whose values fit in a register.

/// An integer type. Plain `char` is unsigned, as the RISC-V psABI has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum IntType {
    Bool,
    Char,
    SChar,
    UChar,
    Short,
    UShort,
    Int,
    UInt,
    Long,
    ULong,
    LongLong,
    ULongLong,
}

impl IntType {
    /// Every integer type, by rising rank.
    pub const ALL: [Self; 12] = [
        Self::Bool,
        Self::Char,
        Self::SChar,
        Self::UChar,
        Self::Short,
        Self::UShort,
        Self::Int,
        Self::UInt,
        Self::Long,
        Self::ULong,
        Self::LongLong,
        Self::ULongLong,
    ];

    /// The size in bytes, which is also the alignment.
    #[inline]
    pub const fn size(self) -> u64 {
        match self {
            Self::Bool | Self::Char | Self::SChar | Self::UChar => 1,
            Self::Short | Self::UShort => 2,
            Self::Int | Self::UInt => 4,
            Self::Long | Self::ULong | Self::LongLong | Self::ULongLong => 8,
        }
    }

    /// The number of value bits, with the sign: one for `_Bool`.
    #[inline]
    pub const fn width(self) -> u32 {
        match self {
            Self::Bool => 1,
            _ => self.size() as u32 * 8,
        }
    }

    /// Whether the type has negative values.
    #[inline]
    pub const fn is_signed(self) -> bool {
        matches!(self, Self::SChar | Self::Short | Self::Int | Self::Long | Self::LongLong)
    }

    /// The least value.
    #[inline]
    pub const fn min_value(self) -> i128 {
        if self.is_signed() { -(1 << (self.width() - 1)) } else { 0 }
    }

    /// The greatest value.
    #[inline]
    pub const fn max_value(self) -> i128 {
        (1 << (self.width() - self.is_signed() as u32)) - 1
    }

    /// Whether `value` is in range.
    #[inline]
    pub const fn holds(self, value: i128) -> bool {
        self.min_value() <= value && value <= self.max_value()
    }

    /// The unsigned type of the same rank.
    pub const fn to_unsigned(self) -> Self {
        match self {
            Self::Char | Self::SChar => Self::UChar,
            Self::Short => Self::UShort,
            Self::Int => Self::UInt,
            Self::Long => Self::ULong,
            Self::LongLong => Self::ULongLong,
            unsigned => unsigned,
        }
    }

    /// The type after the integer promotions (C11 6.3.1.1).
    #[inline]
    pub const fn promoted(self) -> Self {
        if self.size() < 4 { Self::Int } else { self }
    }

    /// The type that the usual arithmetic conversions give two operands (C11 6.3.1.8).
    #[inline]
    pub fn common(self, other: Self) -> Self {
        let (a, b) = (self.promoted(), other.promoted());
        let (low, high) = (a.min(b), a.max(b));
        if !low.is_signed() && low.size() == high.size() { high.to_unsigned() } else { high }
    }

    /// The type as C spells it.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Bool => "_Bool",
            Self::Char => "char",
            Self::SChar => "signed char",
            Self::UChar => "unsigned char",
            Self::Short => "short",
            Self::UShort => "unsigned short",
            Self::Int => "int",
            Self::UInt => "unsigned int",
            Self::Long => "long",
            Self::ULong => "unsigned long",
            Self::LongLong => "long long",
            Self::ULongLong => "unsigned long long",
        }
    }
}

/// A scalar type, without what it points to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    /// An integer or enumeration.
    Int(IntType),
    /// IEEE binary32.
    Float,
    /// IEEE binary64.
    Double,
    /// Any pointer.
    Pointer,
}

impl Scalar {
    /// The size in bytes, which is also the alignment.
    #[inline]
    pub const fn size(self) -> u64 {
        match self {
            Self::Int(int) => int.size(),
            Self::Float => 4,
            Self::Double | Self::Pointer => 8,
        }
    }

    /// Whether this is `float` or `double`.
    #[inline]
    pub const fn is_floating(self) -> bool {
        matches!(self, Self::Float | Self::Double)
    }
}
