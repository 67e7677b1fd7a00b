//! What is known of one integer: the interval that it lies in, and the bits that can be set.

use phasefuzz_isa::Op;

use crate::ir::Overflow;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Range {
    pub(crate) min: i64,
    pub(crate) max: i64,
    /// The bits that may be one.
    pub(crate) ones: u64,
}

/// Where bounds go when a loop keeps pushing them, in increasing order.
const THRESHOLDS: [i64; 8] = [
    i64::MIN,
    i32::MIN as i64,
    -1,
    0,
    i32::MAX as i64 - 1,
    i32::MAX as i64,
    u32::MAX as i64,
    i64::MAX,
];

impl Range {
    pub(crate) const ANY: Range = Range { min: i64::MIN, max: i64::MAX, ones: u64::MAX };
    pub(crate) const WORD: Range =
        Range { min: i32::MIN as i64, max: i32::MAX as i64, ones: u64::MAX };
    pub(crate) const BOOL: Range = Range { min: 0, max: 1, ones: 1 };

    pub(crate) fn exactly(value: i64) -> Range {
        Range { min: value, max: value, ones: value as u64 }
    }

    pub(crate) fn between(min: i64, max: i64) -> Range {
        Range { min, max, ones: u64::MAX }.masked(u64::MAX)
    }

    /// Every integer of this many bits.
    pub(crate) fn of_width(bits: u32, signed: bool) -> Range {
        match signed || bits == 64 {
            true => Range::between(i64::MIN >> (64 - bits), i64::MAX >> (64 - bits)),
            false => Range::between(0, i64::MAX >> (63 - bits)),
        }
    }

    /// Adds that only the bits of `mask` can be set, and lets the interval and the bits tighten each other.
    fn masked(mut self, mask: u64) -> Range {
        self.ones &= mask;
        if self.ones as i64 >= 0 {
            self.min = self.min.max(0);
            self.max = self.max.min(self.ones as i64).max(self.min);
        }
        if self.min >= 0 {
            self.ones &= u64::MAX.unbounded_shr(self.max.leading_zeros());
        }
        self
    }

    pub(crate) fn is_within(self, other: Range) -> bool {
        other.min <= self.min && self.max <= other.max
    }

    pub(crate) fn constant(self) -> Option<i64> {
        (self.min == self.max).then_some(self.min)
    }

    pub(super) fn union(self, other: Range) -> Range {
        Range {
            min: self.min.min(other.min),
            max: self.max.max(other.max),
            ones: self.ones | other.ones,
        }
    }

    /// Where the two cannot both hold, the code does not run, and either answer will do.
    fn clamped(self, min: i64, max: i64) -> Range {
        let (min, max) = (self.min.max(min), self.max.min(max));
        if min <= max { Range { min, max, ..self }.masked(u64::MAX) } else { self }
    }

    /// A superset of both, from a chain short enough that loops settle soon.
    pub(super) fn widened_to(self, next: Range) -> Range {
        let mut wide = self.union(next);
        if wide.min < self.min {
            wide.min = THRESHOLDS.into_iter().rfind(|&bound| bound <= wide.min).unwrap_or(i64::MIN);
        }
        if wide.max > self.max {
            wide.max = THRESHOLDS.into_iter().find(|&bound| bound >= wide.max).unwrap_or(i64::MAX);
        }
        if wide != self {
            wide.ones = u64::MAX.unbounded_shl(wide.ones.trailing_zeros());
        }
        wide
    }

    /// The range of the left operand of a branch `op` that was taken.
    pub(super) fn given_left(self, op: Op, right: Range) -> Range {
        match op {
            Op::Beq => self.clamped(right.min, right.max),
            Op::Bne if right.constant() == Some(self.min) => {
                self.clamped(self.min.saturating_add(1), i64::MAX)
            }
            Op::Bne if right.constant() == Some(self.max) => {
                self.clamped(i64::MIN, self.max.saturating_sub(1))
            }
            Op::Blt => self.clamped(i64::MIN, right.max.saturating_sub(1)),
            Op::Bge => self.clamped(right.min, i64::MAX),
            Op::Bltu if right.min >= 0 => self.clamped(0, right.max - 1),
            Op::Bgeu if right.min >= 0 && self.min >= 0 => self.clamped(right.min, i64::MAX),
            _ => self,
        }
    }

    /// The range of the right operand of a branch `op` that was taken.
    pub(super) fn given_right(self, op: Op, left: Range) -> Range {
        match op {
            Op::Beq | Op::Bne => self.given_left(op, left),
            Op::Blt => self.clamped(left.min.saturating_add(1), i64::MAX),
            Op::Bge => self.clamped(i64::MIN, left.max),
            Op::Bltu if left.min >= 0 && self.min >= 0 => {
                self.clamped(left.min.saturating_add(1), i64::MAX)
            }
            Op::Bgeu if left.min >= 0 => self.clamped(0, left.max),
            _ => self,
        }
    }

    /// The range of the low 32 bits, sign-extended.
    fn as_word(self) -> Range {
        if self.is_within(Range::WORD) { self } else { Range::WORD.masked(self.ones as i32 as u64) }
    }

    /// The range of the low 32 bits, zero-extended.
    fn as_unsigned_word(self) -> Range {
        let all = Range::of_width(32, false);
        if self.is_within(all) { self } else { all.masked(self.ones) }
    }

    /// The range of `a op b`. An immediate is a `b` of one value.
    pub(super) fn of_result(op: Op, a: Range, b: Range, overflow: Overflow) -> Range {
        use Op::*;
        if let Some(exact) = Exact::of(op, a, b) {
            return exact.range(overflow);
        }
        let same_width = || {
            let magnitude = [a.min, a.max, b.min, b.max]
                .into_iter()
                .fold(0, |bits, bound| bits | (bound ^ bound >> 63));
            Range::of_width(65 - magnitude.leading_zeros(), true)
        };
        match op {
            And | Andi => same_width().masked(a.ones & b.ones),
            Or | Ori | Xor | Xori => same_width().masked(a.ones | b.ones),
            Srl | Srli => a.shifted_right(b, 63, false),
            Sra | Srai => a.shifted_right(b, 63, true),
            Srlw | Srliw => a.as_unsigned_word().shifted_right(b, 31, false).as_word(),
            Sraw | Sraiw => a.as_word().shifted_right(b, 31, true),
            Div => a.divided(b, true),
            Divu => a.divided(b, false),
            Divw => a.as_word().divided(b.as_word(), true).as_word(),
            Divuw => a.as_unsigned_word().divided(b.as_unsigned_word(), false).as_word(),
            Rem => a.remainder(b, true),
            Remu => a.remainder(b, false),
            Remw => a.as_word().remainder(b.as_word(), true),
            Remuw => a.as_unsigned_word().remainder(b.as_unsigned_word(), false).as_word(),
            _ if is_comparison(op) => Range::BOOL,
            _ if is_word_op(op) => Range::WORD,
            _ => Range::ANY,
        }
    }

    /// Whether `a op b`, an addition, subtraction, multiplication or left shift, is exact.
    pub(super) fn never_wraps(op: Op, a: Range, b: Range) -> bool {
        Exact::of(op, a, b).is_some_and(|exact| exact.fits())
    }

    fn shifted_right(self, count: Range, count_mask: i64, arithmetic: bool) -> Range {
        let is_exact = arithmetic || self.min >= 0;
        match count.constant().map(|count| count & count_mask) {
            Some(0) => self,
            Some(count) if is_exact => Range::between(self.min >> count, self.max >> count)
                .masked((self.ones as i64 >> count) as u64),
            Some(count) => Range::ANY.masked(self.ones >> count),
            None if is_exact => Range::between(self.min.min(0), self.max.max(0)),
            None => Range::ANY,
        }
    }

    fn divided(self, divisor: Range, signed: bool) -> Range {
        match divisor.min > 0 {
            true if signed || self.min >= 0 => {
                Range::between((self.min / divisor.min).min(0), (self.max / divisor.min).max(0))
            }
            _ => Range::ANY,
        }
    }

    fn remainder(self, divisor: Range, signed: bool) -> Range {
        let by_dividend = if signed || self.min >= 0 {
            Range::between(self.min.min(0), self.max.max(0))
        } else {
            Range::ANY
        };
        match divisor.min > 0 {
            true => by_dividend.clamped(if signed { 1 - divisor.max } else { 0 }, divisor.max - 1),
            false => by_dividend,
        }
    }
}

/// The result of an operation before it wraps.
struct Exact {
    min: i128,
    max: i128,
    /// How many low bits are zero, which wrapping does not change.
    zeros: u32,
    width: Range,
}

impl Exact {
    fn of(op: Op, a: Range, b: Range) -> Option<Exact> {
        use Op::*;
        let (a, b, width) = if is_word_op(op) {
            (a.as_word(), b.as_word(), Range::WORD)
        } else {
            (a, b, Range::ANY)
        };
        let wide = |range: Range| [i128::from(range.min), i128::from(range.max)];
        let ([a_min, a_max], [b_min, b_max]) = (wide(a), wide(b));
        let (a_zeros, b_zeros) = (a.ones.trailing_zeros(), b.ones.trailing_zeros());
        let (min, max, zeros) = match op {
            Add | Addi | Addw | Addiw => (a_min + b_min, a_max + b_max, a_zeros.min(b_zeros)),
            Sub | Subw => (a_min - b_max, a_max - b_min, a_zeros.min(b_zeros)),
            Mul | Mulw => {
                let corners = [a_min * b_min, a_min * b_max, a_max * b_min, a_max * b_max];
                (*corners.iter().min()?, *corners.iter().max()?, a_zeros + b_zeros)
            }
            Slli | Slliw => (a_min << b_min, a_max << b_min, a_zeros + b_min as u32),
            _ => return None,
        };
        Some(Exact { min, max, zeros, width })
    }

    fn fits(&self) -> bool {
        self.min >= self.width.min.into() && self.max <= self.width.max.into()
    }

    fn range(&self, overflow: Overflow) -> Range {
        let clamp = |bound: i128| bound.clamp(self.width.min.into(), self.width.max.into()) as i64;
        let is_exact = self.fits() || overflow == Overflow::Never;
        let range =
            if is_exact { Range::between(clamp(self.min), clamp(self.max)) } else { self.width };
        // A word with 32 low zeros is zero, so the mask holds for words too.
        range.masked(u64::MAX.unbounded_shl(self.zeros))
    }
}

/// Whether the result is zero or one.
pub(crate) fn is_comparison(op: Op) -> bool {
    use Op::*;
    matches!(op, Slt | Sltu | Slti | Sltiu | FeqS | FltS | FleS | FeqD | FltD | FleD)
}

/// Whether the result is sign-extended from bit 31, and depends on no upper half of an integer.
pub(crate) fn is_word_op(op: Op) -> bool {
    use Op::*;
    matches!(op, Addw | Addiw | Subw | Mulw | Divw | Divuw | Remw | Remuw)
        || matches!(op, Sllw | Slliw | Srlw | Srliw | Sraw | Sraiw)
        || matches!(op, FcvtWS | FcvtWuS | FcvtWD | FcvtWuD | FmvXW)
}

#[cfg(test)]
mod tests {
    use phasefuzz_isa::{Format, eval};
    use proptest::prelude::*;

    use super::*;

    fn holds(range: Range, value: i64) -> bool {
        (range.min..=range.max).contains(&value) && value as u64 & !range.ones == 0
    }

    /// A value near an edge, and a range around it.
    fn value_in_range() -> impl Strategy<Value = (i64, Range)> {
        let edge = || {
            (0..64u32, -3..4i64, any::<bool>()).prop_map(|(bit, nudge, negate)| {
                let value = (1i64 << bit).wrapping_add(nudge);
                if negate { value.wrapping_neg() } else { value }
            })
        };
        (edge(), edge(), any::<bool>()).prop_map(|(value, other, exact)| {
            (value, Range::exactly(value).union(Range::exactly(if exact { value } else { other })))
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 20_000,
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn every_result_lies_in_its_range((a, a_range) in value_in_range(), (b, b_range) in value_in_range()) {
            for &op in Op::ALL {
                let (b, b_range) = match op.format() {
                    Format::Shift => (b & 63, Range::exactly(b & 63)),
                    Format::ShiftWord => (b & 31, Range::exactly(b & 31)),
                    _ => (b, b_range),
                };
                if let Some(result) = eval::integer(op, a as u64, b as u64) {
                    let range = Range::of_result(op, a_range, b_range, Overflow::Wraps);
                    prop_assert!(holds(range, result as i64), "{op}: {result:#x} is not in {range:x?}");
                }
                if eval::branch(op, a as u64, b as u64) == Some(true) {
                    prop_assert!(holds(a_range.given_left(op, b_range), a), "left of {op}");
                    prop_assert!(holds(b_range.given_right(op, a_range), b), "right of {op}");
                }
            }
            prop_assert!(holds(a_range.widened_to(b_range), b));
        }
    }
}
