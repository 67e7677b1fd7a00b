//! `sroa`: splits a struct or a small array into a slot for each piece, for `mem2reg` to promote.
//!
//! Accesses are aligned, so any two are disjoint or nested. The pieces are the smallest of them.
//! A wider access, as a copy or an argument makes, is put together from its pieces by shifts.

use std::collections::{BTreeMap, BTreeSet};

use cranelift_entity::SecondaryMap;
use phasefuzz_isa::Op;

use super::extension::Extension;
use super::{Context, Parameter, Pass, Run};
use crate::analysis::View;
use crate::ir::{
    Base, Class, Edits, Function, Kind, Module, Object, Point, Reg, Slot, SlotId, SlotRole,
};

pub(super) static PASS: Pass = Pass {
    name: "sroa",
    summary: "splits structs and small arrays into scalars",
    parameters: &[MAX],
    rules: RULES,
    faults: FAULTS,
    run: Run::Function(run),
};

const MAX: Parameter = Parameter {
    name: "max",
    summary: "the most fields to split an object into",
    default: 16,
    max: 256,
};

rules! {
    SPLIT = Rewrite("split", "gave each piece of an object a slot of its own");
    VARIABLE_INDEX = Declined("variable-index", "an access is at an offset that is not known, or is misaligned or volatile");
    OVERLAID_FLOAT = Declined("overlaid-float", "part of a float is accessed by itself");
    TOO_MANY_FIELDS = Declined("too-many-fields", "it has more pieces than `max`");
}

faults! { "sroa":
    SIGNED_PIECE = SPLIT("signed-piece", "sign-extends the low piece when it puts two together");
}

/// An aligned run of bytes: its offset and width.
type Span = (u32, u32);

#[derive(Clone, Default)]
struct Accesses {
    known: Vec<(Point, Span)>,
    any_unknown: bool,
}

fn run(function: &mut Function, module: &Module, cx: &mut Context) {
    if !function.slots.values().any(|slot| slot.role == SlotRole::Local) {
        return;
    }
    // Blocks that cannot run have no values, and would keep their accesses to the old slot: harmless.
    let accesses = find_accesses(&View::new(function, module));
    let mut edits = Edits::default();
    for (slot, accesses) in accesses.iter() {
        let whole = (0, function.slots[slot].size);
        if accesses.any_unknown {
            cx.decline(VARIABLE_INDEX);
        } else if accesses.known.iter().any(|&(_, span)| span != whole) {
            split(function, &accesses.known, &mut edits, cx);
        }
    }
    edits.apply(function);
}

fn find_accesses(view: &View) -> SecondaryMap<SlotId, Accesses> {
    let mut accesses: SecondaryMap<SlotId, Accesses> = SecondaryMap::new();
    for (point, _) in view.insts() {
        let Some(location) = view.place(point).map(|place| place.location) else { continue };
        let Object::Slot(slot) = location.object() else { continue };
        if view.function.slots[slot].role != SlotRole::Local {
            continue;
        }
        let is_known = location.address.base == Base::Slot(slot)
            && view.aliases.is_safe_to_load(&location)
            && !location.access.volatile;
        match location.address.offset as u32 {
            offset if is_known && offset.is_multiple_of(location.width) => {
                accesses[slot].known.push((point, (offset, location.width)))
            }
            _ => accesses[slot].any_unknown = true,
        }
    }
    accesses
}

/// Halves `span` until no access lies strictly inside any part.
fn pieces_of(span @ (offset, width): Span, accessed: &BTreeSet<Span>) -> Vec<Span> {
    if accessed.range((offset, 0)..(offset + width, 0)).any(|&(_, inner)| inner < width) {
        [offset, offset + width / 2]
            .into_iter()
            .flat_map(|half| pieces_of((half, width / 2), accessed))
            .collect()
    } else {
        vec![span]
    }
}

fn split(function: &mut Function, accesses: &[(Point, Span)], edits: &mut Edits, cx: &mut Context) {
    let accessed: BTreeSet<Span> = accesses.iter().map(|&(_, span)| span).collect();
    let pieces: BTreeSet<Span> =
        accessed.iter().flat_map(|&span| pieces_of(span, &accessed)).collect();
    let is_float = |point: Point| matches!(function[point], Kind::Load { rd: reg, .. } | Kind::Store { rs: reg, .. } if reg.class() == Class::Float);
    if accesses.iter().any(|&(point, span)| is_float(point) && !pieces.contains(&span)) {
        return cx.decline(OVERLAID_FLOAT);
    }
    if pieces.len() > cx.argument(&MAX) as usize {
        return cx.decline(TOO_MANY_FIELDS);
    }
    if !cx.rewrite(SPLIT) {
        return;
    }
    let new_slot = |span @ (_, size): Span| {
        (span, function.slots.push(Slot { size, align: size, role: SlotRole::Local }))
    };
    let slots: BTreeMap<Span, SlotId> = pieces.into_iter().map(new_slot).collect();
    for &(point, (offset, width)) in accesses {
        let inside = slots.range((offset, 0)..(offset + width, 0));
        let parts: Vec<Part> = inside
            .map(|(&(start, width), &slot)| Part {
                slot,
                shift: 8 * (start - offset) as i32,
                bits: 8 * width,
            })
            .collect();
        let mut spare = || edits.spare(function, Class::Int);
        let code = match (function[point], &parts[..]) {
            (Kind::Load { op, rd, .. }, [only]) => vec![Kind::load_slot(op, rd, only.slot)],
            (Kind::Store { op, rs, .. }, [only]) => vec![Kind::store_slot(op, rs, only.slot)],
            (Kind::Load { op, rd, .. }, _) => {
                join(rd, Extension::of_load(op).signed, &parts, &mut spare, cx)
            }
            (Kind::Store { rs, .. }, _) => {
                parts.iter().flat_map(|part| part.store(rs, &mut spare)).collect()
            }
            _ => continue,
        };
        edits.replace(point, code);
    }
}

/// A piece, as a run of bits in a wider access.
struct Part {
    slot: SlotId,
    shift: i32,
    bits: u32,
}

impl Part {
    fn store(&self, mut rs: Reg, spare: &mut impl FnMut() -> Reg) -> Vec<Kind> {
        let mut code = Vec::new();
        if self.shift > 0 && rs != Reg::ZERO {
            let shifted = spare();
            code.push(Kind::immediate(
                Op::Srai,
                shifted,
                std::mem::replace(&mut rs, shifted),
                self.shift,
            ));
        }
        code.push(Kind::store_slot(
            Extension { bits: self.bits, signed: true }.store(),
            rs,
            self.slot,
        ));
        code
    }
}

/// Loads the parts into `rd`. The highest gives the sign, if the load is `signed`.
fn join(
    rd: Reg,
    signed: bool,
    parts: &[Part],
    spare: &mut impl FnMut() -> Reg,
    cx: &Context,
) -> Vec<Kind> {
    let mut code = Vec::new();
    let mut sum = None;
    for (position, part) in parts.iter().enumerate() {
        let signed = signed && position + 1 == parts.len() || cx.fault(SIGNED_PIECE);
        let value = spare();
        code.extend(
            Extension { bits: part.bits, signed }
                .load()
                .map(|op| Kind::load_slot(op, value, part.slot)),
        );
        if let Some(lower) = sum.replace(value) {
            code.push(Kind::immediate(Op::Slli, value, value, part.shift));
            code.push(Kind::binary(Op::Or, value, value, lower));
        }
    }
    code.extend(sum.map(|rs| Kind::Copy { rd, rs }));
    code
}
