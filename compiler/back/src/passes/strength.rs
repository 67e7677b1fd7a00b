//! `strength`: multiplies and divides by constants with cheaper instructions.
//!
//! Division by a reciprocal follows Granlund and Montgomery, "Division by invariant integers using
//! multiplication". It takes more instructions than it replaces, but far fewer cycles.

use phasefuzz_isa as isa;
use phasefuzz_isa::{Op, Rounding};

use super::{Context, Parameter, Pass, Rule, Run};
use crate::analysis::{Range, Ranges, Value, View, is_word_op};
use crate::ir::{Class, Edits, Function, Inst, Kind, Module, Overflow, Point, Reg};

pub(super) static PASS: Pass = Pass {
    name: "strength",
    summary: "multiplies and divides by constants with cheaper instructions",
    parameters: &[LONGER],
    rules: RULES,
    faults: FAULTS,
    run: Run::Function(run),
};

const LONGER: Parameter = Parameter {
    name: "longer",
    summary: "also rewrite where that saves cycles but adds instructions",
    default: 1,
    max: 1,
};

rules! {
    SHIFT = Rewrite("shift", "multiplied by a power of two with a shift");
    SHIFT_ADD = Rewrite("shift-add", "multiplied with a shift and an addition or subtraction");
    DIVIDE_BY_SHIFT = Rewrite("divide-by-shift", "divided by a power of two, or took the remainder, with shifts and masks");
    RECIPROCAL = Rewrite("reciprocal", "divided by multiplying with a fixed-point reciprocal");
    FLOAT = Rewrite("float", "multiplied by an exact reciprocal, or doubled by adding");
    NOTHING_CHEAPER = Declined("nothing-cheaper", "no cheaper sequence is known for the constant");
}

faults! { "strength":
    ROUND_DOWN = DIVIDE_BY_SHIFT("round-down", "divides a negative number by a power of two with a plain shift");
    INEXACT = FLOAT("inexact", "multiplies by a reciprocal that is not exact");
}

fn run(function: &mut Function, module: &Module, cx: &mut Context) {
    let is_costly =
        |inst: &Inst| matches!(inst.kind, Kind::Binary { op, .. } if op.kind() != isa::Kind::Alu);
    if !function.can_grow_frame() || !function.insts().any(is_costly) {
        return;
    }
    let view = View::new(function, module);
    let mut ranges = None;
    let mut out = Expansion { function, edits: Edits::default(), code: Vec::new() };
    for (point, kind) in view.insts() {
        let &Kind::Binary { op, rd, rs1, rs2, overflow } = kind else { continue };
        let [left, right] = view.ssa.sources(point);
        let either_way =
            [(rs1, right), (rs2, left)].into_iter().take(1 + usize::from(op.is_commutative()));
        let rule = match op {
            Op::Mul | Op::Mulw => {
                let Some((x, factor)) =
                    { either_way }.find_map(|(x, other)| Some((x, view.constant(other)?)))
                else {
                    continue;
                };
                out.multiply(Width::of(op), x, factor, overflow, cx)
            }
            Op::Div
            | Op::Divu
            | Op::Divw
            | Op::Divuw
            | Op::Rem
            | Op::Remu
            | Op::Remw
            | Op::Remuw => {
                let Some(divisor) = view.constant(right) else { continue };
                let dividend =
                    ranges.get_or_insert_with(|| Ranges::new(&view)).at(left, point.block);
                out.divide(op, (rs1, dividend), (rs2, divisor), cx)
            }
            Op::FmulS | Op::FmulD | Op::FdivS | Op::FdivD => {
                let Some((x, constant)) =
                    { either_way }.find_map(|(x, other)| Some((x, float_constant(&view, other)?)))
                else {
                    continue;
                };
                out.scale_float(op, x, constant, cx)
            }
            _ => continue,
        };
        out.finish(rule, point, rd, cx);
    }
    out.edits.apply(function);
}

fn float_constant(view: &View, value: Value) -> Option<f64> {
    let (point, &Kind::Unary { op, .. }) = view.definition(value)? else { return None };
    let operand = view.constant(view.ssa.sources(point)[0])?;
    match op {
        Op::FmvDX => Some(f64::from_bits(operand as u64)),
        Op::FcvtDW => Some((operand as i32).into()),
        Op::FcvtSW => Some((operand as i32 as f32).into()),
        Op::FmvWX => Some(f32::from_bits(operand as u32).into()),
        _ => None,
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Width {
    Word = 32,
    Double = 64,
}

impl Width {
    fn of(op: Op) -> Width {
        if is_word_op(op) { Width::Word } else { Width::Double }
    }

    fn pick(self, word: Op, double: Op) -> Op {
        if self == Width::Word { word } else { double }
    }
}

/// The instructions that replace one. Each writes a register of its own, but for the last.
struct Expansion<'a> {
    function: &'a Function,
    edits: Edits,
    code: Vec<Kind>,
}

impl Expansion<'_> {
    fn emit(&mut self, class: Class, make: impl FnOnce(Reg) -> Kind) -> Reg {
        let rd = self.edits.spare(self.function, class);
        self.code.push(make(rd));
        rd
    }

    fn constant(&mut self, value: i64) -> Reg {
        self.emit(Class::Int, |rd| Kind::Const { rd, value })
    }

    fn binary(&mut self, op: Op, rs1: Reg, rs2: Reg) -> Reg {
        self.emit(rs1.class(), |rd| Kind::binary(op, rd, rs1, rs2))
    }

    fn immediate(&mut self, op: Op, rs: Reg, imm: u32) -> Reg {
        self.emit(Class::Int, |rd| Kind::immediate(op, rd, rs, imm as i32))
    }

    fn finish(&mut self, rule: Option<&'static Rule>, point: Point, rd: Reg, cx: &mut Context) {
        let mut code = std::mem::take(&mut self.code);
        match (rule, code.last_mut()) {
            (Some(rule), Some(last)) if cx.rewrite(rule) => {
                *last = last.into_reg(rd);
                self.edits.replace(point, code);
            }
            (Some(_), _) => {}
            (None, _) => cx.decline(NOTHING_CHEAPER),
        }
    }

    fn multiply(
        &mut self,
        width: Width,
        x: Reg,
        factor: i64,
        overflow: Overflow,
        cx: &Context,
    ) -> Option<&'static Rule> {
        let factor = if width == Width::Word { i64::from(factor as i32) } else { factor };
        let factor = u64::try_from(factor).ok().filter(|&factor| factor > 1)?;
        let shift = width.pick(Op::Slliw, Op::Slli);
        if factor.is_power_of_two() {
            self.code.push(Kind::Immediate {
                op: shift,
                rd: x,
                rs: x,
                imm: factor.ilog2() as i32,
                overflow,
            });
            return Some(SHIFT);
        }
        let (power, op) = match factor {
            _ if cx.argument(&LONGER) == 0 => return None,
            _ if (factor - 1).is_power_of_two() => (factor - 1, width.pick(Op::Addw, Op::Add)),
            _ if (factor + 1).is_power_of_two() => (factor + 1, width.pick(Op::Subw, Op::Sub)),
            _ => return None,
        };
        let shifted = self.immediate(shift, x, power.ilog2());
        self.binary(op, shifted, x);
        Some(SHIFT_ADD)
    }

    fn divide(
        &mut self,
        op: Op,
        (x, range): (Reg, Range),
        (by, divisor): (Reg, i64),
        cx: &Context,
    ) -> Option<&'static Rule> {
        let width = Width::of(op);
        let is_signed = matches!(op, Op::Div | Op::Divw | Op::Rem | Op::Remw);
        let wants_remainder = matches!(op, Op::Rem | Op::Remu | Op::Remw | Op::Remuw);
        let positive = Range::of_width(width as u32 - 1, false);
        let divisor = Some(divisor as u64)
            .filter(|&it| it > 1 && Range::exactly(divisor).is_within(positive))?;
        let may_be_negative = is_signed && !range.is_within(positive);
        let shift = divisor.ilog2();
        if divisor.is_power_of_two() && !may_be_negative && wants_remainder {
            let mask = divisor as i64 - 1;
            if Op::Andi.accepts_imm(mask) {
                self.immediate(Op::Andi, x, mask as u32);
            } else {
                let mask = self.constant(mask);
                self.binary(Op::And, x, mask);
            }
            return Some(DIVIDE_BY_SHIFT);
        }
        if (may_be_negative || !divisor.is_power_of_two()) && cx.argument(&LONGER) == 0 {
            return None;
        }
        let (logical, arithmetic) =
            (width.pick(Op::Srliw, Op::Srli), width.pick(Op::Sraiw, Op::Srai));
        let quotient = if !divisor.is_power_of_two() {
            self.times_reciprocal(width, (x, range), divisor, is_signed)?
        } else if may_be_negative && !cx.fault(ROUND_DOWN) {
            // Adding `divisor - 1` to a negative number makes the shift round towards zero.
            let sign = if shift == 1 { x } else { self.immediate(arithmetic, x, width as u32 - 1) };
            let bias = self.immediate(logical, sign, width as u32 - shift);
            let biased = self.binary(width.pick(Op::Addw, Op::Add), x, bias);
            self.immediate(arithmetic, biased, shift)
        } else {
            self.immediate(if is_signed { arithmetic } else { logical }, x, shift)
        };
        if wants_remainder {
            let multiple = match divisor.is_power_of_two() {
                true => self.immediate(width.pick(Op::Slliw, Op::Slli), quotient, shift),
                false => self.binary(width.pick(Op::Mulw, Op::Mul), quotient, by),
            };
            self.binary(width.pick(Op::Subw, Op::Sub), x, multiple);
        }
        Some(if divisor.is_power_of_two() { DIVIDE_BY_SHIFT } else { RECIPROCAL })
    }

    /// `x / divisor`, for a divisor that is no power of two.
    fn times_reciprocal(
        &mut self,
        width: Width,
        (mut x, range): (Reg, Range),
        divisor: u64,
        is_signed: bool,
    ) -> Option<Reg> {
        let is_positive = range.is_within(Range::of_width(width as u32 - 1, false));
        let magnitude_bits = width as u32 - u32::from(is_signed || is_positive);
        // The least shift for which the rounding error stays below one part in `divisor`.
        let (multiplier, shift) = (64..128).find_map(|shift| {
            let multiplier = (1u128 << shift) / u128::from(divisor) + 1;
            let error = multiplier * u128::from(divisor) - (1 << shift);
            (error << magnitude_bits <= 1 << shift).then_some((multiplier, shift - 64))
        })?;
        let multiplier = u64::try_from(multiplier).ok()?;
        if width == Width::Word && !is_positive {
            x = match is_signed {
                true if range.is_within(Range::WORD) => x,
                true => self.immediate(Op::Addiw, x, 0),
                false => {
                    let raised = self.immediate(Op::Slli, x, 32);
                    self.immediate(Op::Srli, raised, 32)
                }
            };
        }
        let factor = self.constant(multiplier as i64);
        let may_be_negative = is_signed && !is_positive;
        let high = self.binary(if may_be_negative { Op::Mulhsu } else { Op::Mulhu }, x, factor);
        let floor = if shift == 0 {
            high
        } else {
            self.immediate(if may_be_negative { Op::Srai } else { Op::Srli }, high, shift)
        };
        if !may_be_negative {
            return Some(floor);
        }
        let is_negative = self.immediate(Op::Srli, x, 63);
        Some(self.binary(Op::Add, floor, is_negative))
    }

    fn scale_float(
        &mut self,
        op: Op,
        x: Reg,
        constant: f64,
        cx: &Context,
    ) -> Option<&'static Rule> {
        let is_single = matches!(op, Op::FmulS | Op::FdivS);
        if matches!(op, Op::FmulS | Op::FmulD) {
            let add = if is_single { Op::FaddS } else { Op::FaddD };
            return (constant == 2.0).then(|| self.binary(add, x, x)).and(Some(FLOAT));
        }
        let reciprocal = constant.recip();
        let is_power_of_two = constant.to_bits() << 12 == 0 || cx.fault(INEXACT);
        let (bits, is_normal, from_bits, multiply) = match is_single {
            true => (
                i64::from((reciprocal as f32).to_bits() as i32),
                (reciprocal as f32).is_normal(),
                Op::FmvWX,
                Op::FmulS,
            ),
            false => (reciprocal.to_bits() as i64, reciprocal.is_normal(), Op::FmvDX, Op::FmulD),
        };
        (is_power_of_two && is_normal).then(|| {
            let rs = self.constant(bits);
            let factor = self.emit(Class::Float, |rd| Kind::Unary {
                op: from_bits,
                rd,
                rs,
                rounding: Rounding::Dynamic,
            });
            self.binary(multiply, x, factor);
            FLOAT
        })
    }
}
