//! Sets up the frame, and takes it down.

use phasefuzz_isa::{self as isa, Inst, Op};

use super::{SP, Selected, Selector, load_of, physical, store_of};
use crate::ir::BlockId;

impl Selector<'_> {
    /// A large frame is made in two steps, so that the saves are within an immediate's reach.
    fn first_step(&self) -> i32 {
        if Op::Addi.accepts_imm(self.frame.size.into()) {
            self.frame.size
        } else {
            self.frame.top_bytes
        }
    }

    /// Each saved register, and its offset from `sp` between the two steps.
    fn saves(&self) -> impl Iterator<Item = (isa::Reg, i32)> + use<> {
        let first = self.first_step() - self.frame.top_bytes;
        self.frame.saved.iter().map(physical).zip((first..).step_by(8))
    }

    pub(super) fn prologue(&mut self) -> Selected {
        self.move_sp(-self.first_step())?;
        for (reg, offset) in self.saves() {
            self.plain(Inst::store(store_of(reg), reg, SP, offset));
        }
        self.move_sp(self.first_step() - self.frame.size)
    }

    pub(super) fn epilogue(&mut self, block: BlockId) -> Selected {
        if !self.frame.is_set_up_in(block) {
            return Ok(());
        }
        self.move_sp(self.frame.size - self.first_step())?;
        for (reg, offset) in self.saves() {
            self.plain(Inst::immediate(load_of(reg), reg, SP, offset));
        }
        self.move_sp(self.first_step())
    }

    fn move_sp(&mut self, bytes: i32) -> Selected {
        if !Op::Addi.accepts_imm(bytes.into()) {
            let scratch = self.scratch()?;
            self.constant(scratch, bytes.into());
            self.plain(Inst::binary(Op::Add, SP, SP, scratch));
        } else if bytes != 0 {
            self.plain(Inst::immediate(Op::Addi, SP, SP, bytes));
        }
        Ok(())
    }
}
