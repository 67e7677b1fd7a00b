//! Variables, blocks, and the state of the function being built.

use phasefuzz_front::syntax::Name;
use smallvec::smallvec;

use super::{Builder, next_name};
use crate::model::*;

/// How deeply a variable's block is nested: zero for static storage, one for a parameter.
///
/// A pointer variable holds only addresses of its own depth or less, and a pointer inside an
/// aggregate or behind another pointer only those of depth zero. So none ever dangles.
pub(super) type Depth = u8;

/// A variable in scope, and what may be done with it.
#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub variable: VarId,
    pub depth: Depth,
    pub is_writable: bool,
    /// Decided at the declaration, because code that is built earlier may run later.
    pub is_addressable: bool,
    /// The least and greatest value of a loop counter.
    pub range: Option<(i64, i64)>,
    /// Whether it was written since the checksum last saw it.
    pub is_unobserved: bool,
    /// Whether its address was taken, so that it may change at any time.
    pub has_escaped: bool,
}

impl Slot {
    /// Whether no call and no pointer can reach the variable.
    pub fn is_private(&self) -> bool {
        self.depth > 0 && !self.is_addressable
    }
}

/// The ways out of the current statement.
#[derive(Clone, Copy, Default)]
pub(super) struct Exits {
    pub can_break: bool,
    pub can_continue: bool,
    pub can_return: bool,
    pub label: Option<Label>,
}

/// The function being built, or the chapter's part of `main`.
pub(super) struct Frame {
    pub result: Type,
    /// Whether it writes only its own variables, and those not through pointers.
    pub is_pure: bool,
    /// The variable into which it hashes what it observes.
    pub sink: Option<VarId>,
    pub exits: Exits,
    /// The statements of the innermost block so far.
    pub block: Block,
    pub depth: Depth,
    pub size: u32,
    pub locals: u32,
    /// How often the current statement may run in one call.
    pub repeats: u32,
    /// About how many expressions one call may evaluate.
    pub cost: u32,
    /// Expressions without effects whose variables are in scope, to be computed again.
    pub echoes: Vec<ExprId>,
    /// The same for conditions.
    pub conditions: Vec<ExprId>,
    /// Elements, fields and pointees that the innermost block wrote and has not observed.
    pub written: Vec<ExprId>,
    /// See [`Callee::subject`](super::call::Callee::subject).
    pub subject: Option<ExprId>,
    /// How many expressions `cost` has accounted for.
    pub charged: usize,
}

impl Default for Frame {
    fn default() -> Self {
        Self {
            result: Type::Void,
            is_pure: false,
            sink: None,
            exits: Exits::default(),
            block: Block::new(),
            depth: 1,
            size: 0,
            locals: 0,
            repeats: 1,
            cost: 0,
            echoes: Vec::new(),
            conditions: Vec::new(),
            written: Vec::new(),
            subject: None,
            charged: 0,
        }
    }
}

impl Builder<'_, '_> {
    /// A variable with static storage, in no scope yet.
    pub(super) fn static_variable(&mut self, name: Name, ty: Type, style: Style) -> VarId {
        let home = Home::Static(self.chapter.static_size);
        self.chapter.static_size += self.chapter.types.size(ty);
        self.chapter.variables.push(Variable { name, ty, home, initializer: None, style })
    }

    /// A variable in the frame, in no scope yet.
    pub(super) fn local(&mut self, prefix: &str, ty: Type, initializer: Option<ExprId>) -> VarId {
        let name = next_name(prefix, &mut self.frame.locals);
        let (home, size) = (Home::Frame(self.frame.size), self.chapter.types.size(ty));
        self.frame.size += size;
        self.frame.cost += self.frame.repeats * (size / 16);
        self.chapter.variables.push(Variable { name, ty, home, initializer, style: Style::Plain })
    }

    /// Brings a variable into scope, as one that can be written but not pointed to.
    pub(super) fn expose(&mut self, variable: VarId) -> &mut Slot {
        let is_static = matches!(self.chapter.variables[variable].home, Home::Static(_));
        self.scope.push_mut(Slot {
            variable,
            depth: if is_static { 0 } else { self.frame.depth },
            is_writable: true,
            is_addressable: false,
            range: None,
            is_unobserved: false,
            has_escaped: false,
        })
    }

    /// Declares a local that only the caller knows of.
    pub(super) fn declare_hidden(&mut self, ty: Type, initializer: Option<ExprId>) -> VarId {
        let prefix = match ty {
            Type::Array(..) => "a",
            Type::Pointer(..) | Type::Routine(_) => "p",
            Type::Record(_) => "s",
            _ => "v",
        };
        let variable = self.local(prefix, ty, initializer);
        self.push(Stmt::Declare(smallvec![variable]));
        variable
    }

    /// Declares a local and brings it into scope.
    pub(super) fn declare(&mut self, ty: Type, initializer: ExprId) -> &mut Slot {
        let variable = self.declare_hidden(ty, Some(initializer));
        self.expose(variable)
    }

    /// A mention of a variable.
    pub(super) fn var(&mut self, variable: VarId) -> ExprId {
        self.exprs.add(self.chapter.variables[variable].ty, Kind::Var(variable))
    }

    /// Adds the expressions made since the last time to the function's cost.
    pub(super) fn charge(&mut self) {
        let count = self.exprs.count();
        self.frame.cost += self.frame.repeats * (count - self.frame.charged) as u32;
        self.frame.charged = count;
    }

    /// Appends a statement to the innermost block. Those within it were counted when they came.
    pub(super) fn push(&mut self, stmt: Stmt) {
        let braces = |block: &Block| u32::from(block.len() > 1);
        self.lines += match &stmt {
            Stmt::Scope(_) => 0,
            Stmt::If(_, then, otherwise) => 1 + braces(then) + u32::from(!otherwise.is_empty()),
            Stmt::Loop(repeated) if repeated.form == LoopForm::For => 1 + braces(&repeated.body),
            Stmt::Loop(_) => 3,
            Stmt::Switch(switch) => 2 + switch.labels.length,
            _ => 1,
        };
        self.charge();
        self.frame.block.push(stmt);
    }

    pub(super) fn push_assignment(&mut self, target: ExprId, value: ExprId) {
        let assignment = self.exprs.assign(target, value);
        self.push(Stmt::Expr(assignment));
    }

    /// The block that `fill` pushes to. It ends by observing what would otherwise be lost.
    pub(super) fn block(&mut self, fill: impl FnOnce(&mut Self)) -> Block {
        let outer_block = std::mem::take(&mut self.frame.block);
        let outer_written = std::mem::take(&mut self.frame.written);
        let (slots, echoes) = (self.scope.len(), self.frame.echoes.len());
        let conditions = self.frame.conditions.len();
        self.frame.depth += 1;
        fill(self);
        self.observe_slots_from(slots);
        self.frame.depth -= 1;
        self.scope.truncate(slots);
        self.frame.echoes.truncate(echoes);
        self.frame.conditions.truncate(conditions);
        self.frame.written = outer_written;
        std::mem::replace(&mut self.frame.block, outer_block)
    }

    /// Pushes a block whose variables end with it.
    pub(super) fn scoped(&mut self, fill: impl FnOnce(&mut Self)) {
        let block = self.block(fill);
        self.push(Stmt::Scope(block));
    }

    /// Runs `build` with other ways out.
    pub(super) fn with_exits<T>(&mut self, exits: Exits, build: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.frame.exits, exits);
        let result = build(self);
        self.frame.exits = outer;
        result
    }
}
