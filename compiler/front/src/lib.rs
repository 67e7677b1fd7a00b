//! The C front end of phasefuzz: preprocessor, parser, printer and type checker.
//!
//! Source bytes become a [`syntax::Unit`], which prints as C again and is what the generator and
//! the reducer edit. The checker derives a typed tree from it. Nothing here touches a file: the
//! caller lends a [`FileReader`].

mod check;
mod diagnostic;
pub mod headers;
mod lex;
mod limits;
mod options;
mod parse;
mod preprocess;
mod print;
mod source;
pub mod syntax;
pub mod typed;
pub mod types;

pub use check::check;
use std::path::Path;

pub use diagnostic::Diagnostic;
pub use lex::count_tokens;
pub use limits::{MAX_NESTING, MAX_SOURCE_BYTES};
pub use options::{FileReader, NoFiles, Options, Std};
pub use source::{Loc, Position, SourceMap};

/// Preprocesses and parses the file `path`, which holds `source`. It and its headers are added to
/// `sources`.
pub fn parse(
    path: &Path,
    source: &[u8],
    options: &Options,
    files: &dyn FileReader,
    sources: &mut SourceMap,
) -> Result<syntax::Unit, Diagnostic> {
    parse::unit(preprocess::run(path, source, options, files, sources)?, options.std)
}

/// Parses a program that is one text and includes only bundled headers, such as a printed tree.
pub fn parse_text(
    source: &[u8],
    std: Std,
    sources: &mut SourceMap,
) -> Result<syntax::Unit, Diagnostic> {
    parse(Path::new("program.c"), source, &Options { std, ..Options::default() }, &NoFiles, sources)
}

/// Like [`parse()`], but stops after the preprocessor and gives its output as text.
pub fn preprocess(
    path: &Path,
    source: &[u8],
    options: &Options,
    files: &dyn FileReader,
    sources: &mut SourceMap,
) -> Result<Vec<u8>, Diagnostic> {
    Ok(preprocess::run(path, source, options, files, sources)?.into_text())
}
