//! Canonical names, so that two orders which give the same code give equal values.
//!
//! Blocks are always named by their position. This does the same for slots and virtual
//! registers: they are numbered as the code first mentions them, and the unmentioned are dropped.

use cranelift_entity::{EntityRef, PrimaryMap};

use super::{Address, Base, Function, Kind, Reg, Slot, SlotId, SlotRole};

impl Function {
    /// Renumbers the slots and virtual registers. The baseline and every pass end with this.
    pub fn canonicalize(&mut self) {
        let mut slots = SlotNames::new(std::mem::take(&mut self.slots));
        let mut regs = RegNames { new: vec![Reg::ZERO; self.reg_limit()], count: 0 };
        for block in self.blocks.values_mut() {
            for inst in &mut block.insts {
                inst.kind.visit_operands_mut(|reg| regs.rename(reg));
                slots.rename(&mut inst.kind);
            }
            block.terminator.visit_sources_mut(|reg| regs.rename(reg));
        }
        (self.slots, self.virtuals) = (slots.kept, regs.count);
    }
}

struct RegNames {
    /// `zero` until the register is met.
    new: Vec<Reg>,
    count: u32,
}

impl RegNames {
    #[inline]
    fn rename(&mut self, reg: &mut Reg) {
        if reg.is_virtual() {
            let new = &mut self.new[reg.index()];
            if *new == Reg::ZERO {
                *new = Reg::virtual_(self.count, reg.class());
                self.count += 1;
            }
            *reg = *new;
        }
    }
}

struct SlotNames {
    old: PrimaryMap<SlotId, Slot>,
    new: Vec<Option<SlotId>>,
    kept: PrimaryMap<SlotId, Slot>,
}

impl SlotNames {
    fn new(old: PrimaryMap<SlotId, Slot>) -> SlotNames {
        SlotNames { new: vec![None; old.len()], kept: PrimaryMap::with_capacity(old.len()), old }
    }

    /// A slot escapes only while some instruction takes its address.
    #[inline]
    fn rename(&mut self, kind: &mut Kind) {
        let is_taken =
            matches!(kind, Kind::Addr { address: Address { base: Base::Slot(_), .. }, .. });
        kind.visit_slots_mut(|id| {
            let slot = self.old[*id];
            *id = *self.new[id.index()].get_or_insert_with(|| match slot.role {
                SlotRole::Escaped => self.kept.push(Slot { role: SlotRole::Local, ..slot }),
                _ => self.kept.push(slot),
            });
            if is_taken {
                self.kept[*id].role = slot.role;
            }
        });
    }
}
