//! `tailcall`: jumps in place of a call and a return, and turns self-recursion into a loop.
//!
//! A recursive call whose result is only added to or multiplied by something becomes a loop too.
//! An accumulator gathers those operands, and every return applies it.

use phasefuzz_isa::Op;
use smallvec::SmallVec;

use super::blocks::{NewBlocks, remove_unreachable};
use super::{Context, Pass, Run};
use crate::analysis::is_word_op;
use crate::ir::{
    Block, BlockId, Call, Callee, Class, Edits, Function, Inst, Kind, Module, Point, Reg, SlotRole,
    Terminator,
};

pub(super) static PASS: Pass = Pass {
    name: "tailcall",
    summary: "jumps in place of call and return, and turns self-recursion into a loop",
    parameters: &[],
    rules: RULES,
    faults: FAULTS,
    run: Run::Function(run),
};

rules! {
    JUMP = Rewrite("jump", "freed the frame and jumped to the callee");
    LOOP = Rewrite("loop", "turned a function's call of itself into a jump to its start");
    ACCUMULATE = Rewrite("accumulate", "turned recursion under an addition or multiplication into a loop");
    FRAME_IN_USE = Declined("frame-in-use", "the callee may use the frame: a local escapes, or arguments are on the stack");
}

faults! { "tailcall":
    ESCAPED_LOCAL = JUMP("escaped-local", "frees a frame that the callee has a pointer into");
}

/// The most instructions and jumps between a call and a return.
const MAX_TAIL: usize = 12;

/// What a register holds on the way from a call to the return.
#[derive(Clone, Copy, PartialEq)]
enum Held {
    /// What the call left in this register.
    Result(Reg),
    /// What this register, which the call preserves, held before it.
    Preserved(Reg),
    Constant(i64),
    /// The call's `a0`, combined with a register that it preserves or with a constant.
    Combined(Op, Operand),
    Other,
}

#[derive(Clone, Copy, PartialEq)]
enum Operand {
    Reg(Reg),
    Constant(i64),
}

/// A call after which the function has nothing left to do, or one operation.
struct Tail {
    point: Point,
    call: Call,
    combine: Option<(Op, Operand)>,
}

fn run(function: &mut Function, _: &Module, cx: &mut Context) {
    let tails: Vec<Tail> =
        function.blocks.keys().filter_map(|block| tail_of(function, block)).collect();
    if tails.is_empty() || !function.can_grow_frame() {
        return;
    }
    let escapes = function.slots.values().any(|slot| slot.role == SlotRole::Escaped)
        || function.signature.variadic;
    let (tails, stuck): (Vec<_>, Vec<_>) = tails.into_iter().partition(|tail| {
        let overlooked = cx.fault(ESCAPED_LOCAL) && !is_recursive(function, &tail.call);
        tail.call.signature.stack_bytes == 0 && (!escapes || overlooked)
    });
    stuck.iter().for_each(|_| cx.decline(FRAME_IN_USE));

    let (recursive, others): (Vec<_>, Vec<_>) =
        tails.into_iter().partition(|tail| is_recursive(function, &tail.call));
    // A tail call would return past the accumulator.
    let can_accumulate =
        !function.blocks.values().any(|block| matches!(block.terminator, Terminator::TailCall(_)));
    let op = recursive
        .iter()
        .find_map(|tail| tail.combine)
        .map(|(op, _)| op)
        .filter(|_| can_accumulate && cx.rewrite(ACCUMULATE));
    let looped = recursive.iter().filter(|tail| match tail.combine {
        Some((own, _)) => Some(own) == op,
        None => cx.rewrite(LOOP),
    });
    let looped: Vec<&Tail> = looped.collect();
    for &Tail { point, call, .. } in
        others.iter().filter(|tail| tail.combine.is_none() && op.is_none())
    {
        if (call.lost_as_tail_call() - function.clobbers).is_empty() && cx.rewrite(JUMP) {
            end_at(function, point, Terminator::TailCall(call));
        }
    }
    if !looped.is_empty() {
        make_loop(function, &looped, op);
    }
    remove_unreachable(function);
}

fn is_recursive(function: &Function, call: &Call) -> bool {
    call.callee == Callee::Direct(function.symbol) && call.signature == function.signature
}

/// Replaces the instruction at `point`, and all after it, by `terminator`.
fn end_at(function: &mut Function, point: Point, terminator: Terminator) {
    let block = &mut function.blocks[point.block];
    (block.terminator, block.origin) = (terminator, block.insts[point.index].origin);
    block.insts.truncate(point.index);
}

fn tail_of(function: &Function, block: BlockId) -> Option<Tail> {
    let point =
        function.points(block).rev().take(MAX_TAIL).find(|&point| function[point].has_effect())?;
    let Kind::Call(call) = function[point] else { return None };
    let mut written: SmallVec<[(Reg, Held); 4]> = SmallVec::new();
    let held = |written: &[(Reg, Held)], reg| match written.iter().rfind(|(it, _)| *it == reg) {
        Some(&(_, held)) => held,
        None if call.signature.results.regs().contains(reg) => Held::Result(reg),
        None if call.clobbers.contains(reg) => Held::Other,
        None => Held::Preserved(reg),
    };
    let mut at = point.next();
    for _ in 0..MAX_TAIL {
        let body = &function.blocks[at.block];
        match (body.insts.get(at.index), &body.terminator) {
            (Some(inst), _) if !inst.kind.has_effect() => {
                written.push((inst.kind.def()?, result_of(&inst.kind, |reg| held(&written, reg))));
                at = at.next();
            }
            (None, &Terminator::Jump(next)) => at = Point::start_of(next),
            (None, Terminator::Return) => {
                let (mine, theirs) = (function.signature.results, call.signature.results);
                let is_passed_on =
                    mine.regs().iter().all(|reg| held(&written, reg) == Held::Result(reg))
                        && mine.words & !theirs.words == 0;
                let combine = match held(&written, Reg::A0) {
                    _ if is_passed_on => None,
                    // Every return would apply a word operation, which only a word survives.
                    Held::Combined(op, operand)
                        if mine.regs() == Reg::A0.into()
                            && (mine.is_word(Reg::A0) || !is_word_op(op)) =>
                    {
                        Some((op, operand))
                    }
                    _ => return None,
                };
                return Some(Tail { point, call, combine });
            }
            _ => return None,
        }
    }
    None
}

fn result_of(kind: &Kind, held: impl Fn(Reg) -> Held) -> Held {
    let (op, operands) = match *kind {
        Kind::Copy { rs, .. } => return held(rs),
        Kind::Const { value, .. } => return Held::Constant(value),
        Kind::Binary { op: op @ (Op::Add | Op::Addw | Op::Mul | Op::Mulw), rs1, rs2, .. } => {
            (op, [held(rs1), held(rs2)])
        }
        Kind::Immediate { op: Op::Addi, rs, imm, .. } => {
            (Op::Add, [held(rs), Held::Constant(imm.into())])
        }
        Kind::Immediate { op: Op::Addiw, rs, imm, .. } if imm != 0 => {
            (Op::Addw, [held(rs), Held::Constant(imm.into())])
        }
        _ => return Held::Other,
    };
    match operands {
        [Held::Result(Reg::A0), Held::Preserved(reg)]
        | [Held::Preserved(reg), Held::Result(Reg::A0)] => Held::Combined(op, Operand::Reg(reg)),
        [Held::Result(Reg::A0), Held::Constant(value)]
        | [Held::Constant(value), Held::Result(Reg::A0)] => {
            Held::Combined(op, Operand::Constant(value))
        }
        _ => Held::Other,
    }
}

/// A call leaves its arguments where the function's first block expects them, so it can jump there.
fn make_loop(function: &mut Function, tails: &[&Tail], op: Option<Op>) {
    let mut edits = Edits::default();
    let accumulator = op.map(|op| (op, edits.spare(function, Class::Int)));
    let mut new = NewBlocks::default();
    let start = new.add_after(function, BlockId::ENTRY, Block::new(Vec::new(), Terminator::Trap));
    for &&Tail { point, combine, .. } in tails {
        end_at(function, point, Terminator::Jump(start));
        if let (Some((op, sum)), Some((_, operand))) = (accumulator, combine) {
            let reg = match operand {
                Operand::Reg(reg) => reg,
                Operand::Constant(value) => {
                    let rd = edits.spare(function, Class::Int);
                    edits.insert(point, [Kind::Const { rd, value }]);
                    rd
                }
            };
            edits.insert(point, [Kind::binary(op, sum, sum, reg)]);
        }
    }
    let mut entry = Block::new(Vec::new(), Terminator::Jump(start));
    if let Some((op, sum)) = accumulator {
        entry.insts.push(Inst::from(Kind::Const {
            rd: sum,
            value: matches!(op, Op::Mul | Op::Mulw).into(),
        }));
        for (block, _) in
            function.blocks.iter().filter(|(_, block)| block.terminator == Terminator::Return)
        {
            edits.insert(function.end_of(block), [Kind::binary(op, Reg::A0, Reg::A0, sum)]);
        }
    }
    edits.apply(function);
    function.blocks[start] = std::mem::replace(&mut function.blocks[BlockId::ENTRY], entry);
    new.place(function);
}
