//! `inline`: replaces calls by copies of their callees, callees first, and drops the static
//! functions that are left uncalled.
//!
//! Arguments and results stay in their registers, so the copy needs no glue. Only the callee-saved
//! registers that it uses are renamed, as nothing will save them for it.

use std::sync::Arc;

use cranelift_entity::{EntityRef, SecondaryMap};

use super::blocks::{MAX_GROWN_SIZE, NewBlocks};
use super::{Context, Parameter, Pass, Rule, Run};
use crate::analysis::{CallGraph, Cfg, Dominators, Loops};
use crate::ir::{
    Block, BlockId, Call, Definition, Function, Inst, Kind, Point, Program, Reg, RegSet, SlotId,
    Terminator,
};

pub(super) static PASS: Pass = Pass {
    name: "inline",
    summary: "inlines by size and recursion, accessors always, and drops unused static functions",
    parameters: &[SIZE],
    rules: RULES,
    faults: FAULTS,
    run: Run::Program(run),
};

const SIZE: Parameter = Parameter {
    name: "size",
    summary: "the largest callee to inline; twice this inside a loop, a quarter if it has a loop",
    default: 48,
    max: 2000,
};

rules! {
    ACCESSOR = Rewrite("accessor", "inlined a function no longer than a call");
    SMALL = Rewrite("small", "inlined a small function");
    ONLY_CALL = Rewrite("only-call", "inlined the only call of a static function");
    RECURSIVE = Rewrite("recursive", "inlined one level of a small recursive function");
    DROP = Rewrite("drop", "deleted a static function that nothing calls");
    TOO_LARGE = Declined("too-large", "the callee, its frame or the caller is too large");
    UNSUITED = Declined("unsuited", "the callee is `noinline`, variadic, or takes stack arguments");
}

faults! { "inline":
    SAVED_REGISTERS = SMALL("saved-registers", "lets an inlined body use callee-saved registers as they are");
}

/// A call and its return take about this many instructions.
const CALL_SIZE: usize = 6;
/// Every level of a recursion would pay for an inlined frame.
const MAX_FRAME_BYTES: u32 = 1024;

fn run(program: &mut Program, cx: &mut Context) {
    let graph = CallGraph::new(program);
    let mut sizes: Vec<usize> = program.functions.iter().map(|function| function.size()).collect();
    for position in graph.bottom_up() {
        let original = Arc::clone(&program.functions[position]);
        if !original.can_grow_frame() || original.calls().all(|call| graph.callee(call).is_none()) {
            continue;
        }
        let cfg = Cfg::new(&original);
        let loops = Loops::new(&cfg, &Dominators::new(&cfg));
        let mut grown: Option<Function> = None;
        let mut size = sizes[position];
        let mut new = NewBlocks::default();
        // Backwards, so that the places of the calls still to come stay as they are.
        for point in cfg.reverse_postorder().iter().flat_map(|&block| original.points(block).rev())
        {
            let Kind::Call(call) = &original[point] else { continue };
            let Some(callee) = graph.callee(call) else { continue };
            let site = Site {
                graph: &graph,
                caller: position,
                callee,
                in_loop: loops.depth(point.block) > 0,
            };
            let body = &program.functions[callee];
            if program.module.symbols[body.symbol].definition
                == (Definition::Function { noinline: true })
                || !fits(body, call)
            {
                cx.decline(UNSUITED);
            } else if let Some(rule) =
                site.reason(body, sizes[callee], size, cx).filter(|rule| cx.rewrite(rule))
            {
                let keeps_names = rule == SMALL && cx.fault(SAVED_REGISTERS);
                splice(
                    grown.get_or_insert_with(|| Function::clone(&original)),
                    point,
                    body,
                    keeps_names,
                    &mut new,
                );
                size += sizes[callee];
            }
        }
        if let Some(mut grown) = grown {
            new.place(&mut grown);
            (program.functions[position], sizes[position]) = (Arc::new(grown), size);
        }
    }
    drop_uncalled(program, cx);
}

/// Whether the callee's code can stand where `call` does.
fn fits(callee: &Function, call: &Call) -> bool {
    let signature = callee.signature;
    let written =
        callee.insts().fold(RegSet::EMPTY, |set, inst| inst.kind.def().map_or(set, |rd| set | rd));
    let destroyed =
        callee.calls().fold(written - RegSet::CALLEE_SAVED, |set, inner| set | inner.clobbers);
    callee.can_grow_frame()
        && !signature.variadic
        && signature.stack_bytes == 0
        && signature == call.signature
        && (destroyed - call.clobbers).is_empty()
}

struct Site<'a> {
    graph: &'a CallGraph,
    caller: usize,
    callee: usize,
    in_loop: bool,
}

impl Site<'_> {
    fn reason(
        &self,
        body: &Function,
        size: usize,
        caller_size: usize,
        cx: &mut Context,
    ) -> Option<&'static Rule> {
        let Site { graph, caller, callee, in_loop } = *self;
        let limit = cx.argument(&SIZE) as usize;
        let is_recursive = body
            .calls()
            .any(|call| graph.callee(call).is_some_and(|inner| graph.in_one_cycle(inner, callee)));
        let frame_bytes = body.slots.values().fold(0u32, |sum, slot| sum.saturating_add(slot.size));
        let rule = if frame_bytes > MAX_FRAME_BYTES {
            None
        } else if size <= CALL_SIZE && body.calls().next().is_none() {
            Some(ACCESSOR)
        } else if caller_size + size > MAX_GROWN_SIZE {
            None
        } else if is_recursive {
            (graph.in_one_cycle(caller, callee) && caller_size + size <= 3 * limit)
                .then_some(RECURSIVE)
        } else if graph.callers(callee).len() == 1 && !graph.is_exposed(callee) {
            Some(ONLY_CALL)
        } else {
            // A callee that loops spreads the cost of its call over its trips.
            let limit = if has_loop(body) { limit / 4 } else { limit << usize::from(in_loop) };
            (size <= limit).then_some(SMALL)
        };
        if rule.is_none() {
            cx.decline(TOO_LARGE);
        }
        rule
    }
}

fn has_loop(function: &Function) -> bool {
    let cfg = Cfg::new(function);
    function.blocks.keys().any(|block| cfg.closes_cycle(block))
}

fn splice(
    caller: &mut Function,
    point: Point,
    callee: &Function,
    keeps_names: bool,
    new: &mut NewBlocks,
) {
    let (first_block, first_slot) = (caller.blocks.len(), caller.slots.len());
    let after = BlockId::new(first_block + callee.blocks.len());
    let head = &mut caller.blocks[point.block];
    let terminator =
        std::mem::replace(&mut head.terminator, Terminator::Jump(BlockId::new(first_block)));
    let rest = Block::at(head.origin, head.insts.split_off(point.index + 1), terminator);
    head.insts.pop();

    callee.slots.values().for_each(|&slot| _ = caller.slots.push(slot));
    let mut names: SecondaryMap<Reg, Option<Reg>> = SecondaryMap::new();
    let mut blocks: Vec<Block> = callee.blocks.values().cloned().collect();
    for block in &mut blocks {
        block
            .terminator
            .visit_successors_mut(|target| *target = BlockId::new(first_block + target.index()));
        if let Terminator::TailCall(call) = block.terminator {
            block.insts.push(Inst { kind: Kind::Call(call), origin: block.origin });
        }
        if let Terminator::Return | Terminator::TailCall(_) = block.terminator {
            block.terminator = Terminator::Jump(after);
        }
        let mut rename = |reg: &mut Reg| {
            if reg.is_virtual() || RegSet::CALLEE_SAVED.contains(*reg) && !keeps_names {
                *reg = *names[*reg].get_or_insert_with(|| caller.new_virtual(reg.class()));
            }
        };
        for inst in &mut block.insts {
            inst.kind.visit_operands_mut(&mut rename);
            inst.kind.visit_slots_mut(|slot| *slot = SlotId::new(first_slot + slot.index()));
        }
        block.terminator.visit_sources_mut(rename);
    }
    new.add_directly_after(caller, point.block, blocks.into_iter().chain([rest]));
}

fn drop_uncalled(program: &mut Program, cx: &mut Context) {
    let graph = CallGraph::new(program);
    let mut is_needed = vec![false; program.functions.len()];
    let mut pending: Vec<usize> =
        (0..is_needed.len()).filter(|&position| graph.is_exposed(position)).collect();
    while let Some(position) = pending.pop() {
        if !std::mem::replace(&mut is_needed[position], true) {
            pending
                .extend(program.functions[position].calls().filter_map(|call| graph.callee(call)));
        }
    }
    // All at once, as those that go may call one another.
    if is_needed.contains(&false) && cx.rewrite(DROP) {
        let mut is_needed = is_needed.into_iter();
        program.functions.retain(|_| is_needed.next() == Some(true));
    }
}
