//! Gives each family of linear values, which differ only by numbers, one register that steps.

use phasefuzz_isa::Op;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{CountedLoop, DOES_NOT_PAY, STEP, Varying};
use crate::analysis::{Linear, Value};
use crate::ir::{Edits, Kind, Point, Terminator};
use crate::passes::Context;

/// Each family takes a register for the whole loop.
const MAX_FAMILIES: usize = 10;

struct Family<'a> {
    /// What the new register holds during a trip: the form of the first member.
    form: &'a Linear,
    /// Each member's instruction, and how far its value is from the register's.
    members: Vec<(Point, i32)>,
}

pub(super) fn run(it: &CountedLoop, edits: &mut Edits, cx: &mut Context) {
    let function = it.view.function;
    for family in families(it).into_iter().take(MAX_FAMILIES) {
        let Some(step) = it.induction.step_of(family.form) else { continue };
        // At break-even it still pays to free a counter, whose own step then goes too.
        let saved = instructions_saved(it, &family);
        if saved < 0.99
            || saved < 1.01 && !family.form.counters().all(|counter| can_die(it, counter))
        {
            cx.decline(DOES_NOT_PAY);
        } else if cx.rewrite(STEP) {
            let reg = it.compute(family.form, edits, cx);
            for &(point, distance) in &family.members {
                let advanced = if distance == 0 {
                    Kind::Copy { rd: reg, rs: reg }
                } else {
                    Kind::immediate(Op::Addi, reg, reg, distance)
                };
                edits.replace(point, function[point].def().map(|rd| advanced.into_reg(rd)));
            }
            let advance = match step.as_number().filter(|&number| Op::Addi.accepts_imm(number)) {
                Some(number) => Kind::immediate(Op::Addi, reg, reg, number as i32),
                None => Kind::binary(Op::Add, reg, reg, it.compute(&step, edits, cx)),
            };
            edits.insert(function.end_of(it.induction.latch), [advance]);
        }
    }
}

/// Whether a value is more than a counter plus a number.
fn is_derived(it: &CountedLoop, varying: &Varying) -> bool {
    it.induction.as_counter(varying.value).is_none()
}

fn families<'a>(it: &'a CountedLoop) -> Vec<Family<'a>> {
    let mut families: Vec<Family> = Vec::new();
    let mut latest: FxHashMap<Linear, usize> = FxHashMap::default();
    let is_step = |value| {
        it.induction
            .counters
            .iter()
            .any(|(_, counter)| it.view.root(counter.next) == it.view.root(value))
    };
    for varying in it.varying.iter().filter(|varying| {
        varying.real_uses > 0 && is_derived(it, varying) && !is_step(varying.value)
    }) {
        let (Some(point), (rest, number)) = (varying.point, varying.form.split_number()) else {
            continue;
        };
        let near = latest.get(&rest).and_then(|&index| {
            let distance = number.wrapping_sub(families[index].form.split_number().1);
            Op::Addi.accepts_imm(distance).then_some((index, distance as i32))
        });
        match near {
            Some((index, distance)) => families[index].members.push((point, distance)),
            None => {
                latest.insert(rest, families.len());
                families.push(Family { form: &varying.form, members: vec![(point, 0)] });
            }
        }
    }
    families
}

/// How many instructions of a trip go into the family's members, beyond the counters' own steps.
fn instructions_saved(it: &CountedLoop, family: &Family) -> f32 {
    let mut seen = FxHashSet::default();
    let mut pending: Vec<Point> = family.members.iter().map(|&(point, _)| point).collect();
    let mut saved = 0.0;
    while let Some(point) = pending.pop() {
        if !seen.insert(point) {
            continue;
        }
        // A constant added last would have gone into the offset of a load or store.
        if !matches!(
            it.view.function[point],
            Kind::Copy { .. } | Kind::Immediate { op: Op::Addi, .. }
        ) {
            saved +=
                (it.frequencies.of(point.block) / it.frequencies.of(it.induction.latch)).min(1.0);
        }
        for operand in it.view.ssa.sources(point) {
            let found = it
                .varying
                .binary_search_by_key(&operand, |varying| varying.value)
                .map(|position| &it.varying[position]);
            pending.extend(
                found
                    .ok()
                    .filter(|varying| is_derived(it, varying))
                    .and_then(|varying| varying.point),
            );
        }
    }
    saved
}

/// Whether nothing but the loop's last test would read the counter, were all families stepped.
fn can_die(it: &CountedLoop, counter: Value) -> bool {
    let latch = it.induction.latch;
    let is_own = |value| it.induction.as_counter(value).is_some_and(|(merge, _)| merge == counter);
    let tests = match it.view.function.blocks[latch].terminator {
        Terminator::Branch { .. } => it
            .view
            .ssa
            .sources(it.view.function.end_of(latch))
            .into_iter()
            .filter(|&value| is_own(value))
            .count(),
        _ => 0,
    };
    it.varying
        .iter()
        .filter(|varying| is_own(varying.value))
        .map(|varying| varying.real_uses as usize)
        .sum::<usize>()
        == tests
}
