//! The C front end of phasefuzz: preprocessor, parser, printer and type checker.
//!
//! Source bytes become a [`syntax::Unit`], which prints as C again and is what the generator and
//! the reducer edit. The checker derives a typed tree from it. Nothing here touches a file: the
//! caller lends a [`FileReader`].

mod check;
mod diagnostic;
pub mod headers;
mod options;
mod source;
pub mod syntax;
pub mod typed;
pub mod types;

pub use check::check;
pub use diagnostic::Diagnostic;
pub use options::{FileReader, NoFiles, Options, Std};
pub use source::{Loc, Position, SourceMap};
