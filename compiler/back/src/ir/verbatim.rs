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
        /// Its lines as they were, which are printed while it has this fingerprint. The text form
        /// of the IR leaves them out.
        original: Option<(Fingerprint, String)>,
        /// What follows its code if that is printed anew.
        after: String,
    },
}
