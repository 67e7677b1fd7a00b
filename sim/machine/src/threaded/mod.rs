//! The fast interpreter: threaded code.
//!
//! Each slot holds a function that executes it and then calls the function of the next slot, in tail
//! position, so that an optimised build runs a chain of jumps with no loop around it. Where two
//! common instructions follow each other, the first slot's function does both. The second keeps a
//! function of its own, so any instruction can be jumped to.
//!
//! Nothing is counted along a straight line. The fuel is kept as a [`Deadline`], the address of the
//! slot that would be reached if no jump came, and only a jump moves and tests it.
//!
//! Rust does not promise tail calls, so nothing depends on them: a run is cut into slices, each of
//! which returns, and even a build that makes real calls needs little stack.

mod select;
mod steps;

use std::ptr::NonNull;

pub(crate) use select::choose_handlers;

use crate::Code;
use crate::code::{Slot, position};
use crate::hart::Hart;

/// The instructions after which a slice ends at the next jump or checkpoint. Builds with debug
/// assertions are taken to be unoptimised, with large frames.
const SLICE: u64 = if cfg!(debug_assertions) { 64 } else { 4096 };
/// The longest stretch of slots without a jump or a checkpoint.
const MAX_STRAIGHT: usize = if cfg!(debug_assertions) { 64 } else { 512 };
const SLOT_BYTES: usize = size_of::<Slot>();
/// The unit of [`Slot::hop`] in bytes: the largest by which an address can be scaled for free.
const HOP_BYTES: usize = 8;

/// Executes the slot at the cursor and those after it, up to a pause.
pub(crate) type Handler = fn(&mut Hart, Cursor, Deadline) -> Pause;

/// A slot of the running program's code.
///
/// Invariant: it points into a [`Code`] that the run's [`crate::fetch::Text`] keeps alive, and which
/// purges the hart of cursors before it drops any.
#[derive(Clone, Copy)]
pub(crate) struct Cursor(NonNull<Slot>);

#[allow(unsafe_code, reason = "a machine can move to another thread between runs")]
// SAFETY: a cursor is a shared reference to immutable code in all but its lifetime.
unsafe impl Send for Cursor {}

#[allow(unsafe_code, reason = "an index and its bounds check would double the cost of dispatch")]
impl Cursor {
    pub(crate) fn at(code: &Code, address: u64) -> Option<Cursor> {
        let index = position(code.slots(), address)?;
        // SAFETY: `index` is that of a slot. The pointer is derived from the whole slice.
        Some(Cursor(unsafe { NonNull::from(code.slots()).cast::<Slot>().add(index) }))
    }

    #[inline(always)]
    pub(crate) fn slot(&self) -> &Slot {
        // SAFETY: by the invariant.
        unsafe { self.0.as_ref() }
    }

    /// The next slot, unless this is the one that ends its chunk.
    pub(crate) fn following(self) -> Option<Cursor> {
        (self.slot().hop != select::END_OF_CHUNK).then(|| self.next())
    }

    /// The slot after an instruction.
    #[inline(always)]
    fn next(self) -> Cursor {
        // SAFETY: a chunk ends in a slot that is no instruction, whose handler does not go on.
        Cursor(unsafe { self.0.add(1) })
    }

    /// The slot that a jump within the chunk goes to.
    #[inline(always)]
    fn hopped(self) -> Cursor {
        // SAFETY: `select` sets `hop` to the distance to another slot of the chunk, or leaves it 0.
        Cursor(unsafe { self.0.byte_offset(self.slot().hop as isize * HOP_BYTES as isize) })
    }

    #[inline(always)]
    fn host_address(self) -> usize {
        self.0.addr().get()
    }
}

/// The fuel of a slice, as the host address of the slot at which it runs out.
#[derive(Clone, Copy)]
pub(crate) struct Deadline(usize);

impl Deadline {
    /// The bytes of slots left from `at` on; negative once it has been passed.
    #[inline(always)]
    fn left(self, at: Cursor) -> isize {
        self.0.wrapping_sub(at.host_address()) as isize
    }

    /// Accounts for going on at `to` in place of `from`.
    #[inline(always)]
    fn moved(self, from: Cursor, to: Cursor) -> Deadline {
        Deadline(to.host_address().wrapping_add_signed(self.left(from)))
    }
}

/// Where a chain of handlers stopped. The slot there has had no effect yet.
pub(crate) struct Pause(Cursor, Deadline);

/// The handler of whatever is left to the complete interpreter.
pub(crate) fn pause(_: &mut Hart, at: Cursor, deadline: Deadline) -> Pause {
    Pause(at, deadline)
}

/// Runs from `at` until a slot needs the complete interpreter or the fuel is spent, which may be
/// noticed a little late. Gives that slot and the number of instructions executed.
pub(crate) fn run(hart: &mut Hart, mut at: Cursor, fuel: u64) -> (Cursor, u64) {
    let mut executed = 0;
    while executed < fuel {
        let slice = SLICE.min(fuel - executed);
        let deadline = Deadline(at.host_address() + slice as usize * SLOT_BYTES);
        let Pause(stop, deadline) = (at.slot().handler)(hart, at, deadline);
        let left = deadline.left(stop) / SLOT_BYTES as isize;
        executed += slice.wrapping_add_signed(-left as i64);
        at = stop;
        if left > 0 {
            break;
        }
    }
    (at, executed)
}
