//! Conversions between scalar types, in place.

use phasefuzz_front::types::{IntType, Scalar};
use phasefuzz_isa::{Op, Rounding};

use super::builder::{Operand, TRANSIT};
use super::fault;
use super::function::Lowerer;

use crate::fault::Fault;
use crate::ir::{Kind, Reg};

pub(super) const SKIPS_ZERO_EXTENSION: Fault = fault(
    "baseline-skips-zero-extension",
    "widens an `unsigned` to 64 bits without clearing the upper half",
);

pub(super) const SKIPS_TRUNCATION: Fault = fault(
    "baseline-skips-truncation",
    "narrows a 64-bit integer to 32 bits but leaves the upper half as it was",
);

/// The integer that a scalar is to the machine, unless it is floating.
pub(super) fn as_integer(scalar: Scalar) -> Option<IntType> {
    match scalar {
        Scalar::Int(int) => Some(int),
        Scalar::Pointer => Some(IntType::ULong),
        Scalar::Float | Scalar::Double => None,
    }
}

/// Whether a store of the narrower type `to` does all that the conversion would.
pub(super) fn only_truncates(from: Scalar, to: Scalar) -> bool {
    as_integer(from)
        .zip(as_integer(to))
        .is_some_and(|(from, to)| to != IntType::Bool && to.size() <= from.size())
}

/// The single-precision or the double-precision operation, as `scalar` needs.
pub(super) fn by_precision(scalar: Scalar, single: Op, double: Op) -> Op {
    if scalar == Scalar::Float { single } else { double }
}

impl Lowerer<'_> {
    pub fn convert(&mut self, value: Operand, from: Scalar, to: Scalar) {
        match (as_integer(from), as_integer(to)) {
            _ if from == to => {}
            (_, Some(IntType::Bool)) => self.is_nonzero(value, from),
            (Some(from), Some(to)) => self.resize(value.int, from, to),
            (Some(from), None) => self.code.unary(from_integer(from, to), value.float, value.int),
            (None, Some(to)) => {
                let (op, rounding) = (to_integer(from, to.promoted()), Rounding::TowardZero);
                self.code.emit(Kind::Unary { op, rd: value.int, rs: value.float, rounding });
                self.resize(value.int, to.promoted(), to);
            }
            (None, None) => {
                let op = by_precision(to, Op::FcvtSD, Op::FcvtDS);
                self.code.unary(op, value.float, value.float);
            }
        }
    }

    /// Leaves 1 in the integer register if the value is zero, and 0 if not.
    pub fn is_zero(&mut self, value: Operand, scalar: Scalar) {
        if scalar.is_floating() {
            self.code.move_bits(TRANSIT.float, Reg::ZERO, scalar.size());
            let op = by_precision(scalar, Op::FeqS, Op::FeqD);
            self.code.binary(op, value.int, value.float, TRANSIT.float);
        } else {
            self.code.immediate(Op::Sltiu, value.int, value.int, 1);
        }
    }

    /// Leaves 0 in the integer register if the value is zero, and 1 if not.
    pub fn is_nonzero(&mut self, value: Operand, scalar: Scalar) {
        if scalar.is_floating() {
            self.is_zero(value, scalar);
            self.code.immediate(Op::Xori, value.int, value.int, 1);
        } else {
            self.code.binary(Op::Sltu, value.int, Reg::ZERO, value.int);
        }
    }

    fn resize(&mut self, reg: Reg, from: IntType, to: IntType) {
        let fits = to.holds(from.min_value()) && to.holds(from.max_value());
        match to.size() {
            8 if from == IntType::UInt && !self.faults.has(&SKIPS_ZERO_EXTENSION) => {
                self.code.extend(reg, 32, false)
            }
            4 if from.size() == 8 && !self.faults.has(&SKIPS_TRUNCATION) => {
                self.code.extend(reg, 32, true)
            }
            1 | 2 if !fits => self.code.extend(reg, to.width(), to.is_signed()),
            _ => {}
        }
    }
}

fn from_integer(from: IntType, to: Scalar) -> Op {
    match (from.size(), from.is_signed()) {
        (8, true) => by_precision(to, Op::FcvtSL, Op::FcvtDL),
        (8, false) => by_precision(to, Op::FcvtSLu, Op::FcvtDLu),
        (_, true) => by_precision(to, Op::FcvtSW, Op::FcvtDW),
        (_, false) => by_precision(to, Op::FcvtSWu, Op::FcvtDWu),
    }
}

fn to_integer(from: Scalar, to: IntType) -> Op {
    match (to.size(), to.is_signed()) {
        (8, true) => by_precision(from, Op::FcvtLS, Op::FcvtLD),
        (8, false) => by_precision(from, Op::FcvtLuS, Op::FcvtLuD),
        (_, true) => by_precision(from, Op::FcvtWS, Op::FcvtWD),
        (_, false) => by_precision(from, Op::FcvtWuS, Op::FcvtWuD),
    }
}
