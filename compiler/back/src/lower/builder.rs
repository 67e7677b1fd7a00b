//! Appends instructions and blocks to a function, and keeps the machine's stack of temporaries.
//! Nothing here knows C.

use cranelift_entity::EntitySet;
use phasefuzz_front::types::Scalar;
use phasefuzz_isa::{self as isa, Op, Rounding};

use crate::ir::{
    Address, Base, Block, BlockId, Class, Function, Inst, Kind, Origin, Reg, Slot, SlotId,
    Terminator,
};

/// The two registers that hold an operand, one for each class that its type may have.
#[derive(Clone, Copy)]
pub(super) struct Operand {
    pub int: Reg,
    pub float: Reg,
}

/// Where an expression leaves its value, and so where an operator finds its right operand.
pub(super) const RESULT: Operand = Operand { int: Reg::A0, float: Reg::FA0 };
/// Where an operator's left operand is popped to.
pub(super) const LEFT: Operand = Operand { int: Reg::A1, float: Reg::FA1 };
/// For a value on its way between two places while the argument registers are in use.
pub(super) const TRANSIT: Operand =
    Operand { int: physical(isa::Reg::T2), float: physical(isa::Reg::FT0) };

pub(super) const fn physical(reg: isa::Reg) -> Reg {
    Reg::from_index(reg.index())
}

pub(super) fn class_of(scalar: Scalar) -> Class {
    if scalar.is_floating() { Class::Float } else { Class::Int }
}

impl Operand {
    pub fn of_class(self, class: Class) -> Reg {
        match class {
            Class::Int => self.int,
            Class::Float => self.float,
        }
    }

    /// The register for a value of this type.
    pub fn of(self, scalar: Scalar) -> Reg {
        self.of_class(class_of(scalar))
    }
}

/// The pushed values of one class. Each depth has a slot of its own.
#[derive(Default)]
struct Stack {
    slots: Vec<SlotId>,
    depth: usize,
}

pub(super) struct Builder {
    pub function: Function,
    /// The source of the instructions that follow.
    pub origin: Origin,
    /// The block being filled. There is none between a terminator and the next label.
    open: Option<BlockId>,
    insts: Vec<Inst>,
    layout: Vec<BlockId>,
    targets: EntitySet<BlockId>,
    stacks: [Stack; 2],
}

impl Builder {
    pub fn new(function: Function, origin: Origin) -> Builder {
        let (insts, layout, targets, stacks) = Default::default();
        let mut builder = Builder { function, origin, open: None, insts, layout, targets, stacks };
        builder.start_block();
        builder
    }

    /// Lays out the blocks as they were bound, without those that no edge reaches.
    pub fn finish(mut self) -> Function {
        let mut reached = EntitySet::with_capacity(self.function.blocks.len());
        let mut pending = vec![BlockId::ENTRY];
        while let Some(block) = pending.pop() {
            if reached.insert(block) {
                pending.extend(self.function.blocks[block].terminator.successors());
            }
        }
        self.layout.retain(|&block| reached.contains(block));
        self.function.reorder_blocks(&self.layout);
        self.function.canonicalize();
        self.function
    }

    /// A block to jump to, which [`Builder::bind`] places later.
    pub fn new_label(&mut self) -> BlockId {
        self.function.blocks.push(Block::new(Vec::new(), Terminator::Trap))
    }

    /// Goes on in `label`, falling into it from the open block.
    pub fn bind(&mut self, label: BlockId) {
        self.jump(label);
        self.layout.push(label);
        self.open = Some(label);
    }

    /// Binds a label that only earlier code can name, if any did.
    pub fn bind_if_used(&mut self, label: BlockId) {
        if self.targets.contains(label) {
            self.bind(label);
        }
    }

    /// Goes on in a new block, and returns it.
    pub fn start_block(&mut self) -> BlockId {
        let label = self.new_label();
        self.bind(label);
        label
    }

    /// Ends the open block. What follows is dropped, up to the next label.
    pub fn terminate(&mut self, terminator: Terminator) {
        if let Some(open) = self.open.take() {
            self.targets.extend(terminator.successors());
            let insts = self.insts.clone();
            self.function.blocks[open] = Block::at(self.origin, insts, terminator);
        }
        self.insts.clear();
    }

    pub fn jump(&mut self, target: BlockId) {
        self.terminate(Terminator::Jump(target));
    }

    /// Branches to `taken`, or falls into what follows.
    pub fn branch(&mut self, op: Op, rs1: Reg, rs2: Reg, taken: BlockId) {
        let otherwise = self.new_label();
        self.terminate(Terminator::Branch { op, rs1, rs2, taken, otherwise });
        self.bind(otherwise);
    }

    pub fn push(&mut self, rs: Reg) {
        let stack = &mut self.stacks[rs.class() as usize];
        if stack.depth == stack.slots.len() {
            stack.slots.push(self.function.slots.push(Slot::TEMPORARY));
        }
        let slot = stack.slots[stack.depth];
        stack.depth += 1;
        let op = if rs.class() == Class::Int { Op::Sd } else { Op::Fsd };
        self.emit(Kind::store_slot(op, rs, slot));
    }

    pub fn pop(&mut self, rd: Reg) {
        let stack = &mut self.stacks[rd.class() as usize];
        stack.depth -= 1;
        let slot = stack.slots[stack.depth];
        let op = if rd.class() == Class::Int { Op::Ld } else { Op::Fld };
        self.emit(Kind::load_slot(op, rd, slot));
    }

    #[inline]
    pub fn emit(&mut self, kind: Kind) {
        self.insts.push(Inst { kind, origin: self.origin });
    }

    pub fn constant(&mut self, rd: Reg, value: i64) {
        self.emit(Kind::Const { rd, value });
    }

    pub fn binary(&mut self, op: Op, rd: Reg, rs1: Reg, rs2: Reg) {
        self.emit(Kind::binary(op, rd, rs1, rs2));
    }

    pub fn immediate(&mut self, op: Op, rd: Reg, rs: Reg, imm: i32) {
        self.emit(Kind::immediate(op, rd, rs, imm));
    }

    pub fn unary(&mut self, op: Op, rd: Reg, rs: Reg) {
        self.emit(Kind::Unary { op, rd, rs, rounding: Rounding::Dynamic });
    }

    /// Shifts by a constant, which may be zero.
    pub fn shift(&mut self, op: Op, rd: Reg, rs: Reg, bits: u32) {
        if bits != 0 || rd != rs {
            self.immediate(op, rd, rs, bits as i32);
        }
    }

    /// Extends the low `width` bits of `reg` over the whole register.
    pub fn extend(&mut self, reg: Reg, width: u32, signed: bool) {
        match (width, signed) {
            (32, true) => self.immediate(Op::Addiw, reg, reg, 0),
            (..=11, false) => self.immediate(Op::Andi, reg, reg, (1 << width) - 1),
            _ => {
                self.shift(Op::Slli, reg, reg, 64 - width);
                self.shift(if signed { Op::Srai } else { Op::Srli }, reg, reg, 64 - width);
            }
        }
    }

    /// Applies `op`, or its immediate form `op_imm` if the constant fits that. Uses `t0` if not.
    pub fn with_constant(&mut self, (op, op_imm): (Op, Op), rd: Reg, rs: Reg, value: i64) {
        if op_imm.accepts_imm(value) {
            self.immediate(op_imm, rd, rs, value as i32);
        } else {
            self.constant(Reg::T0, value);
            self.binary(op, rd, rs, Reg::T0);
        }
    }

    pub fn add_constant(&mut self, rd: Reg, rs: Reg, value: i64) {
        if value != 0 || rd != rs {
            self.with_constant((Op::Add, Op::Addi), rd, rs, value);
        }
    }

    /// Rounds `reg` up to a multiple of `align`, a power of two.
    pub fn align_up(&mut self, reg: Reg, align: u64) {
        self.add_constant(reg, reg, align as i64 - 1);
        self.with_constant((Op::And, Op::Andi), reg, reg, -(align as i64));
    }

    pub fn take_address(&mut self, rd: Reg, address: Address) {
        match address.base {
            Base::Reg(rs) => self.add_constant(rd, rs, address.offset.into()),
            _ => self.emit(Kind::Addr { rd, address }),
        }
    }

    /// Moves the bits of a `float` or `double` from one register file to the other.
    pub fn move_bits(&mut self, rd: Reg, rs: Reg, size: u64) {
        let op = match (rd.class(), size) {
            (Class::Int, 4) => Op::FmvXW,
            (Class::Int, _) => Op::FmvXD,
            (Class::Float, 4) => Op::FmvWX,
            (Class::Float, _) => Op::FmvDX,
        };
        self.unary(op, rd, rs);
    }
}
