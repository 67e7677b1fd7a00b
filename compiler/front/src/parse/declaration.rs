//! Declarations, function definitions and initialisers (C11 6.7 and 6.9).

use super::declarator::Naming;
use super::{Parser, Result};
use crate::lex::Kind;
use crate::syntax::*;
use crate::{Diagnostic, Std};

impl Parser {
    /// external-declaration: function-definition | declaration
    pub(super) fn external_declaration(&mut self) -> Result<Item> {
        while self.eat(Kind::Extension) {}
        if self.at(Kind::StaticAssert) {
            return self.static_assert().map(Item::StaticAssert);
        }
        let specifiers = self.declaration_specifiers()?;
        let first = self.first_declarator(&specifiers)?;
        match first {
            Some(declarator) if self.at_function_body(&declarator) => self
                .in_scope(|this| this.function_definition(specifiers, declarator))
                .map(Item::Function),
            _ => self.init_declarators(specifiers, first).map(Item::Declaration),
        }
    }

    /// declaration: specifiers (init-declarator (`,` init-declarator)*)? `;`
    pub(super) fn declaration(&mut self) -> Result<Declaration> {
        let specifiers = self.declaration_specifiers()?;
        let first = self.first_declarator(&specifiers)?;
        if first.as_ref().is_some_and(|declarator| self.at_function_body(declarator)) {
            return Err(self.error("a function cannot be defined inside another"));
        }
        self.init_declarators(specifiers, first)
    }

    fn first_declarator(&mut self, specifiers: &Specifiers) -> Result<Option<Declarator>> {
        if self.at(Kind::Semicolon) { Ok(None) } else { self.declared_name(specifiers).map(Some) }
    }

    /// A declarator, whose name is in scope from its end.
    fn declared_name(&mut self, specifiers: &Specifiers) -> Result<Declarator> {
        let declarator = self.declarator(Naming::Required)?;
        if let Some(name) = &declarator.name {
            self.declare(name, specifiers.storage == Some(Storage::Typedef));
        }
        Ok(declarator)
    }

    fn init_declarators(
        &mut self,
        specifiers: Specifiers,
        mut next: Option<Declarator>,
    ) -> Result<Declaration> {
        let mut declarators = Vec::with_capacity(1);
        while let Some(declarator) = next {
            if has_parameter_names(&declarator) {
                return Err(Diagnostic::new(
                    declarator.loc,
                    "only a definition can name its parameters without types",
                ));
            }
            let initializer = if self.eat(Kind::Assign) { Some(self.initializer()?) } else { None };
            declarators.push(InitDeclarator { declarator, initializer });
            next =
                if self.eat(Kind::Comma) { Some(self.declared_name(&specifiers)?) } else { None };
        }
        self.expect(Kind::Semicolon)?;
        Ok(Declaration { specifiers, declarators })
    }

    fn at_function_body(&self, declarator: &Declarator) -> bool {
        declarator.parameters().is_some() && self.at(Kind::OpenBrace)
            || has_parameter_names(declarator) && self.starts_specifiers(self.peek())
    }

    /// function-definition: specifiers declarator declaration* block
    fn function_definition(
        &mut self,
        specifiers: Specifiers,
        declarator: Declarator,
    ) -> Result<Function> {
        if has_parameter_names(&declarator) && self.std != Std::C89 {
            return Err(Diagnostic::new(
                declarator.loc,
                "these parameters have no types; an old-style definition needs -std=c89",
            ));
        }
        if let Some(Parameters::Prototype { list, .. }) = declarator.parameters() {
            for name in list.iter().filter_map(|parameter| parameter.declarator.name.as_ref()) {
                self.declare(name, false);
            }
        }
        let mut old_style_declarations = Vec::new();
        while !self.at(Kind::OpenBrace) {
            old_style_declarations.push(self.declaration()?);
        }
        Ok(Function { specifiers, declarator, old_style_declarations, body: self.block()? })
    }

    /// `_Static_assert` `(` constant-expression (`,` string)? `)` `;`
    pub(super) fn static_assert(&mut self) -> Result<StaticAssert> {
        self.advance();
        let assertion = self.parenthesized(|this| {
            let condition = this.constant_expression()?;
            let no_message = StringLiteral { units: Vec::new(), encoding: Encoding::Narrow };
            Ok(StaticAssert {
                condition,
                message: if this.eat(Kind::Comma) { this.string()? } else { no_message },
            })
        })?;
        self.expect(Kind::Semicolon)?;
        Ok(assertion)
    }

    /// initializer: assignment-expression | initializer-list
    fn initializer(&mut self) -> Result<Initializer> {
        if self.at(Kind::OpenBrace) {
            self.initializer_list().map(Initializer::List)
        } else {
            self.assignment_expression().map(Initializer::Expr)
        }
    }

    /// initializer-list: `{` ((designator+ `=`)? initializer),* `}`
    pub(super) fn initializer_list(&mut self) -> Result<Vec<InitItem>> {
        self.nested(|this| {
            this.braced_list(|this| {
                let (loc, designators) = (this.peek().loc, this.designators()?);
                if !designators.is_empty() {
                    this.expect(Kind::Assign)?;
                }
                Ok(InitItem { loc, designators, value: this.initializer()? })
            })
        })
    }

    /// (`.` name | `[` constant-expression (`...` constant-expression)? `]`)*
    pub(super) fn designators(&mut self) -> Result<Vec<Designator>> {
        let mut designators = Vec::new();
        loop {
            if self.eat(Kind::Dot) {
                designators.push(Designator::Field(self.name()?));
            } else if self.eat(Kind::OpenBracket) {
                let first = self.constant_expression()?;
                designators.push(if self.eat(Kind::Ellipsis) {
                    Designator::Range(first, self.constant_expression()?)
                } else {
                    Designator::Index(first)
                });
                self.expect(Kind::CloseBracket)?;
            } else {
                return Ok(designators);
            }
            self.reach(self.depth + designators.len())?;
        }
    }
}

fn has_parameter_names(declarator: &Declarator) -> bool {
    matches!(declarator.parameters(), Some(Parameters::Names(names)) if !names.is_empty())
}
