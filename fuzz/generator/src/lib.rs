//! The random C program generator of phasefuzz.

mod feature;
mod options;

pub use feature::{Dialect, Feature, Features, UnknownName};
pub use options::Options;
