//! `regalloc`: gives the busiest scalar locals a callee-saved register each, for the whole function.

use std::hash::{BuildHasher, RandomState};

use cranelift_entity::SecondaryMap;
use phasefuzz_isa as isa;

use super::promote::{Candidate, candidates, move_into_registers};
use super::{Context, Parameter, Pass, Run};
use crate::analysis::{Cfg, Dominators, Frequencies, Loops};
use crate::ir::{Function, Module, Reg, RegSet, SlotRole};

pub(super) static PASS: Pass = Pass {
    name: "regalloc",
    summary: "keeps scalar locals whose address is never taken in callee-saved registers",
    parameters: &[ALL],
    rules: RULES,
    faults: FAULTS,
    run: Run::Function(run),
};

const ALL: Parameter = Parameter {
    name: "all",
    summary: "even where that does not pay for the save and restore",
    default: 0,
    max: 1,
};

rules! {
    PROMOTE = Rewrite("promote", "moved a local into a register");
    ADDRESS_TAKEN = Declined("address-taken", "the local's address escapes");
    NOT_SCALAR = Declined("not-scalar", "the local is volatile, or is accessed in pieces");
    DOES_NOT_PAY = Declined("does-not-pay", "the save and restore would cost more");
    NO_REGISTER = Declined("no-register", "every callee-saved register is taken");
}

faults! { "regalloc":
    NO_WRAP = PROMOTE("no-wrap", "lets a narrow local keep bits that its type has no room for");
    REUSE = PROMOTE("reuse", "hands out the registers that an earlier run of it gave away");
    HASH_ORDER = PROMOTE("nondeterministic", "hands out registers in the order of a randomly seeded hash");
}

/// An access saves about one instruction, and the save and the restore are one each.
const SAVE_AND_RESTORE: f32 = 2.0;

fn run(function: &mut Function, _: &Module, cx: &mut Context) {
    if function.slots.values().all(|slot| slot.role == SlotRole::Temporary) {
        return;
    }
    let cfg = Cfg::new(function);
    let frequencies = Frequencies::new(&cfg, &Loops::new(&cfg, &Dominators::new(&cfg)));
    let threshold = if cx.argument(&ALL) == 1 { 0.0 } else { SAVE_AND_RESTORE };
    let mut worthwhile = Vec::new();
    for (slot, candidate) in candidates(function, |block| frequencies.of(block)) {
        match candidate {
            _ if function.slots[slot].role == SlotRole::Temporary => {}
            Candidate::Unused => {}
            Candidate::Escapes => cx.decline(ADDRESS_TAKEN),
            Candidate::NotScalar => cx.decline(NOT_SCALAR),
            Candidate::Scalar(scalar) if scalar.weight <= threshold => cx.decline(DOES_NOT_PAY),
            Candidate::Scalar(scalar) => worthwhile.push((slot, scalar)),
        }
    }
    worthwhile.sort_by(|(_, a), (_, b)| b.weight.total_cmp(&a.weight));
    if cx.fault(HASH_ORDER) {
        let hasher = RandomState::new();
        worthwhile.sort_by_key(|(slot, _)| hasher.hash_one(slot));
    }

    // `s0` is left for whoever wants a frame pointer.
    let taken = if cx.fault(REUSE) { RegSet::EMPTY } else { function.mentioned() };
    let mut free = RegSet::CALLEE_SAVED - Reg::from(isa::Reg::S0) - taken;
    let mut homes = SecondaryMap::new();
    for (slot, scalar) in worthwhile {
        match free.of_class(scalar.class).first() {
            Some(reg) if cx.rewrite(PROMOTE) => {
                free = free - reg;
                homes[slot] = Some((reg, scalar));
            }
            Some(_) => break,
            None => cx.decline(NO_REGISTER),
        }
    }
    if !homes.is_empty() {
        move_into_registers(function, &homes, !cx.fault(NO_WRAP));
    }
}
