//! The expression of `#if`, where every value is 64 bits wide (C11 6.10.1).

use super::{Preprocessor, Result};
use crate::lex::literal::{self, Number};
use crate::lex::{Kind, Token};
use crate::syntax::{BinaryOp, Encoding, Precedence};
use crate::{Diagnostic, Loc};

#[derive(Clone, Copy)]
struct Value {
    bits: u64,
    unsigned: bool,
}

impl Value {
    fn truth(holds: bool) -> Value {
        Value { bits: holds.into(), unsigned: false }
    }

    /// None after a division by zero.
    fn apply(self, op: BinaryOp, right: Value) -> Option<Value> {
        let is_shift = op.precedence() == Precedence::Shift;
        let unsigned = self.unsigned || right.unsigned && !is_shift;
        let widen = |bits: u64| if unsigned { i128::from(bits) } else { i128::from(bits as i64) };
        let (a, b) = (widen(self.bits), widen(right.bits));
        let result = match op {
            BinaryOp::Mul => a.wrapping_mul(b),
            BinaryOp::Div => a.checked_div(b)?,
            BinaryOp::Rem => a.checked_rem(b)?,
            BinaryOp::Add => a + b,
            BinaryOp::Sub => a - b,
            BinaryOp::Shl => a << right.bits.min(64),
            BinaryOp::Shr => a >> right.bits.min(64),
            BinaryOp::BitAnd => a & b,
            BinaryOp::BitXor => a ^ b,
            BinaryOp::BitOr => a | b,
            BinaryOp::Lt => return Some(Value::truth(a < b)),
            BinaryOp::Gt => return Some(Value::truth(a > b)),
            BinaryOp::Le => return Some(Value::truth(a <= b)),
            BinaryOp::Ge => return Some(Value::truth(a >= b)),
            BinaryOp::Eq => return Some(Value::truth(a == b)),
            BinaryOp::Ne => return Some(Value::truth(a != b)),
            BinaryOp::LogicalAnd => return Some(Value::truth(a != 0 && b != 0)),
            BinaryOp::LogicalOr => return Some(Value::truth(a != 0 || b != 0)),
            BinaryOp::Comma => return Some(right),
        };
        Some(Value { bits: result as u64, unsigned })
    }
}

impl Preprocessor<'_> {
    /// Whether the condition of the directive at `loc` holds.
    pub(super) fn condition(&mut self, loc: Loc, line: &[Token]) -> Result<bool> {
        self.push_isolated(line, loc);
        let value = self.expression(Precedence::Comma, true)?;
        self.expect(Kind::End, "expected an operator")?;
        Ok(value.bits != 0)
    }

    /// Operands joined by operators of at least the precedence `lowest`. In a part that is not
    /// `evaluated`, division by zero is no error.
    fn expression(&mut self, lowest: Precedence, evaluated: bool) -> Result<Value> {
        let mut left = self.operand(evaluated)?;
        loop {
            let token = self.next_expanded()?;
            let holds = left.bits != 0;
            if token.kind == Kind::Question && lowest <= Precedence::Conditional {
                left = self.nested(token.loc, |this| {
                    let then = this.expression(Precedence::Comma, evaluated && holds)?;
                    this.expect(Kind::Colon, "expected `:`")?;
                    let otherwise =
                        this.expression(Precedence::Conditional, evaluated && !holds)?;
                    let bits = if holds { then.bits } else { otherwise.bits };
                    Ok(Value { bits, unsigned: then.unsigned || otherwise.unsigned })
                })?;
            } else if let Some(op) = token.kind.binary_op().filter(|op| op.precedence() >= lowest) {
                let decided =
                    op == BinaryOp::LogicalAnd && !holds || op == BinaryOp::LogicalOr && holds;
                let right = self.expression(op.precedence().tighter(), evaluated && !decided)?;
                left = match left.apply(op, right) {
                    Some(value) => value,
                    None if evaluated => {
                        return Err(Diagnostic::new(token.loc, "division by zero in `#if`"));
                    }
                    None => left,
                };
            } else {
                self.pending.push(token);
                return Ok(left);
            }
        }
    }

    fn operand(&mut self, evaluated: bool) -> Result<Value> {
        let token = self.next_expanded()?;
        let invalid = |message: &str| Diagnostic::new(token.loc, message);
        match token.kind {
            Kind::Plus | Kind::Minus | Kind::Tilde | Kind::Bang => {
                let value = self.nested(token.loc, |this| this.operand(evaluated))?;
                Ok(match token.kind {
                    Kind::Minus => Value { bits: value.bits.wrapping_neg(), ..value },
                    Kind::Tilde => Value { bits: !value.bits, ..value },
                    Kind::Bang => Value::truth(value.bits == 0),
                    _ => value,
                })
            }
            Kind::OpenParen => {
                let value =
                    self.nested(token.loc, |this| this.expression(Precedence::Comma, evaluated))?;
                self.expect(Kind::CloseParen, "expected `)`")?;
                Ok(value)
            }
            Kind::Number => match literal::number(self.spelling(token)).map_err(invalid)? {
                Number::Int(int) => Ok(Value {
                    bits: int.value,
                    unsigned: int.unsigned || int.value > i64::MAX as u64,
                }),
                Number::Float(_) => Err(invalid("`#if` takes no floating constants")),
            },
            Kind::CharLiteral => {
                let character = literal::character(self.spelling(token)).map_err(invalid)?;
                let unsigned = matches!(character.encoding, Encoding::Utf16 | Encoding::Utf32);
                let bits =
                    if unsigned { character.value.into() } else { character.value as i32 as u64 };
                Ok(Value { bits, unsigned })
            }
            Kind::Name if self.spelling(token) == b"defined" => self.defined(),
            Kind::Name => Ok(Value::truth(false)),
            _ => Err(invalid("expected a value in `#if`")),
        }
    }

    /// The operand of `defined`.
    fn defined(&mut self) -> Result<Value> {
        let first = self.next_unexpanded()?;
        let parenthesized = first.kind == Kind::OpenParen;
        let name = if parenthesized { self.next_unexpanded()? } else { first };
        let defined = self.macros[self.macro_name(name.loc, &[name])?].is_some();
        if parenthesized {
            self.expect(Kind::CloseParen, "expected `)`")?;
        }
        Ok(Value::truth(defined))
    }

    fn expect(&mut self, kind: Kind, message: &str) -> Result<()> {
        let token = self.next_expanded()?;
        if token.kind == kind { Ok(()) } else { Err(Diagnostic::new(token.loc, message)) }
    }
}
