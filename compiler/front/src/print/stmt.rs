//! Statements.

use super::Printer;
use crate::syntax::*;

fn is_declaration(stmt: &Stmt) -> bool {
    matches!(stmt.kind, StmtKind::Declaration(_) | StmtKind::StaticAssert(_))
}

/// Whether an `else` after `stmt` would be taken for part of it.
fn would_take_else(stmt: &Stmt) -> bool {
    match &stmt.kind {
        StmtKind::If(_, _, otherwise) => otherwise.as_deref().is_none_or(would_take_else),
        StmtKind::Switch(_, body) | StmtKind::While(_, body) | StmtKind::Labeled(_, body) => {
            would_take_else(body)
        }
        StmtKind::For(parts) => would_take_else(&parts.body),
        _ => false,
    }
}

impl Printer {
    pub(super) fn block(&mut self, body: &[Stmt]) {
        self.braced_lines(body, Self::stmt);
    }

    pub(super) fn stmt(&mut self, stmt: &Stmt) {
        match &stmt.kind {
            StmtKind::Empty => self.push(";"),
            StmtKind::Expr(expr) => {
                self.expr(expr);
                self.push(";");
            }
            StmtKind::Declaration(declaration) => self.declaration(declaration),
            StmtKind::StaticAssert(assertion) => self.static_assert(assertion),
            StmtKind::Block(body) => self.block(body),
            StmtKind::If(condition, then, otherwise) => {
                self.if_statement(condition, then, otherwise.as_deref())
            }
            StmtKind::Switch(value, body) => {
                self.head("switch", value);
                self.body(body);
            }
            StmtKind::While(condition, body) => {
                self.head("while", condition);
                self.body(body);
            }
            StmtKind::DoWhile(body, condition) => {
                self.push("do");
                self.body(body);
                self.continue_statement();
                self.head("while", condition);
                self.push(";");
            }
            StmtKind::For(parts) => self.for_statement(parts),
            StmtKind::Labeled(labels, body) => self.labeled(labels, body),
            StmtKind::Goto(label) => self.text.extend(["goto ", label, ";"]),
            StmtKind::Continue => self.push("continue;"),
            StmtKind::Break => self.push("break;"),
            StmtKind::Return(value) => {
                self.push("return");
                self.spaced_expr(value.as_ref());
                self.push(";");
            }
        }
    }

    fn spaced_expr(&mut self, expr: Option<&Expr>) {
        if let Some(expr) = expr {
            self.push(" ");
            self.expr(expr);
        }
    }

    fn head(&mut self, keyword: &str, condition: &Expr) {
        self.text.extend([keyword, " "]);
        self.parenthesized(|this| {
            this.parenthesized_if(matches!(condition.kind, ExprKind::Assign(None, ..)), condition)
        });
    }

    /// The statement that another controls. One that controls none itself stays on the line.
    fn body(&mut self, body: &Stmt) {
        use StmtKind::*;
        if is_declaration(body) {
            self.braced(body);
        } else if matches!(
            body.kind,
            If(..) | Switch(..) | While(..) | DoWhile(..) | For(_) | Labeled(..)
        ) {
            self.indents += 1;
            self.new_line();
            self.stmt(body);
            self.indents -= 1;
        } else {
            self.push(if matches!(body.kind, Empty) { "" } else { " " });
            self.stmt(body);
        }
    }

    fn braced(&mut self, stmt: &Stmt) {
        self.push(" ");
        self.block(std::slice::from_ref(stmt));
    }

    /// Makes room for the `else` or `while` after a body.
    fn continue_statement(&mut self) {
        if self.text.ends_with('}') { self.push(" ") } else { self.new_line() }
    }

    fn if_statement(&mut self, condition: &Expr, then: &Stmt, otherwise: Option<&Stmt>) {
        self.head("if", condition);
        let Some(otherwise) = otherwise else { return self.body(then) };
        if would_take_else(then) {
            self.braced(then)
        } else {
            self.body(then)
        }
        self.continue_statement();
        self.push("else");
        if let StmtKind::If(..) = otherwise.kind {
            self.push(" ");
            self.stmt(otherwise);
        } else {
            self.body(otherwise);
        }
    }

    fn for_statement(&mut self, For { init, condition, step, body }: &For) {
        self.push("for ");
        self.parenthesized(|this| {
            this.stmt(init);
            this.spaced_expr(condition.as_ref());
            this.push(";");
            this.spaced_expr(step.as_ref());
        });
        self.body(body);
    }

    fn labeled(&mut self, labels: &[Label], body: &Stmt) {
        for label in labels {
            match &label.kind {
                LabelKind::Named(name) => self.push(name),
                LabelKind::Case(value) => {
                    self.push("case ");
                    self.constant(value);
                }
                LabelKind::Default => self.push("default"),
            }
            self.push(": ");
        }
        if is_declaration(body) {
            self.push("; ");
        }
        self.stmt(body);
    }
}
