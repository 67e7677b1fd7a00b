//! `regstack`: keeps a pushed temporary in a register that is free from the push to the pop.

use cranelift_entity::{EntityRef, SecondaryMap};

use super::{Context, Pass, Run};
use crate::analysis::{BitSet, Cfg, Liveness, SlotLiveness};
use crate::ir::{
    Address, Base, BlockId, Class, Function, Kind, Module, Reg, RegSet, SlotId, SlotRole,
};

pub(super) static PASS: Pass = Pass {
    name: "regstack",
    summary: "keeps pushed temporaries in registers",
    parameters: &[],
    rules: RULES,
    faults: FAULTS,
    run: Run::Function(run),
};

rules! {
    IN_REGISTER = Rewrite("in-register", "turned a push and its pops into moves");
    CALL_BETWEEN = Declined("call-between", "a call comes between the push and the pop");
    OTHER_BLOCK = Declined("other-block", "the pop is in another block");
    OTHER_FILE = Declined("other-file", "the pop is into the other register file");
    NO_REGISTER = Declined("no-register", "no register is free from the push to the pop");
}

faults! { "regstack":
    ACROSS_CALLS = IN_REGISTER("across-calls", "keeps a temporary in a register that a call destroys");
    ENDLESS = IN_REGISTER("endless", "tries for ever to place a temporary that lives over a call");
}

/// The positions in a block of a push and of its last pop.
#[derive(Clone, Copy)]
struct Span {
    slot: SlotId,
    push: usize,
    pop: usize,
}

/// The temporary that an instruction pushes or pops, and the register that it does so with.
fn temporary(function: &Function, kind: &Kind) -> Option<(SlotId, Reg)> {
    let (Kind::Load { rd: reg, address, .. } | Kind::Store { rs: reg, address, .. }) = *kind else {
        return None;
    };
    let Address { base: Base::Slot(slot), .. } = address else { return None };
    (function.slots[slot].role == SlotRole::Temporary).then_some((slot, reg))
}

fn run(function: &mut Function, _: &Module, cx: &mut Context) {
    if !function.slots.values().any(|slot| slot.role == SlotRole::Temporary) {
        return;
    }
    let cfg = Cfg::new(function);
    let (liveness, slots) = (Liveness::new(function, &cfg), SlotLiveness::new(function, &cfg));
    let mut last_pops = SecondaryMap::new();
    let mut busy = Vec::new();
    for &block in cfg.reverse_postorder() {
        let spans = spans(function, block, slots.live_out(&cfg, block), &mut last_pops, cx);
        if spans.is_empty() {
            continue;
        }
        // The registers that are live after each instruction, or that it writes.
        let mut live = liveness.before_terminator(function, &cfg, block);
        busy.clear();
        for inst in function.blocks[block].insts.iter().rev() {
            busy.push(live.physical() | inst.kind.def().map_or(RegSet::EMPTY, RegSet::from));
            live.step_over(&inst.kind);
        }
        busy.reverse();
        for span in spans {
            keep_in_register(function, block, span, &mut busy[span.push..span.pop], cx);
        }
    }
}

/// The pushes of a block whose pops are all in it, inner ones first.
fn spans(
    function: &Function,
    block: BlockId,
    mut live: BitSet,
    last_pops: &mut SecondaryMap<SlotId, Option<(BlockId, usize)>>,
    cx: &mut Context,
) -> Vec<Span> {
    let mut spans = Vec::new();
    for (index, inst) in function.blocks[block].insts.iter().enumerate().rev() {
        let Some((slot, _)) = temporary(function, &inst.kind) else { continue };
        let is_live = live.contains(slot.index());
        if let Kind::Load { .. } = inst.kind {
            if !is_live {
                last_pops[slot] = Some((block, index));
            }
            live.insert(slot.index());
            continue;
        }
        live.remove(slot.index());
        match last_pops[slot].take() {
            Some((popped_in, pop)) if popped_in == block => {
                spans.push(Span { slot, push: index, pop })
            }
            _ if is_live => cx.decline(OTHER_BLOCK),
            _ => {}
        }
    }
    spans
}

fn keep_in_register(
    function: &mut Function,
    block: BlockId,
    span: Span,
    busy: &mut [RegSet],
    cx: &mut Context,
) {
    let insts = &function.blocks[block].insts[span.push..=span.pop];
    let Some((_, pushed)) = temporary(function, &insts[0].kind) else { return };
    let mut accesses = insts.iter().filter_map(|inst| temporary(function, &inst.kind));
    if accesses.any(|(slot, reg)| slot == span.slot && reg.class() != pushed.class()) {
        return cx.decline(OTHER_FILE);
    }
    let clobbered = insts.iter().fold(RegSet::EMPTY, |set, inst| set | inst.kind.clobbers());
    let destroyed = if cx.fault(ACROSS_CALLS) { RegSet::EMPTY } else { clobbered };
    let usable = ((function.clobbers & RegSet::FOR_PASSES) - destroyed).of_class(pushed.class());
    let free = busy.iter().fold(usable, |free, &busy| free - busy);
    let arguments = RegSet::arguments(Class::Int, 8) | RegSet::arguments(Class::Float, 8);
    let Some(reg) = (free - arguments).first().or(free.first()) else {
        while cx.fault(ENDLESS) && cx.rewrite(IN_REGISTER) {}
        return cx.decline(if clobbered.is_empty() { NO_REGISTER } else { CALL_BETWEEN });
    };
    if !cx.rewrite(IN_REGISTER) {
        return;
    }
    busy.iter_mut().for_each(|busy| *busy |= reg);
    for inst in &mut function.blocks[block].insts[span.push..=span.pop] {
        let here = Base::Slot(span.slot);
        match inst.kind {
            Kind::Store { rs, address, .. } if address.base == here => {
                inst.kind = Kind::Copy { rd: reg, rs }
            }
            Kind::Load { rd, address, .. } if address.base == here => {
                inst.kind = Kind::Copy { rd, rs: reg }
            }
            _ => {}
        }
    }
}
