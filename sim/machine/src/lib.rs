//! The RV64 simulator of phasefuzz.
//!
//! An [`Executable`] is decoded [`Code`] and initial [`Data`], both shared, so that programs which
//! differ in one function cost one decoding. A [`Machine`] runs one after another and gives an
//! [`Outcome`] that depends on nothing but the executable and the [`Options`].
//!
//! Two interpreters share the state in `hart`. The one in `step` takes an instruction at a time and
//! handles every case and every fault. The one in `threaded` is only an accelerator: it runs the
//! common cases, and hands anything else back before it has had an effect.

mod calls;
mod code;
mod executable;
mod fetch;
mod hart;
mod library;
mod linux;
mod machine;
mod memory;
mod observer;
mod options;
mod outcome;
mod step;
mod threaded;
mod timing;

pub use code::Code;
pub use executable::{Data, Executable};
pub use hart::Registers;
pub use library::{library_address, library_function_at};
pub use machine::Machine;
pub use observer::{Console, Observer, Retired, Stream};
pub use options::{AbiChecks, Options};
pub use outcome::{End, Outcome, Trap, Unsupported, Violation};
pub use phasefuzz_libc::Function as LibraryFunction;
pub use timing::{Stalls, Statistics, Timing, Traffic};
