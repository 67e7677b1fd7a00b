//! Statements.

use super::*;

/// A statement, or a declaration among statements.
#[derive(Clone, Debug, PartialEq)]
pub struct Stmt {
    /// Its first token.
    pub loc: Loc,
    /// What it is.
    pub kind: StmtKind,
}

/// The forms of statement.
#[derive(Clone, Debug, PartialEq)]
pub enum StmtKind {
    /// `;`
    Empty,
    /// `a;`
    Expr(Expr),
    /// `int x = 1;`
    Declaration(Box<Declaration>),
    /// `_Static_assert(1, "");`
    StaticAssert(Box<StaticAssert>),
    /// `{ ... }`
    Block(Vec<Stmt>),
    /// `if (a) s else t`
    If(Expr, Box<Stmt>, Option<Box<Stmt>>),
    /// `switch (a) s`
    Switch(Expr, Box<Stmt>),
    /// `while (a) s`
    While(Expr, Box<Stmt>),
    /// `do s while (a);`
    DoWhile(Box<Stmt>, Expr),
    /// `for (init; condition; step) body`
    For(Box<For>),
    /// `case 1: done: s`. Labels in a row share one node, so a long row does not nest.
    Labeled(Vec<Label>, Box<Stmt>),
    /// `goto done;`
    Goto(Name),
    /// `continue;`
    Continue,
    /// `break;`
    Break,
    /// `return a;`
    Return(Option<Expr>),
}

/// The parts of a `for` loop.
#[derive(Clone, Debug, PartialEq)]
pub struct For {
    /// An empty statement, an expression or a declaration.
    pub init: Stmt,
    /// Tested before each round.
    pub condition: Option<Expr>,
    /// Evaluated after each round.
    pub step: Option<Expr>,
    /// What is repeated.
    pub body: Stmt,
}

/// A label on a statement.
#[derive(Clone, Debug, PartialEq)]
pub struct Label {
    /// Its first token.
    pub loc: Loc,
    /// What it is.
    pub kind: LabelKind,
}

/// The forms of label.
#[derive(Clone, Debug, PartialEq)]
pub enum LabelKind {
    /// `done:`
    Named(Name),
    /// `case 1:`
    Case(Expr),
    /// `default:`
    Default,
}

impl From<LabelKind> for Label {
    fn from(kind: LabelKind) -> Label {
        Label { loc: Loc::NONE, kind }
    }
}

impl From<StmtKind> for Stmt {
    fn from(kind: StmtKind) -> Stmt {
        Stmt { loc: Loc::NONE, kind }
    }
}

impl From<Expr> for Stmt {
    fn from(expr: Expr) -> Stmt {
        StmtKind::Expr(expr).into()
    }
}

impl From<Declaration> for Stmt {
    fn from(declaration: Declaration) -> Stmt {
        StmtKind::Declaration(declaration.into()).into()
    }
}
