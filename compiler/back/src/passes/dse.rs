//! `dse`: removes stores of the value already there, then stores that nothing reads.

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;

use super::{Context, Pass, Run};
use crate::analysis::{Paths, Place, PlaceKey, SlotLiveness, View};
use crate::ir::{
    BlockId, Edits, Function, Kind, Module, Object, Point, ScalarType, SlotRole, Terminator,
};

pub(super) static PASS: Pass = Pass {
    name: "dse",
    summary: "removes dead stores, and stores of the value already there",
    parameters: &[],
    rules: RULES,
    faults: FAULTS,
    run: Run::Function(run),
};

rules! {
    SAME_VALUE = Rewrite("same-value", "deleted a store of what was there already");
    OVERWRITTEN = Rewrite("overwritten", "deleted a store that a later one overwrites unread");
    NEVER_READ = Rewrite("never-read", "deleted a store to a local that is not read again");
    MEMORY_CHANGED = Declined("memory-changed", "the value that was there may have been overwritten");
}

faults! { "dse":
    NARROWER = OVERWRITTEN("narrower", "lets a narrow store stand for a wider one at the same address");
    CALLEE_READS = OVERWRITTEN("callee-reads", "forgets that a call between two stores may read the first");
}

/// How many later stores are remembered, which keeps long blocks linear.
const WINDOW: usize = 24;

fn run(function: &mut Function, module: &Module, cx: &mut Context) {
    // One kind at a time: of two equal stores, each kind would delete a different one.
    let mut view = View::new(function, module);
    let edits = remove_same_value(&view, cx);
    if !edits.is_empty() {
        edits.apply(function);
        view = View::new(function, module);
    }
    let liveness = SlotLiveness::new(function, &view.cfg);
    let mut edits = Edits::default();
    for &block in view.cfg.reverse_postorder() {
        remove_unread(&view, &liveness, block, &mut edits, cx);
    }
    edits.apply(function);
}

fn remove_same_value(view: &View, cx: &mut Context) -> Edits {
    let mut paths = Paths::new(view.function);
    let mut latest: FxHashMap<(PlaceKey, u32), Point> = FxHashMap::default();
    let mut edits = Edits::default();
    for (point, kind) in view.function.walk(view.dominators.preorder()) {
        let Some(place) = view.place(point).filter(|place| !place.location.access.volatile) else {
            continue;
        };
        let Some(earlier) = latest.insert((place.key(), place.location.width), point) else {
            continue;
        };
        let content = |at| {
            if let Kind::Load { .. } = view.function[at] {
                view.ssa.def(at)
            } else {
                view.ssa.sources(at)[0]
            }
        };
        if !matches!(kind, Kind::Store { .. })
            || !view.dominators.dominates(earlier.block, point.block)
            || !view.same(content(earlier), content(point))
        {
            continue;
        }
        // A store may give memory a new type. So it must not be one that does, and types tell nothing here.
        if view.place(earlier).is_some_and(|it| {
            ![ScalarType::Any, place.location.access.scalar].contains(&it.location.access.scalar)
        }) {
            continue;
        }
        let interferes = |between| match view.place(between) {
            Some(store) => view.aliases.may_overlap(
                &store.location,
                &place.location,
                store.same_pointer(&place),
            ),
            None => view.may_change(between, &place),
        };
        if !paths.are_clear(&view.cfg, earlier.next(), point, interferes) {
            cx.decline(MEMORY_CHANGED);
        } else if cx.rewrite(SAME_VALUE) {
            edits.remove(point);
        }
    }
    edits
}

fn remove_unread(
    view: &View,
    liveness: &SlotLiveness,
    block: BlockId,
    edits: &mut Edits,
    cx: &mut Context,
) {
    let View { function, aliases, .. } = view;
    let mut live_slots = liveness.live_out(&view.cfg, block);
    // The stores further down that nothing in between may read.
    let mut later: Vec<Place> = Vec::new();
    // Whether the frame goes away before any slot that escapes can be read.
    let mut frame_is_dead = function.blocks[block].terminator == Terminator::Return;
    for point in function.points(block).rev() {
        let kind = &function[point];
        match (kind, view.place(point)) {
            (Kind::Call(call), _) => {
                frame_is_dead = false;
                later.retain(|store| {
                    !aliases.call_may_read(call, &store.location) || cx.fault(CALLEE_READS)
                });
            }
            (Kind::Load { .. }, Some(load)) => {
                frame_is_dead &= !aliases.escapes(load.location.object());
                later.retain(|store| {
                    !aliases.may_overlap(&store.location, &load.location, store.same_pointer(&load))
                });
            }
            (Kind::Store { .. }, Some(store)) if !store.location.access.volatile => {
                let is_unread = matches!(store.location.object(), Object::Slot(slot) if match function.slots[slot].role {
                    SlotRole::Escaped => frame_is_dead,
                    _ => !live_slots.contains(slot.index()),
                });
                let covers = |later: &Place| {
                    later.key() == store.key()
                        && (later.location.width >= store.location.width || cx.fault(NARROWER))
                };
                let is_overwritten = later.iter().any(covers);
                if is_unread && cx.rewrite(NEVER_READ) || is_overwritten && cx.rewrite(OVERWRITTEN)
                {
                    edits.remove(point);
                } else if later.len() < WINDOW {
                    later.push(store);
                }
            }
            _ => {}
        }
        SlotLiveness::step_over(function, &mut live_slots, kind);
    }
}
