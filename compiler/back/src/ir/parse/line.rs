//! The words and punctuation of one line of IR text.

use std::str::FromStr;

/// Why some text is not IR.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct ParseError {
    line: usize,
    message: String,
}

pub(super) type Result<T> = std::result::Result<T, ParseError>;

const PUNCTUATION: [char; 8] = [',', '(', ')', '[', ']', ':', '"', '#'];

/// What is left to read of a line.
#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    number: usize,
    rest: &'a str,
}

impl<'a> Line<'a> {
    /// The lines that hold more than a comment.
    pub fn all(text: &'a str) -> Vec<Line<'a>> {
        let lines = text.strip_prefix('\u{feff}').unwrap_or(text).lines().zip(1..);
        lines.map(|(rest, number)| Line { number, rest }).filter(|line| !line.is_empty()).collect()
    }

    pub fn error(&self, message: impl Into<String>) -> ParseError {
        ParseError { line: self.number, message: message.into() }
    }

    pub fn expected(&self, what: &str) -> ParseError {
        match self.peek() {
            "" => self.error(format!("expected {what} before the end of the line")),
            found => self.error(format!("expected {what}, found `{found}`")),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.peek().is_empty()
    }

    /// The next word or mark; empty at the end of the line or at a comment.
    pub fn peek(&self) -> &'a str {
        let rest = self.rest.trim_start();
        match rest.find(|c: char| c.is_whitespace() || PUNCTUATION.contains(&c)) {
            Some(0) if rest.starts_with('#') => "",
            Some(end) => &rest[..end.max(1)],
            None => rest,
        }
    }

    pub fn advance(&mut self) -> &'a str {
        let token = self.peek();
        self.rest = &self.rest.trim_start()[token.len()..];
        token
    }

    /// Takes the next token if `read` makes sense of it.
    pub fn take_if<T>(&mut self, read: impl FnOnce(&'a str) -> Option<T>) -> Option<T> {
        read(self.peek()).inspect(|_| _ = self.advance())
    }

    /// Takes the next token, of which `read` must make sense.
    pub fn take<T>(&mut self, what: &str, read: impl FnOnce(&'a str) -> Option<T>) -> Result<T> {
        self.take_if(read).ok_or_else(|| self.expected(what))
    }

    pub fn accept(&mut self, token: &str) -> bool {
        self.take_if(|next| (next == token).then_some(())).is_some()
    }

    pub fn expect(&mut self, token: &str) -> Result<&mut Self> {
        if self.accept(token) { Ok(self) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    pub fn comma(&mut self) -> Result<&mut Self> {
        self.expect(",")
    }

    pub fn end(&self) -> Result<()> {
        if self.is_empty() { Ok(()) } else { Err(self.expected("the end of the line")) }
    }

    pub fn number<T: FromStr>(&mut self) -> Result<T> {
        self.take("a decimal number in range", |word| word.parse().ok())
    }

    pub fn parenthesized<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let inner = read(self.expect("(")?)?;
        self.expect(")")?;
        Ok(inner)
    }

    /// `(a, b, c)`
    pub fn list(&mut self, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        self.parenthesized(|line| {
            let mut more = line.peek() != ")";
            while more {
                item(line)?;
                more = line.accept(",");
            }
            Ok(())
        })
    }

    /// `[a b c]`, or nothing. `fact` says whether it knew the next one.
    pub fn facts(&mut self, mut fact: impl FnMut(&mut Self) -> Result<bool>) -> Result<()> {
        if self.accept("[") {
            while !self.accept("]") {
                if !fact(self)? {
                    return Err(self.expected("a fact that applies here, or `]`"));
                }
            }
        }
        Ok(())
    }

    /// Takes the word `name`, if it is next, and sets `flag`.
    pub fn flag(&mut self, name: &str, flag: &mut bool) -> bool {
        let found = self.accept(name);
        *flag |= found;
        found
    }

    /// A quoted string, with the escapes of [`u8::escape_ascii`].
    pub fn string(&mut self, bytes: &mut Vec<u8>) -> Result<()> {
        let text = self.expect("\"")?.rest;
        let mut rest = text.as_bytes();
        loop {
            let (byte, length) = match *rest {
                [b'"', ..] => break,
                [b'\\', b'n', ..] => (Some(b'\n'), 2),
                [b'\\', b'r', ..] => (Some(b'\r'), 2),
                [b'\\', b't', ..] => (Some(b'\t'), 2),
                [b'\\', quoted @ (b'\\' | b'\'' | b'"'), ..] => (Some(quoted), 2),
                [b'\\', b'x', high, low, ..] => (hex_byte(high, low), 4),
                [b'\\', ..] | [] => (None, 0),
                [plain, ..] => (Some(plain), 1),
            };
            bytes.push(byte.ok_or_else(|| self.error("the string has a bad escape, or no end"))?);
            rest = &rest[length..];
        }
        self.rest = &text[text.len() - rest.len() + 1..];
        Ok(())
    }
}

fn hex_byte(high: u8, low: u8) -> Option<u8> {
    let digit = |digit| char::from(digit).to_digit(16);
    Some((digit(high)? * 16 + digit(low)?) as u8)
}
