//! Writes out each IR instruction as machine instructions, with the prologue and the epilogues.

use cranelift_entity::EntityRef;
use phasefuzz_isa::{self as isa, Inst, Op};

use super::code::{Item, Label, MachineFunction};
use super::frame::Layout;
use super::{FinalizeError, OFFSET_CARRY};
use crate::fault::Faults;
use crate::ir::{
    Address, Base, BlockId, Callee, Case, Class, Function, Kind, Origin, Reg, Terminator,
};

const ZERO: isa::Reg = isa::Reg::ZERO;
const SP: isa::Reg = isa::Reg::SP;

/// A `jal` spans 2^18 instructions, and an IR instruction gives at most some sixteen.
const MAX_SIZE_WITH_TABLES: usize = 1 << 14;

pub(super) fn select(
    function: &Function,
    frame: &Layout,
    scratch: Option<Reg>,
    faults: &Faults,
) -> Result<MachineFunction, FinalizeError> {
    let size = function.size();
    let code = MachineFunction {
        symbol: function.symbol,
        items: Vec::with_capacity(size + size / 4 + 16),
        labels: vec![0; function.blocks.len()].into(),
        length: 0,
    };
    let tables_reach = size <= MAX_SIZE_WITH_TABLES;
    let mut out =
        Selector { code, frame, scratch, faults, tables_reach, origin: Origin::default() };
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
    Ok(out.code)
}

type Selected = Result<(), FinalizeError>;

fn label(block: BlockId) -> Label {
    Label::new(block.index())
}

#[inline]
pub(super) fn physical(reg: Reg) -> isa::Reg {
    reg.physical().expect("virtual registers have their homes by now")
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
    scratch: Option<Reg>,
    faults: &'a Faults,
    /// Whether every entry of a jump table can be a single `jal`.
    tables_reach: bool,
    origin: Origin,
}

impl Selector<'_> {
    #[inline]
    fn push(&mut self, item: Item) {
        self.code.items.push((item, self.origin));
    }

    #[inline]
    fn plain(&mut self, inst: Inst) {
        self.push(Item::Plain(inst));
    }

    fn scratch(&self) -> Result<isa::Reg, FinalizeError> {
        self.scratch.map(physical).ok_or(FinalizeError::NoScratch)
    }

    fn constant(&mut self, rd: isa::Reg, value: i64) {
        isa::load_immediate(rd, value, &mut |inst| self.plain(inst));
    }

    #[inline]
    fn inst(&mut self, kind: &Kind) -> Selected {
        match *kind {
            Kind::Const { rd, value } => self.constant(physical(rd), value),
            Kind::Copy { rd, rs } => self.plain(match rd.class() {
                Class::Int => Inst::immediate(Op::Addi, physical(rd), physical(rs), 0),
                Class::Float => Inst::binary(Op::FsgnjD, physical(rd), physical(rs), physical(rs)),
            }),
            Kind::Binary { op, rd, rs1, rs2, .. } => {
                self.plain(Inst::binary(op, physical(rd), physical(rs1), physical(rs2)))
            }
            Kind::Immediate { op, rd, rs, imm, .. } => {
                self.plain(Inst::immediate(op, physical(rd), physical(rs), imm))
            }
            Kind::Unary { op, rd, rs, rounding } => {
                self.plain(Inst { rounding, ..Inst::unary(op, physical(rd), physical(rs)) })
            }
            Kind::Addr { rd, address } => {
                self.access(Inst::unary(Op::Addi, physical(rd), ZERO), address)?
            }
            Kind::Load { op, rd, address, .. } => {
                self.access(Inst::unary(op, physical(rd), ZERO), address)?
            }
            Kind::Store { op, rs, address, .. } => {
                self.access(Inst::store(op, physical(rs), ZERO, 0), address)?
            }
            Kind::Call(call) => self.push(match call.callee {
                Callee::Direct(symbol) => {
                    Item::Symbolic(Inst::unary(Op::Jalr, isa::Reg::RA, isa::Reg::RA), symbol)
                }
                Callee::Indirect(target) => {
                    Item::Plain(Inst::unary(Op::Jalr, isa::Reg::RA, physical(target)))
                }
            }),
        }
        Ok(())
    }

    /// Completes a load, a store or an `addi` with its base and offset.
    #[inline]
    fn access(&mut self, inst: Inst, address: Address) -> Selected {
        // An integer destination can hold the upper part of its own address.
        let own = Some(inst.rd).filter(|&rd| rd != ZERO && rd.class() == Class::Int);
        let (base, offset) = match address.base {
            Base::Reg(reg) => (physical(reg), address.offset),
            Base::Slot(slot) => (SP, self.frame.slots[slot].wrapping_add(address.offset)),
            Base::Incoming => (SP, self.frame.size.wrapping_add(address.offset)),
            Base::Outgoing => (SP, address.offset),
            Base::Symbol(symbol) => {
                let rs1 = own.map_or_else(|| self.scratch(), Ok)?;
                self.push(Item::Symbolic(Inst { rs1, imm: address.offset, ..inst }, symbol));
                return Ok(());
            }
        };
        if Op::Addi.accepts_imm(offset.into()) {
            self.plain(Inst { rs1: base, imm: offset, ..inst });
            return Ok(());
        }
        let upper = own.filter(|&rd| rd != base).map_or_else(|| self.scratch(), Ok)?;
        let (mut high, low) = isa::split_offset(offset);
        if self.faults.has(OFFSET_CARRY) {
            high = offset >> 12 & 0xf_ffff;
        }
        self.plain(Inst::upper(Op::Lui, upper, high));
        self.plain(Inst::binary(Op::Add, upper, upper, base));
        self.plain(Inst { rs1: upper, imm: low, ..inst });
        Ok(())
    }

    fn terminator(&mut self, block: BlockId, terminator: &Terminator) -> Selected {
        match *terminator {
            Terminator::Jump(target) => self.continue_at(block, target),
            Terminator::Branch { op, rs1, rs2, taken, otherwise } => {
                let negated = op.negated_branch().filter(|_| taken == block.next());
                let (op, taken, otherwise) =
                    negated.map_or((op, taken, otherwise), |op| (op, otherwise, taken));
                self.push(Item::Near(
                    Inst::branch(op, physical(rs1), physical(rs2), 0),
                    label(taken),
                ));
                self.continue_at(block, otherwise);
            }
            Terminator::Switch { selector, ref cases, default } => {
                cases.iter().try_for_each(|&case| self.test_case(selector, case))?;
                self.continue_at(block, default);
            }
            Terminator::Table { offset, ref targets } => self.table(offset, targets)?,
            Terminator::Return => {
                self.epilogue(block)?;
                self.plain(Inst::unary(Op::Jalr, ZERO, isa::Reg::RA));
            }
            Terminator::TailCall(call) => {
                let jump = Inst::unary(Op::Jalr, ZERO, isa::Reg::T1);
                let item = match call.callee {
                    Callee::Direct(symbol) => Item::Symbolic(jump, symbol),
                    Callee::Indirect(target) => {
                        // The epilogue may restore the target's register.
                        self.inst(&Kind::Copy { rd: Reg::T1, rs: target })?;
                        Item::Plain(jump)
                    }
                };
                self.epilogue(block)?;
                self.push(item);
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

    fn test_case(&mut self, selector: Reg, case: Case) -> Selected {
        let value = if case.value == 0 { ZERO } else { self.scratch()? };
        if case.value != 0 {
            self.constant(value, case.value);
        }
        self.push(Item::Near(
            Inst::branch(Op::Beq, physical(selector), value, 0),
            label(case.target),
        ));
        Ok(())
    }

    /// The table is a row of jumps, so a function needs no data of its own.
    fn table(&mut self, offset: Reg, targets: &[BlockId]) -> Selected {
        if !self.tables_reach {
            let mut cases =
                (0..).step_by(4).zip(targets).map(|(value, &target)| Case { value, target });
            return cases.try_for_each(|case| self.test_case(offset, case));
        }
        let scratch = self.scratch()?;
        self.push(Item::FixedWidth(true));
        self.plain(Inst::upper(Op::Auipc, scratch, 0));
        self.plain(Inst::binary(Op::Add, scratch, scratch, physical(offset)));
        self.plain(Inst::immediate(Op::Jalr, ZERO, scratch, 12));
        targets.iter().for_each(|&target| self.jump(target));
        self.push(Item::FixedWidth(false));
        Ok(())
    }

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

    fn prologue(&mut self) -> Selected {
        self.move_sp(-self.first_step())?;
        for (reg, offset) in self.saves() {
            let op = if reg.class() == Class::Int { Op::Sd } else { Op::Fsd };
            self.plain(Inst::store(op, reg, SP, offset));
        }
        self.move_sp(self.first_step() - self.frame.size)
    }

    fn epilogue(&mut self, block: BlockId) -> Selected {
        if !self.frame.is_set_up_in(block) {
            return Ok(());
        }
        self.move_sp(self.frame.size - self.first_step())?;
        for (reg, offset) in self.saves() {
            let op = if reg.class() == Class::Int { Op::Ld } else { Op::Fld };
            self.plain(Inst::immediate(op, reg, SP, offset));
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
