//! Gets hold of an earlier value whose register has since been written.

use rustc_hash::FxHashMap;

use crate::analysis::{Source, Value, View};
use crate::ir::{Edits, Kind, Point, Reg};

/// The values that have been copied aside, each just after it was computed.
#[derive(Default)]
pub(super) struct Kept(FxHashMap<Value, Reg>);

impl Kept {
    /// A register that holds `value` at `point`, which it dominates. The frame must be symbolic.
    pub(super) fn reg_for(
        &mut self,
        view: &View,
        edits: &mut Edits,
        value: Value,
        point: Point,
    ) -> Reg {
        view.ssa.holder(value, point).unwrap_or_else(|| {
            *self.0.entry(value).or_insert_with(|| {
                let rs = view.ssa.reg(value);
                let rd = edits.spare(view.function, rs.class());
                let after = match view.ssa.source(value) {
                    Source::Inst(defined_at) => defined_at.next(),
                    Source::Entry | Source::Merge(_) => Point::start_of(view.home(value)),
                };
                edits.insert_first(after, Kind::Copy { rd, rs });
                rd
            })
        })
    }
}
