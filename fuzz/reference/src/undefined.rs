//! The ways in which a program can fail to have one right answer.

use phasefuzz_libc::Misuse;

/// Behaviour that C leaves undefined, or a result that it leaves to the compiler.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, thiserror::Error)]
pub enum Undefined {
    /// As in `INT_MAX + 1`, `-INT_MIN` and `INT_MIN % -1`.
    #[error("signed integer overflow")]
    Overflow,
    /// As in `1 / 0` and `1 % 0`.
    #[error("division by zero")]
    DivisionByZero,
    /// As in `1 << 32` and `1 >> -1`.
    #[error("shift count out of range")]
    ShiftCount,
    /// As in `1 << 31` and `-1 << 0`.
    #[error("left shift of a negative value, or past the sign bit")]
    ShiftOverflow,
    /// As in `(int)1e10`.
    #[error("floating value out of the range of an integer type")]
    FloatConversion,
    /// An access or a pointer outside its object, or an index outside its array.
    #[error("out of bounds")]
    OutOfBounds,
    /// An access, call or arithmetic through a null pointer.
    #[error("use of a null pointer")]
    NullPointer,
    /// An access or call through a pointer that no object or function gave.
    #[error("use of a pointer to nothing")]
    WildPointer,
    /// The object was freed, or its block was left.
    #[error("use of an object after its lifetime")]
    Dangling,
    /// The object does not promise the alignment that the access needs.
    #[error("misaligned access")]
    Misaligned,
    /// A write to a `const` object or a string literal.
    #[error("write to a constant object")]
    ReadOnly,
    /// A use of a value that was never stored, or of padding.
    #[error("use of an uninitialised value")]
    Uninitialised,
    /// A `_Bool` whose byte is neither 0 nor 1.
    #[error("read of a _Bool that is neither 0 nor 1")]
    InvalidBool,
    /// An access through a type that is not the object's (C11 6.5p7).
    #[error("access through an incompatible type (strict aliasing)")]
    Aliasing,
    /// An assignment between objects that overlap in part (C11 6.5.16.1p3).
    #[error("assignment between overlapping objects")]
    OverlappingAssignment,
    /// `<` or `-` on pointers into different objects.
    #[error("ordering or subtraction of pointers into different objects")]
    UnrelatedPointers,
    /// `free` or `realloc` of anything but a live block.
    #[error("free of something that is not an allocated block")]
    InvalidFree,
    /// The caller uses the result of a function that returned none.
    #[error("use of the result of a function that returned no value")]
    MissingReturn,
    /// The arguments or the result do not match the function's definition.
    #[error("call through an incompatible function type")]
    CallMismatch,
    /// `va_arg`, or a format, asks for an argument that is missing or has another type.
    #[error("a variable argument is missing or has the wrong type")]
    VariableArgument,
    /// `__builtin_unreachable()` was reached.
    #[error("reached __builtin_unreachable")]
    Unreachable,
    /// A library function was given what it does not accept.
    #[error("bad call to the C library: {0}")]
    Library(Misuse),
    /// As in `i++ + i` and `i = i++`.
    #[error("unsequenced accesses to one object, one of them a write")]
    Unsequenced,
    /// As in `x + f()`, where `f` changes `x`.
    #[error("the result depends on the order of evaluation")]
    EvaluationOrder,
    /// As in `(long)&x % 7`.
    #[error("the result depends on the address of an object")]
    Address,
    /// A NaN was printed or read as an integer. Only [strict](crate::Options::strict) runs say so.
    #[error("the result depends on the sign or payload of a NaN")]
    NanBits,
}
