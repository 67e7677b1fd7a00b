//! When each register was last written, on a walk forward through blocks.
//!
//! A fact noted at some time holds until a register in it is written, so asking costs one
//! comparison and nothing has to be forgotten.

use crate::ir::{Function, Kind, Reg};

/// A moment of the walk. Later moments are greater.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Time(u32);

pub(crate) struct Writes {
    written: Vec<Time>,
    block_start: Time,
    now: Time,
}

impl Writes {
    pub(crate) fn new(function: &Function) -> Writes {
        let start = Time::default();
        Writes { written: vec![start; function.reg_limit()], block_start: start, now: start }
    }

    /// Any register may differ at the start of a block.
    pub(crate) fn start_block(&mut self) {
        self.now.0 += 1;
        self.block_start = self.now;
    }

    /// Passes an instruction.
    #[inline]
    pub(crate) fn step_over(&mut self, kind: &Kind) {
        self.now.0 += 1;
        if let Some(rd) = kind.def() {
            self.written[rd.index()] = self.now;
        }
        kind.clobbers().iter().for_each(|reg| self.written[reg.index()] = self.now);
    }

    pub(crate) fn now(&self) -> Time {
        self.now
    }

    pub(crate) fn in_this_block(&self, time: Time) -> bool {
        time >= self.block_start
    }

    /// Whether `reg` holds what it held at `time`, a moment in this block.
    #[inline]
    pub(crate) fn unchanged(&self, reg: Reg, since: Time) -> bool {
        self.written[reg.index()] <= since
    }
}
