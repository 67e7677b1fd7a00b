//! 128-bit hashes, by which a sweep tells that two orders gave the same code.

use std::hash::{Hash, Hasher};

use xxhash_rust::xxh3::xxh3_128;

use super::{Block, Function, Inst, Module};

/// Equal for equal values and, but for a chance of 2^-128, for no others. Not meant to be stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Fingerprint(pub u128);

/// At least as many as `Hash` writes for any instruction.
const INST_BYTES: usize = 32;

/// Gathers what `Hash` writes, because hashing one buffer is far quicker than many small pieces.
struct Gatherer<T>(T);

trait Buffer {
    fn append(&mut self, bytes: &[u8]);
    fn bytes(&self) -> &[u8];
}

impl<T: Buffer> Hasher for Gatherer<T> {
    #[inline(always)]
    fn write(&mut self, bytes: &[u8]) {
        self.0.append(bytes);
    }

    /// `Hash` writes enum discriminants as `isize`, and all of ours fit a byte.
    #[inline(always)]
    fn write_isize(&mut self, discriminant: isize) {
        self.0.append(&[discriminant as u8]);
    }

    fn finish(&self) -> u64 {
        xxh3_128(self.0.bytes()) as u64
    }
}

impl Buffer for Vec<u8> {
    #[inline]
    fn append(&mut self, bytes: &[u8]) {
        self.extend_from_slice(bytes);
    }

    fn bytes(&self) -> &[u8] {
        self
    }
}

/// Room for one instruction. Its size is fixed, so each field is one store at a known place.
struct Record<'a> {
    room: &'a mut [u8; INST_BYTES],
    len: usize,
}

impl Buffer for Record<'_> {
    #[inline(always)]
    fn append(&mut self, bytes: &[u8]) {
        self.room[self.len..][..bytes.len()].copy_from_slice(bytes);
        self.len += bytes.len();
    }

    fn bytes(&self) -> &[u8] {
        &self.room[..self.len]
    }
}

impl Gatherer<Vec<u8>> {
    fn with_room_for(instructions: usize) -> Self {
        Gatherer(Vec::with_capacity(INST_BYTES * instructions + 256))
    }

    fn block(&mut self, block: &Block) {
        let Block { insts, terminator, origin: _, align } = block;
        (insts.len() as u32, terminator, align).hash(self);
        let mut end = self.0.len();
        self.0.resize(end + INST_BYTES * insts.len(), 0);
        let bytes = &mut self.0[..];
        for Inst { kind, origin: _ } in insts {
            let room = bytes[end..].first_chunk_mut().expect("each instruction has its room");
            let mut record = Gatherer(Record { room, len: 0 });
            kind.hash(&mut record);
            end += record.0.len;
        }
        self.0.truncate(end);
    }

    fn fingerprint(&self) -> Fingerprint {
        Fingerprint(xxh3_128(&self.0))
    }
}

impl Block {
    /// Covers everything but the source lines.
    pub fn fingerprint(&self) -> Fingerprint {
        let mut gatherer = Gatherer::with_room_for(self.insts.len());
        gatherer.block(self);
        gatherer.fingerprint()
    }
}

impl Function {
    /// Covers everything but the source lines.
    pub fn fingerprint(&self) -> Fingerprint {
        let Function { symbol, signature, clobbers, frame, slots, blocks, virtuals } = self;
        let mut gatherer = Gatherer::with_room_for(self.size());
        (symbol, signature, clobbers, frame, slots, virtuals).hash(&mut gatherer);
        blocks.values().for_each(|block| gatherer.block(block));
        gatherer.fingerprint()
    }
}

impl Module {
    /// Covers every symbol and all data.
    pub fn fingerprint(&self) -> Fingerprint {
        let mut gatherer = Gatherer::with_room_for(2 * self.symbols.len());
        self.hash(&mut gatherer);
        gatherer.fingerprint()
    }
}
