//! Typed statements and the initialisers of locals.

use super::{Expr, LabelId, LocalId};
use crate::Loc;
use crate::types::BitField;

/// Statements in order, and the locals that live while control is among them.
#[derive(Clone, Debug, Default)]
pub struct Block {
    /// They come to life, uninitialised, when control enters by any way, and die when it leaves.
    pub locals: Vec<LocalId>,
    /// The statements.
    pub stmts: Vec<Stmt>,
}

/// A statement.
#[derive(Clone, Debug)]
pub struct Stmt {
    /// What it does.
    pub kind: StmtKind,
    /// The statement or declarator that it came from.
    pub loc: Loc,
}

/// What a [`Stmt`] does. A *condition* is any scalar, and holds if it is not zero.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub enum StmtKind {
    /// Evaluates an expression of any type for its effects.
    Expr(Expr),
    /// Initialises a local. Without an initialiser, its value becomes indeterminate again.
    Declare(LocalId, Option<Initializer>),
    /// A nested block.
    Block(Block),
    /// `if`. Without an `else`, `otherwise` is empty.
    If { condition: Expr, then: Block, otherwise: Block },
    /// `while`, `do` or `for`. The first clause of a `for` stands before it, in a block of their own.
    Loop(Box<Loop>),
    /// `switch`.
    Switch(Box<Switch>),
    /// Marks the point where a `goto` or `switch` arrives.
    Label(LabelId),
    /// Jumps to a label anywhere in the function.
    Goto(LabelId),
    /// Leaves the innermost loop or `switch` whose *body* holds this statement.
    Break,
    /// Goes on with the step of the innermost loop whose *body* holds this statement.
    Continue,
    /// Returns a value of the function's result type. C89 lets any function return none.
    Return(Option<Expr>),
}

/// Repeats the condition, the body and the step.
#[derive(Clone, Debug)]
pub struct Loop {
    /// None always holds.
    pub condition: Option<Expr>,
    /// False for `do`, which starts at the body.
    pub tests_first: bool,
    /// The body.
    pub body: Block,
    /// The third clause of a `for`.
    pub step: Option<Expr>,
}

/// Jumps into its body, or past it.
#[derive(Clone, Debug)]
pub struct Switch {
    /// An integer of a promoted type.
    pub value: Expr,
    /// The cases in source order, all with different values.
    pub cases: Vec<Case>,
    /// Where other values go. If none, they skip the body.
    pub default: Option<LabelId>,
    /// Holds the labels, at any depth.
    pub body: Block,
}

/// One `case` of a [`Switch`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Case {
    /// A constant of the switch's type, extended as in [`super::ExprKind::Int`].
    pub value: i64,
    /// Where it goes.
    pub label: LabelId,
}

/// The initialiser of a local.
#[derive(Clone, Debug)]
pub struct Initializer {
    /// Whether the whole object is zeroed first. If not, one store covers it.
    pub zero_fill: bool,
    /// The stores in source order, though C lets their values be evaluated in any order.
    pub stores: Vec<InitStore>,
}

/// One scalar, struct or union that an [`Initializer`] stores.
#[derive(Clone, Debug)]
pub struct InitStore {
    /// Where the value, or a bit-field's unit, starts in the object. Packing may misalign it.
    pub offset: u64,
    /// Set for a bit-field.
    pub bits: Option<BitField>,
    /// The value, in the type that is stored.
    pub value: Expr,
}
