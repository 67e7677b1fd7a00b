//! The verifier: the rules that make IR valid, checked after every pass.
//!
//! - There is an entry block, no edge leads to it, and every edge leads to a block.
//! - Each instruction's operation suits its shape, register classes and immediate.
//! - Slots, symbols and virtual registers exist. No instruction writes `zero`.
//! - With a symbolic frame, no operand is `ra`, `sp`, `gp` or `tp`. With a frame that is laid out,
//!   there are no slots, stack arguments or virtual registers.
//! - A temporary is stored and loaded whole. Outgoing arguments have no address.
//! - A call clobbers its results. A tail call passes nothing on the stack, and clobbers no more
//!   than the function may.
//! - The cases of a switch differ.

use std::fmt;

use cranelift_entity::EntityRef;
use phasefuzz_isa::{self as isa, Format, Op};

use crate::ir::{
    Address, Base, BlockId, Call, Callee, Class, Data, Frame, Function, Kind, Module, Object,
    Program, Reg, RegSet, Relocation, SlotRole, SymbolId, Terminator,
};

/// A rule that a function breaks, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct Invalid {
    /// The name of the function, or of the global.
    pub function: String,
    /// The block, and the position in it, unless the fault is in the function as a whole.
    pub place: Option<(BlockId, usize)>,
    /// What is wrong.
    pub problem: &'static str,
}

impl fmt::Display for Invalid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "invalid IR in `{}`", self.function)?;
        if let Some((block, index)) = self.place {
            write!(f, ", {block}, instruction {index}")?;
        }
        write!(f, ": {}", self.problem)
    }
}

/// Checks every function of a program.
pub fn verify_program(program: &Program) -> Result<(), Invalid> {
    program.functions.iter().try_for_each(|function| verify(function, &program.module))
}

/// Checks that each global holds its initial value. Only IR from a file can fail this.
pub fn verify_data(module: &Module) -> Result<(), Invalid> {
    module.globals().try_for_each(|(id, data)| {
        let function = module.symbols[id].name.to_string();
        layout(data).map_err(|problem| Invalid { function, place: None, problem })
    })
}

fn layout(data: &Data) -> Check {
    let after = |start, it: &Relocation| it.offset.checked_add(8).filter(|_| it.offset >= start);
    let end = data.relocations.iter().try_fold(0, after);
    match end.map(|end| end.max(data.bytes.len() as u64)) {
        None => Err("its addresses overlap or are out of order"),
        Some(end) if end > data.size => Err("its contents go past its size"),
        _ if !data.align.is_power_of_two() => Err("its alignment is no power of two"),
        _ => Ok(()),
    }
}

/// Checks one function.
pub fn verify(function: &Function, module: &Module) -> Result<(), Invalid> {
    let verifier = Verifier { function, module };
    let invalid = |place, problem| Invalid {
        function: module.symbols[function.symbol].name.to_string(),
        place,
        problem,
    };
    verifier.whole().map_err(|problem| invalid(None, problem))?;
    for (id, block) in &function.blocks {
        for (index, inst) in block.insts.iter().enumerate() {
            verifier.inst(&inst.kind).map_err(|problem| invalid(Some((id, index)), problem))?;
        }
        let end = Some((id, block.insts.len()));
        verifier.terminator(&block.terminator).map_err(|problem| invalid(end, problem))?;
    }
    Ok(())
}

type Check = Result<(), &'static str>;

#[inline]
fn require(holds: bool, problem: &'static str) -> Check {
    if holds { Ok(()) } else { Err(problem) }
}

struct Verifier<'a> {
    function: &'a Function,
    module: &'a Module,
}

impl Verifier<'_> {
    fn is_laid_out(&self) -> bool {
        self.function.frame == Frame::LaidOut
    }

    fn whole(&self) -> Check {
        let function = self.function;
        require(!function.blocks.is_empty(), "there is no entry block")?;
        let results = function.signature.results.regs();
        require((results - function.clobbers).is_empty(), "a result register is not clobbered")?;
        let aligned =
            function.slots.values().all(|slot| slot.align.is_power_of_two() && slot.align <= 16);
        require(aligned, "a slot's alignment is not a power of two up to 16")?;
        match function.frame {
            Frame::Symbolic { prologue } => {
                require(function.blocks.is_valid(prologue), "the prologue's block does not exist")
            }
            Frame::LaidOut => require(
                function.slots.is_empty() && function.virtuals == 0,
                "a frame that is laid out has slots or virtual registers",
            ),
        }
    }

    #[inline]
    fn source(&self, reg: Reg, class: Option<Class>) -> Check {
        require(Some(reg.class()) == class, "a register is of the wrong class")?;
        require(reg.index() < self.function.reg_limit(), "a virtual register does not exist")?;
        let reserved = (RegSet::RESERVED - Reg::ZERO).contains(reg);
        require(!reserved || self.is_laid_out(), "a reserved register is an operand")
    }

    #[inline]
    fn destination(&self, reg: Reg, class: Option<Class>) -> Check {
        require(reg != Reg::ZERO, "`zero` is written")?;
        self.source(reg, class)
    }

    fn symbol(&self, symbol: SymbolId) -> Check {
        require(self.module.symbols.is_valid(symbol), "a symbol does not exist")
    }

    #[inline]
    fn object(&self, object: Object) -> Check {
        match object {
            Object::Unknown => Ok(()),
            Object::Slot(slot) => {
                require(self.function.slots.is_valid(slot), "a slot does not exist")
            }
            Object::Symbol(symbol) => self.symbol(symbol),
        }
    }

    /// `width` is `None` where the address is only taken.
    #[inline]
    fn address(&self, address: Address, width: Option<u8>) -> Check {
        match address.base {
            Base::Reg(reg) => {
                require(width.is_some(), "the address of a register is taken")?;
                self.source(reg, Some(Class::Int))
            }
            Base::Slot(slot) => {
                self.object(Object::Slot(slot))?;
                let is_whole = width == Some(8) && address.offset == 0;
                require(
                    is_whole || self.function.slots[slot].role != SlotRole::Temporary,
                    "a temporary is not accessed whole",
                )
            }
            Base::Symbol(symbol) => self.symbol(symbol),
            Base::Incoming | Base::Outgoing => {
                let taken = width.is_none() && address.base == Base::Outgoing;
                require(!taken, "the address of an outgoing argument is taken")?;
                require(!self.is_laid_out(), "a frame that is laid out has symbolic arguments")
            }
        }
    }

    #[inline]
    fn inst(&self, kind: &Kind) -> Check {
        use Format::{
            Binary, BinaryRounded, Immediate, Shift, ShiftWord, Unary, UnaryRounded, Widen,
        };
        let shape = |fits| require(fits, "the operation does not suit the instruction's shape");
        let width = |op: Op| op.access().map(|access| access.bytes);
        match *kind {
            Kind::Const { rd, .. } => self.destination(rd, Some(Class::Int)),
            Kind::Copy { rd, rs } => {
                self.source(rs, Some(rd.class()))?;
                self.destination(rd, Some(rs.class()))
            }
            Kind::Addr { rd, address } => {
                self.address(address, None)?;
                self.destination(rd, Some(Class::Int))
            }
            Kind::Binary { op, rd, rs1, rs2, .. } => {
                shape(matches!(op.format(), Binary | BinaryRounded))?;
                self.source(rs1, op.source_classes()[0])?;
                self.source(rs2, op.source_classes()[1])?;
                self.destination(rd, op.rd_class())
            }
            Kind::Immediate { op, rd, rs, imm, .. } => {
                shape(matches!(op.format(), Immediate | Shift | ShiftWord))?;
                require(op.accepts_imm(imm.into()), "an immediate is out of range")?;
                self.source(rs, Some(Class::Int))?;
                self.destination(rd, Some(Class::Int))
            }
            Kind::Unary { op, rd, rs, .. } => {
                shape(matches!(op.format(), Unary | UnaryRounded | Widen))?;
                self.source(rs, op.source_classes()[0])?;
                self.destination(rd, op.rd_class())
            }
            Kind::Load { op, rd, address, access } => {
                shape(op.kind() == isa::Kind::Load)?;
                self.address(address, width(op))?;
                self.object(access.object)?;
                self.destination(rd, op.rd_class())
            }
            Kind::Store { op, rs, address, access } => {
                shape(op.kind() == isa::Kind::Store)?;
                self.address(address, width(op))?;
                self.object(access.object)?;
                self.source(rs, op.source_classes()[1])
            }
            Kind::Call(call) => self.call(&call),
        }
    }

    fn call(&self, call: &Call) -> Check {
        let results = call.signature.results.regs();
        require((results - call.clobbers).is_empty(), "a call does not clobber its results")?;
        match call.callee {
            Callee::Direct(symbol) => self.symbol(symbol),
            Callee::Indirect(target) => self.source(target, Some(Class::Int)),
        }
    }

    fn terminator(&self, terminator: &Terminator) -> Check {
        let targets = 1..self.function.blocks.len();
        let in_range =
            terminator.successors().iter().all(|target| targets.contains(&target.index()));
        require(in_range, "an edge leads to the entry, or to no block")?;
        let mut sources = Ok(());
        terminator.visit_sources(|reg| sources = sources.and(self.source(reg, Some(Class::Int))));
        sources?;
        match terminator {
            Terminator::Branch { op, .. } => {
                require(op.kind() == isa::Kind::Branch, "a branch's operation is no branch")
            }
            Terminator::Switch { cases, .. } => {
                let mut values: Vec<i64> = cases.iter().map(|case| case.value).collect();
                values.sort_unstable();
                require(values.windows(2).all(|pair| pair[0] != pair[1]), "a case is repeated")
            }
            Terminator::Table { targets, .. } => {
                require(!targets.is_empty(), "a jump table is empty")
            }
            Terminator::TailCall(call) => {
                require(call.signature.stack_bytes == 0, "a tail call has stack arguments")?;
                let allowed = (call.lost_as_tail_call() - self.function.clobbers).is_empty();
                require(
                    allowed || self.is_laid_out(),
                    "a tail call clobbers more than its function may",
                )?;
                self.call(call)
            }
            Terminator::Jump(_) | Terminator::Return | Terminator::Trap => Ok(()),
        }
    }
}
