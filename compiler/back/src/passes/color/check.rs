//! Proves an allocation, knowing nothing of how it was made. The method is that of regalloc2's checker.
//!
//! The two functions are run side by side on symbols. The state is a set of facts "this location
//! of the allocated code holds what that register of the original holds". Moves, constants and
//! spill code only change the facts. Every other instruction must stand in both functions, in the
//! same order, with each operand known to hold the original's. Where paths join, only the facts
//! that hold on all of them remain.

use cranelift_entity::{EntityRef, PrimaryMap};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::is_constant;
use crate::analysis::dataflow::{Direction, solve};
use crate::analysis::{Cfg, LiveRegs, Liveness};
use crate::ir::{Address, Base, BlockId, Function, Kind, Module, Operands, Reg, RegSet};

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
    SpillSlot(u32),
    /// Where a constant always is, for the allocated code to fetch. Numbered as in `Checker::constants`.
    Constant(u32),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Content {
    Reg(Reg),
    Constant(u32),
}

/// Sorted between blocks. That each constant is in its own location goes without saying.
#[derive(Clone, Default, PartialEq)]
struct Facts(Vec<(Location, Content)>);

impl Facts {
    fn holders(&self, content: Content) -> SmallVec<[Location; 8]> {
        let own =
            if let Content::Constant(it) = content { Some(Location::Constant(it)) } else { None };
        let facts = self.0.iter().filter(|(_, held)| *held == content);
        facts.map(|&(location, _)| location).chain(own).collect()
    }

    /// The original writes `rd`, and these locations hold its new value.
    fn define(&mut self, rd: Reg, locations: &[Location]) {
        self.0.retain(|(_, held)| *held != Content::Reg(rd));
        self.0.extend(locations.iter().map(|&location| (location, Content::Reg(rd))));
    }

    /// The allocated code overwrites a location with the contents of another.
    fn overwrite(&mut self, to: Location, from: Location) {
        let own =
            if let Location::Constant(it) = from { Some(Content::Constant(it)) } else { None };
        let facts = self.0.iter().filter(|(location, _)| *location == from);
        let contents: SmallVec<[Content; 8]> = facts.map(|&(_, held)| held).chain(own).collect();
        self.0.retain(|(location, _)| *location != to);
        self.0.extend(contents.into_iter().map(|held| (to, held)));
    }

    /// The original computes `rd`, and the allocated code computes the same into `location`.
    fn compute(&mut self, rd: Reg, location: Reg) {
        let new = (Location::Reg(location), Content::Reg(rd));
        self.0.retain(|&(location, held)| location != new.0 && held != new.1);
        self.0.push(new);
    }

    /// Both make a call that writes these registers.
    fn call(&mut self, clobbers: RegSet) {
        self.0.retain(|fact| match *fact {
            (Location::Reg(reg), _) if clobbers.contains(reg) => false,
            (_, Content::Reg(reg)) => !clobbers.contains(reg),
            _ => true,
        });
        self.0.extend(clobbers.iter().map(|reg| (Location::Reg(reg), Content::Reg(reg))));
    }

    /// Forgets the registers of the original that nothing reads any more.
    fn keep_live(&mut self, live: &LiveRegs) {
        let is_dead = |reg| reg != Reg::ZERO && !live.contains(reg);
        self.0.retain(|&(_, held)| !matches!(held, Content::Reg(reg) if is_dead(reg)));
    }
}

struct Checker<'a> {
    original: &'a Function,
    allocated: &'a Function,
    module: &'a Module,
    cfg: &'a Cfg,
    liveness: &'a Liveness,
    /// Numbers the constant instructions of the original, without their destinations.
    constants: FxHashMap<Kind, u32>,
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
    let constants = constants.zip(0..).collect();
    let cfg = &Cfg::new(original);
    let liveness = &Liveness::new(original, cfg);
    let checker = Checker { original, allocated, module, cfg, liveness, constants };
    // The last visit to a block starts from the final facts.
    let mut mismatches: Vec<Option<Mismatch>> = original.blocks.keys().map(|_| None).collect();
    solve(cfg, Direction::Forward, None, |block, on_exit: &PrimaryMap<_, Option<Facts>>| {
        let mut known = cfg.predecessors(block).iter().filter_map(|&from| on_exit[from].as_ref());
        let mut facts = known.next().map_or_else(|| checker.entry_facts(), Facts::clone);
        known.for_each(|other| facts.0.retain(|fact| other.0.binary_search(fact).is_ok()));
        facts.keep_live(&liveness.live_in(block));
        mismatches[block.index()] = checker.run_block(block, &mut facts);
        facts.keep_live(&liveness.live_out(cfg, block));
        facts.0.sort_unstable();
        Some(facts)
    });
    let first = cfg.reverse_postorder().iter().find_map(|block| mismatches[block.index()].take());
    first.map_or(Ok(()), Err)
}

impl Checker<'_> {
    fn entry_facts(&self) -> Facts {
        let physical = || (RegSet::ALLOCATABLE | Reg::ZERO).iter();
        let mut facts: Vec<_> =
            physical().map(|reg| (Location::Reg(reg), Content::Reg(reg))).collect();
        // A register that nothing has written may be taken to be anywhere.
        let slots = self.original.slots.len() as u32..self.allocated.slots.len() as u32;
        let everywhere = (physical().map(Location::Reg))
            .chain(slots.map(Location::SpillSlot))
            .chain(self.constants.values().copied().map(Location::Constant));
        let undefined: Vec<Reg> =
            self.liveness.live_in(BlockId::ENTRY).iter().filter(|reg| reg.is_virtual()).collect();
        facts.extend(
            everywhere.flat_map(|location| {
                undefined.iter().map(move |&reg| (location, Content::Reg(reg)))
            }),
        );
        Facts(facts)
    }

    fn constant(&self, kind: &Kind) -> Option<u32> {
        let wanted = is_constant(kind, self.module).then(|| kind.into_reg(Reg::ZERO))?;
        self.constants.get(&wanted).copied()
    }

    /// For each instruction of a block of the original, the operands that are dead after it.
    fn deaths(&self, block: BlockId) -> Vec<[Reg; 3]> {
        let mut live = self.liveness.before_terminator(self.original, self.cfg, block);
        let insts = self.original.blocks[block].insts.iter().rev();
        let mut deaths: Vec<_> = insts
            .map(|inst| {
                let Operands { sources: [first, second], def } = inst.kind.operands();
                let dead =
                    [first, second, def].map(|it| if live.contains(it) { Reg::ZERO } else { it });
                live.step_over(&inst.kind);
                dead
            })
            .collect();
        deaths.reverse();
        deaths
    }

    fn spill_slot(&self, address: Address) -> Option<Location> {
        let Base::Slot(slot) = address.base else { return None };
        (slot.index() >= self.original.slots.len()).then_some(Location::SpillSlot(slot.as_u32()))
    }

    /// Applies an instruction of the original, unless the allocated code must have it too.
    fn absorb_original(&self, kind: &Kind, facts: &mut Facts) -> Option<()> {
        let content = if let Kind::Copy { rs, .. } = *kind {
            Content::Reg(rs)
        } else {
            Content::Constant(self.constant(kind)?)
        };
        facts.define(kind.def()?, &facts.holders(content));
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
        facts.overwrite(to, from);
        Some(())
    }

    /// Carries the facts through a block, and gives its first mismatch.
    fn run_block(&self, block: BlockId, facts: &mut Facts) -> Option<Mismatch> {
        let (original, allocated) = (&self.original.blocks[block], &self.allocated.blocks[block]);
        let mut found = allocated.insts.iter().map(|inst| inst.kind);
        let mut next_found =
            |facts: &mut Facts| found.find(|kind| self.absorb_allocated(kind, facts).is_none());
        let mut first = None;
        for (inst, dead) in original.insts.iter().zip(self.deaths(block)) {
            let wanted = inst.kind;
            if self.absorb_original(&wanted, facts).is_none() {
                let Some(found) = next_found(facts).filter(|&it| shape(it) == shape(wanted)) else {
                    return first.or(Some(Mismatch::Instructions(block)));
                };
                let operands = [wanted, found].map(|kind| kind.operands());
                first = first.or(compare(block, facts, operands, wanted.arguments()));
                match wanted.def().zip(found.def()) {
                    Some((rd, location)) => facts.compute(rd, location),
                    None => facts.call(wanted.clobbers()),
                }
            }
            // Facts that nobody will ask for would make a long block quadratic.
            for reg in dead.into_iter().filter(|reg| reg.is_virtual()) {
                facts.define(reg, &[]);
            }
        }
        let [wanted_shape, found_shape] = [original, allocated].map(|block| {
            let mut shape = block.terminator.clone();
            shape.visit_sources_mut(|reg| *reg = Reg::ZERO);
            shape
        });
        if next_found(facts).is_some() || wanted_shape != found_shape {
            return first.or(Some(Mismatch::Instructions(block)));
        }
        let operands = [original, allocated].map(|block| block.terminator.operands());
        first.or(compare(block, facts, operands, self.original.read_on_exit(&wanted_shape)))
    }
}

/// An instruction without its registers.
fn shape(mut kind: Kind) -> Kind {
    kind.visit_operands_mut(|reg| *reg = Reg::ZERO);
    kind
}

/// The first source of the allocated instruction that may not hold what the original reads.
fn compare(
    block: BlockId,
    facts: &Facts,
    [wanted, found]: [Operands; 2],
    passed: RegSet,
) -> Option<Mismatch> {
    let named = wanted.sources.into_iter().zip(found.sources);
    let holds = |&(wanted, found): &(Reg, Reg)| {
        (wanted, found) == (Reg::ZERO, Reg::ZERO)
            || facts.0.contains(&(Location::Reg(found), Content::Reg(wanted)))
    };
    let (wanted, found) = passed.iter().map(|reg| (reg, reg)).chain(named).find(|it| !holds(it))?;
    Some(Mismatch::Operand { block, found, wanted })
}
