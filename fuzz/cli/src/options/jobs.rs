//! How many threads share the work.

use std::num::NonZeroUsize;

use phasefuzz_harness::threads::{self, NoThread};

const MAX_JOBS: i64 = 4096;

#[derive(clap::Args)]
pub struct JobsOption {
    /// The number of threads [default: one for each core]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=MAX_JOBS))]
    jobs: Option<u16>,
}

impl JobsOption {
    /// Runs `work`, whose parallel parts then use that many threads.
    pub fn install<T: Send>(&self, work: impl FnOnce() -> T + Send) -> Result<T, NoThread> {
        let jobs = self.jobs.and_then(|jobs| NonZeroUsize::new(jobs.into()));
        Ok(threads::pool(jobs)?.install(work))
    }
}
