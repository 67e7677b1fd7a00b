//! Finds races: accesses to the same bits, one of them a write, that C may run in either order.
//!
//! The operands of an operator form a *group*. A clock ticks when an operand starts, and memory
//! remembers when it was last read and written. An earlier access races the present one exactly if
//! its time falls in a finished operand of a group that is still open. Open groups nest, so their
//! finished operands are disjoint spans of time, and the test is a binary search. One remembered
//! read is enough if a racing one is never replaced, as it races whatever the new one would.
//!
//! A race is undefined if both accesses are in the operands themselves. If either is inside a call,
//! C only leaves their order open.

use std::ops::Range;

use phasefuzz_front::Loc;

use crate::Undefined;
use crate::outcome::{Halt, Limit};

/// How many sequence points lie between an expression and the end of its full expression.
pub(crate) type Level = u16;

/// When an access happened. From the top: the time, the depth of calls, and the [`Level`].
#[derive(Clone, Copy)]
struct Stamp(u64);

impl Stamp {
    const LEVEL_BITS: u32 = 12;

    fn new(time: u32, depth: u32, level: Level) -> Self {
        let level = u32::from(level) % (1 << Self::LEVEL_BITS);
        Self(u64::from(time) << 32 | u64::from(depth << Self::LEVEL_BITS | level))
    }

    fn time(self) -> u32 {
        (self.0 >> 32) as u32
    }

    fn depth(self) -> u32 {
        self.0 as u32 >> Self::LEVEL_BITS
    }
}

/// The last accesses to an object.
///
/// One entry covers as many bits as every access so far allows, so an `int` is usually one entry
/// and neighbouring bit-fields are still told apart.
#[derive(Default)]
pub(crate) struct History {
    /// The [`Stamp`]s of a read and a write. As plain integers, they get pages only when touched.
    entries: Vec<[u64; 2]>,
    /// An entry covers two to this power bits.
    grain: u32,
}

impl History {
    const MAX_ENTRIES: u64 = 1 << 25;

    /// Forgets everything.
    #[inline]
    pub fn clear(&mut self) {
        self.entries.clear();
    }

    /// How much memory it may take.
    #[inline]
    pub fn bytes(&self) -> u64 {
        size_of_val(self.entries.as_slice()) as u64
    }

    /// Gives back the memory of a large history.
    pub fn shrink(&mut self) {
        self.entries = Vec::new();
    }

    /// The entries for these bits of an object of `size` bytes.
    #[inline]
    fn entries(&mut self, bits: Range<u64>, size: usize) -> Result<&mut [[u64; 2]], Limit> {
        let grain = (bits.start | bits.end).trailing_zeros();
        if self.entries.is_empty() || grain < self.grain {
            self.refine(grain, size)?;
        }
        Ok(&mut self.entries
            [(bits.start >> self.grain) as usize..(bits.end >> self.grain) as usize])
    }

    fn refine(&mut self, grain: u32, size: usize) -> Result<(), Limit> {
        let count = (size as u64 * 8).div_ceil(1 << grain);
        if count > Self::MAX_ENTRIES {
            return Err(Limit::Memory);
        }
        if self.entries.is_empty() && count <= self.entries.capacity() as u64 {
            self.entries.resize(count as usize, [0; 2]);
        } else {
            let coarse = std::mem::replace(&mut self.entries, vec![[0; 2]; count as usize]);
            let parts = 1 << self.grain.saturating_sub(grain);
            let split = self.entries.chunks_mut(parts).zip(coarse);
            split
                .filter(|(_, entry)| *entry != [0; 2])
                .for_each(|(parts, entry)| parts.fill(entry));
        }
        self.grain = grain;
        Ok(())
    }
}

/// Operands that are being evaluated.
struct Group {
    /// When the first operand began.
    start: u32,
    /// When the present operand began.
    operand_start: u32,
    depth: u32,
    /// False for a list of initialisers, whose members run one at a time, in any order.
    interleaves: bool,
    /// The expression that the operands belong to.
    loc: Loc,
}

/// Whether an access changes memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Effect {
    Read,
    Write(Level),
}

/// The open groups and the clock.
#[derive(Default)]
pub(crate) struct Sequencer {
    groups: Vec<Group>,
    clock: u32,
    /// How many calls are in progress. Below 2^20.
    pub depth: u32,
}

impl Sequencer {
    /// How many groups are open. Accesses matter only while some are.
    #[inline(always)]
    pub fn open_groups(&self) -> usize {
        self.groups.len()
    }

    /// The expression of the innermost group.
    pub fn innermost(&self) -> Option<Loc> {
        self.groups.last().map(|group| group.loc)
    }

    /// Begins the first operand of a group.
    #[inline]
    pub fn open(&mut self, interleaves: bool, loc: Loc) -> Result<(), Limit> {
        let start = self.tick()?;
        self.groups.push(Group {
            start,
            operand_start: start,
            depth: self.depth,
            interleaves,
            loc,
        });
        Ok(())
    }

    /// Begins the next operand of the innermost group.
    #[inline]
    pub fn next_operand(&mut self) -> Result<(), Limit> {
        let now = self.tick()?;
        self.groups.last_mut().expect("a group is open").operand_start = now;
        Ok(())
    }

    /// Closes all groups but the outermost `count`.
    #[inline(always)]
    pub fn close_down_to(&mut self, count: usize) {
        self.groups.truncate(count);
    }

    /// Records an access to some bits of an object of `size` bytes, and gives the expression whose
    /// operands race, if they do so in a way that is not undefined.
    pub fn access(
        &self,
        history: &mut History,
        size: usize,
        bits: Range<u64>,
        effect: Effect,
    ) -> Result<Option<Loc>, Halt> {
        let mut race = None;
        for [read, write] in history.entries(bits, size)? {
            race = race.or(self.race_with(Stamp(*write))?);
            match effect {
                Effect::Write(level) => {
                    race = race.or(self.race_with(Stamp(*read))?);
                    *write = Stamp::new(self.clock, self.depth, level).0;
                }
                Effect::Read if self.finished_operand(Stamp(*read)).is_some() => {}
                Effect::Read => *read = Stamp::new(self.clock, self.depth, 0).0,
            }
        }
        Ok(race)
    }

    /// Checks the target of an assignment whose operands are the innermost group.
    ///
    /// The store follows the operands' values but not their effects, so it races each write that no
    /// sequence point has completed: those at the assignment's own `level`. A compound assignment
    /// passes no level, as its read races every write in its operands.
    pub fn check_target(
        &self,
        history: &mut History,
        size: usize,
        bits: Range<u64>,
        level: Option<Level>,
    ) -> Result<(), Halt> {
        let start = self.groups.last().expect("a group is open").start;
        let races = |write: Stamp| {
            let pending = |level| write.0 == Stamp::new(write.time(), self.depth, level).0;
            write.time() >= start && write.depth() == self.depth && level.is_none_or(pending)
        };
        if history.entries(bits, size)?.iter().any(|&[_, write]| races(Stamp(write))) {
            return Err(Undefined::Unsequenced.into());
        }
        Ok(())
    }

    #[inline]
    fn race_with(&self, earlier: Stamp) -> Result<Option<Loc>, Undefined> {
        let Some(group) = self.finished_operand(earlier) else { return Ok(None) };
        if group.interleaves && earlier.depth() == group.depth && self.depth == group.depth {
            return Err(Undefined::Unsequenced);
        }
        Ok(Some(group.loc))
    }

    /// The open group in one of whose finished operands `access` happened.
    #[inline]
    fn finished_operand(&self, access: Stamp) -> Option<&Group> {
        let time = access.time();
        if time < self.groups.first()?.start || time >= self.groups.last()?.operand_start {
            return None;
        }
        let group = &self.groups[self.groups.partition_point(|group| group.start <= time) - 1];
        (time < group.operand_start).then_some(group)
    }

    #[inline]
    fn tick(&mut self) -> Result<u32, Limit> {
        self.clock = self.clock.checked_add(1).ok_or(Limit::Steps)?;
        Ok(self.clock)
    }
}
