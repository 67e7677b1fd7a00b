//! Which instructions of a short run must keep their order.

use smallvec::SmallVec;

use crate::analysis::{Aliases, Location, ones};
use crate::ir::{Base, Inst, Kind, Operands, Reg};

/// Some instructions of a run, a bit for each position.
pub(super) type Positions = u64;

/// What an instruction has to do with the others of its run.
#[derive(Clone, Copy, Default)]
pub(super) struct Dependences {
    /// The earlier ones that it has to stay after, directly or not.
    pub(super) earlier: Positions,
    /// The later ones that read the register that it writes.
    pub(super) readers: Positions,
}

/// The dependences within a run that fits [`Positions`]. `is_overlooked` is for a planted fault:
/// it takes an earlier and a later access to be independent.
pub(super) fn dependences(
    run: &[Inst],
    aliases: Aliases,
    is_overlooked: impl Fn(&Kind, &Kind) -> bool,
) -> Vec<Dependences> {
    let mut found = vec![Dependences::default(); run.len()];
    let mut uses = RegisterUses::default();
    let mut locations: SmallVec<[Option<Location>; 16]> = SmallVec::with_capacity(run.len());
    let (mut barriers, mut accesses, mut stores): (Positions, Positions, Positions) = (0, 0, 0);
    for (later, Inst { kind, .. }) in run.iter().enumerate() {
        let Operands { sources, def } = kind.operands();
        let read = sources.into_iter().chain(kind.arguments().iter());
        let writers = read.fold(0, |writers, reg| writers | uses.of(reg).writers);
        ones(writers).for_each(|writer| found[writer].readers |= 1 << later);
        let overwritten = uses.of(def);
        let mut direct = match is_barrier(kind) {
            true => (1 << later) - 1,
            false => barriers | writers | overwritten.writers | overwritten.readers,
        };
        let mut earlier = 0;
        while let Some(nearest) = (direct & !earlier).checked_ilog2() {
            earlier |= found[nearest as usize].earlier | 1 << nearest;
        }

        locations.push(aliases.locate(kind));
        if let Some(location) = &locations[later] {
            let is_store = matches!(kind, Kind::Store { .. });
            let base_writers = match location.address.base {
                Base::Reg(base) => uses.of(base).writers,
                _ => 0,
            };
            // What follows from a nearer dependence need not be asked.
            direct = if is_store || location.access.volatile { accesses } else { stores };
            while let Some(other) = (direct & !earlier).checked_ilog2().map(|at| at as usize) {
                direct &= !(1 << other);
                let conflicts = |before: &Location| {
                    let same_register =
                        before.address.base == location.address.base && base_writers >> other == 0;
                    let are_stores = (stores >> other & 1 == 1, is_store);
                    conflict(aliases, before, location, are_stores, same_register)
                };
                if locations[other].as_ref().is_some_and(conflicts)
                    && !is_overlooked(&run[other].kind, kind)
                {
                    earlier |= found[other].earlier | 1 << other;
                }
            }
            accesses |= 1 << later;
            stores |= Positions::from(is_store) << later;
        }
        found[later].earlier = earlier;
        barriers |= Positions::from(is_barrier(kind)) << later;
        sources.into_iter().for_each(|reg| uses.note(reg, |uses| uses.readers |= 1 << later));
        uses.note(def, |uses| uses.writers |= 1 << later);
    }
    found
}

/// Whether an earlier and a later access must keep their order.
fn conflict(
    aliases: Aliases,
    earlier: &Location,
    later: &Location,
    are_stores: (bool, bool),
    same_register: bool,
) -> bool {
    earlier.access.volatile && later.access.volatile
        || match are_stores {
            (false, false) => false,
            (true, false) => aliases.store_may_change(earlier, later, same_register),
            (_, true) => aliases.may_overlap(earlier, later, same_register),
        }
}

#[derive(Clone, Copy, Default)]
struct Uses {
    writers: Positions,
    readers: Positions,
}

/// Who has written and read each register so far. Nobody uses `zero`.
#[derive(Default)]
struct RegisterUses(SmallVec<[(Reg, Uses); 16]>);

impl RegisterUses {
    /// Most registers were last named shortly before.
    fn position(&self, reg: Reg) -> Option<usize> {
        (reg != Reg::ZERO).then(|| self.0.iter().rposition(|&(known, _)| known == reg))?
    }

    fn of(&self, reg: Reg) -> Uses {
        self.position(reg).map_or(Uses::default(), |at| self.0[at].1)
    }

    fn note(&mut self, reg: Reg, change: impl FnOnce(&mut Uses)) {
        if let Some(at) = self.position(reg) {
            change(&mut self.0[at].1);
        } else if reg != Reg::ZERO {
            let mut uses = Uses::default();
            change(&mut uses);
            self.0.push((reg, uses));
        }
    }
}

/// Nothing moves past a call, or past a move of `sp` in a frame that is laid out.
#[inline]
pub(super) fn is_barrier(kind: &Kind) -> bool {
    matches!(kind, Kind::Call(_)) || kind.def() == Some(Reg::SP)
}
