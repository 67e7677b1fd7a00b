//! What the handlers are made of: steps, each of which executes one instruction and goes on.

use std::hint::cold_path;
use std::marker::PhantomData;

use phasefuzz_isa::eval::{self, Flags};
use phasefuzz_isa::{Format, Kind, Op, Reg, RegClass, Rounding};

use super::{Cursor, Deadline, Pause, select};
use crate::code::Slot;
use crate::hart::Hart;

/// Something to do at a slot. Its `run` is a [`super::Handler`].
pub(super) trait Step {
    /// Executes the slot `at`, and goes on with `Next` if the program falls through.
    fn run<Next: Continue>(hart: &mut Hart, at: Cursor, deadline: Deadline) -> Pause;
}

/// How a step goes on at the slot after its own.
pub(super) trait Continue {
    fn at(hart: &mut Hart, at: Cursor, deadline: Deadline) -> Pause;
}

/// Goes on with that slot's handler.
pub(super) struct Dispatch;

impl Continue for Dispatch {
    #[inline(always)]
    fn at(hart: &mut Hart, at: Cursor, deadline: Deadline) -> Pause {
        (at.slot().handler)(hart, at, deadline)
    }
}

/// Goes on with the step `S`, which that slot is known to need, and saves a dispatch.
pub(super) struct Then<S>(PhantomData<S>);

impl<S: Step> Continue for Then<S> {
    #[inline(always)]
    fn at(hart: &mut Hart, at: Cursor, deadline: Deadline) -> Pause {
        S::run::<Dispatch>(hart, at, deadline)
    }
}

/// Unwraps, or leaves the slot to the complete interpreter.
macro_rules! or_pause {
    ($option:expr, $at:ident, $deadline:ident) => {
        match $option {
            Some(value) => value,
            None => {
                cold_path();
                return Pause($at, $deadline);
            }
        }
    };
}

/// Goes on at `to` in place of `from`, unless the slice is over.
#[inline(always)]
fn transfer(hart: &mut Hart, from: Cursor, to: Cursor, deadline: Deadline) -> Pause {
    let is_over = deadline.left(from) <= 0;
    let deadline = deadline.moved(from, to);
    if is_over {
        cold_path();
        return Pause(to, deadline);
    }
    Dispatch::at(hart, to, deadline)
}

/// The operation numbered `OP`, where it writes neither `zero` nor `sp`, a branch has its target in
/// the chunk, and the rounding is [`usual_rounding`].
pub(super) struct Plain<const OP: u8>;

impl<const OP: u8> Plain<OP> {
    const OP: Op = Op::ALL[OP as usize];
    const WIDTH: usize = match Self::OP.access() {
        Some(access) => access.bytes as usize,
        None => 0,
    };

    #[inline(always)]
    fn address(hart: &Hart, slot: &Slot) -> u64 {
        hart.registers[slot.rs1].wrapping_add_signed(slot.imm.into())
    }

    #[inline(always)]
    fn integer(hart: &Hart, slot: &Slot) -> Option<u64> {
        let (a, imm) = (hart.registers[slot.rs1], slot.imm as u64);
        if const { matches!(Self::OP, Op::Auipc) } {
            eval::integer(Op::Lui, 0, imm).map(|high| high.wrapping_add(slot.address.into()))
        } else if const { matches!(Self::OP.format(), Format::Binary) } {
            eval::integer(Self::OP, a, hart.registers[slot.rs2])
        } else {
            eval::integer(Self::OP, a, imm)
        }
    }

    #[inline(always)]
    fn float(hart: &mut Hart, slot: &Slot) -> Option<u64> {
        let registers = &hart.registers;
        let sources = [registers[slot.rs1], registers[slot.rs2], registers[slot.rs3]];
        let rounding = const { usual_rounding(Self::OP) };
        if const { Self::OP.format().is_rounded() } && rounding == Rounding::Dynamic {
            hart.float.host_serves.then_some(())?;
            eval::float_on_host(Self::OP, sources, rounding, &mut { Flags::INEXACT })
        } else {
            eval::float_on_host(Self::OP, sources, rounding, &mut hart.float.flags)
        }
    }

    /// A load or store that missed the window. It is kept apart so that the pairs stay small.
    #[inline(never)]
    fn access_region(hart: &mut Hart, at: Cursor, deadline: Deadline) -> Pause {
        let slot = at.slot();
        let address = Self::address(hart, slot);
        if const { matches!(Self::OP.kind(), Kind::Load) } {
            let bytes = hart.memory.load_in_region(address, Self::WIDTH);
            let value = bytes.and_then(|bytes| eval::loaded(Self::OP, bytes));
            hart.registers[slot.rd] = or_pause!(value, at, deadline);
        } else {
            let value = hart.registers[slot.rs2];
            or_pause!(hart.memory.store_in_region(address, Self::WIDTH, value), at, deadline);
        }
        Dispatch::at(hart, at.next(), deadline)
    }
}

/// The rounding field that compilers give `op`: casts to an integer truncate.
pub(super) const fn usual_rounding(op: Op) -> Rounding {
    match (op.format(), op.rd_class()) {
        (Format::UnaryRounded, Some(RegClass::Int)) => Rounding::TowardZero,
        _ => Rounding::Dynamic,
    }
}

impl<const OP: u8> Step for Plain<OP> {
    // The kind is tested in `const` blocks, so that the other arms are not even compiled.
    #[inline(always)]
    fn run<Next: Continue>(hart: &mut Hart, at: Cursor, deadline: Deadline) -> Pause {
        use Kind::*;
        let slot = at.slot();
        if const { matches!(Self::OP.kind(), Alu | Multiply | Divide) } {
            hart.registers[slot.rd] = or_pause!(Self::integer(hart, slot), at, deadline);
        } else if const { matches!(Self::OP.kind(), Float | FloatDivide | FloatMove) } {
            hart.registers[slot.rd] = or_pause!(Self::float(hart, slot), at, deadline);
        } else if const { matches!(Self::OP.kind(), Load) } {
            let bytes = hart.memory.load_in_window(Self::address(hart, slot), Self::WIDTH);
            let Some(value) = bytes.and_then(|bytes| eval::loaded(Self::OP, bytes)) else {
                cold_path();
                return Self::access_region(hart, at, deadline);
            };
            hart.registers[slot.rd] = value;
        } else if const { matches!(Self::OP.kind(), Store) } {
            let (address, value) = (Self::address(hart, slot), hart.registers[slot.rs2]);
            if hart.memory.store_in_window(address, Self::WIDTH, value).is_none() {
                cold_path();
                return Self::access_region(hart, at, deadline);
            }
        } else if const { matches!(Self::OP.kind(), Branch) } {
            let (a, b) = (hart.registers[slot.rs1], hart.registers[slot.rs2]);
            if eval::branch(Self::OP, a, b) == Some(true) {
                return transfer(hart, at.next(), at.hopped(), deadline);
            }
        } else {
            return Pause(at, deadline);
        }
        Next::at(hart, at.next(), deadline)
    }
}

/// The integer operation numbered `OP`, where it writes `sp`.
pub(super) struct MoveSp<const OP: u8>;

impl<const OP: u8> Step for MoveSp<OP> {
    #[inline(always)]
    fn run<Next: Continue>(hart: &mut Hart, at: Cursor, deadline: Deadline) -> Pause {
        let sp = or_pause!(Plain::<OP>::integer(hart, at.slot()), at, deadline);
        hart.registers[Reg::SP] = sp;
        hart.memory.follow_sp(sp);
        Next::at(hart, at.next(), deadline)
    }
}

/// `j` within the chunk.
pub(super) struct Goto;

impl Step for Goto {
    #[inline(always)]
    fn run<Next: Continue>(hart: &mut Hart, at: Cursor, deadline: Deadline) -> Pause {
        transfer(hart, at.next(), at.hopped(), deadline)
    }
}

/// `jal ra` within the chunk.
pub(super) struct NearCall;

impl Step for NearCall {
    #[inline(always)]
    fn run<Next: Continue>(hart: &mut Hart, at: Cursor, deadline: Deadline) -> Pause {
        call(hart, at, at.hopped(), deadline)
    }
}

/// `jalr ra`.
pub(super) struct IndirectCall;

impl Step for IndirectCall {
    #[inline(always)]
    fn run<Next: Continue>(hart: &mut Hart, at: Cursor, deadline: Deadline) -> Pause {
        let to = or_pause!(hart.jumps.get(register_target(hart, at.slot())), at, deadline);
        call(hart, at, to, deadline)
    }
}

/// `ret`.
pub(super) struct Return;

impl Step for Return {
    #[inline(always)]
    fn run<Next: Continue>(hart: &mut Hart, at: Cursor, deadline: Deadline) -> Pause {
        let to = match hart.calls.checked {
            true => hart.calls.try_leave(&hart.registers),
            false => hart.jumps.get(hart.registers[Reg::RA]),
        };
        transfer(hart, at.next(), or_pause!(to, at, deadline), deadline)
    }
}

#[inline(always)]
fn register_target(hart: &Hart, slot: &Slot) -> u64 {
    hart.registers[slot.rs1].wrapping_add_signed(slot.imm.into())
}

#[inline(always)]
fn call(hart: &mut Hart, at: Cursor, to: Cursor, deadline: Deadline) -> Pause {
    let next = at.next();
    let link = next.slot().address.into();
    if hart.calls.checked && !hart.calls.try_enter(&hart.registers, link, Some(next)) {
        cold_path();
        return Pause(at, deadline);
    }
    hart.registers[Reg::RA] = link;
    transfer(hart, next, to, deadline)
}

/// `jal ra` to another chunk.
pub(super) fn far_call(hart: &mut Hart, at: Cursor, deadline: Deadline) -> Pause {
    let to = or_pause!(hart.jumps.get(at.slot().target()), at, deadline);
    call(hart, at, to, deadline)
}

/// A branch or `j` to another chunk.
pub(super) fn far_branch(hart: &mut Hart, at: Cursor, deadline: Deadline) -> Pause {
    let slot = at.slot();
    let (a, b) = (hart.registers[slot.rs1], hart.registers[slot.rs2]);
    if slot.op.and_then(|op| eval::branch(op, a, b)) == Some(false) {
        return Dispatch::at(hart, at.next(), deadline);
    }
    let to = or_pause!(hart.jumps.get(slot.target()), at, deadline);
    transfer(hart, at.next(), to, deadline)
}

/// `jr`, other than `ret`.
pub(super) fn indirect_jump(hart: &mut Hart, at: Cursor, deadline: Deadline) -> Pause {
    let target = register_target(hart, at.slot());
    let to = hart.jumps.get(target).filter(|_| !hart.calls.is_return(&hart.registers, target));
    transfer(hart, at.next(), or_pause!(to, at, deadline), deadline)
}

/// The slot after the last instruction, from which the program falls into the next chunk.
pub(super) fn end_of_chunk(hart: &mut Hart, at: Cursor, deadline: Deadline) -> Pause {
    let to = or_pause!(hart.jumps.get(at.slot().address.into()), at, deadline);
    transfer(hart, at, to, deadline)
}

/// A [`Plain`] instruction in a long straight line, which first looks at the deadline.
pub(super) fn checkpoint(hart: &mut Hart, at: Cursor, deadline: Deadline) -> Pause {
    let op = or_pause!(at.slot().op.filter(|_| deadline.left(at) > 0), at, deadline);
    select::plain(op)(hart, at, deadline)
}
