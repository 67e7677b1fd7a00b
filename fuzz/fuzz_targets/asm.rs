//! Any bytes as an ELF file or as assembly: they are refused, or load and run without harm.
#![no_main]

use phasefuzz_harness::machine::{Executable, Machine, Options};
use phasefuzz_harness::{asm, toolchain};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let image = match asm::is_elf(bytes) {
        true => asm::load_elf(bytes).ok(),
        false => toolchain::link(&[asm::Source { name: "input.s", text: bytes }]).ok(),
    };
    if let Some(image) = image {
        let options =
            Options { fuel: 10_000, heap: 1 << 20, output_limit: 1 << 16, ..Options::default() };
        Machine::new().run(&Executable::from(&image), &options);
    }
});
