//! Statements. Jumps are structured here, though they may print as any `goto`.

use super::{ExprId, ExprList, VarId};

/// Statements whose declarations end with them.
pub(crate) type Block = Vec<Stmt>;

/// The number in a label's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Label(pub u32);

/// A statement.
pub(crate) enum Stmt {
    Expr(ExprId),
    /// Variables of one type, on one line.
    Declare(smallvec::SmallVec<[VarId; 4]>),
    /// A block whose braces are printed only where C needs them.
    Scope(Block),
    If(ExprId, Block, Block),
    Loop(Box<Loop>),
    Switch(Box<Switch>),
    /// A block that a jump can leave, for the label after it.
    Skippable(Block, Label),
    Jump(Jump),
    Return(Option<ExprId>),
}

/// A jump out of the statements around it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Jump {
    Break,
    Continue,
    Goto(Label),
}

/// A loop, which is built to end after a few trips.
pub(crate) struct Loop {
    pub form: LoopForm,
    pub start: Option<Stmt>,
    pub test: ExprId,
    pub step: Option<ExprId>,
    /// With this, the loop has two ways in, which makes the flow graph irreducible.
    pub side_entry: Option<SideEntry>,
    pub body: Block,
}

/// How a loop is written. All but `for` end their body with the step, so take no `continue`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LoopForm {
    For,
    While,
    /// `while (1) { if (!test) break; ... }`
    Endless,
    DoWhile,
    /// `again: ...; if (test) goto again;`
    Goto(Label),
}

impl LoopForm {
    /// Whether the body runs once before the first test.
    pub fn tests_last(self) -> bool {
        matches!(self, Self::DoWhile | Self::Goto(_))
    }
}

/// `if (condition) goto label; do { skipped; label: body } while (...)`
pub(crate) struct SideEntry {
    pub condition: ExprId,
    pub label: Label,
    pub skipped: Block,
}

/// A `switch`, whose labels are constants that the rehearsal sets to values of the selector.
pub(crate) struct Switch {
    pub selector: ExprId,
    /// One for each arm. That of the default arm is not printed.
    pub labels: ExprList,
    pub default: Option<usize>,
    /// An arm that does not end in a jump falls through.
    pub arms: Vec<Block>,
}
