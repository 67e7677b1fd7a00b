//! Structs and unions, laid out as the RISC-V psABI and GCC lay them out.

use cranelift_entity::entity_impl;
use smol_str::SmolStr;

use super::{Qualified, Qualifiers, RecordKind, Type, TypeId, Types};

/// A struct or union in a [`Types`] table.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RecordId(u32);
entity_impl!(RecordId, "record");

/// A struct or union.
#[derive(Clone, Debug)]
pub struct Record {
    /// Which of the two.
    pub kind: RecordKind,
    /// The name after `struct` or `union`.
    pub tag: Option<SmolStr>,
    /// The contents, unless the type is incomplete.
    pub layout: Option<Layout>,
}

impl Record {
    /// The fields in order; none if the type is incomplete.
    pub fn fields(&self) -> &[Field] {
        self.layout.as_ref().map_or(&[], |layout| &layout.fields)
    }
}

/// The contents of a complete [`Record`].
#[derive(Clone, Debug)]
pub struct Layout {
    /// The fields in order, with unnamed bit-fields but without those of width zero.
    pub fields: Vec<Field>,
    /// The size in bytes.
    pub size: u64,
    /// The alignment in bytes.
    pub align: u64,
    /// Whether some field, at any depth, is `const`.
    pub has_const: bool,
}

/// A member of a [`Record`].
#[derive(Clone, Debug)]
pub struct Field {
    /// None for an anonymous struct or union, and for a bit-field that only pads.
    pub name: Option<SmolStr>,
    /// The declared type.
    pub ty: TypeId,
    /// The declared qualifiers.
    pub qualifiers: Qualifiers,
    /// Where the field, or a bit-field's unit, starts in the record.
    pub offset: u64,
    /// The alignment that the record gives `offset`.
    pub align: u64,
    /// Set for a bit-field.
    pub bits: Option<BitField>,
}

/// Where a bit-field lies in its unit, a little-endian integer that may overlap other fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BitField {
    /// The unit's size in bytes. This is the declared type's size, and the unit is aligned to it,
    /// except in a packed record, where the unit is just the one to nine bytes that hold the bits.
    pub unit: u8,
    /// The position of the lowest bit.
    pub shift: u8,
    /// The number of bits.
    pub width: u8,
}

/// A field as declared, before it has an offset.
pub(crate) struct Member {
    pub name: Option<SmolStr>,
    pub ty: Qualified,
    /// The type's alignment, which a typedef may have changed.
    pub type_align: u64,
    pub width: Option<u8>,
    /// What `_Alignas` or `aligned` asks for.
    pub requested_align: Option<u64>,
    /// Whether the field or its record has the `packed` attribute.
    pub packed: bool,
}

/// Places members one after another.
pub(crate) struct LayoutBuilder {
    kind: RecordKind,
    /// The limit that `#pragma pack` puts on the alignment of members.
    pack: Option<u64>,
    end_bit: u64,
    layout: Layout,
}

impl LayoutBuilder {
    pub fn new(kind: RecordKind, pack: Option<u64>) -> Self {
        let layout = Layout { fields: Vec::new(), size: 0, align: 1, has_const: false };
        Self { kind, pack, end_bit: 0, layout }
    }

    /// The bytes taken so far.
    pub fn size(&self) -> u64 {
        self.end_bit.div_ceil(8)
    }

    pub fn field_count(&self) -> usize {
        self.layout.fields.len()
    }

    pub fn add(&mut self, types: &Types, member: Member) {
        self.layout.has_const |= member.ty.qualifiers.is_const || has_const(types, member.ty.ty);
        let size = types.size(member.ty.ty);
        match member.width {
            // Packing does not weaken a zero-width field.
            Some(0) => {
                let align = member.type_align.max(member.requested_align.unwrap_or(1));
                self.end_bit = self.end_bit.max(self.next_bit().next_multiple_of(align * 8));
            }
            Some(width) => self.add_bit_field(member, size, width),
            None => {
                let align = self.member_align(&member, member.packed);
                let offset = self.next_bit().div_ceil(8).next_multiple_of(align);
                self.layout.align = self.layout.align.max(align);
                self.end_bit = self.end_bit.max((offset + size) * 8);
                self.push(member, offset, align, None);
            }
        }
    }

    pub fn finish(mut self, requested_align: Option<u64>) -> Layout {
        self.layout.align = self.layout.align.max(requested_align.unwrap_or(1));
        self.layout.size = self.size().next_multiple_of(self.layout.align);
        self.layout
    }

    fn add_bit_field(&mut self, member: Member, size: u64, width: u8) {
        let mut first = self.next_bit();
        if let Some(align) = member.requested_align {
            first = first.next_multiple_of(self.capped(align) * 8);
        }
        let bits = u64::from(width);
        let tight = member.packed || self.pack.is_some();
        let boundary = member.type_align * 8;
        if !tight && (first % boundary + bits).div_ceil(boundary) > size * 8 / boundary {
            first = first.next_multiple_of(boundary);
        }
        if member.name.is_some() {
            // For a bit-field, GCC lets `#pragma pack` overrule the attribute.
            let align = self.member_align(&member, member.packed && self.pack.is_none());
            self.layout.align = self.layout.align.max(align);
        }
        self.end_bit = self.end_bit.max(first + bits);

        let align = if tight || member.type_align < size { 1 } else { size };
        let offset = first / 8 / align * align;
        let shift = first - offset * 8;
        let unit = (shift + bits).div_ceil(8).max(align);
        let bits = BitField { unit: unit as u8, shift: shift as u8, width };
        self.push(member, offset, align, Some(bits));
    }

    fn push(&mut self, member: Member, offset: u64, align: u64, bits: Option<BitField>) {
        let Qualified { ty, qualifiers } = member.ty;
        self.layout.fields.push(Field { name: member.name, ty, qualifiers, offset, align, bits });
    }

    fn next_bit(&self) -> u64 {
        match self.kind {
            RecordKind::Struct => self.end_bit,
            RecordKind::Union => 0,
        }
    }

    fn member_align(&self, member: &Member, packed: bool) -> u64 {
        let natural = if packed { 1 } else { member.type_align };
        self.capped(natural.max(member.requested_align.unwrap_or(1)))
    }

    fn capped(&self, align: u64) -> u64 {
        self.pack.map_or(align, |pack| align.min(pack))
    }
}

fn has_const(types: &Types, ty: TypeId) -> bool {
    match types[ty] {
        Type::Array { element, .. } => has_const(types, element),
        Type::Record(id) => types[id].layout.as_ref().is_some_and(|inner| inner.has_const),
        _ => false,
    }
}
