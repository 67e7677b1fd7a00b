//! `copyprop`: within a block, reads the source of a copy in place of its destination.
//!
//! It leaves the copy itself for `dce`.

use super::{Context, Pass, Run};
use crate::analysis::{Time, Writes};
use crate::ir::{Function, Kind, Module, Reg};

pub(super) static PASS: Pass = Pass {
    name: "copyprop",
    summary: "within a block, reads the source of a move in place of its destination",
    parameters: &[],
    rules: RULES,
    faults: FAULTS,
    run: Run::Function(run),
};

rules! {
    READ_SOURCE = Rewrite("read-source", "read a move's source in place of its destination");
    SELF_COPY = Rewrite("self-copy", "deleted a move of a register to itself");
    SOURCE_WRITTEN = Declined("source-written", "the move's source has been written since");
}

faults! { "copyprop":
    STALE_SOURCE = READ_SOURCE("stale-source", "keeps a copy after its source is written");
    STALE_DESTINATION = READ_SOURCE("stale-destination", "keeps a copy after its destination is written");
}

struct Copies {
    /// For each register, the source of the last copy into it and when that was.
    last: Vec<(Reg, Time)>,
    writes: Writes,
}

impl Copies {
    fn propagate(&self, reg: &mut Reg, cx: &mut Context) {
        let (source, time) = self.last[reg.index()];
        let still_copy = self.writes.in_this_block(time)
            && (self.writes.unchanged(*reg, time) || cx.fault(STALE_DESTINATION));
        if !still_copy {
            return;
        }
        if !self.writes.unchanged(source, time) && !cx.fault(STALE_SOURCE) {
            cx.decline(SOURCE_WRITTEN);
        } else if cx.rewrite(READ_SOURCE) {
            *reg = source;
        }
    }
}

fn run(function: &mut Function, _: &Module, cx: &mut Context) {
    let last = vec![(Reg::ZERO, Time::default()); function.reg_limit()];
    let mut copies = Copies { last, writes: Writes::new(function) };
    for block in function.blocks.values_mut() {
        copies.writes.start_block();
        block.insts.retain_mut(|inst| {
            inst.kind.visit_sources_mut(|reg| copies.propagate(reg, cx));
            if matches!(inst.kind, Kind::Copy { rd, rs } if rd == rs) {
                return !cx.rewrite(SELF_COPY);
            }
            copies.writes.step_over(&inst.kind);
            if let Kind::Copy { rd, rs } = inst.kind {
                copies.last[rd.index()] = (rs, copies.writes.now());
            }
            true
        });
        block.terminator.visit_sources_mut(|reg| copies.propagate(reg, cx));
    }
}
