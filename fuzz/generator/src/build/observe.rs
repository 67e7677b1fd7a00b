//! Makes values reach the output, by hashing them into a checksum.
//!
//! Each value is widened to 64 bits first, because a dropped extension leaves the low bits right.
//! The hash is written in place, as a call would end every optimisation around it.

use phasefuzz_front::syntax::RecordKind;
use phasefuzz_front::typed::{BinaryOp, CompareOp};
use phasefuzz_front::types::{IntType, Scalar};
use phasefuzz_reference::Number;
use smallvec::SmallVec;

use super::place::sparse_indices;
use super::scope::Frame;
use super::{Builder, next_name};
use crate::model::*;
use crate::{Feature, Features};

/// Odd, so that no step of the hash loses what came before.
const MULTIPLIER: i32 = 31;

/// Keeps a signed checksum from overflowing.
const PRIME: i32 = 65521;

const VALUES_PER_LINE: usize = 4;

type Values = SmallVec<[ExprId; 8]>;

/// The checksum before the first chapter, in the widest type that wraps.
pub(crate) fn first_checksum(features: Features) -> Number {
    let ty = match (features.contains(Feature::Unsigned), features.contains(Feature::Long)) {
        (true, true) => IntType::ULong,
        (true, false) => IntType::UInt,
        (false, _) => IntType::Int,
    };
    Number::Int(ty, 0)
}

impl Builder<'_, '_> {
    /// Hashes `values`, which are numbers, in order. Only a lone one may have an effect.
    pub(super) fn observe(&mut self, values: &[ExprId]) {
        let Some(sink) = self.frame.sink else { return };
        let wraps = self.has(Feature::Unsigned);
        for line in values.chunks(if wraps { VALUES_PER_LINE } else { 1 }) {
            let target = self.var(sink);
            let hashed = line.iter().fold(target, |hash, &value| self.hash(hash, value));
            self.push_assignment(target, hashed);
        }
    }

    fn hash(&mut self, hash: ExprId, value: ExprId) -> ExprId {
        let value =
            if self.type_of(value).is_floating() { self.integer_from(value) } else { value };
        if !self.has(Feature::Unsigned) && !self.has(Feature::Division) {
            return self.exprs.binary(BinaryOp::Add, hash, value);
        }
        let scaled = self.exprs.with_int(BinaryOp::Mul, hash, MULTIPLIER);
        if self.has(Feature::Unsigned) {
            return self.exprs.binary(BinaryOp::Add, scaled, value);
        }
        let reduced = self.exprs.with_int(BinaryOp::Rem, value, PRIME);
        let sum = self.exprs.binary(BinaryOp::Add, scaled, reduced);
        self.exprs.with_int(BinaryOp::Rem, sum, PRIME)
    }

    /// An integer that tells as much about a floating value as the dialect can.
    fn integer_from(&mut self, value: ExprId) -> ExprId {
        if let Some(function) = self.float_bits {
            self.frame.cost += 10 * self.frame.repeats;
            let target = self.exprs.add(Type::Routine(function), Kind::Function(function));
            let args = self.exprs.add_list(&[value]);
            return self.exprs.add(IntType::ULong, Kind::Call(target, args));
        }
        if self.has(Feature::Casts) {
            let ty = if self.has(Feature::Long) { IntType::Long } else { IntType::Int };
            let scaled = self.exprs.with_int(BinaryOp::Mul, value, 16);
            return self.exprs.cast(ty, scaled);
        }
        let bound = self.floating_constant(Scalar::Double, 0.0);
        let comparison =
            Comparison { op: CompareOp::Le, subject: value, bound, tie: Some(0), mirrored: false };
        self.exprs.add(Type::INT, Kind::Compare(comparison))
    }

    /// Defines the function that gives the bits of a `double`.
    pub(super) fn define_float_bits(&mut self) {
        use Feature::{Floats, Functions, Long, Unions, Unsigned};
        if !self.has_all(&[Floats, Functions, Long, Unions, Unsigned]) {
            return;
        }
        let (double, word) = (Type::Number(Scalar::Double), IntType::ULong.into());
        let name = next_name("bits", &mut self.names.records);
        let members = [(double, None), (word, None)];
        let union =
            Type::Record(self.chapter.types.add_record(name.clone(), RecordKind::Union, &members));
        self.frame = Frame { charged: self.exprs.count(), ..Frame::default() };
        let parameter = self.local("x", double, None);
        let (value, both) = (self.var(parameter), self.declare_hidden(union, None));
        let both = self.var(both);
        let (as_double, as_word) = (self.field(both, 0), self.field(both, 1));
        self.push_assignment(as_double, value);
        self.push(Stmt::Return(Some(as_word)));
        self.lines += 6;
        let function = self.reserve_function(name, word, 1);
        self.chapter.functions[function].is_static = self.has(Feature::Static);
        self.complete_function(function, vec![parameter]);
        self.float_bits = Some(function);
    }

    /// Observes the variable at `slot` now, if it is a number that the checksum has not seen.
    pub(super) fn observe_slot(&mut self, slot: usize) {
        let value = self.var(self.scope[slot].variable);
        if self.scope[slot].is_unobserved && matches!(self.type_of(value), Type::Number(_)) {
            self.scope[slot].is_unobserved = self.frame.sink.is_none();
            self.observe(&[value]);
        }
    }

    /// Observes the variables from `first` on, which end here, and what the block wrote.
    pub(super) fn observe_slots_from(&mut self, first: usize) {
        if self.frame.sink.is_none() {
            return;
        }
        let mut values: Values = self.frame.written.drain(..).collect();
        for index in first..self.scope.len() {
            let slot = self.scope[index];
            if slot.is_unobserved || slot.has_escaped {
                let variable = self.var(slot.variable);
                self.gather(variable, &mut values);
            }
        }
        // Outer variables ride along where the line has room, as the next trip may overwrite them.
        let may_start_line = self.frame.repeats > 1 && self.dice.chance(35);
        for index in (0..first).rev() {
            let slot = self.scope[index];
            let is_number = matches!(self.chapter.variables[slot.variable].ty, Type::Number(_));
            let has_room = if values.is_empty() {
                may_start_line
            } else {
                !values.len().is_multiple_of(VALUES_PER_LINE)
            };
            if slot.is_unobserved && is_number && has_room && self.dice.chance(50) {
                values.push(self.var(slot.variable));
            }
        }
        self.observe(&values);
    }

    /// Observes every number in an object.
    pub(super) fn observe_contents(&mut self, object: ExprId) {
        let mut values = Values::new();
        self.gather(object, &mut values);
        self.observe(&values);
    }

    /// Adds the numbers in an object to `values`. Those of a long array get a loop at once.
    fn gather(&mut self, object: ExprId, values: &mut Values) {
        match self.type_of(object) {
            Type::Number(_) => values.push(object),
            Type::Record(record) => {
                let record = &self.chapter.types.records[record];
                let count = if record.kind == RecordKind::Union { 1 } else { record.fields.len() };
                for index in 0..count {
                    let field = self.field(object, index);
                    self.gather(field, values);
                }
            }
            Type::Array(element, length) => {
                let indices: SmallVec<[u32; 4]> =
                    match (self.chapter.types.get(element), sparse_indices(length)) {
                        (Type::Pointer(..) | Type::Routine(_), _) => return,
                        (_, Some(indices)) => indices[..].into(),
                        (Type::Number(_), _) if length as usize <= VALUES_PER_LINE => {
                            (0..length).collect()
                        }
                        _ => {
                            return self.plain_loop(length, |this, index| {
                                let element = this.element(object, index);
                                this.observe_contents(element);
                            });
                        }
                    };
                for index in indices {
                    let index = self.exprs.int(index);
                    let element = self.element(object, index);
                    self.gather(element, values);
                }
            }
            Type::Void | Type::Pointer(..) | Type::Routine(_) => {}
        }
    }
}
