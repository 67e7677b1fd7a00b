//! Statements, laid out in source order. A loop tests at its top and jumps back from its bottom.

use cranelift_entity::EntityRef;
use phasefuzz_front::typed::{Block, Expr, LabelId, Loop, Stmt, StmtKind, Switch};

use super::builder::RESULT;
use super::expr::in_register;
use super::fault;
use super::function::Lowerer;
use crate::fault::Fault;
use crate::ir::{BlockId, Case, Terminator};

pub(super) const WORD_SWITCH: Fault =
    fault("baseline-word-switch", "a `switch` looks at only the low 32 bits of a 64-bit selector");

/// Where `break` and `continue` go from here.
#[derive(Clone, Copy, Default)]
pub(super) struct Exits {
    on_break: Option<BlockId>,
    on_continue: Option<BlockId>,
}

impl Lowerer<'_> {
    pub fn block(&mut self, block: &Block) {
        for stmt in &block.stmts {
            self.at(stmt.loc, |this| this.stmt(stmt));
        }
    }

    fn stmt(&mut self, stmt: &Stmt) {
        match &stmt.kind {
            StmtKind::Expr(expr) => self.effect(expr),
            StmtKind::Declare(local, Some(initializer)) => self.initialize(*local, initializer),
            StmtKind::Declare(_, None) => {}
            StmtKind::Block(block) => self.block(block),
            StmtKind::If { condition, then, otherwise } => self.if_(condition, then, otherwise),
            StmtKind::Loop(loop_) => self.loop_(loop_),
            StmtKind::Switch(switch) => self.switch(switch),
            StmtKind::Label(label) => self.code.bind(self.label(*label)),
            StmtKind::Goto(label) => self.code.jump(self.label(*label)),
            StmtKind::Break => self.code.jump(self.exits.on_break.expect("in a loop or switch")),
            StmtKind::Continue => self.code.jump(self.exits.on_continue.expect("in a loop")),
            StmtKind::Return(value) => self.return_(value.as_ref()),
        }
    }

    fn if_(&mut self, condition: &Expr, then: &Block, otherwise: &Block) {
        if !otherwise.stmts.is_empty() {
            return self.either(condition, [then, otherwise], Self::block);
        }
        let end = self.code.new_label();
        self.branch_if(condition, false, end);
        self.block(then);
        self.code.bind(end);
    }

    fn loop_(&mut self, Loop { condition, tests_first, body, step }: &Loop) {
        let (next, end) = (self.code.new_label(), self.code.new_label());
        let top = self.code.start_block();
        if let (Some(condition), true) = (condition, tests_first) {
            self.branch_if(condition, false, end);
        }
        self.body_with(Exits { on_break: Some(end), on_continue: Some(next) }, body);
        self.code.bind_if_used(next);
        if let Some(step) = step {
            self.effect(step);
        }
        match (condition, tests_first) {
            (Some(condition), false) => self.branch_if(condition, true, top),
            _ => self.code.jump(top),
        }
        self.code.bind_if_used(end);
    }

    fn switch(&mut self, Switch { value, cases, default, body }: &Switch) {
        self.value(value);
        let scalar = self.scalar(value.ty);
        if scalar.size() == 8 && self.faults.has(&WORD_SWITCH) {
            self.code.extend(RESULT.int, 32, true);
        }
        let end = self.code.new_label();
        let cases = cases.iter().map(|case| Case {
            value: in_register(case.value, scalar),
            target: self.label(case.label),
        });
        let (cases, default) = (cases.collect(), default.map_or(end, |label| self.label(label)));
        self.code.terminate(Terminator::Switch { selector: RESULT.int, cases, default });
        self.body_with(Exits { on_break: Some(end), ..self.exits }, body);
        self.code.bind_if_used(end);
    }

    fn body_with(&mut self, exits: Exits, body: &Block) {
        let outer = std::mem::replace(&mut self.exits, exits);
        self.block(body);
        self.exits = outer;
    }

    fn label(&self, label: LabelId) -> BlockId {
        self.labels[label.index()]
    }
}
