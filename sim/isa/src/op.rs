//! What the table says about an operation, each fact in constant time.

use std::fmt;

use crate::table::ROWS;
use crate::{Format, Op, Operand, RegClass};

/// What an operation does, as finely as a pipeline tells operations apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// Integer arithmetic that takes one step.
    Alu,
    /// Integer multiplication.
    Multiply,
    /// Integer division and remainder.
    Divide,
    /// A load into either register file.
    Load,
    /// A store from either register file.
    Store,
    /// An access of the A extension.
    Atomic,
    /// A conditional branch.
    Branch,
    /// `jal` and `jalr`.
    Jump,
    /// Floating-point addition, multiplication and conversion.
    Float,
    /// Floating-point division and square root.
    FloatDivide,
    /// Floating-point moves, sign changes and comparisons, which never round.
    FloatMove,
    /// Fences, environment calls and accesses to control and status registers.
    System,
}

/// The part of the instruction set that an operation comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Extension {
    /// The base set.
    I,
    /// Multiplication and division.
    M,
    /// Atomics.
    A,
    /// Single precision.
    F,
    /// Double precision.
    D,
    /// Control and status registers.
    Zicsr,
    /// The instruction fence.
    Zifencei,
    /// Address generation.
    Zba,
    /// Basic bit manipulation.
    Zbb,
    /// Single-bit operations.
    Zbs,
    /// Conditional zeroing.
    Zicond,
}

/// How an operation touches memory. Its [`Kind`] gives the direction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    /// The width in bytes.
    pub bytes: u8,
    /// Whether the value read is sign-extended. False for stores and floating-point loads.
    pub signed: bool,
}

/// A row of the table, with what follows from it worked out at compile time.
pub(crate) struct Row {
    mnemonic: &'static str,
    pub(crate) bits: u32,
    /// The bits of the encoding that identify the operation.
    pub(crate) mask: u32,
    pub(crate) format: Format,
    /// The files of `rd`, `rs1`, `rs2` and `rs3`.
    pub(crate) classes: [Option<RegClass>; 4],
    /// The bits of the encoding that hold those registers.
    pub(crate) register_bits: u32,
    /// The least and the greatest immediate.
    imm_bounds: (i32, i32),
    kind: Kind,
    extension: Extension,
}

impl Row {
    pub(crate) const fn new(
        mnemonic: &'static str,
        bits: u32,
        format: Format,
        files: &str,
        kind: Kind,
        extension: Extension,
    ) -> Row {
        let mut classes = [None; 4];
        let mut files = files.as_bytes();
        let mut field = 0;
        while field < classes.len() {
            if has_register(format, field) {
                let (file, rest) = files.split_first().expect("a file for each register");
                classes[field] = Some(if *file == b'F' { RegClass::Float } else { RegClass::Int });
                files = rest;
            }
            field += 1;
        }
        assert!(files.is_empty());
        let mask = crate::encoding::identifying_bits(format);
        let (register_bits, range) = (crate::encoding::register_bits(classes), format.imm_range());
        let imm_bounds = (*range.start() as i32, *range.end() as i32);
        Row { mnemonic, bits, mask, format, classes, register_bits, imm_bounds, kind, extension }
    }
}

const fn has_register(format: Format, field: usize) -> bool {
    let mut operands = format.operands();
    while let [operand, rest @ ..] = operands {
        if let (Operand::Rd, 0)
        | (Operand::Rs1 | Operand::Address | Operand::Base, 1)
        | (Operand::Rs2, 2)
        | (Operand::Rs3, 3) = (operand, field)
        {
            return true;
        }
        operands = rest;
    }
    false
}

impl Op {
    #[inline]
    pub(crate) const fn row(self) -> &'static Row {
        &ROWS[self as usize]
    }

    /// The name in assembly.
    #[inline]
    pub const fn mnemonic(self) -> &'static str {
        self.row().mnemonic
    }

    /// Which operands it has.
    #[inline]
    pub const fn format(self) -> Format {
        self.row().format
    }

    /// What it does.
    #[inline]
    pub const fn kind(self) -> Kind {
        self.row().kind
    }

    /// Where it comes from.
    #[inline]
    pub const fn extension(self) -> Extension {
        self.row().extension
    }

    /// The file of `rd`, if it writes a register.
    #[inline]
    pub const fn rd_class(self) -> Option<RegClass> {
        self.row().classes[0]
    }

    /// The files of `rs1`, `rs2` and `rs3`, for those that it reads.
    #[inline]
    pub const fn source_classes(self) -> [Option<RegClass>; 3] {
        let [_, sources @ ..] = self.row().classes;
        sources
    }

    /// Whether its `imm` can be `value`.
    #[inline]
    pub fn accepts_imm(self, value: i64) -> bool {
        let Row { format, imm_bounds: (least, greatest), .. } = *self.row();
        let is_target = matches!(format, Format::Branch | Format::Jump);
        (least.into()..=greatest.into()).contains(&value) && !(is_target && value % 2 != 0)
    }

    /// How it touches memory, if it does.
    #[inline]
    pub const fn access(self) -> Option<Access> {
        let row = self.row();
        let funct3 = row.bits >> 12 & 7;
        let signed = funct3 < 4 && matches!(row.classes[0], Some(RegClass::Int));
        match row.kind {
            Kind::Load | Kind::Store | Kind::Atomic => {
                Some(Access { bytes: 1 << (funct3 & 3), signed })
            }
            _ => None,
        }
    }

    /// Whether swapping `rs1` and `rs2` changes nothing.
    #[inline]
    pub const fn is_commutative(self) -> bool {
        use Op::*;
        matches!(self, Add | Addw | And | Or | Xor | Xnor | Mul | Mulw | Mulh | Mulhu | Beq | Bne)
            || matches!(self, Min | Minu | Max | Maxu)
            || matches!(self, FaddS | FmulS | FminS | FmaxS | FeqS)
            || matches!(self, FaddD | FmulD | FminD | FmaxD | FeqD)
    }

    /// For a conditional branch, the one that is taken exactly when this one is not.
    #[inline]
    pub const fn negated_branch(self) -> Option<Op> {
        Some(match self {
            Op::Beq => Op::Bne,
            Op::Bne => Op::Beq,
            Op::Blt => Op::Bge,
            Op::Bge => Op::Blt,
            Op::Bltu => Op::Bgeu,
            Op::Bgeu => Op::Bltu,
            _ => return None,
        })
    }
}

impl fmt::Display for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.mnemonic())
    }
}
