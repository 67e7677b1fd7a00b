//! Loads, stores and copies.
//!
//! Beside each byte lie a mask of its uninitialised bits and a tag. The tag has the class of the
//! type that wrote the byte, which a load through a pointer must match, and says whether the byte
//! belongs to an address or a NaN, whose bits no program may depend on.

use std::ops::Range;

use phasefuzz_front::types::{BitField, IntType, Scalar, TypeId};

use super::{Memory, Object, Storage};
use crate::Undefined;
use crate::number::extend;
use crate::outcome::Halt;
use crate::value::{Kind, Pointer, Value};

/// The part of a tag that holds the class. Zero is a byte that any type may read.
const CLASS: u8 = 0x0f;
const ADDRESS: u8 = 0x10;
const NAN: u8 = 0x20;

/// How a place reaches its object, which decides the types that it may read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Route {
    /// By its declared name, or through a member of a union. Either may read whatever is there.
    Declared,
    /// Through a pointer.
    Pointer,
}

/// A load or store of a scalar.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Access {
    pub ty: Scalar,
    pub field: Option<BitField>,
    pub route: Route,
}

impl Access {
    /// An access that neither checks types nor picks bits.
    pub fn whole(ty: Scalar) -> Self {
        Self { ty, field: None, route: Route::Declared }
    }

    /// The bits that it touches, counted from its address.
    #[inline]
    pub fn bits(self) -> Range<u64> {
        match self.field {
            Some(field) => field.shift.into()..u64::from(field.shift + field.width),
            None => 0..self.ty.size() * 8,
        }
    }
}

/// Types that differ only in signedness may read each other, and a character type reads anything.
#[inline(always)]
fn class(ty: Scalar) -> u8 {
    match ty {
        Scalar::Int(IntType::Bool | IntType::Char | IntType::SChar | IntType::UChar) => 0,
        Scalar::Int(IntType::Short | IntType::UShort) => 1,
        Scalar::Int(IntType::Int | IntType::UInt) => 2,
        Scalar::Int(IntType::Long | IntType::ULong) => 3,
        Scalar::Int(IntType::LongLong | IntType::ULongLong) => 4,
        Scalar::Float => 5,
        Scalar::Double => 6,
        Scalar::Pointer => 7,
    }
}

/// `byte` in each of the low `size` bytes.
#[inline(always)]
fn repeated(byte: u8, size: usize) -> u64 {
    u64::from_le_bytes([byte; 8]) >> (64 - 8 * size)
}

/// Whether some byte of `tags` was written by a type of another class than `class`.
#[inline(always)]
fn has_other_class(tags: u64, class: u8, size: usize) -> bool {
    let classes = tags & repeated(CLASS, 8);
    let differs = |other: &u8| *other != 0 && *other != class;
    class != 0
        && classes != 0
        && classes != repeated(class, size)
        && classes.to_le_bytes().iter().any(differs)
}

/// The three planes of some bytes of an object.
struct Planes<T> {
    values: T,
    unset: T,
    tags: T,
}

impl Object {
    #[inline(always)]
    fn planes(&self, offset: usize, length: usize) -> Planes<&[u8]> {
        let plane = |index: usize| &self.planes[index * self.size + offset..][..length];
        Planes { values: plane(0), unset: plane(1), tags: plane(2) }
    }

    #[inline(always)]
    fn planes_mut(&mut self, offset: usize, length: usize) -> Planes<&mut [u8]> {
        let (values, rest) = self.planes.split_at_mut(self.size);
        let (unset, tags) = rest.split_at_mut(self.size);
        let range = offset..offset + length;
        Planes {
            values: &mut values[range.clone()],
            unset: &mut unset[range.clone()],
            tags: &mut tags[range],
        }
    }

    /// The bytes from `offset` on, whatever their state.
    pub(super) fn bytes_from(&self, offset: usize) -> &[u8] {
        self.planes[..self.size].get(offset..).unwrap_or_default()
    }
}

#[inline(always)]
fn word(bytes: &[u8]) -> u64 {
    let mut word = [0; 8];
    word[..bytes.len()].copy_from_slice(bytes);
    u64::from_le_bytes(word)
}

#[inline(always)]
fn set_word(bytes: &mut [u8], word: u64) {
    bytes.copy_from_slice(&word.to_le_bytes()[..bytes.len()]);
}

/// The bytes of its unit that a bit-field touches, and which bits of each.
fn bytes_of(field: BitField) -> impl Iterator<Item = (usize, u8)> {
    let mask = ((1u128 << field.width) - 1) << field.shift;
    let end = (field.shift + field.width).div_ceil(8);
    (usize::from(field.shift / 8)..end.into()).map(move |byte| (byte, (mask >> (8 * byte)) as u8))
}

impl Memory<'_> {
    /// Reads a scalar.
    #[inline(always)]
    pub fn load(&self, from: Pointer, access: Access) -> Result<Value, Halt> {
        match (access.field, access.ty.size()) {
            (Some(field), _) => self.load_bit_field(from, access.ty, field),
            (None, 1) => self.load_sized::<1>(from, access),
            (None, 2) => self.load_sized::<2>(from, access),
            (None, 4) => self.load_sized::<4>(from, access),
            (None, _) => self.load_sized::<8>(from, access),
        }
    }

    /// Writes a scalar, and gives what the object keeps of it.
    #[inline(always)]
    pub fn store(&mut self, to: Pointer, access: Access, value: Value) -> Result<Value, Halt> {
        match (access.field, access.ty.size()) {
            (Some(field), _) => return self.store_bit_field(to, access.ty, field, value),
            (None, 1) => self.store_sized::<1>(to, access, value)?,
            (None, 2) => self.store_sized::<2>(to, access, value)?,
            (None, 4) => self.store_sized::<4>(to, access, value)?,
            (None, _) => self.store_sized::<8>(to, access, value)?,
        }
        Ok(value)
    }

    #[inline(always)]
    fn load_sized<const SIZE: usize>(&self, from: Pointer, access: Access) -> Result<Value, Halt> {
        let planes = self.holder(from, SIZE as u64)?.planes(from.offset(), SIZE);
        let (bits, unset, tags) =
            (word(planes.values) as i64, word(planes.unset), word(planes.tags));
        let is_bool = access.ty == Scalar::Int(IntType::Bool);
        if unset != 0 {
            // Programs copy and swap whole structs, padding included, a character at a time.
            if SIZE == 1 && !is_bool {
                return Ok(Value { bits: bits | (unset as i64) << 8, kind: Kind::Indeterminate });
            }
            return Err(Undefined::Uninitialised.into());
        }
        if access.route == Route::Pointer && has_other_class(tags, class(access.ty), SIZE) {
            return Err(Undefined::Aliasing.into());
        }
        let flags = tags & repeated(ADDRESS | NAN, 8);
        if flags == repeated(ADDRESS, 8) && !access.ty.is_floating() {
            return Ok(Value { bits, kind: Kind::Address });
        }
        if flags != 0 {
            return Ok(flagged_value(bits, flags, access.ty)?);
        }
        match access.ty {
            _ if is_bool && bits > 1 => Err(Undefined::InvalidBool.into()),
            Scalar::Int(ty) => Ok(Value::plain(extend(bits, 8 * SIZE as u32, ty.is_signed()))),
            Scalar::Pointer if tags == 0 => Ok(self.library_pointer(bits as u64)),
            _ => Ok(Value::plain(bits)),
        }
    }

    #[inline(always)]
    fn store_sized<const SIZE: usize>(
        &mut self,
        to: Pointer,
        access: Access,
        value: Value,
    ) -> Result<(), Halt> {
        let (strict, class) = (self.strict, class(access.ty));
        let object = self.writable(to, SIZE as u64)?;
        let may_change_class = !strict
            || access.route == Route::Declared
            || object.declaration.storage == Storage::Heap;
        let planes = object.planes_mut(to.offset(), SIZE);
        // Compilers disagree on whether a plain pointer may change the active member of a union.
        if !may_change_class && has_other_class(word(planes.tags), class, SIZE) {
            return Err(Undefined::Aliasing.into());
        }
        let (unset, flag) = match value.kind {
            Kind::Plain if strict && value.is_nan(access.ty) => (0, NAN),
            Kind::Plain => (0, 0),
            Kind::Address => (0, ADDRESS),
            Kind::AddressPart if SIZE < 8 => (0, ADDRESS),
            Kind::Indeterminate if SIZE == 1 => (value.bits as u64 >> 8, 0),
            _ => return Err(value.why_unknown().into()),
        };
        set_word(planes.values, value.bits as u64);
        set_word(planes.unset, unset);
        planes.tags.fill(class | flag);
        Ok(())
    }

    fn load_bit_field(&self, from: Pointer, ty: Scalar, field: BitField) -> Result<Value, Halt> {
        let length = (field.shift + field.width).div_ceil(8);
        let planes = self.holder(from, length.into())?.planes(from.offset(), length.into());
        let mut unit = 0u128;
        for (byte, mask) in bytes_of(field) {
            if planes.unset[byte] & mask != 0 {
                return Err(Undefined::Uninitialised.into());
            }
            check_flags(planes.tags[byte])?;
            unit |= u128::from(planes.values[byte]) << (8 * byte);
        }
        Ok(bit_field_value((unit >> field.shift) as i64, ty, field))
    }

    fn store_bit_field(
        &mut self,
        to: Pointer,
        ty: Scalar,
        field: BitField,
        value: Value,
    ) -> Result<Value, Halt> {
        let bits = value.known()?;
        let length = (field.shift + field.width).div_ceil(8);
        let planes = self.writable(to, length.into())?.planes_mut(to.offset(), length.into());
        let unit = (bits as u128) << field.shift;
        for (byte, mask) in bytes_of(field) {
            if check_flags(planes.tags[byte]).is_err() {
                planes.unset[byte] = !0;
            }
            planes.values[byte] = planes.values[byte] & !mask | (unit >> (8 * byte)) as u8 & mask;
            planes.unset[byte] &= !mask;
            planes.tags[byte] = 0;
        }
        Ok(bit_field_value(bits, ty, field))
    }

    /// A pointer that the library made, which knows it only by its bits.
    pub fn library_pointer(&self, bits: u64) -> Value {
        match self.object(Pointer(bits)) {
            Ok(_) => Value::address(Pointer(bits)),
            Err(_) => Value::plain(bits as i64),
        }
    }

    /// Reads bytes that the result will depend on.
    pub fn read(&self, from: Pointer, length: u64) -> Result<&[u8], Halt> {
        let planes = self.holder(from, length)?.planes(from.offset(), length as usize);
        let any = |bytes: &[u8]| bytes.iter().fold(0, |any, byte| any | byte);
        if any(planes.unset) != 0 {
            return Err(Undefined::Uninitialised.into());
        }
        check_flags(any(planes.tags))?;
        Ok(planes.values)
    }

    /// The length of the string at `from`, or `limit` if that is less. Nothing is checked but that
    /// the object lives.
    pub fn string_length(&self, from: Pointer, limit: u64) -> Result<u64, Undefined> {
        let bytes = self.object(from)?.bytes_from(from.offset());
        let searched = &bytes[..(bytes.len() as u64).min(limit) as usize];
        Ok(searched.iter().position(|&byte| byte == 0).unwrap_or(searched.len()) as u64)
    }

    /// Makes `length` bytes initialised and of no type, for the caller to fill.
    pub fn overwrite(&mut self, to: Pointer, length: u64) -> Result<&mut [u8], Halt> {
        let planes = self.writable(to, length)?.planes_mut(to.offset(), length as usize);
        planes.unset.fill(0);
        planes.tags.fill(0);
        Ok(planes.values)
    }

    /// Makes the whole of a live object uninitialised.
    pub fn forget(&mut self, object: Pointer) {
        let object = &mut self.objects[object.entry()];
        object.planes_mut(0, object.size).unset.fill(!0);
        object.planes_mut(0, object.size).tags.fill(0);
    }

    /// Gives a variable the value of the initialiser `{0}`, which leaves padding indeterminate.
    pub fn zero(&mut self, variable: Pointer) -> Result<(), Halt> {
        let object = self.object(variable)?;
        let (size, ty) = (object.size, object.declaration.ty);
        self.overwrite(variable, size as u64)?.fill(0);
        if let Some(padding) = ty.and_then(|ty| self.shapes.left_out_by_initialiser(ty)) {
            let unset = self.objects[variable.entry()].planes_mut(0, size).unset;
            unset.iter_mut().zip(padding.iter().cycle()).for_each(|(unset, bits)| *unset = *bits);
        }
        Ok(())
    }

    /// Copies as `memmove` does. Any type may read the result.
    pub fn copy_bytes(&mut self, to: Pointer, from: Pointer, length: u64) -> Result<(), Halt> {
        let copy = self.copy(to, from, length)?;
        copy.planes_mut(to.offset(), length as usize)
            .tags
            .iter_mut()
            .for_each(|tag| *tag &= !CLASS);
        Ok(())
    }

    /// Copies a struct or union, which leaves the copy's padding indeterminate (C11 6.2.6.1p6).
    pub fn copy_record(&mut self, to: Pointer, from: Pointer, ty: TypeId) -> Result<(), Halt> {
        let size = self.shapes.types.size(ty);
        if to != from && to.0.abs_diff(from.0) < size {
            return Err(Undefined::OverlappingAssignment.into());
        }
        self.copy(to, from, size)?;
        if let Some(padding) = self.shapes.padding(ty) {
            let unset = self.objects[to.entry()].planes_mut(to.offset(), size as usize).unset;
            unset.iter_mut().zip(padding.iter()).for_each(|(unset, bits)| *unset |= bits);
        }
        Ok(())
    }

    /// Copies all three planes, and gives the object written.
    fn copy(&mut self, to: Pointer, from: Pointer, length: u64) -> Result<&mut Object, Halt> {
        self.holder(from, length)?;
        self.writable(to, length)?;
        let length = length as usize;
        if let Ok([target, source]) = self.objects.get_disjoint_mut([to.entry(), from.entry()]) {
            let target = target.planes_mut(to.offset(), length);
            let source = source.planes(from.offset(), length);
            target.values.copy_from_slice(source.values);
            target.unset.copy_from_slice(source.unset);
            target.tags.copy_from_slice(source.tags);
        } else {
            let object = &mut self.objects[to.entry()];
            let Planes { values, unset, tags } = object.planes_mut(0, object.size);
            for plane in [values, unset, tags] {
                plane.copy_within(from.offset()..from.offset() + length, to.offset());
            }
        }
        Ok(&mut self.objects[to.entry()])
    }
}

fn bit_field_value(bits: i64, ty: Scalar, field: BitField) -> Value {
    let signed = matches!(ty, Scalar::Int(ty) if ty.is_signed());
    Value::plain(extend(bits, field.width.into(), signed))
}

/// Refuses a byte whose tag says that compilers may differ on it.
fn check_flags(tag: u8) -> Result<(), Undefined> {
    match tag {
        _ if tag & ADDRESS != 0 => Err(Undefined::Address),
        _ if tag & NAN != 0 => Err(Undefined::NanBits),
        _ => Ok(()),
    }
}

/// The value of bytes with some `flags`, which are not one whole address.
#[cold]
fn flagged_value(bits: i64, flags: u64, ty: Scalar) -> Result<Value, Undefined> {
    if flags & repeated(ADDRESS, 8) != 0 {
        return Ok(Value { bits, kind: Kind::AddressPart });
    }
    let value = Value::plain(bits);
    let whole = flags == repeated(NAN, ty.size() as usize);
    if whole && value.is_nan(ty) { Ok(value) } else { Err(Undefined::NanBits) }
}
