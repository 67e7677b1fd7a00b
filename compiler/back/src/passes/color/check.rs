//! Proves an allocation, knowing nothing of how it was made. The method is that of regalloc2's checker.
//!
//! The two functions are run side by side on symbols. The state is a set of facts "this location
//! of the allocated code holds what that register of the original holds". Moves, constants and
//! spill code only change the facts. Every other instruction must stand in both functions, in the
//! same order, with each operand known to hold the original's. Where paths join, only the facts
//! that hold on all of them remain.

use std::collections::BTreeSet;

use cranelift_entity::EntityRef;

use super::is_constant;
use crate::analysis::dataflow::{Direction, solve};
use crate::analysis::{Cfg, Liveness};
use crate::ir::{Address, Base, BlockId, Function, Kind, Module, Reg, RegSet};

/// An operand that may not hold what the original's did.
#[derive(Debug, PartialEq, thiserror::Error)]
pub(super) enum Mismatch {
    #[error("in {block}, `{found}` may not hold the value of `{wanted}`")]
    Operand { block: BlockId, found: Reg, wanted: Reg },
    #[error("the instructions of {0} differ")]
    Instructions(BlockId),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Location {
    Reg(Reg),
    SpillSlot(usize),
    /// Where a constant always is, for the allocated code to fetch. Numbered as in `Checker::constants`.
    Constant(usize),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Content {
    Reg(Reg),
    Constant(usize),
}

#[derive(Clone, Default, PartialEq)]
struct Facts(BTreeSet<(Location, Content)>);

impl Facts {
    fn holders(&self, content: Content) -> Vec<Location> {
        self.0.iter().filter(|(_, held)| *held == content).map(|&(location, _)| location).collect()
    }

    /// The original writes `rd`, and these locations hold its new value.
    fn define(&mut self, rd: Reg, locations: Vec<Location>) {
        self.0.retain(|(_, held)| *held != Content::Reg(rd));
        self.0.extend(locations.into_iter().map(|location| (location, Content::Reg(rd))));
    }

    /// The allocated code overwrites a location, with the contents of another if there is one.
    fn overwrite(&mut self, to: Location, from: Option<Location>) {
        let contents: Vec<_> = self
            .0
            .iter()
            .filter(|(location, _)| Some(*location) == from)
            .map(|&(_, held)| (to, held))
            .collect();
        self.0.retain(|(location, _)| *location != to);
        self.0.extend(contents);
    }
}

struct Checker<'a> {
    original: &'a Function,
    allocated: &'a Function,
    module: &'a Module,
    /// Each constant instruction of the original, without its destination.
    constants: Vec<Kind>,
}

/// The functions must have the same blocks, and the original's slots must come first in the allocated one.
pub(super) fn check(
    original: &Function,
    allocated: &Function,
    module: &Module,
) -> Result<(), Mismatch> {
    let constants = original
        .insts()
        .filter(|inst| is_constant(&inst.kind, module))
        .map(|inst| inst.kind.into_reg(Reg::ZERO));
    let checker = Checker { original, allocated, module, constants: constants.collect() };
    let cfg = Cfg::new(original);
    let liveness = Liveness::new(original, &cfg);
    let at_entry = checker.entry_facts(&liveness);
    let on_entry = |block, on_exit: &cranelift_entity::PrimaryMap<BlockId, Option<Facts>>| {
        let known = cfg.predecessors(block).iter().filter_map(|&from| on_exit[from].clone());
        let mut facts = known.reduce(|a, b| Facts(&a.0 & &b.0)).unwrap_or_else(|| at_entry.clone());
        let live = liveness.live_in(block);
        facts.0.retain(|&(_, held)| !matches!(held, Content::Reg(reg) if reg != Reg::ZERO && !live.contains(reg)));
        facts
    };
    let on_exit = solve(&cfg, Direction::Forward, None, |block, on_exit| {
        let mut facts = on_entry(block, on_exit);
        checker.run_block(block, &mut facts);
        Some(facts)
    });
    let mut mismatches = cfg
        .reverse_postorder()
        .iter()
        .flat_map(|&block| checker.run_block(block, &mut on_entry(block, &on_exit)));
    mismatches.next().map_or(Ok(()), Err)
}

impl Checker<'_> {
    fn entry_facts(&self, liveness: &Liveness) -> Facts {
        let physical = || (RegSet::ALLOCATABLE | Reg::ZERO).iter();
        let constants = || {
            (0..self.constants.len())
                .filter(|&index| self.constant(&self.constants[index]) == Some(index))
        };
        let mut facts: BTreeSet<_> =
            physical().map(|reg| (Location::Reg(reg), Content::Reg(reg))).collect();
        facts
            .extend(constants().map(|index| (Location::Constant(index), Content::Constant(index))));
        // A register that nothing has written may be taken to be anywhere.
        let slots =
            (self.original.slots.len()..self.allocated.slots.len()).map(Location::SpillSlot);
        let everywhere =
            physical().map(Location::Reg).chain(slots).chain(constants().map(Location::Constant));
        let undefined: Vec<Reg> =
            liveness.live_in(BlockId::ENTRY).iter().filter(|reg| reg.is_virtual()).collect();
        facts.extend(
            everywhere.flat_map(|location| {
                undefined.iter().map(move |&reg| (location, Content::Reg(reg)))
            }),
        );
        Facts(facts)
    }

    fn constant(&self, kind: &Kind) -> Option<usize> {
        let wanted = is_constant(kind, self.module).then(|| kind.into_reg(Reg::ZERO))?;
        self.constants.iter().position(|known| *known == wanted)
    }

    fn spill_slot(&self, address: Address) -> Option<Location> {
        let Base::Slot(slot) = address.base else { return None };
        (slot.index() >= self.original.slots.len()).then_some(Location::SpillSlot(slot.index()))
    }

    /// Applies an instruction of the original, unless the allocated code must have it too.
    fn absorb_original(&self, kind: &Kind, facts: &mut Facts) -> Option<()> {
        let content = if let Kind::Copy { rs, .. } = *kind {
            Content::Reg(rs)
        } else {
            Content::Constant(self.constant(kind)?)
        };
        facts.define(kind.def()?, facts.holders(content));
        Some(())
    }

    /// Applies an instruction of the allocated code, unless the original must have it too.
    fn absorb_allocated(&self, kind: &Kind, facts: &mut Facts) -> Option<()> {
        let (to, from) = match *kind {
            Kind::Copy { rd, rs } => (Location::Reg(rd), Location::Reg(rs)),
            Kind::Store { rs, address, .. } => (self.spill_slot(address)?, Location::Reg(rs)),
            Kind::Load { rd, address, .. } if let Some(slot) = self.spill_slot(address) => {
                (Location::Reg(rd), slot)
            }
            _ => (Location::Reg(kind.def()?), Location::Constant(self.constant(kind)?)),
        };
        facts.overwrite(to, Some(from));
        Some(())
    }

    fn run_block(&self, block: BlockId, facts: &mut Facts) -> Vec<Mismatch> {
        let (original, allocated) = (&self.original.blocks[block], &self.allocated.blocks[block]);
        let (mut wanted, mut found) =
            (original.insts.iter().map(|it| it.kind), allocated.insts.iter().map(|it| it.kind));
        let mut mismatches = Vec::new();
        let mut compare =
            |facts: &Facts, wanted: Vec<Reg>, found: Vec<Reg>, is_same_shape: bool| {
                let wrong = wanted.into_iter().zip(found).filter(|&(wanted, found)| {
                    !facts.0.contains(&(Location::Reg(found), Content::Reg(wanted)))
                });
                mismatches.extend(wrong.map(|(wanted, found)| Mismatch::Operand {
                    block,
                    found,
                    wanted,
                }));
                mismatches.extend((!is_same_shape).then_some(Mismatch::Instructions(block)));
            };
        loop {
            let next_wanted = wanted.find(|kind| self.absorb_original(kind, facts).is_none());
            let next_found = found.find(|kind| self.absorb_allocated(kind, facts).is_none());
            let (Some(wanted), Some(found)) = (next_wanted, next_found) else {
                compare(facts, Vec::new(), Vec::new(), next_wanted == next_found);
                break;
            };
            let [(wanted_shape, wanted_regs), (found_shape, found_regs)] =
                [wanted, found].map(|mut shape| {
                    let mut regs: Vec<Reg> = shape.arguments().iter().collect();
                    shape.visit_sources_mut(|reg| regs.push(std::mem::replace(reg, Reg::ZERO)));
                    (shape.into_reg(Reg::ZERO), regs)
                });
            compare(facts, wanted_regs, found_regs, wanted_shape == found_shape);
            for (rd, location) in
                wanted.clobbers().iter().map(|reg| (reg, reg)).chain(wanted.def().zip(found.def()))
            {
                facts.overwrite(Location::Reg(location), None);
                facts.define(rd, vec![Location::Reg(location)]);
            }
        }
        let [(wanted_shape, wanted_regs), (found_shape, found_regs)] =
            [original, allocated].map(|block| {
                let mut shape = block.terminator.clone();
                let mut regs: Vec<Reg> = self.original.read_on_exit(&shape).iter().collect();
                shape.visit_sources_mut(|reg| regs.push(std::mem::replace(reg, Reg::ZERO)));
                (shape, regs)
            });
        compare(facts, wanted_regs, found_regs, wanted_shape == found_shape);
        mismatches
    }
}
