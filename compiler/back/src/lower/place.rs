//! Places: their addresses, and what may be assumed about accesses to them.

use cranelift_entity::EntityRef;
use phasefuzz_front::typed::{LocalId, Place, PlaceKind};
use phasefuzz_front::types::{RecordKind, Scalar, Type, TypeId};

use super::builder::{LEFT, Operand, RESULT};

use super::function::Lowerer;
use super::memory::{Location, is_sign_extended};

use crate::ir::{Access, Base, Field, Object, ScalarType, SlotRole};

/// What the way to a place says about it.
#[derive(Clone, Copy, Default)]
struct Path {
    object: Object,
    field: Option<Field>,
    /// A member of a union may be read as any other, so its type says nothing.
    through_union: bool,
}

pub(super) fn aliasing_type(scalar: Scalar) -> ScalarType {
    match scalar {
        Scalar::Int(int) => match int.size() {
            2 => ScalarType::Short,
            4 => ScalarType::Int,
            8 => ScalarType::Long,
            _ => ScalarType::Any,
        },
        Scalar::Float => ScalarType::Float,
        Scalar::Double => ScalarType::Double,
        Scalar::Pointer => ScalarType::Pointer,
    }
}

impl Lowerer<'_> {
    /// Computes the address of `place` in `a0`, for loads and stores alone.
    pub fn place(&mut self, place: &Place) -> Location {
        let path = self.follow(place);
        let mut access = Access { volatile: place.volatile, ..Access::to(path.object) };
        // The unit of a bit-field may overlap other members.
        if let Some(scalar) = self.types.scalar(place.ty)
            && !path.through_union
            && place.bit_field().is_none()
        {
            (access.field, access.scalar) = (path.field, aliasing_type(scalar));
        }
        Location { address: Base::Reg(RESULT.int).into(), access, align: place.align.into() }
    }

    /// Computes the address of `place` in `a0`, as a value that may go anywhere.
    pub fn address_of(&mut self, place: &Place) {
        match self.follow(place).object {
            Object::Slot(slot) => self.code.function.slots[slot].role = SlotRole::Escaped,
            Object::Symbol(symbol) => self.symbols.escape(symbol),
            Object::Unknown => {}
        }
    }

    /// Loads the scalar in `place`, which lies at `from`.
    pub fn read(&mut self, value: Operand, place: &Place, from: Location) {
        match (place.bit_field(), self.scalar(place.ty)) {
            (Some(bits), Scalar::Int(int)) => {
                self.code.load_bits(
                    value.int,
                    from,
                    bits,
                    is_sign_extended(int, bits.width.into()),
                );
            }
            (_, scalar) => self.load_scalar(value.of(scalar), from, scalar),
        }
    }

    fn follow(&mut self, place: &Place) -> Path {
        match &place.kind {
            PlaceKind::Local(local) => self.local_address(*local),
            PlaceKind::Temporary(local, initializer) => {
                self.initialize(*local, initializer);
                self.local_address(*local)
            }
            PlaceKind::Global(global) => {
                let symbol = self.symbols.global(*global);
                self.code.take_address(RESULT.int, Base::Symbol(symbol).into());
                Path { object: Object::Symbol(symbol), ..Path::default() }
            }
            PlaceKind::Deref(pointer) => {
                self.value(pointer);
                Path::default()
            }
            PlaceKind::Field { base, index, offset, .. } => {
                let path = self.follow(base);
                self.code.add_constant(RESULT.int, RESULT.int, *offset as i64);
                self.member_path(path, base.ty, *index)
            }
            PlaceKind::Element { array, index } => {
                let path = self.follow(array);
                self.code.push(RESULT.int);
                self.value(index);
                self.code.pop(LEFT.int);
                self.code.add_scaled(self.types.size(place.ty) as i64);
                path
            }
        }
    }

    fn local_address(&mut self, local: LocalId) -> Path {
        let location = self.address_in_result(self.locals[local]);
        Path { object: location.access.object, ..Path::default() }
    }

    fn member_path(&self, path: Path, record: TypeId, index: u32) -> Path {
        let Type::Record(id) = self.types[record] else {
            unreachable!("only records have members")
        };
        // A member whose numbers do not fit the IR is simply not known.
        let numbers = id.index().try_into().ok().zip(index.try_into().ok());
        Path {
            object: path.object,
            field: numbers.map(|(record, member)| Field { record, member }),
            through_union: path.through_union || self.types[id].kind == RecordKind::Union,
        }
    }
}
