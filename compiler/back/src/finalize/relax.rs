//! Places the labels, and lengthens branches and jumps until each reaches its own.

use phasefuzz_isa::{self as isa, Inst, Op};

use super::code::{Item, MachineFunction, Mark};
use super::select::physical;
use super::{FAR_BRANCH, FinalizeError};
use crate::fault::Faults;
use crate::ir::Reg;

/// More `nop`s than this would cost more than an aligned loop gains.
const MAX_PADDING: u32 = 3;

/// Nothing is lengthened more than twice, so this ends.
pub(super) fn relax(
    code: &mut MachineFunction,
    scratch: Option<Reg>,
    faults: &Faults,
) -> Result<(), FinalizeError> {
    loop {
        place_labels(code);
        let all_reach = Op::Beq.accepts_imm(4 * i64::from(code.length));
        if all_reach || !lengthen(code, scratch, faults)? {
            return Ok(());
        }
    }
}

fn place_labels(code: &mut MachineFunction) {
    let mut marked = 0;
    for Mark { after, item, .. } in &mut code.marks {
        let position = *after + marked;
        match item {
            Item::Label(label) => code.labels[*label] = position,
            Item::Padding { align, length } => {
                let needed = position.next_multiple_of(u32::from(*align / 4)) - position;
                *length = if needed <= MAX_PADDING { needed as u16 } else { 0 };
            }
            _ => {}
        }
        marked += item.length();
    }
    code.length = code.plain.len() as u32 + marked;
}

/// Returns whether anything was out of reach.
fn lengthen(
    code: &mut MachineFunction,
    scratch: Option<Reg>,
    faults: &Faults,
) -> Result<bool, FinalizeError> {
    let mut lengthened = false;
    let mut marked = 0;
    let room = Vec::with_capacity(code.marks.len() + 16);
    for mark in std::mem::replace(&mut code.marks, room) {
        let position = i64::from(mark.after + marked);
        match mark.item {
            Item::Near(inst, target)
                if !inst.op.accepts_imm(4 * (i64::from(code.labels[target]) - position)) =>
            {
                lengthened = true;
                if let Some(negated) = inst.op.negated_branch() {
                    let op = if faults.has(FAR_BRANCH) { inst.op } else { negated };
                    let past = code.labels.push(0);
                    let skip = [
                        Item::Near(Inst { op, ..inst }, past),
                        Item::Near(Inst::new(Op::Jal), target),
                        Item::Label(past),
                    ];
                    code.marks.extend(skip.map(|item| Mark { item, ..mark }));
                } else {
                    let scratch = physical(scratch.ok_or(FinalizeError::NoScratch)?);
                    let item = Item::Far(Inst::unary(Op::Jalr, isa::Reg::ZERO, scratch), target);
                    code.marks.push(Mark { item, ..mark });
                }
            }
            _ => code.marks.push(mark),
        }
        marked += mark.item.length();
    }
    Ok(lengthened)
}
