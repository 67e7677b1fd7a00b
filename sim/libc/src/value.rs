//! The values that cross the library's boundary, and their types.

/// A guest's pointer. Null is 0, and adding `n` moves it `n` bytes; nothing else is assumed.
pub type Pointer = u64;

/// The type of an argument or a result. Signedness does not matter to a call, so it is left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// No result.
    Void,
    /// A 32-bit integer.
    Int,
    /// A 64-bit integer.
    Long,
    /// `float`.
    Float,
    /// `double`.
    Double,
    /// Any pointer, or a `va_list`.
    Pointer,
    /// `div_t`, as a result: a struct of two `int`s.
    IntPair,
    /// `ldiv_t`, as a result: a struct of two `long`s.
    LongPair,
}

/// A value of the [`Type`] of the same name.
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(missing_docs, reason = "the variants are those of `Type`")]
pub enum Value {
    Void,
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
    Pointer(Pointer),
    IntPair(i32, i32),
    LongPair(i64, i64),
}

/// How a function is called.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Signature {
    /// The named parameters: at most [`Signature::MAX_PARAMETERS`], so all travel in registers.
    pub parameters: &'static [Type],
    /// Whether variable arguments follow.
    pub variadic: bool,
    /// What the function returns.
    pub result: Type,
}

impl Signature {
    /// The most named parameters that any function has.
    pub const MAX_PARAMETERS: usize = 6;
}
