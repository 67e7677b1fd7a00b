//! Moves virtual registers into frame slots.

use cranelift_entity::SecondaryMap;
use phasefuzz_isa::Op;

use crate::ir::{Class, Edits, Function, Kind, Point, Reg, SlotId};

type Homes = SecondaryMap<Reg, Option<SlotId>>;

pub(super) fn reload(rd: Reg, home: SlotId) -> Kind {
    Kind::load_slot(if rd.class() == Class::Int { Op::Ld } else { Op::Fld }, rd, home)
}

pub(super) fn save(rs: Reg, home: SlotId) -> Kind {
    Kind::store_slot(if rs.class() == Class::Int { Op::Sd } else { Op::Fsd }, rs, home)
}

/// Loads each register that has a home before every read, and stores it after every write. A new
/// virtual register carries it meanwhile.
pub(super) fn spill(function: &mut Function, homes: &Homes) {
    let mut edits = Edits::default();
    for block in function.blocks.keys() {
        for point in function.points(block) {
            let operands = function[point].operands();
            if operands.sources.iter().chain([&operands.def]).any(|&reg| homes[reg].is_some()) {
                spill_inst(function, point, homes, &mut edits);
            }
        }
        let mut terminator = function.blocks[block].terminator.clone();
        terminator.visit_sources_mut(reloader(function, function.end_of(block), homes, &mut edits));
        function.blocks[block].terminator = terminator;
    }
    edits.apply(function);
}

fn spill_inst(function: &Function, point: Point, homes: &Homes, edits: &mut Edits) {
    let mut kind = function[point];
    // A copy needs no carrier unless both its registers are spilled.
    if let Kind::Copy { rd, rs } = kind {
        let through = match (homes[rd], homes[rs]) {
            (Some(_), Some(_)) => edits.new_virtual(function, rd.class()),
            (None, _) => rd,
            (_, None) => rs,
        };
        let (from, to) =
            (homes[rs].map(|it| reload(through, it)), homes[rd].map(|it| save(through, it)));
        return edits.replace(point, from.into_iter().chain(to));
    }
    kind.visit_sources_mut(reloader(function, point, homes, edits));
    let saved = kind.def_mut().and_then(|rd| {
        let home = homes[*rd]?;
        *rd = edits.new_virtual(function, rd.class());
        Some(save(*rd, home))
    });
    edits.replace(point, [kind].into_iter().chain(saved));
}

/// Gives the sources of the instruction at `point` their carriers, and loads those.
fn reloader<'a>(
    function: &'a Function,
    point: Point,
    homes: &'a Homes,
    edits: &'a mut Edits,
) -> impl FnMut(&mut Reg) + 'a {
    let mut last = None;
    move |reg| {
        let Some(home) = homes[*reg] else { return };
        *reg = match last {
            Some((loaded, carrier)) if loaded == home => carrier,
            _ => {
                let carrier = edits.new_virtual(function, reg.class());
                edits.insert(point, [reload(carrier, home)]);
                carrier
            }
        };
        last = Some((home, *reg));
    }
}
