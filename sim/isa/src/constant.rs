//! Building constants and addresses that are too wide for one immediate.

use crate::encoding::sign_extend;
use crate::{Inst, Op, Reg};

/// Splits `value` into the `imm` of a `lui` or `auipc` and the signed 12 bits to add to that:
/// `%hi` and `%lo`.
#[inline]
pub const fn split_offset(value: i32) -> (i32, i32) {
    let low = sign_extend(value as u32, 12);
    (value.wrapping_sub(low) >> 12 & 0xf_ffff, low)
}

/// Emits the instructions, at most eight, that GNU `as` gives for `li rd, value`.
pub fn load_immediate(rd: Reg, value: i64, emit: &mut impl FnMut(Inst)) {
    if Op::Addi.accepts_imm(value) {
        emit(Inst::immediate(Op::Addi, rd, Reg::ZERO, value as i32));
    } else {
        load_in_pieces(rd, value, emit);
    }
}

fn load_in_pieces(rd: Reg, value: i64, emit: &mut impl FnMut(Inst)) {
    let (high, low) = split_offset(value as i32);
    if i32::try_from(value).is_err() {
        let upper = value.wrapping_sub(low.into());
        let shift = upper.trailing_zeros();
        load_in_pieces(rd, upper >> shift, emit);
        emit(Inst::immediate(Op::Slli, rd, rd, shift as i32));
        if low != 0 {
            emit(Inst::immediate(Op::Addi, rd, rd, low));
        }
    } else if high == 0 {
        emit(Inst::immediate(Op::Addiw, rd, Reg::ZERO, low));
    } else {
        emit(Inst::upper(Op::Lui, rd, high));
        if low != 0 {
            emit(Inst::immediate(Op::Addiw, rd, rd, low));
        }
    }
}
