//! The [`Range`] of every integer value, sharpened by the branches that lead to each block.

use cranelift_entity::{EntityRef, PrimaryMap};
use phasefuzz_isa::Op;

use super::dataflow::Rounds;
use super::{Range, Source, Value, View};
use crate::ir::{BlockId, Class, Kind, Overflow, Point, Terminator};

/// How many of the branches above a block to remember there.
const MAX_CONDITIONS: usize = 16;

/// A branch instruction that is known to branch.
#[derive(Clone, Copy)]
struct Condition {
    op: Op,
    left: Value,
    right: Value,
}

pub(crate) struct Ranges<'a> {
    view: &'a View<'a>,
    /// `None` until the solver reaches the value.
    ranges: Vec<Option<Range>>,
    /// What holds on the only edge into a block.
    conditions: PrimaryMap<BlockId, Option<Condition>>,
    /// The nearest dominator with a condition, or the block itself if it has one.
    nearest: PrimaryMap<BlockId, Option<BlockId>>,
    is_tested: Vec<bool>,
}

impl<'a> Ranges<'a> {
    pub(crate) fn new(view: &'a View<'a>) -> Ranges<'a> {
        let count = view.ssa.value_count();
        let mut ranges = Ranges {
            view,
            ranges: vec![None; count],
            conditions: vec![None; view.cfg.block_count()].into(),
            nearest: vec![None; view.cfg.block_count()].into(),
            is_tested: vec![false; count],
        };
        ranges.ranges[Value::ZERO.index()] = Some(Range::exactly(0));
        for &block in view.cfg.reverse_postorder() {
            if let Terminator::Branch { .. } = view.function.blocks[block].terminator {
                for operand in view.ssa.sources(view.function.end_of(block)) {
                    ranges.is_tested[view.root(operand).index()] = true;
                }
            }
            if let &[from] = view.cfg.predecessors(block) {
                ranges.conditions[block] = ranges.on_edge(from, block);
            }
            ranges.nearest[block] = match ranges.conditions[block] {
                Some(_) => Some(block),
                None => view.dominators.immediate(block).and_then(|above| ranges.nearest[above]),
            };
        }
        let unsettled = ranges.first_sweep();
        let mut rounds = Rounds::for_size(count);
        while ranges.sweep(&unsettled, true) {
            rounds.spend();
        }
        // Widening overshoots. What is computed from true ranges is true, and is often tighter.
        ranges.sweep(&unsettled, false);
        ranges
    }

    fn on_edge(&self, from: BlockId, to: BlockId) -> Option<Condition> {
        let View { function, ssa, .. } = self.view;
        let Terminator::Branch { op, taken, otherwise, .. } = function.blocks[from].terminator
        else {
            return None;
        };
        let [left, right] = ssa.sources(function.end_of(from)).map(|value| self.view.root(value));
        let op = if to == taken { op } else { op.negated_branch()? };
        (taken != otherwise).then_some(Condition { op, left, right })
    }

    fn conditions_at(&self, block: BlockId) -> impl Iterator<Item = Condition> + '_ {
        let above = |&block: &BlockId| self.nearest[self.view.dominators.immediate(block)?];
        std::iter::successors(self.nearest[block], above)
            .take(MAX_CONDITIONS)
            .filter_map(|block| self.conditions[block])
    }

    /// Computes every range once. Returns the values that what comes round a cycle may yet change.
    fn first_sweep(&mut self) -> Vec<Value> {
        let View { function, cfg, ssa, .. } = self.view;
        let mut unsettled = Vec::new();
        let mut is_unsettled = vec![false; ssa.value_count()];
        for &block in cfg.reverse_postorder() {
            let closes_cycle = cfg.closes_cycle(block);
            let mut note = |ranges: &Ranges, value: Value, inputs: &[Value], heads_cycle: bool| {
                // A condition may compare an input with something that is unsettled.
                let varies =
                    |&input: &Value| is_unsettled[input.index()] || ranges.is_narrowed(input);
                if heads_cycle || !unsettled.is_empty() && inputs.iter().any(varies) {
                    is_unsettled[value.index()] = true;
                    unsettled.push(value);
                }
            };
            for &merge in ssa.merges(block).iter().filter(|&&merge| ssa.uses(merge) > 0) {
                self.ranges[merge.index()] = self.of_merge(merge, block);
                note(self, merge, ssa.inputs(cfg, merge), closes_cycle);
            }
            for (index, inst) in function.blocks[block].insts.iter().enumerate() {
                let point = Point { block, index };
                if ssa.def(point) != Value::ZERO {
                    self.ranges[ssa.def(point).index()] = Some(self.of_result(&inst.kind, point));
                    if !matches!(inst.kind, Kind::Load { .. }) {
                        note(self, ssa.def(point), &ssa.sources(point), false);
                    }
                }
            }
        }
        unsettled
    }

    /// Recomputes the ranges of `values`. Returns whether any merge changed.
    fn sweep(&mut self, values: &[Value], widen: bool) -> bool {
        let View { function, cfg, ssa, .. } = self.view;
        let mut changed = false;
        for &value in values {
            let old = self.ranges[value.index()];
            self.ranges[value.index()] = match ssa.source(value) {
                Source::Inst(point) => Some(self.of_result(&function[point], point)),
                Source::Merge(block) => {
                    let range = match (old, self.of_merge(value, block)) {
                        (Some(old), Some(new)) if widen && cfg.closes_cycle(block) => {
                            Some(old.widened_to(new))
                        }
                        (_, merged) => merged,
                    };
                    changed |= range != old;
                    range
                }
                Source::Entry => old,
            };
        }
        changed
    }

    fn of_merge(&self, merge: Value, block: BlockId) -> Option<Range> {
        let View { cfg, ssa, .. } = self.view;
        let inputs = ssa.inputs(cfg, merge).iter().zip(cfg.predecessors(block));
        inputs
            .filter_map(|(&input, &from)| self.along_edge(input, from, block))
            .reduce(Range::union)
    }

    /// Whether a condition may sharpen the range of `value`.
    #[inline]
    fn is_narrowed(&self, value: Value) -> bool {
        self.is_tested[self.view.root(value).index()]
            && self.anywhere(value).is_none_or(|range| range.constant().is_none())
    }

    /// `None` if the solver has not come round to the value yet.
    fn along_edge(&self, value: Value, from: BlockId, to: BlockId) -> Option<Range> {
        self.anywhere(value)?;
        let range = self.at(value, from);
        Some(self.on_edge(from, to).map_or(range, |condition| self.given(condition, value, range)))
    }

    #[inline]
    fn anywhere(&self, value: Value) -> Option<Range> {
        self.ranges[value.index()].or_else(|| self.as_received(value))
    }

    /// The range of a value that comes from the caller or from a call.
    fn as_received(&self, value: Value) -> Option<Range> {
        let View { function, ssa, .. } = self.view;
        let passed = match ssa.source(value) {
            Source::Entry => function.signature.arguments,
            Source::Inst(point) if let Kind::Call(call) = &function[point] => {
                call.signature.results
            }
            _ => return None,
        };
        Some(if passed.is_word(ssa.reg(value)) { Range::WORD } else { Range::ANY })
    }

    fn given(&self, Condition { op, left, right }: Condition, value: Value, range: Range) -> Range {
        let of = |other| self.anywhere(other).unwrap_or(Range::ANY);
        match self.view.root(value) {
            root if root == left => range.given_left(op, of(right)),
            root if root == right => range.given_right(op, of(left)),
            _ => range,
        }
    }

    /// The range of `value` where `block` runs.
    #[inline]
    pub(crate) fn at(&self, value: Value, block: BlockId) -> Range {
        let range = self.anywhere(value).unwrap_or(Range::ANY);
        if !self.is_narrowed(value) {
            return range;
        }
        self.conditions_at(block)
            .fold(range, |range, condition| self.given(condition, value, range))
    }

    /// The operation at `point` and the ranges of its two operands, if it is integer arithmetic.
    fn operands(&self, kind: &Kind, point: Point) -> Option<(Op, Range, Range, Overflow)> {
        let [left, right] = self.view.ssa.sources(point);
        let at = |value| self.at(value, point.block);
        match *kind {
            Kind::Binary { op, overflow, .. } => Some((op, at(left), at(right), overflow)),
            Kind::Immediate { op, imm, overflow, .. } => {
                Some((op, at(left), Range::exactly(imm.into()), overflow))
            }
            Kind::Unary { op, .. } => Some((op, Range::ANY, Range::ANY, Overflow::Wraps)),
            _ => None,
        }
    }

    fn of_result(&self, kind: &Kind, point: Point) -> Range {
        match *kind {
            Kind::Const { value, .. } => Range::exactly(value),
            Kind::Copy { .. } => self.at(self.view.ssa.sources(point)[0], point.block),
            Kind::Load { op, rd, .. }
                if let (Class::Int, Some(access)) = (rd.class(), op.access()) =>
            {
                Range::of_width(8 * u32::from(access.bytes), access.signed)
            }
            _ => self
                .operands(kind, point)
                .map_or(Range::ANY, |(op, a, b, overflow)| Range::of_result(op, a, b, overflow)),
        }
    }

    /// Whether the 32-bit arithmetic at `point` gives what 64-bit arithmetic would.
    pub(crate) fn is_exact_word_op(&self, point: Point) -> bool {
        self.operands(&self.view.function[point], point).is_some_and(|(op, a, b, overflow)| {
            let are_words = a.is_within(Range::WORD) && b.is_within(Range::WORD);
            are_words && (overflow == Overflow::Never || Range::never_wraps(op, a, b))
        })
    }

    /// The ways that two values can compare where `block` runs.
    pub(crate) fn orderings(&self, left: Value, right: Value, block: BlockId) -> Orderings {
        let mut possible = Orderings::between(self.at(left, block), self.at(right, block));
        let same = |a, b| self.view.same(a, b);
        for condition in self.conditions_at(block) {
            if same(left, condition.left) && same(right, condition.right) {
                possible.0 &= Orderings::taking(condition.op).0;
            } else if same(left, condition.right) && same(right, condition.left) {
                possible.0 &= Orderings::taking(condition.op).mirrored().0;
            }
        }
        possible
    }
}

/// A set of the five ways in which two integers can compare, as signed and as unsigned.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Orderings(u8);

impl Orderings {
    const EQUAL: u8 = 1;
    const LESS: u8 = 2;
    const GREATER: u8 = 4;
    /// Negative against non-negative: less as signed, greater as unsigned.
    const SIGNED_LESS: u8 = 8;
    const SIGNED_GREATER: u8 = 16;
    const ALL: u8 = 31;

    /// Those for which the branch `op` is taken.
    pub(crate) fn taking(op: Op) -> Orderings {
        Orderings(match op {
            Op::Beq => Self::EQUAL,
            Op::Blt => Self::LESS | Self::SIGNED_LESS,
            Op::Bltu => Self::LESS | Self::SIGNED_GREATER,
            _ => op
                .negated_branch()
                .map_or(Self::ALL, |negated| Self::ALL & !Self::taking(negated).0),
        })
    }

    pub(crate) fn between(a: Range, b: Range) -> Orderings {
        let if_ = |possible: bool, ordering: u8| if possible { ordering } else { 0 };
        Orderings(
            if_(a.min <= b.max && b.min <= a.max, Self::EQUAL)
                | if_(a.min < b.max && (a.max >= 0 || b.min < 0), Self::LESS)
                | if_(b.min < a.max && (b.max >= 0 || a.min < 0), Self::GREATER)
                | if_(a.min < 0 && b.max >= 0, Self::SIGNED_LESS)
                | if_(b.min < 0 && a.max >= 0, Self::SIGNED_GREATER),
        )
    }

    /// With the operands swapped.
    pub(crate) fn mirrored(self) -> Orderings {
        let (less, greater) =
            (Self::LESS | Self::SIGNED_LESS, Self::GREATER | Self::SIGNED_GREATER);
        Orderings(self.0 & Self::EQUAL | (self.0 & less) << 1 | (self.0 & greater) >> 1)
    }

    /// Whether the branch `op` is taken, if these leave no choice.
    pub(crate) fn decide(self, op: Op) -> Option<bool> {
        match self.0 & Self::taking(op).0 {
            0 => Some(false),
            taking => (taking == self.0).then_some(true),
        }
    }
}
