//! The complete interpreter: one instruction at a time, with every check and every fault.

use phasefuzz_isa::eval;
use phasefuzz_isa::{Csr, Format, Inst, Kind, Op, Reg};

use crate::machine::Run;
use crate::memory::{little_endian, put_little_endian};
use crate::threaded::Cursor;
use crate::{End, Retired, Trap, Unsupported, Violation};

impl Run<'_> {
    /// Executes the instruction in the slot `at`, which is at `pc` and is followed by `next`.
    /// Says whether the program goes on at `next`, and that cursor is still valid.
    pub(crate) fn step(&mut self, at: Cursor, next: Cursor) -> Result<bool, End> {
        if self.instructions >= self.options.fuel {
            return Err(End::OutOfFuel);
        }
        let address = self.pc;
        if let Some(observer) = &mut self.observer {
            observer.before(address, &self.hart.registers);
            if observer.has_failed() {
                return Err(End::OutputLimit);
            }
        }
        let inst = at.slot().inst().ok_or_else(|| undecodable(at.slot().imm as u32))?;
        // After a `fence.i`, the cursors are no longer valid.
        let (base, following) = (self.hart.registers[inst.rs1], next.slot().address.into());
        self.pc = self.perform(inst, next)?;
        self.instructions += 1;
        if let Some(observer) = &mut self.observer {
            let offset = if inst.op.kind() == Kind::Atomic { 0 } else { inst.imm.into() };
            let accessed = inst.op.access().map(|_| base.wrapping_add_signed(offset));
            observer.after(
                &Retired { address, inst, accessed, following, next: self.pc },
                &self.hart.registers,
            );
        }
        Ok(self.pc == following && !matches!(inst.op.kind(), Kind::System | Kind::Jump))
    }

    /// Gives the address of the instruction to execute after this one.
    #[inline(always)]
    fn perform(&mut self, inst: Inst, next: Cursor) -> Result<u64, End> {
        let Inst { op, rd, rs1, rs2, .. } = inst;
        let (a, b, imm) = (self.hart.registers[rs1], self.hart.registers[rs2], inst.imm as u64);
        let following = next.slot().address.into();
        let result = match op.kind() {
            Kind::Alu | Kind::Multiply | Kind::Divide => match op {
                Op::Auipc => eval::integer(Op::Lui, 0, imm).map(|high| self.pc.wrapping_add(high)),
                _ => eval::integer(op, a, if op.format() == Format::Binary { b } else { imm }),
            },
            Kind::Float | Kind::FloatDivide | Kind::FloatMove => self.float(inst)?,
            Kind::Load => eval::loaded(op, self.load(op, a.wrapping_add(imm))?),
            Kind::Store => return self.store(op, a.wrapping_add(imm), b).map(|()| following),
            Kind::Atomic => Some(self.atomic(op, a, b)?),
            Kind::Branch => {
                let taken = eval::branch(op, a, b) == Some(true);
                return Ok(if taken { self.pc.wrapping_add(imm) } else { following });
            }
            Kind::Jump => return self.jump(inst, next),
            Kind::System => return self.system(inst).map(|()| following),
        };
        self.set_register(rd, result.expect("each kind has its evaluator"));
        Ok(following)
    }

    fn set_register(&mut self, register: Reg, value: u64) {
        match register {
            Reg::ZERO => {}
            Reg::SP => self.set_sp(value),
            _ => self.hart.registers[register] = value,
        }
    }

    #[inline(never)]
    fn float(&mut self, inst: Inst) -> Result<Option<u64>, Trap> {
        let status = &mut self.hart.float;
        let rounding = match inst.op.format().is_rounded() {
            true => status.resolve(inst.rounding).ok_or(Trap::IllegalInstruction)?,
            false => inst.rounding,
        };
        let sources = [inst.rs1, inst.rs2, inst.rs3].map(|source| self.hart.registers[source]);
        let mut flags = status.flags;
        let result = eval::float(inst.op, sources, rounding, &mut flags);
        status.raise(flags);
        Ok(result)
    }

    fn load(&mut self, op: Op, address: u64) -> Result<u64, End> {
        self.hart.memory.reach(address, self.sp());
        self.read_memory(address, width(op)).map(little_endian)
    }

    fn store(&mut self, op: Op, address: u64, value: u64) -> Result<(), End> {
        put_little_endian(self.hart.memory.writable(address, width(op), self.sp())?, value);
        Ok(())
    }

    fn atomic(&mut self, op: Op, address: u64, operand: u64) -> Result<u64, End> {
        if !address.is_multiple_of(width(op)) {
            return Err(Trap::Misaligned(address).into());
        }
        if matches!(op, Op::ScW | Op::ScD) {
            let reserved = self.hart.reservation.take() == Some(address);
            if reserved {
                self.store(op, address, operand)?;
            }
            return Ok((!reserved).into());
        }
        let extend = |value: u64| if width(op) == 4 { value as i32 as u64 } else { value };
        let old = extend(self.load(op, address)?);
        match eval::atomic(op, old, extend(operand)) {
            Some(new) => self.store(op, address, new)?,
            None => self.hart.reservation = Some(address),
        }
        Ok(old)
    }

    fn jump(&mut self, inst: Inst, next: Cursor) -> Result<u64, End> {
        let (registers, calls) = (&self.hart.registers, &mut self.hart.calls);
        let base = if inst.op == Op::Jal { self.pc } else { registers[inst.rs1] };
        let target = base.wrapping_add_signed(inst.imm.into()) & !1;
        let link = next.slot().address.into();
        if inst.rd == Reg::RA {
            calls.enter(registers, link, Some(next))?;
        } else if inst.op == Op::Jalr && (is_ret(&inst) || calls.is_return(registers, target)) {
            match calls.leave(registers, target) {
                Err(Violation::WrongReturn { .. }) if self.follows_auipc_ra() => {}
                result => result?,
            }
        }
        self.set_register(inst.rd, link);
        Ok(target)
    }

    /// GCC makes a far jump through `ra`, whose second half can look just like `ret`.
    fn follows_auipc_ra(&mut self) -> bool {
        let previous = self.text.locate(self.pc.wrapping_sub(4), self.hart);
        previous.is_ok_and(|at| (at.slot().op, at.slot().rd) == (Some(Op::Auipc), Reg::RA))
    }

    #[inline(never)]
    fn system(&mut self, inst: Inst) -> Result<(), End> {
        match inst.op {
            Op::Ecall => self.system_call()?,
            Op::Ebreak => return Err(Trap::Breakpoint.into()),
            Op::Fence => {}
            Op::FenceI => self.text.flush(self.hart),
            _ => self.access_csr(inst)?,
        }
        Ok(())
    }

    fn access_csr(&mut self, inst: Inst) -> Result<(), End> {
        let csr = Csr::from_number(inst.imm).ok_or(Unsupported::Instruction(inst.encode()))?;
        let operand = match inst.op.format() {
            Format::CsrImmediate => inst.rs1.number().into(),
            _ => self.hart.registers[inst.rs1],
        };
        let (shift, mask) = match csr {
            Csr::Fflags => (0, 0x1f),
            Csr::Frm => (5, 0x07),
            Csr::Fcsr => (0, 0xff),
            Csr::Cycle | Csr::Time | Csr::Instret => {
                if matches!(inst.op, Op::Csrrw | Op::Csrrwi) || inst.rs1 != Reg::ZERO {
                    return Err(Trap::IllegalInstruction.into());
                }
                self.set_register(inst.rd, self.instructions);
                return Ok(());
            }
        };
        let fcsr = self.hart.float.bits();
        let old = fcsr >> shift & mask;
        let new = match inst.op {
            Op::Csrrs | Op::Csrrsi => old | operand,
            Op::Csrrc | Op::Csrrci => old & !operand,
            _ => operand,
        };
        self.hart.float.set_bits(fcsr & !(mask << shift) | (new & mask) << shift);
        self.set_register(inst.rd, old);
        Ok(())
    }
}

/// Whether `inst` is `ret`.
pub(crate) fn is_ret(inst: &Inst) -> bool {
    *inst == Inst::unary(Op::Jalr, Reg::ZERO, Reg::RA)
}

fn width(op: Op) -> u64 {
    op.access().map_or(0, |access| access.bytes.into())
}

/// An unknown encoding is the program's fault only if no extension could give it a meaning.
fn undecodable(word: u32) -> End {
    match word {
        0 | u32::MAX => Trap::IllegalInstruction.into(),
        _ => Unsupported::Instruction(word).into(),
    }
}
