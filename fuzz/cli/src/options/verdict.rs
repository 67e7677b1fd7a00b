//! What fails a job.

use std::path::PathBuf;

use phasefuzz_harness::files::FileError;
use phasefuzz_harness::report::Known;

#[derive(clap::Args)]
pub struct VerdictOptions {
    /// Findings whose ids are in FILE, one a line, are shown but fail nothing
    #[arg(long, value_name = "FILE")]
    known: Option<PathBuf>,

    /// Exit with 2 unless every order of every program was judged
    #[arg(long)]
    pub require_complete: bool,
}

impl VerdictOptions {
    pub fn known(&self) -> Result<Known, FileError> {
        self.known.as_deref().map_or_else(|| Ok(Known::default()), Known::read)
    }
}
