//! Sweeps over pass orders, blame and reduction for phasefuzz.

pub mod files;
pub mod threads;

pub use {
    phasefuzz_asm as asm, phasefuzz_back as back, phasefuzz_front as front,
    phasefuzz_generator as generator, phasefuzz_isa as isa, phasefuzz_machine as machine,
    phasefuzz_reference as reference,
};
