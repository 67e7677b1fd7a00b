//! C's types, with their LP64D sizes.
//!
//! Types are interned, so a [`TypeId`] is cheap to copy and compare. A `TypeId` never has qualifiers
//! of its own: they stand beside it, in a [`Qualified`]. An array's qualifiers are its elements'.

mod compatible;
mod describe;
mod record;
mod scalar;

use std::ops::Index;

use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;

pub use crate::syntax::{Qualifiers, RecordKind};
pub use record::{BitField, Field, Layout, Record, RecordId};
pub(crate) use record::{LayoutBuilder, Member};
pub use scalar::{IntType, Scalar};

/// A type in a [`Types`] table.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TypeId(u32);
entity_impl!(TypeId, "type");

impl TypeId {
    /// `int`.
    pub const INT: Self = Self::int(IntType::Int);
    /// `long`, which is also `ptrdiff_t`.
    pub const LONG: Self = Self::int(IntType::Long);
    /// `unsigned long`, which is also `size_t`.
    pub const ULONG: Self = Self::int(IntType::ULong);
    /// `void`.
    pub const VOID: Self = Self(IntType::ALL.len() as u32);
    /// `float`.
    pub const FLOAT: Self = Self(Self::VOID.0 + 1);
    /// `double`.
    pub const DOUBLE: Self = Self(Self::VOID.0 + 2);
    /// `long double`.
    pub const LONG_DOUBLE: Self = Self(Self::VOID.0 + 3);
    /// `void *`, which is also `va_list`.
    pub const VOID_POINTER: Self = Self(Self::VOID.0 + 4);

    /// The id that every table gives an integer type.
    pub const fn int(ty: IntType) -> Self {
        Self(ty as u32)
    }
}

impl std::ops::BitOr for Qualifiers {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self {
            is_const: self.is_const | other.is_const,
            is_volatile: self.is_volatile | other.is_volatile,
            is_restrict: self.is_restrict | other.is_restrict,
        }
    }
}

/// A type with its qualifiers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Qualified {
    /// The unqualified type.
    pub ty: TypeId,
    /// Its qualifiers.
    pub qualifiers: Qualifiers,
}

impl From<TypeId> for Qualified {
    fn from(ty: TypeId) -> Self {
        Self { ty, qualifiers: Qualifiers::default() }
    }
}

/// What a [`TypeId`] stands for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// `void`.
    Void,
    /// An integer type. An enumeration is its underlying type, under an id of its own.
    Int(IntType),
    /// `float`.
    Float,
    /// `double`.
    Double,
    /// `long double`. It can be declared and measured, but no expression has this type.
    LongDouble,
    /// A pointer to an object or function.
    Pointer(Qualified),
    /// An array.
    Array {
        /// The type of each element.
        element: TypeId,
        /// How many there are, unless the type is incomplete.
        len: Option<u64>,
    },
    /// A struct or union.
    Record(RecordId),
    /// A function.
    Function(Signature),
}

/// The type of a function.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    /// What it returns.
    pub result: TypeId,
    /// Its named parameters. Arrays and functions have become pointers.
    pub params: Box<[TypeId]>,
    /// Whether `...` follows them.
    pub variadic: bool,
    /// False for `f()`, which says nothing about the parameters.
    pub prototyped: bool,
}

/// Every type of a program.
#[derive(Clone, Debug)]
pub struct Types {
    types: PrimaryMap<TypeId, Entry>,
    interned: FxHashMap<Type, TypeId>,
    records: PrimaryMap<RecordId, Record>,
    /// Types share their parts, so merging two without a memo could take exponential time.
    composites: FxHashMap<(TypeId, TypeId), TypeId>,
}

#[derive(Clone, Debug)]
struct Entry {
    ty: Type,
    /// How many types stand inside one another here, which bounds every recursion over a type.
    depth: u32,
    /// The file that declares a record or enumeration. Two from one file are never compatible.
    unit: Option<usize>,
}

impl Default for Types {
    fn default() -> Self {
        let mut types = Self {
            types: PrimaryMap::with_capacity(128),
            interned: FxHashMap::with_capacity_and_hasher(112, Default::default()),
            records: PrimaryMap::new(),
            composites: FxHashMap::default(),
        };
        let void_pointer = Type::Pointer(TypeId::VOID.into());
        let others = [Type::Void, Type::Float, Type::Double, Type::LongDouble, void_pointer];
        for ty in IntType::ALL.into_iter().map(Type::Int).chain(others) {
            types.intern(ty);
        }
        types
    }
}

impl Index<TypeId> for Types {
    type Output = Type;

    #[inline]
    fn index(&self, id: TypeId) -> &Type {
        &self.types[id].ty
    }
}

impl Index<RecordId> for Types {
    type Output = Record;

    #[inline]
    fn index(&self, id: RecordId) -> &Record {
        &self.records[id]
    }
}

impl Types {
    /// The machine's view of `ty`, if it is an integer, `float`, `double` or pointer.
    #[inline]
    pub fn scalar(&self, ty: TypeId) -> Option<Scalar> {
        match self[ty] {
            Type::Int(int) => Some(Scalar::Int(int)),
            Type::Float => Some(Scalar::Float),
            Type::Double => Some(Scalar::Double),
            Type::Pointer(_) => Some(Scalar::Pointer),
            _ => None,
        }
    }

    /// Which integer type `ty` is, if any.
    #[inline]
    pub fn int(&self, ty: TypeId) -> Option<IntType> {
        match self[ty] {
            Type::Int(int) => Some(int),
            _ => None,
        }
    }

    /// What `ty` points to, if it is a pointer.
    #[inline]
    pub fn pointee(&self, ty: TypeId) -> Option<Qualified> {
        match self[ty] {
            Type::Pointer(pointee) => Some(pointee),
            _ => None,
        }
    }

    /// The struct or union that `ty` is, if any.
    #[inline]
    pub fn record(&self, ty: TypeId) -> Option<&Record> {
        match self[ty] {
            Type::Record(id) => Some(&self[id]),
            _ => None,
        }
    }

    /// The signature of `ty`, if it is a function.
    #[inline]
    pub fn signature(&self, ty: TypeId) -> Option<&Signature> {
        match &self[ty] {
            Type::Function(signature) => Some(signature),
            _ => None,
        }
    }

    /// The size of `ty` in bytes; zero for functions and incomplete types.
    pub fn size(&self, ty: TypeId) -> u64 {
        match self[ty] {
            Type::Void | Type::Function(_) => 0,
            Type::Int(int) => int.size(),
            Type::Float => 4,
            Type::Double | Type::Pointer(_) => 8,
            Type::LongDouble => 16,
            Type::Array { element, len } => self.size(element) * len.unwrap_or(0),
            Type::Record(id) => self[id].layout.as_ref().map_or(0, |layout| layout.size),
        }
    }

    /// The alignment of `ty` in bytes; one for functions and incomplete types.
    pub fn align(&self, ty: TypeId) -> u64 {
        match self[ty] {
            Type::Array { element, .. } => self.align(element),
            Type::Record(id) => self[id].layout.as_ref().map_or(1, |layout| layout.align),
            _ => self.size(ty).max(1),
        }
    }

    /// Whether `ty` is an object type of known size.
    pub fn is_complete(&self, ty: TypeId) -> bool {
        match self[ty] {
            Type::Void | Type::Function(_) | Type::Array { len: None, .. } => false,
            Type::Record(id) => self[id].layout.is_some(),
            _ => true,
        }
    }

    pub(crate) fn intern(&mut self, ty: Type) -> TypeId {
        if let Some(&id) = self.interned.get(&ty) {
            return id;
        }
        let id = self.add(ty.clone(), None);
        self.interned.insert(ty, id);
        id
    }

    pub(crate) fn pointer_to(&mut self, pointee: impl Into<Qualified>) -> TypeId {
        self.intern(Type::Pointer(pointee.into()))
    }

    fn add(&mut self, ty: Type, unit: Option<usize>) -> TypeId {
        let inner = match &ty {
            Type::Pointer(pointee) => self.depth(pointee.ty),
            Type::Array { element, .. } => self.depth(*element),
            Type::Function(Signature { result, params, .. }) => {
                params.iter().fold(self.depth(*result), |depth, &ty| depth.max(self.depth(ty)))
            }
            _ => 0,
        };
        self.types.push(Entry { ty, depth: inner + 1, unit })
    }

    pub(crate) fn add_record(&mut self, record: Record, unit: usize) -> TypeId {
        let id = self.records.push(record);
        self.add(Type::Record(id), Some(unit))
    }

    pub(crate) fn add_enum(&mut self, unit: usize) -> TypeId {
        self.add(Type::Int(IntType::UInt), Some(unit))
    }

    pub(crate) fn complete_record(&mut self, ty: TypeId, layout: Layout) {
        let Type::Record(id) = self[ty] else { unreachable!("only records have a layout") };
        let inner = layout.fields.iter().map(|field| self.depth(field.ty)).max();
        self.types[ty].depth = inner.unwrap_or(0) + 1;
        self.records[id].layout = Some(layout);
    }

    pub(crate) fn complete_enum(&mut self, ty: TypeId, underlying: IntType) {
        self.types[ty].ty = Type::Int(underlying);
    }

    pub(crate) fn depth(&self, ty: TypeId) -> u32 {
        self.types[ty].depth
    }
}
