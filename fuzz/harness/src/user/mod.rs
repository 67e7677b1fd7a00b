//! A user's passes among ours: commands, or Rust functions, from assembly to assembly.
//!
//! A [`UserPass`] is handed the program as plain assembly, and what it returns is lifted, so that
//! our passes can follow. [`Extended`] is the built-in compiler with such passes, as a subject;
//! it can also start from another compiler's assembly. [`PassCheck`] sweeps one from a Rust test.

mod check;
mod compilation;
mod draft;
mod narrow;
pub(crate) mod orders;
mod pass;
mod subject;

pub use check::{Broken, PassCheck};
pub use compilation::{CHANGE, Lifting};
pub use draft::{AnyPass, Draft, DraftError};
pub use pass::{PassCommand, UserPass};
pub use subject::Extended;
