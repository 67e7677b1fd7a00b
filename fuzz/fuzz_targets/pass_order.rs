//! An order of passes and a program: no prefix of the order may change what the program does.
#![no_main]

use phasefuzz_harness::fuzzing::PassOrderInput;

libfuzzer_sys::fuzz_target!(|input: PassOrderInput| input.check());

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let size = PassOrderInput::fill_out(&mut data[..max_size], size, seed);
    libfuzzer_sys::fuzzer_mutate(data, size, max_size)
});
