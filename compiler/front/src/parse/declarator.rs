//! Declarators and type names (C11 6.7.6 and 6.7.7).

use super::{Parser, Result};
use crate::Diagnostic;
use crate::lex::Kind;
use crate::syntax::*;

/// Whether a declarator has a name.
#[derive(Clone, Copy, PartialEq)]
pub enum Naming {
    Required,
    Optional,
    Abstract,
}

impl Parser {
    /// type-name: specifier-qualifier-list abstract-declarator
    pub(super) fn type_name(&mut self) -> Result<Box<TypeName>> {
        self.nested(|this| {
            Ok(Box::new(TypeName {
                specifiers: this.type_specifiers()?,
                declarator: this.declarator(Naming::Abstract)?,
            }))
        })
    }

    pub(super) fn declarator(&mut self, naming: Naming) -> Result<Declarator> {
        let mut declarator = Declarator::default();
        self.derive(naming, &mut declarator)?;
        self.attributes(&mut declarator.attributes)?;
        self.reach(self.depth + declarator.derivations.len())?;
        Ok(declarator)
    }

    /// declarator: (`*` qualifier*)* (name | `(` declarator `)`)? (array-suffix | parameter-list)*
    ///
    /// What is nearest the name derives first: the inner declarator, the suffixes, the stars.
    fn derive(&mut self, naming: Naming, declarator: &mut Declarator) -> Result<()> {
        self.attributes(&mut declarator.attributes)?;
        let mut stars = Vec::new();
        while self.eat(Kind::Star) {
            stars.push(self.qualifiers(&mut declarator.attributes)?);
        }
        declarator.loc = self.peek().loc;
        if self.at(Kind::OpenParen) && (naming == Naming::Required || !self.at_parameter_list()) {
            self.nested(|this| this.parenthesized(|this| this.derive(naming, declarator)))?;
        } else if naming == Naming::Required || naming == Naming::Optional && self.at(Kind::Name) {
            declarator.name = Some(self.name()?);
        }
        loop {
            let derivation =
                match self.peek().kind {
                    Kind::OpenBracket => self.array_suffix(&mut declarator.attributes)?,
                    Kind::OpenParen => Derivation::Function(self.nested(|this| {
                        this.in_scope(|this| this.parenthesized(Self::parameters))
                    })?),
                    _ => break,
                };
            declarator.derivations.push(derivation);
        }
        declarator.derivations.extend(stars.into_iter().rev().map(Derivation::Pointer));
        Ok(())
    }

    /// Whether a `(` where the name could be left out opens parameters, not an inner declarator.
    fn at_parameter_list(&mut self) -> bool {
        let start = self.position;
        self.advance();
        let found = self.skip_attributes().is_ok()
            && (self.at(Kind::CloseParen) || self.starts_specifiers(self.peek()));
        self.position = start;
        found
    }

    /// (qualifier | attributes)*
    fn qualifiers(&mut self, attributes: &mut Vec<Attribute>) -> Result<Qualifiers> {
        let mut qualifiers = Qualifiers::default();
        while self.eat_qualifier(&mut qualifiers)? || self.attributes(attributes)? {}
        Ok(qualifiers)
    }

    /// `[` (qualifier | `static`)* (assignment-expression | `*`)? `]`
    fn array_suffix(&mut self, attributes: &mut Vec<Attribute>) -> Result<Derivation> {
        self.advance();
        self.eat(Kind::Static);
        let qualifiers = self.qualifiers(attributes)?;
        self.eat(Kind::Static);
        if self.peek_second().kind == Kind::CloseBracket {
            self.eat(Kind::Star);
        }
        let length =
            if self.at(Kind::CloseBracket) { None } else { Some(self.assignment_expression()?) };
        self.expect(Kind::CloseBracket)?;
        Ok(Derivation::Array(length, qualifiers))
    }

    /// (name (`,` name)*)? | parameter (`,` parameter)* (`,` `...`)?
    fn parameters(&mut self) -> Result<Parameters> {
        if self.at(Kind::CloseParen) {
            return Ok(Parameters::Names(Vec::new()));
        }
        let is_alone = matches!(self.peek_second().kind, Kind::Comma | Kind::CloseParen);
        if self.at(Kind::Name) && is_alone && !self.starts_specifiers(self.peek()) {
            return self.comma_separated(Self::name).map(Parameters::Names);
        }
        if self.at(Kind::Void) && self.peek_second().kind == Kind::CloseParen {
            self.advance();
            return Ok(Parameters::Prototype { list: Vec::new(), variadic: false });
        }
        let mut list = vec![self.parameter()?];
        let mut variadic = false;
        while !variadic && self.eat(Kind::Comma) {
            variadic = self.eat(Kind::Ellipsis);
            if !variadic {
                list.push(self.parameter()?);
            }
        }
        Ok(Parameters::Prototype { list, variadic })
    }

    fn parameter(&mut self) -> Result<TypeName> {
        if !self.starts_specifiers(self.peek()) {
            return Err(self.unknown_type());
        }
        let specifiers = self.declaration_specifiers()?;
        if specifiers.storage.is_some_and(|storage| storage != Storage::Register) {
            return Err(Diagnostic::new(
                specifiers.loc,
                "a parameter can have no storage class but `register`",
            ));
        }
        let declarator = self.declarator(Naming::Optional)?;
        if let Some(name) = &declarator.name {
            self.declare(name, false);
        }
        Ok(TypeName { specifiers, declarator })
    }
}
