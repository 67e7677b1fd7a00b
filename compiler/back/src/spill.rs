//! Moves virtual registers into frame slots, for finalize and for register allocation.

use cranelift_entity::SecondaryMap;
use phasefuzz_isa::Op;
use smallvec::SmallVec;

use crate::ir::{Class, Function, Inst, Kind, Reg, SlotId};

pub(crate) fn reload(rd: Reg, home: SlotId) -> Kind {
    Kind::load_slot(if rd.class() == Class::Int { Op::Ld } else { Op::Fld }, rd, home)
}

pub(crate) fn save(rs: Reg, home: SlotId) -> Kind {
    Kind::store_slot(if rs.class() == Class::Int { Op::Sd } else { Op::Fsd }, rs, home)
}

/// Loads each register that has a home before every read, and stores it after every write.
/// `carrier` gives the register that holds an instruction's first or second operand meanwhile.
pub(crate) fn spill(
    function: &mut Function,
    homes: &SecondaryMap<Reg, Option<SlotId>>,
    mut carrier: impl FnMut(Class, usize) -> Reg,
) {
    for block in function.blocks.values_mut() {
        let mut insts = Vec::with_capacity(2 * block.insts.len());
        for mut inst in std::mem::take(&mut block.insts) {
            // A copy needs no carrier unless both its registers are spilled.
            if let Kind::Copy { rd, rs } = inst.kind {
                let through = match (homes[rd], homes[rs]) {
                    (Some(_), Some(_)) => carrier(rd.class(), 0),
                    (None, Some(_)) => rd,
                    (Some(_), None) => rs,
                    (None, None) => {
                        insts.push(inst);
                        continue;
                    }
                };
                insts.extend(homes[rs].map(|from| inst.with(reload(through, from))));
                insts.extend(homes[rd].map(|to| inst.with(save(through, to))));
                continue;
            }
            let mut reloads = Reloads::default();
            inst.kind.visit_sources_mut(|reg| reloads.carry(reg, homes, &mut carrier));
            insts.extend(reloads.kinds().map(|kind| inst.with(kind)));
            let saved = inst.kind.def_mut().and_then(|rd| {
                let home = homes[*rd]?;
                *rd = carrier(rd.class(), 0);
                Some(save(*rd, home))
            });
            insts.push(inst);
            insts.extend(saved.map(|kind| inst.with(kind)));
        }
        let mut reloads = Reloads::default();
        block.terminator.visit_sources_mut(|reg| reloads.carry(reg, homes, &mut carrier));
        insts.extend(reloads.kinds().map(|kind| Inst { kind, origin: block.origin }));
        block.insts = insts;
    }
}

/// The homes that one instruction reads, and their carriers.
#[derive(Default)]
struct Reloads(SmallVec<[(SlotId, Reg); 2]>);

impl Reloads {
    fn carry(
        &mut self,
        reg: &mut Reg,
        homes: &SecondaryMap<Reg, Option<SlotId>>,
        carrier: &mut impl FnMut(Class, usize) -> Reg,
    ) {
        let Some(home) = homes[*reg] else { return };
        if self.0.last().is_none_or(|&(loaded, _)| loaded != home) {
            self.0.push((home, carrier(reg.class(), self.0.len())));
        }
        *reg = self.0[self.0.len() - 1].1;
    }

    fn kinds(&self) -> impl Iterator<Item = Kind> + '_ {
        self.0.iter().map(|&(home, carrier)| reload(carrier, home))
    }
}
