//! The `phasefuzz` command.

fn main() {}
