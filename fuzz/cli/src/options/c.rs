//! How C is read.

use std::path::PathBuf;

use phasefuzz_harness::front::{self, Std};

#[derive(clap::Args)]
#[command(next_help_heading = "Reading C")]
pub struct COptions {
    /// Search DIR for included files
    #[arg(short = 'I', value_name = "DIR")]
    include_dirs: Vec<PathBuf>,

    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=BODY]")]
    defines: Vec<String>,

    /// The edition of C: c89, c99, c11 or c17; also spelled -std=
    #[arg(long, default_value_t, overrides_with = "std")]
    std: Std,
}

impl COptions {
    pub fn to_options(&self) -> front::Options {
        let (defines, include_dirs) = (self.defines.clone(), self.include_dirs.clone());
        front::Options { defines, include_dirs, prelude: None, std: self.std }
    }
}
