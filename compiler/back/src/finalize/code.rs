//! Machine code whose labels and symbols have no addresses yet.

use cranelift_entity::{PrimaryMap, entity_impl};
use phasefuzz_isa as isa;

use crate::ir::{Origin, SymbolId};

/// A place to jump to. The first labels are the function's blocks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Label(u32);
entity_impl!(Label);

/// One line of assembly.
#[derive(Clone, Copy)]
pub(crate) enum Item {
    Label(Label),
    /// An instruction that is complete.
    Plain(isa::Inst),
    /// A branch or `jal` whose distance is that of a label.
    Near(isa::Inst, Label),
    /// `auipc` into the instruction's `rs1`, then a `jalr` to a label.
    Far(isa::Inst, Label),
    /// `auipc` into the instruction's `rs1`, then the instruction, to reach a symbol plus its `imm`.
    Symbolic(isa::Inst, SymbolId),
    /// The `nop`s, if any, that bring the next instruction to a boundary of `align` bytes.
    Padding {
        align: u16,
        length: u16,
    },
    /// Starts or ends a jump table, whose instructions an assembler must not compress.
    FixedWidth(bool),
}

impl Item {
    /// The number of machine instructions.
    #[inline]
    pub(crate) fn length(&self) -> u32 {
        match self {
            Item::Label(_) | Item::FixedWidth(_) => 0,
            Item::Padding { length, .. } => (*length).into(),
            Item::Plain(_) | Item::Near(..) => 1,
            Item::Far(..) | Item::Symbolic(..) => 2,
        }
    }
}

/// The number of instructions that `li` takes.
pub(crate) fn constant_length(value: i64) -> u32 {
    let mut length = 0;
    isa::load_immediate(isa::Reg::T0, value, &mut |_| length += 1);
    length
}

/// An item that is not [`Item::Plain`], and how many plain ones come before it.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    pub(super) after: u32,
    pub(super) item: Item,
    pub(super) origin: Origin,
}

/// A finalized function, ready to be encoded or printed.
pub struct MachineFunction {
    pub(crate) symbol: SymbolId,
    /// Nine items in ten are plain. They lie apart, so that placing the labels passes them by.
    pub(super) plain: Vec<(isa::Inst, Origin)>,
    pub(super) marks: Vec<Mark>,
    /// Each label's distance from the start, in instructions.
    pub(crate) labels: PrimaryMap<Label, u32>,
    pub(super) length: u32,
}

/// Some plain instructions, and the item after them unless they end the function.
type Stretch<'a> = (&'a [(isa::Inst, Origin)], Option<(Item, Origin)>);

impl MachineFunction {
    pub(crate) fn stretches(&self) -> impl Iterator<Item = Stretch<'_>> {
        let mut start = 0;
        self.marks.iter().map(Some).chain([None]).map(move |mark| {
            let end = mark.map_or(self.plain.len(), |mark| mark.after as usize);
            let plain = &self.plain[std::mem::replace(&mut start, end)..end];
            (plain, mark.map(|mark| (mark.item, mark.origin)))
        })
    }

    pub(crate) fn items(&self) -> impl Iterator<Item = (Item, Origin)> {
        self.stretches().flat_map(|(plain, last)| {
            plain.iter().map(|&(inst, origin)| (Item::Plain(inst), origin)).chain(last)
        })
    }

    /// The boundary in bytes that it must start on for its padding to work.
    pub(crate) fn alignment(&self) -> u16 {
        self.marks
            .iter()
            .map(|mark| if let Item::Padding { align, .. } = mark.item { align } else { 4 })
            .fold(4, u16::max)
    }

    /// The static count: machine instructions, with pseudo-instructions expanded.
    pub fn instruction_count(&self) -> u32 {
        self.length
    }
}
