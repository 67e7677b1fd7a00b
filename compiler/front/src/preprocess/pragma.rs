//! Pragmas. One that would change what a program does is obeyed or refused; the rest are ignored.

use super::{Preprocessor, Result};
use crate::lex::{Kind, Token, literal, tokenize};
use crate::{Diagnostic, Loc};

impl Preprocessor<'_> {
    pub(super) fn pragma(&mut self, line: &[Token]) -> Result<()> {
        let Some((&name, operands)) = line.split_first() else { return Ok(()) };
        match self.spelling(name) {
            b"once" => self.file().lexed.once.set(true),
            b"pack" => self.pack(name.loc, parenthesized(name, operands)?)?,
            action @ (b"push_macro" | b"pop_macro") => {
                let pushes = action == b"push_macro";
                let text = self.string_operand(name.loc, parenthesized(name, operands)?)?;
                let name = self.output.spellings.intern(&text);
                let saved = self.pushed_macros.entry(name).or_default();
                if pushes {
                    saved.push(self.macros[name].clone());
                } else if let Some(definition) = saved.pop() {
                    self.macros[name] = definition;
                }
            }
            b"weak" | b"redefine_extname" | b"scalar_storage_order" | b"ms_struct" => {
                let feature = format!("`#pragma {}`", self.output.spellings.text(name.symbol));
                return Err(Diagnostic::unsupported(name.loc, &feature));
            }
            _ => {}
        }
        Ok(())
    }

    /// `_Pragma("...")`
    pub(super) fn pragma_operator(&mut self, loc: Loc, operand: &[Token]) -> Result<()> {
        let operand = self.expand_all(operand, loc)?;
        let text = self.string_operand(loc, &operand)?;
        self.spend(text.len(), loc)?;
        let mut line = tokenize(&text, loc, &mut self.output.spellings)?;
        line.pop();
        line.iter_mut().for_each(|token| token.loc = loc);
        self.pragma(&line)
    }

    /// The text of a lone string, with its quotes and backslashes unescaped (C11 6.10.9).
    fn string_operand(&self, loc: Loc, operand: &[Token]) -> Result<Vec<u8>> {
        let &[string @ Token { kind: Kind::StringLiteral, .. }] = operand else {
            return Err(Diagnostic::new(loc, "expected one string between the parentheses"));
        };
        let mut bytes = literal::split_quoted(self.spelling(string)).1.iter().copied().peekable();
        let mut text = Vec::new();
        while let Some(byte) = bytes.next() {
            text.push(
                bytes.next_if(|next| byte == b'\\' && matches!(next, b'"' | b'\\')).unwrap_or(byte),
            );
        }
        Ok(text)
    }

    /// `pack()`, `pack(n)`, `pack(push)`, `pack(push, n)` and `pack(pop)`.
    fn pack(&mut self, loc: Loc, operands: &[Token]) -> Result<()> {
        let mut limit = self
            .output
            .packing
            .last()
            .and_then(|&(_, limit)| limit)
            .filter(|_| !operands.is_empty());
        for &operand in operands {
            match self.spelling(operand) {
                b"," => {}
                b"push" => self.pushed_packing.push(limit),
                b"pop" => limit = self.pushed_packing.pop().unwrap_or(limit),
                b"0" => limit = None,
                &[digit @ (b'1' | b'2' | b'4' | b'8')] => limit = Some(digit - b'0'),
                b"16" => limit = Some(16),
                _ => {
                    return Err(Diagnostic::new(
                        loc,
                        "`#pragma pack` takes `push`, `pop`, 1, 2, 4, 8 or 16",
                    ));
                }
            }
        }
        self.output.packing.push((self.output.tokens.len(), limit));
        Ok(())
    }
}

fn parenthesized(name: Token, operands: &[Token]) -> Result<&[Token]> {
    match operands {
        [
            Token { kind: Kind::OpenParen, .. },
            inside @ ..,
            Token { kind: Kind::CloseParen, .. },
        ] => Ok(inside),
        _ => Err(Diagnostic::new(name.loc, "this pragma needs its operands in parentheses")),
    }
}
