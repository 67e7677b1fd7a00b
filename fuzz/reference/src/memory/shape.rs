//! What a type says about an object's bytes: which are padding, and what may access them.

use std::rc::Rc;

use phasefuzz_front::types::{Field, IntType, RecordKind, Type, TypeId, Types};
use rustc_hash::FxHashMap;

/// A mask for each byte of a record. A record with no padding has none.
type Padding = Option<Rc<[u8]>>;

/// Which members of a union have a value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Members {
    All,
    /// Those that an initialiser may set without a store: the first, and any aggregate.
    Implicit,
}

/// Answers about types, each worked out once.
pub(super) struct Shapes<'p> {
    pub types: &'p Types,
    padding: FxHashMap<(TypeId, Members), Padding>,
    admitted: FxHashMap<(TypeId, u64, TypeId), bool>,
}

impl<'p> Shapes<'p> {
    pub fn new(types: &'p Types) -> Self {
        Self { types, padding: FxHashMap::default(), admitted: FxHashMap::default() }
    }

    /// The bits of a record that belong to no member.
    pub fn padding(&mut self, ty: TypeId) -> Padding {
        self.padding_of(ty, Members::All)
    }

    /// The bits of a record, or of each element of an array, that `{0}` does not set.
    pub fn left_out_by_initialiser(&mut self, ty: TypeId) -> Padding {
        self.padding_of(self.innermost(ty), Members::Implicit)
    }

    /// Whether an object declared as `declared` may be accessed as a `wanted` at `offset`.
    ///
    /// Programs carve objects out of character arrays. C forbids it, and so does a `strict` run.
    #[inline(always)]
    pub fn admits(&mut self, declared: TypeId, offset: u64, wanted: TypeId, strict: bool) -> bool {
        let wanted = self.innermost(wanted);
        (offset == 0 && declared == wanted)
            || self.is_character(wanted)
            || self.contains(declared, offset, wanted, strict)
    }

    fn contains(&mut self, outer: TypeId, offset: u64, wanted: TypeId, strict: bool) -> bool {
        let types = self.types;
        let element = self.innermost(outer);
        if self.is_character(element) {
            return !strict && offset + types.size(wanted) <= types.size(outer);
        }
        let offset = offset % types.size(element).max(1);
        if offset == 0 && self.are_interchangeable(element, wanted) {
            return true;
        }
        let Some(record) = types.record(element) else { return false };
        if let Some(&known) = self.admitted.get(&(element, offset, wanted)) {
            return known;
        }
        let holds = |field: &Field| {
            let Some(inner) = offset.checked_sub(field.offset) else { return false };
            field.bits.is_none()
                && inner < types.size(field.ty)
                && self.contains(field.ty, inner, wanted, strict)
        };
        // A flexible array member gives an object more bytes than its type accounts for.
        let is_flexible = |field: &Field| matches!(types[field.ty], Type::Array { len: None, .. });
        let found = record.fields().iter().any(holds)
            || record.fields().last().is_some_and(is_flexible)
            || (offset == 0 && types.compatible(element, wanted));
        self.admitted.insert((element, offset, wanted), found);
        found
    }

    /// Whether compilers let one type read the other. They ignore signedness and qualifiers, and
    /// take a `void *` for any pointer.
    fn are_interchangeable(&self, a: TypeId, b: TypeId) -> bool {
        match (&self.types[a], &self.types[b]) {
            _ if a == b => true,
            (Type::Int(a), Type::Int(b)) => a.to_unsigned() == b.to_unsigned(),
            (Type::Pointer(a), Type::Pointer(b)) => {
                [a.ty, b.ty].contains(&TypeId::VOID)
                    || self.are_interchangeable(a.ty, b.ty)
                    || self.types.compatible(a.ty, b.ty)
            }
            _ => false,
        }
    }

    #[inline(always)]
    fn is_character(&self, ty: TypeId) -> bool {
        matches!(self.types.int(ty), Some(IntType::Char | IntType::SChar | IntType::UChar))
    }

    /// The type that `ty` is an array of, at any depth, or `ty` itself.
    #[inline(always)]
    fn innermost(&self, mut ty: TypeId) -> TypeId {
        while let Type::Array { element, .. } = self.types[ty] {
            ty = element;
        }
        ty
    }

    fn padding_of(&mut self, ty: TypeId, members: Members) -> Padding {
        let types = self.types;
        let record = types.record(ty)?;
        if let Some(known) = self.padding.get(&(ty, members)) {
            return known.clone();
        }
        let mut mask = vec![!0u8; types.size(ty) as usize];
        let has_value = |field: &&Field| field.name.is_some() || field.bits.is_none();
        for (index, field) in record.fields().iter().filter(has_value).enumerate() {
            let needs_store =
                record.kind == RecordKind::Union && index > 0 && types.scalar(field.ty).is_some();
            if members == Members::All || !needs_store {
                self.clear_field(&mut mask[field.offset as usize..], field, members);
            }
        }
        let padding: Padding = mask.iter().any(|&bits| bits != 0).then(|| mask.into());
        self.padding.insert((ty, members), padding.clone());
        padding
    }

    /// Clears the bits that `field` occupies in a mask that starts at the field.
    fn clear_field(&mut self, mask: &mut [u8], field: &Field, members: Members) {
        if let Some(bits) = field.bits {
            for bit in bits.shift..bits.shift + bits.width {
                mask[usize::from(bit / 8)] &= !(1 << (bit % 8));
            }
            return;
        }
        let mask = &mut mask[..self.types.size(field.ty) as usize];
        if mask.is_empty() {
            return;
        }
        match self.padding_of(self.innermost(field.ty), members) {
            Some(inner) => mask.iter_mut().zip(inner.iter().cycle()).for_each(|(a, b)| *a &= b),
            None => mask.fill(0),
        }
    }
}
