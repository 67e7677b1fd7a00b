//! 128-bit hashes, by which a sweep tells that two orders gave the same code.

use std::hash::{Hash, Hasher};

use xxhash_rust::xxh3::xxh3_128;

use super::{Function, Module};

/// Equal for equal values and, but for a chance of 2^-128, for no others. Not meant to be stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Fingerprint(pub u128);

/// Gathers what `Hash` writes, because hashing one buffer is far quicker than many small pieces.
struct Bytes(Vec<u8>);

impl Hasher for Bytes {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    /// `Hash` writes enum discriminants as `isize`, and all of ours fit a byte.
    #[inline]
    fn write_isize(&mut self, discriminant: isize) {
        self.0.push(discriminant as u8);
    }

    fn finish(&self) -> u64 {
        xxh3_128(&self.0) as u64
    }
}

fn fingerprint(value: &impl Hash, capacity: usize) -> Fingerprint {
    let mut bytes = Bytes(Vec::with_capacity(capacity));
    value.hash(&mut bytes);
    Fingerprint(xxh3_128(&bytes.0))
}

impl Fingerprint {
    /// The fingerprint of a small piece of the IR, such as a block.
    pub fn of(piece: &impl Hash) -> Fingerprint {
        fingerprint(piece, 1024)
    }
}

impl Function {
    /// Covers everything but the source lines.
    pub fn fingerprint(&self) -> Fingerprint {
        fingerprint(self, 32 * self.size() + 256)
    }
}

impl Module {
    /// Covers every symbol and all data.
    pub fn fingerprint(&self) -> Fingerprint {
        fingerprint(self, 64 * self.symbols.len())
    }
}
