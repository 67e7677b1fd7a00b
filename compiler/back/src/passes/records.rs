//! Finds arrays of records whose every access is known, and gives them another layout: what
//! `splitarrays` and `align` have in common.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use phasefuzz_isa::Op;

use super::keep::Kept;
use crate::analysis::{Location, Value, View};
use crate::ir::{
    Address, Base, Class, Definition, Edits, Kind, Object, Overflow, Point, Program, SlotId,
    SlotRole, SymbolId,
};

/// Larger arrays are left alone, since each variant of a program would hold a copy of the data.
const MAX_BYTES: u64 = 1 << 22;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Home {
    Global(SymbolId),
    /// A slot of the function at this position.
    Local(usize, SlotId),
}

/// An access at `index * stride + offset` bytes into an object.
struct Element {
    function: usize,
    point: Point,
    scaled: Option<(Value, u64)>,
    offset: i64,
    width: u64,
}

/// An array that does not escape.
pub(super) struct Records {
    pub(super) count: u64,
    pub(super) stride: u64,
    /// The offset and width of each part of a record that is accessed.
    pub(super) fields: BTreeSet<(u64, u64)>,
}

/// Where each field goes: the place of its first instance, and the distance to the next, which is
/// a power of two.
pub(super) struct NewLayout {
    pub(super) size: u64,
    pub(super) align: u64,
    pub(super) fields: BTreeMap<(u64, u64), (u64, u64)>,
}

/// Offers each array to `choose`, and rewrites the code and data of those that it lays out anew.
pub(super) fn lay_out_again(
    program: &mut Program,
    mut choose: impl FnMut(&Records) -> Option<NewLayout>,
) {
    let original = program.clone();
    let views: Vec<View> =
        original.functions.iter().map(|function| View::new(function, &original.module)).collect();
    let mut edits: BTreeMap<usize, (Edits, Kept)> = BTreeMap::new();
    for (home, elements) in accesses(&views) {
        let Some(elements) = elements.into_iter().collect::<Option<Vec<Element>>>() else {
            continue;
        };
        let size = match home {
            Home::Global(symbol) => original.module.symbols[symbol]
                .data()
                .filter(|data| data.relocations.is_empty() && !data.pinned)
                .map(|data| data.size),
            Home::Local(function, slot) => {
                Some(original.functions[function].slots[slot].size.into())
            }
        };
        let Some(records) = size.and_then(|size| as_records(size, &elements)) else { continue };
        let Some(layout) = choose(&records) else { continue };
        for element in &elements {
            let (edits, kept) = edits.entry(element.function).or_default();
            rewrite(&views[element.function], home, element, &records, &layout, edits, kept);
        }
        move_contents(program, home, &records, &layout);
    }
    for (position, (edits, _)) in edits {
        edits.apply(Arc::make_mut(&mut program.functions[position]));
    }
}

/// The accesses to each object that does not escape; `None` for one that is not understood.
fn accesses(views: &[View]) -> BTreeMap<Home, Vec<Option<Element>>> {
    let mut found: BTreeMap<Home, Vec<Option<Element>>> = BTreeMap::new();
    for (function, view) in views.iter().enumerate() {
        for (point, location) in
            view.insts().filter_map(|(point, kind)| Some((point, Location::of(kind)?)))
        {
            let (home, base) = match location.object() {
                Object::Slot(slot) if view.function.slots[slot].role == SlotRole::Local => {
                    (Home::Local(function, slot), Base::Slot(slot))
                }
                object @ Object::Symbol(symbol) if !view.aliases.escapes(object) => {
                    (Home::Global(symbol), Base::Symbol(symbol))
                }
                _ => continue,
            };
            let element = position_in(view, point, location, base)
                .filter(|_| !location.access.volatile && view.function.can_grow_frame());
            let element = element.map(|(scaled, offset)| Element {
                function,
                point,
                scaled,
                offset,
                width: location.width.into(),
            });
            found.entry(home).or_default().push(element);
        }
    }
    found
}

/// The scaled index, if any, and the constant that an access adds to `base`.
fn position_in(
    view: &View,
    point: Point,
    location: Location,
    base: Base,
) -> Option<(Option<(Value, u64)>, i64)> {
    let from_base = |address: Address| (address.base == base).then_some(i64::from(address.offset));
    let Some(pointer) = view.base(point) else { return Some((None, from_base(location.address)?)) };
    let (sum, added) = view.without_offset(pointer);
    let added = added.checked_add(location.address.offset.into())?;
    if let Some(address) = view.address(sum) {
        return Some((None, from_base(address)?.checked_add(added)?));
    }
    let (at, Kind::Binary { op: Op::Add, .. }) = view.definition(sum)? else { return None };
    let [start, product] = view.ssa.sources(at);
    let (at, kind) = view.definition(product)?;
    let [index, factor] = view.ssa.sources(at);
    // A product that wraps may have lost bits of the index which a smaller stride would keep.
    let stride = match *kind {
        Kind::Binary { op: Op::Mul, overflow: Overflow::Never, .. } => {
            u64::try_from(view.constant(factor)?).ok()?
        }
        Kind::Immediate { op: Op::Slli, imm, overflow: Overflow::Never, .. } => 1 << imm,
        _ => return None,
    };
    Some((Some((index, stride)), from_base(view.address(start)?)?.checked_add(added)?))
}

fn as_records(size: u64, elements: &[Element]) -> Option<Records> {
    let mut strides = elements.iter().filter_map(|element| Some(element.scaled?.1));
    let stride = strides.next().filter(|&stride| {
        (1..size).contains(&stride) && size.is_multiple_of(stride) && size <= MAX_BYTES
    })?;
    let fields: BTreeSet<(u64, u64)> =
        elements.iter().map(|it| (it.offset.rem_euclid(stride as i64) as u64, it.width)).collect();
    let is_sound = strides.all(|other| other == stride)
        && fields
            .iter()
            .all(|&(offset, width)| offset.is_multiple_of(width) && offset + width <= stride)
        && elements.iter().all(|element| element.offset.unsigned_abs() <= size);
    is_sound.then_some(Records { count: size / stride, stride, fields })
}

fn rewrite(
    view: &View,
    home: Home,
    element: &Element,
    records: &Records,
    layout: &NewLayout,
    edits: &mut Edits,
    kept: &mut Kept,
) {
    let (record, field) = (
        element.offset.div_euclid(records.stride as i64),
        element.offset.rem_euclid(records.stride as i64),
    );
    let (first, stride) = layout.fields[&(field as u64, element.width)];
    let (base, object) = match home {
        Home::Global(symbol) => (Base::Symbol(symbol), Object::Symbol(symbol)),
        Home::Local(_, slot) => (Base::Slot(slot), Object::Slot(slot)),
    };
    let mut new = Address { base, offset: (first as i64 + record * stride as i64) as i32 };
    if let Some((index, _)) = element.scaled {
        let index = kept.reg_for(view, edits, index, element.point);
        let [start, product, sum] = [(); 3].map(|()| edits.spare(view.function, Class::Int));
        // Fields within an immediate's reach share the sum.
        let near = new.offset.rem_euclid(2048);
        let address = Address { offset: new.offset - near, ..new };
        edits.insert(
            element.point,
            [
                Kind::Addr { rd: start, address },
                Kind::immediate(Op::Slli, product, index, stride.ilog2() as i32),
                Kind::binary(Op::Add, sum, start, product),
            ],
        );
        new = Address { base: Base::Reg(sum), offset: near };
    }
    let mut kind = view.function[element.point];
    if let Kind::Load { address, access, .. } | Kind::Store { address, access, .. } = &mut kind {
        (*address, access.object) = (new, object);
    }
    edits.replace(element.point, [kind]);
}

fn move_contents(program: &mut Program, home: Home, records: &Records, layout: &NewLayout) {
    match home {
        Home::Local(function, slot) => {
            Arc::make_mut(&mut program.functions[function]).slots[slot].size = layout.size as u32
        }
        Home::Global(symbol) => {
            let Definition::Data(data) =
                &mut Arc::make_mut(&mut program.module).symbols[symbol].definition
            else {
                return;
            };
            let mut bytes = vec![0; if data.bytes.is_empty() { 0 } else { layout.size as usize }];
            for (record, old) in data.bytes.chunks(records.stride as usize).enumerate() {
                for (&(offset, width), &(first, stride)) in &layout.fields {
                    let field = old.iter().skip(offset as usize).take(width as usize);
                    bytes[first as usize + record * stride as usize..]
                        .iter_mut()
                        .zip(field)
                        .for_each(|(to, from)| *to = *from);
                }
            }
            bytes.truncate(bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1));
            (data.bytes, data.size, data.align) =
                (bytes, layout.size, data.align.max(layout.align));
        }
    }
}
