//! Tests that need no other tool. The crosschecks compare the bytes with those of GNU `as`.

mod elf;
mod errors;
mod instructions;
mod linking;

use phasefuzz_asm::{Error, Image, Source, layout};
use phasefuzz_isa::decode;
use proptest::test_runner::{Config, RngSeed};

const PUTS: u64 = layout::LIBRARY_TEXT.start;

/// Links files named `a.s`, `b.s` and so on with a library that has only `puts`.
fn link(texts: &[impl AsRef<[u8]>]) -> Result<Image, Error> {
    let names = ["a.s", "b.s", "c.s"].into_iter();
    let sources: Vec<_> =
        names.zip(texts).map(|(name, text)| Source { name, text: text.as_ref() }).collect();
    phasefuzz_asm::link(&sources, |name| (name == "puts").then_some(PUTS))
}

/// The instructions that `body` makes.
fn code(body: &str) -> Vec<String> {
    let image = link(&[format!("main: {body}")]).unwrap();
    let words = image.segments[0].bytes.as_chunks().0.iter();
    words.map(|&word| decode(u32::from_le_bytes(word)).unwrap().to_string()).collect()
}

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
