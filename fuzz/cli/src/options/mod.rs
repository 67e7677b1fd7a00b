//! Groups of options that mean the same in every command that takes them.

mod c;
mod configurations;
mod core;
mod generator;
mod jobs;
mod passes;
mod subject;
mod user_passes;
mod verdict;

pub use self::core::CoreOption;
pub use self::verdict::VerdictOptions;
pub use c::COptions;
pub use configurations::Configurations;
pub use generator::GeneratorOptions;
pub use jobs::JobsOption;
pub use passes::PassOptions;
pub use subject::SubjectOptions;
pub use user_passes::{UserPassOptions, left_out};
