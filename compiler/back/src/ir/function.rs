//! Functions: blocks in layout order, and a frame of symbolic slots.

use cranelift_entity::{EntityRef, PrimaryMap, entity_impl};

use super::{Call, Class, Inst, Kind, Origin, Reg, RegSet, Signature, SymbolId, Terminator};

/// A block's position in its function, which is also its place in the layout.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BlockId(u32);
entity_impl!(BlockId, "block");

impl BlockId {
    /// Where a function starts. No edge leads here.
    pub const ENTRY: BlockId = BlockId(0);

    /// The block that this one falls into.
    pub fn next(self) -> BlockId {
        BlockId(self.0 + 1)
    }
}

/// Names a piece of a function's frame.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SlotId(u32);
entity_impl!(SlotId, "slot");

/// Straight-line instructions, and where control goes after them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Block {
    /// All but the last instruction.
    pub insts: Vec<Inst>,
    /// The last instruction.
    pub terminator: Terminator,
    /// The C that the terminator stands for.
    pub origin: Origin,
    /// The boundary in bytes that it starts on, if a few `nop`s get it there; zero for none.
    pub align: u16,
}

impl Block {
    /// A block that stands for no line in particular.
    pub fn new(insts: Vec<Inst>, terminator: Terminator) -> Block {
        Block::at(Origin::default(), insts, terminator)
    }

    /// A block whose terminator stands for `origin`.
    pub fn at(origin: Origin, insts: Vec<Inst>, terminator: Terminator) -> Block {
        Block { insts, terminator, origin, align: 0 }
    }

    /// Continues with the code of `next`, in place of this block's terminator.
    pub fn append(&mut self, mut next: Block) {
        self.insts.append(&mut next.insts);
        (self.terminator, self.origin) = (next.terminator, next.origin);
    }
}

/// What a slot is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SlotRole {
    /// A C object whose address may be anywhere, so that any pointer or call may reach it.
    Escaped,
    /// A C object that only accesses which name it as their [`Object`](super::Object) can reach.
    Local,
    /// A saved register: a pushed temporary. It is stored and loaded whole, by `sd` and `ld` or
    /// `fsd` and `fld`, with the slot as the base.
    Temporary,
}

/// A piece of the frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Slot {
    /// In bytes.
    pub size: u32,
    /// A power of two, at most the stack's own 16.
    pub align: u32,
    /// What it is for.
    pub role: SlotRole,
}

impl Slot {
    /// Room for one register.
    pub const TEMPORARY: Slot = Slot { size: 8, align: 8, role: SlotRole::Temporary };
}

/// Who lays out a function's frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Frame {
    /// Finalize does. `sp` is never an operand.
    Symbolic {
        /// The block that should set up the frame. Finalize takes the entry if this one will not do.
        prologue: BlockId,
    },
    /// The code does, as in a function lifted from assembly: it moves `sp` and saves registers
    /// itself, and has neither slots nor virtual registers.
    LaidOut,
}

/// The body of a function.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Function {
    /// Its name and linkage.
    pub symbol: SymbolId,
    /// What it takes and returns.
    pub signature: Signature,
    /// The registers that its callers expect to lose. Finalize saves any other that it writes.
    pub clobbers: RegSet,
    /// Who lays out the frame.
    pub frame: Frame,
    /// The pieces of a symbolic frame.
    pub slots: PrimaryMap<SlotId, Slot>,
    /// The blocks, entry first.
    pub blocks: PrimaryMap<BlockId, Block>,
    /// Virtual registers are numbered below this.
    pub virtuals: u32,
}

impl Function {
    /// A function with no blocks yet, which follows the ABI.
    pub fn new(symbol: SymbolId, signature: Signature) -> Function {
        Function {
            symbol,
            signature,
            clobbers: RegSet::CALLER_SAVED,
            frame: Frame::Symbolic { prologue: BlockId::ENTRY },
            slots: PrimaryMap::new(),
            blocks: PrimaryMap::new(),
            virtuals: 0,
        }
    }

    /// A virtual register that nothing uses yet.
    pub fn new_virtual(&mut self, class: Class) -> Reg {
        self.virtuals += 1;
        Reg::virtual_(self.virtuals - 1, class)
    }

    /// The length of a table with a row for each register.
    pub fn reg_limit(&self) -> usize {
        Reg::virtual_(self.virtuals, Class::Int).index()
    }

    /// The number of IR instructions, terminators included.
    pub fn size(&self) -> usize {
        self.blocks.values().map(|block| block.insts.len() + 1).sum()
    }

    /// Every instruction but the terminators, in layout order.
    pub fn insts(&self) -> impl Iterator<Item = &Inst> {
        self.blocks.values().flat_map(|block| &block.insts)
    }

    /// Every call, tail calls included.
    pub fn calls(&self) -> impl Iterator<Item = &Call> {
        self.blocks.values().flat_map(|block| {
            let inside = block.insts.iter().filter_map(|inst| {
                if let Kind::Call(call) = &inst.kind { Some(call) } else { None }
            });
            inside.chain(if let Terminator::TailCall(call) = &block.terminator {
                Some(call)
            } else {
                None
            })
        })
    }

    /// Visits every call, to change.
    pub fn visit_calls_mut(&mut self, mut visit: impl FnMut(&mut Call)) {
        for block in self.blocks.values_mut() {
            for inst in &mut block.insts {
                if let Kind::Call(call) = &mut inst.kind {
                    visit(call);
                }
            }
            if let Terminator::TailCall(call) = &mut block.terminator {
                visit(call);
            }
        }
    }

    /// Whether a pass may add registers and slots, as it may unless the frame is laid out.
    pub fn can_grow_frame(&self) -> bool {
        self.frame != Frame::LaidOut
    }

    /// The registers that a terminator reads without naming them.
    pub fn read_on_exit(&self, terminator: &Terminator) -> RegSet {
        let passed = match terminator {
            Terminator::Return => self.signature.results,
            Terminator::TailCall(call) => call.signature.arguments,
            _ => return RegSet::EMPTY,
        };
        match self.frame {
            Frame::Symbolic { .. } => passed.regs(),
            // No epilogue will restore what the caller expects back.
            Frame::LaidOut => {
                passed.regs() | RegSet::RESERVED | (RegSet::ALLOCATABLE - self.clobbers)
            }
        }
    }

    /// The physical registers that the code names, passes or returns.
    pub fn mentioned(&self) -> RegSet {
        let mut mentioned = RegSet::EMPTY;
        for block in self.blocks.values() {
            for inst in &block.insts {
                mentioned |= inst.kind.arguments() | inst.kind.operands().physical();
            }
            mentioned |= block.terminator.operands().physical();
            mentioned |= self.read_on_exit(&block.terminator);
        }
        mentioned
    }

    /// Visits every register operand, to change.
    pub fn visit_operands_mut(&mut self, mut visit: impl FnMut(&mut Reg)) {
        for block in self.blocks.values_mut() {
            block.insts.iter_mut().for_each(|inst| inst.kind.visit_operands_mut(&mut visit));
            block.terminator.visit_sources_mut(&mut visit);
        }
    }

    /// Lays out the blocks in `order`, and drops the others. No block kept may lead to one dropped.
    pub fn reorder_blocks(&mut self, order: &[BlockId]) {
        let mut new_ids = vec![None; self.blocks.len()];
        for (position, old) in order.iter().enumerate() {
            new_ids[old.index()] = Some(BlockId::new(position));
        }
        let mut old_blocks = std::mem::take(&mut self.blocks);
        for &old in order {
            let empty = Block::new(Vec::new(), Terminator::Trap);
            let mut block = std::mem::replace(&mut old_blocks[old], empty);
            block.terminator.visit_successors_mut(|target| {
                *target = new_ids[target.index()].expect("an edge leads to a dropped block");
            });
            self.blocks.push(block);
        }
        if let Frame::Symbolic { prologue } = &mut self.frame {
            *prologue = new_ids[prologue.index()].unwrap_or(BlockId::ENTRY);
        }
    }
}
