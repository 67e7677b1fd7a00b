//! The bytes and relocations of objects with static storage.

use std::ops::Range;

use super::constant::{Constant, Failure, Folded, keep_bits};
use super::initializer::Source;
use super::place::COMPOUND_LITERAL;
use super::{Checker, Result, error};
use crate::Loc;
use crate::typed::{Data, ExprKind, InitStore, Place, Relocation, Symbol};
use crate::types::{BitField, Scalar, TypeId};

impl Data {
    /// Adds set bits to bytes that have only zeros there.
    fn merge(&mut self, offset: u64, bytes: &[u8]) {
        let Some(last) = bytes.iter().rposition(|&byte| byte != 0) else { return };
        let (start, end) = (offset as usize, offset as usize + last + 1);
        if self.bytes.len() < end {
            self.bytes.resize(end, 0);
        }
        self.bytes[start..end].iter_mut().zip(bytes).for_each(|(old, new)| *old |= new);
    }

    /// The stored bytes in `range`, which may be fewer than it asks for.
    fn bytes_in(&self, range: &Range<u64>) -> &[u8] {
        let clamp = |offset: u64| self.bytes.len().min(offset as usize);
        &self.bytes[clamp(range.start)..clamp(range.end)]
    }

    fn relocations_over(&self, range: &Range<u64>) -> &[Relocation] {
        let first =
            self.relocations.partition_point(|relocation| relocation.offset + 8 <= range.start);
        let end = self.relocations.partition_point(|relocation| relocation.offset < range.end);
        &self.relocations[first..end]
    }
}

impl<'a> Checker<'a> {
    /// The contents of an object with static storage, and its type as the initialiser completes it.
    pub(super) fn static_data(
        &mut self,
        ty: TypeId,
        source: Source<'a>,
        loc: Loc,
    ) -> Result<(TypeId, Data)> {
        let outer = std::mem::replace(&mut self.context.static_initializer, true);
        let flat = self.flatten(ty, source, loc)?;
        self.linker.reserve(flat.size, loc)?;
        let mut data = Data { size: flat.size, ..Data::default() };
        for store in &flat.stores {
            match self.write(&mut data, store) {
                Ok(()) => {}
                Err(Failure::Undefined(loc, why)) => return error(loc, why),
                Err(Failure::NotConstant(loc)) => {
                    return error(
                        loc,
                        "an object with static storage needs a constant initialiser",
                    );
                }
            }
        }
        data.relocations.sort_by_key(|relocation| relocation.offset);
        self.context.static_initializer = outer;
        Ok((flat.ty, data))
    }

    fn write(&self, data: &mut Data, store: &InitStore) -> std::result::Result<(), Failure> {
        let &InitStore { offset, bits, ref value } = store;
        if let (Some(_), ExprKind::Load(place)) = (self.types.record(value.ty), &value.kind) {
            let (source, range) = self.constant_object(place)?;
            data.merge(offset, source.bytes_in(&range));
            for relocation in source.relocations_over(&range) {
                if relocation.offset < range.start || relocation.offset + 8 > range.end {
                    return Err(Failure::NotConstant(value.loc));
                }
                data.relocations.push(Relocation {
                    offset: relocation.offset - range.start + offset,
                    ..*relocation
                });
            }
            return Ok(());
        }
        let image = match (self.fold(value)?, bits) {
            (Constant::Address(target, addend), None) => {
                data.relocations.push(Relocation { offset, target, addend });
                return Ok(());
            }
            (Constant::Address(..), Some(_)) => return Err(Failure::NotConstant(value.loc)),
            (Constant::Float(float), _) if value.ty == TypeId::FLOAT => {
                (float as f32).to_bits().into()
            }
            (Constant::Float(double), _) => double.to_bits().into(),
            (Constant::Int(int), Some(bits)) => {
                keep_bits(int, bits.width.into(), false) << bits.shift
            }
            (Constant::Int(int), None) => int,
        };
        data.merge(offset, &image.to_le_bytes()[..self.stored_size(value.ty, bits) as usize]);
        Ok(())
    }

    fn stored_size(&self, ty: TypeId, bits: Option<BitField>) -> u64 {
        bits.map_or_else(|| self.types.size(ty), |bits| bits.unit.into())
    }

    /// The data that holds `place`, and where. GCC and Clang let a static initialiser read a
    /// compound literal, or a `const` object that is already defined.
    fn constant_object(&self, place: &Place) -> std::result::Result<(&Data, Range<u64>), Failure> {
        if let Constant::Address(Symbol::Global(id), start @ 0..) = self.fold_address(place)?
            && let global = &self.linker.globals[id]
            && (global.is_read_only() || global.name.starts_with(COMPOUND_LITERAL))
            && let end = start as u64 + self.stored_size(place.ty, place.bit_field())
            && let Some(data) = global.data.as_ref().filter(|data| end <= data.size)
        {
            return Ok((data, start as u64..end));
        }
        Err(Failure::NotConstant(place.loc))
    }

    pub(super) fn fold_load(&self, place: &Place, scalar: Scalar) -> Folded {
        let (data, range) = self.constant_object(place)?;
        let (stored, mut bytes) = (data.bytes_in(&range), [0; 16]);
        bytes[..stored.len()].copy_from_slice(stored);
        let image = i128::from_le_bytes(bytes);
        Ok(match (data.relocations_over(&range), scalar, place.bit_field()) {
            ([whole], _, None) if whole.offset == range.start => {
                Constant::Address(whole.target, whole.addend)
            }
            ([_, ..], ..) => return Err(Failure::NotConstant(place.loc)),
            (_, Scalar::Int(int), Some(bits)) => {
                Constant::Int(keep_bits(image >> bits.shift, bits.width.into(), int.is_signed()))
            }
            (_, Scalar::Float, _) => Constant::Float(f32::from_bits(image as u32).into()),
            (_, Scalar::Double, _) => Constant::Float(f64::from_bits(image as u64)),
            _ => Constant::Int(image),
        })
    }
}
