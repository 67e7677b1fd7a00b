//! Constants, decoded. None is negative: `-1` is an operator and a constant.

/// An integer constant, with what C needs to choose its type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IntLiteral {
    /// The value.
    pub value: u64,
    /// Written in base ten, so that it is unsigned only by its suffix. Others print as hexadecimal.
    pub decimal: bool,
    /// The suffix has a `u`.
    pub unsigned: bool,
    /// The `l`s of the suffix.
    pub length: IntLength,
}

/// The least rank that a suffix asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum IntLength {
    /// No `l`.
    Int,
    /// `l`
    Long,
    /// `ll`
    LongLong,
}

/// A floating constant.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FloatLiteral {
    /// The value, rounded once to the precision. It may be infinite, and is never a NaN.
    pub value: f64,
    /// The type that the suffix gives.
    pub precision: Precision,
}

/// The suffix of a floating constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    /// `f`
    Float,
    /// None.
    Double,
    /// `l`; the value is rounded to `double`.
    LongDouble,
}

/// The prefix of a character constant or a string.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// None, or `u8`: elements are `char`, and a character constant is an `int`.
    Narrow,
    /// `L`: `wchar_t`, which is `int`.
    Wide,
    /// `u`: `char16_t`, which is `unsigned short`.
    Utf16,
    /// `U`: `char32_t`, which is `unsigned int`.
    Utf32,
}

/// A character constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CharLiteral {
    /// The bits of the value in its type. `'\xff'` is 255, and `'ab'` is `0x6162`.
    pub value: u32,
    /// The prefix.
    pub encoding: Encoding,
}

/// A string, or several that were adjacent.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StringLiteral {
    /// The elements of the array, without the final zero.
    pub units: Vec<u32>,
    /// The prefix.
    pub encoding: Encoding,
}
