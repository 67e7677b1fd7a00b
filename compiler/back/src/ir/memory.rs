//! Memory operands: where an access goes, and what the source says about it.

use super::{Reg, SlotId, SymbolId};

/// What an address is relative to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
// `Kind::operands` relies on this, and on `Reg` being first.
#[repr(u32)]
pub enum Base {
    /// The value of a register.
    Reg(Reg),
    /// A frame slot.
    Slot(SlotId),
    /// A function or a global.
    Symbol(SymbolId),
    /// This function's first stack argument.
    Incoming,
    /// The first stack argument of a call that this function makes.
    Outgoing,
}

/// A base and an offset of any size; finalize makes the offset fit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(C)]
pub struct Address {
    /// What the offset is added to.
    pub base: Base,
    /// In bytes.
    pub offset: i32,
}

impl Address {
    /// This address moved by `bytes`, if the offset stays within a gigabyte. The margin lets
    /// finalize add the place of a slot or a symbol without overflow.
    pub fn moved(self, bytes: i64) -> Option<Address> {
        let offset = bytes.checked_add(self.offset.into())?;
        (offset.unsigned_abs() < 1 << 30).then_some(Address { offset: offset as i32, ..self })
    }
}

impl From<Base> for Address {
    fn from(base: Base) -> Address {
        Address { base, offset: 0 }
    }
}

/// The object that an access is known to stay inside.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Object {
    /// Any object whose address has escaped.
    #[default]
    Unknown,
    /// A frame slot.
    Slot(SlotId),
    /// A global.
    Symbol(SymbolId),
}

/// The C type of an access, as far as the aliasing rules (C11 6.5p7) tell types apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "C's names, signed and unsigned alike")]
pub enum ScalarType {
    /// May overlap anything: a character, a member of a union, a bit-field, or a piece of a copy.
    #[default]
    Any,
    Short,
    Int,
    /// `long` and `long long`.
    Long,
    Pointer,
    Float,
    Double,
}

/// The innermost struct member that an access is in. Two members of one struct never overlap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    /// Numbers the struct type within the program.
    pub record: u16,
    /// The member's position in it.
    pub member: u8,
}

/// What the source says about a load or store. The default says nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Access {
    /// The object accessed. It is always named if the object's address does not escape.
    pub object: Object,
    /// The struct member, if it is known and not part of a union.
    pub field: Option<Field>,
    /// The type of the lvalue.
    pub scalar: ScalarType,
    /// A volatile access is never removed, repeated, or moved past another.
    pub volatile: bool,
}

impl Access {
    /// An access of which only the object is known.
    pub fn to(object: Object) -> Access {
        Access { object, ..Access::default() }
    }
}
