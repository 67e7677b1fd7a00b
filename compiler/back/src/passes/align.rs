//! `align`: starts hot loops and the arrays that they use on cache lines, and pads the records of
//! an array that does not escape so that none straddles two lines.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::records::{NewLayout, lay_out_again};
use super::{Context, Pass, Run};
use crate::analysis::{Cfg, Dominators, Location, Loops};
use crate::ir::{Definition, Object, Program, SymbolId};

pub(super) static PASS: Pass = Pass {
    name: "align",
    summary: "aligns hot data and loops to cache lines, and pads the records of an array that does not escape",
    parameters: &[],
    rules: RULES,
    faults: FAULTS,
    run: Run::Program(run),
};

rules! {
    LOOP = Rewrite("loop", "asked for an innermost loop to start on a cache line");
    DATA = Rewrite("data", "started an array that a loop uses on a cache line");
    PAD = Rewrite("pad", "padded an array's records to a power of two");
    WASTEFUL = Declined("wasteful", "padding would add more than a third to each record");
}

faults! { "align":
    LAST_FIELD = PAD("last-field", "leaves the last field of a padded record at the record's start");
}

fn run(program: &mut Program, cx: &mut Context) {
    let line = u64::from(cx.core().data_cache.line);
    lay_out_again(program, |records| {
        let stride = records.stride.next_power_of_two();
        if stride == records.stride || stride > line {
            return None;
        }
        if 3 * stride > 4 * records.stride {
            cx.decline(WASTEFUL);
            return None;
        }
        let misplaced = records.fields.last().filter(|_| cx.fault(LAST_FIELD));
        let fields = records
            .fields
            .iter()
            .map(|field| (*field, (if Some(field) == misplaced { 0 } else { field.0 }, stride)))
            .collect();
        cx.rewrite(PAD).then_some(NewLayout { size: records.count * stride, align: stride, fields })
    });
    for symbol in align_loops(program, cx) {
        let is_misaligned = program.module.symbols[symbol]
            .data()
            .is_some_and(|data| data.size >= line && data.align < line && !data.pinned);
        if is_misaligned
            && cx.rewrite(DATA)
            && let Definition::Data(data) =
                &mut Arc::make_mut(&mut program.module).symbols[symbol].definition
        {
            data.align = line;
        }
    }
}

/// Returns the globals that the innermost loops access.
fn align_loops(program: &mut Program, cx: &mut Context) -> BTreeSet<SymbolId> {
    let line = cx.core().instruction_cache.line as u16;
    let mut hot = BTreeSet::new();
    for function in &mut program.functions {
        let cfg = Cfg::new(function);
        let loops = Loops::new(&cfg, &Dominators::new(&cfg));
        for (_, the_loop) in loops.iter().filter(|&(id, _)| loops.is_innermost(id)) {
            let objects = function
                .walk(&the_loop.blocks)
                .filter_map(|(_, kind)| Some(Location::of(kind)?.object()));
            hot.extend(objects.filter_map(|object| {
                if let Object::Symbol(symbol) = object { Some(symbol) } else { None }
            }));
            let top = the_loop.blocks.iter().copied().fold(the_loop.header, Ord::min);
            if function.blocks[top].align < line && cx.rewrite(LOOP) {
                Arc::make_mut(function).blocks[top].align = line;
            }
        }
    }
    hot
}
