//! Canonical names, so that two orders which give the same code give equal values.
//!
//! Blocks are always named by their position. This does the same for slots and virtual
//! registers: they are numbered as the code first mentions them, and the unmentioned are dropped.

use cranelift_entity::{EntityRef, PrimaryMap};

use super::{Address, Base, Function, Kind, Reg, SlotRole};

impl Function {
    /// Renumbers the slots and virtual registers. The baseline and every pass end with this.
    pub fn canonicalize(&mut self) {
        self.renumber_slots();
        if self.slots.values().any(|slot| slot.role == SlotRole::Escaped) {
            self.recapture_slots();
        }
        if self.virtuals > 0 {
            self.renumber_virtuals();
        }
    }

    fn renumber_slots(&mut self) {
        let mut new_ids = vec![None; self.slots.len()];
        let mut slots = PrimaryMap::with_capacity(self.slots.len());
        for inst in self.blocks.values_mut().flat_map(|block| &mut block.insts) {
            inst.kind.visit_slots_mut(|slot| {
                *slot = *new_ids[slot.index()].get_or_insert_with(|| slots.push(self.slots[*slot]));
            });
        }
        self.slots = slots;
    }

    /// A slot cannot escape once no instruction takes its address.
    fn recapture_slots(&mut self) {
        let mut escaped = vec![false; self.slots.len()];
        for inst in self.insts() {
            if let Kind::Addr { address: Address { base: Base::Slot(slot), .. }, .. } = inst.kind {
                escaped[slot.index()] = true;
            }
        }
        for (slot, escaped) in self.slots.values_mut().zip(escaped) {
            if slot.role == SlotRole::Escaped && !escaped {
                slot.role = SlotRole::Local;
            }
        }
    }

    fn renumber_virtuals(&mut self) {
        let mut renamed = vec![None; self.reg_limit()];
        let mut count = 0;
        self.visit_operands_mut(|reg| {
            if reg.is_virtual() {
                *reg = *renamed[reg.index()].get_or_insert_with(|| {
                    count += 1;
                    Reg::virtual_(count - 1, reg.class())
                });
            }
        });
        self.virtuals = count;
    }
}
