//! Initialisers, flattened to stores at offsets (C11 6.7.9).
//!
//! Within each pair of braces a cursor walks the subobjects. It is a stack, with one frame for each
//! aggregate entered by a designator or by leaving out braces.

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::constant::is_pure;
use super::expr::unit_type;
use super::overriding::{Reset, without_overridden};
use super::{Checker, MAX_OBJECT_SIZE, Result, error, unsupported};
use crate::Loc;
use crate::syntax::{self, Designator, Encoding, InitItem, StringLiteral};
use crate::typed::{Expr, InitStore, Initializer};
use crate::types::{BitField, IntType, RecordKind, Type, TypeId};

/// How many stores the range designators of a program may make.
const MAX_REPEATED_STORES: u64 = 1 << 21;

/// An initialiser as written.
#[derive(Clone, Copy)]
pub enum Source<'a> {
    Expr(&'a syntax::Expr),
    List(&'a [InitItem]),
}

impl<'a> From<&'a syntax::Initializer> for Source<'a> {
    fn from(initializer: &'a syntax::Initializer) -> Self {
        match initializer {
            syntax::Initializer::Expr(expr) => Self::Expr(expr),
            syntax::Initializer::List(items) => Self::List(items),
        }
    }
}

/// An initialiser as stores, of which no two overlap.
pub struct Flat {
    /// The object's type, with the length that the initialiser gives an array.
    pub ty: TypeId,
    /// The object's size, with any flexible array member.
    pub size: u64,
    pub stores: Vec<InitStore>,
}

/// A subobject.
#[derive(Clone, Copy)]
struct Slot {
    ty: TypeId,
    offset: u64,
    bits: Option<BitField>,
}

/// An aggregate, and the number of the element or field that the cursor is at.
struct Frame {
    aggregate: Slot,
    index: u64,
}

type Cursor = SmallVec<[Frame; 4]>;

/// The progress of one whole initialiser.
struct Flattening {
    object: TypeId,
    loc: Loc,
    stores: Vec<InitStore>,
    resets: Vec<Reset>,
    /// The member last initialised, for the union of each type at each offset.
    union_members: FxHashMap<(TypeId, u64), u64>,
    any_designator: bool,
    /// The number of elements of the array that has no declared length, and where they end.
    open_len: u64,
    open_end: u64,
}

impl Flattening {
    fn reset(&mut self, offset: u64, size: u64) {
        if self.any_designator {
            self.resets.push(Reset { stores_before: self.stores.len(), offset, size });
        }
    }
}

impl<'a> Checker<'a> {
    pub(super) fn local_initializer(
        &mut self,
        ty: TypeId,
        source: Source<'a>,
        loc: Loc,
    ) -> Result<(TypeId, Initializer)> {
        if let (Source::Expr(expr), true) = (source, self.types.scalar(ty).is_some()) {
            let value = self.value(expr)?;
            return Ok((ty, Initializer::of(self.assignable(value, ty)?)));
        }
        let Flat { ty, size, stores } = self.flatten(ty, source, loc)?;
        if size != self.types.size(ty) {
            return error(
                loc,
                "only with static storage can a flexible array member be initialised",
            );
        }
        let zero_fill = !matches!(&stores[..], [only] if only.value.ty == ty);
        Ok((ty, Initializer { zero_fill, stores }))
    }

    pub(super) fn flatten(&mut self, mut ty: TypeId, source: Source<'a>, loc: Loc) -> Result<Flat> {
        let open_element = match self.types[ty] {
            Type::Array { element, len: None } => Some(element),
            _ => self.object_size(ty, loc).map(|_| None)?,
        };
        let mut flat = Flattening {
            object: ty,
            loc,
            stores: Vec::new(),
            resets: Vec::new(),
            union_members: FxHashMap::default(),
            any_designator: false,
            open_len: 0,
            open_end: 0,
        };
        let whole = Slot { ty, offset: 0, bits: None };
        match source {
            Source::List(items) => self.fill_braced(&mut flat, whole, items)?,
            Source::Expr(expr) => self.fill_exactly(&mut flat, whole, expr)?,
        }
        if let Some(element) = open_element {
            ty = self.array_of(element, Some(flat.open_len), loc)?;
        }
        let size = self.types.size(ty).max(flat.open_end);
        let stores = if flat.any_designator {
            without_overridden(&self.types, flat.stores, flat.resets)
        } else {
            flat.stores
        };
        Ok(Flat { ty, size, stores })
    }

    /// Initialises all of `slot` from one expression.
    fn fill_exactly(
        &mut self,
        flat: &mut Flattening,
        slot: Slot,
        expr: &'a syntax::Expr,
    ) -> Result<()> {
        if let Some((string, element)) = self.string_for(slot, expr) {
            return self.fill_from_string(flat, slot, element, string, expr.loc);
        }
        if let Type::Array { .. } = self.types[slot.ty] {
            return self.type_error(expr.loc, "a list in braces must initialise", slot.ty);
        }
        let value = self.value(expr)?;
        self.store(flat, slot, value)
    }

    fn store(
        &self,
        flat: &mut Flattening,
        Slot { ty, offset, bits }: Slot,
        value: Expr,
    ) -> Result<()> {
        flat.stores.push(InitStore { offset, bits, value: self.assignable(value, ty)? });
        Ok(())
    }

    fn fill_braced(
        &mut self,
        flat: &mut Flattening,
        slot: Slot,
        items: &'a [InitItem],
    ) -> Result<()> {
        let only = match items {
            [InitItem { designators, value: syntax::Initializer::Expr(expr), .. }]
                if designators.is_empty() =>
            {
                Some(expr)
            }
            _ => None,
        };
        match only {
            Some(expr) if !self.is_aggregate(slot.ty) || self.string_for(slot, expr).is_some() => {
                return self.fill_exactly(flat, slot, expr);
            }
            None if !self.is_aggregate(slot.ty) => {
                return self.type_error(
                    flat.loc,
                    "exactly one value must stand in the braces for",
                    slot.ty,
                );
            }
            _ => flat.reset(slot.offset, self.types.size(slot.ty)),
        }
        let mut cursor = smallvec![Frame { aggregate: slot, index: 0 }];
        for item in items {
            if item.designators.is_empty() {
                self.fill_next(flat, &mut cursor, &item.value)?;
            } else {
                flat.any_designator = true;
                cursor.truncate(1);
                self.fill_designated(flat, &mut cursor, &item.designators, &item.value)?;
            }
        }
        Ok(())
    }

    /// Initialises the subobject at the cursor, or its first part that `value` suits, and moves on.
    fn fill_next(
        &mut self,
        flat: &mut Flattening,
        cursor: &mut Cursor,
        value: &'a syntax::Initializer,
    ) -> Result<()> {
        match value {
            syntax::Initializer::List(items) => {
                let slot = self.next_slot(flat, cursor, flat.loc)?;
                self.fill_braced(flat, slot, items)?;
            }
            syntax::Initializer::Expr(expr) if matches!(expr.kind, syntax::ExprKind::String(_)) => {
                let slot = self.descend(flat, cursor, expr.loc, |slot| {
                    self.string_for(slot, expr).is_some()
                })?;
                self.fill_exactly(flat, slot, expr)?;
            }
            syntax::Initializer::Expr(expr) => {
                let value = self.value(expr)?;
                let slot = self.descend(flat, cursor, expr.loc, |slot| slot.ty == value.ty)?;
                self.store(flat, slot, value)?;
            }
        }
        self.advance(innermost(cursor));
        Ok(())
    }

    /// Enters aggregates whose braces are left out, down to a scalar or to one that `fits`.
    fn descend(
        &self,
        flat: &mut Flattening,
        cursor: &mut Cursor,
        loc: Loc,
        fits: impl Fn(Slot) -> bool,
    ) -> Result<Slot> {
        loop {
            let slot = self.next_slot(flat, cursor, loc)?;
            if !self.is_aggregate(slot.ty) || fits(slot) {
                return Ok(slot);
            }
            let mut inner = Frame { aggregate: slot, index: 0 };
            if self.slot_at(flat, &mut inner, loc)?.is_none() {
                return self.type_error(loc, "no value can initialise the empty", slot.ty);
            }
            cursor.push(inner);
        }
    }

    /// The subobject at the cursor, after leaving the aggregates that are full.
    fn next_slot(&self, flat: &mut Flattening, cursor: &mut Cursor, loc: Loc) -> Result<Slot> {
        loop {
            if let Some(slot) = self.slot_at(flat, innermost(cursor), loc)? {
                return Ok(slot);
            }
            if let [braced] = &cursor[..] {
                return self.type_error(loc, "there are too many values for", braced.aggregate.ty);
            }
            cursor.pop();
            self.advance(innermost(cursor));
        }
    }

    fn advance(&self, frame: &mut Frame) {
        frame.index = match self.types.record(frame.aggregate.ty) {
            Some(record) if record.kind == RecordKind::Union => record.fields().len() as u64,
            _ => frame.index + 1,
        };
    }

    /// The element or field that `frame` is at, which is about to be initialised; none past the end.
    fn slot_at(&self, flat: &mut Flattening, frame: &mut Frame, loc: Loc) -> Result<Option<Slot>> {
        let Slot { ty, offset, .. } = frame.aggregate;
        if let Type::Array { element, len } = self.types[ty] {
            match len {
                Some(len) if frame.index >= len => return Ok(None),
                Some(_) => {}
                None => self.extend_open_array(
                    flat,
                    offset,
                    element,
                    frame.index.saturating_add(1),
                    loc,
                )?,
            }
            return Ok(Some(Slot {
                ty: element,
                offset: offset + frame.index * self.types.size(element),
                bits: None,
            }));
        }
        let record = self.types.record(ty).expect("an aggregate is an array or a record");
        let mut rest = record.fields().iter().enumerate().skip(frame.index as usize);
        let Some((index, field)) =
            rest.find(|(_, field)| field.name.is_some() || field.bits.is_none())
        else {
            return Ok(None);
        };
        frame.index = index as u64;
        if !self.types.is_complete(field.ty) && ty != flat.object {
            return error(
                loc,
                "a flexible array member inside another object cannot be initialised",
            );
        }
        if record.kind == RecordKind::Union
            && flat
                .union_members
                .insert((ty, offset), frame.index)
                .is_some_and(|last| last != frame.index)
        {
            flat.reset(offset, self.types.size(ty));
        }
        Ok(Some(Slot { ty: field.ty, offset: offset + field.offset, bits: field.bits }))
    }

    fn extend_open_array(
        &self,
        flat: &mut Flattening,
        offset: u64,
        element: TypeId,
        len: u64,
        loc: Loc,
    ) -> Result<()> {
        flat.open_len = flat.open_len.max(len);
        flat.open_end =
            flat.open_len.saturating_mul(self.types.size(element)).saturating_add(offset);
        if flat.open_end.max(len) > MAX_OBJECT_SIZE {
            return error(loc, "this object exceeds the limit of 1 GiB");
        }
        Ok(())
    }

    /// Follows `designators` from the cursor's innermost aggregate, and initialises what they name.
    fn fill_designated(
        &mut self,
        flat: &mut Flattening,
        cursor: &mut Cursor,
        designators: &'a [Designator],
        value: &'a syntax::Initializer,
    ) -> Result<()> {
        let (loc, ty) = (flat.loc, innermost(cursor).aggregate.ty);
        let (mut rest, mut repeats) = (&designators[1..], 0);
        innermost(cursor).index = match &designators[0] {
            Designator::Field(name) => {
                let index = self.member_index(ty, name, loc)?;
                if self.field_of(ty, index).name.is_none() {
                    rest = designators;
                }
                index.into()
            }
            Designator::Index(index) => self.designated_index(ty, index)?,
            Designator::Range(first, last) => {
                let (from, to) =
                    (self.designated_index(ty, first)?, self.designated_index(ty, last)?);
                repeats = to
                    .checked_sub(from)
                    .map_or_else(|| error(first.loc, "this range is empty"), Ok)?;
                to
            }
        };
        let slot = self.next_slot(flat, cursor, loc)?;
        let marks = (flat.stores.len(), flat.resets.len());
        if rest.is_empty() {
            self.fill_next(flat, cursor, value)?;
        } else {
            cursor.push(Frame { aggregate: slot, index: 0 });
            self.fill_designated(flat, cursor, rest, value)?;
        }
        self.repeat_backwards(flat, marks, repeats, self.types.size(slot.ty))
    }

    fn designated_index(&mut self, array: TypeId, index: &'a syntax::Expr) -> Result<u64> {
        let Type::Array { len, .. } = self.types[array] else {
            return self.type_error(index.loc, "an index cannot designate part of", array);
        };
        match u64::try_from(self.constant_integer(index, "a designator's index")?) {
            Ok(value) if len.is_none_or(|len| value < len) => Ok(value),
            _ => self.type_error(index.loc, "this index lies outside", array),
        }
    }

    /// Copies the stores and resets made since the marks to the `count` elements before theirs.
    fn repeat_backwards(
        &mut self,
        flat: &mut Flattening,
        (first_store, first_reset): (usize, usize),
        count: u64,
        stride: u64,
    ) -> Result<()> {
        if count == 0 {
            return Ok(());
        }
        let (stores, resets) =
            (flat.stores[first_store..].to_vec(), flat.resets[first_reset..].to_vec());
        if let Some(store) = stores.iter().find(|store| !is_pure(&store.value)) {
            return unsupported(store.value.loc, "a side effect under a range designator");
        }
        let made = count.saturating_mul((stores.len() + resets.len()) as u64);
        self.repeated_stores = self.repeated_stores.saturating_add(made);
        if self.repeated_stores > MAX_REPEATED_STORES {
            return error(
                flat.loc,
                format!("range designators cover more than {MAX_REPEATED_STORES} values"),
            );
        }
        for back in (1..=count).map(|elements| elements * stride) {
            let later = flat.stores.len() - first_store;
            flat.resets.extend(resets.iter().map(|reset| Reset {
                stores_before: reset.stores_before + later,
                offset: reset.offset - back,
                ..*reset
            }));
            flat.stores.extend(
                stores
                    .iter()
                    .map(|store| InitStore { offset: store.offset - back, ..store.clone() }),
            );
        }
        Ok(())
    }

    fn is_aggregate(&self, ty: TypeId) -> bool {
        matches!(self.types[ty], Type::Array { .. } | Type::Record(_))
    }

    /// If `expr` is a string that can initialise the array `slot`, the string and the element type.
    fn string_for(
        &self,
        slot: Slot,
        expr: &'a syntax::Expr,
    ) -> Option<(&'a StringLiteral, IntType)> {
        let (syntax::ExprKind::String(string), &Type::Array { element, .. }) =
            (&expr.kind, &self.types[slot.ty])
        else {
            return None;
        };
        let element = self.types.int(element)?;
        let suits = match string.encoding {
            Encoding::Narrow => element.to_unsigned() == IntType::UChar,
            wide => element == unit_type(wide),
        };
        suits.then_some((string, element))
    }

    fn fill_from_string(
        &self,
        flat: &mut Flattening,
        array: Slot,
        element: IntType,
        string: &StringLiteral,
        loc: Loc,
    ) -> Result<()> {
        let count = string.units.len() as u64;
        match self.types[array.ty] {
            Type::Array { len: Some(len), .. } if count > len => {
                return self.type_error(loc, "this string is too long for", array.ty);
            }
            Type::Array { len: Some(_), .. } => flat.reset(array.offset, self.types.size(array.ty)),
            _ => {
                self.extend_open_array(flat, array.offset, TypeId::int(element), count + 1, loc)?
            }
        }
        flat.stores.extend(string.units.iter().zip(0..).map(|(&unit, index)| InitStore {
            offset: array.offset + index * element.size(),
            bits: None,
            value: Expr::constant(unit.into(), element, loc),
        }));
        Ok(())
    }
}

fn innermost(cursor: &mut Cursor) -> &mut Frame {
    cursor.last_mut().expect("the frame of the braces is never left")
}
