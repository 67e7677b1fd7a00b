//! A program and an order of passes.
#![no_main]

libfuzzer_sys::fuzz_target!(|_bytes: &[u8]| {});
