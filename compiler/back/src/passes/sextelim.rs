//! `sextelim`: removes needless extensions, given that signed overflow cannot happen.
//!
//! First go those whose operand is in range already. Then, with that done, go those whose upper
//! bits nothing reads; taking both kinds at once would let each rely on the other.

use cranelift_entity::EntityRef;
use phasefuzz_isa::Op;

use super::extension::Extension;
use super::keep::Kept;
use super::{Context, Pass, Run};
use crate::analysis::dataflow::Rounds;
use crate::analysis::{Location, Range, Ranges, Value, View, is_word_op};
use crate::ir::{Class, Edits, Function, Kind, Module, Overflow, Point};

pub(super) static PASS: Pass = Pass {
    name: "sextelim",
    summary: "removes needless extensions, given that signed overflow cannot happen",
    parameters: &[],
    rules: RULES,
    faults: FAULTS,
    run: Run::Function(run),
};

rules! {
    IN_RANGE = Rewrite("in-range", "removed an extension of a value that fits");
    UNREAD = Rewrite("unread", "removed an extension whose upper bits nothing reads");
    INTO_LOAD = Rewrite("into-load", "let a load do the extension that followed it");
    INTO_SHIFT = Rewrite("into-shift", "merged a zero extension with the left shift that follows it");
    NEEDED = Declined("needed", "the extension changes bits that are read");
}

faults! { "sextelim":
    SIGN_BIT = IN_RANGE("sign-bit", "takes a value with its top bit set to fit a signed type");
    SHIFTED_IN = UNREAD("shifted-in", "forgets that a 32-bit right shift reads higher bits than it gives");
}

fn run(function: &mut Function, module: &Module, cx: &mut Context) {
    if !function.can_grow_frame() {
        return;
    }
    let mut view = View::new(function, module);
    if view.insts().all(|(point, _)| extension_at(&view, point).is_none()) {
        return;
    }
    let edits = remove_in_range(&view, cx);
    if !edits.is_empty() {
        edits.apply(function);
        view = View::new(function, module);
    }
    remove_unread(&view, cx).apply(function);
}

/// The extension that the instruction at `point` completes, and the value that it extends.
fn extension_at(view: &View, point: Point) -> Option<(Extension, Value)> {
    let Kind::Immediate { op, imm, .. } = view.function[point] else { return None };
    let operand = view.ssa.sources(point)[0];
    match op {
        Op::Addiw if imm == 0 => Some((Extension::WORD, operand)),
        Op::Andi if imm > 0 && (imm + 1).count_ones() == 1 => {
            Some((Extension { bits: imm.count_ones(), signed: false }, operand))
        }
        Op::Srli | Op::Srai => {
            let (extended, _) =
                view.immediate_of(Op::Slli, operand).filter(|&(_, left)| left == imm && imm > 0)?;
            Some((Extension { bits: 64 - imm as u32, signed: op == Op::Srai }, extended))
        }
        _ => None,
    }
}

fn remove_in_range(view: &View, cx: &mut Context) -> Edits {
    let ranges = Ranges::new(view);
    let (mut edits, mut kept) = (Edits::default(), Kept::default());
    for (point, kind) in view.insts() {
        let (Some(rd), Some((extension, operand))) = (kind.def(), extension_at(view, point)) else {
            continue;
        };
        let fits = |signed| {
            ranges.at(operand, point.block).is_within(Range::of_width(extension.bits, signed))
        };
        if (fits(extension.signed) || cx.fault(SIGN_BIT) && fits(false)) && cx.rewrite(IN_RANGE) {
            let rs = kept.reg_for(view, &mut edits, operand, point);
            edits.replace(point, [Kind::Copy { rd, rs }]);
        }
    }
    edits
}

fn remove_unread(view: &View, cx: &mut Context) -> Edits {
    let read = bits_read(view, cx);
    let (mut edits, mut kept) = (Edits::default(), Kept::default());
    let is_removable = |point| {
        extension_at(view, point)
            .is_some_and(|(it, _)| u32::from(read[view.ssa.def(point).index()]) <= it.bits)
    };
    for (point, kind) in view.insts() {
        let Some(rd) = kind.def() else { continue };
        if let Some((extension, operand)) = extension_at(view, point) {
            if is_removable(point) && cx.rewrite(UNREAD) {
                let rs = kept.reg_for(view, &mut edits, operand, point);
                edits.replace(point, [Kind::Copy { rd, rs }]);
            } else if let Some((at, load)) =
                extending_load(view, point, extension, operand).filter(|_| cx.rewrite(INTO_LOAD))
            {
                edits.replace(at, [load]);
                let rs = kept.reg_for(view, &mut edits, operand, point);
                edits.replace(point, [Kind::Copy { rd, rs }]);
            } else {
                cx.decline(NEEDED);
            }
        } else if let Kind::Immediate { op: Op::Slli, imm: scale, .. } = *kind
            && let Some((at, _)) = view.definition(view.ssa.sources(point)[0])
            && let Some((Extension { bits, signed: false }, operand)) = extension_at(view, at)
            && matches!(view.function[at], Kind::Immediate { op: Op::Srli, .. })
            && bits as i32 + scale < 64
            && !is_removable(at)
            && extending_load(view, at, Extension { bits, signed: false }, operand).is_none()
            && cx.rewrite(INTO_SHIFT)
        {
            let raised = kept.reg_for(view, &mut edits, view.ssa.sources(at)[0], point);
            edits.replace(point, [Kind::immediate(Op::Srli, rd, raised, 64 - bits as i32 - scale)]);
        }
    }
    edits
}

/// The load that gives `operand`, remade to give its extension, if the one at `point` is all that reads it.
fn extending_load(
    view: &View,
    point: Point,
    extension: Extension,
    operand: Value,
) -> Option<(Point, Kind)> {
    let (at, &Kind::Load { op, rd, address, access }) = view.definition(operand)? else {
        return None;
    };
    let shifted = view.ssa.sources(point)[0];
    let is_private =
        [operand, shifted].iter().all(|&it| view.root(it) == it && view.ssa.uses(it) == 1);
    let op =
        extension.load().filter(|_| is_private && Extension::of_load(op).bits == extension.bits)?;
    Some((at, Kind::Load { op, rd, address, access }))
}

/// For each value, how many of its low bits can reach anything that the program observes.
fn bits_read(view: &View, cx: &Context) -> Vec<u8> {
    let View { function, cfg, ssa, .. } = view;
    let mut read = vec![0u8; ssa.value_count()];
    let mut rounds = Rounds::for_size(ssa.value_count());
    loop {
        rounds.spend();
        let mut has_raised_input = false;
        let raise = |read: &mut [u8], value: Value, bits: u8| {
            read[value.index()] = read[value.index()].max(bits)
        };
        for &block in cfg.reverse_postorder().iter().rev() {
            let end = function.end_of(block);
            let passed = function
                .read_on_exit(&function.blocks[block].terminator)
                .iter()
                .map(|reg| ssa.value_in(reg, end));
            passed.chain(ssa.sources(end)).for_each(|value| read[value.index()] = 64);
            for point in function.points(block).rev() {
                let kind = &function[point];
                kind.arguments().iter().for_each(|reg| read[ssa.value_in(reg, point).index()] = 64);
                let bits = operand_bits(kind, read[ssa.def(point).index()], cx);
                ssa.sources(point)
                    .into_iter()
                    .zip(bits)
                    .for_each(|(value, bits)| raise(&mut read, value, bits));
            }
            for &merge in ssa.merges(block) {
                let bits = read[merge.index()];
                for (&input, &from) in ssa.inputs(cfg, merge).iter().zip(cfg.predecessors(block)) {
                    // The walk has passed only what comes round a cycle.
                    has_raised_input |=
                        read[input.index()] < bits && cfg.rank(from) >= cfg.rank(block);
                    raise(&mut read, input, bits);
                }
            }
        }
        if !has_raised_input {
            return read;
        }
    }
}

/// How many low bits of each operand decide the low `result` bits of what an instruction gives.
fn operand_bits(kind: &Kind, result: u8, cx: &Context) -> [u8; 2] {
    use Op::*;
    let bits = match *kind {
        Kind::Copy { .. } => result,
        Kind::Store { rs, .. } if rs.class() == Class::Int => {
            return [Location::of(kind).map_or(64, |at| 8 * at.width as u8), 64];
        }
        // A promise that the operation does not overflow is about all of its operands.
        Kind::Binary { op, overflow, .. } | Kind::Immediate { op, overflow, .. }
            if overflow == Overflow::Never =>
        {
            [64, 32][usize::from(is_word_op(op))]
        }
        Kind::Immediate { op: Andi, imm, .. } if imm >= 0 => {
            result.min(32 - imm.leading_zeros() as u8)
        }
        Kind::Immediate { op: Slli, imm, .. } => result.saturating_sub(imm as u8),
        Kind::Binary { op: Sll, .. } => return [result, 6],
        Kind::Binary { op: Srl | Sra, .. } => return [64, 6],
        Kind::Binary { op: Sllw | Srlw | Sraw, .. } => return [32, 5],
        Kind::Binary { op, .. } | Kind::Immediate { op, .. } => match op {
            Add | Addi | Sub | Mul | And | Andi | Or | Ori | Xor | Xori => result,
            Addw | Addiw | Subw | Mulw | Slliw => result.min(32),
            Srliw | Sraiw if cx.fault(SHIFTED_IN) => result.min(32),
            _ if is_word_op(op) => 32,
            _ => 64,
        },
        Kind::Unary { op: FcvtSW | FcvtSWu | FcvtDW | FcvtDWu | FmvWX, .. } => 32,
        _ => 64,
    };
    [bits; 2]
}
