//! What a user asks of the generator.

use std::fmt;

use crate::{Dialect, Features};

/// The size and language of generated programs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    /// About how many lines a program has.
    pub size: usize,
    /// The language to stay in.
    pub dialect: Dialect,
    /// Features of the dialect to avoid.
    pub without: Features,
}

impl Options {
    /// The size that gives about 5 KB of C.
    pub const DEFAULT_SIZE: usize = 150;
    /// The largest size; a larger one is treated as this.
    pub const MAX_SIZE: usize = 100_000;

    /// The features that a program may use.
    pub fn allowed(&self) -> Features {
        self.dialect.features().minus(self.without).usable()
    }
}

impl Default for Options {
    fn default() -> Self {
        Self { size: Self::DEFAULT_SIZE, dialect: Dialect::default(), without: Features::default() }
    }
}

/// The command-line flags that ask for these options.
impl fmt::Display for Options {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "--size {} --dialect {}", self.size, self.dialect.name())?;
        if !self.without.is_empty() {
            write!(f, " --without {}", self.without)?;
        }
        Ok(())
    }
}
