//! The C extension: each 16-bit instruction decodes to the full one that it stands for.

use crate::encoding::{bits, sign_extend};
use crate::{Inst, Op, Reg, RegClass};

pub(crate) fn decode(half: u32) -> Option<Inst> {
    let half = Half(half);
    match half.0 & 3 {
        0 => half.quadrant_0(),
        1 => half.quadrant_1(),
        _ => half.quadrant_2(),
    }
}

#[derive(Clone, Copy)]
struct Half(u32);

impl Half {
    /// Accesses through the eight most used registers.
    fn quadrant_0(self) -> Option<Inst> {
        let base = self.short_reg(RegClass::Int, 7);
        let int = self.short_reg(RegClass::Int, 2);
        let float = self.short_reg(RegClass::Float, 2);
        let word = self.gather(&[(12, 10, 3), (6, 6, 2), (5, 5, 6)]);
        let double = self.gather(&[(12, 10, 3), (6, 5, 6)]);
        let from_sp = self.gather(&[(12, 11, 4), (10, 7, 6), (6, 6, 2), (5, 5, 3)]);
        Some(match self.field(15, 13) {
            0 if from_sp != 0 => Inst::immediate(Op::Addi, int, Reg::SP, from_sp),
            1 => Inst::immediate(Op::Fld, float, base, double),
            2 => Inst::immediate(Op::Lw, int, base, word),
            3 => Inst::immediate(Op::Ld, int, base, double),
            5 => Inst::store(Op::Fsd, float, base, double),
            6 => Inst::store(Op::Sw, int, base, word),
            7 => Inst::store(Op::Sd, int, base, double),
            _ => return None,
        })
    }

    /// Arithmetic, jumps and branches.
    fn quadrant_1(self) -> Option<Inst> {
        let rd = self.reg(RegClass::Int, 7);
        let tested = self.short_reg(RegClass::Int, 7);
        let imm = self.small_imm();
        let branch =
            self.gather_signed(&[(12, 12, 8), (11, 10, 3), (6, 5, 6), (4, 3, 1), (2, 2, 5)]);
        Some(match self.field(15, 13) {
            0 => Inst::immediate(Op::Addi, rd, rd, imm),
            1 if rd != Reg::ZERO => Inst::immediate(Op::Addiw, rd, rd, imm),
            2 => Inst::immediate(Op::Addi, rd, Reg::ZERO, imm),
            3 if imm != 0 && rd == Reg::SP => {
                let pieces = [(12, 12, 9), (6, 6, 4), (5, 5, 6), (4, 3, 7), (2, 2, 5)];
                Inst::immediate(Op::Addi, rd, rd, self.gather_signed(&pieces))
            }
            3 if imm != 0 => Inst::upper(Op::Lui, rd, imm & 0xf_ffff),
            4 => return self.arithmetic(),
            5 => {
                let high = self.gather_signed(&[(12, 12, 11), (11, 11, 4), (10, 9, 8), (8, 8, 10)]);
                let low = self.gather(&[(7, 7, 6), (6, 6, 7), (5, 3, 1), (2, 2, 5)]);
                Inst::upper(Op::Jal, Reg::ZERO, high | low)
            }
            6 => Inst::branch(Op::Beq, tested, Reg::ZERO, branch),
            7 => Inst::branch(Op::Bne, tested, Reg::ZERO, branch),
            _ => return None,
        })
    }

    fn arithmetic(self) -> Option<Inst> {
        let rd = self.short_reg(RegClass::Int, 7);
        let imm = self.small_imm();
        Some(match self.field(11, 10) {
            0 => Inst::immediate(Op::Srli, rd, rd, imm & 63),
            1 => Inst::immediate(Op::Srai, rd, rd, imm & 63),
            2 => Inst::immediate(Op::Andi, rd, rd, imm),
            _ => {
                let ops = [Op::Sub, Op::Xor, Op::Or, Op::And, Op::Subw, Op::Addw];
                let op = *ops.get(self.gather(&[(12, 12, 2), (6, 5, 0)]) as usize)?;
                Inst::binary(op, rd, rd, self.short_reg(RegClass::Int, 2))
            }
        })
    }

    /// Accesses through `sp`, and instructions that take any register.
    fn quadrant_2(self) -> Option<Inst> {
        let (rd, rs2) = (self.reg(RegClass::Int, 7), self.reg(RegClass::Int, 2));
        let load_word = self.gather(&[(12, 12, 5), (6, 4, 2), (3, 2, 6)]);
        let load_double = self.gather(&[(12, 12, 5), (6, 5, 3), (4, 2, 6)]);
        let store_word = self.gather(&[(12, 9, 2), (8, 7, 6)]);
        let store_double = self.gather(&[(12, 10, 3), (9, 7, 6)]);
        Some(match self.field(15, 13) {
            0 => Inst::immediate(Op::Slli, rd, rd, self.small_imm() & 63),
            1 => Inst::immediate(Op::Fld, self.reg(RegClass::Float, 7), Reg::SP, load_double),
            2 if rd != Reg::ZERO => Inst::immediate(Op::Lw, rd, Reg::SP, load_word),
            3 if rd != Reg::ZERO => Inst::immediate(Op::Ld, rd, Reg::SP, load_double),
            4 => match (self.field(12, 12), rd, rs2) {
                (0, Reg::ZERO, Reg::ZERO) => return None,
                (0, _, Reg::ZERO) => Inst::unary(Op::Jalr, Reg::ZERO, rd),
                (0, _, _) => Inst::binary(Op::Add, rd, Reg::ZERO, rs2),
                (_, Reg::ZERO, Reg::ZERO) => Inst::new(Op::Ebreak),
                (_, _, Reg::ZERO) => Inst::unary(Op::Jalr, Reg::RA, rd),
                _ => Inst::binary(Op::Add, rd, rd, rs2),
            },
            5 => Inst::store(Op::Fsd, self.reg(RegClass::Float, 2), Reg::SP, store_double),
            6 => Inst::store(Op::Sw, rs2, Reg::SP, store_word),
            7 => Inst::store(Op::Sd, rs2, Reg::SP, store_double),
            _ => return None,
        })
    }

    fn field(self, high: u32, low: u32) -> u32 {
        bits(self.0, high, low, 0)
    }

    fn reg(self, class: RegClass, low: u32) -> Reg {
        Reg::new(class, self.0 >> low)
    }

    fn short_reg(self, class: RegClass, low: u32) -> Reg {
        Reg::new(class, 8 + self.field(low + 2, low))
    }

    fn small_imm(self) -> i32 {
        self.gather_signed(&[(12, 12, 5), (6, 2, 0)])
    }

    /// Puts an immediate together from pieces, each `(high, low, to)` as for [`bits`].
    fn gather(self, pieces: &[(u32, u32, u32)]) -> i32 {
        pieces.iter().fold(0, |imm, &(high, low, to)| imm | bits(self.0, high, low, to) as i32)
    }

    /// As [`Half::gather`], where the first piece is the sign.
    fn gather_signed(self, pieces: &[(u32, u32, u32)]) -> i32 {
        sign_extend(self.gather(pieces) as u32, pieces[0].2 + 1)
    }
}
