//! Runs of statements on variables that set up one kind of optimisation, and its known traps.

use phasefuzz_front::typed::BinaryOp;
use smallvec::SmallVec;

use super::Builder;
use super::place::{Goal, Use};
use crate::model::*;

impl Builder<'_, '_> {
    /// Up to `count` distinct integer locals that can be written.
    fn integer_locals(&mut self, count: usize) -> SmallVec<[ExprId; 4]> {
        let is_fit = |&index: &usize| {
            let slot = &self.scope[index];
            slot.depth > 0
                && slot.is_writable
                && self.chapter.variables[slot.variable].ty.integer().is_some()
        };
        let mut slots: SmallVec<[usize; 16]> = (0..self.scope.len()).filter(is_fit).collect();
        self.dice.shuffle(&mut slots);
        slots.truncate(count);
        slots
            .into_iter()
            .filter_map(|slot| Some(self.find_within(slot, Goal::Integer, Use::Write)?.expr))
            .collect()
    }

    /// A copy, then a write to one of its ends, then a use of both.
    pub(super) fn copy(&mut self) -> Option<()> {
        let source = *self.integer_locals(1).first()?;
        self.scoped(|this| {
            let copy = this.declare(this.type_of(source), source);
            copy.is_unobserved = true;
            let copy = copy.variable;
            let copy = this.var(copy);
            let changed = this.dice.pick(&[source, source, copy]);
            this.push_update(changed);
            match this.dice.below(6) {
                0 => this.push_assignment(copy, source),
                1 => this.push_assignment(source, copy),
                2 => drop(this.call_statement()),
                3 => this.fill(2),
                _ => {}
            }
            this.frame.written.push(source);
        });
        Some(())
    }

    /// Moves the values of some variables round, as a swap or a Fibonacci loop does.
    pub(super) fn rotate(&mut self) -> Option<()> {
        let count = self.dice.between(2, 3) as usize;
        let ring = Some(self.integer_locals(count)).filter(|ring| ring.len() > 1)?;
        let turn = |this: &mut Self| {
            let saved = this.declare_hidden(this.type_of(ring[0]), Some(ring[0]));
            for pair in ring.windows(2) {
                this.push_assignment(pair[0], pair[1]);
            }
            let (mut value, last) = (this.var(saved), ring[ring.len() - 1]);
            if this.dice.chance(50) {
                value = this.exprs.binary(BinaryOp::Add, value, last);
            }
            this.push_assignment(last, value);
        };
        if self.frame.repeats == 1 {
            let trips = self.dice.pick(&[3, 5]);
            self.plain_loop(trips, |this, _| turn(this));
        } else {
            self.scoped(turn);
        }
        Some(())
    }

    /// A branch around one small change to a variable, or between two that end alike.
    pub(super) fn diamond(&mut self, room: u32) -> Option<()> {
        let variable = *self.integer_locals(1).first()?;
        let (condition, change) = if self.dice.chance(50) {
            let (first, by) = (self.dice.chance(60), self.dice.pick(&[1, 1, -1]));
            (self.branch_condition(first), self.step(variable, by))
        } else {
            let mut own = Some(variable);
            let (condition, [_, other]) =
                self.selection(|this| own.take().unwrap_or_else(|| this.integer_operand()));
            (condition, self.exprs.assign(variable, other))
        };
        let (mut then, mut otherwise) = (vec![Stmt::Expr(change)], Block::new());
        if room > 5 && self.dice.chance(40) {
            let target = self.target(Goal::Number)?.expr;
            let tail = self.update(target);
            then.push(Stmt::Expr(tail));
            otherwise.push(Stmt::Expr(tail));
            self.lines += 2;
        }
        self.push(Stmt::If(condition, then, otherwise));
        Some(())
    }

    /// A flag that one branch sets and a later one tests, so that the jumps can be threaded.
    pub(super) fn flag(&mut self, room: u32) {
        self.scoped(|this| {
            let [unset, set] =
                this.dice.pick(&[[0, 1], [1, 0], [2, 7]]).map(|value| this.exprs.int(value));
            let flag = this.declare_hidden(Type::INT, Some(unset));
            let (flag, first) = (this.var(flag), this.dice.chance(70));
            let condition = this.branch_condition(first);
            let then = this.block(|this| this.push_assignment(flag, set));
            this.push(Stmt::If(condition, then, Block::new()));
            if room > 5 && this.dice.chance(40) {
                this.fill(1);
            }
            let relation = this.relation();
            let test = this.exprs.compare(relation, flag, set);
            let test = this.exprs.steered(if this.dice.chance(50) { flag } else { test }, true);
            let then = this.block(|this| this.fill(1));
            this.push(Stmt::If(test, then, Block::new()));
        });
    }

    /// More live values than there are registers, across a call or a loop.
    pub(super) fn pressure(&mut self, room: u32) -> Option<()> {
        self.frame.sink.filter(|_| self.frame.repeats <= 4)?;
        self.scoped(|this| {
            for _ in 0..this.dice.between(3, (room / 2).min(7)) {
                let ty = this.number_type().promoted();
                let mut row = SmallVec::new();
                for _ in 0..4 {
                    let value = this.number_of(ty, 1);
                    let variable = this.local("v", ty, Some(value));
                    this.expose(variable).is_unobserved = true;
                    row.push(variable);
                }
                this.push(Stmt::Declare(row));
            }
            if this.dice.chance(25) || this.call_statement().is_none() {
                this.loop_statement(5);
            }
            this.fill(1);
        });
        Some(())
    }
}
