//! Loops. Each has a counter that its body cannot write, so it ends after a known number of trips.

use phasefuzz_front::typed::{BinaryOp, CompareOp};
use phasefuzz_front::types::IntType;
use phasefuzz_reference::Number;
use smallvec::smallvec;

use super::Builder;
use super::place::{Goal, Use};
use super::scope::{Depth, Exits};
use crate::Feature;
use crate::model::*;

/// The most times that a statement may run in one call, but for those of a single idiom.
const MOST_REPEATS: u32 = 18;

/// How a counter runs.
struct Count {
    ty: Type,
    start: ExprId,
    /// The loop goes on while the counter has this relation to this bound.
    /// Without one it is `while (counter--)`.
    test: Option<(CompareOp, ExprId)>,
    step: i32,
    most_trips: u32,
    /// Whether the first test is sure to hold.
    is_entered: bool,
    /// The least and greatest value in the body, if they are small.
    range: Option<(i64, i64)>,
}

impl Builder<'_, '_> {
    fn spare_trips(&self) -> u32 {
        MOST_REPEATS / self.frame.repeats
    }

    /// Any loop, around any statements.
    pub(super) fn loop_statement(&mut self, room: u32) -> Option<()> {
        let most = Some(self.spare_trips().min(8)).filter(|&most| most >= 2)?;
        let trips = if self.dice.chance(8) { 1 } else { self.dice.between(2, most) };
        let ty = if self.dice.chance(55) { IntType::Int } else { self.storage_type() };
        let count = match self.dice.below(10) {
            0..3 => self.count_up(ty, trips),
            3..7 => self.count_to_variable(ty, most),
            7 | 8 => self.count_down(ty, trips),
            _ => self.count_at_limit(ty, trips),
        };
        let lines = self.dice.between(1, room - 2);
        self.repeat(count, true, |this, _| this.fill(lines));
        Some(())
    }

    /// `for (int i = 0; i < trips; i++)`, with no way out but its end.
    pub(super) fn plain_loop(&mut self, trips: u32, body: impl FnOnce(&mut Self, ExprId)) {
        let count = self.count_below(IntType::Int, trips);
        self.repeat(count, false, body);
    }

    fn count_below(&mut self, ty: IntType, trips: u32) -> Count {
        Count {
            ty: ty.into(),
            start: self.exprs.int(0),
            test: Some((CompareOp::Lt, self.exprs.int(trips))),
            step: 1,
            most_trips: trips,
            is_entered: true,
            range: Some((0, i64::from(trips) - 1)),
        }
    }

    fn count_up(&mut self, ty: IntType, trips: u32) -> Count {
        let step = self.dice.pick(&[1, 1, 1, 2, 3]);
        let first = self.dice.pick(&[0, 0, 0, 1, 2, if ty.is_signed() { -2 } else { 5 }]);
        let last = first + step * (trips as i32 - 1);
        let (op, bound) = match self.dice.below(4) {
            0 => (CompareOp::Le, last),
            1 => (CompareOp::Ne, last + step),
            _ => (CompareOp::Lt, last + 1),
        };
        Count {
            start: self.exprs.int(first),
            test: Some((op, self.exprs.int(bound))),
            step,
            range: Some((first.into(), last.into())),
            ..self.count_below(ty, trips)
        }
    }

    fn count_down(&mut self, ty: IntType, trips: u32) -> Count {
        let upwards = self.count_below(ty, trips);
        let zero = upwards.start;
        let (first, test, range) = match self.dice.below(3) {
            0 if self.has(Feature::Increment) => (trips, None, upwards.range),
            1 if ty.is_signed() => (trips - 1, Some((CompareOp::Ge, zero)), upwards.range),
            _ => {
                let op = self.dice.pick(&[CompareOp::Gt, CompareOp::Ne]);
                (trips, Some((op, zero)), Some((1, trips.into())))
            }
        };
        Count { start: self.exprs.int(first), test, step: -1, range, ..upwards }
    }

    /// A count whose end the optimiser cannot know, and which may make no trip at all.
    fn count_to_variable(&mut self, ty: IntType, most: u32) -> Count {
        let counters = self.scope.iter().filter_map(|slot| Some((slot.variable, slot.range?)));
        let outer = counters
            .filter(|&(_, (low, _))| low >= 0)
            .map(|(counter, (_, high))| (counter, high as u32));
        let counts = self.counts.iter().copied().filter(|&(_, count)| count > 0);
        let known = self.dice.pick_from(counts.chain(outer).filter(|&(_, high)| high <= most));
        let (bound, trips) = match known {
            // The last count is zero or one, so is seldom used.
            _ if self.dice.chance(8) && !self.counts.is_empty() => {
                let (variable, count) = self.counts[self.counts.len() - 1];
                (self.var(variable), count)
            }
            Some((variable, high)) if self.dice.chance(60) => (self.var(variable), high),
            _ if self.has(Feature::Bitwise) && most >= 3 => {
                let (base, first) = (self.integer_operand(), self.dice.between(2, 3));
                let value = self.landing_on(base, Number::Int(IntType::Int, first.into()));
                (self.exprs.with_int(BinaryOp::And, value, 3), 3)
            }
            _ => return self.count_up(ty, most.min(4)),
        };
        let count = Count { is_entered: false, ..self.count_below(ty, trips.max(1)) };
        if self.dice.chance(75) {
            return Count { test: Some((CompareOp::Lt, bound)), ..count };
        }
        let test = Some((CompareOp::Gt, count.start));
        Count { start: bound, test, step: -1, range: Some((1, trips.max(1).into())), ..count }
    }

    /// A count that ends at the limit of its type, or for an unsigned one wraps past it.
    fn count_at_limit(&mut self, ty: IntType, trips: u32) -> Count {
        let step = self.dice.pick(&[1, -1]);
        let limit = if step > 0 { ty.max_value() } else { ty.min_value() };
        let beyond = if ty.is_signed() { 0 } else { self.dice.below(trips) };
        let end = limit + i128::from(step) * i128::from(beyond);
        let start =
            self.exprs.constant(Number::int(ty, end - i128::from(step) * i128::from(trips)));
        let op = match (beyond, step) {
            (0, 1) => CompareOp::Lt,
            (0, _) => CompareOp::Gt,
            _ => CompareOp::Ne,
        };
        let test = Some((op, self.exprs.constant(Number::int(ty, end))));
        Count { start, test, step, range: None, ..self.count_below(ty, trips) }
    }

    /// A loop over the elements of an array, which writes or sums them.
    pub(super) fn array_loop(&mut self, room: u32) -> Option<()> {
        let is_written = self.dice.chance(65);
        let row = self.find(Goal::Row, if is_written { Use::Write } else { Use::Read })?.expr;
        // A pointer that can be written may point to what the function must leave alone.
        let is_written =
            is_written && !(self.frame.is_pure && matches!(self.type_of(row), Type::Pointer(..)));
        let trips =
            Some(self.elements_of(row).1.min(self.spare_trips())).filter(|&trips| trips >= 2)?;
        let ty = if self.dice.chance(60) { IntType::Int } else { self.storage_type() };
        let count = if self.dice.chance(75) {
            self.count_below(ty, trips)
        } else {
            self.count_down(ty, trips)
        };
        let lines = if self.dice.chance(50) { 0 } else { self.dice.below(room.min(5) - 1) };
        self.repeat(count, true, |this, counter| {
            let range =
                this.scope.last().and_then(|slot| slot.range).expect("the counter has a range");
            let index = this.index_following(counter, range, this.elements_of(row).1);
            let element = this.element(row, index);
            this.visit_element(element, is_written);
            this.fill(lines);
        });
        Some(())
    }

    /// Updates a number in `element`, or adds it to a variable.
    fn visit_element(&mut self, element: ExprId, is_written: bool) {
        let Some(number) = self.number_within(element) else { return };
        if is_written {
            return self.push_update(number);
        }
        let goal = if self.type_of(number).is_floating() { Goal::Floating } else { Goal::Number };
        match self.with_fixed_paths(|this| this.target(goal)) {
            Some(total) => {
                let form = self.compound_form();
                let update = self.exprs.update(BinaryOp::Add, total.expr, number, form);
                self.push(Stmt::Expr(update));
            }
            None => self.observe(&[number]),
        }
    }

    /// `for (p = a; p < a + n; p++)`
    pub(super) fn pointer_loop(&mut self, room: u32) -> Option<()> {
        let array =
            self.with_fixed_paths(|this| this.find(Goal::Array, Use::Address(Depth::MAX)))?.expr;
        let (element, length) = self.elements_of(array);
        let trips = Some(length.min(self.spare_trips())).filter(|&trips| trips >= 2)?;
        let ty = self.chapter.types.pointer(element, 1);
        let start = self.exprs.add(ty, Kind::Decay(array));
        let end = self.exprs.with_int(BinaryOp::Add, start, trips);
        let test = Some((self.dice.pick(&[CompareOp::Lt, CompareOp::Ne]), end));
        let count =
            Count { ty, start, test, step: 1, most_trips: trips, is_entered: true, range: None };
        let lines = self.dice.below(room.min(4) - 1);
        self.repeat(count, true, |this, pointer| {
            let element = this.deref(pointer);
            let is_written = !this.frame.is_pure && this.dice.chance(60);
            this.visit_element(element, is_written);
            if this.sometimes(Feature::Long, 40) {
                let distance = this.exprs.binary(BinaryOp::Sub, pointer, start);
                this.observe(&[distance]);
            }
            this.fill(lines);
        });
        Some(())
    }

    fn loop_form(&mut self, count: &Count, is_varied: bool) -> LoopForm {
        match self.dice.below(20) {
            _ if count.test.is_none() => LoopForm::While,
            0..3 if is_varied => LoopForm::While,
            3..6 if is_varied && count.is_entered && self.has(Feature::DoWhile) => {
                LoopForm::DoWhile
            }
            6 if is_varied && count.is_entered && self.has(Feature::Goto) => {
                LoopForm::Goto(self.new_label())
            }
            7 if is_varied && self.has(Feature::Break) => LoopForm::Endless,
            _ if self.has(Feature::For) => LoopForm::For,
            _ => LoopForm::While,
        }
    }

    /// Pushes a loop. One that `is_varied` takes any form, and may be left by a jump.
    fn repeat(&mut self, count: Count, is_varied: bool, body: impl FnOnce(&mut Self, ExprId)) {
        let form = self.loop_form(&count, is_varied);
        self.scoped(|this| {
            let variable = this.local("k", count.ty, Some(count.start));
            let declaration = Stmt::Declare(smallvec![variable]);
            let outlives = form != LoopForm::For
                || !this.has(Feature::C99)
                || is_varied && this.dice.chance(20);
            let start = if outlives {
                this.push(declaration);
                None
            } else {
                Some(declaration)
            };
            let counter = this.var(variable);
            let (test, step) = match count.test {
                Some((op, bound)) => {
                    (this.exprs.compare(op, counter, bound), Some(this.step(counter, count.step)))
                }
                None => {
                    let one = this.exprs.int(1);
                    (this.exprs.update(BinaryOp::Sub, counter, one, UpdateForm::Postfix), None)
                }
            };
            let can_break =
                is_varied && this.has(Feature::Break) && !matches!(form, LoopForm::Goto(_));
            let can_continue = can_break && (form == LoopForm::For || step.is_none());
            let exits = Exits { can_break, can_continue, ..this.frame.exits };
            let has_side_entry = form == LoopForm::DoWhile && this.sometimes(Feature::Goto, 30);
            let entry_condition = has_side_entry.then(|| this.branch_condition(true));

            let outer_repeats = this.frame.repeats;
            this.frame.repeats *= count.most_trips;
            let side_entry = entry_condition.map(|condition| {
                let skipped = this.trip(variable, &count, exits, |this| this.fill(1));
                SideEntry { condition, label: this.new_label(), skipped }
            });
            let body = this.trip(variable, &count, exits, |this| body(this, counter));
            this.frame.cost += 6 * this.frame.repeats;
            this.frame.repeats = outer_repeats;
            this.push(Stmt::Loop(Loop { form, start, test, step, side_entry, body }.into()));
            if outlives && is_varied && count.ty.integer().is_some() {
                this.expose(variable).is_unobserved = true;
            }
        });
    }

    /// A block in which the counter can be read.
    fn trip(
        &mut self,
        counter: VarId,
        count: &Count,
        exits: Exits,
        fill: impl FnOnce(&mut Self),
    ) -> Block {
        self.block(|this| {
            let slot = this.expose(counter);
            (slot.is_writable, slot.range) = (false, count.range);
            this.with_exits(exits, fill);
        })
    }
}
