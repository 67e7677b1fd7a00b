//! Loads, stores and copies of any size and alignment.
//!
//! No access is misaligned: what packing leaves unaligned is moved in smaller pieces. Copies are
//! made in line, because a program may define a `memcpy` of its own. These routines use only `t`
//! registers, so they are safe while arguments wait in theirs.

use phasefuzz_front::types::{BitField, IntType, Scalar};
use phasefuzz_isa::{self as isa, Op};

use super::builder::{Builder, physical};
use super::fault;
use super::function::Lowerer;
use crate::fault::Fault;
use crate::ir::{Access, Address, Base, Class, Kind, Reg};

pub(super) const UNSIGNED_LOAD: Fault = fault(
    "baseline-unsigned-load",
    "loads an `unsigned` with `lwu`, though all other code keeps it sign-extended",
);

/// A longer copy or fill is a loop.
const MAX_UNROLLED_PIECES: u64 = 16;

/// Holds the unit of a bit-field while it is changed.
const UNIT: Reg = physical(isa::Reg::T2);
/// Holds the part of a bit-field that lies in a ninth byte.
const OVERHANG: Reg = physical(isa::Reg::T4);
/// The cursors of a loop that copies.
const TO: Reg = physical(isa::Reg::T4);
const FROM: Reg = physical(isa::Reg::T5);

/// Memory that the code can address now, and what is known about it.
#[derive(Clone, Copy)]
pub(super) struct Location {
    pub address: Address,
    pub access: Access,
    pub align: u64,
}

impl Location {
    /// Memory of which only the alignment is known.
    pub fn unknown(base: Base, align: u64) -> Location {
        Location { address: base.into(), access: Access::default(), align }
    }

    /// The same memory, now that `reg` holds its address.
    pub fn via(self, reg: Reg) -> Location {
        Location { address: Base::Reg(reg).into(), ..self }
    }

    /// The memory `bytes` further on, in the same object.
    pub fn at(self, bytes: u64) -> Location {
        let address = Address { offset: self.address.offset + bytes as i32, ..self.address };
        Location { address, align: 1 << (self.align | bytes).trailing_zeros(), ..self }
    }
}

/// Splits `size` bytes into the widest aligned pieces, as offset and width.
fn pieces(size: u64, align: u64) -> impl Iterator<Item = (u64, u64)> {
    let mut offset = 0;
    std::iter::from_fn(move || {
        let width = 1 << (size - offset).min(align).min(8).checked_ilog2()?;
        offset += width;
        Some((offset - width, width))
    })
}

/// Whether an integer of this type and width is sign-extended in a register.
pub(super) fn is_sign_extended(int: IntType, width: u32) -> bool {
    int.is_signed() || (int.size() == 4 && width == 32)
}

impl Lowerer<'_> {
    pub fn load_scalar(&mut self, rd: Reg, from: Location, scalar: Scalar) {
        let signed = match scalar {
            Scalar::Int(IntType::UInt) if self.faults.has(&UNSIGNED_LOAD) => false,
            Scalar::Int(int) => is_sign_extended(int, int.width()),
            _ => false,
        };
        self.code.load(rd, from, scalar.size(), signed);
    }
}

impl Builder {
    /// Loads one to eight bytes into a register of either class, which may be the base.
    pub fn load(&mut self, rd: Reg, from: Location, size: u64, signed: bool) {
        if size.is_power_of_two() && size <= from.align {
            return self.load_aligned(rd, from, size, signed);
        }
        if rd.class() == Class::Float {
            self.load(Reg::T0, from, size, false);
            return self.move_bits(rd, Reg::T0, size);
        }
        for (offset, width) in pieces(size, from.align) {
            let is_last = offset + width == size;
            let piece = if offset == 0 { Reg::T0 } else { Reg::T1 };
            self.load_aligned(piece, from.at(offset), width, signed && is_last);
            if offset > 0 {
                self.shift(Op::Slli, piece, piece, 8 * offset as u32);
                self.binary(Op::Or, if is_last { rd } else { Reg::T0 }, Reg::T0, piece);
            }
        }
    }

    /// Stores the low one to eight bytes of a register of either class, and leaves it intact.
    pub fn store(&mut self, rs: Reg, to: Location, size: u64) {
        if rs.class() == Class::Float && size > to.align {
            self.move_bits(Reg::T1, rs, size);
            return self.store(Reg::T1, to, size);
        }
        for (offset, width) in pieces(size, to.align) {
            let piece = if offset == 0 { rs } else { Reg::T0 };
            self.shift(Op::Srli, piece, rs, 8 * offset as u32);
            self.store_aligned(piece, to.at(offset), width);
        }
    }

    pub fn load_bits(&mut self, rd: Reg, unit: Location, bits: BitField, signed: bool) {
        if let Some((low, high)) = split_ninth_byte(bits) {
            self.load_bits(OVERHANG, unit.at(8), high, signed);
            self.shift(Op::Slli, OVERHANG, OVERHANG, low.width.into());
            self.load_bits(rd, unit, low, false);
            return self.binary(Op::Or, rd, rd, OVERHANG);
        }
        let above = u32::from(64 - bits.width);
        self.load(rd, unit, bits.unit.into(), false);
        self.shift(Op::Slli, rd, rd, above - u32::from(bits.shift));
        self.shift(if signed { Op::Srai } else { Op::Srli }, rd, rd, above);
    }

    /// Stores the low bits of `rs`, and leaves it intact.
    pub fn store_bits(&mut self, rs: Reg, unit: Location, bits: BitField) {
        if let Some((low, high)) = split_ninth_byte(bits) {
            self.store_bits(rs, unit, low);
            self.shift(Op::Srli, OVERHANG, rs, low.width.into());
            return self.store_bits(OVERHANG, unit.at(8), high);
        }
        let above = u32::from(64 - bits.width);
        let mask = u64::MAX >> above << bits.shift;
        self.load(UNIT, unit, bits.unit.into(), false);
        self.with_constant((Op::And, Op::Andi), UNIT, UNIT, !mask as i64);
        self.shift(Op::Slli, Reg::T0, rs, above);
        self.shift(Op::Srli, Reg::T0, Reg::T0, above - u32::from(bits.shift));
        self.binary(Op::Or, UNIT, UNIT, Reg::T0);
        self.store(UNIT, unit, bits.unit.into());
    }

    /// Copies between objects that are the same or apart.
    pub fn copy(&mut self, to: Location, from: Location, size: u64) {
        self.fill(to, Some(from), size);
    }

    pub fn zero(&mut self, to: Location, size: u64) {
        self.fill(to, None, size);
    }

    /// Fills `to` from `from`, or else with zeros.
    fn fill(&mut self, mut to: Location, mut from: Option<Location>, mut size: u64) {
        let width = from.map_or(8, |from| from.align).min(to.align).min(8);
        if size / width > MAX_UNROLLED_PIECES {
            self.take_address(TO, to.address);
            to = to.via(TO);
            from =
                from.inspect(|from| self.take_address(FROM, from.address)).map(|it| it.via(FROM));
            self.fill_loop(to, from, width, size - size % width);
            size %= width;
        }
        for (offset, width) in pieces(size, width) {
            self.fill_piece(to.at(offset), from.map(|from| from.at(offset)), width);
        }
    }

    fn fill_loop(&mut self, to: Location, from: Option<Location>, width: u64, size: u64) {
        let end = Reg::T1;
        self.add_constant(end, TO, size as i64);
        let again = self.start_block();
        self.fill_piece(to, from, width);
        self.add_constant(TO, TO, width as i64);
        if from.is_some() {
            self.add_constant(FROM, FROM, width as i64);
        }
        self.branch(Op::Bne, TO, end, again);
    }

    fn fill_piece(&mut self, to: Location, from: Option<Location>, width: u64) {
        let Some(from) = from else { return self.store_aligned(Reg::ZERO, to, width) };
        self.load_aligned(Reg::T0, from, width, true);
        self.store_aligned(Reg::T0, to, width);
    }

    fn load_aligned(&mut self, rd: Reg, from: Location, width: u64, signed: bool) {
        let op = match (rd.class(), width, signed) {
            (Class::Float, 4, _) => Op::Flw,
            (Class::Float, ..) => Op::Fld,
            (_, 1, true) => Op::Lb,
            (_, 1, false) => Op::Lbu,
            (_, 2, true) => Op::Lh,
            (_, 2, false) => Op::Lhu,
            (_, 4, true) => Op::Lw,
            (_, 4, false) => Op::Lwu,
            _ => Op::Ld,
        };
        self.emit(Kind::Load { op, rd, address: from.address, access: from.access });
    }

    fn store_aligned(&mut self, rs: Reg, to: Location, width: u64) {
        let op = match (rs.class(), width) {
            (Class::Float, 4) => Op::Fsw,
            (Class::Float, _) => Op::Fsd,
            (_, 1) => Op::Sb,
            (_, 2) => Op::Sh,
            (_, 4) => Op::Sw,
            _ => Op::Sd,
        };
        self.emit(Kind::Store { op, rs, address: to.address, access: to.access });
    }
}

/// A packed bit-field may span nine bytes. It is then handled as two: in eight bytes, and in one.
fn split_ninth_byte(bits: BitField) -> Option<(BitField, BitField)> {
    let low = BitField { unit: 8, shift: bits.shift, width: 64 - bits.shift };
    (bits.unit > 8).then(|| (low, BitField { unit: 1, shift: 0, width: bits.width - low.width }))
}
