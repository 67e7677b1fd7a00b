//! Passes of the user's own.

use std::time::Duration;

use anyhow::{Error, ensure};
use phasefuzz_harness::outside::DEFAULT_TIMEOUT;
use phasefuzz_harness::subject::{PassId, Subject};
use phasefuzz_harness::user::{PassCommand, UserPass};

#[derive(clap::Args)]
#[command(next_help_heading = "Other people's compilers")]
pub struct UserPassOptions {
    /// A pass of your own, such as 'mydce=python3 dce.py', which reads assembly on standard input
    /// and prints assembly; use its NAME in --passes
    #[arg(long, value_name = "NAME=COMMAND")]
    pass_cmd: Vec<PassCommand>,

    /// The limit for each outside command [default: 10s]
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    pub timeout: Option<Duration>,
}

impl UserPassOptions {
    pub fn set_up(&self) -> anyhow::Result<Vec<UserPass>> {
        let mut passes: Vec<UserPass> = Vec::new();
        for given in &self.pass_cmd {
            let pass = UserPass::command(given.clone(), self.timeout.unwrap_or(DEFAULT_TIMEOUT));
            let pass = pass.map_err(Error::msg)?;
            let name = pass.name();
            ensure!(passes.iter().all(|it| it.name() != name), "two passes are named `{name}`");
            passes.push(pass);
        }
        Ok(passes)
    }
}

/// What to say if the user gave passes of their own, and `order` has none of them.
pub fn left_out(subject: &dyn Subject, order: &[PassId]) -> Option<String> {
    let first = subject.default_order().into_iter().next()?;
    let is_used = order.iter().any(|pass| subject.passes()[pass.index()].is_outside);
    (!is_used).then(|| format!("`{first}` will not run; name it in --passes, or add --on {first}"))
}
