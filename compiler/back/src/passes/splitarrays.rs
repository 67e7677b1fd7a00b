//! `splitarrays`: makes an array of structs that does not escape into one array for each field.
//!
//! The arrays lie one after another in the old object. A loop over a few fields then touches fewer
//! cache lines, and indexes by a shift.

use super::records::{NewLayout, lay_out_again};
use super::{Context, Pass, Run};
use crate::ir::Program;

pub(super) static PASS: Pass = Pass {
    name: "splitarrays",
    summary: "makes an array of structs that does not escape into one array for each field",
    parameters: &[],
    rules: RULES,
    faults: FAULTS,
    run: Run::Program(run),
};

rules! {
    SPLIT = Rewrite("split", "gave each field of an array of structs an array of its own");
    OVERLAP = Declined("overlap", "fields are also accessed together, as by a struct copy");
}

faults! { "splitarrays":
    SHORT_ARRAYS = SPLIT("short-arrays", "leaves room for one element too few in each field's array");
}

fn run(program: &mut Program, cx: &mut Context) {
    lay_out_again(program, |records| {
        let fields = &records.fields;
        if fields.iter().all(|&(_, width)| width == records.stride) {
            return None;
        }
        if fields
            .iter()
            .zip(fields.iter().skip(1))
            .any(|(&(offset, width), &(next, _))| offset + width > next)
        {
            cx.decline(OVERLAP);
            return None;
        }
        let count = records.count - u64::from(cx.fault(SHORT_ARRAYS));
        let fields = fields
            .iter()
            .map(|&(offset, width)| ((offset, width), (offset * count, width)))
            .collect();
        cx.rewrite(SPLIT).then_some(NewLayout {
            size: records.count * records.stride,
            align: 1,
            fields,
        })
    });
}
