//! Moves each invariant instruction to the preheader of the outermost loop that it can leave.
//!
//! It computes into a new register there, and a copy stays behind for other passes to propagate.

use cranelift_entity::{PrimaryMap, SecondaryMap};
use rustc_hash::FxHashMap;

use super::{
    CALLS, HOIST, HOIST_ADDRESS, HOIST_LOAD, MAY_TRAP, MEMORY_CHANGED, RARELY_RUN, Summary,
};
use crate::analysis::{Frequencies, Location, LoopId, Loops, Source, Value, View};
use crate::finalize::constant_length;
use crate::ir::{Address, Base, BlockId, Class, Edits, Kind, Point, Reg};
use crate::passes::Context;

struct Hoister<'a, 'c> {
    view: &'a View<'a>,
    loops: &'a Loops,
    summaries: PrimaryMap<LoopId, Option<Summary>>,
    frequencies: Frequencies,
    /// For a value that a loop copies or no longer computes, the block where it really comes to be.
    earliest: SecondaryMap<Value, Option<BlockId>>,
    /// The register that holds each hoisted value.
    hoisted: SecondaryMap<Value, Option<Reg>>,
    /// What each preheader has been given to compute, without its destination.
    computed: FxHashMap<(BlockId, Kind), Reg>,
    edits: Edits,
    cx: &'a mut Context<'c>,
}

pub(super) fn find(view: &View, cx: &mut Context) -> Edits {
    let loops = &Loops::new(&view.cfg, &view.dominators);
    let mut hoister = Hoister {
        view,
        loops,
        summaries: loops.iter().map(|(id, _)| Summary::new(view, loops, id)).collect(),
        frequencies: Frequencies::new(&view.cfg, loops),
        earliest: SecondaryMap::new(),
        hoisted: SecondaryMap::new(),
        computed: FxHashMap::default(),
        edits: Edits::default(),
        cx,
    };
    for (point, &kind) in view.insts().filter(|(point, _)| loops.depth(point.block) > 0) {
        if let Kind::Copy { .. } = kind {
            let source = view.ssa.sources(point)[0];
            hoister.earliest[view.ssa.def(point)] = Some(hoister.earliest(source));
        } else if kind.has_effect() || hoister.hoist(point, kind).is_none() {
            hoister.hoist_address(point, kind);
        }
    }
    hoister.edits
}

impl Hoister<'_, '_> {
    fn earliest(&self, value: Value) -> BlockId {
        self.earliest[value].unwrap_or(self.view.home(value))
    }

    /// The register that holds an invariant value as the loop is entered.
    fn reg_before(&self, id: LoopId, mut value: Value) -> Reg {
        let ssa = &self.view.ssa;
        while let (None, Source::Inst(copy)) = (self.hoisted[value], ssa.source(value))
            && self.loops.contains(id, copy.block)
        {
            value = ssa.sources(copy)[0];
        }
        self.hoisted[value].unwrap_or(ssa.reg(value))
    }

    /// The outermost of these loops whose preheader runs less often than `point`.
    fn best_of(&mut self, loops: &[LoopId], point: Point) -> Option<(LoopId, BlockId)> {
        let preheaders =
            loops.iter().filter_map(|&id| Some((id, self.summaries[id].as_ref()?.preheader)));
        let best = preheaders.rev().find(|&(_, preheader)| {
            self.frequencies.of(preheader) < self.frequencies.of(point.block)
        });
        if best.is_none() && !loops.is_empty() {
            self.cx.decline(RARELY_RUN);
        }
        best
    }

    fn hoist(&mut self, point: Point, kind: Kind) -> Option<()> {
        let (view, loops) = (self.view, self.loops);
        let (rd, operands) = (kind.def()?, view.ssa.sources(point));
        // A move into an argument or a variable would stay, and cost as much as this does.
        let is_one_instruction = match kind {
            Kind::Const { value, .. } => constant_length(value) == 1,
            Kind::Addr { address, .. } => !matches!(address.base, Base::Symbol(_)),
            _ => false,
        };
        if is_one_instruction
            && view.function.virtuals > 0
            && (!rd.is_virtual() || view.ssa.is_merged(view.ssa.def(point)))
        {
            return None;
        }
        let homes = operands.map(|value| self.earliest(value));
        let mut leaves: Vec<LoopId> = loops
            .around(point.block)
            .take_while(|&id| !homes.iter().any(|&home| loops.contains(id, home)))
            .collect();
        let is_load = matches!(kind, Kind::Load { .. });
        if is_load {
            leaves
                .truncate(leaves.iter().take_while(|&&id| self.can_load_before(id, point)).count());
        }
        let (id, preheader) = self.best_of(&leaves, point)?;
        self.cx.rewrite(if is_load { HOIST_LOAD } else { HOIST }).then_some(())?;

        let always_runs = self.summaries[id].as_ref()?.always_runs(view, point.block);
        let mut moved = if always_runs { kind } else { kind.speculated() };
        let mut operands = operands.into_iter();
        moved.visit_sources_mut(|reg| {
            *reg = operands.next().map_or(*reg, |value| self.reg_before(id, value))
        });
        let hoisted = self.compute_in(preheader, moved, rd.class());
        self.edits.replace(point, [Kind::Copy { rd, rs: hoisted }]);
        self.earliest[view.ssa.def(point)] = Some(preheader);
        self.hoisted[view.ssa.def(point)] = Some(hoisted);
        Some(())
    }

    /// A register that holds the result of `kind` from the end of `preheader` on.
    fn compute_in(&mut self, preheader: BlockId, kind: Kind, class: Class) -> Reg {
        let function = self.view.function;
        *self.computed.entry((preheader, kind.into_reg(Reg::ZERO))).or_insert_with(|| {
            let rd = self.edits.spare(function, class);
            self.edits.insert(function.end_of(preheader), [kind.into_reg(rd)]);
            rd
        })
    }

    fn can_load_before(&mut self, id: LoopId, point: Point) -> bool {
        let view = self.view;
        let (Some(summary), Some(place)) = (&self.summaries[id], view.place(point)) else {
            return false;
        };
        let overlooked =
            |access: Point| matches!(view.function[access], Kind::Call(_)) && self.cx.fault(CALLS);
        let is_unchanged = |accesses: &Vec<Point>| {
            accesses.iter().all(|&access| overlooked(access) || !view.may_change(access, &place))
        };
        if !summary.accesses.as_ref().is_some_and(is_unchanged) {
            self.cx.decline(MEMORY_CHANGED);
            return false;
        }
        let is_safe = summary.always_runs(view, point.block) || view.is_safe_to_load(point);
        if !is_safe {
            self.cx.decline(MAY_TRAP);
        }
        is_safe
    }

    /// An access to a global takes two instructions, and one if its address is at hand.
    fn hoist_address(&mut self, point: Point, mut kind: Kind) -> Option<()> {
        let object = Location::of(&kind)?.object();
        let (Kind::Load { address, access, .. } | Kind::Store { address, access, .. }) = &mut kind
        else {
            return None;
        };
        let Address { base: Base::Symbol(global), offset: -2048..2048 } = *address else {
            return None;
        };
        let (_, preheader) =
            self.best_of(&self.loops.around(point.block).collect::<Vec<_>>(), point)?;
        self.cx.rewrite(HOIST_ADDRESS).then_some(())?;
        let whole = Kind::Addr { rd: Reg::ZERO, address: Base::Symbol(global).into() };
        let base = self.compute_in(preheader, whole, Class::Int);
        (address.base, access.object) = (Base::Reg(base), object);
        self.edits.replace(point, [kind]);
        Some(())
    }
}
