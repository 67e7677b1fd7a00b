//! An order of passes and a program: no prefix of the order may change what the program does.
#![no_main]

use phasefuzz_harness::fuzzing::PassOrderInput;

libfuzzer_sys::fuzz_target!(|input: PassOrderInput| input.check());
