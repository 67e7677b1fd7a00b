//! Expressions (C11 6.5), by precedence climbing.

use super::{Parser, Result};
use crate::lex::Kind;
use crate::lex::literal::{self, Number};
use crate::syntax::*;

impl Parser {
    pub(super) fn expression(&mut self) -> Result<Expr> {
        self.operators(Precedence::Comma)
    }

    pub(super) fn assignment_expression(&mut self) -> Result<Expr> {
        self.operators(Precedence::Assignment)
    }

    pub(super) fn constant_expression(&mut self) -> Result<Expr> {
        self.operators(Precedence::Conditional)
    }

    /// Operands joined by infix operators of at least the precedence `lowest`.
    fn operators(&mut self, lowest: Precedence) -> Result<Expr> {
        self.nested(|this| {
            this.chain(|this| {
                let mut left = this.cast_expression()?;
                while Self::infix_precedence(this.peek().kind)
                    .is_some_and(|precedence| precedence >= lowest)
                {
                    this.deepen_chain()?;
                    left = this.infix(left.into())?;
                }
                Ok(left)
            })
        })
    }

    fn infix_precedence(kind: Kind) -> Option<Precedence> {
        match kind {
            Kind::Question => Some(Precedence::Conditional),
            _ if kind == Kind::Assign || kind.assignment_op().is_some() => {
                Some(Precedence::Assignment)
            }
            _ => kind.binary_op().map(BinaryOp::precedence),
        }
    }

    /// An infix operator and what follows it.
    fn infix(&mut self, left: Box<Expr>) -> Result<Expr> {
        let operator = self.advance();
        let kind = if let Some(op) = operator.kind.binary_op() {
            ExprKind::Binary(op, left, self.operators(op.precedence().tighter())?.into())
        } else if operator.kind == Kind::Question {
            if self.at(Kind::Colon) {
                return Err(self.unsupported("`?:` without its middle operand"));
            }
            let then = self.expression()?;
            self.expect(Kind::Colon)?;
            ExprKind::Conditional(left, then.into(), self.constant_expression()?.into())
        } else {
            ExprKind::Assign(
                operator.kind.assignment_op(),
                left,
                self.assignment_expression()?.into(),
            )
        };
        Ok(Expr { loc: operator.loc, kind })
    }

    /// cast-expression: (`(` type-name `)` | unary-operator | `sizeof`)* postfix-expression
    fn cast_expression(&mut self) -> Result<Expr> {
        while self.eat(Kind::Extension) {}
        let loc = self.peek().loc;
        let kind = if let Some(op) = prefix_op(self.peek().kind) {
            self.advance();
            ExprKind::Unary(op, self.operand()?)
        } else if self.eat(Kind::Sizeof) {
            ExprKind::SizeOf(self.measured_operand()?)
        } else if self.eat(Kind::Alignof) {
            ExprKind::AlignOf(self.measured_operand()?)
        } else if self.at_parenthesized_type() {
            match self.type_or_compound_literal()? {
                TypeOrExpr::Type(ty) => ExprKind::Cast(ty, self.operand()?),
                TypeOrExpr::Expr(literal) => return Ok(*literal),
            }
        } else {
            let primary = self.primary_expression()?;
            return self.postfix_operators(primary);
        };
        Ok(Expr { loc, kind })
    }

    fn operand(&mut self) -> Result<Box<Expr>> {
        self.nested(Self::cast_expression).map(Box::new)
    }

    fn at_parenthesized_type(&self) -> bool {
        self.at(Kind::OpenParen) && self.starts_specifiers(self.peek_second())
    }

    fn measured_operand(&mut self) -> Result<TypeOrExpr> {
        if self.at_parenthesized_type() {
            self.type_or_compound_literal()
        } else {
            self.operand().map(TypeOrExpr::Expr)
        }
    }

    /// `(` type-name `)`, or the postfix expression that starts so.
    fn type_or_compound_literal(&mut self) -> Result<TypeOrExpr> {
        let loc = self.peek().loc;
        let ty = self.parenthesized(Self::type_name)?;
        if !self.at(Kind::OpenBrace) {
            return Ok(TypeOrExpr::Type(ty));
        }
        let literal = Expr { loc, kind: ExprKind::CompoundLiteral(ty, self.initializer_list()?) };
        Ok(TypeOrExpr::Expr(self.postfix_operators(literal)?.into()))
    }

    /// `(` type-name `)` | `(` expression `)`
    pub(super) fn parenthesized_type_or_expr(&mut self) -> Result<TypeOrExpr> {
        if self.at_parenthesized_type() {
            self.parenthesized(Self::type_name).map(TypeOrExpr::Type)
        } else {
            Ok(TypeOrExpr::Expr(self.parenthesized(Self::expression)?.into()))
        }
    }

    /// (`[` expression `]` | `(` arguments `)` | `.` name | `->` name | `++` | `--`)*
    fn postfix_operators(&mut self, mut operand: Expr) -> Result<Expr> {
        use Kind::*;
        while matches!(
            self.peek().kind,
            OpenBracket | OpenParen | Dot | Arrow | PlusPlus | MinusMinus
        ) {
            self.deepen_chain()?;
            let operator = self.advance();
            let kind = match operator.kind {
                OpenBracket => {
                    let index = self.expression()?;
                    self.expect(CloseBracket)?;
                    ExprKind::Index(operand.into(), index.into())
                }
                OpenParen => {
                    let arguments = if self.at(CloseParen) {
                        Vec::new()
                    } else {
                        self.comma_separated(Self::assignment_expression)?
                    };
                    self.expect(CloseParen)?;
                    ExprKind::Call(operand.into(), arguments)
                }
                Dot => ExprKind::Member(operand.into(), self.name()?),
                Arrow => ExprKind::Arrow(operand.into(), self.name()?),
                PlusPlus => ExprKind::Unary(UnaryOp::PostIncrement, operand.into()),
                _ => ExprKind::Unary(UnaryOp::PostDecrement, operand.into()),
            };
            operand = Expr { loc: operator.loc, kind };
        }
        Ok(operand)
    }

    fn primary_expression(&mut self) -> Result<Expr> {
        let token = self.peek();
        let kind = match token.kind {
            Kind::Name if !self.is_typedef[token.symbol] => ExprKind::Name(self.name()?),
            Kind::Number => match self.literal(literal::number)? {
                Number::Int(int) => ExprKind::Int(int),
                Number::Float(float) => ExprKind::Float(float),
            },
            Kind::CharLiteral => ExprKind::Char(self.literal(literal::character)?),
            Kind::StringLiteral => ExprKind::String(self.string()?),
            Kind::OpenParen if self.peek_second().kind == Kind::OpenBrace => {
                ExprKind::Statements(self.parenthesized(Self::block)?)
            }
            Kind::OpenParen => return self.parenthesized(Self::expression),
            Kind::Generic => self.builtin(Self::generic_selection)?,
            Kind::VaArg => self.builtin(Self::va_arg)?,
            Kind::OffsetOf => self.builtin(Self::offset_of)?,
            Kind::TypesCompatible => self.builtin(Self::types_compatible)?,
            Kind::AmpAmp if self.peek_second().kind == Kind::Name => {
                return Err(self.unsupported("the address of a label"));
            }
            _ => return Err(self.expected("an expression")),
        };
        Ok(Expr { loc: token.loc, kind })
    }

    fn literal<T>(
        &mut self,
        decode: impl FnOnce(&[u8]) -> std::result::Result<T, &'static str>,
    ) -> Result<T> {
        let value = decode(self.spelling(self.peek())).map_err(|message| self.error(message))?;
        self.advance();
        Ok(value)
    }

    /// Adjacent strings, as one. A prefix on any of them holds for all.
    pub(super) fn string(&mut self) -> Result<StringLiteral> {
        if !self.at(Kind::StringLiteral) {
            return Err(self.expected("a string"));
        }
        let pieces = self.input.tokens[self.position..]
            .iter()
            .take_while(|token| token.kind == Kind::StringLiteral);
        let mut prefixes = pieces
            .map(|&piece| literal::split_quoted(self.spelling(piece)).0)
            .filter(|&prefix| prefix != Encoding::Narrow);
        let encoding = prefixes.next().unwrap_or(Encoding::Narrow);
        if prefixes.any(|prefix| prefix != encoding) {
            return Err(self.error("these strings have different prefixes"));
        }
        let mut units = Vec::new();
        while self.at(Kind::StringLiteral) {
            self.literal(|spelling| {
                literal::decode(literal::split_quoted(spelling).1, encoding, &mut units)
            })?;
        }
        Ok(StringLiteral { units, encoding })
    }

    /// keyword `(` operands `)`
    fn builtin(&mut self, operands: fn(&mut Self) -> Result<ExprKind>) -> Result<ExprKind> {
        self.advance();
        self.parenthesized(operands)
    }

    /// assignment-expression (`,` (type-name | `default`) `:` assignment-expression)+
    fn generic_selection(&mut self) -> Result<ExprKind> {
        let control = self.assignment_expression()?;
        self.expect(Kind::Comma)?;
        let associations = self.comma_separated(|this| {
            let ty = if this.eat(Kind::Default) { None } else { Some(*this.type_name()?) };
            this.expect(Kind::Colon)?;
            Ok(Association { ty, value: this.assignment_expression()? })
        })?;
        Ok(ExprKind::Generic(control.into(), associations))
    }

    /// assignment-expression `,` type-name
    fn va_arg(&mut self) -> Result<ExprKind> {
        let list = self.assignment_expression()?;
        self.expect(Kind::Comma)?;
        Ok(ExprKind::VaArg(list.into(), self.type_name()?))
    }

    /// type-name `,` name designator*
    fn offset_of(&mut self) -> Result<ExprKind> {
        let ty = self.type_name()?;
        self.expect(Kind::Comma)?;
        let mut path = vec![Designator::Field(self.name()?)];
        path.extend(self.designators()?);
        if path.iter().any(|step| matches!(step, Designator::Range(..))) {
            return Err(self.error("`offsetof` takes no range"));
        }
        Ok(ExprKind::OffsetOf(ty, path))
    }

    /// type-name `,` type-name
    fn types_compatible(&mut self) -> Result<ExprKind> {
        let left = self.type_name()?;
        self.expect(Kind::Comma)?;
        Ok(ExprKind::TypesCompatible(left, self.type_name()?))
    }
}

fn prefix_op(kind: Kind) -> Option<UnaryOp> {
    Some(match kind {
        Kind::Plus => UnaryOp::Plus,
        Kind::Minus => UnaryOp::Neg,
        Kind::Tilde => UnaryOp::BitNot,
        Kind::Bang => UnaryOp::Not,
        Kind::Star => UnaryOp::Deref,
        Kind::Amp => UnaryOp::AddressOf,
        Kind::PlusPlus => UnaryOp::PreIncrement,
        Kind::MinusMinus => UnaryOp::PreDecrement,
        _ => return None,
    })
}
