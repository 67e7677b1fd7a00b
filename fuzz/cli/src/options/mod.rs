//! Groups of options that mean the same in every command that takes them.

mod c;
mod generator;
mod passes;

pub use c::COptions;
pub use generator::GeneratorOptions;
pub use passes::PassOptions;
