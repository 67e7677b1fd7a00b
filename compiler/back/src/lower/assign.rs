//! Assignments, compound assignments and initialisers.

use phasefuzz_front::typed::{Expr, ExprKind, Initializer, LocalId, Place, Update, UpdateOp};
use phasefuzz_front::types::{BitField, Scalar};

use super::builder::{LEFT, RESULT};
use super::convert::only_truncates;
use super::fault;
use super::function::Lowerer;
use super::memory::Location;
use crate::fault::Fault;
use crate::ir::{Kind, Reg};

pub(super) const UPDATE_UNWRAPPED: Fault = fault(
    "baseline-update-unwrapped",
    "a compound assignment to a `char` or `short` yields its value before it wraps",
);

pub(super) const BIT_FIELD_RESULT: Fault = fault(
    "baseline-bit-field-result",
    "an assignment to a bit-field yields the value before it is cut to the field's width",
);

/// What becomes of an assignment's value. If it is discarded, the store alone narrows it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Use {
    Read,
    Discarded,
}

impl Lowerer<'_> {
    pub fn assign(&mut self, place: &Place, value: &Expr, use_: Use) {
        let (to, ()) = self.place_then(place, LEFT.int, |this| match use_ {
            Use::Read => this.value(value),
            Use::Discarded => this.value_to_store(value),
        });
        self.write(place, to, use_);
    }

    /// Copies a struct or union, and returns where to.
    pub fn assign_record(&mut self, place: &Place, value: &Expr) -> Location {
        let (to, from) = self.place_then(place, LEFT.int, |this| this.record(value));
        self.code.copy(to, from, self.types.size(place.ty));
        to
    }

    pub fn update(&mut self, update: &Update, use_: Use) {
        let Update { place, op, operand, computation, postfix } = update;
        let (stored, computed) = (self.scalar(place.ty), self.scalar(*computation));
        let (location, ()) = self.place_then(place, Reg::A2, |this| this.value(operand));
        self.read(LEFT, place, location);
        self.convert(LEFT, stored, computed);
        match *op {
            UpdateOp::Binary(op) => self.code.arithmetic(op, computed),
            UpdateOp::PointerAdd { scale } => self.code.add_scaled(scale),
        }
        let new_value = if *postfix { Use::Discarded } else { use_ };
        let unwrapped = stored.size() < 4 && self.faults.has(&UPDATE_UNWRAPPED);
        if !only_truncates(computed, stored) || (new_value == Use::Read && !unwrapped) {
            self.convert(RESULT, computed, stored);
        }
        self.write(place, location, new_value);
        if *postfix && use_ == Use::Read {
            // The conversion for `++` and `--` changes no value, so the old one is still there.
            self.code.emit(Kind::Copy { rd: RESULT.of(stored), rs: LEFT.of(stored) });
        }
    }

    pub fn initialize(&mut self, local: LocalId, initializer: &Initializer) {
        let storage = self.locals[local];
        if initializer.zero_fill {
            let object = self.locate(storage);
            self.code.zero(object, self.types.size(self.body.locals[local].ty));
        }
        for store in &initializer.stores {
            if let Some(scalar) = self.types.scalar(store.value.ty) {
                self.value_to_store(&store.value);
                let to = self.locate(storage).at(store.offset);
                self.store_result(to, scalar, store.bits);
            } else {
                let from = self.record(&store.value);
                let to = self.locate(storage).at(store.offset);
                self.code.copy(to, from, self.types.size(store.value.ty));
            }
        }
    }

    /// Evaluates a scalar of which only the bytes that a store writes need be right.
    fn value_to_store(&mut self, value: &Expr) {
        match &value.kind {
            ExprKind::Convert { operand, .. }
                if only_truncates(self.scalar(operand.ty), self.scalar(value.ty)) =>
            {
                self.value(operand)
            }
            _ => self.value(value),
        }
    }

    /// Stores the result in `place`. If it is read, it becomes what the place now holds.
    fn write(&mut self, place: &Place, to: Location, use_: Use) {
        let scalar = self.scalar(place.ty);
        self.store_result(to, scalar, place.bit_field());
        if let (Use::Read, Some(bits), Scalar::Int(int)) = (use_, place.bit_field(), scalar)
            && u32::from(bits.width) < int.width()
            && !self.faults.has(&BIT_FIELD_RESULT)
        {
            self.code.extend(RESULT.int, bits.width.into(), int.is_signed());
        }
    }

    fn store_result(&mut self, to: Location, scalar: Scalar, bits: Option<BitField>) {
        match bits {
            Some(bits) => self.code.store_bits(RESULT.int, to, bits),
            None => self.code.store(RESULT.of(scalar), to, scalar.size()),
        }
    }

    /// Computes the address of `place`, keeps it while `evaluate` runs, and pops it into `base`.
    fn place_then<T>(
        &mut self,
        place: &Place,
        base: Reg,
        evaluate: impl FnOnce(&mut Self) -> T,
    ) -> (Location, T) {
        let location = self.place(place);
        self.code.push(RESULT.int);
        let evaluated = evaluate(self);
        self.code.pop(base);
        (location.via(base), evaluated)
    }
}
