//! `storefwd`: within a block, turns a load of what was just stored into a move, then drops the
//! pushes that nothing pops.

use cranelift_entity::EntityRef;

use super::extension::Extension;
use super::{Context, Pass, Run};
use crate::analysis::{Aliases, Cfg, Location, SlotLiveness, Time, Writes};
use crate::finalize::constant_length;
use crate::ir::{Address, Base, Class, Edits, Function, Kind, Module, Point, Reg, SlotRole};

pub(super) static PASS: Pass = Pass {
    name: "storefwd",
    summary: "turns a load after a store to the same place into a move, and drops a push whose pop is gone",
    parameters: &[],
    rules: RULES,
    faults: FAULTS,
    run: Run::Function(run),
};

rules! {
    FORWARD = Rewrite("forward", "took a load's value from the register that was stored");
    RECOMPUTE = Rewrite("recompute", "repeated the constant or address that was stored");
    DROP_PUSH = Rewrite("drop-push", "deleted a push that nothing pops");
    SOURCE_WRITTEN = Declined("source-written", "the stored register has been written since");
}

faults! { "storefwd":
    NO_NARROWING = FORWARD("no-narrowing", "skips the narrowing that the store and load did");
    PARTIAL_OVERWRITE = FORWARD("partial-overwrite", "does not count a store of another width as overwriting");
}

/// How many stores are remembered, which keeps long blocks linear.
const WINDOW: usize = 24;

/// A store that nothing since may have overwritten.
#[derive(Clone, Copy)]
struct Stored {
    location: Location,
    reg: Reg,
    /// The instruction that computed the value, if it came directly before the store.
    computed_by: Option<Kind>,
    time: Time,
}

struct Forwarder<'a> {
    aliases: Aliases<'a>,
    writes: Writes,
    stores: Vec<Stored>,
    edits: Edits,
}

fn run(function: &mut Function, module: &Module, cx: &mut Context) {
    let aliases = Aliases { function, module };
    let mut forwarder = Forwarder {
        aliases,
        writes: Writes::new(function),
        stores: Vec::new(),
        edits: Edits::default(),
    };
    for (block, body) in &function.blocks {
        forwarder.stores.clear();
        for (index, inst) in body.insts.iter().enumerate() {
            match inst.kind {
                Kind::Load { .. } => forwarder.load(Point { block, index }, cx),
                Kind::Store { rs, .. } => forwarder.store(Point { block, index }, rs, cx),
                Kind::Call(call) => forwarder
                    .stores
                    .retain(|stored| !aliases.call_may_change(&call, &stored.location)),
                _ => {}
            }
            forwarder.writes.step_over(&inst.kind);
        }
    }
    forwarder.edits.apply(function);
    drop_dead_pushes(function, cx);
}

impl Forwarder<'_> {
    /// Whether `location`, now, has the base that an earlier store had then.
    fn same_base(writes: &Writes, stored: &Stored, location: &Location) -> bool {
        let base = location.address.base;
        base == stored.location.address.base
            && !matches!(base, Base::Reg(reg) if !writes.unchanged(reg, stored.time))
    }

    fn store(&mut self, point: Point, reg: Reg, cx: &Context) {
        let function = self.aliases.function;
        let Some(location) = self.aliases.locate(&function[point]) else { return };
        self.stores.retain(|stored| {
            let overlooked = stored.location.width != location.width && cx.fault(PARTIAL_OVERWRITE);
            let same_base = Self::same_base(&self.writes, stored, &location);
            overlooked || !self.aliases.store_may_change(&location, &stored.location, same_base)
        });
        if self.stores.len() == WINDOW {
            self.stores.remove(0);
        }
        if !location.access.volatile {
            let previous =
                point.index.checked_sub(1).map(|index| function[Point { index, ..point }]);
            let computed_by = previous.filter(|kind| kind.def() == Some(reg));
            self.stores.push(Stored { location, reg, computed_by, time: self.writes.now() });
        }
    }

    fn load(&mut self, point: Point, cx: &mut Context) {
        let kind = &self.aliases.function[point];
        let (&Kind::Load { op, rd, .. }, Some(location)) = (kind, self.aliases.locate(kind)) else {
            return;
        };
        let Some(stored) = self.stores.iter().rfind(|stored| {
            let (have, need) = (stored.location.width, location.width);
            // The machine is little-endian, so an integer's first bytes are its low ones.
            let covers = have == need || have > need && rd.class() == Class::Int;
            stored.location.address.offset == location.address.offset
                && Self::same_base(&self.writes, stored, &location)
                && covers
                && stored.reg.class() == rd.class()
                && !location.access.volatile
        }) else {
            return;
        };
        let narrowing = Extension::of_load(op);
        if self.writes.unchanged(stored.reg, stored.time) {
            let is_done = stored.computed_by.is_some_and(|kind| narrowing.is_done_by(&kind));
            let narrowing =
                if is_done || cx.fault(NO_NARROWING) { Extension::NONE } else { narrowing };
            if cx.rewrite(FORWARD) {
                self.edits.replace(point, narrowing.code(rd, stored.reg));
            }
            return;
        }
        let again =
            match stored.computed_by {
                Some(Kind::Const { value, .. }) if constant_length(narrowing.apply(value)) == 1 => {
                    Kind::Const { rd, value: narrowing.apply(value) }
                }
                Some(Kind::Addr {
                    address: address @ Address { base: Base::Slot(_), .. }, ..
                }) if narrowing == Extension::NONE => Kind::Addr { rd, address },
                _ => return cx.decline(SOURCE_WRITTEN),
            };
        if cx.rewrite(RECOMPUTE) {
            self.edits.replace(point, [again]);
        }
    }
}

fn drop_dead_pushes(function: &mut Function, cx: &mut Context) {
    if !function.slots.values().any(|slot| slot.role == SlotRole::Temporary) {
        return;
    }
    let cfg = Cfg::new(function);
    let liveness = SlotLiveness::new(function, &cfg);
    let mut edits = Edits::default();
    for &block in cfg.reverse_postorder() {
        let mut live = liveness.live_out(&cfg, block);
        for point in function.points(block).rev() {
            if let Kind::Store { address: Address { base: Base::Slot(slot), .. }, .. } =
                function[point]
                && function.slots[slot].role == SlotRole::Temporary
                && !live.contains(slot.index())
                && cx.rewrite(DROP_PUSH)
            {
                edits.remove(point);
            }
            SlotLiveness::step_over(function, &mut live, &function[point]);
        }
    }
    edits.apply(function);
}
