//! Types. A pointer's type says how many elements it is sure to reach, which bounds its indices.

use cranelift_entity::{PrimaryMap, entity_impl};
use phasefuzz_front::syntax::{Name, RecordKind};
use phasefuzz_front::types::{IntType, Scalar};

use super::FunctionId;

/// An element or pointee type. Equal types have equal ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TypeId(u32);
entity_impl!(TypeId);

/// A struct or union.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct RecordId(u32);
entity_impl!(RecordId);

/// The type of a variable or expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Type {
    Void,
    /// Never [`Scalar::Pointer`].
    Number(Scalar),
    Record(RecordId),
    Array(TypeId, u32),
    /// Points to at least this many elements. With zero, it is null or points to one.
    Pointer(TypeId, u32),
    /// Points to this function or to its twin, which has the same signature.
    Routine(FunctionId),
}

impl Type {
    pub const INT: Self = Self::Number(Scalar::Int(IntType::Int));

    /// The integer type, if this is one.
    pub fn integer(self) -> Option<IntType> {
        match self {
            Self::Number(Scalar::Int(ty)) => Some(ty),
            _ => None,
        }
    }

    pub fn is_floating(self) -> bool {
        matches!(self, Self::Number(scalar) if scalar.is_floating())
    }

    pub fn is_aggregate(self) -> bool {
        matches!(self, Self::Record(_) | Self::Array(..))
    }

    /// The type after the integer promotions.
    pub fn promoted(self) -> Self {
        self.integer().map_or(self, |ty| ty.promoted().into())
    }

    /// The type in which two numbers meet. With anything else, this type.
    pub fn common(self, other: Self) -> Self {
        let (Self::Number(left), Self::Number(right)) = (self, other) else { return self };
        Self::Number(match (left, right) {
            (Scalar::Int(left), Scalar::Int(right)) => Scalar::Int(left.common(right)),
            (Scalar::Double, _) | (_, Scalar::Double) => Scalar::Double,
            _ => Scalar::Float,
        })
    }
}

impl From<IntType> for Type {
    fn from(ty: IntType) -> Self {
        Self::Number(Scalar::Int(ty))
    }
}

/// A struct or union.
///
/// Its layout here has no padding and a whole integer for each bit-field. No program can tell,
/// as only the bytes of integers, of their arrays and of unions of those are ever looked at.
pub(crate) struct Record {
    pub name: Name,
    pub kind: RecordKind,
    pub is_packed: bool,
    pub fields: Vec<Field>,
    pub size: u32,
}

/// A member of a record.
#[derive(Clone, Copy)]
pub(crate) struct Field {
    pub ty: Type,
    pub offset: u32,
    /// The width of a bit-field: less than 32, so that it is read as an `int`.
    pub width: Option<u8>,
}

/// The types of a chapter.
#[derive(Default)]
pub(crate) struct Types {
    interned: PrimaryMap<TypeId, Type>,
    pub records: PrimaryMap<RecordId, Record>,
}

impl Types {
    pub fn intern(&mut self, ty: Type) -> TypeId {
        let known = self.interned.iter().find(|&(_, &known)| known == ty).map(|(id, _)| id);
        known.unwrap_or_else(|| self.interned.push(ty))
    }

    pub fn get(&self, id: TypeId) -> Type {
        self.interned[id]
    }

    pub fn array(&mut self, element: Type, length: u32) -> Type {
        Type::Array(self.intern(element), length)
    }

    pub fn pointer(&mut self, to: Type, span: u32) -> Type {
        Type::Pointer(self.intern(to), span)
    }

    /// The element type of an array or pointer, and how many elements there are.
    pub fn elements(&self, ty: Type) -> Option<(Type, u32)> {
        match ty {
            Type::Array(element, count) | Type::Pointer(element, count) => {
                Some((self.get(element), count))
            }
            _ => None,
        }
    }

    /// Lays out a new record, given the type and bit-field width of each member.
    pub fn add_record(
        &mut self,
        name: Name,
        kind: RecordKind,
        members: &[(Type, Option<u8>)],
    ) -> RecordId {
        let mut size = 0;
        let mut lay_out = |&(ty, width)| {
            let offset = if kind == RecordKind::Struct { size } else { 0 };
            size = size.max(offset + self.size(ty));
            Field { ty, offset, width }
        };
        let fields = members.iter().map(&mut lay_out).collect();
        self.records.push(Record { name, kind, is_packed: false, fields, size })
    }

    pub fn size(&self, ty: Type) -> u32 {
        match ty {
            Type::Void => 0,
            Type::Number(scalar) => scalar.size() as u32,
            Type::Record(record) => self.records[record].size,
            Type::Array(element, length) => self.size(self.get(element)) * length,
            Type::Pointer(..) | Type::Routine(_) => 8,
        }
    }
}
