//! Rewrites the code so that the nodes without a colour need one for less of it.

use cranelift_entity::SecondaryMap;

use super::graph::{Definitions, Graph};
use super::spill::{reload, save, spill};
use super::{RECOMPUTED, SAVED_AROUND_CALLS, SPILLED};
use crate::analysis::{Cfg, Liveness};
use crate::ir::{Edits, Function, Kind, Reg, Slot, SlotId};
use crate::passes::Rule;

#[derive(Clone, Copy)]
enum Eviction {
    Recompute(Kind),
    Spill(SlotId),
    SaveAroundCalls(SlotId),
}

/// Remembers what earlier rounds did, so that each round makes progress.
pub(super) struct Evictor {
    /// For each of the function's own virtual registers, whether it is saved around calls.
    /// Those beyond are carriers.
    saved: Vec<bool>,
}

impl Evictor {
    pub(super) fn new(function: &Function) -> Evictor {
        Evictor { saved: vec![false; function.virtuals as usize] }
    }

    pub(super) fn is_carrier(&self, number: usize) -> bool {
        number >= self.saved.len()
    }

    pub(super) fn was_saved(&self, number: usize) -> bool {
        self.saved.get(number) == Some(&true)
    }

    pub(super) fn evict(
        &mut self,
        function: &mut Function,
        cfg: &Cfg,
        graph: &mut Graph,
        uncoloured: &[usize],
        count: &mut impl FnMut(&'static Rule),
    ) {
        let mut by_node = vec![None; graph.nodes.len()];
        for &index in uncoloured {
            assert!(!self.is_carrier(index), "no register is free to carry an evicted value");
            let node = &graph.nodes[index];
            let (rule, eviction) = match node.definitions {
                _ if node.save_cost() < node.spill_cost() => (
                    SAVED_AROUND_CALLS,
                    Eviction::SaveAroundCalls(function.slots.push(Slot::TEMPORARY)),
                ),
                Definitions::Constant(kind) => (RECOMPUTED, Eviction::Recompute(kind)),
                _ => (SPILLED, Eviction::Spill(function.slots.push(Slot::TEMPORARY))),
            };
            count(rule);
            by_node[index] = Some(eviction);
        }
        // The registers of an evicted node become one, which leaves moves of it to itself.
        let mut evictions: SecondaryMap<Reg, Option<Eviction>> = SecondaryMap::new();
        function.visit_operands_mut(|reg| {
            if let Some(node) = graph.node_of(*reg).filter(|&node| by_node[node].is_some()) {
                *reg = Reg::virtual_(node as u32, reg.class());
                evictions[*reg] = by_node[node];
            }
        });
        for block in function.blocks.values_mut() {
            block.insts.retain(|inst| !matches!(inst.kind, Kind::Copy { rd, rs } if rd == rs));
        }

        self.save_around_calls(function, cfg, &evictions);
        recompute(function, &evictions);
        let mut homes = SecondaryMap::new();
        for (reg, eviction) in evictions.iter() {
            if let Some(Eviction::Spill(home)) = *eviction {
                homes[reg] = Some(home);
            }
        }
        if !homes.is_empty() {
            spill(function, &homes);
        }
    }

    fn save_around_calls(
        &mut self,
        function: &mut Function,
        cfg: &Cfg,
        evictions: &SecondaryMap<Reg, Option<Eviction>>,
    ) {
        if !evictions.values().any(|it| matches!(it, Some(Eviction::SaveAroundCalls(_)))) {
            return;
        }
        let liveness = Liveness::new(function, cfg);
        let mut edits = Edits::default();
        for block in function.blocks.keys() {
            let mut live = liveness.before_terminator(function, cfg, block);
            for point in function.points(block).rev() {
                for reg in live.iter().take_while(|_| matches!(function[point], Kind::Call(_))) {
                    if let (Some(Eviction::SaveAroundCalls(home)), Some(number)) =
                        (evictions[reg], reg.virtual_number())
                    {
                        edits.insert(point, [save(reg, home)]);
                        edits.insert_first(point.next(), reload(reg, home));
                        self.saved[number as usize] = true;
                    }
                }
                live.step_over(&function[point]);
            }
        }
        edits.apply(function);
    }
}

fn recompute(function: &mut Function, evictions: &SecondaryMap<Reg, Option<Eviction>>) {
    let constant = |reg: Reg| {
        if let Some(Eviction::Recompute(kind)) = evictions[reg] { Some(kind) } else { None }
    };
    let mut edits = Edits::default();
    for block in function.blocks.keys() {
        let carry = |edits: &mut Edits, function: &Function, reg: &mut Reg, point| {
            if let Some(kind) = constant(*reg) {
                *reg = edits.new_virtual(function, reg.class());
                edits.insert(point, [kind.into_reg(*reg)]);
            }
        };
        for point in function.points(block) {
            let mut kind = function[point];
            match kind {
                _ if kind.def().and_then(constant).is_some() => edits.remove(point),
                Kind::Copy { rd, rs } if let Some(constant) = constant(rs) => {
                    kind = constant.into_reg(rd)
                }
                _ => kind.visit_sources_mut(|reg| carry(&mut edits, function, reg, point)),
            }
            function[point] = kind;
        }
        let mut terminator = function.blocks[block].terminator.clone();
        terminator
            .visit_sources_mut(|reg| carry(&mut edits, function, reg, function.end_of(block)));
        function.blocks[block].terminator = terminator;
    }
    edits.apply(function);
}
