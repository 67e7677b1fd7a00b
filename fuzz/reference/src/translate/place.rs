//! Places: their addresses, and the loads, assignments and initialisers that use them.

use phasefuzz_front::Loc;
use phasefuzz_front::typed::{
    Expr, ExprKind, Initializer, LocalId, Place, PlaceKind, Symbol, Update, UpdateOp,
};
use phasefuzz_front::types::{RecordKind, Type};
use smallvec::SmallVec;

use super::operands::{Operand, Parent};
use super::{Translator, address_of};
use crate::code::{Op, Slot};
use crate::memory::{Access, Route};
use crate::sequence::Level;
use crate::value::Pointer;

/// Why a place's address is wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    /// To read or write there.
    Access,
    /// As a value. It may be null or one past the end.
    Pointer,
}

impl<'p> Translator<'p> {
    /// Pushes the address of `place`.
    pub(super) fn address(&mut self, place: &'p Place, purpose: Purpose) {
        let loc = place.loc;
        match &place.kind {
            PlaceKind::Local(local) => self.local_address(*local, loc),
            PlaceKind::Global(global) => {
                self.emit(
                    Op::Address(address_of(self.settings.program, Symbol::Global(*global))),
                    loc,
                );
            }
            PlaceKind::Deref(pointer) => {
                self.value(pointer);
                if purpose == Purpose::Access {
                    self.emit(Op::Follow { ty: place.ty, align: place.align }, loc);
                }
            }
            PlaceKind::Field { base, offset, .. } => {
                self.address(base, purpose);
                if *offset != 0 || purpose == Purpose::Pointer {
                    self.emit(Op::Field(clamp(*offset)), loc);
                }
            }
            PlaceKind::Element { array, index } => {
                let operands = [Operand::Address(array, purpose), Operand::Value(index)];
                self.operands(&operands, Parent::Operator, loc);
                let scale = self.settings.program.types.size(place.ty);
                let op = match self.bound(array) {
                    Some(len) => Op::Element {
                        limit: clamp(len) + u32::from(purpose == Purpose::Pointer),
                        scale: clamp(scale),
                    },
                    None => self.pointer_add(index, scale as i64),
                };
                self.emit(op, loc);
            }
            PlaceKind::Temporary(local, initializer) => {
                self.initialise(*local, initializer, loc);
                self.local_address(*local, loc);
            }
        }
    }

    /// Pushes the value in `place`.
    pub(super) fn load(&mut self, place: &'p Place, loc: Loc) {
        if let Some(slot) = self.slot_of(place) {
            return self.emit(Op::Get(slot), loc);
        }
        self.address(place, Purpose::Access);
        self.effects.reads = true;
        let op = match self.is_record(place.ty) {
            true => Op::LoadRecord(place.ty),
            false => Op::Load(self.access(place)),
        };
        self.emit(op, loc);
    }

    /// Translates `place = value`, leaving its result on the stack if `keep`.
    pub(super) fn assign(&mut self, place: &'p Place, value: &'p Expr, keep: bool, loc: Loc) {
        if let Some(slot) = self.slot_of(place) {
            self.value(value);
            return self.set(slot, keep, loc);
        }
        let (ty, level) = (place.ty, self.level);
        let (source, op) = match &value.kind {
            _ if !self.is_record(ty) => {
                (Operand::Value(value), Op::Store { access: self.access(place), level, keep })
            }
            // A direct copy can see an overlap. It reads last, so the target must have no effects.
            ExprKind::Load(source) if !keep && is_simple(place) => {
                self.effects.reads = true;
                (Operand::Address(source, Purpose::Access), Op::CopyRecord { ty, level })
            }
            _ => (Operand::Value(value), Op::StoreRecord { ty, level, keep }),
        };
        self.assignment_operands(place, source, Some(level), loc);
        self.emit(op, loc);
    }

    /// Translates a compound assignment, `++` or `--`, leaving its result on the stack if `keep`.
    pub(super) fn update(&mut self, update: &'p Update, keep: bool, loc: Loc) {
        let Update { place, operand, computation, postfix, .. } = update;
        let (keep_old, keep_new) = (keep && *postfix, keep && !*postfix);
        if let Some(slot) = self.slot_of(place) {
            if keep_old {
                self.emit(Op::Get(slot), loc);
            }
            self.emit(Op::Get(slot), loc);
            self.convert(place.ty, *computation, loc);
            match update.op {
                UpdateOp::Binary(op) if self.apply_constant(op, *computation, operand, loc) => {}
                _ => {
                    self.value(operand);
                    self.apply_update(update, loc);
                }
            }
            self.convert(*computation, place.ty, loc);
            return self.set(slot, keep_new, loc);
        }

        let access = self.access(place);
        self.assignment_operands(place, Operand::Value(operand), None, loc);
        if keep_old {
            // address operand -- old address operand
            for op in [Op::Reverse(2), Op::Pick(0), Op::Load(access), Op::Reverse(3)] {
                self.emit(op, loc);
            }
        }
        self.emit(Op::Pick(1), loc);
        self.emit(Op::Load(access), loc);
        self.convert(place.ty, *computation, loc);
        self.emit(Op::Reverse(2), loc);
        self.apply_update(update, loc);
        self.convert(*computation, place.ty, loc);
        self.emit(Op::Store { access, level: self.level, keep: keep_new }, loc);
    }

    /// Gives `local` its first value.
    pub(super) fn initialise(&mut self, local: LocalId, initializer: &'p Initializer, loc: Loc) {
        let values = initializer.stores.iter().map(|store| Operand::Value(&store.value));
        let values: SmallVec<[_; 4]> = values.collect();
        self.sequenced(|this| this.operands(&values, Parent::Initializer, loc));
        if self.in_memory[local] {
            self.local_address(local, loc);
            return self.emit(Op::Initialise(initializer), loc);
        }
        if values.is_empty() {
            self.emit(Op::Constant(0), loc);
        }
        self.emit(Op::Set(self.slots[local]), loc);
        (1..values.len()).for_each(|_| self.emit(Op::Drop, loc));
    }

    /// The operation that adds `index * scale` bytes to a pointer.
    pub(super) fn pointer_add(&self, index: &Expr, scale: i64) -> Op<'p> {
        let signed = self.settings.program.types.int(index.ty).is_some_and(|ty| ty.is_signed());
        Op::PointerAdd { scale, signed }
    }

    fn apply_update(&mut self, update: &Update, loc: Loc) {
        let op = match update.op {
            UpdateOp::Binary(op) => self.arithmetic(op, update.computation),
            UpdateOp::PointerAdd { scale } => self.pointer_add(&update.operand, scale),
        };
        self.emit(op, loc);
    }

    fn assignment_operands(
        &mut self,
        target: &'p Place,
        source: Operand<'p>,
        level: Option<Level>,
        loc: Loc,
    ) {
        let (shift, width) = match target.bit_field() {
            Some(field) => (field.shift, field.width.into()),
            None => (0, clamp(self.settings.program.types.size(target.ty)) * 8),
        };
        let parent = Parent::Assignment(Op::CheckTarget { shift, width, level });
        self.operands(&[Operand::Address(target, Purpose::Access), source], parent, loc);
        self.effects.writes = true;
    }

    fn set(&mut self, slot: Slot, keep: bool, loc: Loc) {
        if keep {
            self.emit(Op::Pick(0), loc);
        }
        self.emit(Op::Set(slot), loc);
    }

    fn local_address(&mut self, local: LocalId, loc: Loc) {
        self.emit(Op::Local(self.slots[local], &self.body.locals[local]), loc);
    }

    /// The slot that holds the value of `place`, if it has no object.
    fn slot_of(&self, place: &Place) -> Option<Slot> {
        match place.kind {
            PlaceKind::Local(local) if !self.in_memory[local] => Some(self.slots[local]),
            _ => None,
        }
    }

    fn access(&self, place: &Place) -> Access {
        Access { ty: self.scalar(place.ty), field: place.bit_field(), route: self.route(place) }
    }

    fn route(&self, place: &Place) -> Route {
        match &place.kind {
            PlaceKind::Deref(_) => Route::Pointer,
            PlaceKind::Field { base, .. } if !self.is_union(base) => self.route(base),
            PlaceKind::Element { array, .. } => self.route(array),
            _ => Route::Declared,
        }
    }

    fn is_union(&self, place: &Place) -> bool {
        let record = self.settings.program.types.record(place.ty);
        record.is_some_and(|record| record.kind == RecordKind::Union)
    }

    /// The length that limits indices into `array`.
    ///
    /// Before C99, a last member of length 1 or 0 stood for a flexible one, and compilers allow it.
    fn bound(&self, array: &Place) -> Option<u64> {
        let types = &self.settings.program.types;
        let Type::Array { len: Some(len), .. } = types[array.ty] else { return None };
        let is_flexible = match &array.kind {
            PlaceKind::Field { base, index, .. } if len <= 1 => {
                let fields = types.record(base.ty).map_or(0, |record| record.fields().len());
                matches!(base.kind, PlaceKind::Deref(_)) && *index as usize + 1 == fields
            }
            _ => false,
        };
        (!is_flexible).then_some(len)
    }
}

/// Whether finding `place` plainly changes nothing.
fn is_simple(place: &Place) -> bool {
    fn is_simple_value(expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Int(_) => true,
            ExprKind::Convert { operand, .. } => is_simple_value(operand),
            ExprKind::Load(place) | ExprKind::AddressOf(place) => is_simple(place),
            _ => false,
        }
    }
    match &place.kind {
        PlaceKind::Local(_) | PlaceKind::Global(_) => true,
        PlaceKind::Deref(pointer) => is_simple_value(pointer),
        PlaceKind::Field { base, .. } => is_simple(base),
        PlaceKind::Element { array, index } => is_simple(array) && is_simple_value(index),
        PlaceKind::Temporary(..) => false,
    }
}

/// A size or offset, cut down to one that is still outside every object.
fn clamp(bytes: u64) -> u32 {
    bytes.min(Pointer::MAX_SIZE) as u32
}
