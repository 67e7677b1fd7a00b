//! The instructions for C's operators, once the operands are in [`LEFT`] and [`RESULT`].

use phasefuzz_front::typed::{BinaryOp, CompareOp};
use phasefuzz_front::types::{IntType, Scalar};
use phasefuzz_isa::Op;

use super::builder::{Builder, LEFT, RESULT};
use super::convert::{as_integer, by_precision};
use crate::ir::{Kind, Overflow, Reg};

impl Builder {
    pub fn arithmetic(&mut self, op: BinaryOp, scalar: Scalar) {
        self.apply(op, scalar, LEFT.of(scalar));
    }

    pub fn negate(&mut self, scalar: Scalar) {
        if scalar.is_floating() {
            let op = by_precision(scalar, Op::FsgnjnS, Op::FsgnjnD);
            self.binary(op, RESULT.float, RESULT.float, RESULT.float);
        } else {
            self.apply(BinaryOp::Sub, scalar, Reg::ZERO);
        }
    }

    /// Moves the pointer on the left by the index on the right.
    pub fn add_scaled(&mut self, scale: i64) {
        // No object is large enough for an index into it to overflow.
        self.scale(Op::Mul, scale.unsigned_abs(), Overflow::Never);
        let op = if scale < 0 { Op::Sub } else { Op::Add };
        self.binary(op, RESULT.int, LEFT.int, RESULT.int);
    }

    /// The number of elements from the pointer on the right to that on the left.
    pub fn distance(&mut self, scale: u64) {
        self.binary(Op::Sub, RESULT.int, LEFT.int, RESULT.int);
        self.scale(Op::Div, scale, Overflow::Wraps);
    }

    pub fn compare(&mut self, op: CompareOp, scalar: Scalar) {
        let (mut left, mut right) = (LEFT.of(scalar), RESULT.of(scalar));
        // The machine has only the tests for "less", so the others swap their operands.
        if matches!(op, CompareOp::Gt | CompareOp::Ge) {
            (left, right) = (right, left);
        }
        match as_integer(scalar) {
            Some(int) => self.compare_integers(op, int, left, right),
            None => self.compare_floats(op, scalar, left, right),
        }
    }

    fn compare_integers(&mut self, op: CompareOp, int: IntType, low: Reg, high: Reg) {
        let (rd, less) = (RESULT.int, if int.is_signed() { Op::Slt } else { Op::Sltu });
        match op {
            CompareOp::Lt | CompareOp::Gt => self.binary(less, rd, low, high),
            CompareOp::Le | CompareOp::Ge => {
                self.binary(less, rd, high, low);
                self.immediate(Op::Xori, rd, rd, 1);
            }
            CompareOp::Eq => {
                self.binary(Op::Xor, rd, low, high);
                self.immediate(Op::Sltiu, rd, rd, 1);
            }
            CompareOp::Ne => {
                self.binary(Op::Xor, rd, low, high);
                self.binary(Op::Sltu, rd, Reg::ZERO, rd);
            }
        }
    }

    fn compare_floats(&mut self, op: CompareOp, scalar: Scalar, low: Reg, high: Reg) {
        let test = match op {
            CompareOp::Lt | CompareOp::Gt => by_precision(scalar, Op::FltS, Op::FltD),
            CompareOp::Le | CompareOp::Ge => by_precision(scalar, Op::FleS, Op::FleD),
            CompareOp::Eq | CompareOp::Ne => by_precision(scalar, Op::FeqS, Op::FeqD),
        };
        self.binary(test, RESULT.int, low, high);
        if op == CompareOp::Ne {
            self.immediate(Op::Xori, RESULT.int, RESULT.int, 1);
        }
    }

    fn apply(&mut self, op: BinaryOp, scalar: Scalar, rs1: Reg) {
        let (op, overflow) = match as_integer(scalar) {
            Some(int) => (integer_op(op, int), overflow(op, int)),
            None => (float_op(op, scalar), Overflow::Wraps),
        };
        let result = RESULT.of(scalar);
        self.emit(Kind::Binary { op, rd: result, rs1, rs2: result, overflow });
    }

    fn scale(&mut self, op: Op, size: u64, overflow: Overflow) {
        if size != 1 {
            self.constant(Reg::T0, size as i64);
            self.emit(Kind::Binary { op, rd: RESULT.int, rs1: RESULT.int, rs2: Reg::T0, overflow });
        }
    }
}

/// A left shift promises nothing: GCC and Clang let it reach the sign bit, and programs rely on it.
fn overflow(op: BinaryOp, int: IntType) -> Overflow {
    match op {
        BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul if int.is_signed() => Overflow::Never,
        _ => Overflow::Wraps,
    }
}

fn integer_op(op: BinaryOp, int: IntType) -> Op {
    let (word, double) = match (op, int.is_signed()) {
        (BinaryOp::Add, _) => (Op::Addw, Op::Add),
        (BinaryOp::Sub, _) => (Op::Subw, Op::Sub),
        (BinaryOp::Mul, _) => (Op::Mulw, Op::Mul),
        (BinaryOp::Div, true) => (Op::Divw, Op::Div),
        (BinaryOp::Div, false) => (Op::Divuw, Op::Divu),
        (BinaryOp::Rem, true) => (Op::Remw, Op::Rem),
        (BinaryOp::Rem, false) => (Op::Remuw, Op::Remu),
        (BinaryOp::And, _) => (Op::And, Op::And),
        (BinaryOp::Or, _) => (Op::Or, Op::Or),
        (BinaryOp::Xor, _) => (Op::Xor, Op::Xor),
        (BinaryOp::Shl, _) => (Op::Sllw, Op::Sll),
        (BinaryOp::Shr, true) => (Op::Sraw, Op::Sra),
        (BinaryOp::Shr, false) => (Op::Srlw, Op::Srl),
    };
    if int.size() == 8 { double } else { word }
}

fn float_op(op: BinaryOp, scalar: Scalar) -> Op {
    match op {
        BinaryOp::Add => by_precision(scalar, Op::FaddS, Op::FaddD),
        BinaryOp::Sub => by_precision(scalar, Op::FsubS, Op::FsubD),
        BinaryOp::Mul => by_precision(scalar, Op::FmulS, Op::FmulD),
        BinaryOp::Div => by_precision(scalar, Op::FdivS, Op::FdivD),
        _ => unreachable!("the checker allows {op:?} only on integers"),
    }
}
