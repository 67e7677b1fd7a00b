//! `ifconv`: turns a branch between two short ways of setting one register into straight code.
//!
//! RV64GC has no conditional move, so only choices that a flag or a mask can make are converted.

use phasefuzz_isa::Op;

use super::blocks::remove_unreachable;
use super::{Context, Pass, Rule, Run};
use crate::analysis::{Cfg, Liveness, Range, Ranges, Value, View, is_comparison, is_word_op};
use crate::ir::{BlockId, Class, Edits, Function, Kind, Module, Reg, Terminator};

pub(super) static PASS: Pass = Pass {
    name: "ifconv",
    summary: "turns small diamonds into `fabs`, `fneg` and branch-free code",
    parameters: &[],
    rules: RULES,
    faults: FAULTS,
    run: Run::Function(run),
};

rules! {
    ADD_FLAG = Rewrite("add-flag", "added a comparison's 0 or 1 in place of choosing between neighbours");
    MASK = Rewrite("mask", "chose between a negative number and zero with the number's sign");
    FLOAT_SIGN = Rewrite("float-sign", "chose between a float and its negation with `fabs`, and `fneg` if need be");
    SIGNED_ZERO = Declined("signed-zero", "`fabs` would give a zero of the other sign");
    NO_PATTERN = Declined("no-pattern", "the arms differ in a way that needs a conditional move");
}

faults! { "ifconv":
    NEGATIVE_ZERO = FLOAT_SIGN("negative-zero", "takes `x < 0 ? -x : x` for `fabs(x)` where the sign of zero shows");
    INVERTED = ADD_FLAG("inverted", "swaps the arms of a signed comparison");
}

/// What one arm leaves in the register.
#[derive(Clone, Copy, PartialEq)]
enum Arm {
    /// A register plus a number, as a word or not.
    Sum { reg: Reg, number: i64, is_word: bool },
    /// `-x`, which flips the sign of a zero.
    Negated(Reg),
    /// `0.0 - x`, which makes either zero positive.
    FromZero(Reg),
}

impl Arm {
    fn of_reg(reg: Reg) -> Arm {
        Arm::Sum { reg, number: 0, is_word: false }
    }
}

/// A block that branches to two arms, each a block of at most one instruction or none, which join.
struct Diamond {
    head: BlockId,
    join: BlockId,
    result: Reg,
    /// If the branch is taken, and if not.
    arms: [Arm; 2],
}

struct Converter<'a, 'c> {
    view: &'a View<'a>,
    liveness: Liveness,
    ranges: Option<Ranges<'a>>,
    edits: Edits,
    cx: &'a mut Context<'c>,
}

fn run(function: &mut Function, module: &Module, cx: &mut Context) {
    if !function.can_grow_frame() {
        return;
    }
    let cfg = Cfg::new(function);
    if cfg.reverse_postorder().iter().all(|&head| join_of(function, &cfg, head).is_none()) {
        return;
    }
    let view = &View::with_cfg(function, module, cfg);
    let mut converter = Converter {
        view,
        liveness: Liveness::new(function, &view.cfg),
        ranges: None,
        edits: Edits::default(),
        cx,
    };
    for diamond in view.cfg.reverse_postorder().iter().filter_map(|&head| diamond(view, head)) {
        let conversion = if diamond.result.class() == Class::Int {
            converter.integers(&diamond)
        } else {
            converter.floats(&diamond)
        };
        match conversion {
            Some((rule, code)) if converter.cx.rewrite(rule) => {
                converter.edits.insert(function.end_of(diamond.head), code);
                converter.edits.set_terminator(diamond.head, Terminator::Jump(diamond.join));
            }
            Some(_) => {}
            None => converter.cx.decline(NO_PATTERN),
        }
    }
    converter.edits.apply(function);
    remove_unreachable(function);
}

/// Where the arms of the branch that ends `head` meet, if each is one instruction or none.
fn join_of(function: &Function, cfg: &Cfg, head: BlockId) -> Option<BlockId> {
    let blocks = &function.blocks;
    let Terminator::Branch { taken, otherwise, .. } = blocks[head].terminator else { return None };
    let after = |arm: BlockId| match (
        &blocks[arm].terminator,
        &blocks[arm].insts[..],
        cfg.predecessors(arm),
    ) {
        (&Terminator::Jump(join), [_], [_]) => Some(join),
        _ => None,
    };
    match (after(taken), after(otherwise)) {
        (Some(one), Some(other)) if one == other && taken != otherwise => Some(one),
        (Some(join), _) if join == otherwise => Some(join),
        (_, Some(join)) if join == taken => Some(join),
        _ => None,
    }
}

fn diamond(view: &View, head: BlockId) -> Option<Diamond> {
    let blocks = &view.function.blocks;
    let Terminator::Branch { taken, otherwise, .. } = blocks[head].terminator else { return None };
    let join = join_of(view.function, &view.cfg, head)?;
    let result = blocks[if taken == join { otherwise } else { taken }].insts[0].kind.def()?;
    let arm = |block: BlockId| {
        let Some((point, kind)) = view
            .function
            .walk(&[block])
            .next()
            .filter(|_| block != join)
            .map(|(at, &kind)| (at, kind))
        else {
            return Some(Arm::of_reg(result));
        };
        Some(match kind {
            _ if kind.def() != Some(result) => return None,
            Kind::Copy { rs, .. } => Arm::of_reg(rs),
            Kind::Const { value, .. } => Arm::Sum { reg: Reg::ZERO, number: value, is_word: false },
            Kind::Immediate { op: op @ (Op::Addi | Op::Addiw), rs, imm, .. } => {
                Arm::Sum { reg: rs, number: imm.into(), is_word: is_word_op(op) }
            }
            Kind::Binary { op: Op::FsgnjnS | Op::FsgnjnD, rs1, rs2, .. } if rs1 == rs2 => {
                Arm::Negated(rs1)
            }
            Kind::Binary { op: Op::FsubS | Op::FsubD, rs2, .. }
                if is_float_zero(view, view.ssa.sources(point)[0]) =>
            {
                Arm::FromZero(rs2)
            }
            _ => return None,
        })
    };
    Some(Diamond { head, join, result, arms: [arm(taken)?, arm(otherwise)?] })
}

fn is_float_zero(view: &View, value: Value) -> bool {
    view.definition(value).is_some_and(|(point, kind)| {
        let from_integer = matches!(kind, Kind::Unary { rs, .. } if rs.class() == Class::Int);
        from_integer && view.constant(view.ssa.sources(point)[0]) == Some(0)
    })
}

type Conversion = Option<(&'static Rule, Vec<Kind>)>;

impl Converter<'_, '_> {
    fn integers(&mut self, &Diamond { head, result, arms, .. }: &Diamond) -> Conversion {
        let function = self.view.function;
        let Terminator::Branch { op, rs1, rs2, .. } = function.blocks[head].terminator else {
            return None;
        };
        // Name the arms by the flag that one instruction can compute.
        let (test, is_set_if_taken) = match op {
            Op::Blt | Op::Bge => (
                Kind::binary(Op::Slt, result, rs1, rs2),
                (op == Op::Blt) != self.cx.fault(INVERTED),
            ),
            Op::Bltu | Op::Bgeu => (Kind::binary(Op::Sltu, result, rs1, rs2), op == Op::Bltu),
            _ => (
                Kind::binary(
                    Op::Sltu,
                    result,
                    Reg::ZERO,
                    function.blocks[head].terminator.as_zero_test()?.0,
                ),
                op == Op::Bne,
            ),
        };
        let [if_set, if_clear] = if is_set_if_taken { arms } else { [arms[1], arms[0]] };
        if (if_set, if_clear, test)
            == (
                Arm::of_reg(rs1),
                Arm::of_reg(Reg::ZERO),
                Kind::binary(Op::Slt, result, rs1, Reg::ZERO),
            )
        {
            let sign = self.edits.spare(function, Class::Int);
            return Some((
                MASK,
                vec![
                    Kind::immediate(Op::Srai, sign, rs1, 63),
                    Kind::binary(Op::And, result, rs1, sign),
                ],
            ));
        }
        let (
            Arm::Sum { reg, number: set, is_word },
            Arm::Sum { reg: other, number: clear, is_word: other_is_word },
        ) = (if_set, if_clear)
        else {
            return None;
        };
        (reg == other).then_some(())?;
        let flag = self.edits.spare(function, Class::Int);
        let code = match (reg, set.checked_sub(clear)?) {
            (Reg::ZERO, 1) if clear == 0 => vec![test],
            (Reg::ZERO, -1) if set == 0 => {
                vec![test.into_reg(flag), Kind::immediate(Op::Xori, result, flag, 1)]
            }
            (Reg::ZERO, 1) if Op::Addi.accepts_imm(clear) => {
                vec![test.into_reg(flag), Kind::immediate(Op::Addi, result, flag, clear as i32)]
            }
            // A word addition also extends, which the other arm must not mind.
            (_, step @ (1 | -1))
                if clear == 0
                    && (is_word == other_is_word || is_word && self.holds_word(reg, head)) =>
            {
                let op = [[Op::Sub, Op::Add], [Op::Subw, Op::Addw]][usize::from(is_word)]
                    [usize::from(step == 1)];
                vec![test.into_reg(flag), Kind::binary(op, result, reg, flag)]
            }
            _ => return None,
        };
        Some((ADD_FLAG, code))
    }

    fn holds_word(&mut self, reg: Reg, block: BlockId) -> bool {
        let view = self.view;
        let value = view.ssa.value_in(reg, view.function.end_of(block));
        self.ranges.get_or_insert_with(|| Ranges::new(view)).at(value, block).is_within(Range::WORD)
    }

    fn floats(&mut self, diamond @ &Diamond { head, result, arms, .. }: &Diamond) -> Conversion {
        let view = self.view;
        let end = view.function.end_of(head);
        let (tested, if_true, _) = view.function.blocks[head].terminator.as_zero_test()?;
        let (at, &Kind::Binary { op, .. }) = view.definition(view.ssa.value_in(tested, end))?
        else {
            return None;
        };
        let (abs, neg, includes_zero) = match op {
            Op::FltS | Op::FleS => (Op::FsgnjxS, Op::FsgnjnS, op == Op::FleS),
            Op::FltD | Op::FleD => (Op::FsgnjxD, Op::FsgnjnD, op == Op::FleD),
            _ => return None,
        };
        let Terminator::Branch { taken, .. } = view.function.blocks[head].terminator else {
            return None;
        };
        let [if_true, if_false] = if taken == if_true { arms } else { [arms[1], arms[0]] };
        let (x, flips_if_true, gives_positive_zero) = match (if_true, if_false) {
            (Arm::Negated(x) | Arm::FromZero(x), kept) if kept == Arm::of_reg(x) => {
                (x, true, if_true == Arm::FromZero(x) && includes_zero)
            }
            (kept, Arm::Negated(x) | Arm::FromZero(x)) if kept == Arm::of_reg(x) => {
                (x, false, if_false == Arm::FromZero(x) && !includes_zero)
            }
            _ => return None,
        };
        let ([left, right], value) = (view.ssa.sources(at), view.ssa.value_in(x, end));
        let is_negative_if_true = view.same(left, value) && is_float_zero(view, right);
        (is_negative_if_true || view.same(right, value) && is_float_zero(view, left))
            .then_some(())?;
        let is_abs = is_negative_if_true == flips_if_true;
        if !(is_abs && gives_positive_zero
            || self.is_only_compared(diamond)
            || self.cx.fault(NEGATIVE_ZERO))
        {
            self.cx.decline(SIGNED_ZERO);
            return None;
        }
        let negation = (!is_abs).then(|| Kind::binary(neg, result, result, result));
        Some((FLOAT_SIGN, [Kind::binary(abs, result, x, x)].into_iter().chain(negation).collect()))
    }

    /// Comparisons cannot tell the two zeros apart.
    fn is_only_compared(&self, &Diamond { join, result, .. }: &Diamond) -> bool {
        for inst in &self.view.function.blocks[join].insts {
            if inst.kind.reads(result)
                && !matches!(inst.kind, Kind::Binary { op, .. } if is_comparison(op))
            {
                return false;
            }
            if inst.kind.writes(result) {
                return true;
            }
        }
        !self.liveness.before_terminator(self.view.function, &self.view.cfg, join).contains(result)
    }
}
