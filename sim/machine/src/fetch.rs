//! From an address to the decoded instruction there.
//!
//! A small cache answers nearly always. Behind it are the executable's own chunks, and behind those
//! its executable memory, which is decoded a page at a time as the run reaches it.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use crate::hart::Hart;
use crate::threaded::Cursor;
use crate::{Code, End, Executable, Trap, Unsupported};

/// The page of a short run, which should decode little that it does not execute.
const SMALL_PAGE: u64 = 512;
/// The page of a long run, whose jumps should stay within a chunk.
const LARGE_PAGE: u64 = 1 << 20;
/// The instructions after which a run counts as long.
pub(crate) const LONG_RUN: u64 = 1 << 21;
/// Past this many pages, all are dropped and decoding starts over.
const MAX_PAGES: usize = 1 << 14;
const CACHE_BITS: u32 = 9;

/// The slots of recent jump targets.
pub(crate) struct JumpCache([(u64, Option<Cursor>); 1 << CACHE_BITS]);

impl JumpCache {
    #[inline(always)]
    pub(crate) fn get(&self, address: u64) -> Option<Cursor> {
        let (cached, cursor) = self.0[Self::index(address)];
        cursor.filter(|_| cached == address)
    }

    pub(crate) fn clear(&mut self) {
        self.0.fill((0, None));
    }

    /// Hashes by multiplication, since functions may lie a power of two apart.
    #[inline(always)]
    fn index(address: u64) -> usize {
        ((address as u32).wrapping_mul(0x9e37_79b1) >> (32 - CACHE_BITS)) as usize
    }
}

impl Default for JumpCache {
    fn default() -> JumpCache {
        JumpCache([(0, None); 1 << CACHE_BITS])
    }
}

/// The code of one run. Every [`Cursor`] in the hart points into it.
pub(crate) struct Text<'a> {
    executable: &'a Executable,
    /// Chunks decoded during the run, by their first address.
    pages: FxHashMap<u64, Code>,
    /// The instructions executed since the last flush.
    age: u64,
}

impl<'a> Text<'a> {
    /// Starts a run, in which nothing may refer to the code of the last.
    pub(crate) fn new(executable: &'a Executable, hart: &mut Hart) -> Text<'a> {
        let mut text = Text { executable, pages: FxHashMap::default(), age: 0 };
        text.flush(hart);
        text
    }

    /// Forgets what was decoded from memory, as `fence.i` demands.
    pub(crate) fn flush(&mut self, hart: &mut Hart) {
        hart.jumps.clear();
        hart.calls.forget_slots();
        self.pages.clear();
        self.age = 0;
    }

    /// Notes that `executed` more instructions have run. No cursor may be held across this.
    #[inline]
    pub(crate) fn grow_older(&mut self, executed: u64, hart: &mut Hart) {
        let age = self.age + executed;
        if (self.age + 1..=age).contains(&LONG_RUN) && !self.pages.is_empty() {
            self.flush(hart);
        }
        self.age = age;
    }

    #[inline]
    pub(crate) fn locate(&mut self, address: u64, hart: &mut Hart) -> Result<Cursor, End> {
        if let Some(cursor) = hart.jumps.get(address) {
            return Ok(cursor);
        }
        let chunks = &self.executable.code;
        let chunk = chunks[..chunks.partition_point(|chunk| chunk.start() <= address)].last();
        let cursor = match chunk.and_then(|chunk| Cursor::at(chunk, address)) {
            Some(cursor) => cursor,
            None => self.locate_in_memory(address, hart)?,
        };
        hart.jumps.0[JumpCache::index(address)] = (address, Some(cursor));
        Ok(cursor)
    }

    fn locate_in_memory(&mut self, address: u64, hart: &mut Hart) -> Result<Cursor, End> {
        if self.pages.len() >= MAX_PAGES {
            self.flush(hart);
        }
        let (region_start, bytes) = hart.memory.code_around(address).ok_or(Trap::Fetch(address))?;
        if address >= Code::LIMIT - 2 * LARGE_PAGE {
            return Err(Unsupported::Feature("code above 4 GiB").into());
        }
        // A page can start in the middle of an instruction or hold data, and then decoding from its
        // start may step over `address`.
        let size = if self.age < LONG_RUN { SMALL_PAGE } else { LARGE_PAGE };
        let page = address / size * size;
        for (start, end) in [(page.max(region_start), page + size), (address, address + SMALL_PAGE)]
        {
            let code = match self.pages.entry(start) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => {
                    // The last instruction may reach two bytes into the next page.
                    let end = bytes.len().min((end + 2 - region_start) as usize);
                    entry.insert(Code::decode(start, &bytes[(start - region_start) as usize..end]))
                }
            };
            if let Some(cursor) = Cursor::at(code, address) {
                return Ok(cursor);
            }
        }
        Err(Trap::Fetch(address).into())
    }
}
