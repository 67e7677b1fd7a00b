//! The shadow stack, which matches each return to its call and checks what the callee preserved.

use phasefuzz_isa::Reg;

use crate::threaded::Cursor;
use crate::{Registers, Violation};

/// Calls deeper than this are counted but not checked, which bounds the memory of a runaway.
const MAX_RECORDED_DEPTH: usize = 1 << 18;

/// `s0` to `s11`, or `fs0` to `fs11`: two neighbours and ten more.
#[derive(Clone, Copy, Default)]
struct Saved([u64; 2], [u64; 10]);

/// Where the two runs of a [`Saved`] start.
type Starts = (Reg, Reg);
const INTS: Starts = (Reg::S0, Reg::S2);
const FLOATS: Starts = (Reg::FS0, Reg::FS2);

impl Saved {
    #[inline(always)]
    fn new(registers: &Registers, starts: Starts) -> Saved {
        Saved(*registers.run(starts.0), *registers.run(starts.1))
    }

    fn values(&self) -> impl Iterator<Item = u64> {
        self.0.iter().chain(&self.1).copied()
    }

    /// Compares without a branch or a call, so that it compiles to a few vector instructions.
    #[inline(always)]
    fn is_in(&self, registers: &Registers, starts: Starts) -> bool {
        let (two, ten): (&[u64; 2], &[u64; 10]) =
            (registers.run(starts.0), registers.run(starts.1));
        let mut lanes = [self.0[0] ^ two[0], self.0[1] ^ two[1]];
        for index in 0..ten.len() {
            lanes[index % 2] |= self.1[index] ^ ten[index];
        }
        lanes[0] | lanes[1] == 0
    }
}

#[derive(Clone, Copy, Default)]
struct Frame {
    return_address: u64,
    /// The slot at `return_address`, if it is known.
    resume: Option<Cursor>,
    sp: u64,
    ints: Saved,
    floats: Saved,
}

#[derive(Default)]
pub(crate) struct Calls {
    /// Whether calls are followed at all.
    pub(crate) checked: bool,
    watch_floats: bool,
    depth: usize,
    /// The first `depth` are in use.
    frames: Vec<Frame>,
}

impl Calls {
    pub(crate) fn reset(&mut self, checked: bool, watch_floats: bool) {
        (self.checked, self.watch_floats, self.depth) = (checked, watch_floats, 0);
    }

    /// Records a call, unless it is at fault or needs more room.
    #[inline(always)]
    pub(crate) fn try_enter(
        &mut self,
        registers: &Registers,
        return_address: u64,
        resume: Option<Cursor>,
    ) -> bool {
        let sp = registers[Reg::SP];
        let Some(frame) = self.frames.get_mut(self.depth).filter(|_| sp.is_multiple_of(16)) else {
            return false;
        };
        (frame.return_address, frame.resume, frame.sp) = (return_address, resume, sp);
        frame.ints = Saved::new(registers, INTS);
        if self.watch_floats {
            frame.floats = Saved::new(registers, FLOATS);
        }
        self.depth += 1;
        true
    }

    /// Takes a `ret` and gives the slot where it goes on, unless anything is amiss or unknown.
    #[inline(always)]
    pub(crate) fn try_leave(&mut self, registers: &Registers) -> Option<Cursor> {
        let frame = self.innermost()?;
        let resume = frame.resume?;
        if frame.return_address != registers[Reg::RA] || !self.is_intact(frame, registers) {
            return None;
        }
        self.depth -= 1;
        Some(resume)
    }

    pub(crate) fn enter(
        &mut self,
        registers: &Registers,
        return_address: u64,
        resume: Option<Cursor>,
    ) -> Result<(), Violation> {
        if !self.checked {
            return Ok(());
        }
        if !registers[Reg::SP].is_multiple_of(16) {
            return Err(Violation::MisalignedStack(registers[Reg::SP]));
        }
        if self.depth == self.frames.len() {
            self.frames.resize((self.depth * 2).clamp(16, MAX_RECORDED_DEPTH), Frame::default());
        }
        if !self.try_enter(registers, return_address, resume) {
            self.depth += 1;
        }
        Ok(())
    }

    pub(crate) fn leave(&mut self, registers: &Registers, to: u64) -> Result<(), Violation> {
        if let Some(frame) = self.innermost() {
            if to != frame.return_address {
                return Err(Violation::WrongReturn { expected: frame.return_address, actual: to });
            }
            if !self.is_intact(frame, registers) {
                return Err(first_clobbered(frame, registers));
            }
        }
        self.depth = self.depth.saturating_sub(1);
        Ok(())
    }

    /// Whether a jump to `to` through a register other than `ra` is a return. The address alone
    /// does not tell: in a recursive function, a case label can follow the call.
    #[inline(always)]
    pub(crate) fn is_return(&self, registers: &Registers, to: u64) -> bool {
        self.innermost()
            .is_some_and(|frame| frame.return_address == to && frame.sp == registers[Reg::SP])
    }

    /// The return addresses, from the innermost call outwards.
    pub(crate) fn return_addresses(&self) -> impl Iterator<Item = u64> {
        self.frames.iter().take(self.depth).rev().map(|frame| frame.return_address)
    }

    /// Drops every reference to decoded code.
    pub(crate) fn forget_slots(&mut self) {
        self.frames.iter_mut().take(self.depth).for_each(|frame| frame.resume = None);
    }

    #[inline(always)]
    fn innermost(&self) -> Option<&Frame> {
        self.frames.get(self.depth.wrapping_sub(1))
    }

    #[inline(always)]
    fn is_intact(&self, frame: &Frame, registers: &Registers) -> bool {
        frame.sp == registers[Reg::SP]
            && frame.ints.is_in(registers, INTS)
            && (!self.watch_floats || frame.floats.is_in(registers, FLOATS))
    }
}

fn first_clobbered(frame: &Frame, registers: &Registers) -> Violation {
    let values = [frame.sp].into_iter().chain(frame.ints.values()).chain(frame.floats.values());
    let (register, at_call) = Reg::in_mask(Reg::SP.bit() | Reg::CALLEE_SAVED)
        .zip(values)
        .find(|&(register, at_call)| registers[register] != at_call)
        .expect("the frame is not intact");
    Violation::Clobbered { register, at_call, at_return: registers[register] }
}
