//! The text of a lifted file, around and instead of what was lifted.

use super::{Fingerprint, SymbolId};

/// A file of assembly, in order.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Verbatim(pub Vec<Piece>);

/// A run of lines.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Piece {
    /// Directives, data, and functions that were not lifted.
    Text(String),
    /// A lifted function.
    Function {
        /// Which one.
        symbol: SymbolId,
        /// While the function is still this, `original` is printed for it.
        as_lifted: Fingerprint,
        /// Its lines as they were.
        original: String,
        /// What follows its code if that is printed anew.
        after: String,
    },
}
