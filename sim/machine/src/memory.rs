//! The program's memory.
//!
//! The stack, the data of a linked program and the heap lie side by side in one arena, so that the
//! part of it that may be touched is one window, from `sp` to the end of the heap, and one
//! range test checks an access. Read-only data and the segments of an ELF file are regions apart.
//!
//! The stack gets its poison only as the program reaches down into it, and all beyond the heap stays
//! zero, so a new run resets no more than the last one used.

use std::ops::Range;
use std::sync::Arc;

use memmap2::{MmapMut, MmapOptions};
use phasefuzz_asm::layout::{DATA, LIBRARY_DATA, STACK};

use crate::executable::InitialSegment;
use crate::{Data, End, Options, Trap, Unsupported, Violation};

/// The widest access. The arena is mapped this far beyond its last object, so that the window needs
/// no regard for an access's width.
pub(crate) const WIDEST: u64 = 8;
const PAGE: u64 = 4096;
/// How much of the stack is poisoned at a time.
const POISON_STEP: u64 = 512;
/// An arena that was used further than this is mapped afresh, which costs only the pages touched.
const LARGEST_TO_CLEAR: u64 = 4 << 20;
/// The least room to keep for the heap, so that small heaps never move the arena.
const SPARE_ROOM: u64 = 16 << 20;

#[derive(Default)]
pub(crate) struct Memory {
    window: Window,
    /// The highest that `sp` may raise the window's floor: the top of the stack, or with no ABI
    /// checks the start of its poisoned part.
    highest_floor: u64,
    arena: Option<MmapMut>,
    /// The address of the arena's first byte.
    origin: u64,
    /// All that the stack may take.
    stack: Range<u64>,
    /// The lowest address of the stack that this run has poisoned.
    poisoned_from: u64,
    /// The end of the data and the heap.
    end: u64,
    poison: u64,
    guard_below_sp: bool,
    /// From the highest down, which tries data before code.
    regions: Vec<Region>,
}

/// The addresses at which any access can start without more ado.
///
/// Invariant: for each address in `floor..end`, the [`WIDEST`] bytes at `host + address` lie in the
/// arena.
#[derive(Default)]
struct Window {
    floor: u64,
    end: u64,
    host: usize,
}

struct Region {
    start: u64,
    contents: Contents,
    writable: bool,
    executable: bool,
}

enum Contents {
    Shared(Arc<[u8]>),
    Private(MmapMut),
}

impl Region {
    fn new(segment: &InitialSegment) -> Result<Region, Unsupported> {
        let &InitialSegment { address, size, writable, executable, ref bytes } = segment;
        let contents = if !writable && bytes.len() as u64 >= size {
            Contents::Shared(bytes.clone())
        } else {
            // String functions read whole words, and so a little past the last object.
            let mut private = map(size.saturating_add(WIDEST))?;
            private[..bytes.len()].copy_from_slice(bytes);
            Contents::Private(private)
        };
        Ok(Region { start: address, contents, writable, executable })
    }

    #[inline(always)]
    fn bytes(&self) -> &[u8] {
        match &self.contents {
            Contents::Shared(bytes) => bytes,
            Contents::Private(bytes) => bytes,
        }
    }

    #[inline(always)]
    fn offset_of(&self, address: u64) -> Option<usize> {
        let offset = address.wrapping_sub(self.start) as usize;
        (offset < self.bytes().len()).then_some(offset)
    }
}

fn map(size: u64) -> Result<MmapMut, Unsupported> {
    let mapping = MmapOptions::new().len(size as usize).no_reserve_swap().map_anon();
    mapping.map_err(|_| Unsupported::Memory(size))
}

/// The accesses of the threaded interpreter, which never fault: they succeed or decline.
#[allow(unsafe_code, reason = "a second bounds check, on the arena's slice, slows every access")]
impl Memory {
    #[inline(always)]
    pub(crate) fn load_in_window(&self, address: u64, width: usize) -> Option<u64> {
        let host = self.host_address(address, width)?;
        // SAFETY: by the window's invariant these bytes are in the arena, which `self` owns.
        Some(little_endian(unsafe { std::slice::from_raw_parts(host, width) }))
    }

    #[inline(always)]
    pub(crate) fn store_in_window(&mut self, address: u64, width: usize, value: u64) -> Option<()> {
        let host = self.host_address(address, width)?;
        // SAFETY: as for a load, and `self` is borrowed exclusively.
        put_little_endian(unsafe { std::slice::from_raw_parts_mut(host, width) }, value);
        Some(())
    }

    #[inline(always)]
    fn host_address(&self, address: u64, width: usize) -> Option<*mut u8> {
        assert!(width as u64 <= WIDEST);
        let Window { floor, end, host } = self.window;
        if address < floor {
            std::hint::cold_path();
            return None;
        }
        (address < end)
            .then(|| std::ptr::with_exposed_provenance_mut(host.wrapping_add(address as usize)))
    }

    #[inline(always)]
    pub(crate) fn load_in_region(&self, address: u64, width: usize) -> Option<u64> {
        self.rest_of_region(address)?.get(..width).map(little_endian)
    }

    #[inline(always)]
    pub(crate) fn store_in_region(&mut self, address: u64, width: usize, value: u64) -> Option<()> {
        put_little_endian(self.rest_of_writable_region(address)?.get_mut(..width)?, value);
        Some(())
    }

    /// Moves the window's floor after a write to `sp`.
    #[inline(always)]
    pub(crate) fn follow_sp(&mut self, sp: u64) {
        self.window.floor = sp.min(self.highest_floor).max(self.poisoned_from);
    }
}

#[inline(always)]
pub(crate) fn little_endian(bytes: &[u8]) -> u64 {
    let mut word = [0; 8];
    word[..bytes.len()].copy_from_slice(bytes);
    u64::from_le_bytes(word)
}

#[inline(always)]
pub(crate) fn put_little_endian(bytes: &mut [u8], value: u64) {
    bytes.copy_from_slice(&value.to_le_bytes()[..bytes.len()]);
}

impl Memory {
    /// Lays out the memory of a new run, with an empty stack.
    pub(crate) fn reset(
        &mut self,
        data: &Data,
        options: &Options,
        guard_below_sp: bool,
    ) -> Result<(), Unsupported> {
        self.clear_arena();
        let (top, in_arena) = place_stack(data)?;
        let stack_size = options.stack.min(Options::MAX_STACK).next_multiple_of(PAGE);
        let stack_room = self.stack.end - self.origin;
        if stack_room < stack_size {
            self.arena = None;
        }
        self.origin = top - if self.arena.is_some() { stack_room } else { stack_size };
        self.stack = top - stack_size..top;
        (self.poisoned_from, self.end) = (top, top);
        (self.poison, self.guard_below_sp) = (options.poison, guard_below_sp);

        let data_start = top + (DATA.start - LIBRARY_DATA.start);
        self.grow(data_start + in_arena.map_or(0, |segment| segment.size), top)?;
        self.regions.clear();
        for segment in data.segments.iter().rev() {
            if in_arena.is_some_and(|in_arena| std::ptr::eq(in_arena, segment)) {
                self.arena_from_mut(data_start)[..segment.bytes.len()]
                    .copy_from_slice(&segment.bytes);
            } else {
                self.regions.push(Region::new(segment)?);
            }
        }
        Ok(())
    }

    /// Leaves the arena all zero above the stack, or leaves none.
    fn clear_arena(&mut self) {
        self.window = Window::default();
        if self.end - self.poisoned_from > LARGEST_TO_CLEAR {
            self.arena = None;
        } else if self.arena.is_some() {
            self.arena_from_mut(self.stack.end).fill(0);
        }
    }

    /// Maps zeroed memory up to `end`, if it is not there yet.
    pub(crate) fn grow(&mut self, end: u64, sp: u64) -> Result<(), Unsupported> {
        let end = self.end.max(end.saturating_add(WIDEST));
        let needed = end - self.origin;
        if self.arena.as_ref().is_none_or(|arena| (arena.len() as u64) < needed) {
            let spare = (end - self.stack.end).max(SPARE_ROOM);
            let mut larger = map(needed.saturating_add(spare)).or_else(|_| map(needed))?;
            let used = self.offset(self.poisoned_from)..self.offset(self.end);
            if let Some(old) = &self.arena {
                copy_to_zeroed(&mut larger[used.clone()], &old[used]);
            }
            self.arena = Some(larger);
        }
        self.end = end;
        self.open_window(sp);
        Ok(())
    }

    fn open_window(&mut self, sp: u64) {
        let Some(arena) = &mut self.arena else { return };
        let host = arena.as_mut_ptr().expose_provenance().wrapping_sub(self.origin as usize);
        self.window = Window { floor: self.end, end: self.end - WIDEST + 1, host };
        self.highest_floor = if self.guard_below_sp { self.stack.end } else { self.poisoned_from };
        self.follow_sp(sp);
    }

    /// Poisons the stack down to `address`, if that is a part of it that the run has not reached.
    #[inline]
    pub(crate) fn reach(&mut self, address: u64, sp: u64) {
        if (self.stack.start..self.poisoned_from).contains(&address) {
            let from = address / POISON_STEP * POISON_STEP;
            let (length, poison) = ((self.poisoned_from - from) as usize, self.poison);
            self.arena_from_mut(from)[..length].as_chunks_mut().0.fill(poison.to_le_bytes());
            self.poisoned_from = from;
            self.open_window(sp);
        }
    }

    pub(crate) fn stack(&self) -> Range<u64> {
        self.stack.clone()
    }

    /// The address above the data and the heap.
    pub(crate) fn end(&self) -> u64 {
        self.end
    }

    /// All that can be read from `address` on, which is at least one byte.
    pub(crate) fn readable_from(&self, address: u64, sp: u64) -> Result<&[u8], End> {
        match &self.arena {
            Some(arena) if self.is_open(address) => {
                Ok(&arena[self.offset(address)..self.offset(self.end)])
            }
            _ => self.rest_of_region(address).ok_or_else(|| self.fault(address, sp, Trap::Load)),
        }
    }

    pub(crate) fn read(&self, address: u64, length: u64, sp: u64) -> Result<&[u8], End> {
        if length == 0 {
            return Ok(&[]);
        }
        let rest = self.readable_from(address, sp)?;
        rest.get(..length as usize).ok_or(Trap::Load(address + rest.len() as u64).into())
    }

    pub(crate) fn writable(
        &mut self,
        address: u64,
        length: u64,
        sp: u64,
    ) -> Result<&mut [u8], End> {
        if length == 0 {
            return Ok(&mut []);
        }
        self.reach(address, sp);
        let rest = if self.is_open(address) {
            self.arena_from_mut(address)
        } else if self.rest_of_region(address).is_some() {
            self.rest_of_writable_region(address).ok_or(Trap::ReadOnly(address))?
        } else {
            return Err(self.fault(address, sp, Trap::Store));
        };
        let end = address + rest.len() as u64;
        rest.get_mut(..length as usize).ok_or(Trap::Store(end).into())
    }

    /// Copies as `memmove` does.
    pub(crate) fn copy(&mut self, to: u64, from: u64, length: u64, sp: u64) -> Result<(), End> {
        self.read(from, length, sp)?;
        self.writable(to, length, sp)?;
        if self.is_open(to) && self.is_open(from) {
            let lower = to.min(from);
            let (from, to) = ((from - lower) as usize, (to - lower) as usize);
            self.arena_from_mut(lower).copy_within(from..from + length as usize, to);
        } else {
            let bytes = self.read(from, length, sp)?.to_vec();
            self.writable(to, length, sp)?.copy_from_slice(&bytes);
        }
        Ok(())
    }

    /// The executable region that holds `address`: its start and its bytes.
    pub(crate) fn code_around(&self, address: u64) -> Option<(u64, &[u8])> {
        let region = self.regions.iter().find(|region| region.offset_of(address).is_some())?;
        region.executable.then(|| (region.start, region.bytes()))
    }

    fn is_open(&self, address: u64) -> bool {
        (self.window.floor..self.end).contains(&address)
    }

    /// Why `address`, which is in neither the window nor a region, cannot be touched.
    #[cold]
    fn fault(&self, address: u64, sp: u64, trap: fn(u64) -> Trap) -> End {
        let room = self.stack.end - Options::MAX_STACK - PAGE..self.stack.end;
        if self.guard_below_sp && self.stack.contains(&address) && address < sp {
            Violation::BelowStackPointer(address).into()
        } else if room.contains(&address)
            && sp.min(address) < self.stack.start
            && sp <= address + PAGE
        {
            End::OutOfStack
        } else {
            trap(address).into()
        }
    }

    fn offset(&self, address: u64) -> usize {
        (address - self.origin) as usize
    }

    fn arena_from_mut(&mut self, address: u64) -> &mut [u8] {
        let range = self.offset(address)..self.offset(self.end);
        &mut self.arena.as_mut().expect("a run has an arena")[range]
    }

    #[inline(always)]
    fn rest_of_region(&self, address: u64) -> Option<&[u8]> {
        self.regions.iter().find_map(|region| region.bytes().get(region.offset_of(address)?..))
    }

    #[inline(always)]
    fn rest_of_writable_region(&mut self, address: u64) -> Option<&mut [u8]> {
        let mut regions = self.regions.iter_mut();
        let (offset, region) =
            regions.find_map(|region| Some((region.offset_of(address)?, region)))?;
        match &mut region.contents {
            Contents::Private(bytes) if region.writable => bytes.get_mut(offset..),
            _ => None,
        }
    }
}

/// The top of the stack, and the segment that lies right above it in the arena.
fn place_stack(data: &Data) -> Result<(u64, Option<&InitialSegment>), Unsupported> {
    let (in_arena, others) = match data.segments.split_last() {
        Some((last, others)) if last.address == DATA.start && last.writable && !last.executable => {
            (Some(last), others)
        }
        _ => (None, &data.segments[..]),
    };
    let end = others.last().map_or(0, |segment| segment.address.saturating_add(segment.size));
    match end {
        _ if end <= STACK.start => Ok((STACK.end, in_arena)),
        _ if end < 1 << 47 => {
            let end = in_arena.map_or(end, |segment| segment.address + segment.size);
            Ok((end.next_multiple_of(PAGE) + 2 * PAGE + Options::MAX_STACK, None))
        }
        _ => Err(Unsupported::Feature("addresses above 128 TiB")),
    }
}

/// Copies only the pages that hold something, so that untouched memory stays untouched.
fn copy_to_zeroed(to: &mut [u8], from: &[u8]) {
    for (to, from) in to.chunks_mut(PAGE as usize).zip(from.chunks(PAGE as usize)) {
        if from.iter().fold(0, |any, byte| any | byte) != 0 {
            to.copy_from_slice(from);
        }
    }
}
