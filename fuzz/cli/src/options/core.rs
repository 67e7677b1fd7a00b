//! The core whose cycles are counted.

use std::path::PathBuf;

use phasefuzz_harness::isa::Core;
use phasefuzz_harness::run::{CoreError, load_core};

#[derive(clap::Args)]
pub struct CoreOption {
    /// Count cycles on the core that this TOML file describes, in place of the dual-issue one
    #[arg(long, value_name = "FILE")]
    core: Option<PathBuf>,
}

impl CoreOption {
    pub fn is_given(&self) -> bool {
        self.core.is_some()
    }

    pub fn load(&self) -> Result<Core, CoreError> {
        self.core.as_deref().map_or(Ok(Core::DEFAULT), load_core)
    }
}
