//! Replacing a statement by its parts.

use phasefuzz_front::Loc;
use phasefuzz_front::syntax::visit::{self, Visitor};
use phasefuzz_front::syntax::*;

use super::View;
use crate::reduce::edit::{Proposal, unbraced};
use crate::reduce::survey::{Tree, evaluated, has_effects};

/// Keeps one branch of an `if`, runs a loop once, opens a block, or keeps only a condition.
pub fn flatten(view: &View) -> Vec<Proposal> {
    let mut proposals = Vec::new();
    view.unit.each_stmt(|stmt| {
        let mut propose = |change: fn(Stmt) -> Vec<Stmt>| {
            proposals.push(Proposal::new().stmt(stmt.loc, change).done())
        };
        match &stmt.kind {
            StmtKind::Block(_) => propose(unbraced),
            StmtKind::If(..) => {
                [then_branch, else_branch, negated_else].into_iter().for_each(propose)
            }
            StmtKind::For(_) => {
                [without_step, without_condition, as_while].into_iter().for_each(propose);
                proposals.push(body_alone(stmt));
            }
            StmtKind::While(..) | StmtKind::DoWhile(..) | StmtKind::Switch(..) => {
                propose(as_while);
                proposals.push(body_alone(stmt));
            }
            StmtKind::Labeled(labels, _) => proposals
                .extend(labels.iter().map(|label| Proposal::new().remove(label.loc).done())),
            StmtKind::Expr(Expr { kind: ExprKind::Statements(_), .. }) => {
                propose(opened_statement_expression)
            }
            _ => {}
        }
        if !matches!(stmt.kind, StmtKind::Expr(_) | StmtKind::Return(_))
            && evaluated(stmt).is_some_and(has_effects)
        {
            let effects =
                |stmt: Stmt| evaluated(&stmt).cloned().map(Stmt::from).into_iter().collect();
            proposals.push(Proposal::new().stmt(stmt.loc, effects).done());
        }
    });
    proposals
}

fn then_branch(stmt: Stmt) -> Vec<Stmt> {
    match stmt.kind {
        StmtKind::If(_, then, _) => vec![*then],
        _ => vec![stmt],
    }
}

fn else_branch(stmt: Stmt) -> Vec<Stmt> {
    match stmt.kind {
        StmtKind::If(_, _, Some(otherwise)) => vec![*otherwise],
        _ => vec![stmt],
    }
}

/// `if (a); else s` becomes `if (!a) s`.
fn negated_else(stmt: Stmt) -> Vec<Stmt> {
    match stmt.kind {
        StmtKind::If(condition, _, Some(otherwise)) => {
            vec![StmtKind::If(Expr::unary(UnaryOp::Not, condition), otherwise, None).into()]
        }
        _ => vec![stmt],
    }
}

fn without_step(mut stmt: Stmt) -> Vec<Stmt> {
    if let StmtKind::For(parts) = &mut stmt.kind {
        parts.step = None;
    }
    vec![stmt]
}

fn without_condition(mut stmt: Stmt) -> Vec<Stmt> {
    if let StmtKind::For(parts) = &mut stmt.kind {
        parts.condition = None;
    }
    vec![stmt]
}

fn as_while(stmt: Stmt) -> Vec<Stmt> {
    match stmt.kind {
        StmtKind::DoWhile(body, condition) => vec![StmtKind::While(condition, body).into()],
        StmtKind::For(parts) => {
            let For { init, condition, step, body } = *parts;
            let body = match step {
                Some(step) if body.kind == StmtKind::Empty => step.into(),
                Some(step) => StmtKind::Block([unbraced(body), vec![step.into()]].concat()).into(),
                None => body,
            };
            vec![init, StmtKind::While(condition.unwrap_or(Expr::int(1)), body.into()).into()]
        }
        _ => vec![stmt],
    }
}

fn opened_statement_expression(stmt: Stmt) -> Vec<Stmt> {
    match stmt.kind {
        StmtKind::Expr(Expr { kind: ExprKind::Statements(body), .. }) => {
            vec![StmtKind::Block(body).into()]
        }
        _ => vec![stmt],
    }
}

/// The body of a loop or `switch`, without the jumps and labels that belong to it.
fn body_alone(stmt: &Stmt) -> Proposal {
    let mut proposal = Proposal::new();
    proposal.stmt(stmt.loc, |stmt| match stmt.kind {
        StmtKind::For(parts) => vec![parts.init, parts.body],
        StmtKind::While(_, body) | StmtKind::DoWhile(body, _) | StmtKind::Switch(_, body) => {
            vec![*body]
        }
        _ => vec![stmt],
    });
    let is_switch = matches!(stmt.kind, StmtKind::Switch(..));
    let mut belongings =
        Belongings { found: Vec::new(), breaks: true, continues: !is_switch, cases: is_switch };
    visit::stmt(&mut belongings, stmt);
    for loc in belongings.found {
        proposal.remove(loc);
    }
    proposal
}

/// Finds the kinds of node that are asked for, until an inner statement claims them.
struct Belongings {
    found: Vec<Loc>,
    breaks: bool,
    continues: bool,
    cases: bool,
}

impl Visitor for Belongings {
    fn stmt(&mut self, node: &Stmt) {
        let outer = (self.breaks, self.continues, self.cases);
        match &node.kind {
            StmtKind::Break if self.breaks => self.found.push(node.loc),
            StmtKind::Continue if self.continues => self.found.push(node.loc),
            StmtKind::Labeled(labels, _) if self.cases => {
                self.found.extend(
                    labels
                        .iter()
                        .filter(|label| !matches!(label.kind, LabelKind::Named(_)))
                        .map(|label| label.loc),
                );
            }
            StmtKind::Switch(..) => (self.breaks, self.cases) = (false, false),
            StmtKind::For(_) | StmtKind::While(..) | StmtKind::DoWhile(..) => {
                (self.breaks, self.continues) = (false, false)
            }
            _ => {}
        }
        visit::stmt(self, node);
        (self.breaks, self.continues, self.cases) = outer;
    }
}
