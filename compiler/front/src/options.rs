//! What the caller tells the front end: the dialect, the macros, and where files come from.

use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::{fmt, io};

/// The edition of C.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Std {
    /// C11, and also implicit `int`, implicit declarations and old-style definitions.
    C89,
    /// C11 with the GNU extensions of the subset.
    #[default]
    C11,
}

impl FromStr for Std {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match name.strip_prefix("gnu").or(name.strip_prefix('c')) {
            Some("89" | "90") => Ok(Std::C89),
            Some("99" | "11" | "17" | "18") => Ok(Std::C11),
            _ => Err(format!("unknown standard `{name}`; use c89, c99, c11 or c17")),
        }
    }
}

impl fmt::Display for Std {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Std::C89 => "c89",
            Std::C11 => "c11",
        })
    }
}

/// How to read a file of C.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Macros as `-D` takes them: `NAME`, `NAME=BODY` or `NAME(x)=BODY`.
    pub defines: Vec<String>,
    /// The `-I` folders, searched in order.
    pub include_dirs: Vec<PathBuf>,
    /// A file that is read before the program, as if its first line included it.
    pub prelude: Option<PathBuf>,
    /// The edition of C.
    pub std: Std,
}

/// Gives the preprocessor the files that `#include` names.
pub trait FileReader {
    /// The bytes of a file. After [`io::ErrorKind::NotFound`] the search goes on to the next folder.
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;
}

impl<F: Fn(&Path) -> io::Result<Vec<u8>>> FileReader for F {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self(path)
    }
}

/// The reader for a program that includes only bundled headers.
#[derive(Clone, Copy, Debug)]
pub struct NoFiles;

impl FileReader for NoFiles {
    fn read(&self, _: &Path) -> io::Result<Vec<u8>> {
        Err(io::ErrorKind::NotFound.into())
    }
}
