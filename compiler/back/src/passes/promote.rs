//! Moves frame slots into registers: what `regalloc` and `mem2reg` have in common.

use cranelift_entity::{PrimaryMap, SecondaryMap};
use phasefuzz_isa::{Op, Rounding};
use smallvec::SmallVec;

use super::extension::Extension;
use crate::analysis::{Cfg, Location, SlotLiveness};
use crate::ir::{
    Base, BlockId, Class, Edits, Function, Kind, Object, Point, Reg, SlotId, SlotRole,
};

/// Whether a slot could live in a register.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Candidate {
    /// Nothing loads or stores it.
    Unused,
    /// Its address may be anywhere.
    Escapes,
    /// It is volatile, or is accessed in pieces.
    NotScalar,
    Scalar(Scalar),
}

/// A slot that is always loaded and stored whole.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Scalar {
    /// Float if any access is, since a struct copy moves floats as integers.
    pub(super) class: Class,
    /// The form in which an integer register holds it: that of the first load.
    form: Option<Extension>,
    /// The sum of the weights of the blocks of its accesses.
    pub(super) weight: f32,
}

/// The slot that an instruction loads or stores, and the register that it does so with.
fn slot_access(kind: &Kind) -> Option<(SlotId, Location, Reg)> {
    let (Kind::Load { rd: reg, .. } | Kind::Store { rs: reg, .. }) = *kind else { return None };
    let location = Location::of(kind)?;
    let Object::Slot(slot) = location.object() else { return None };
    Some((slot, location, reg))
}

pub(super) fn candidates(
    function: &Function,
    weight_of: impl Fn(BlockId) -> f32,
) -> PrimaryMap<SlotId, Candidate> {
    let initial =
        |role| if role == SlotRole::Escaped { Candidate::Escapes } else { Candidate::Unused };
    let mut candidates: PrimaryMap<_, _> =
        function.slots.values().map(|slot| initial(slot.role)).collect();
    for (id, block) in &function.blocks {
        for inst in &block.insts {
            let Some((slot, location, reg)) = slot_access(&inst.kind) else { continue };
            let mut scalar = match candidates[slot] {
                Candidate::Unused => Scalar { class: Class::Int, form: None, weight: 0.0 },
                Candidate::Scalar(scalar) => scalar,
                Candidate::Escapes | Candidate::NotScalar => continue,
            };
            scalar.class = scalar.class.max(reg.class());
            scalar.weight += weight_of(id);
            if let Kind::Load { op, .. } = inst.kind {
                scalar.form.get_or_insert(Extension::of_load(op));
            }
            let is_scalar =
                location.width == function.slots[slot].size && !location.access.volatile;
            candidates[slot] =
                if is_scalar { Candidate::Scalar(scalar) } else { Candidate::NotScalar };
        }
    }
    candidates
}

/// Turns the loads and stores of the slots that have homes into copies. Without `wrap`, a store
/// wrongly keeps the bits that its slot has no room for.
pub(super) fn move_into_registers(
    function: &mut Function,
    homes: &SecondaryMap<SlotId, Option<(Reg, Scalar)>>,
    wrap: bool,
) {
    let mut edits = Edits::default();
    // Even a load of padding that was never written gives an extended value, and code relies on that.
    for slot in SlotLiveness::new(function, &Cfg::new(function)).live_in(BlockId::ENTRY) {
        if let Some((
            rd,
            Scalar { class: Class::Int, form: Some(Extension { bits: ..64, .. }), .. },
        )) = homes[slot]
        {
            edits.insert_first(Point::start_of(BlockId::ENTRY), Kind::Const { rd, value: 0 });
        }
    }
    for block in function.blocks.keys() {
        let mut previous: Option<Kind> = None;
        for point in function.points(block) {
            let kind = function[point];
            let previous = previous.replace(kind);
            let Some((slot, location, reg)) = slot_access(&kind) else { continue };
            let Some((home, scalar)) = homes[slot] else { continue };
            let form =
                scalar.form.filter(|_| scalar.class == Class::Int).unwrap_or(Extension::NONE);
            let code = if let Kind::Load { op, .. } = kind {
                let is_own_address = matches!(previous, Some(Kind::Addr { rd, .. }) if rd == reg);
                if is_own_address && location.address.base == Base::Reg(reg) {
                    edits.remove(Point { index: point.index - 1, ..point });
                }
                let wanted = Extension::of_load(op);
                transfer(
                    reg,
                    home,
                    location.width,
                    if wanted == form { Extension::NONE } else { wanted },
                )
            } else {
                let is_done =
                    previous.is_some_and(|it| it.def() == Some(reg) && form.is_done_by(&it));
                transfer(
                    home,
                    reg,
                    location.width,
                    if is_done || reg == Reg::ZERO || !wrap { Extension::NONE } else { form },
                )
            };
            match code[..] {
                [only] => function[point] = only,
                _ => edits.replace(point, code),
            }
        }
    }
    edits.apply(function);
}

/// Moves `width` bytes between registers of either class, and extends them if they end up as an integer.
fn transfer(rd: Reg, rs: Reg, width: u32, extension: Extension) -> SmallVec<[Kind; 2]> {
    let op = match (rd.class(), rs.class(), width) {
        (Class::Int, Class::Float, 4) => Op::FmvXW,
        (Class::Int, Class::Float, _) => Op::FmvXD,
        (Class::Float, Class::Int, 4) => Op::FmvWX,
        (Class::Float, Class::Int, _) => Op::FmvDX,
        _ => return extension.code(rd, rs),
    };
    let moved = Kind::Unary { op, rd, rs, rounding: Rounding::Dynamic };
    let extended = (!extension.is_done_by(&moved)).then(|| extension.code(rd, rd));
    [moved].into_iter().chain(extended.into_iter().flatten()).collect()
}
