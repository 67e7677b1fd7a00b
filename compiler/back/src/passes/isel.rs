//! `isel`: folds address arithmetic into loads and stores, and small constants into immediates.
//!
//! The instruction that was folded is deleted once nothing else reads its result.

use cranelift_entity::EntityRef;
use phasefuzz_isa::Op;

use super::{Context, Pass, Run};
use crate::analysis::{Cfg, Dominators, Source, Ssa, Value};
use crate::ir::{
    Address, Base, Class, Edits, Function, Kind, Module, Overflow, Point, Reg, Terminator,
};

pub(super) static PASS: Pass = Pass {
    name: "isel",
    summary: "folds address arithmetic into loads and stores, and small constants into immediates",
    parameters: &[],
    rules: RULES,
    faults: FAULTS,
    run: Run::Function(run),
};

rules! {
    ADDRESS = Rewrite("address", "folded the address of a slot or global into its user");
    OFFSET = Rewrite("offset", "folded the addition of a constant into its user");
    IMMEDIATE = Rewrite("immediate", "folded a constant into an immediate");
    ZERO = Rewrite("zero", "read `zero` in place of a constant");
    READ_LATER = Declined("read-later", "the register to fold is read later too");
    TOO_LARGE = Declined("too-large", "the constant does not fit an immediate");
}

faults! { "isel":
    READ_AGAIN = OFFSET("read-later", "deletes an addition that it folded, though the sum is read later");
    IMMEDIATE_RANGE = IMMEDIATE("immediate-range", "takes constants from 2048 to 4095 to fit twelve signed bits");
    SWAPPED_COMPARE = IMMEDIATE("swapped-compare", "swaps the operands of a comparison with a constant on its left");
    ANY_MASK = IMMEDIATE("invalid-mask", "makes an immediate of a 16-bit mask, which no instruction can hold");
}

struct Folder<'a, 'c> {
    function: &'a mut Function,
    ssa: &'a Ssa,
    /// The reads of each value that are left. It may overstate them.
    uses: Vec<u32>,
    /// The values whose instructions no longer read what `ssa` says.
    rebased: Vec<bool>,
    edits: Edits,
    cx: &'a mut Context<'c>,
}

fn run(function: &mut Function, _: &Module, cx: &mut Context) {
    let cfg = Cfg::new(function);
    let ssa = &Ssa::new(function, &cfg, &Dominators::new(&cfg));
    let uses = (0..ssa.value_count()).map(|value| ssa.uses(Value::new(value))).collect();
    let rebased = vec![false; ssa.value_count()];
    let mut folder = Folder { function, ssa, uses, rebased, edits: Edits::default(), cx };
    for &block in cfg.reverse_postorder() {
        folder.function.points(block).for_each(|point| folder.inst(point));
        let end = folder.function.end_of(block);
        if let Terminator::Branch { op, mut rs1, mut rs2, taken, otherwise } =
            folder.function.blocks[block].terminator
        {
            folder.read_zero(&mut rs1, ssa.sources(end)[0]);
            folder.read_zero(&mut rs2, ssa.sources(end)[1]);
            folder.function.blocks[block].terminator =
                Terminator::Branch { op, rs1, rs2, taken, otherwise };
        }
    }
    folder.edits.apply(function);
}

impl Folder<'_, '_> {
    fn definition(&self, value: Value) -> Option<(Point, Kind)> {
        let Source::Inst(point) = self.ssa.source(value) else { return None };
        Some((point, self.function[point]))
    }

    fn constant(&self, value: Value) -> Option<i64> {
        let (_, Kind::Const { value, .. }) = self.definition(value)? else { return None };
        Some(value)
    }

    /// Notes that one read of `value` is gone, and deletes its instruction with the last.
    fn release(&mut self, value: Value) {
        self.uses[value.index()] -= 1;
        if let (0, Source::Inst(point)) = (self.uses[value.index()], self.ssa.source(value)) {
            self.edits.remove(point);
        }
    }

    fn inst(&mut self, point: Point) {
        let mut kind = self.function[point];
        let [mut first, second] = self.ssa.sources(point);
        if let Kind::Binary { op, rd, rs1, rs2, overflow } = kind {
            if let Some((op, imm)) = self.immediate(op, second) {
                kind = Kind::Immediate { op, rd, rs: rs1, imm, overflow };
            } else if (op.is_commutative() || op == Op::Slt && self.cx.fault(SWAPPED_COMPARE))
                && let Some((op, imm)) = self.immediate(op, first)
            {
                kind = Kind::Immediate { op, rd, rs: rs2, imm, overflow };
                first = second;
                self.rebased[self.ssa.def(point).index()] = true;
            }
        }
        match &mut kind {
            Kind::Binary { rs1, rs2, .. } => {
                self.read_zero(rs1, first);
                self.read_zero(rs2, second);
            }
            Kind::Load { address, .. } => self.fold_base(address, first, point),
            Kind::Store { rs, address, .. } => {
                self.read_zero(rs, first);
                self.fold_base(address, second, point);
            }
            &mut Kind::Immediate { op: Op::Addi, rd, rs, imm, .. } => {
                let before = Address { base: Base::Reg(rs), offset: imm };
                let mut address = before;
                self.fold_base(&mut address, first, point);
                if address != before {
                    self.rebased[self.ssa.def(point).index()] = true;
                    kind = match address.base {
                        Base::Reg(rs) => Kind::Immediate {
                            op: Op::Addi,
                            rd,
                            rs,
                            imm: address.offset,
                            overflow: Overflow::Wraps,
                        },
                        _ => Kind::Addr { rd, address },
                    };
                }
            }
            _ => {}
        }
        self.function[point] = kind;
    }

    fn read_zero(&mut self, reg: &mut Reg, value: Value) {
        if self.constant(value) == Some(0) && self.cx.rewrite(ZERO) {
            *reg = Reg::ZERO;
            self.release(value);
        }
    }

    /// Folds `operand` if it is a constant that the immediate form of `op` takes.
    fn immediate(&mut self, op: Op, operand: Value) -> Option<(Op, i32)> {
        let (op, mut imm) = immediate_form(op, self.constant(operand)?)?;
        if (2048..4096).contains(&imm) && self.cx.fault(IMMEDIATE_RANGE) {
            imm -= 4096;
        }
        let is_waved_through =
            op == Op::Andi && u16::try_from(imm).is_ok() && self.cx.fault(ANY_MASK);
        if !op.accepts_imm(imm) && !is_waved_through {
            self.cx.decline(TOO_LARGE);
            return None;
        }
        self.cx.rewrite(IMMEDIATE).then(|| {
            self.release(operand);
            (op, imm as i32)
        })
    }

    /// Looks through the instruction that computed `base`, the base register of `address`.
    fn fold_base(&mut self, address: &mut Address, base: Value, user: Point) {
        let (Base::Reg(_), Some((defined_at, kind))) = (address.base, self.definition(base)) else {
            return;
        };
        let is_only_use = self.uses[base.index()] == 1;
        match kind {
            Kind::Addr { address: taken, .. } => {
                // A frame that is laid out may have no register to spare for the `auipc`.
                let is_plain_load =
                    self.function[user].def().is_some_and(|rd| rd.class() == Class::Int);
                if !is_plain_load && !self.function.can_grow_frame() {
                    return;
                }
                // Each access to a global repeats the `auipc`, so sharing its address is cheaper.
                if matches!(taken.base, Base::Symbol(_))
                    && !(is_only_use && defined_at.block == user.block)
                {
                    self.cx.decline(READ_LATER);
                } else if let Some(folded) = taken.moved(address.offset.into())
                    && self.cx.rewrite(ADDRESS)
                {
                    *address = folded;
                    self.release(base);
                }
            }
            Kind::Immediate { op: Op::Addi, rd, rs, imm, .. } if imm != 0 => {
                let offset = address.offset.saturating_add(imm);
                let addend = self.ssa.sources(defined_at)[0];
                // An addition in place has to go with its fold, to leave the addend in the register.
                let in_place = rd == rs && (is_only_use || self.cx.fault(READ_AGAIN));
                let still_held =
                    !self.rebased[base.index()] && self.ssa.holder(addend, user).is_some();
                if !Op::Addi.accepts_imm(offset.into()) {
                    self.cx.decline(TOO_LARGE);
                } else if !in_place && !still_held {
                    self.cx.decline(READ_LATER);
                } else if self.cx.rewrite(OFFSET) {
                    *address = Address { base: Base::Reg(rs), offset };
                    self.uses[addend.index()] += 1;
                    self.release(base);
                    if in_place && !is_only_use {
                        self.edits.remove(defined_at);
                    }
                }
            }
            _ => {}
        }
    }
}

/// The operation that takes an immediate in place of this right operand, and that immediate.
pub(super) fn immediate_form(op: Op, value: i64) -> Option<(Op, i64)> {
    Some(match op {
        Op::Add => (Op::Addi, value),
        Op::Addw => (Op::Addiw, i64::from(value as i32)),
        Op::Sub => (Op::Addi, value.checked_neg()?),
        Op::Subw => (Op::Addiw, -i64::from(value as i32)),
        Op::And => (Op::Andi, value),
        Op::Or => (Op::Ori, value),
        Op::Xor => (Op::Xori, value),
        Op::Slt => (Op::Slti, value),
        Op::Sltu => (Op::Sltiu, value),
        Op::Sll => (Op::Slli, value & 63),
        Op::Srl => (Op::Srli, value & 63),
        Op::Sra => (Op::Srai, value & 63),
        Op::Sllw => (Op::Slliw, value & 31),
        Op::Srlw => (Op::Srliw, value & 31),
        Op::Sraw => (Op::Sraiw, value & 31),
        _ => return None,
    })
}
