//! Choosing each slot's handler, from tables of steps and of pairs of steps.

use phasefuzz_isa::{Format, Kind, Op, Reg};

use super::steps::{
    self, Dispatch, Goto, IndirectCall, MoveSp, NearCall, Plain, Return, Step, Then,
};
use super::{HOP_BYTES, Handler, MAX_STRAIGHT, SLOT_BYTES, pause};
use crate::code::{Slot, position};
use crate::step::is_ret;

/// The `hop` that marks the last slot of a chunk. No real one is this short.
pub(super) const END_OF_CHUNK: i16 = 1;

/// Expands to the handlers of the 16 operations from `16 * $high` on, for each `$high`.
macro_rules! plain_handlers {
    ($($high:literal)*) => { [$(plain_handlers!(@row $high: 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15)),*] };
    (@row $high:literal: $($low:literal)*) => {
        [$(<Plain<{ op_number($high, $low) }> as Step>::run::<Dispatch> as Handler),*]
    };
}

const fn op_number(high: usize, low: usize) -> u8 {
    ((high * 16 + low) % Op::ALL.len()) as u8
}

static PLAIN: [[Handler; 16]; Op::ALL.len().div_ceil(16)] =
    plain_handlers!(0 1 2 3 4 5 6 7 8 9 10 11 12);

#[inline(always)]
pub(super) fn plain(op: Op) -> Handler {
    PLAIN.as_flattened()[op as usize]
}

/// Declares the steps that pair up. The tables grow with the square of their number, and so does
/// the time to compile them. A step in `last` never falls through, so it only ends a pair.
macro_rules! pairs {
    (plain: $($op:ident)*; first: $($first:ident = $first_step:ty),*; last: $($last:ident)*;) => {
        /// A step's row and column in [`PAIRS`].
        #[derive(Clone, Copy)]
        enum Common { $($op,)* $($first,)* $($last,)* }

        static COMMON: [Option<Common>; Op::ALL.len()] = {
            let mut common = [None; Op::ALL.len()];
            $(common[Op::$op as usize] = Some(Common::$op);)*
            common
        };

        static PAIRS: &[[Handler; [$(Common::$op,)* $(Common::$first,)* $(Common::$last,)*].len()]] =
            &pairs!(@table [$(Plain<{ Op::$op as u8 }>,)* $($first_step,)*]
                [$(Plain<{ Op::$op as u8 }>,)* $($first_step,)* $($last,)*]);
    };
    (@table [$($first:ty,)*] $seconds:tt) => { [$(pairs!(@row $first, $seconds)),*] };
    (@row $first:ty, [$($second:ty,)*]) => {
        [$(<$first as Step>::run::<Then<$second>> as Handler),*]
    };
}

type AddiSp = MoveSp<{ Op::Addi as u8 }>;

pairs! {
    plain: Addi Addiw Add Addw Sub Subw Lui Auipc Mul Mulw Slt Sltu
        Slli Slliw Srli Srliw And Andi Or Xor
        Ld Lw Lbu Sd Sw Sb Beq Bne Blt Bge Bltu
        Fld Flw Fsd FaddD FsubD FmulD;
    first: AddiSp = AddiSp;
    last: Goto Return IndirectCall NearCall;
}

/// How a slot is executed by itself.
struct Choice {
    handler: Handler,
    common: Option<Common>,
    is_plain: bool,
}

impl Choice {
    fn rare(handler: Handler) -> Choice {
        Choice { handler, common: None, is_plain: false }
    }

    fn common<S: Step>(common: Common) -> Choice {
        Choice { handler: S::run::<Dispatch>, common: Some(common), is_plain: false }
    }

    fn plain(op: Op) -> Choice {
        Choice { handler: plain(op), common: COMMON[op as usize], is_plain: true }
    }
}

/// Sets `handler` and `hop` in the slots of a chunk, the last of which is no instruction.
pub(crate) fn choose_handlers(slots: &mut [Slot]) {
    let end = slots.len() - 1;
    let (mut previous, mut straight): (Option<Common>, usize) = (None, 0);
    for index in 0..end {
        straight += 1;
        let mut choice = match slots[index].op {
            Some(op) if is_surely_plain(op, slots[index].rd) => Choice::plain(op),
            op => {
                straight = if matches!(op, Some(Op::Jal | Op::Jalr)) { 0 } else { straight };
                choose(slots, index)
            }
        };
        if straight == MAX_STRAIGHT {
            choice = Choice::rare(if choice.is_plain { steps::checkpoint } else { pause });
            straight = 0;
        }
        slots[index].handler = choice.handler;
        if let (Some(first), Some(second)) = (previous, choice.common)
            && let Some(row) = PAIRS.get(first as usize)
        {
            slots[index - 1].handler = row[second as usize];
        }
        previous = choice.common;
    }
    (slots[end].handler, slots[end].hop) = (steps::end_of_chunk, END_OF_CHUNK);
}

/// Settles most slots, every store among them, in one branch that is easy to predict.
#[inline]
fn is_surely_plain(op: Op, rd: Reg) -> bool {
    /// For each operation, the destinations that need a closer look.
    static DOUBTFUL: [u64; Op::ALL.len()] = {
        let mut doubtful = [0; Op::ALL.len()];
        let mut index = 0;
        while index < doubtful.len() {
            let op = Op::ALL[index];
            doubtful[index] = match op.kind() {
                Kind::Branch | Kind::Jump => u64::MAX,
                _ if op.format().is_rounded() => u64::MAX,
                Kind::Store => 0,
                _ => Reg::ZERO.bit() | Reg::SP.bit(),
            };
            index += 1;
        }
        doubtful
    };
    DOUBTFUL[op as usize] & rd.bit() == 0
}

#[inline(never)]
fn choose(slots: &mut [Slot], index: usize) -> Choice {
    let slot = &slots[index];
    let Some(op) = slot.op else { return Choice::rare(pause) };
    match (op.kind(), slot.rd) {
        (Kind::Branch | Kind::Jump, _) => choose_jump(slots, index, op),
        (_, Reg::SP) if op == Op::Addi => Choice::common::<AddiSp>(Common::AddiSp),
        (_, Reg::SP) if op == Op::Add => Choice::rare(MoveSp::<{ Op::Add as u8 }>::run::<Dispatch>),
        // `nop` puts zero in `zero`.
        (_, Reg::ZERO) if op == Op::Addi && slot.rs1 == Reg::ZERO && slot.imm == 0 => {
            Choice::plain(op)
        }
        (_, Reg::ZERO | Reg::SP) => Choice::rare(pause),
        _ if op.format().is_rounded() && slot.rounding != steps::usual_rounding(op) => {
            Choice::rare(pause)
        }
        _ => Choice::plain(op),
    }
}

fn choose_jump(slots: &mut [Slot], index: usize, op: Op) -> Choice {
    let slot = slots[index];
    if op == Op::Jalr {
        return match slot.rd {
            Reg::RA => Choice::common::<IndirectCall>(Common::IndirectCall),
            _ if slot.inst().is_some_and(|inst| is_ret(&inst)) => {
                Choice::common::<Return>(Common::Return)
            }
            Reg::ZERO => Choice::rare(steps::indirect_jump),
            _ => Choice::rare(pause),
        };
    }
    let hop = position(slots, slot.target()).and_then(|target| {
        i16::try_from((target as isize - index as isize) * (SLOT_BYTES / HOP_BYTES) as isize).ok()
    });
    slots[index].hop = hop.unwrap_or(0);
    match (op.format(), slot.rd, hop) {
        (Format::Branch, _, Some(_)) => Choice::plain(op),
        (_, Reg::ZERO, Some(_)) => Choice::common::<Goto>(Common::Goto),
        (_, Reg::ZERO, None) => Choice::rare(steps::far_branch),
        (_, Reg::RA, Some(_)) => Choice::common::<NearCall>(Common::NearCall),
        (_, Reg::RA, None) => Choice::rare(steps::far_call),
        _ => Choice::rare(pause),
    }
}
