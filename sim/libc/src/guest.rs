//! What the library asks of the program that calls it.

use crate::{Library, Pointer, Stop, Type, Value};

/// The result of anything that can stop the guest `G`.
pub type Result<T, G> = std::result::Result<T, <G as Guest>::Error>;

/// A running program: its memory, its variable arguments and its functions.
///
/// The library moves objects only with [`copy`](Guest::copy), so a guest may track which bytes are
/// initialised.
pub trait Guest {
    /// A position in the variable arguments of a call.
    type VaList;
    /// Why the program stops.
    type Error: From<Stop>;

    /// The library's state for this run.
    fn library(&mut self) -> &mut Library;

    /// Standard input from `position` on, as far as it has arrived. It is empty only at the end.
    fn stdin(&mut self, position: usize) -> &[u8];

    /// Charges for work, in instructions.
    fn charge(&mut self, cost: u64) -> Result<(), Self>;

    /// Reports a call that C leaves undefined. On `Ok` the library carries on as glibc does.
    fn undefined(&self, misuse: Misuse) -> Result<(), Self>;

    /// Called before the program prints `pointer` as a number.
    fn expose(&self, _pointer: Pointer) -> Result<(), Self> {
        Ok(())
    }

    /// Reads `length` initialised bytes.
    fn read(&self, from: Pointer, length: u64) -> Result<&[u8], Self>;

    /// Reads the bytes before the first NUL, looking at no more than `limit` of them.
    fn read_string(&self, from: Pointer, limit: u64) -> Result<&[u8], Self>;

    /// Writes `bytes`.
    fn write(&mut self, to: Pointer, bytes: &[u8]) -> Result<(), Self>;

    /// Writes `byte` `length` times.
    fn fill(&mut self, to: Pointer, byte: u8, length: u64) -> Result<(), Self>;

    /// Copies as `memmove` does, carrying along uninitialised bytes.
    fn copy(&mut self, to: Pointer, from: Pointer, length: u64) -> Result<(), Self>;

    /// Allocates an uninitialised block aligned to `align`, a power of two of at least 16.
    /// Gives `None` when the heap is full.
    fn allocate(&mut self, size: u64, align: u64) -> Result<Option<Pointer>, Self>;

    /// The size that was asked for `block`. Anything but a live block is an error.
    fn allocation_size(&self, block: Pointer) -> Result<u64, Self>;

    /// Frees `block`, which is not null. Anything but a live block is an error.
    fn free(&mut self, block: Pointer) -> Result<(), Self>;

    /// The arguments that a `va_list`, passed to the library as `list`, has yet to give.
    fn va_list(&self, list: Pointer) -> Result<Self::VaList, Self>;

    /// Takes the next variable argument: an `Int`, `Long`, `Double` or `Pointer`, as asked.
    fn va_arg(&self, list: &mut Self::VaList, ty: Type) -> Result<Value, Self>;

    /// Calls a function of the program with pointer arguments. `result` is `Int` or `Void`.
    fn call(
        &mut self,
        function: Pointer,
        arguments: &[Pointer],
        result: Type,
    ) -> Result<Value, Self>;
}

/// A use of the library that C leaves undefined, and that no memory access would show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, thiserror::Error)]
pub enum Misuse {
    /// As in `memcpy(p, p + 1, 2)`.
    #[error("the source and the destination overlap")]
    Overlap,
    /// As in `abs(INT_MIN)`.
    #[error("the result does not fit its type")]
    Overflow,
    /// As in `isalpha(300)`.
    #[error("an argument is outside the function's domain")]
    Domain,
    /// As in `printf("%y")`.
    #[error("the format has an invalid conversion")]
    Format,
}
