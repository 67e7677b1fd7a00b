//! Spells statements, with the braces that the dialect needs and no more.

use phasefuzz_front::syntax::{self, Expr, For, LabelKind, Name, StmtKind};
use smol_str::format_smolstr;

use super::Emitter;
use crate::Feature;
use crate::model::*;

type Statements = Vec<syntax::Stmt>;

fn label_name(label: Label) -> Name {
    format_smolstr!("l{}", label.0)
}

fn is_declaration(stmt: &syntax::Stmt) -> bool {
    matches!(stmt.kind, StmtKind::Declaration(_))
}

fn braced(statements: Statements) -> syntax::Stmt {
    StmtKind::Block(statements).into()
}

/// The body of an `if` or a loop: a lone simple statement has no braces.
fn body(mut statements: Statements) -> syntax::Stmt {
    use StmtKind::{Break, Continue, Expr, Goto, Return};
    match statements.as_slice() {
        [syntax::Stmt { kind: Expr(_) | Goto(_) | Break | Continue | Return(_), .. }] => {
            statements.remove(0)
        }
        _ => braced(statements),
    }
}

/// Puts `label` on the first of `statements`. A declaration cannot take one, so gets braces.
fn labeled(label: LabelKind, mut statements: Statements) -> Statements {
    if statements.iter().any(is_declaration) {
        statements = vec![braced(statements)];
    } else if statements.is_empty() {
        statements.push(StmtKind::Empty.into());
    }
    let first = std::mem::replace(&mut statements[0], StmtKind::Empty.into());
    statements[0] = StmtKind::Labeled(vec![label.into()], first.into()).into();
    statements
}

fn jump_if(condition: Expr, jump: StmtKind) -> syntax::Stmt {
    StmtKind::If(condition, Box::new(jump.into()), None).into()
}

impl Emitter<'_> {
    /// Appends `blocks` to `out`, as the contents of one pair of braces.
    pub(super) fn statements(&mut self, mut out: Statements, blocks: &[&Block]) -> Statements {
        for stmt in blocks.iter().copied().flatten() {
            self.stmt(stmt, &mut out);
        }
        self.nest_late_declarations(out)
    }

    /// Before C99 a declaration must open a block, so one starts at each that follows a statement.
    fn nest_late_declarations(&self, mut statements: Statements) -> Statements {
        if !self.has(Feature::C99) {
            for index in (1..statements.len()).rev() {
                if is_declaration(&statements[index]) && !is_declaration(&statements[index - 1]) {
                    let rest = statements.split_off(index);
                    statements.push(braced(rest));
                }
            }
        }
        statements
    }

    fn block(&mut self, block: &Block) -> Statements {
        self.statements(Vec::with_capacity(block.len()), &[block])
    }

    fn scope(&mut self, block: &Block, out: &mut Statements) {
        let mut statements = self.block(block);
        if !self.has(Feature::C99) && statements.iter().any(is_declaration) {
            out.push(braced(statements));
        } else {
            out.append(&mut statements);
        }
    }

    fn stmt(&mut self, stmt: &Stmt, out: &mut Statements) {
        let stmt = match stmt {
            Stmt::Expr(expr) => self.expr(*expr).into(),
            Stmt::Declare(variables) => self.declaration(variables).into(),
            Stmt::Scope(block) => return self.scope(block, out),
            Stmt::If(condition, then, otherwise) => {
                let (condition, then) = (self.expr(*condition), body(self.block(then)));
                let otherwise = (!otherwise.is_empty()).then(|| body(self.block(otherwise)).into());
                StmtKind::If(condition, then.into(), otherwise).into()
            }
            Stmt::Loop(repeated) => return self.repeat(repeated, out),
            Stmt::Switch(switch) => self.switch(switch),
            Stmt::Skippable(block, label) => {
                self.scope(block, out);
                return out.extend(labeled(LabelKind::Named(label_name(*label)), Vec::new()));
            }
            Stmt::Jump(Jump::Break) => StmtKind::Break.into(),
            Stmt::Jump(Jump::Continue) => StmtKind::Continue.into(),
            Stmt::Jump(Jump::Goto(label)) => StmtKind::Goto(label_name(*label)).into(),
            Stmt::Return(value) => StmtKind::Return(value.map(|value| self.expr(value))).into(),
        };
        out.push(stmt);
    }

    fn repeat(&mut self, repeated: &Loop, out: &mut Statements) {
        let mut start = Vec::new();
        if let Some(stmt) = &repeated.start {
            self.stmt(stmt, &mut start);
        }
        let test = self.expr(repeated.test);
        if repeated.form == LoopForm::For {
            let init = start.pop().unwrap_or_else(|| StmtKind::Empty.into());
            let step = repeated.step.map(|step| self.expr(step));
            let body = body(self.block(&repeated.body));
            return out.push(
                StmtKind::For(For { init, condition: Some(test), step, body }.into()).into(),
            );
        }
        out.append(&mut start);
        let trip = self.trip(repeated, out);
        match repeated.form {
            LoopForm::Goto(label) => {
                out.extend(labeled(LabelKind::Named(label_name(label)), trip));
                out.push(jump_if(test, StmtKind::Goto(label_name(label))));
            }
            LoopForm::DoWhile => out.push(StmtKind::DoWhile(braced(trip).into(), test).into()),
            LoopForm::Endless => {
                out.push(StmtKind::While(Expr::int(1), braced(trip).into()).into())
            }
            _ => out.push(StmtKind::While(test, body(trip).into()).into()),
        }
    }

    /// One trip of a loop other than `for`. The jump to a side entry goes to `before`.
    fn trip(&mut self, repeated: &Loop, before: &mut Statements) -> Statements {
        let mut trip = Vec::new();
        if repeated.form == LoopForm::Endless {
            trip.push(jump_if(self.negated(repeated.test), StmtKind::Break));
        }
        if let Some(entry) = &repeated.side_entry {
            let name = label_name(entry.label);
            before.push(jump_if(self.expr(entry.condition), StmtKind::Goto(name.clone())));
            self.scope(&entry.skipped, &mut trip);
            trip.extend(labeled(LabelKind::Named(name), self.block(&repeated.body)));
        } else {
            self.scope(&repeated.body, &mut trip);
        }
        trip.extend(repeated.step.map(|step| syntax::Stmt::from(self.expr(step))));
        trip
    }

    fn switch(&mut self, switch: &Switch) -> syntax::Stmt {
        let mut arms = Vec::new();
        let mut labels: Vec<syntax::Label> = Vec::new();
        for (index, arm) in switch.arms.iter().enumerate() {
            let label = if switch.default == Some(index) {
                LabelKind::Default
            } else {
                LabelKind::Case(self.expr(self.exprs.list(switch.labels)[index]))
            };
            if arm.is_empty() && index + 1 < switch.arms.len() {
                labels.push(label.into());
                continue;
            }
            let mut statements = labeled(label, self.block(arm));
            if let StmtKind::Labeled(own, _) = &mut statements[0].kind {
                own.splice(..0, labels.drain(..));
            }
            arms.append(&mut statements);
        }
        StmtKind::Switch(self.expr(switch.selector), braced(arms).into()).into()
    }
}
