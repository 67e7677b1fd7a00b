//! The C library, written once over the [`Guest`] trait.
//!
//! The simulator implements that trait with plain addresses, and the reference interpreter with
//! pointers that know their object. Either looks a [`Function`] up by name, gathers the arguments
//! that its [`Signature`] lists, and calls it.

mod cost;
mod ctype;
mod errno;
mod format;
mod function;
mod guest;
mod heap;
mod math;
mod memory;
mod notation;
mod number;
mod printf;
mod random;
mod scanf;
mod scanner;
mod sort;
mod state;
mod stdio;
mod stdlib;
mod string;
mod table;
mod value;

pub use function::Function;
pub use guest::{Guest, Misuse, Result};
pub use heap::Heap;
pub use state::Library;
pub use value::{Pointer, Signature, Type, Value};

/// The library's variables. Each is a pointer, given with its value: a handle that points nowhere.
pub const VARIABLES: [(&str, Pointer); 3] =
    [("stdin", stdio::STDIN), ("stdout", stdio::STDOUT), ("stderr", stdio::STDERR)];

/// Why a call to the library ends the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, thiserror::Error)]
pub enum Stop {
    /// The program called `exit`, and its handlers have run. The low byte is its status.
    #[error("exit with status {0}")]
    Exit(i32),
    /// The program called `abort`, or an assertion failed.
    #[error("abort")]
    Abort,
    /// The program wrote more than the output limit.
    #[error("too much output")]
    OutputLimit,
    /// The program needs something that the library lacks.
    #[error("the C library does not support {0}")]
    Unsupported(&'static str),
}
