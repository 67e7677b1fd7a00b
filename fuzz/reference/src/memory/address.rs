//! Computing with addresses.
//!
//! A program may learn an address's offset in its object and the low bits that the object's
//! alignment fixes. Anything more would differ between compilers, and even between passes.

use phasefuzz_front::typed::{BinaryOp, CompareOp};
use phasefuzz_front::types::{IntType, TypeId};

use super::{Memory, Object, Storage};
use crate::Undefined;
use crate::number::integer_compare;
use crate::value::{Kind, Pointer, Value};

/// No object lies this near to address zero, so such numbers serve as special pointers.
const NULL_PAGE: u64 = 4096;

impl Memory<'_> {
    /// Checks that `pointer` leads to something that may be accessed as a `ty`.
    #[inline(always)]
    pub fn follow(&mut self, pointer: Pointer, ty: TypeId, align: u32) -> Result<(), Undefined> {
        let object = self.object(pointer)?;
        let (declaration, offset) = (object.declaration, pointer.offset());
        // The access that follows fails, and has the better message.
        if offset >= object.size {
            return Ok(());
        }
        if (offset as u64 | declaration.align) & u64::from(align - 1) != 0 {
            return Err(Undefined::Misaligned);
        }
        match declaration.ty {
            Some(declared) if !self.shapes.admits(declared, offset as u64, ty, self.strict) => {
                Err(Undefined::Aliasing)
            }
            _ => Ok(()),
        }
    }

    /// Moves a pointer, which must stay inside its object or just past it.
    #[inline(always)]
    pub fn add(&self, pointer: Value, bytes: i128) -> Result<Value, Undefined> {
        if pointer.kind != Kind::Address {
            return match pointer.known()? {
                _ if bytes == 0 && !self.strict => Ok(pointer),
                bits if bits == 0 || self.strict => Err(pointer.pointer().why_invalid()),
                bits => Ok(Value::plain(bits.wrapping_add(bytes as i64))),
            };
        }
        let pointer = pointer.pointer();
        let size = self.object(pointer)?.size as i128;
        if !(0..=size).contains(&(pointer.offset() as i128 + bytes)) {
            return Err(Undefined::OutOfBounds);
        }
        Ok(Value::address(pointer.moved(bytes as i64)))
    }

    /// The bytes between two pointers.
    pub fn distance(&self, left: Value, right: Value) -> Result<i64, Undefined> {
        match (left.kind, right.kind) {
            (Kind::Address, Kind::Address) if left.pointer().same_object(right.pointer()) => {
                self.check_live_if_strict(left)?;
            }
            (Kind::Plain, Kind::Plain) if !self.strict => {}
            (Kind::Address | Kind::Plain, Kind::Address | Kind::Plain) => {
                return Err(Undefined::UnrelatedPointers);
            }
            _ => return Err(why_unknown(left, right)),
        }
        Ok(left.bits.wrapping_sub(right.bits))
    }

    /// Compares two pointers or integers, not both plain.
    pub fn compare(&self, op: CompareOp, left: Value, right: Value) -> Result<bool, Undefined> {
        let is_equality = matches!(op, CompareOp::Eq | CompareOp::Ne);
        let (address, other) =
            if left.kind == Kind::Address { (left, right) } else { (right, left) };
        match (address.kind, other.kind) {
            (Kind::Address, Kind::Address) if left.pointer().same_object(right.pointer()) => {}
            (Kind::Address, Kind::Address | Kind::Plain) if !is_equality => {
                return Err(Undefined::UnrelatedPointers);
            }
            (Kind::Address, Kind::Address)
                if !self.may_coincide(left.pointer(), right.pointer())? => {}
            (Kind::Address, Kind::Plain) if other.bits.unsigned_abs() < NULL_PAGE => {}
            _ => return Err(why_unknown(left, right)),
        }
        self.check_live_if_strict(address)?;
        Ok(integer_compare(op, IntType::ULong, left.bits, right.bits))
    }

    /// Applies an integer operator to two values, not both plain.
    #[cold]
    pub fn binary(&self, op: BinaryOp, left: Value, right: Value) -> Result<Value, Undefined> {
        use BinaryOp::{Add, And, Or, Rem, Sub, Xor};
        let (pointer, number) = match (left.kind, right.kind) {
            (Kind::Address, Kind::Address)
                if op == Sub && left.pointer().same_object(right.pointer()) =>
            {
                return Ok(Value::plain(left.bits - right.bits));
            }
            (Kind::Address, Kind::Plain) => (left.pointer(), right.bits as u64),
            (Kind::Plain, Kind::Address) if matches!(op, Add | And | Or | Xor) => {
                (right.pointer(), left.bits as u64)
            }
            _ => return Err(why_unknown(left, right)),
        };
        let align = self.object(pointer)?.declaration.align;
        let result = Pointer(match op {
            Add => pointer.0.wrapping_add(number),
            Sub => pointer.0.wrapping_sub(number),
            Or if number < align => pointer.0 | number,
            Xor if number < align => pointer.0 ^ number,
            And if !number < align => pointer.0 & number,
            And if number < align => return Ok(Value::plain((pointer.0 & number) as i64)),
            Rem if number.is_power_of_two() && number <= align => {
                return Ok(Value::plain((pointer.0 % number) as i64));
            }
            _ => return Err(Undefined::Address),
        });
        if result.same_object(pointer) {
            Ok(Value::address(result))
        } else {
            Err(Undefined::Address)
        }
    }

    /// A pointer's value is indeterminate once its object dies, though programs test it all the same.
    fn check_live_if_strict(&self, address: Value) -> Result<(), Undefined> {
        if self.strict {
            self.object(address.pointer())?;
        }
        Ok(())
    }

    /// Whether some layout of memory makes pointers into two objects equal.
    fn may_coincide(&self, a: Pointer, b: Pointer) -> Result<bool, Undefined> {
        let (a, b) = ((self.object(a)?, a.offset()), (self.object(b)?, b.offset()));
        let precedes = |(first, end): (&Object, usize), (second, start): (&Object, usize)| {
            let is_data =
                |object: &Object| !matches!(object.declaration.storage, Storage::Function(_));
            let on_heap = |object: &Object| object.declaration.storage == Storage::Heap;
            // Even an empty block has an address of its own.
            let ends_there = end >= first.size && !(on_heap(first) && end == 0);
            let neighbours = is_data(first) && is_data(second) && on_heap(first) == on_heap(second);
            ends_there && start == 0 && neighbours
        };
        let literals =
            [a.0, b.0].iter().all(|object| object.declaration.storage == Storage::Literal);
        let shared = literals && a.0.bytes_from(a.1) == b.0.bytes_from(b.1);
        Ok(shared || precedes(a, b) || precedes(b, a))
    }
}

/// What is wrong with computing on two values, not both plain.
fn why_unknown(left: Value, right: Value) -> Undefined {
    let uninitialised = |value: &Value| value.why_unknown() == Undefined::Uninitialised;
    [left, right].into_iter().find(uninitialised).unwrap_or(left).why_unknown()
}
