//! Benchmarks of phasefuzz beside its peers.

fn main() {}
