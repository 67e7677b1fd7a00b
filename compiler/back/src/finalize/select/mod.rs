//! Writes out each IR instruction as machine instructions, with the prologue and the epilogues.
//!
//! A virtual register is loaded from its home before each read, and stored there after each write.

mod prologue;

use cranelift_entity::EntityRef;
use phasefuzz_isa::{self as isa, Inst, Op};

use super::code::{Item, Label, MachineFunction, Mark};
use super::frame::Layout;
use super::reserve::Reserve;
use super::{FinalizeError, OFFSET_CARRY};
use crate::fault::Faults;
use crate::ir::{
    Address, Base, BlockId, Callee, Case, Class, Function, Kind, Origin, Reg, RegSet, Terminator,
};

const ZERO: isa::Reg = isa::Reg::ZERO;
const SP: isa::Reg = isa::Reg::SP;

/// A `jal` spans 2^18 instructions, and an IR instruction gives at most some twelve.
const MAX_SIZE_WITH_TABLES: usize = 1 << 14;

/// Also gives the carriers that the code writes.
pub(super) fn select(
    function: &Function,
    frame: &Layout,
    reserve: Reserve,
    faults: &Faults,
) -> Result<(MachineFunction, RegSet), FinalizeError> {
    let size = function.size();
    let code = MachineFunction {
        symbol: function.symbol,
        plain: Vec::with_capacity(2 * size + 8 * function.virtuals as usize + 16),
        marks: Vec::with_capacity(size / 4 + 3 * function.blocks.len()),
        labels: vec![0; function.blocks.len()].into(),
        length: 0,
    };
    let mut out = Selector {
        code,
        frame,
        reserve,
        carried: RegSet::EMPTY,
        faults,
        tables_reach: size <= MAX_SIZE_WITH_TABLES,
        origin: Origin::default(),
    };
    for (id, block) in &function.blocks {
        out.origin = block.insts.first().map_or(block.origin, |inst| inst.origin);
        if block.align > 4 {
            out.push(Item::Padding { align: block.align, length: 0 });
        }
        out.push(Item::Label(label(id)));
        if id == frame.prologue() {
            out.prologue()?;
        }
        for inst in &block.insts {
            out.origin = inst.origin;
            out.inst(&inst.kind)?;
        }
        out.origin = block.origin;
        out.terminator(id, &block.terminator)?;
    }
    Ok((out.code, out.carried))
}

type Selected = Result<(), FinalizeError>;

fn label(block: BlockId) -> Label {
    Label::new(block.index())
}

#[inline]
pub(super) fn physical(reg: Reg) -> isa::Reg {
    reg.physical().expect("virtual registers have their homes by now")
}

/// The base register, or `zero` if the base is symbolic.
#[inline]
fn base_of(address: Address) -> Reg {
    if let Base::Reg(reg) = address.base { reg } else { Reg::ZERO }
}

#[inline]
fn load_of(reg: isa::Reg) -> Op {
    if reg.class() == Class::Int { Op::Ld } else { Op::Fld }
}

#[inline]
fn store_of(reg: isa::Reg) -> Op {
    if reg.class() == Class::Int { Op::Sd } else { Op::Fsd }
}

#[inline]
fn copy_of(rd: isa::Reg, rs: isa::Reg) -> Inst {
    match rd.class() {
        Class::Int => Inst::immediate(Op::Addi, rd, rs, 0),
        Class::Float => Inst::binary(Op::FsgnjD, rd, rs, rs),
    }
}

/// Whether an instruction may take a scratch register, whatever registers it has itself.
pub(crate) fn may_need_scratch(kind: &Kind) -> bool {
    let (Kind::Load { address, .. } | Kind::Store { address, .. }) = kind else { return false };
    match address.base {
        Base::Symbol(_) => kind.def().is_none_or(|rd| rd.class() == Class::Float),
        _ => !Op::Addi.accepts_imm(address.offset.into()),
    }
}

struct Selector<'a> {
    code: MachineFunction,
    frame: &'a Layout,
    reserve: Reserve,
    /// The carriers that have been written.
    carried: RegSet,
    faults: &'a Faults,
    /// Whether every entry of a jump table can be a single `jal`.
    tables_reach: bool,
    origin: Origin,
}

impl Selector<'_> {
    #[inline]
    fn push(&mut self, item: Item) {
        let after = self.code.plain.len() as u32;
        self.code.marks.push(Mark { after, item, origin: self.origin });
    }

    #[inline(always)]
    fn plain(&mut self, inst: Inst) {
        self.code.plain.push((inst, self.origin));
    }

    #[inline]
    fn scratch(&self) -> Result<isa::Reg, FinalizeError> {
        self.reserve.scratch.map(physical).ok_or(FinalizeError::NoScratch)
    }

    fn constant(&mut self, rd: isa::Reg, value: i64) {
        isa::load_immediate(rd, value, &mut |inst| self.plain(inst));
    }

    /// The machine register for an operand: itself, or the carrier at `position`.
    #[inline(always)]
    fn holder(&mut self, reg: Reg, position: usize) -> isa::Reg {
        reg.physical().unwrap_or_else(|| {
            let carrier = self.reserve.carriers[reg.class() as usize][position];
            self.carried |= carrier;
            physical(carrier)
        })
    }

    /// Fetches `reg` into `holder`, if it has a home.
    #[inline(always)]
    fn reload(&mut self, holder: isa::Reg, reg: Reg) -> Selected {
        let Some(home) = self.frame.home(reg) else { return Ok(()) };
        self.based(Inst::unary(load_of(holder), holder, SP), home)
    }

    /// Takes `reg` from `holder` to its home, if it has one.
    #[inline(always)]
    fn save(&mut self, holder: isa::Reg, reg: Reg) -> Selected {
        let Some(home) = self.frame.home(reg) else { return Ok(()) };
        self.based(Inst::store(store_of(holder), holder, SP, 0), home)
    }

    #[inline(always)]
    fn read(&mut self, reg: Reg) -> Result<isa::Reg, FinalizeError> {
        let holder = self.holder(reg, 0);
        self.reload(holder, reg).map(|()| holder)
    }

    #[inline(always)]
    fn read_two(&mut self, first: Reg, second: Reg) -> Result<[isa::Reg; 2], FinalizeError> {
        let one = self.read(first)?;
        if second == first {
            return Ok([one; 2]);
        }
        let other = self.holder(second, first.is_virtual().into());
        self.reload(other, second).map(|()| [one, other])
    }

    /// Completes `inst` with its destination.
    #[inline(always)]
    fn compute(&mut self, rd: Reg, inst: Inst) -> Selected {
        let holder = self.holder(rd, 0);
        self.plain(Inst { rd: holder, ..inst });
        self.save(holder, rd)
    }

    #[inline]
    fn inst(&mut self, kind: &Kind) -> Selected {
        match *kind {
            Kind::Const { rd, value } => {
                let holder = self.holder(rd, 0);
                self.constant(holder, value);
                self.save(holder, rd)
            }
            Kind::Copy { rd, rs } => self.copy(rd, rs),
            Kind::Binary { op, rd, rs1, rs2, .. } => {
                let [rs1, rs2] = self.read_two(rs1, rs2)?;
                self.compute(rd, Inst::binary(op, ZERO, rs1, rs2))
            }
            Kind::Immediate { op, rd, rs, imm, .. } => {
                let rs = self.read(rs)?;
                self.compute(rd, Inst::immediate(op, ZERO, rs, imm))
            }
            Kind::Unary { op, rd, rs, rounding } => {
                let rs = self.read(rs)?;
                self.compute(rd, Inst { rounding, ..Inst::unary(op, ZERO, rs) })
            }
            Kind::Addr { rd, address } => self.load(Op::Addi, rd, address),
            Kind::Load { op, rd, address, .. } => self.load(op, rd, address),
            Kind::Store { op, rs, address, .. } => {
                let [value, base] = self.read_two(rs, base_of(address))?;
                self.access(Inst::store(op, value, base, 0), address)
            }
            Kind::Call(call) => {
                let jump = |target| Inst::unary(Op::Jalr, isa::Reg::RA, target);
                match call.callee {
                    Callee::Direct(symbol) => self.push(Item::Symbolic(jump(isa::Reg::RA), symbol)),
                    Callee::Indirect(target) => {
                        let target = self.read(target)?;
                        self.plain(jump(target));
                    }
                }
                Ok(())
            }
        }
    }

    /// A copy needs no carrier unless both its registers have homes.
    #[inline]
    fn copy(&mut self, rd: Reg, rs: Reg) -> Selected {
        let through = match (rd.physical(), rs.physical()) {
            (Some(rd), Some(rs)) => {
                self.plain(copy_of(rd, rs));
                return Ok(());
            }
            (Some(only), None) | (None, Some(only)) => only,
            (None, None) => self.holder(rd, 0),
        };
        self.reload(through, rs)?;
        self.save(through, rd)
    }

    /// A load, or the `addi` that takes an address.
    #[inline(always)]
    fn load(&mut self, op: Op, rd: Reg, address: Address) -> Selected {
        let base = self.read(base_of(address))?;
        let holder = self.holder(rd, 0);
        self.access(Inst::unary(op, holder, base), address)?;
        self.save(holder, rd)
    }

    /// Completes a load, a store or an `addi` with its offset, and with its base if that is symbolic.
    #[inline(always)]
    fn access(&mut self, inst: Inst, address: Address) -> Selected {
        let (rs1, start) = match address.base {
            Base::Reg(_) => (inst.rs1, 0),
            Base::Slot(slot) => (SP, self.frame.slots[slot]),
            Base::Incoming => (SP, self.frame.size),
            Base::Outgoing => (SP, 0),
            Base::Symbol(symbol) => {
                let rs1 = self.for_upper_part(inst)?;
                self.push(Item::Symbolic(Inst { rs1, imm: address.offset, ..inst }, symbol));
                return Ok(());
            }
        };
        self.based(Inst { rs1, ..inst }, start.wrapping_add(address.offset))
    }

    /// Completes an access that has its base register with an offset of any size.
    #[inline(always)]
    fn based(&mut self, inst: Inst, offset: i32) -> Selected {
        let (mut high, low) = isa::split_offset(offset);
        if low == offset {
            self.plain(Inst { imm: offset, ..inst });
            return Ok(());
        }
        let upper = self.for_upper_part(inst)?;
        if self.faults.has(OFFSET_CARRY) {
            high = offset >> 12 & 0xf_ffff;
        }
        let pieces = [
            Inst::upper(Op::Lui, upper, high),
            Inst::binary(Op::Add, upper, upper, inst.rs1),
            Inst { rs1: upper, imm: low, ..inst },
        ];
        self.code.plain.extend(pieces.map(|piece| (piece, self.origin)));
        Ok(())
    }

    /// An integer destination can hold the upper part of its own address.
    #[inline(always)]
    fn for_upper_part(&self, inst: Inst) -> Result<isa::Reg, FinalizeError> {
        let is_free = inst.rd != ZERO && inst.rd.class() == Class::Int && inst.rd != inst.rs1;
        if is_free { Ok(inst.rd) } else { self.scratch() }
    }

    fn terminator(&mut self, block: BlockId, terminator: &Terminator) -> Selected {
        let [first, second] = terminator.operands().sources;
        let [rs1, rs2] = self.read_two(first, second)?;
        match *terminator {
            Terminator::Jump(target) => self.continue_at(block, target),
            Terminator::Branch { op, taken, otherwise, .. } => {
                let negated = op.negated_branch().filter(|_| taken == block.next());
                let (op, taken, otherwise) =
                    negated.map_or((op, taken, otherwise), |op| (op, otherwise, taken));
                self.push(Item::Near(Inst::branch(op, rs1, rs2, 0), label(taken)));
                self.continue_at(block, otherwise);
            }
            Terminator::Switch { ref cases, default, .. } => {
                cases.iter().try_for_each(|&case| self.test_case(rs1, case))?;
                self.continue_at(block, default);
            }
            Terminator::Table { ref targets, .. } => self.table(rs1, targets)?,
            Terminator::Return => {
                self.epilogue(block)?;
                self.plain(Inst::unary(Op::Jalr, ZERO, isa::Reg::RA));
            }
            Terminator::TailCall(call) => {
                let jump = Inst::unary(Op::Jalr, ZERO, isa::Reg::T1);
                if let Callee::Direct(symbol) = call.callee {
                    self.epilogue(block)?;
                    self.push(Item::Symbolic(jump, symbol));
                } else {
                    // The epilogue may restore the target's register.
                    self.plain(copy_of(isa::Reg::T1, rs1));
                    self.epilogue(block)?;
                    self.plain(jump);
                }
            }
            Terminator::Trap => self.plain(Inst::new(Op::Ebreak)),
        }
        Ok(())
    }

    fn jump(&mut self, target: BlockId) {
        self.push(Item::Near(Inst::new(Op::Jal), label(target)));
    }

    fn continue_at(&mut self, block: BlockId, target: BlockId) {
        if target != block.next() {
            self.jump(target);
        }
    }

    fn test_case(&mut self, selector: isa::Reg, case: Case) -> Selected {
        let value = if case.value == 0 { ZERO } else { self.scratch()? };
        if case.value != 0 {
            self.constant(value, case.value);
        }
        self.push(Item::Near(Inst::branch(Op::Beq, selector, value, 0), label(case.target)));
        Ok(())
    }

    /// The table is a row of jumps, so a function needs no data of its own.
    fn table(&mut self, offset: isa::Reg, targets: &[BlockId]) -> Selected {
        if !self.tables_reach {
            let mut cases =
                (0..).step_by(4).zip(targets).map(|(value, &target)| Case { value, target });
            return cases.try_for_each(|case| self.test_case(offset, case));
        }
        let scratch = self.scratch()?;
        self.push(Item::FixedWidth(true));
        self.plain(Inst::upper(Op::Auipc, scratch, 0));
        self.plain(Inst::binary(Op::Add, scratch, scratch, offset));
        self.plain(Inst::immediate(Op::Jalr, ZERO, scratch, 12));
        targets.iter().for_each(|&target| self.jump(target));
        self.push(Item::FixedWidth(false));
        Ok(())
    }
}
