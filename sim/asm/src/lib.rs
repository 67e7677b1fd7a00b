//! The RV64 assembler, linker and ELF loader. [`link`] and [`load_elf`] each produce an [`Image`].
//!
//! Assembly goes through four stages. [`parse`] reads one statement at a time and knows nothing of
//! addresses. `macros` decides which statements there are. `assemble` adds them to sections,
//! leaving a fixup wherever an address is needed. `link` sizes branches, places the sections and
//! applies the fixups. Nothing is compressed or relaxed, so the code that runs is the code written.

mod assemble;
mod elf;
mod error;
mod image;
pub mod layout;
mod link;
mod macros;
pub mod parse;
mod section;
mod symbol;

pub use elf::{ElfError, is_elf, load_elf};
pub use error::{Error, Problem};
pub use image::{Entry, Image, Line, Origin, ProgramHeaders, Segment, Symbol};
pub use link::{Source, check, link};
