//! Moves frame slots into registers: what `regalloc` and `mem2reg` have in common.

use cranelift_entity::{PrimaryMap, SecondaryMap};

use super::extension::Extension;
use crate::analysis::Location;
use crate::ir::{
    Base, BlockId, Class, Edits, Function, Kind, Object, Point, Reg, Slot, SlotId, SlotRole,
};

/// Whether a slot could live in a register.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Candidate {
    /// Nothing loads or stores it.
    Unused,
    /// Its address may be anywhere.
    Escapes,
    /// It is volatile, is accessed in pieces, or holds both integers and floats.
    NotScalar,
    Scalar(Scalar),
}

/// A slot that is always loaded and stored whole.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Scalar {
    pub(super) class: Class,
    /// The form in which its register holds it: that of the first load.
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
                Candidate::Unused => Scalar { class: reg.class(), form: None, weight: 0.0 },
                Candidate::Scalar(scalar) => scalar,
                Candidate::Escapes | Candidate::NotScalar => continue,
            };
            scalar.weight += weight_of(id);
            if let Kind::Load { op, .. } = inst.kind {
                scalar.form.get_or_insert(Extension::of_load(op));
            }
            // A temporary holds one push at a time, so it may serve both register files.
            let Slot { size, role, .. } = function.slots[slot];
            let same_class = reg.class() == scalar.class || role == SlotRole::Temporary;
            let is_scalar = location.width == size && same_class && !location.access.volatile;
            candidates[slot] =
                if is_scalar { Candidate::Scalar(scalar) } else { Candidate::NotScalar };
        }
    }
    candidates
}

/// The register for a slot, in each file that its accesses use.
#[derive(Clone, Copy)]
pub(super) struct Home {
    pub(super) regs: [Reg; 2],
    pub(super) scalar: Scalar,
}

/// Turns the loads and stores of the slots that have homes into copies. Without `wrap`, a store
/// wrongly keeps the bits that its slot has no room for.
pub(super) fn move_into_registers(
    function: &mut Function,
    homes: &SecondaryMap<SlotId, Option<Home>>,
    wrap: bool,
) {
    let mut edits = Edits::default();
    for block in function.blocks.keys() {
        let mut previous: Option<Kind> = None;
        for point in function.points(block) {
            let kind = function[point];
            let previous = previous.replace(kind);
            let Some((slot, location, reg)) = slot_access(&kind) else { continue };
            let Some(Home { regs, scalar }) = homes[slot] else { continue };
            let (home, form) = (regs[reg.class() as usize], scalar.form.unwrap_or(Extension::NONE));
            let code = if let Kind::Load { op, .. } = kind {
                let is_own_address = matches!(previous, Some(Kind::Addr { rd, .. }) if rd == reg);
                if is_own_address && location.address.base == Base::Reg(reg) {
                    edits.remove(Point { index: point.index - 1, ..point });
                }
                let wanted = Extension::of_load(op);
                if wanted == form { Extension::NONE } else { wanted }.code(reg, home)
            } else {
                let is_done =
                    previous.is_some_and(|it| it.def() == Some(reg) && form.is_done_by(&it));
                if is_done || reg == Reg::ZERO || !wrap { Extension::NONE } else { form }
                    .code(home, reg)
            };
            match code[..] {
                [only] => function[point] = only,
                _ => edits.replace(point, code),
            }
        }
    }
    edits.apply(function);
}
