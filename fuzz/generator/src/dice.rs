//! Turns input bytes into choices, so that a change of one byte stays local.
//!
//! If each choice took the next byte, one changed choice would shift the meaning of all later
//! bytes. Here the input is read in pieces of fixed length instead. Two bytes, a *gene*, seed every
//! choice of one function header or one statement, and a *section* of a function always takes the
//! same number of genes, however many statements it comes to have.

use arbitrary::Unstructured;
use rand_xoshiro::SplitMix64;
use rand_xoshiro::rand_core::{RngCore, SeedableRng};
use smallvec::SmallVec;

const GENES_PER_SECTION: usize = 6;

/// The source of every choice.
pub(crate) struct Dice<'a, 'data> {
    input: &'a mut Unstructured<'data>,
    /// Mixed into each gene, so that two bytes do not limit how many statements there can be.
    salt: u64,
    section: SmallVec<[u16; GENES_PER_SECTION]>,
    stream: SplitMix64,
}

impl<'a, 'data> Dice<'a, 'data> {
    /// Takes the bytes that seed a chapter's mix and data.
    pub fn new(input: &'a mut Unstructured<'data>) -> Self {
        let seed: u32 = input.arbitrary().unwrap_or_default();
        let mut stream = SplitMix64::seed_from_u64(seed.into());
        Self { input, salt: stream.next_u64(), section: SmallVec::new(), stream }
    }

    /// Whether the input is used up. Further genes are zero.
    pub fn is_spent(&self) -> bool {
        self.input.is_empty()
    }

    /// Lets the next gene of the input decide what follows.
    pub fn begin_header(&mut self) {
        self.section.clear();
        let gene = self.read_gene();
        self.reseed(gene);
    }

    /// Sets aside the genes for the statements of a section.
    pub fn begin_section(&mut self) {
        self.section = (0..GENES_PER_SECTION).map(|_| self.read_gene()).collect();
    }

    /// Lets the section's next gene decide what follows, if one is left.
    pub fn begin_statement(&mut self) {
        if let Some(gene) = self.section.pop() {
            self.reseed(gene);
        }
    }

    fn read_gene(&mut self) -> u16 {
        self.input.arbitrary().unwrap_or_default()
    }

    fn reseed(&mut self, gene: u16) {
        self.stream = SplitMix64::seed_from_u64(self.salt ^ u64::from(gene));
    }

    /// Sixty-four random bits.
    pub fn bits(&mut self) -> u64 {
        self.stream.next_u64()
    }

    /// A number in `0..bound`.
    pub fn below(&mut self, bound: u32) -> u32 {
        (((self.bits() >> 32) * u64::from(bound)) >> 32) as u32
    }

    /// A number in `low..=high`.
    pub fn between(&mut self, low: u32, high: u32) -> u32 {
        low + self.below(high - low + 1)
    }

    /// An index into a list of `length` items.
    pub fn index(&mut self, length: usize) -> usize {
        self.below(length as u32) as usize
    }

    /// True `percent` times in a hundred.
    pub fn chance(&mut self, percent: u32) -> bool {
        self.below(100) < percent
    }

    /// One of `items`, which is not empty.
    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.index(items.len())]
    }

    /// One of `items`, if there are any.
    pub fn pick_from<T: Copy>(&mut self, items: impl Iterator<Item = T>) -> Option<T> {
        let items: SmallVec<[T; 16]> = items.collect();
        (!items.is_empty()).then(|| self.pick(&items))
    }

    /// Puts `items` in a random order.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.index(last + 1));
        }
    }
}
