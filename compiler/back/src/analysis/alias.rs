//! Which memory accesses may touch the same bytes.

use crate::ir::{
    Access, Address, Base, Call, Function, Kind, Module, Object, Reach, ScalarType, SlotRole,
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
        match (self.access.object, self.address.base) {
            (Object::Unknown, Base::Slot(slot)) => Object::Slot(slot),
            (Object::Unknown, Base::Symbol(symbol)) => Object::Symbol(symbol),
            (named, _) => named,
        }
    }

    fn has_base_of(&self, other: &Location, same_register: bool) -> bool {
        match (self.address.base, other.address.base) {
            (Base::Reg(_), Base::Reg(_)) => same_register,
            (one, other) => one == other,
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

    pub(crate) fn is_temporary(self, object: Object) -> bool {
        matches!(object, Object::Slot(slot) if self.function.slots[slot].role == SlotRole::Temporary)
    }

    pub(crate) fn is_read_only(self, object: Object) -> bool {
        matches!(object, Object::Symbol(symbol) if self.module.symbols[symbol].data().is_some_and(|data| data.read_only))
    }

    /// Whether a load from `location` cannot trap, wherever it is moved.
    pub(crate) fn is_safe_to_load(self, location: &Location) -> bool {
        let based_on = Location { access: Access::default(), ..*location }.object();
        let end =
            u64::try_from(location.address.offset).map(|start| start + u64::from(location.width));
        self.size_of(based_on).is_some_and(|size| end.is_ok_and(|end| end <= size))
    }

    /// Whether two accesses may share a byte. `same_register` says that their base registers, if
    /// they have them, are known to hold the same address.
    pub(crate) fn may_overlap(self, a: &Location, b: &Location, same_register: bool) -> bool {
        if a.has_base_of(b, same_register) {
            return a.offsets_overlap(b);
        }
        let fields = a.access.field.zip(b.access.field);
        let other_member =
            fields.is_some_and(|(a, b)| a.record == b.record && a.member != b.member);
        match (a.object(), b.object()) {
            _ if other_member
                || a.address.base == Base::Outgoing
                || b.address.base == Base::Outgoing =>
            {
                false
            }
            (Object::Unknown, known) | (known, Object::Unknown) => self.escapes(known),
            // An anchor, or a symbol defined elsewhere, may be another name for any global's bytes.
            (one @ Object::Symbol(_), other @ Object::Symbol(_))
                if [one, other].iter().any(|&it| self.size_of(it).unwrap_or(0) == 0) =>
            {
                true
            }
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
        let (a, b) = (store.access.scalar, loaded.access.scalar);
        let types_differ = a != b && a != ScalarType::Any && b != ScalarType::Any;
        // People pun types through one visible address, and expect that to work.
        (!types_differ || store.has_base_of(loaded, same_register))
            && !self.is_read_only(loaded.object())
            && self.may_overlap(store, loaded, same_register)
    }

    /// Whether `reach` may take in some of `object`.
    pub(crate) fn reaches(self, reach: &Reach, object: Object) -> bool {
        reach.escaped && self.escapes(object)
            || match object {
                Object::Slot(_) => false,
                Object::Symbol(global) => reach.all_globals || reach.globals.contains(&global),
                Object::Unknown => {
                    reach.all_globals
                        || reach.globals.iter().any(|&it| self.escapes(Object::Symbol(it)))
                }
            }
    }

    /// Whether two parts of memory may share a byte.
    pub(crate) fn reaches_overlap(self, a: &Reach, b: &Reach) -> bool {
        a.escaped && self.reaches(b, Object::Unknown)
            || a.all_globals && *b != Reach::NOTHING
            || a.globals.iter().any(|&global| self.reaches(b, Object::Symbol(global)))
    }

    /// Whether a call may change what is at `location`.
    pub(crate) fn call_may_change(self, call: &Call, location: &Location) -> bool {
        location.address.base == Base::Outgoing
            || !self.is_read_only(location.object())
                && self.reaches(&self.module.effects_of(call).writes, location.object())
    }

    /// Whether a call may read what is at `location`.
    pub(crate) fn call_may_read(self, call: &Call, location: &Location) -> bool {
        location.address.base == Base::Outgoing
            || self.reaches(&self.module.effects_of(call).reads, location.object())
    }
}
