//! The one way in which C files are read, parsed and checked.

use std::path::{Path, PathBuf};

use phasefuzz_front::syntax::Unit;
use phasefuzz_front::{self as front, Diagnostic, SourceMap, typed};

use crate::file_kind::FileKind;
use crate::files::{self, FileError};

/// The files of one program, checked and linked.
pub struct CProgram {
    /// The syntax tree of each file.
    pub units: Vec<Unit>,
    /// The whole program.
    pub typed: typed::Program,
    /// For turning places into lines.
    pub sources: SourceMap,
}

/// Why C could not be loaded.
#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    /// A file could not be read.
    #[error(transparent)]
    File(#[from] FileError),
    /// The front end refused it. The text shows the file, line, column and source.
    #[error("{0}")]
    Refused(String),
    /// A file is of another kind, as the text says.
    #[error("{} {}", .0.display(), .1)]
    NotC(PathBuf, &'static str),
}

impl LoadError {
    /// The error for `diagnostic`, whose place is in `sources`.
    pub fn refused(diagnostic: &Diagnostic, sources: &SourceMap) -> LoadError {
        LoadError::Refused(diagnostic.render(sources))
    }
}

/// Loads the files of one program.
pub fn load_c(paths: &[PathBuf], options: &front::Options) -> Result<CProgram, LoadError> {
    let read = |path: &PathBuf| files::read(path);
    let contents = paths.iter().map(read).collect::<Result<Vec<_>, _>>()?;
    load_c_texts(paths.iter().zip(&contents).map(|(path, bytes)| (&**path, &**bytes)), options)
}

/// Loads a program whose files have been read. Their paths decide what `#include "x.h"` means.
/// Only the first gets the prelude, as the others may define what it declares.
pub fn load_c_texts<'a>(
    texts: impl IntoIterator<Item = (&'a Path, &'a [u8])>,
    options: &front::Options,
) -> Result<CProgram, LoadError> {
    let mut sources = SourceMap::new();
    let without_prelude = front::Options { prelude: None, ..options.clone() };
    let parse = |(index, (path, bytes)): (usize, (&Path, &[u8]))| {
        let options = if index == 0 { options } else { &without_prelude };
        front::parse(path, bytes, options, &files::read_included, &mut sources)
    };
    let texts: Vec<_> = texts.into_iter().collect();
    let units = texts.iter().copied().enumerate().map(parse).collect::<Result<Vec<_>, _>>();
    match units.and_then(|units| Ok((front::check(&units, options.std)?, units))) {
        Ok((typed, units)) => Ok(CProgram { units, typed, sources }),
        Err(diagnostic) => {
            let wrong_kind = texts.iter().find_map(|&(path, bytes)| wrong_kind(path, bytes));
            Err(wrong_kind.unwrap_or_else(|| LoadError::refused(&diagnostic, &sources)))
        }
    }
}

/// The error for a file that is not C at all, whose first syntax error would only mislead.
fn wrong_kind(path: &Path, bytes: &[u8]) -> Option<LoadError> {
    Some(LoadError::NotC(path.into(), FileKind::of(path, bytes).why_not_c()?))
}
