//! Other people's compilers, driven through their commands.
//!
//! A [`Definition`] says which commands there are, each a [`Template`]. An [`OutsideSubject`] runs
//! them through a [`Runner`], which turns every way of failing into a verdict, and hands the code to
//! a `target`, which links and runs it here or elsewhere.

mod assembly;
mod compilation;
mod consistency;
mod definition;
mod hangs;
mod leftovers;
mod lifting;
mod portability;
mod probe;
mod process;
mod runner;
mod set_up;
mod standalone;
mod subject;
mod target;
mod template;
mod tools;

pub use assembly::load_code;
pub(crate) use assembly::{beyond_the_simulator, refusal};
pub use definition::{CONFIG_FILE, Definition, DefinitionError};
pub(crate) use hangs::Hangs;
pub use probe::{Shortfall, probe};
pub use runner::{ASSEMBLY, Call, DEFAULT_TIMEOUT, Format, Output, Reads, Runner};
pub use set_up::SetUpError;
pub(crate) use set_up::digest_of;
pub use subject::OutsideSubject;
pub(crate) use subject::PROCESS_NANOSECONDS;
pub use target::Elsewhere;
pub(crate) use template::shell_line;
pub use template::{Template, Values};
