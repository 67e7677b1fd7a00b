//! Statements, and the scopes that they open and leave.
//!
//! Nested scopes take consecutive slots, and every slot above the innermost scope is empty. So
//! entering a scope, even by a jump, needs no code, and leaving any number of them clears one range.

use cranelift_entity::EntityRef;
use phasefuzz_front::Loc;
use phasefuzz_front::typed::{Block, Expr, LabelId, LocalId, Loop, Stmt, StmtKind, Switch};

use super::{Label, Translator};
use crate::code::{Op, Slot};

/// An index into [`Scopes::all`]. A scope comes after those that enclose it.
type ScopeId = usize;

struct Scope {
    parent: ScopeId,
    /// One past its last slot.
    end: Slot,
    /// For a statement expression, the slot of its [`Op::Mark`].
    mark: Option<Slot>,
}

/// A jump that may leave scopes. Two gaps stand before it, for the code that does so.
struct Goto {
    gaps: usize,
    from: ScopeId,
    to: Label,
    loc: Loc,
}

/// The scopes of a function, and the jumps between them.
pub(super) struct Scopes {
    all: Vec<Scope>,
    current: ScopeId,
    /// The scope of each label that a [`Goto`] may name.
    of_label: Vec<ScopeId>,
    gotos: Vec<Goto>,
    break_label: Option<Label>,
    continue_label: Option<Label>,
}

impl Scopes {
    pub fn new(label_count: usize) -> Self {
        Self {
            all: vec![Scope { parent: 0, end: 0, mark: None }],
            current: 0,
            of_label: vec![0; label_count],
            gotos: Vec::new(),
            break_label: None,
            continue_label: None,
        }
    }

    /// The most slots that are ever in use.
    pub fn most_slots(&self) -> u32 {
        self.all.iter().map(|scope| scope.end).max().unwrap_or(0)
    }

    fn next_slot(&self) -> Slot {
        self.all[self.current].end
    }
}

impl From<LabelId> for Label {
    fn from(label: LabelId) -> Self {
        Self(label.index() as u32)
    }
}

impl<'p> Translator<'p> {
    /// Translates the whole body.
    pub(super) fn function(&mut self, loc: Loc) {
        let body = self.body;
        self.open_scope(&body.params, None);
        for &param in &body.params {
            if self.in_memory[param] {
                self.emit(Op::Adopt(self.slots[param], &body.locals[param]), loc);
            }
        }
        self.block(&body.block, loc);
        self.emit(Op::Void, loc);
        self.emit(Op::Return, loc);
    }

    /// Translates `({ block; result; })`.
    pub(super) fn statement_expression(
        &mut self,
        block: &'p Block,
        result: Option<&'p Expr>,
        loc: Loc,
    ) {
        let mark = self.scopes.next_slot();
        self.emit(Op::Mark(mark), loc);
        self.open_scope(&block.locals, Some(mark));
        block.stmts.iter().for_each(|stmt| self.stmt(stmt));
        match result {
            Some(result) => self.value(result),
            None => self.emit(Op::Void, loc),
        }
        self.close_scope(loc);
    }

    /// Fills the gaps before each jump, now that the scope of every label is known.
    pub(super) fn resolve_gotos(&mut self) {
        let Scopes { all, of_label, gotos, .. } = &self.scopes;
        for &Goto { gaps, from, to, loc } in gotos {
            let (mut common, mut target) = (from, of_label[to.0 as usize]);
            while common != target {
                if target > common {
                    target = all[target].parent;
                    continue;
                }
                if let Some(mark) = all[common].mark {
                    self.ops[gaps] = Some((Op::Unwind(mark), loc));
                }
                common = all[common].parent;
            }
            if common != from {
                self.ops[gaps + 1] = Some((Op::Clear(all[common].end, all[from].end), loc));
            }
        }
    }

    fn stmt(&mut self, stmt: &'p Stmt) {
        let loc = stmt.loc;
        if let StmtKind::Label(label) = stmt.kind {
            self.place_label(label.into());
            self.scopes.of_label[label.index()] = self.scopes.current;
        }
        if self.settings.observed {
            self.emit(Op::ReportStatement, loc);
        }
        match &stmt.kind {
            StmtKind::Expr(expr) => self.effect(expr),
            StmtKind::Declare(local, Some(initializer)) => {
                self.initialise(*local, initializer, loc)
            }
            StmtKind::Declare(local, None) => self.emit(Op::Forget(self.slots[*local]), loc),
            StmtKind::Block(block) => self.block(block, loc),
            StmtKind::If { condition, then, otherwise } => {
                self.choose(
                    condition,
                    |this| this.block(then, loc),
                    |this| this.block(otherwise, loc),
                );
            }
            StmtKind::Loop(the_loop) => self.repeat(the_loop, loc),
            StmtKind::Switch(switch) => self.switch(switch, loc),
            StmtKind::Label(_) => {}
            StmtKind::Goto(label) => self.goto((*label).into(), loc),
            StmtKind::Break => self.goto(self.scopes.break_label.expect("checked `break`"), loc),
            StmtKind::Continue => {
                self.goto(self.scopes.continue_label.expect("checked `continue`"), loc);
            }
            StmtKind::Return(value) => {
                match value {
                    Some(value) => self.value(value),
                    None => self.emit(Op::Void, loc),
                }
                self.emit(Op::Return, loc);
            }
        }
    }

    fn block(&mut self, block: &'p Block, loc: Loc) {
        if block.locals.is_empty() {
            return block.stmts.iter().for_each(|stmt| self.stmt(stmt));
        }
        self.open_scope(&block.locals, None);
        block.stmts.iter().for_each(|stmt| self.stmt(stmt));
        self.close_scope(loc);
    }

    fn repeat(&mut self, the_loop: &'p Loop, loc: Loc) {
        let (body, test) = (self.new_label(), self.new_label());
        let (step, end) = (self.new_goto_label(), self.new_goto_label());
        if the_loop.tests_first {
            self.emit(Op::Jump(test.0), loc);
        }
        self.place_label(body);
        let outer =
            (self.scopes.break_label.replace(end), self.scopes.continue_label.replace(step));
        self.block(&the_loop.body, loc);
        (self.scopes.break_label, self.scopes.continue_label) = outer;
        self.place_label(step);
        the_loop.step.iter().for_each(|step| self.effect(step));
        self.place_label(test);
        match &the_loop.condition {
            Some(condition) => self.branch(condition, true, body),
            None => self.emit(Op::Jump(body.0), loc),
        }
        self.place_label(end);
    }

    fn switch(&mut self, switch: &'p Switch, loc: Loc) {
        let end = self.new_goto_label();
        self.value(&switch.value);
        let first = self.cases.len();
        self.cases.extend(switch.cases.iter().map(|case| (case.value, case.label.into())));
        self.cases[first..].sort_unstable_by_key(|&(value, _)| value);
        self.emit(Op::Switch { first: first as u32, count: switch.cases.len() as u32 }, loc);
        self.emit(Op::Jump(switch.default.map_or(end, Label::from).0), loc);
        let outer = self.scopes.break_label.replace(end);
        self.block(&switch.body, loc);
        self.scopes.break_label = outer;
        self.place_label(end);
    }

    /// A label in the current scope that may be reached from inner ones.
    fn new_goto_label(&mut self) -> Label {
        let label = self.new_label();
        self.scopes.of_label.resize(label.0 as usize + 1, self.scopes.current);
        label
    }

    fn goto(&mut self, to: Label, loc: Loc) {
        let gaps = self.gap();
        self.gap();
        self.scopes.gotos.push(Goto { gaps, from: self.scopes.current, to, loc });
        self.emit(Op::Jump(to.0), loc);
    }

    fn open_scope(&mut self, locals: &[LocalId], mark: Option<Slot>) {
        let mut end = self.scopes.next_slot() + Slot::from(mark.is_some());
        for &local in locals {
            self.slots[local] = end;
            end += 1;
        }
        self.scopes.all.push(Scope { parent: self.scopes.current, end, mark });
        self.scopes.current = self.scopes.all.len() - 1;
    }

    fn close_scope(&mut self, loc: Loc) {
        let end = self.scopes.next_slot();
        self.scopes.current = self.scopes.all[self.scopes.current].parent;
        self.emit(Op::Clear(self.scopes.next_slot(), end), loc);
    }
}
