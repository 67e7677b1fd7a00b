//! Chooses statements, and builds the plain ones.

use phasefuzz_front::typed::BinaryOp;
use phasefuzz_front::types::{IntType, Scalar};
use phasefuzz_reference::Number;
use smallvec::SmallVec;

use super::Builder;
use super::place::{Goal, Place, Use};
use super::scope::{Depth, Exits};
use crate::Feature;
use crate::mix::StmtShape;
use crate::model::*;

/// Blocks nest no deeper than this, but for those of a single idiom.
const DEEPEST_BLOCK: Depth = 8;

/// How many shapes are tried for one statement.
const TRIES: u32 = 12;

impl Builder<'_, '_> {
    /// Pushes statements of about `lines` lines in all.
    pub(super) fn fill(&mut self, lines: u32) {
        let end = self.lines + lines;
        while self.lines < end {
            self.dice.begin_statement();
            let start = self.lines;
            for _ in 0..TRIES {
                if self.statement(end - start).is_some() && self.lines > start {
                    break;
                }
            }
            if self.lines == start {
                // Nothing in scope can be written or observed, and this changes that.
                let value = self.integer(IntType::Int, 1);
                self.declare(Type::INT, value).is_unobserved = true;
            }
        }
    }

    /// Tries a statement of at most about `room` lines. It pushes nothing if its shape does not fit.
    fn statement(&mut self, room: u32) -> Option<()> {
        let room = if self.frame.depth < DEEPEST_BLOCK { room } else { 1 };
        match self.mix.statements.roll(&mut self.dice) {
            StmtShape::Assign => self.assignment()?,
            StmtShape::Update => {
                let target = self.target(Goal::Number)?;
                self.push_update(target.expr);
            }
            StmtShape::Observe => {
                self.frame.sink?;
                let depth = self.depth();
                let value = self.number(depth);
                self.observe(&[value]);
            }
            StmtShape::Declare if room > 1 => self.declare_local(),
            StmtShape::Call => self.call_statement()?,
            StmtShape::If if room > 1 => self.if_statement(room),
            StmtShape::Loop if room > 2 => self.loop_statement(room)?,
            StmtShape::ArrayLoop if room > 1 => self.array_loop(room)?,
            StmtShape::PointerLoop if room > 1 => self.pointer_loop(room)?,
            StmtShape::Switch if room > 5 => self.switch(room),
            StmtShape::Jump if room > 1 => self.jump()?,
            StmtShape::Skip if room > 3 => self.skip(room),
            StmtShape::Copy if room > 1 => self.copy()?,
            StmtShape::Rotate if room > 2 => self.rotate()?,
            StmtShape::Flag if room > 3 => self.flag(room),
            StmtShape::Restore if room > 1 => self.store_and_reload()?,
            StmtShape::Alias if room > 2 => self.alias()?,
            StmtShape::Pun if room > 1 => self.pun()?,
            StmtShape::Pressure if room > 7 => self.pressure(room)?,
            StmtShape::CopyStruct => self.assign_whole(Goal::Record)?,
            StmtShape::Repoint => self.assign_whole(Goal::Pointer)?,
            StmtShape::CopyBytes => self.copy_bytes()?,
            StmtShape::Heap if room > 4 => self.heap(room)?,
            StmtShape::List if room > 7 => self.linked_list()?,
            StmtShape::Scan if room > 3 => self.scan_string()?,
            StmtShape::Interleave if room > 3 => self.interleave()?,
            StmtShape::Diamond if room > 1 => self.diamond(room)?,
            _ => return None,
        }
        Some(())
    }

    /// A place to write. A part of an object is often observed at the end of the block, since the
    /// object as a whole is observed only when it ends.
    pub(super) fn target(&mut self, goal: Goal) -> Option<Place> {
        let place = self.repeatable(|this| this.find(goal, Use::Write))?;
        let Node { ty, kind } = self.exprs[place.expr];
        if matches!(ty, Type::Number(_)) && !matches!(kind, Kind::Var(_)) && self.dice.chance(60) {
            self.frame.written.push(place.expr);
        }
        Some(place)
    }

    fn assignment(&mut self) -> Option<()> {
        let slot = self.dice.index(self.scope.len().max(1));
        let is_rescued = slot < self.scope.len() && self.dice.chance(50);
        if is_rescued {
            // The old value is about to be lost.
            self.observe_slot(slot);
        }
        let depth = self.depth();
        let (assignment, has_effect) = self.full_expression(|this| {
            let rescued = is_rescued.then(|| this.find_within(slot, Goal::Number, Use::Write));
            let target = rescued.flatten().or_else(|| this.target(Goal::Number))?.expr;
            let value = this.number_of(this.type_of(target), depth);
            Some((this.exprs.assign(target, value), this.sequencing.has_effect))
        })?;
        if has_effect {
            self.push(Stmt::Expr(assignment))
        } else {
            self.push_store(assignment)
        }
        Some(())
    }

    /// How `x op= y` is written.
    pub(super) fn compound_form(&mut self) -> UpdateForm {
        if self.sometimes(Feature::CompoundAssignment, 85) {
            UpdateForm::Compound
        } else {
            UpdateForm::Expanded
        }
    }

    /// Adds a small constant to `target`, with `++` or `--` where that does it.
    pub(super) fn step(&mut self, target: ExprId, by: i32) -> ExprId {
        let form = match by {
            1 | -1 if self.has(Feature::Increment) => {
                self.dice.pick(&[UpdateForm::Postfix, UpdateForm::Postfix, UpdateForm::Prefix])
            }
            _ => self.compound_form(),
        };
        let (op, amount) =
            (if by < 0 { BinaryOp::Sub } else { BinaryOp::Add }, self.exprs.int(by.abs()));
        self.exprs.update(op, target, amount, form)
    }

    /// An expression that changes the number `target` by some operator.
    pub(super) fn update(&mut self, target: ExprId) -> ExprId {
        let (ty, depth) = (self.type_of(target), self.depth() - 1);
        let (op, operand) = match ty {
            _ if self.dice.chance(10) => {
                let by = self.dice.pick(&[1, -1]);
                return self.step(target, by);
            }
            Type::Number(Scalar::Int(own)) => {
                let op = self.mix.operators.roll(&mut self.dice);
                (op, self.right_operand(op, ty, own, depth + 1))
            }
            _ => {
                let precision = self.dice.pick(&[Scalar::Float, Scalar::Double]);
                let op = self.floating_operator();
                (op, self.floating_right_operand(op, precision))
            }
        };
        let form = self.compound_form();
        self.exprs.update(op, target, operand, form)
    }

    /// Pushes a statement that changes the number `target` by some operator.
    pub(super) fn push_update(&mut self, target: ExprId) {
        let update = self.update(target);
        self.push_store(update);
    }

    /// Pushes an assignment to a number, which has no other effect. Its value is often observed
    /// too, as a compiler must narrow that just as it narrows what it stores.
    pub(super) fn push_store(&mut self, store: ExprId) {
        let is_narrow = match self.exprs[store].kind {
            Kind::Assign(target, _) | Kind::Update(Operation { left: target, .. }, _) => {
                let ty = self.type_of(target);
                ty != ty.promoted() || matches!(self.exprs[target].kind, Kind::Field(..))
            }
            _ => false,
        };
        if self.frame.sink.is_some() && self.dice.chance(if is_narrow { 35 } else { 10 }) {
            self.observe(&[store]);
        } else {
            self.push(Stmt::Expr(store));
        }
    }

    /// Assigns a struct or a pointer.
    fn assign_whole(&mut self, goal: Goal) -> Option<()> {
        let target = self.target(goal)?;
        let is_variable = matches!(self.exprs[target.expr].kind, Kind::Var(_));
        let holder = if is_variable { self.scope[target.slot].depth } else { 0 };
        let value = self.value_of(self.type_of(target.expr), holder)?;
        let kinds = (self.exprs[target.expr].kind, self.exprs[value].kind);
        if matches!(kinds, (Kind::Var(to), Kind::Var(from)) if to == from) {
            return None;
        }
        self.push_assignment(target.expr, value);
        Some(())
    }

    pub(super) fn call_statement(&mut self) -> Option<()> {
        let callee = self.pick_callee(|_| true)?;
        self.provide_arguments(callee);
        if self.callees[callee].twin.is_some() && self.dice.chance(50) {
            self.assign_whole(Goal::Exactly(Type::Routine(self.callees[callee].function)));
        }
        let call = self.call(callee)?;
        let (is_pure, result) = (self.callees[callee].signature.is_pure, self.type_of(call));
        // With luck the target is among the arguments, or is something that the callee reads.
        if matches!(result, Type::Number(_) | Type::Record(_))
            && self.dice.chance(50)
            && let Some(target) = self.with_fixed_paths(|this| this.target(Goal::Exactly(result)))
        {
            self.push_assignment(target.expr, call);
            return Some(());
        }
        self.push_call(call, is_pure);
        // The second call does nothing new, unless the first changed what it reads.
        if result == Type::Void && self.dice.chance(20) {
            self.push(Stmt::Expr(call));
        }
        Some(())
    }

    /// A condition for an `if`, which gives `first` the first time.
    pub(super) fn branch_condition(&mut self, first: bool) -> ExprId {
        let condition = self.full_expression(|this| this.condition(1));
        self.exprs.steered(condition, first)
    }

    /// Whether the current statement can be expected to run several times.
    fn runs_often(&self) -> bool {
        self.frame.repeats > 1 || self.frame.exits.can_return
    }

    fn if_statement(&mut self, room: u32) {
        // A test that constant folding removes, together with the code that it guards.
        let condition = if self.dice.chance(3) {
            let value = self.constant(Scalar::Int(IntType::Int));
            self.exprs.steered(value, true)
        } else {
            self.branch_condition(true)
        };
        let has_else = room > 3 && self.dice.chance(if self.runs_often() { 40 } else { 10 });
        let arm = |this: &mut Self, room: u32| {
            let lines = if this.dice.chance(45) { 1 } else { this.dice.between(1, room) };
            // An empty arm leaves a block that only jumps.
            let lines = if this.dice.chance(3) { 0 } else { lines };
            this.block(|this| this.fill(lines))
        };
        let then = arm(self, (room - 1) / (1 + u32::from(has_else)));
        let otherwise = if has_else { arm(self, (room - 2).min(6) / 2) } else { Block::new() };
        self.push(Stmt::If(condition, then, otherwise));
    }

    /// A jump that is not taken the first time, so that what follows runs too.
    pub(super) fn jump(&mut self) -> Option<()> {
        let Exits { can_break, can_continue, can_return, label } = self.frame.exits;
        let jumps = [
            can_break.then_some(Jump::Break),
            can_continue.then_some(Jump::Continue),
            label.map(Jump::Goto),
        ];
        let exit = match self.dice.pick_from(jumps.into_iter().flatten()) {
            Some(jump) if !can_return || self.dice.chance(90) => Stmt::Jump(jump),
            _ if can_return && (self.frame.depth == 1 || self.dice.chance(40)) => {
                self.return_statement()?
            }
            _ => return None,
        };
        let condition = self.branch_condition(false);
        self.lines += 1;
        self.push(Stmt::If(condition, vec![exit], Block::new()));
        Some(())
    }

    /// Statements with a label after them, and a `goto` to it among them.
    fn skip(&mut self, room: u32) {
        let label = self.new_label();
        let lines = self.dice.between(1, room - 3);
        let block = self.block(|this| {
            this.with_exits(Exits { label: Some(label), ..Exits::default() }, Self::jump);
            this.with_exits(Exits { label: Some(label), ..this.frame.exits }, |this| {
                this.fill(lines)
            });
        });
        self.push(Stmt::Skippable(block, label));
    }

    fn switch(&mut self, room: u32) {
        let arms = self.dice.between(2, (room / 2).min(6));
        let labels = arms + self.dice.below(4);
        if self.frame.repeats > 3 {
            let ty = self.mix.integers.roll(&mut self.dice);
            let selector = self.integer(ty, 1);
            return self.switch_on(selector, arms, labels);
        }
        // A loop of its own reaches every label, and then goes past the last.
        self.plain_loop(labels + 1, |this, counter| {
            let ty = this.mix.integers.roll(&mut this.dice);
            let base = this.leaf_or_constant(ty);
            let op = this.dice.pick(&[
                BinaryOp::Add,
                BinaryOp::Add,
                BinaryOp::Sub,
                BinaryOp::Sub,
                BinaryOp::Mul,
            ]);
            let mut selector = this.exprs.binary(op, base, counter);
            if this.sometimes(Feature::Casts, 30) {
                selector = this.exprs.cast(ty, selector);
            }
            let selector = if this.dice.chance(25) { counter } else { selector };
            this.switch_on(selector, arms, labels);
        });
    }

    fn switch_on(&mut self, selector: ExprId, count: u32, labels: u32) {
        let ty = self.type_of(selector).integer().unwrap_or(IntType::Int);
        let mut arms: Vec<Block> = Vec::new();
        self.with_exits(Exits { can_break: true, ..self.frame.exits }, |this| {
            for index in 0..count {
                let mut arm = this.block(|this| this.fill(1));
                if index + 1 < count && this.dice.chance(75) {
                    arm.push(Stmt::Jump(Jump::Break));
                    this.lines += 1;
                }
                arms.push(arm);
            }
        });
        for _ in count..labels {
            arms.insert(self.dice.index(arms.len()), Block::new());
        }
        let labels: SmallVec<[ExprId; 16]> =
            arms.iter().map(|_| self.exprs.constant(Number::Int(ty, 0))).collect();
        let labels = self.exprs.add_list(&labels);
        self.chapter.case_labels.push(labels);
        let anywhere = self.dice.index(arms.len());
        let default = self.dice.pick(&[None, Some(0), Some(anywhere), Some(arms.len() - 1)]);
        self.push(Stmt::Switch(Switch { selector, labels, default, arms }.into()));
    }
}
