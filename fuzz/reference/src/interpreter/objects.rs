//! The objects of locals and of struct values, and the record of accesses that may race.

use std::ops::Range;

use phasefuzz_front::typed::{Initializer, Local};
use phasefuzz_front::types::TypeId;

use super::Interpreter;
use crate::code::Slot;
use crate::memory::{Access, Declaration, Route, Storage};
use crate::outcome::{Halt, Limit};
use crate::sequence::{Effect, Level};
use crate::value::{Kind, Pointer, Value};

/// Filling or copying this many bytes is one step, so that the budget bounds time.
const BYTES_PER_STEP: u64 = 16;

fn declaration_of(local: &Local) -> Declaration {
    let read_only = local.qualifiers.is_const;
    Declaration { storage: Storage::Variable, ty: Some(local.ty), align: local.align, read_only }
}

impl Interpreter<'_> {
    /// Makes an uninitialised object.
    pub(super) fn create(&mut self, size: u64, declaration: Declaration) -> Result<Pointer, Limit> {
        let object = self.memory.allocate(size, declaration)?;
        self.spend(size / BYTES_PER_STEP)?;
        Ok(object)
    }

    pub(super) fn create_local(&mut self, local: &Local) -> Result<Pointer, Limit> {
        self.create(self.program.types.size(local.ty), declaration_of(local))
    }

    /// Gives a parameter an object that holds the argument in its slot.
    pub(super) fn adopt(&mut self, slot: Slot, param: &Local) -> Result<(), Halt> {
        let argument = *self.slot(slot);
        if let Some(ty) = self.program.types.scalar(param.ty) {
            let object = self.create(ty.size(), Declaration::default())?;
            self.memory.store(object, Access::whole(ty), argument)?;
            *self.slot(slot) = Value::owner(object);
        }
        let object = self.slot(slot).pointer();
        self.memory.object_mut(object)?.declaration = declaration_of(param);
        Ok(())
    }

    /// Makes the value of a local indeterminate.
    pub(super) fn forget(&mut self, slot: Slot) -> Result<(), Halt> {
        let value = *self.slot(slot);
        if value.kind == Kind::Owner {
            self.spend(self.memory.object(value.pointer())?.size as u64 / BYTES_PER_STEP)?;
            self.memory.forget(value.pointer());
        } else {
            *self.slot(slot) = Value::UNSET;
        }
        Ok(())
    }

    /// Pops the address of a local and the values of its initialiser, and stores them there.
    pub(super) fn initialise(&mut self, initializer: &Initializer) -> Result<(), Halt> {
        let local = self.pop().pointer();
        let object = self.memory.object_mut(local)?;
        let (size, read_only) = (object.size, std::mem::take(&mut object.declaration.read_only));
        self.spend(size as u64 / BYTES_PER_STEP)?;
        if initializer.zero_fill {
            self.memory.zero(local)?;
        }
        let first = self.stack.len() - initializer.stores.len();
        for (store, &value) in initializer.stores.iter().zip(&self.stack[first..]) {
            let to = local.moved(store.offset as i64);
            match self.program.types.scalar(store.value.ty) {
                Some(ty) => {
                    let access = Access { ty, field: store.bits, route: Route::Declared };
                    self.memory.store(to, access, value)?;
                }
                None => self.memory.copy_record(to, value.target()?, store.value.ty)?,
            }
        }
        self.unwind(first, self.sequencer.open_groups());
        self.memory.object_mut(local)?.declaration.read_only = read_only;
        Ok(())
    }

    /// Copies a struct or union to an object of its own.
    pub(super) fn load_record(&mut self, from: Pointer, ty: TypeId) -> Result<Value, Halt> {
        let size = self.program.types.size(ty);
        self.memory.holder(from, size)?;
        let copy = self.create(size, Declaration::default())?;
        self.memory.copy_record(copy, from, ty)?;
        self.touch_bytes(from, size, Effect::Read)?;
        Ok(Value::owner(copy))
    }

    pub(super) fn store_record(
        &mut self,
        to: Pointer,
        from: Pointer,
        ty: TypeId,
        level: Level,
    ) -> Result<(), Halt> {
        let size = self.program.types.size(ty);
        self.memory.copy_record(to, from, ty)?;
        self.spend(size / BYTES_PER_STEP)?;
        self.touch_bytes(to, size, Effect::Write(level))
    }

    /// Ends the life of the object that `value` owns, if it owns one.
    #[inline(always)]
    pub(super) fn dispose(&mut self, value: Value) {
        if value.kind == Kind::Owner {
            self.memory.release(value.pointer());
        }
    }

    /// Empties some of [`Self::slots`].
    #[inline(always)]
    pub(super) fn clear(&mut self, slots: Range<usize>) {
        for index in slots {
            let value = std::mem::replace(&mut self.slots[index], Value::UNSET);
            self.dispose(value);
        }
    }

    /// Abandons work in progress, until this many values and groups are left.
    #[inline(always)]
    pub(super) fn unwind(&mut self, values: usize, groups: usize) {
        while self.stack.len() > values {
            let value = self.pop();
            self.dispose(value);
        }
        self.sequencer.close_down_to(groups);
    }

    /// Records an access that has succeeded, to some bits counted from `at`.
    #[inline(always)]
    pub(super) fn touch(
        &mut self,
        at: Pointer,
        bits: impl FnOnce() -> Range<u64>,
        effect: Effect,
    ) -> Result<(), Halt> {
        if self.sequencer.open_groups() == 0 { Ok(()) } else { self.record(at, bits(), effect) }
    }

    /// As [`Self::touch`], for whole bytes.
    pub(super) fn touch_bytes(
        &mut self,
        at: Pointer,
        length: u64,
        effect: Effect,
    ) -> Result<(), Halt> {
        if length == 0 { Ok(()) } else { self.touch(at, || 0..8 * length, effect) }
    }

    /// Checks the target of an assignment against the writes of its operands.
    pub(super) fn check_target(
        &mut self,
        at: Pointer,
        bits: Range<u64>,
        level: Option<Level>,
    ) -> Result<(), Halt> {
        if bits.is_empty() {
            return Ok(());
        }
        self.memory.holder(at, bits.end.div_ceil(8))?;
        let bits = in_object(at, bits);
        self.memory.with_history(at, |history, size| {
            self.sequencer.check_target(history, size, bits, level)
        })
    }

    fn record(&mut self, at: Pointer, bits: Range<u64>, effect: Effect) -> Result<(), Halt> {
        let bits = in_object(at, bits);
        let race = self
            .memory
            .with_history(at, |history, size| self.sequencer.access(history, size, bits, effect))?;
        race.map_or(Ok(()), |race| self.note_race(race))
    }
}

/// Some bits counted from `at`, counted from the start of its object instead.
fn in_object(at: Pointer, bits: Range<u64>) -> Range<u64> {
    let start = 8 * at.offset() as u64;
    start + bits.start..start + bits.end
}
