//! The front end, from source text.

mod parsing;
mod preprocessing;
