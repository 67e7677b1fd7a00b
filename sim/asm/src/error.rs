//! Why assembly was refused.

use crate::layout::DataTooLarge;
use std::fmt;

/// A problem, and the line that has it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// What is wrong.
    pub problem: Problem,
    /// The name of the file and the number of the line, unless the whole program is at fault.
    pub place: Option<(Box<str>, u32)>,
    /// The start of that line, without control characters.
    pub excerpt: String,
}

/// What is wrong with a statement or a program.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Problem {
    /// It is not valid assembly.
    #[error("{0}")]
    Invalid(String),
    /// A mnemonic is misspelt, or comes from an extension that the simulator lacks.
    #[error("unknown instruction `{0}`")]
    UnknownInstruction(String),
    /// A symbol is defined neither in the program nor in the library.
    #[error("undefined symbol `{0}`")]
    Undefined(String),
    /// It may be valid, but is beyond this assembler.
    #[error("{0} is not supported")]
    Unsupported(String),
    /// The data does not fit the address space.
    #[error(transparent)]
    DataTooLarge(#[from] DataTooLarge),
}

pub(crate) type Result<T> = std::result::Result<T, Problem>;

/// A [`Problem::Invalid`] with a formatted message.
macro_rules! invalid {
    ($($message:tt)*) => { $crate::Problem::Invalid(format!($($message)*)) };
}
pub(crate) use invalid;

/// The start of a user's text, fit to be shown on a terminal.
pub(crate) fn shown(text: &[u8]) -> String {
    let start = String::from_utf8_lossy(&text[..text.len().min(120)]);
    let spell = |character: char| match character {
        _ if character.is_control() => " ".into(),
        // A no-break or full-width space would look like the space that it is not.
        '\u{80}'.. if character.is_whitespace() => format!("<U+{:04X}>", u32::from(character)),
        _ => character.to_string(),
    };
    start.chars().map(spell).collect::<String>().trim().to_owned()
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.place {
            Some((file, line)) => {
                write!(f, "{file}:{line}: {}\n    {}", self.problem, self.excerpt)
            }
            None => self.problem.fmt(f),
        }
    }
}

impl std::error::Error for Error {}
