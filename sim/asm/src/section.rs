//! A section while it is being assembled.
//!
//! Most statements have a size at once, and go into `bytes`. A conditional branch does not, as it
//! may need a longer form, and so neither does padding in code. These *gaps* are kept
//! apart and sized by the linker, so a [`Place`] counts bytes and gaps separately.

use crate::Line;
use crate::error::{Result, invalid};
use crate::layout::DataKind;
use crate::parse::{Expr, Modifier, SectionKind};
use crate::symbol::SymbolId;
use cranelift_entity::entity_impl;
use phasefuzz_isa::{Inst, Op};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct SectionId(u32);
entity_impl!(SectionId);

/// A point in a section.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub section: SectionId,
    /// How many gaps come before it.
    pub gaps: usize,
    /// How many bytes come before it, outside gaps.
    pub offset: u64,
}

pub(crate) struct Section {
    pub kind: SectionKind,
    pub align: u64,
    /// Empty if the section holds only zeros or is not loaded.
    pub bytes: Vec<u8>,
    /// The size without the gaps.
    pub length: u64,
    pub gaps: Vec<Gap>,
}

pub(crate) struct Gap {
    /// How many bytes come before it, outside gaps.
    pub offset: u64,
    pub content: GapContent,
    /// The total size of this gap and of those before it.
    pub total: u64,
}

pub(crate) enum GapContent {
    Padding(Padding),
    /// The branch of the fixup with this index. A far one is the opposite branch over a `jal`.
    Branch {
        fixup: usize,
        far: bool,
    },
}

#[derive(Clone, Copy)]
pub(crate) struct Padding {
    pub align: u64,
    /// If more than this is needed, there is none.
    pub most: u64,
    /// `None` stands for `nop`s.
    pub fill: Option<u8>,
}

/// Bytes that wait for an address.
pub(crate) struct Fixup {
    pub place: Place,
    pub patch: Patch,
    pub value: Expr<SymbolId>,
    pub line: Line,
}

#[derive(Clone, Copy)]
pub(crate) enum Patch {
    /// An integer of this many bytes.
    Integer(u8),
    Instruction(Inst, Modifier),
    /// An `auipc` and this instruction.
    PcRelative(Inst),
    /// A conditional branch, in the gap that follows the place.
    Branch(Inst),
}

impl Padding {
    pub fn size_at(self, offset: u64) -> u64 {
        Some(offset.next_multiple_of(self.align) - offset)
            .filter(|&size| size <= self.most)
            .unwrap_or(0)
    }

    pub fn bytes(self, size: u64) -> impl Iterator<Item = u8> {
        let nop = Inst::new(Op::Addi).encode().to_le_bytes();
        let odd = size % 4;
        (0..size).map(move |index| {
            self.fill.unwrap_or(index.checked_sub(odd).map_or(0, |index| nop[index as usize % 4]))
        })
    }
}

impl Section {
    pub fn new(kind: SectionKind) -> Self {
        let align = if kind == SectionKind::Code { 4 } else { 1 };
        Self { kind, align, bytes: Vec::new(), length: 0, gaps: Vec::new() }
    }

    pub fn keeps_bytes(&self) -> bool {
        !matches!(self.kind, SectionKind::Unloaded | SectionKind::Data(DataKind::Zeroed))
    }

    /// Appends `item`, `count` times.
    pub fn append(&mut self, item: &[u8], count: u64) -> Result<()> {
        self.length += item.len() as u64 * count;
        match item {
            &[byte] if self.keeps_bytes() => self.bytes.resize(self.length as usize, byte),
            [_, ..] if self.keeps_bytes() => {
                (0..count).for_each(|_| self.bytes.extend_from_slice(item))
            }
            _ if self.kind != SectionKind::Unloaded && item.iter().any(|&byte| byte != 0) => {
                return Err(only_zeros());
            }
            _ => {}
        }
        Ok(())
    }

    pub fn push_gap(&mut self, content: GapContent) {
        self.gaps.push(Gap { offset: self.length, content, total: 0 });
    }

    /// Gives each gap its size, for the branches that are far so far.
    pub fn size_gaps(&mut self) {
        let mut total = 0;
        for gap in &mut self.gaps {
            total += match gap.content {
                GapContent::Padding(padding) => padding.size_at(gap.offset + total),
                GapContent::Branch { far, .. } => 4 << u8::from(far),
            };
            gap.total = total;
        }
    }

    /// How far `place` is from the start, once the gaps have their sizes.
    pub fn offset_of(&self, place: Place) -> u64 {
        place.offset.wrapping_add(self.gaps[..place.gaps].last().map_or(0, |gap| gap.total))
    }

    pub fn size(&self) -> u64 {
        self.length + self.gaps.last().map_or(0, |gap| gap.total)
    }

    /// Writes the bytes and the padding to `memory`, which is zero.
    pub fn copy_to(&self, memory: &mut [u8]) {
        let (mut copied, mut total) = (0, 0);
        for gap in &self.gaps {
            let (offset, start) = (gap.offset as usize, (gap.offset + total) as usize);
            memory[copied + total as usize..start].copy_from_slice(&self.bytes[copied..offset]);
            if let GapContent::Padding(padding) = gap.content {
                memory[start..]
                    .iter_mut()
                    .zip(padding.bytes(gap.total - total))
                    .for_each(|(to, byte)| *to = byte);
            }
            (copied, total) = (offset, gap.total);
        }
        memory[copied + total as usize..][..self.bytes.len() - copied]
            .copy_from_slice(&self.bytes[copied..]);
    }
}

pub(crate) fn only_zeros() -> crate::Problem {
    invalid!("this section can hold only zeros")
}

/// The low `size` bytes of `value`, which must fit them as a signed or an unsigned number.
pub(crate) fn integer_bytes(value: i64, size: u8, bytes: &mut [u8; 8]) -> Result<&[u8]> {
    let bits = 8 * u32::from(size);
    if bits < 64 && !(-1 << (bits - 1)..1 << bits).contains(&value) {
        return Err(invalid!("{value} does not fit in {bits} bits"));
    }
    *bytes = value.to_le_bytes();
    Ok(&bytes[..size.into()])
}
