//! Signatures that the generator is about to provide.
#![allow(missing_docs)]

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
