//! Instructions in GNU syntax, without pseudo-instructions.

use std::fmt;

use crate::{Csr, Inst, Kind, Op, Operand, Rounding};

/// The `fence` whose mode field makes it `fence.tso`.
const FENCE_TSO: Inst = Inst { imm: 0x833, ..Inst::new(Op::Fence) };

impl fmt::Display for Inst {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_to(f)
    }
}

impl Inst {
    /// Prints it as `Display` does, which is several times quicker without a `Formatter` between.
    pub fn write_to(&self, f: &mut impl fmt::Write) -> fmt::Result {
        if *self == FENCE_TSO {
            return f.write_str("fence.tso");
        }
        f.write_str(self.op.mnemonic())?;
        if self.op.kind() == Kind::Atomic {
            f.write_str(["", ".rl", ".aq", ".aqrl"][self.imm as usize & 3])?;
        }
        for (position, &operand) in self.op.format().operands().iter().enumerate() {
            if operand != Operand::Rounding || self.rounding != Rounding::Dynamic {
                f.write_str(if position == 0 { " " } else { ", " })?;
                self.write_operand(operand, f)?;
            }
        }
        Ok(())
    }

    fn write_operand(&self, operand: Operand, f: &mut impl fmt::Write) -> fmt::Result {
        let mut number = itoa::Buffer::new();
        match operand {
            Operand::Rd => f.write_str(self.rd.name()),
            Operand::Rs1 => f.write_str(self.rs1.name()),
            Operand::Rs2 => f.write_str(self.rs2.name()),
            Operand::Rs3 => f.write_str(self.rs3.name()),
            Operand::Imm => f.write_str(number.format(self.imm)),
            Operand::Address => {
                let parts = [number.format(self.imm), "(", self.rs1.name(), ")"];
                parts.into_iter().try_for_each(|part| f.write_str(part))
            }
            Operand::Base => write!(f, "({})", self.rs1),
            Operand::Target => write!(f, ".{:+}", self.imm),
            Operand::Rounding => f.write_str(self.rounding.name()),
            Operand::Csr => match Csr::from_number(self.imm) {
                Some(csr) => f.write_str(csr.name()),
                None => write!(f, "{:#x}", self.imm),
            },
            Operand::CsrValue => write!(f, "{}", self.rs1.number()),
            Operand::Predecessors => write_fence_set(self.imm >> 4, f),
            Operand::Successors => write_fence_set(self.imm, f),
        }
    }
}

fn write_fence_set(set: i32, f: &mut impl fmt::Write) -> fmt::Result {
    if set & 15 == 0 {
        return f.write_str("0");
    }
    let letters = [(8, "i"), (4, "o"), (2, "r"), (1, "w")];
    letters.iter().filter(|(bit, _)| set & bit != 0).try_for_each(|(_, name)| f.write_str(name))
}
