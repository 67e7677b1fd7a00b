//! Keeps a place in a register for the length of a loop that loads and stores it.

use rustc_hash::FxHashSet;

use super::{PROMOTE, SECOND_EXIT, Summary};
use crate::analysis::{LoopId, Loops, Place, View};
use crate::ir::{Access, Address, Base, BlockId, Edits, Function, Kind, Point, ScalarType};
use crate::passes::Context;
use crate::passes::blocks::{NewBlocks, add_preheaders};
use crate::passes::extension::Extension;

pub(super) struct Promotions {
    edits: Edits,
    /// The edges that leave the loops, and what each has to store.
    stores_back: Vec<((BlockId, BlockId), Kind)>,
}

pub(super) fn find(view: &View, cx: &mut Context) -> Option<Promotions> {
    let function = view.function;
    let loops = Loops::new(&view.cfg, &view.dominators);
    let mut edits = Edits::default();
    let mut promoted: FxHashSet<Point> = FxHashSet::default();
    let mut stores_back: Vec<((BlockId, BlockId), Kind)> = Vec::new();
    for (id, _) in loops.iter().rev() {
        let Some(summary @ Summary { accesses: Some(accesses), .. }) =
            &Summary::new(view, &loops, id)
        else {
            continue;
        };
        for &store in
            accesses.iter().filter(|&&point| matches!(function[point], Kind::Store { .. }))
        {
            if !promoted.contains(&store)
                && let Some(group) = Group::of(view, &loops, id, summary, store)
                && cx.rewrite(PROMOTE)
            {
                let store_back = group.move_into_register(view, summary.preheader, &mut edits);
                let exits = loops.exits(&view.cfg, id).take(if cx.fault(SECOND_EXIT) {
                    1
                } else {
                    usize::MAX
                });
                stores_back.extend(exits.map(|edge| (edge, store_back)));
                promoted.extend(group.members);
            }
        }
    }
    (!promoted.is_empty()).then_some(Promotions { edits, stores_back })
}

impl Promotions {
    pub(super) fn apply(mut self, function: &mut Function) {
        self.edits.apply(function);
        self.stores_back.sort_by_key(|&(edge, _)| edge);
        let mut new = NewBlocks::default();
        for stores in self.stores_back.chunk_by(|a, b| a.0 == b.0) {
            let between = new.split_edge(function, stores[0].0.0, stores[0].0.1);
            function.blocks[between].insts = stores.iter().map(|&(_, kind)| kind.into()).collect();
        }
        new.place(function);
        add_preheaders(function);
    }
}

/// All the accesses in a loop to one place, which nothing else there can touch.
struct Group {
    place: Place,
    store: Point,
    members: Vec<Point>,
    /// How the register holds the value: as every load gives it.
    form: Option<Extension>,
}

impl Group {
    fn of(
        view: &View,
        loops: &Loops,
        id: LoopId,
        summary: &Summary,
        store: Point,
    ) -> Option<Group> {
        let (aliases, mut place) = (view.aliases, view.place(store)?);
        let Kind::Store { rs: stored, .. } = view.function[store] else { return None };
        let start = view.function.end_of(summary.preheader);
        let is_invariant = |pointer| {
            !loops.contains(id, view.home(pointer)) && view.ssa.holder(pointer, start).is_some()
        };
        // A temporary is as good as a register to every pass but `mem2reg`, which it is left for.
        if !place.pointer.is_none_or(is_invariant)
            || place.location.address.base == Base::Outgoing
            || aliases.is_temporary(place.location.object())
        {
            return None;
        }
        // Types can rule a load out only if every store to the place has the same one.
        let retypes = |&point: &Point| {
            matches!(view.function[point], Kind::Store { access, .. } if access.scalar != place.location.access.scalar)
                && view.place(point).is_some_and(|other| other.key() == place.key())
        };
        if summary.accesses.as_ref()?.iter().any(retypes) {
            place.location.access.scalar = ScalarType::Any;
        }
        let mut group = Group { place, store, members: Vec::new(), form: None };
        for &point in summary.accesses.as_ref()? {
            let kind = &view.function[point];
            let is_apart = match (kind, view.place(point)) {
                (
                    &(Kind::Load { op, rd: reg, .. } | Kind::Store { op, rs: reg, .. }),
                    Some(other),
                ) if other.key() == place.key() => {
                    let form = matches!(kind, Kind::Load { .. }).then(|| Extension::of_load(op));
                    let is_alike = other.location.width == place.location.width
                        && reg.class() == stored.class();
                    group.members.push(point);
                    is_alike
                        && !other.location.access.volatile
                        && form.is_none_or(|form| *group.form.get_or_insert(form) == form)
                }
                (Kind::Load { .. }, Some(other)) => !aliases.store_may_change(
                    &place.location,
                    &other.location,
                    other.same_pointer(&place),
                ),
                (Kind::Call(call), _) => {
                    !aliases.call_may_change(call, &place.location)
                        && !aliases.call_may_read(call, &place.location)
                }
                (_, other) => other.is_some_and(|other| {
                    !aliases.may_overlap(
                        &place.location,
                        &other.location,
                        other.same_pointer(&place),
                    )
                }),
            };
            is_apart.then_some(())?;
        }
        // The place is now loaded and stored even if the loop would not have stored it.
        let is_safe = summary.always_runs(view, store.block) || view.is_safe_to_load(store);
        (is_safe && !aliases.is_read_only(place.location.object())).then_some(group)
    }

    /// Returns the store that puts the value back.
    fn move_into_register(&self, view: &View, preheader: BlockId, edits: &mut Edits) -> Kind {
        let function = view.function;
        let Kind::Store { op: store, rs: stored, .. } = function[self.store] else {
            unreachable!("a group has a store")
        };
        let (home, start) = (edits.spare(function, stored.class()), function.end_of(preheader));
        let mut address = self.place.location.address;
        // The loop may write the pointer's register, once it has no more use for the pointer.
        if let Base::Reg(rs) = address.base {
            let rd = edits.spare(function, rs.class());
            edits.insert(start, [Kind::Copy { rd, rs }]);
            address = Address { base: Base::Reg(rd), ..address };
        }
        // Members may differ in type, so the new accesses claim none.
        let access = Access::to(self.place.location.object());
        let form = self.form.unwrap_or(Extension::NONE);
        edits.insert(start, [Kind::Load { op: form.load_after(store), rd: home, address, access }]);
        for &point in &self.members {
            match function[point] {
                Kind::Load { rd, .. } => edits.replace(point, [Kind::Copy { rd, rs: home }]),
                Kind::Store { rs, .. } => edits.replace(point, form.code(home, rs)),
                _ => {}
            }
        }
        Kind::Store { op: store, rs: home, address, access }
    }
}
