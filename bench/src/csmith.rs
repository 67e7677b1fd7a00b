//! Csmith as a source of programs.

use std::time::Duration;

use anyhow::Result;
use phasefuzz_crosscheck::{Scratch, Tool, children_cpu_time};

/// Where `csmith.h` is.
pub const HEADERS: &str = "/usr/include/csmith";

/// The program of `seed`, and the CPU time that Csmith took to write it.
pub fn generate(seed: u64, options: &[&str]) -> Result<(Vec<u8>, Duration)> {
    // Csmith leaves a file in its working folder.
    let (scratch, before) = (Scratch::new()?, children_cpu_time());
    let text = Tool::CSMITH
        .args(["--seed", &seed.to_string()])
        .args(options)
        .current_dir(scratch.path())
        .succeed()?;
    Ok((text, children_cpu_time() - before))
}
