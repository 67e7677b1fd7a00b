//! Statements, and the labels that jumps go to (C11 6.8).

use std::mem;

use cranelift_entity::PrimaryMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::constant::wrap;
use super::function::Heading;
use super::{Checker, Result, error};
use crate::syntax::{self, Label, LabelKind};
use crate::typed::{Block, Case, Expr, ExprKind, LabelId, Loop, Stmt, StmtKind, Switch};
use crate::types::{IntType, TypeId};
use crate::{Loc, Std};

/// Where the jumps of a function may go.
#[derive(Default)]
pub struct Jumps<'a> {
    /// For each label once it is placed, the innermost statement expression around it.
    labels: PrimaryMap<LabelId, Option<Region>>,
    named: FxHashMap<&'a str, LabelId>,
    gotos: Vec<(&'a str, Region, Loc)>,
    region: Region,
    /// For each statement expression, the region around it.
    outer_regions: Vec<Region>,
    switch: Option<OpenSwitch>,
    may_break: bool,
    may_continue: bool,
}

/// The number of a statement expression, or none for the rest of the function.
type Region = Option<usize>;

struct OpenSwitch {
    ty: IntType,
    cases: Vec<Case>,
    values: FxHashSet<i64>,
    default: Option<LabelId>,
}

impl<'a> Jumps<'a> {
    /// Checks each `goto`, and returns the number of labels.
    pub fn finish(self) -> Result<usize> {
        for &(name, from, loc) in &self.gotos {
            let Some(to) = self.labels[self.named[name]] else {
                return error(loc, format!("the label `{name}` is not defined"));
            };
            let mut around = std::iter::successors(from, |&region| self.outer_regions[region]);
            if to.is_some_and(|to| !around.any(|region| region == to)) {
                return error(loc, "a jump cannot enter a statement expression");
            }
        }
        Ok(self.labels.len())
    }

    fn named(&mut self, name: &'a str) -> LabelId {
        *self.named.entry(name).or_insert_with(|| self.labels.push(None))
    }
}

impl<'a> Checker<'a> {
    pub(super) fn stmts(&mut self, stmts: &'a [syntax::Stmt], out: &mut Vec<Stmt>) -> Result<()> {
        out.reserve(stmts.len());
        stmts.iter().try_for_each(|stmt| self.stmt(stmt, out))
    }

    /// Runs `fill` in a scope of its own, and gathers the locals that it declares.
    fn block(
        &mut self,
        fill: impl FnOnce(&mut Self, &mut Vec<Stmt>) -> Result<()>,
    ) -> Result<Block> {
        let outer = mem::take(&mut self.context.body.block_locals);
        let mut stmts = Vec::new();
        self.scoped(|this| fill(this, &mut stmts))?;
        Ok(Block { locals: mem::replace(&mut self.context.body.block_locals, outer), stmts })
    }

    /// The body of an `if`, loop or `switch`, which is a block with or without braces.
    fn body(&mut self, stmt: &'a syntax::Stmt) -> Result<Block> {
        match &stmt.kind {
            syntax::StmtKind::Block(stmts) => self.block(|this, out| this.stmts(stmts, out)),
            _ => self.block(|this, out| this.stmts(std::slice::from_ref(stmt), out)),
        }
    }

    fn stmt(&mut self, stmt: &'a syntax::Stmt, out: &mut Vec<Stmt>) -> Result<()> {
        use syntax::StmtKind as Syntax;
        let (loc, jumps) = (stmt.loc, &mut self.context.body.jumps);
        let kind = match &stmt.kind {
            Syntax::Empty => return Ok(()),
            Syntax::Declaration(declaration) => return self.declaration(declaration, out),
            Syntax::StaticAssert(assertion) => return self.static_assert(assertion),
            Syntax::Labeled(labels, stmt) => {
                self.labels(labels, out)?;
                return self.stmt(stmt, out);
            }
            Syntax::Expr(expr) => StmtKind::Expr(self.value(expr)?),
            Syntax::Block(_) => StmtKind::Block(self.body(stmt)?),
            Syntax::If(condition, then, otherwise) => self.scoped(|this| {
                let (condition, then) = (this.condition(condition)?, this.body(then)?);
                let otherwise = otherwise.as_ref().map(|stmt| this.body(stmt)).transpose()?;
                Ok(StmtKind::If { condition, then, otherwise: otherwise.unwrap_or_default() })
            })?,
            Syntax::Switch(value, body) => self.scoped(|this| this.switch(value, body))?,
            Syntax::While(condition, body) => {
                self.scoped(|this| this.while_loop(Some(condition), None, body))?
            }
            Syntax::DoWhile(body, condition) => self.scoped(|this| {
                let (body, condition) = (this.loop_body(body)?, Some(this.condition(condition)?));
                Ok(StmtKind::Loop(Box::new(Loop {
                    condition,
                    tests_first: false,
                    body,
                    step: None,
                })))
            })?,
            Syntax::For(parts) => self.for_loop(parts, loc)?,
            Syntax::Goto(name) => {
                jumps.gotos.push((name, jumps.region, loc));
                StmtKind::Goto(jumps.named(name))
            }
            Syntax::Continue if jumps.may_continue => StmtKind::Continue,
            Syntax::Continue => return error(loc, "`continue` stands outside any loop"),
            Syntax::Break if jumps.may_break => StmtKind::Break,
            Syntax::Break => return error(loc, "`break` stands outside any loop or `switch`"),
            Syntax::Return(value) => StmtKind::Return(self.returned(value.as_ref(), loc, out)?),
        };
        out.push(Stmt { kind, loc });
        Ok(())
    }

    fn while_loop(
        &mut self,
        condition: Option<&'a syntax::Expr>,
        step: Option<&'a syntax::Expr>,
        body: &'a syntax::Stmt,
    ) -> Result<StmtKind> {
        let condition = condition.map(|condition| self.condition(condition)).transpose()?;
        let step = step.map(|step| self.value(step)).transpose()?;
        let body = self.loop_body(body)?;
        Ok(StmtKind::Loop(Box::new(Loop { condition, tests_first: true, body, step })))
    }

    fn for_loop(&mut self, parts: &'a syntax::For, loc: Loc) -> Result<StmtKind> {
        let block = self.block(|this, out| {
            this.stmt(&parts.init, out)?;
            let kind =
                this.while_loop(parts.condition.as_ref(), parts.step.as_ref(), &parts.body)?;
            out.push(Stmt { kind, loc });
            Ok(())
        });
        block.map(StmtKind::Block)
    }

    fn loop_body(&mut self, body: &'a syntax::Stmt) -> Result<Block> {
        let outer = mem::replace(&mut self.context.body.jumps.may_continue, true);
        let body = self.breakable_body(body);
        self.context.body.jumps.may_continue = outer;
        body
    }

    fn breakable_body(&mut self, body: &'a syntax::Stmt) -> Result<Block> {
        let outer = mem::replace(&mut self.context.body.jumps.may_break, true);
        let body = self.body(body);
        self.context.body.jumps.may_break = outer;
        body
    }

    fn switch(&mut self, value: &'a syntax::Expr, body: &'a syntax::Stmt) -> Result<StmtKind> {
        let value = self.integer(value, "the value of a `switch`")?;
        let value = self.promote(value);
        let ty = self.types.int(value.ty).expect("promotion keeps an integer one");
        let open =
            OpenSwitch { ty, cases: Vec::new(), values: FxHashSet::default(), default: None };
        let outer = self.context.body.jumps.switch.replace(open);
        let body = self.breakable_body(body)?;
        let open = mem::replace(&mut self.context.body.jumps.switch, outer);
        let OpenSwitch { cases, default, .. } = open.expect("inner switches put it back");
        Ok(StmtKind::Switch(Box::new(Switch { value, cases, default, body })))
    }

    fn labels(&mut self, labels: &'a [Label], out: &mut Vec<Stmt>) -> Result<()> {
        for &Label { loc, ref kind } in labels {
            let label = match kind {
                LabelKind::Named(name) => {
                    let jumps = &mut self.context.body.jumps;
                    let label = jumps.named(name);
                    if jumps.labels[label].replace(jumps.region).is_some() {
                        return error(loc, format!("the label `{name}` is defined more than once"));
                    }
                    label
                }
                LabelKind::Case(value) => {
                    let value = self.constant_integer(value, "the value of a `case`")?;
                    self.case_label(Some(value), loc)?
                }
                LabelKind::Default => self.case_label(None, loc)?,
            };
            out.push(Stmt { kind: StmtKind::Label(label), loc });
        }
        Ok(())
    }

    fn case_label(&mut self, value: Option<i128>, loc: Loc) -> Result<LabelId> {
        let jumps = &mut self.context.body.jumps;
        let Some(switch) = &mut jumps.switch else {
            return error(loc, "this label stands outside any `switch`");
        };
        let label = jumps.labels.push(Some(jumps.region));
        match value.map(|value| wrap(value, switch.ty)) {
            Some(value) if switch.values.insert(value as i64) => {
                switch.cases.push(Case { value: value as i64, label })
            }
            Some(value) => {
                return error(loc, format!("this `switch` already has a `case {value}`"));
            }
            None if switch.default.is_none() => switch.default = Some(label),
            None => return error(loc, "this `switch` already has a `default`"),
        }
        Ok(label)
    }

    fn returned(
        &mut self,
        value: Option<&'a syntax::Expr>,
        loc: Loc,
        out: &mut Vec<Stmt>,
    ) -> Result<Option<Expr>> {
        let Heading { result, is_main, .. } =
            self.context.body.function.expect("statements stand in a function");
        match value.map(|value| self.value(value)).transpose()? {
            Some(value) if result != TypeId::VOID => {
                return self.assignable(value, result).map(Some);
            }
            Some(value) if value.ty == TypeId::VOID || self.std == Std::C89 => {
                out.push(Stmt { kind: StmtKind::Expr(value), loc });
            }
            Some(_) => return error(loc, "a `void` function cannot return a value"),
            None if result == TypeId::VOID || self.std == Std::C89 => {}
            None => {
                return self.type_error(loc, "this function must return a value of type", result);
            }
        }
        Ok(is_main.then(|| Expr::int(0, loc)))
    }

    /// `({ ...; result; })`
    pub(super) fn statement_expression(
        &mut self,
        stmts: &'a [syntax::Stmt],
        loc: Loc,
    ) -> Result<Expr> {
        if self.context.body.function.is_none() {
            return error(loc, "a statement expression can stand only in a function");
        }
        let jumps = &mut self.context.body.jumps;
        let outer = (jumps.region, jumps.switch.take());
        jumps.region = Some(jumps.outer_regions.len());
        jumps.outer_regions.push(outer.0);
        let mut block = self.block(|this, out| this.stmts(stmts, out))?;
        (self.context.body.jumps.region, self.context.body.jumps.switch) = outer;

        let result = match block.stmts.pop_if(|_| stmts.last().is_some_and(is_expression)) {
            Some(Stmt { kind: StmtKind::Expr(result), .. }) => Some(Box::new(result)),
            _ => None,
        };
        let ty = result.as_ref().map_or(TypeId::VOID, |result| result.ty);
        Ok(Expr { kind: ExprKind::Block { block: Box::new(block), result }, ty, loc })
    }
}

fn is_expression(stmt: &syntax::Stmt) -> bool {
    match &stmt.kind {
        syntax::StmtKind::Labeled(_, stmt) => is_expression(stmt),
        kind => matches!(kind, syntax::StmtKind::Expr(_)),
    }
}
