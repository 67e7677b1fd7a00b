//! Decides which locals need an object in memory.
//!
//! Most scalars can live in a slot, where an access costs next to nothing. One needs an object if
//! its address is taken, or if it might be in a race, as races are looked for only in memory: that
//! is, if an expression changes it from within and also mentions it elsewhere.

use cranelift_entity::SecondaryMap;
use phasefuzz_front::typed::{
    Block, Body, Callee, Expr, ExprKind, Initializer, LocalId, Place, PlaceKind, Stmt, StmtKind,
};
use phasefuzz_front::types::Types;

/// Whether each local of `body` needs an object.
pub(super) fn locals_in_memory(types: &Types, body: &Body) -> SecondaryMap<LocalId, bool> {
    let mut survey = Survey::default();
    for (id, local) in &body.locals {
        survey.in_memory[id] = types.scalar(local.ty).is_none();
    }
    survey.block(&body.block);
    survey.in_memory
}

#[derive(Default)]
struct Survey {
    in_memory: SecondaryMap<LocalId, bool>,
    /// The last expression that mentioned each local, and whether it changed the local from within.
    mentions: SecondaryMap<LocalId, (u32, bool)>,
    /// The number of the expression being surveyed, from 1.
    expression: u32,
    /// Whether the statements being surveyed are part of that expression.
    inside_expression: bool,
}

impl Survey {
    fn block(&mut self, block: &Block) {
        block.stmts.iter().for_each(|stmt| self.stmt(stmt));
    }

    fn stmt(&mut self, stmt: &Stmt) {
        match &stmt.kind {
            StmtKind::Expr(expr) | StmtKind::Return(Some(expr)) => self.outermost(expr),
            StmtKind::Declare(_, Some(initializer)) => {
                self.expression += u32::from(!self.inside_expression);
                self.initializer(initializer);
            }
            StmtKind::Block(block) => self.block(block),
            StmtKind::If { condition, then, otherwise } => {
                self.outermost(condition);
                self.block(then);
                self.block(otherwise);
            }
            StmtKind::Loop(the_loop) => {
                the_loop
                    .condition
                    .iter()
                    .chain(&the_loop.step)
                    .for_each(|expr| self.outermost(expr));
                self.block(&the_loop.body);
            }
            StmtKind::Switch(switch) => {
                self.outermost(&switch.value);
                self.block(&switch.body);
            }
            StmtKind::Declare(_, None)
            | StmtKind::Label(_)
            | StmtKind::Goto(_)
            | StmtKind::Break
            | StmtKind::Continue
            | StmtKind::Return(None) => {}
        }
    }

    /// Surveys an expression that sequence points cut off from everything else.
    fn outermost(&mut self, expr: &Expr) {
        if self.inside_expression {
            return self.expr(expr);
        }
        self.expression += 1;
        match &expr.kind {
            ExprKind::Comma(first, second) | ExprKind::Logical(_, first, second) => {
                self.outermost(first);
                self.outermost(second);
            }
            ExprKind::Assign(place, value) => {
                self.place(place, false);
                self.expr(value);
            }
            ExprKind::Update(update) => {
                self.place(&update.place, false);
                self.expr(&update.operand);
            }
            _ => self.expr(expr),
        }
    }

    fn expr(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Load(place) | ExprKind::Decay(place) => self.place(place, false),
            ExprKind::AddressOf(place) | ExprKind::VaArg(place) => match place.kind {
                PlaceKind::Local(local) => self.in_memory[local] = true,
                _ => self.place(place, false),
            },
            ExprKind::Convert { operand, .. }
            | ExprKind::Discard(operand)
            | ExprKind::Unary(_, operand) => self.expr(operand),
            ExprKind::Binary(_, left, right)
            | ExprKind::Compare(_, left, right)
            | ExprKind::Logical(_, left, right)
            | ExprKind::Comma(left, right)
            | ExprKind::PointerAdd { pointer: left, index: right, .. }
            | ExprKind::PointerDiff { left, right, .. } => {
                self.expr(left);
                self.expr(right);
            }
            ExprKind::Assign(place, value) => {
                self.place(place, true);
                self.expr(value);
            }
            ExprKind::Update(update) => {
                self.place(&update.place, true);
                self.expr(&update.operand);
            }
            ExprKind::Conditional { condition, then, otherwise } => {
                [condition, then, otherwise].into_iter().for_each(|part| self.expr(part));
            }
            ExprKind::Call(call) => {
                if let Callee::Indirect(callee) = &call.callee {
                    self.expr(callee);
                }
                call.args.iter().for_each(|argument| self.expr(argument));
            }
            ExprKind::Block { block, result } => {
                let outer = std::mem::replace(&mut self.inside_expression, true);
                self.block(block);
                result.iter().for_each(|result| self.expr(result));
                self.inside_expression = outer;
            }
            ExprKind::Int(_)
            | ExprKind::Float(_)
            | ExprKind::Function(_)
            | ExprKind::VaStart
            | ExprKind::Unreachable => {}
        }
    }

    fn place(&mut self, place: &Place, changed: bool) {
        match &place.kind {
            &PlaceKind::Local(local) => {
                let (expression, changed_before) = self.mentions[local];
                if expression == self.expression && (changed || changed_before) {
                    self.in_memory[local] = true;
                }
                self.mentions[local] = (self.expression, changed);
            }
            PlaceKind::Global(_) => {}
            PlaceKind::Deref(pointer) => self.expr(pointer),
            PlaceKind::Field { base, .. } => self.place(base, false),
            PlaceKind::Element { array, index } => {
                self.place(array, false);
                self.expr(index);
            }
            PlaceKind::Temporary(local, initializer) => {
                self.in_memory[*local] = true;
                self.initializer(initializer);
            }
        }
    }

    fn initializer(&mut self, initializer: &Initializer) {
        initializer.stores.iter().for_each(|store| self.expr(&store.value));
    }
}
