//! Expressions, with the precedence of GNU `as`, which is not C's.

use super::text::{split_word, take_character};
use crate::error::{Problem, Result, invalid, shown};

/// Bounds the depth of the tree, and so the recursion of all that walks it.
const MAX_TERMS: u32 = 128;

/// An expression over symbols of type `S`. Parts without symbols are already folded.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Expr<S> {
    /// A constant.
    Number(i64),
    /// The value of a symbol.
    Symbol(S),
    /// An operation. Unary ones are written with a constant operand.
    Binary(BinaryOp, Box<[Expr<S>; 2]>),
}

/// A symbol as it is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Name<'a> {
    /// `name`
    Plain(&'a str),
    /// `.`, the address of the statement.
    Here,
    /// `1b`: the last label with these digits.
    Backward(&'a str),
    /// `1f`: the next label with these digits.
    Forward(&'a str),
}

/// An operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names are the usual ones")]
pub enum BinaryOp {
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    Or,
    And,
    Xor,
    Add,
    Subtract,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    LogicalAnd,
    LogicalOr,
}

impl BinaryOp {
    /// The operator that `text` starts with, its length and its precedence.
    fn starting(text: &[u8]) -> Option<(Self, usize, u8)> {
        Some(match text {
            [b'|', b'|', ..] => (Self::LogicalOr, 2, 1),
            [b'&', b'&', ..] => (Self::LogicalAnd, 2, 2),
            [b'<', b'<', ..] => (Self::ShiftLeft, 2, 6),
            [b'>', b'>', ..] => (Self::ShiftRight, 2, 6),
            [b'=', b'=', ..] => (Self::Equal, 2, 3),
            [b'!', b'=', ..] | [b'<', b'>', ..] => (Self::NotEqual, 2, 3),
            [b'<', b'=', ..] => (Self::LessOrEqual, 2, 3),
            [b'>', b'=', ..] => (Self::GreaterOrEqual, 2, 3),
            [b'<', ..] => (Self::Less, 1, 3),
            [b'>', ..] => (Self::Greater, 1, 3),
            [b'+', ..] => (Self::Add, 1, 4),
            [b'-', ..] => (Self::Subtract, 1, 4),
            [b'|', ..] => (Self::Or, 1, 5),
            [b'&', ..] => (Self::And, 1, 5),
            [b'^', ..] => (Self::Xor, 1, 5),
            [b'*', ..] => (Self::Multiply, 1, 6),
            [b'/', ..] => (Self::Divide, 1, 6),
            [b'%', ..] => (Self::Remainder, 1, 6),
            _ => return None,
        })
    }

    /// The result on 64 bits. A comparison that holds gives -1.
    pub fn apply(self, left: i64, right: i64) -> std::result::Result<i64, Problem> {
        let shift = u32::try_from(right).unwrap_or(u32::MAX);
        Ok(match self {
            Self::Divide | Self::Remainder if right == 0 => {
                return Err(invalid!("division by zero"));
            }
            Self::Multiply => left.wrapping_mul(right),
            Self::Divide => left.wrapping_div(right),
            Self::Remainder => left.wrapping_rem(right),
            Self::ShiftLeft => left.unbounded_shl(shift),
            Self::ShiftRight => (left as u64).unbounded_shr(shift) as i64,
            Self::Or => left | right,
            Self::And => left & right,
            Self::Xor => left ^ right,
            Self::Add => left.wrapping_add(right),
            Self::Subtract => left.wrapping_sub(right),
            Self::Equal => -i64::from(left == right),
            Self::NotEqual => -i64::from(left != right),
            Self::Less => -i64::from(left < right),
            Self::LessOrEqual => -i64::from(left <= right),
            Self::Greater => -i64::from(left > right),
            Self::GreaterOrEqual => -i64::from(left >= right),
            Self::LogicalAnd => (left != 0 && right != 0).into(),
            Self::LogicalOr => (left != 0 || right != 0).into(),
        })
    }
}

impl<S> Expr<S> {
    pub(crate) fn binary(op: BinaryOp, left: Self, right: Self) -> Result<Self> {
        match (&left, &right) {
            (&Self::Number(left), &Self::Number(right)) => op.apply(left, right).map(Self::Number),
            _ => Ok(Self::Binary(op, Box::new([left, right]))),
        }
    }
}

impl<'a> Expr<Name<'a>> {
    pub(crate) fn parse(text: &'a [u8]) -> Result<Self> {
        let mut parser = Parser { rest: text.trim_ascii_start(), terms: 0 };
        let expr = parser.binding_at_least(0)?;
        match parser.rest {
            [] => Ok(expr),
            rest => Err(invalid!("unexpected `{}`", shown(rest))),
        }
    }
}

struct Parser<'a> {
    rest: &'a [u8],
    terms: u32,
}

impl<'a> Parser<'a> {
    fn skip(&mut self, length: usize) {
        self.rest = self.rest[length..].trim_ascii_start();
    }

    fn binding_at_least(&mut self, precedence: u8) -> Result<Expr<Name<'a>>> {
        let mut left = self.term()?;
        while let Some((op, length, binding)) = BinaryOp::starting(self.rest)
            && binding >= precedence
        {
            self.skip(length);
            left = Expr::binary(op, left, self.binding_at_least(binding + 1)?)?;
        }
        Ok(left)
    }

    fn term(&mut self) -> Result<Expr<Name<'a>>> {
        self.terms += 1;
        if self.terms > MAX_TERMS {
            return Err(invalid!("the expression has more than {MAX_TERMS} terms"));
        }
        let (op, constant) = match self.rest.first() {
            Some(b'+') => (BinaryOp::Add, 0),
            Some(b'-') => (BinaryOp::Subtract, 0),
            Some(b'~') => (BinaryOp::Xor, -1),
            Some(b'!') => (BinaryOp::Equal, 0),
            Some(b'(') => return self.parenthesised(),
            Some(b'\'') => return self.character(),
            _ => return self.word(),
        };
        self.skip(1);
        let result = Expr::binary(op, Expr::Number(constant), self.term()?)?;
        // Unlike a comparison, `!` gives 1.
        if op == BinaryOp::Equal {
            Expr::binary(BinaryOp::And, result, Expr::Number(1))
        } else {
            Ok(result)
        }
    }

    fn parenthesised(&mut self) -> Result<Expr<Name<'a>>> {
        self.skip(1);
        let inner = self.binding_at_least(0)?;
        if !self.rest.starts_with(b")") {
            return Err(invalid!("a `)` is missing"));
        }
        self.skip(1);
        Ok(inner)
    }

    fn character(&mut self) -> Result<Expr<Name<'a>>> {
        self.rest = &self.rest[1..];
        let byte =
            take_character(&mut self.rest).ok_or_else(|| invalid!("expected a character"))?;
        self.skip(self.rest.starts_with(b"'").into());
        Ok(Expr::Number(byte.into()))
    }

    fn word(&mut self) -> Result<Expr<Name<'a>>> {
        let word;
        (word, self.rest) = split_word(self.rest);
        let is_digits = |digits: &[u8]| digits.iter().all(u8::is_ascii_digit);
        Ok(Expr::Symbol(match word.as_bytes() {
            [] if self.rest.is_empty() => return Err(invalid!("an operand is missing")),
            [] => {
                return Err(invalid!(
                    "expected a number or a symbol, found `{}`",
                    shown(self.rest)
                ));
            }
            b"." => Name::Here,
            [digits @ .., b'b'] if !digits.is_empty() && is_digits(digits) => {
                Name::Backward(&word[..digits.len()])
            }
            [digits @ .., b'f'] if !digits.is_empty() && is_digits(digits) => {
                Name::Forward(&word[..digits.len()])
            }
            [b'0'..=b'9', ..] => return number(word).map(Expr::Number),
            _ => Name::Plain(word),
        }))
    }
}

fn number(word: &str) -> Result<i64> {
    let (digits, base) = match word.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&word[2..], 16),
        [b'0', b'b' | b'B', ..] => (&word[2..], 2),
        [b'0', ..] => (word, 8),
        _ => (word, 10),
    };
    let value = u64::from_str_radix(digits, base);
    value
        .map(|value| value as i64)
        .map_err(|_| invalid!("`{}` is not a 64-bit integer", shown(word.as_bytes())))
}
