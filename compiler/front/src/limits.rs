//! The limits that keep the front end's time, memory and stack bounded on any input.

/// The most source that one program may read, headers included.
pub const MAX_SOURCE_BYTES: usize = 32 << 20;

/// How deep a syntax tree may be. Every later stage recurses over the tree and relies on this.
pub const MAX_NESTING: usize = 4000;

/// How many tokens a file may have after preprocessing.
pub(crate) const MAX_TOKENS: usize = 8_000_000;

/// How many tokens, and bytes made by `#` and `##`, the preprocessor may handle for one file.
pub(crate) const MAX_PREPROCESSOR_WORK: usize = 32_000_000;

/// How deep `#include`s, macro calls in arguments, and `#if` expressions may nest.
pub(crate) const MAX_PREPROCESSOR_NESTING: usize = 500;
