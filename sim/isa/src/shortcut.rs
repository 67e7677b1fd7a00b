//! A quicker way to decode the operations that most code consists of, derived from the table.
//!
//! A sweep decodes each instruction about as often as it executes it.

use crate::encoding::bits;
use crate::table::ROWS;
use crate::{Format, Inst, Op, Reg};

/// The instruction, if it is one that has a shortcut.
#[inline(always)]
pub fn decode_common(word: u32) -> Option<Inst> {
    let shortcut = &SHORTCUTS[shortcut_key(word)];
    (word & shortcut.mask == shortcut.bits).then(|| shortcut.decode(word))
}

/// Decodes one common operation with a few masks and shifts, and no branch.
#[derive(Clone, Copy)]
#[repr(align(32))]
struct Shortcut {
    op: Op,
    /// The word is that operation if it has `bits` under `mask`.
    mask: u32,
    bits: u32,
    /// For `rd`, `rs1` and `rs2`, a byte each: its bits if it is there, and its file's first register.
    numbers: u32,
    files: u32,
    /// The immediate is the word's top bits after a shift, and those in the place of `rd`.
    shift: u8,
    high: u32,
    low: u32,
}

impl Shortcut {
    const NONE: Shortcut = Shortcut {
        op: Op::Addi,
        mask: 0,
        bits: 1,
        numbers: 0,
        files: 0,
        shift: 0,
        high: 0,
        low: 0,
    };

    const fn of(op: Op) -> Option<Shortcut> {
        let row = op.row();
        let (shift, high, low) = match row.format {
            Format::Binary => (0, 0, 0),
            Format::Immediate | Format::Load => (20, u32::MAX, 0),
            Format::Shift | Format::ShiftWord => (20, 63, 0),
            Format::Store => (20, !31, 31),
            Format::Upper => (12, 0xf_ffff, 0),
            _ => return None,
        };
        let (mut numbers, mut files, mut field) = (0, 0, 0);
        while field < 3 {
            if let Some(class) = row.classes[field] {
                numbers |= 31 << (8 * field);
                files |= (Reg::new(class, 0).index() as u32) << (8 * field);
            }
            field += 1;
        }
        Some(Shortcut { op, mask: row.mask, bits: row.bits, numbers, files, shift, high, low })
    }

    #[inline(always)]
    fn decode(&self, word: u32) -> Inst {
        let spread = bits(word, 11, 7, 0) | bits(word, 19, 15, 8) | bits(word, 24, 20, 16);
        let regs = (spread & self.numbers | self.files) & 0x3f_3f_3f;
        let [rd, rs1, rs2, _] = regs.to_le_bytes().map(|index| Reg::from_index(index.into()));
        let imm = (word as i32 >> self.shift) as u32 & self.high | word >> 7 & self.low;
        Inst { rd, rs1, rs2, imm: imm as i32, ..Inst::new(self.op) }
    }
}

/// The opcode and `funct3`, and the two bits of `funct7` that tell `add`, `sub` and `mul` apart.
#[inline]
const fn shortcut_key(word: u32) -> usize {
    (bits(word, 6, 2, 5) | bits(word, 14, 12, 2) | bits(word, 30, 30, 1) | bits(word, 25, 25, 0))
        as usize
}

/// For each key, the first operation that has a shortcut and fits it.
static SHORTCUTS: [Shortcut; 1 << 10] = {
    let mut shortcuts = [Shortcut::NONE; 1 << 10];
    let mut index = ROWS.len();
    while index > 0 {
        index -= 1;
        let Some(shortcut) = Shortcut::of(Op::ALL[index]) else { continue };
        let mut key = 0;
        while key < shortcuts.len() {
            if key & shortcut_key(shortcut.mask) == shortcut_key(shortcut.bits) {
                shortcuts[key] = shortcut;
            }
            key += 1;
        }
    }
    shortcuts
};

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shortcuts_agree_with_the_decoder() {
        let scattered = (0..1 << 18).map(|count: u32| count.wrapping_mul(0x9e37_79b1));
        let operands = scattered.zip(ROWS.iter().cycle());
        let words = operands.flat_map(|(any, row)| [any, row.bits | any & !row.mask]);
        let decoded: Vec<_> = words.filter_map(|word| Some((word, decode_common(word)?))).collect();
        assert!(decoded.len() > 100_000);
        for (word, inst) in decoded {
            assert_eq!(crate::decode(word), Some(inst), "{word:#x}");
        }
    }
}
