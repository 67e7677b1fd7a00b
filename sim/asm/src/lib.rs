//! The RV64 assembler, linker and ELF loader. Each way in produces an [`Image`].

mod image;
pub mod layout;

pub use image::{Entry, Image, Line, Origin, ProgramHeaders, Segment, Symbol};
