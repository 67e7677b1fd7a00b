//! Statements (C11 6.8).

use super::{Parser, Result};
use crate::Diagnostic;
use crate::lex::Kind;
use crate::syntax::*;

impl Parser {
    /// `{` (declaration | statement)* `}`
    pub(super) fn block(&mut self) -> Result<Vec<Stmt>> {
        self.expect(Kind::OpenBrace)?;
        self.in_scope(|this| {
            let mut body = Vec::new();
            while !this.eat(Kind::CloseBrace) {
                if this.at(Kind::End) {
                    return Err(this.expected_token(Kind::CloseBrace));
                }
                this.take_includes();
                body.push(if this.at_declaration() {
                    this.nested(Self::local_declaration)?
                } else {
                    this.statement()?
                });
            }
            Ok(body)
        })
    }

    fn at_declaration(&mut self) -> bool {
        while self.eat(Kind::Extension) {}
        let starts_one = self.at(Kind::StaticAssert) || self.starts_specifiers(self.peek());
        starts_one && !self.at_named_label() && !self.at_attributed_empty_statement()
    }

    fn at_named_label(&self) -> bool {
        self.at(Kind::Name) && self.peek_second().kind == Kind::Colon
    }

    /// `__attribute__((fallthrough));`
    fn at_attributed_empty_statement(&mut self) -> bool {
        let start = self.position;
        let found =
            self.at(Kind::Attribute) && self.skip_attributes().is_ok() && self.at(Kind::Semicolon);
        self.position = start;
        found
    }

    fn local_declaration(&mut self) -> Result<Stmt> {
        let loc = self.peek().loc;
        let kind = if self.at(Kind::StaticAssert) {
            StmtKind::StaticAssert(self.static_assert()?.into())
        } else {
            StmtKind::Declaration(self.declaration()?.into())
        };
        Ok(Stmt { loc, kind })
    }

    fn statement(&mut self) -> Result<Stmt> {
        let loc = self.peek().loc;
        Ok(Stmt { loc, kind: self.nested(Self::statement_kind)? })
    }

    fn statement_kind(&mut self) -> Result<StmtKind> {
        let rule = match self.peek().kind {
            Kind::If => Self::if_statement,
            Kind::Switch | Kind::While => Self::switch_or_while,
            Kind::Do => Self::do_statement,
            Kind::For => Self::for_statement,
            Kind::Goto | Kind::Continue | Kind::Break | Kind::Return => Self::jump,
            Kind::OpenBrace => return self.block().map(StmtKind::Block),
            Kind::Case | Kind::Default => return self.labeled_statement(),
            _ if self.at_named_label() => return self.labeled_statement(),
            _ if self.at_declaration() => {
                return Err(self.error("a declaration cannot stand here; put it in braces"));
            }
            _ => return self.expression_statement(),
        };
        self.in_scope(rule)
    }

    /// expression? `;`
    fn expression_statement(&mut self) -> Result<StmtKind> {
        self.skip_attributes()?;
        let (first, second) = (self.peek(), self.peek_second());
        if first.kind == Kind::Name && second.kind == Kind::Name && !second.starts_line {
            return Err(self.unknown_type());
        }
        Ok(self.optional_expression(Kind::Semicolon)?.map_or(StmtKind::Empty, StmtKind::Expr))
    }

    /// expression? terminator
    fn optional_expression(&mut self, terminator: Kind) -> Result<Option<Expr>> {
        let expr = if self.at(terminator) { None } else { Some(self.expression()?) };
        self.expect(terminator)?;
        Ok(expr)
    }

    /// `if` `(` expression `)` statement (`else` statement)?
    fn if_statement(&mut self) -> Result<StmtKind> {
        self.advance();
        let condition = self.parenthesized(Self::expression)?;
        let then = self.statement()?.into();
        let otherwise = if self.eat(Kind::Else) { Some(self.statement()?.into()) } else { None };
        Ok(StmtKind::If(condition, then, otherwise))
    }

    /// (`switch` | `while`) `(` expression `)` statement
    fn switch_or_while(&mut self) -> Result<StmtKind> {
        let make =
            if self.advance().kind == Kind::Switch { StmtKind::Switch } else { StmtKind::While };
        Ok(make(self.parenthesized(Self::expression)?, self.statement()?.into()))
    }

    /// `do` statement `while` `(` expression `)` `;`
    fn do_statement(&mut self) -> Result<StmtKind> {
        self.advance();
        let body = self.statement()?.into();
        self.expect(Kind::While)?;
        let condition = self.parenthesized(Self::expression)?;
        self.expect(Kind::Semicolon)?;
        Ok(StmtKind::DoWhile(body, condition))
    }

    /// `for` `(` (declaration | expression? `;`) expression? `;` expression? `)` statement
    fn for_statement(&mut self) -> Result<StmtKind> {
        self.advance();
        self.expect(Kind::OpenParen)?;
        let loc = self.peek().loc;
        let kind = if self.at_declaration() {
            let declaration = self.declaration()?;
            let is_automatic = matches!(
                declaration.specifiers.storage,
                None | Some(Storage::Auto | Storage::Register)
            );
            if !is_automatic
                || declaration.declarators.iter().any(|each| each.declarator.parameters().is_some())
            {
                return Err(Diagnostic::new(
                    loc,
                    "a `for` loop can declare only automatic variables",
                ));
            }
            StmtKind::Declaration(declaration.into())
        } else {
            self.expression_statement()?
        };
        let condition = self.optional_expression(Kind::Semicolon)?;
        let step = self.optional_expression(Kind::CloseParen)?;
        Ok(StmtKind::For(
            For { init: Stmt { loc, kind }, condition, step, body: self.statement()? }.into(),
        ))
    }

    /// (`goto` name | `continue` | `break` | `return` expression?) `;`
    fn jump(&mut self) -> Result<StmtKind> {
        let kind = match self.advance().kind {
            Kind::Return => return self.optional_expression(Kind::Semicolon).map(StmtKind::Return),
            Kind::Goto if self.at(Kind::Star) => return Err(self.unsupported("computed `goto`")),
            Kind::Goto => StmtKind::Goto(self.name()?),
            Kind::Continue => StmtKind::Continue,
            _ => StmtKind::Break,
        };
        self.expect(Kind::Semicolon)?;
        Ok(kind)
    }

    /// ((name | `case` constant-expression | `default`) `:`)+ statement
    fn labeled_statement(&mut self) -> Result<StmtKind> {
        let mut labels = Vec::new();
        loop {
            let loc = self.peek().loc;
            let kind = if self.at_named_label() {
                LabelKind::Named(self.name()?)
            } else if self.eat(Kind::Case) {
                LabelKind::Case(self.constant_expression()?)
            } else if self.eat(Kind::Default) {
                LabelKind::Default
            } else {
                return Ok(StmtKind::Labeled(labels, self.statement()?.into()));
            };
            if self.at(Kind::Ellipsis) {
                return Err(self.unsupported("a range of cases"));
            }
            self.expect(Kind::Colon)?;
            self.skip_attributes()?;
            labels.push(Label { loc, kind });
        }
    }
}
