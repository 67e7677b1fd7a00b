//! Signatures that the assembler and the generator are about to provide.
#![allow(missing_docs)]

pub mod asm {
    pub use phasefuzz_asm::*;
    pub struct Source<'a> {
        pub name: &'a str,
        pub text: &'a [u8],
    }
    #[derive(Debug, thiserror::Error)]
    #[error("there is no assembler yet")]
    pub struct Error;
    pub fn link(_: &[Source<'_>], _: impl Fn(&str) -> Option<u64>) -> Result<Image, Error> {
        Err(Error)
    }
}

pub mod generator {
    pub use phasefuzz_generator::*;
    pub struct Generated {
        pub unit: phasefuzz_front::syntax::Unit,
    }
    impl Generated {
        pub fn source(&self) -> String {
            self.unit.to_string()
        }
    }
    pub fn from_seed(_: u64, _: &Options) -> Generated {
        todo!()
    }
    pub fn from_bytes(_: &mut arbitrary::Unstructured<'_>, _: &Options) -> Generated {
        todo!()
    }
}
