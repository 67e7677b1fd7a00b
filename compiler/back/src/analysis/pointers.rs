//! What a function does with each pointer, and with those at a constant distance from it.

use rustc_hash::FxHashMap;

use super::{Value, View};
use crate::ir::{Kind, Point, Reg};

#[derive(Default)]
pub(crate) struct PointerUses {
    /// The loads and stores through it.
    pub(crate) accesses: Vec<Point>,
    /// The calls that it is an argument of.
    pub(crate) arguments: Vec<(Point, Reg)>,
    /// Whether a branch tests it against zero.
    pub(crate) is_tested: bool,
    /// Whether anything else becomes of it, so that it cannot be followed.
    pub(crate) is_lost: bool,
}

impl View<'_> {
    /// The uses of each value that [`View::without_offset`] ends at. Unused values are left out.
    pub(crate) fn pointer_uses(&self) -> FxHashMap<Value, PointerUses> {
        let View { function, cfg, ssa, .. } = self;
        let origin = |value| self.without_offset(value).0;
        let mut uses: FxHashMap<Value, PointerUses> = FxHashMap::default();
        for (point, kind) in self.insts() {
            for reg in kind.arguments().iter() {
                uses.entry(origin(ssa.value_in(reg, point)))
                    .or_default()
                    .arguments
                    .push((point, reg));
            }
            let mut operands = ssa.sources(point).map(Some);
            if let Some(base) = self.base(point) {
                uses.entry(origin(base)).or_default().accesses.push(point);
                operands[usize::from(matches!(kind, Kind::Store { .. }))] = None;
            }
            for source in operands
                .into_iter()
                .flatten()
                .map(origin)
                .filter(|&source| source != origin(ssa.def(point)))
            {
                uses.entry(source).or_default().is_lost = true;
            }
        }
        for &block in cfg.reverse_postorder() {
            let (end, terminator) = (function.end_of(block), &function.blocks[block].terminator);
            let is_zero_test = terminator.as_zero_test().is_some();
            for source in ssa.sources(end) {
                let found = uses.entry(origin(source)).or_default();
                *if is_zero_test { &mut found.is_tested } else { &mut found.is_lost } = true;
            }
            let passed = function.read_on_exit(terminator).iter().map(|reg| ssa.value_in(reg, end));
            let merges = ssa
                .merges(block)
                .iter()
                .filter(|&&merge| ssa.uses(merge) > 0 && self.root(merge) == merge);
            for lost in
                passed.chain(merges.flat_map(|&merge| ssa.inputs(cfg, merge).iter().copied()))
            {
                uses.entry(origin(lost)).or_default().is_lost = true;
            }
        }
        uses
    }
}
