//! Any bytes as a file of C.
#![no_main]

use std::sync::LazyLock;

use phasefuzz_harness::{round_trip, threads};

libfuzzer_sys::fuzz_target!(|source: &[u8]| {
    static LARGE_STACK: LazyLock<rayon::ThreadPool> =
        LazyLock::new(|| threads::pool(Some(std::num::NonZero::<usize>::MIN)).unwrap());
    LARGE_STACK.install(|| round_trip::check_front_end(source));
});
