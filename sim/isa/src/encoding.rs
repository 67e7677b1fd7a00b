//! Instructions to 32-bit words and back.

use std::hint::select_unpredictable;

use crate::table::ROWS;
use crate::{Format, Inst, Op, Reg, RegClass, Rounding, compressed};

const OPCODE: u32 = 0x7f;
const FUNCT3: u32 = 0x7000;
const FUNCT7: u32 = 0xfe00_0000;
const RS2: u32 = 0x01f0_0000;

/// The position of `rd`, `rs1`, `rs2` and `rs3` in a word.
const REGISTER_SHIFTS: [u32; 4] = [7, 15, 20, 27];

/// The bits of the registers that an operation has.
pub(crate) const fn register_bits(classes: [Option<RegClass>; 4]) -> u32 {
    let (mut bits, mut field) = (0, 0);
    while field < classes.len() {
        bits |= if classes[field].is_some() { 31 << REGISTER_SHIFTS[field] } else { 0 };
        field += 1;
    }
    bits
}

/// The bits that are the same in every encoding of an operation of this format.
pub(crate) const fn identifying_bits(format: Format) -> u32 {
    use Format::*;
    match format {
        Upper | Jump => OPCODE,
        Immediate | Load | Store | Branch | Csr | CsrImmediate | Fence => OPCODE | FUNCT3,
        Binary | ShiftWord => OPCODE | FUNCT3 | FUNCT7,
        Shift => OPCODE | FUNCT3 | FUNCT7 << 1,
        Atomic => OPCODE | FUNCT3 | FUNCT7 << 2,
        LoadReserved => OPCODE | FUNCT3 | FUNCT7 << 2 | RS2,
        Unary => OPCODE | FUNCT3 | FUNCT7 | RS2,
        BinaryRounded => OPCODE | FUNCT7,
        UnaryRounded | Widen => OPCODE | FUNCT7 | RS2,
        Fused => OPCODE | 3 << 25,
        Bare => u32::MAX,
    }
}

/// Bits `high` down to `low` of `word`, moved so that the lowest is at position `to`.
#[inline]
pub(crate) const fn bits(word: u32, high: u32, low: u32, to: u32) -> u32 {
    (word >> low & u32::MAX >> (31 - high + low)) << to
}

/// The low `width` bits of `value`, read as a signed number.
#[inline]
pub(crate) const fn sign_extend(value: u32, width: u32) -> i32 {
    (value << (32 - width)) as i32 >> (32 - width)
}

impl Inst {
    /// The 32-bit encoding. The immediate must be one that [`Op::accepts_imm`].
    #[inline(always)]
    pub fn encode(&self) -> u32 {
        debug_assert!(self.op.accepts_imm(self.imm.into()), "immediate out of range in {self:?}");
        let row = self.op.row();
        let regs = [self.rd, self.rs1, self.rs2, self.rs3];
        let placed = (0..4).fold(0, |word, at| word | regs[at].number() << REGISTER_SHIFTS[at]);
        row.bits | placed & row.register_bits | self.encode_other_operands(row.format)
    }

    #[inline(always)]
    fn encode_other_operands(&self, format: Format) -> u32 {
        use Format::*;
        let imm = self.imm as u32;
        match format {
            // Most code is a mix of these, in no order that the host could predict.
            Binary | Immediate | Load | Shift | ShiftWord | Store | Upper => {
                let split = bits(imm, 11, 5, 25) | bits(imm, 4, 0, 7);
                let whole = select_unpredictable(format == Upper, imm << 12, imm << 20);
                select_unpredictable(format == Store, split, whole)
            }
            Csr | Fence => imm << 20,
            CsrImmediate => imm << 20 | self.rs1.number() << 15,
            Branch => {
                let high = bits(imm, 12, 12, 31) | bits(imm, 10, 5, 25);
                high | bits(imm, 4, 1, 8) | bits(imm, 11, 11, 7)
            }
            Jump => {
                let high = bits(imm, 20, 20, 31) | bits(imm, 10, 1, 21);
                high | bits(imm, 11, 11, 20) | bits(imm, 19, 12, 12)
            }
            Atomic | LoadReserved => imm << 25,
            BinaryRounded | UnaryRounded | Fused => (self.rounding as u32) << 12,
            Unary | Widen | Bare => 0,
        }
    }
}

/// The length in bytes of the instruction that starts in the low bits of `word`: 2 or 4.
#[inline]
pub const fn encoded_len(word: u32) -> usize {
    if word & 3 == 3 { 4 } else { 2 }
}

/// Decodes the instruction that starts in the low bits of `word`, compressed or not.
pub fn decode(word: u32) -> Option<Inst> {
    if encoded_len(word) == 2 {
        return compressed::decode(word & 0xffff);
    }
    let candidates = Op::ALL.get(usize::from(FIRST_CANDIDATE[key(word)])..)?;
    let op = *candidates.iter().find(|op| word & op.row().mask == op.row().bits)?;
    let row = op.row();
    let reg = |field: usize| {
        let number = word >> REGISTER_SHIFTS[field];
        row.classes[field].map_or(Reg::ZERO, |class| Reg::new(class, number))
    };
    let mut inst = Inst { rd: reg(0), rs1: reg(1), rs2: reg(2), rs3: reg(3), ..Inst::new(op) };
    inst.imm = decode_imm(word, row.format);
    if row.format.is_rounded() {
        inst.rounding = Rounding::from_bits(bits(word, 14, 12, 0))?;
    } else if row.format == Format::CsrImmediate {
        inst.rs1 = Reg::new(RegClass::Int, word >> 15);
    }
    Some(inst)
}

#[inline]
fn decode_imm(word: u32, format: Format) -> i32 {
    use Format::*;
    match format {
        Immediate | Load => word as i32 >> 20,
        Shift | ShiftWord => bits(word, 25, 20, 0) as i32,
        Csr | CsrImmediate | Fence => (word >> 20) as i32,
        Store => sign_extend(bits(word, 31, 25, 5) | bits(word, 11, 7, 0), 12),
        Branch => {
            let high = bits(word, 31, 31, 12) | bits(word, 7, 7, 11);
            sign_extend(high | bits(word, 30, 25, 5) | bits(word, 11, 8, 1), 13)
        }
        Jump => {
            let high = bits(word, 31, 31, 20) | bits(word, 19, 12, 12);
            sign_extend(high | bits(word, 20, 20, 11) | bits(word, 30, 21, 1), 21)
        }
        Upper => (word >> 12) as i32,
        Atomic | LoadReserved => bits(word, 26, 25, 0) as i32,
        Binary | BinaryRounded | Fused | Unary | UnaryRounded | Widen | Bare => 0,
    }
}

/// The opcode, `funct3` and `funct7` side by side, which tell nearly all operations apart.
#[inline]
const fn key(word: u32) -> usize {
    (bits(word, 6, 2, 10) | bits(word, 14, 12, 7) | bits(word, 31, 25, 0)) as usize
}

/// For each key, the first row that it fits, or a number past the last row.
static FIRST_CANDIDATE: [u8; 1 << 15] = {
    let mut first = [u8::MAX; 1 << 15];
    let mut index = ROWS.len();
    while index > 0 {
        index -= 1;
        // Counts down through every value of the key's bits that belong to operands.
        let free = key(!ROWS[index].mask);
        let mut operands = free;
        loop {
            first[key(ROWS[index].bits) | operands] = index as u8;
            if operands == 0 {
                break;
            }
            operands = (operands - 1) & free;
        }
    }
    first
};
