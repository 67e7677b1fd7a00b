//! What each register holds where.

use std::cell::OnceCell;

use cranelift_entity::EntityRef;

use super::Value;
use crate::ir::Reg;

/// From `position` on, in dominator preorder, a register holds `value`.
#[derive(Clone, Copy)]
struct Change {
    position: u32,
    value: Value,
}

pub(super) struct Timeline {
    reg_limit: usize,
    /// In order of position.
    changes: Vec<(Reg, Change)>,
    /// Sorted on the first question, since many passes ask none.
    by_reg: OnceCell<ByReg>,
}

struct ByReg {
    changes: Vec<Change>,
    /// Where each register's changes start.
    starts: Vec<u32>,
}

impl Timeline {
    pub(super) fn new(reg_limit: usize, capacity: usize) -> Timeline {
        Timeline { reg_limit, changes: Vec::with_capacity(capacity), by_reg: OnceCell::new() }
    }

    #[inline]
    pub(super) fn note(&mut self, reg: Reg, position: u32, value: Value) {
        self.changes.push((reg, Change { position, value }));
    }

    pub(super) fn at(&self, reg: Reg, position: u32) -> Value {
        let ByReg { changes, starts } = self.by_reg.get_or_init(|| self.sort());
        let changes = &changes[starts[reg.index()] as usize..starts[reg.index() + 1] as usize];
        match changes.partition_point(|change| change.position <= position) {
            0 => Value::new(reg.index()),
            passed => changes[passed - 1].value,
        }
    }

    /// A counting sort, which keeps each register's changes in order of position.
    fn sort(&self) -> ByReg {
        let mut starts = vec![0; self.reg_limit + 1];
        self.changes.iter().for_each(|(reg, _)| starts[reg.index()] += 1);
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut changes = vec![Change { position: 0, value: Value::ZERO }; self.changes.len()];
        for &(reg, change) in self.changes.iter().rev() {
            starts[reg.index()] -= 1;
            changes[starts[reg.index()] as usize] = change;
        }
        ByReg { changes, starts }
    }
}
