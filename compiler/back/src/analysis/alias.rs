//! Which memory accesses may touch the same bytes.

use crate::ir::{
    Access, Address, Base, Call, Function, Kind, Module, Object, ScalarType, SlotRole,
};

/// The bytes that a load or store touches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Location {
    pub(crate) address: Address,
    pub(crate) width: u32,
    pub(crate) access: Access,
}

impl Location {
    #[inline]
    pub(crate) fn of(kind: &Kind) -> Option<Location> {
        let (Kind::Load { op, address, access, .. } | Kind::Store { op, address, access, .. }) =
            *kind
        else {
            return None;
        };
        Some(Location { address, width: op.access()?.bytes.into(), access })
    }

    /// The object that the access stays inside.
    #[inline]
    pub(crate) fn object(&self) -> Object {
        match self.address.base {
            Base::Slot(slot) => Object::Slot(slot),
            Base::Symbol(symbol) => Object::Symbol(symbol),
            _ => self.access.object,
        }
    }

    /// Whether the two share a byte, given that their bases are the same address.
    pub(crate) fn offsets_overlap(&self, other: &Location) -> bool {
        let distance = i64::from(other.address.offset) - i64::from(self.address.offset);
        -i64::from(other.width) < distance && distance < self.width.into()
    }
}

/// Answers questions about the memory that one function touches.
#[derive(Clone, Copy)]
pub(crate) struct Aliases<'a> {
    pub(crate) function: &'a Function,
    pub(crate) module: &'a Module,
}

impl Aliases<'_> {
    /// The size of an object that this program defines.
    pub(crate) fn size_of(self, object: Object) -> Option<u64> {
        match object {
            Object::Unknown => None,
            Object::Slot(slot) => Some(self.function.slots[slot].size.into()),
            Object::Symbol(symbol) => self.module.symbols[symbol].data().map(|data| data.size),
        }
    }

    /// An access as wide as its object is at that object's start, however the address was computed.
    #[inline]
    pub(crate) fn locate(self, kind: &Kind) -> Option<Location> {
        let mut location = Location::of(kind)?;
        let whole = match location.access.object {
            Object::Unknown => return Some(location),
            Object::Slot(slot) => Base::Slot(slot),
            Object::Symbol(symbol) => Base::Symbol(symbol),
        };
        if self.size_of(location.access.object) == Some(location.width.into()) {
            location.address = whole.into();
        }
        Some(location)
    }

    /// Whether an access that names no object may reach this one.
    pub(crate) fn escapes(self, object: Object) -> bool {
        match object {
            Object::Unknown => true,
            Object::Slot(slot) => self.function.slots[slot].role == SlotRole::Escaped,
            Object::Symbol(symbol) => {
                self.module.symbols[symbol].data().is_none_or(|data| data.escapes)
            }
        }
    }

    pub(crate) fn is_read_only(self, object: Object) -> bool {
        matches!(object, Object::Symbol(symbol) if self.module.symbols[symbol].data().is_some_and(|data| data.read_only))
    }

    /// Whether two accesses may share a byte. `same_register` says that their base registers, if
    /// they have them, are known to hold the same address.
    pub(crate) fn may_overlap(self, a: &Location, b: &Location, same_register: bool) -> bool {
        match (a.address.base, b.address.base) {
            (Base::Reg(_), Base::Reg(_)) if same_register => return a.offsets_overlap(b),
            (Base::Reg(_), Base::Reg(_)) => {}
            (one, other) if one == other => return a.offsets_overlap(b),
            (Base::Outgoing, _) | (_, Base::Outgoing) => return false,
            _ => {}
        }
        match (a.object(), b.object()) {
            (Object::Unknown, known) | (known, Object::Unknown) => self.escapes(known),
            (one, other) => one == other,
        }
    }

    /// Whether `store` may change what a later load from `loaded` gives. Unlike
    /// [`Aliases::may_overlap`] this uses types: a load must have the type of the last store (C11 6.5p7).
    pub(crate) fn store_may_change(
        self,
        store: &Location,
        loaded: &Location,
        same_register: bool,
    ) -> bool {
        let (a, b) = (store.access, loaded.access);
        let typed = a.scalar != ScalarType::Any && b.scalar != ScalarType::Any;
        let other_member =
            a.field.zip(b.field).is_some_and(|(a, b)| a.record == b.record && a.member != b.member);
        // People pun types through one visible address, and expect that to work.
        let same_base = store.address.base == loaded.address.base
            && (same_register || !matches!(store.address.base, Base::Reg(_)));
        self.may_overlap(store, loaded, same_register)
            && !self.is_read_only(loaded.object())
            && (same_base || !(other_member || typed && a.scalar != b.scalar))
    }

    /// Whether a call may change what is at `location`.
    pub(crate) fn call_may_change(self, _call: &Call, location: &Location) -> bool {
        match location.object() {
            Object::Slot(_) => self.escapes(location.object()),
            object => !self.is_read_only(object),
        }
    }
}
