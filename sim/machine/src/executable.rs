//! A program as the machine takes it: shared code, shared data and an entry.

use std::sync::Arc;

use phasefuzz_asm::{Entry, Image, Segment};

use crate::Code;
use crate::memory::WIDEST;

/// The most zeros that are written out at the end of a read-only segment.
const MAX_SHARED_ZEROS: u64 = 1 << 16;

/// A program ready to run.
#[derive(Clone, Debug)]
pub struct Executable {
    /// In order of address. Executable memory outside these is decoded when a run reaches it.
    pub(crate) code: Vec<Arc<Code>>,
    pub(crate) data: Arc<Data>,
    pub(crate) entry: Entry,
}

impl Executable {
    /// A program that starts by calling `main`. The chunks of `code` must not overlap.
    pub fn new(mut code: Vec<Arc<Code>>, data: Arc<Data>, main: u64) -> Executable {
        code.sort_unstable_by_key(|chunk| chunk.start());
        Executable { code, data, entry: Entry::Main(main) }
    }
}

impl From<&Image> for Executable {
    fn from(image: &Image) -> Executable {
        // A program that starts at `_start` brings a whole library, of which it will run little.
        let eager = matches!(image.entry, Entry::Main(_));
        let text = image.segments.iter().filter(|segment| segment.executable && !segment.writable);
        let code = text
            .filter(|_| eager)
            .map(|segment| Arc::new(Code::decode(segment.address, &segment.bytes)))
            .collect();
        Executable { code, data: Arc::new(Data::new(&image.segments)), entry: image.entry }
    }
}

/// The contents of memory at the start of a program.
#[derive(Clone, Debug)]
pub struct Data {
    pub(crate) segments: Vec<InitialSegment>,
}

#[derive(Clone, Debug)]
pub(crate) struct InitialSegment {
    pub(crate) address: u64,
    /// Its first bytes. The rest are zero.
    pub(crate) bytes: Arc<[u8]>,
    pub(crate) size: u64,
    pub(crate) writable: bool,
    pub(crate) executable: bool,
}

impl Data {
    /// Takes disjoint segments in order of address, placed as [`phasefuzz_asm::layout`] has it or
    /// anywhere below 4 GiB.
    pub fn new(segments: &[Segment]) -> Data {
        let initial = |segment: &Segment| InitialSegment {
            address: segment.address,
            bytes: first_bytes(segment),
            size: segment.size.max(segment.bytes.len() as u64),
            writable: segment.writable,
            executable: segment.executable,
        };
        Data { segments: segments.iter().map(initial).filter(|segment| segment.size > 0).collect() }
    }
}

/// Runs share a read-only segment that is here in full. Any other is mapped for each run, which
/// takes a lock that all threads contend for.
fn first_bytes(segment: &Segment) -> Arc<[u8]> {
    let zeros = segment.size.saturating_sub(segment.bytes.len() as u64);
    if segment.writable || !(1..=MAX_SHARED_ZEROS).contains(&zeros) {
        return segment.bytes.as_slice().into();
    }
    let tail = std::iter::repeat_n(0, (zeros + WIDEST) as usize);
    segment.bytes.iter().copied().chain(tail).collect()
}
