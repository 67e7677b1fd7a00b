//! `cmpfuse`: branches on a comparison without building its 0 or 1.
//!
//! A test of a register against zero absorbs the instruction that wrote the register, again and
//! again: `xor`, `sltiu 1`, `beq zero` becomes one `bne`.

use phasefuzz_isa::Op;

use super::{Context, Pass, Run};
use crate::analysis::{Cfg, LiveRegs, Liveness, is_comparison};
use crate::ir::{BlockId, Class, Edits, Function, Inst, Kind, Module, Reg, Terminator};

pub(super) static PASS: Pass = Pass {
    name: "cmpfuse",
    summary: "branches on a comparison without building its 0 or 1",
    parameters: &[],
    rules: RULES,
    faults: FAULTS,
    run: Run::Function(run),
};

rules! {
    FUSE = Rewrite("fuse", "made a branch compare the operands itself");
    OPERAND_WRITTEN = Declined("operand-written", "an operand is written between the comparison and the branch");
}

faults! { "cmpfuse":
    SIGNEDNESS = FUSE("signedness", "fuses an unsigned comparison with a constant into a signed branch");
}

/// A branch that is taken exactly when an instruction's result is not zero.
struct Test {
    op: Op,
    left: Reg,
    right: Operand,
}

enum Operand {
    Reg(Reg),
    Constant(i64),
}

fn run(function: &mut Function, _: &Module, cx: &mut Context) {
    let cfg = Cfg::new(function);
    let liveness = Liveness::new(function, &cfg);
    let mut spares = Edits::default();
    for &block in cfg.reverse_postorder() {
        let live_out = liveness.live_out(&cfg, block);
        while fuse(function, block, &live_out, &mut spares, cx).is_some() {}
    }
    spares.apply(function);
}

fn fuse(
    function: &mut Function,
    block: BlockId,
    live_out: &LiveRegs,
    spares: &mut Edits,
    cx: &mut Context,
) -> Option<()> {
    let (tested, if_set, if_clear) = function.blocks[block].terminator.as_zero_test()?;
    let insts = &function.blocks[block].insts;
    let position = insts.iter().rposition(|inst| inst.kind.writes(tested))?;
    let Test { op, left, right } = test_for(&insts[..=position], cx)?;
    let later = &insts[position + 1..];
    let is_dead = !live_out.contains(tested) && !later.iter().any(|inst| inst.kind.reads(tested));
    let survives =
        |reg| (is_dead || reg != tested) && !later.iter().any(|inst| inst.kind.writes(reg));
    if !survives(left) || matches!(right, Operand::Reg(right) if !survives(right)) {
        cx.decline(OPERAND_WRITTEN);
        return None;
    }
    // A constant takes the comparison's place, so it gains only if that goes.
    let needs_register = matches!(right, Operand::Constant(value) if value != 0);
    if needs_register && !(is_dead && (left != tested || function.can_grow_frame()))
        || !cx.rewrite(FUSE)
    {
        return None;
    }
    let mut constant = None;
    let rs2 = match right {
        Operand::Reg(reg) => reg,
        Operand::Constant(0) => Reg::ZERO,
        Operand::Constant(value) => {
            let rd = if left != tested { tested } else { spares.spare(function, Class::Int) };
            constant = Some(insts[position].with(Kind::Const { rd, value }));
            rd
        }
    };
    let block = &mut function.blocks[block];
    if is_dead {
        block.insts.remove(position);
    }
    block.insts.extend(constant);
    block.terminator =
        Terminator::Branch { op, rs1: left, rs2, taken: if_set, otherwise: if_clear };
    Some(())
}

/// The test that the last of `insts` stands for.
fn test_for(insts: &[Inst], cx: &Context) -> Option<Test> {
    let (last, earlier) = insts.split_last()?;
    let is_boolean = |reg| {
        let writer = earlier.iter().rfind(|inst| inst.kind.writes(reg)).map(|inst| inst.kind);
        matches!(writer, Some(Kind::Binary { op, .. } | Kind::Immediate { op, .. }) if is_comparison(op))
    };
    let (op, left, right) = match last.kind {
        Kind::Binary { op: Op::Sltu, rs1: Reg::ZERO, rs2, .. } => {
            (Op::Bne, rs2, Operand::Constant(0))
        }
        Kind::Binary { op: Op::Slt, rs1, rs2, .. } => (Op::Blt, rs1, Operand::Reg(rs2)),
        Kind::Binary { op: Op::Sltu, rs1, rs2, .. } => (Op::Bltu, rs1, Operand::Reg(rs2)),
        Kind::Binary { op: Op::Xor | Op::Sub, rs1, rs2, .. } => (Op::Bne, rs1, Operand::Reg(rs2)),
        Kind::Immediate { op: Op::Slti, rs, imm: 1, .. } => (Op::Bge, Reg::ZERO, Operand::Reg(rs)),
        Kind::Immediate { op: Op::Sltiu, rs, imm: 1, .. } => (Op::Beq, rs, Operand::Constant(0)),
        Kind::Immediate { op: Op::Xori, rs, imm: 1, .. } if is_boolean(rs) => {
            (Op::Beq, rs, Operand::Constant(0))
        }
        Kind::Immediate { op, rs, imm, .. } => {
            let op = match op {
                Op::Slti => Op::Blt,
                Op::Sltiu if cx.fault(SIGNEDNESS) => Op::Blt,
                Op::Sltiu => Op::Bltu,
                Op::Xori => Op::Bne,
                _ => return None,
            };
            (op, rs, Operand::Constant(imm.into()))
        }
        _ => return None,
    };
    Some(Test { op, left, right })
}
