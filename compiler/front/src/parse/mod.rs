//! Tokens to a syntax tree, by recursive descent (C11 annex A).
//!
//! The grammar needs to know which names are types, so the parser keeps that one fact about each
//! name, by scope. Everything else about meaning is the checker's.

mod attribute;
mod declaration;
mod declarator;
mod expr;
mod specifiers;
mod stmt;

use cranelift_entity::SecondaryMap;

use crate::lex::{Kind, Symbol, Token};
use crate::limits::MAX_NESTING;
use crate::preprocess::Preprocessed;
use crate::syntax::{Item, Name, Unit};
use crate::{Diagnostic, Std};

type Result<T> = std::result::Result<T, Diagnostic>;

pub fn unit(input: Preprocessed, std: Std) -> Result<Unit> {
    Parser::new(input, std).translation_unit()
}

/// Parses a bundled header, and also returns the names that it makes types.
pub fn header(input: Preprocessed) -> Result<(Unit, Vec<Name>)> {
    let mut parser = Parser::new(input, Std::C11);
    let unit = parser.translation_unit()?;
    let typedefs = parser.is_typedef.iter().filter(|&(_, &is_typedef)| is_typedef);
    Ok((unit, typedefs.map(|(symbol, _)| parser.input.spellings.text(symbol).into()).collect()))
}

struct Parser {
    input: Preprocessed,
    std: Std,
    position: usize,
    items: Vec<Item>,
    /// How many of the input's includes have become items.
    included: usize,

    is_typedef: SecondaryMap<Symbol, bool>,
    /// The names whose meaning changed in a scope that is still open.
    changed_names: Vec<Symbol>,

    /// The depth in the tree of the node being parsed.
    depth: usize,
    /// The depth of the deepest node in the current chain of operators.
    deepest: usize,
}

impl Parser {
    fn new(input: Preprocessed, std: Std) -> Self {
        let (items, is_typedef, changed_names) = Default::default();
        Parser {
            input,
            std,
            position: 0,
            items,
            included: 0,
            is_typedef,
            changed_names,
            depth: 0,
            deepest: 0,
        }
    }

    /// translation-unit: external-declaration*
    fn translation_unit(&mut self) -> Result<Unit> {
        loop {
            self.take_includes();
            if self.at(Kind::End) {
                return Ok(Unit { items: std::mem::take(&mut self.items) });
            }
            if !self.eat(Kind::Semicolon) {
                let item = self.external_declaration()?;
                self.items.push(item);
            }
        }
    }

    /// Makes items of the bundled headers included so far. One included within a function comes
    /// out before that function.
    fn take_includes(&mut self) {
        while let Some(&(_, bundled)) =
            self.input.includes.get(self.included).filter(|&&(at, _)| at <= self.position)
        {
            self.included += 1;
            self.items.push(Item::Include(&bundled.header));
            for name in &bundled.typedef_names {
                let symbol = self.input.spellings.intern(name.as_bytes());
                self.is_typedef[symbol] = true;
            }
        }
    }

    fn declare(&mut self, name: &str, is_typedef: bool) {
        let symbol = self.input.spellings.intern(name.as_bytes());
        if self.is_typedef[symbol] != is_typedef {
            self.is_typedef[symbol] = is_typedef;
            self.changed_names.push(symbol);
        }
    }

    fn in_scope<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = self.changed_names.len();
        let result = parse(self);
        for symbol in self.changed_names.drain(outer..) {
            self.is_typedef[symbol] ^= true;
        }
        result
    }

    /// Parses a child of the current node.
    #[inline]
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.depth += 1;
        self.reach(self.depth)?;
        let result = parse(self);
        self.depth -= 1;
        result
    }

    /// Parses a chain such as `a + b + c`, which a loop reads but which is a deep tree all the same.
    /// Each link calls [`Self::deepen_chain`].
    #[inline]
    fn chain<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = std::mem::replace(&mut self.deepest, self.depth);
        let result = parse(self);
        self.deepest = self.deepest.max(outer);
        result
    }

    fn deepen_chain(&mut self) -> Result<()> {
        self.reach(self.deepest + 1)
    }

    fn reach(&mut self, depth: usize) -> Result<()> {
        self.deepest = self.deepest.max(depth);
        if depth > MAX_NESTING {
            return Err(
                self.error(format!("the code nests deeper than the limit of {MAX_NESTING}"))
            );
        }
        Ok(())
    }

    fn peek(&self) -> Token {
        self.input.tokens[self.position]
    }

    /// The token after the next.
    fn peek_second(&self) -> Token {
        self.input.tokens.get(self.position + 1).copied().unwrap_or(self.peek())
    }

    fn at(&self, kind: Kind) -> bool {
        self.peek().kind == kind
    }

    fn advance(&mut self) -> Token {
        let token = self.peek();
        self.position += usize::from(token.kind != Kind::End);
        token
    }

    fn eat(&mut self, kind: Kind) -> bool {
        if !self.at(kind) {
            return false;
        }
        self.position += 1;
        true
    }

    fn expect(&mut self, kind: Kind) -> Result<()> {
        if self.eat(kind) { Ok(()) } else { Err(self.expected_token(kind)) }
    }

    fn parenthesized<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect(Kind::OpenParen)?;
        let inside = parse(self)?;
        self.expect(Kind::CloseParen)?;
        Ok(inside)
    }

    /// item (`,` item)*
    fn comma_separated<T>(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(Kind::Comma) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// `{` (item (`,` item)* `,`?)? `}`
    fn braced_list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        self.expect(Kind::OpenBrace)?;
        let mut items = Vec::new();
        while !self.at(Kind::CloseBrace) {
            items.push(item(self)?);
            if !self.eat(Kind::Comma) {
                break;
            }
        }
        self.expect(Kind::CloseBrace)?;
        Ok(items)
    }

    fn name(&mut self) -> Result<Name> {
        match self.spelling_as_name(self.peek()) {
            Some(name) => {
                self.advance();
                Ok(name)
            }
            None => Err(self.expected("a name")),
        }
    }

    fn spelling_as_name(&self, token: Token) -> Option<Name> {
        let text =
            str::from_utf8(self.spelling(token)).ok().filter(|_| token.kind == Kind::Name)?;
        (text.is_ascii() || !text.contains(is_stray)).then(|| text.into())
    }

    fn spelling(&self, token: Token) -> &[u8] {
        self.input.spellings.bytes(token.symbol)
    }

    /// An error at the next token.
    #[cold]
    fn error(&self, message: impl Into<Box<str>>) -> Diagnostic {
        Diagnostic::new(self.peek().loc, message)
    }

    #[cold]
    fn unsupported(&self, feature: &str) -> Diagnostic {
        Diagnostic::unsupported(self.peek().loc, feature)
    }

    #[cold]
    fn expected_token(&self, kind: Kind) -> Diagnostic {
        self.expected(&format!("`{}`", kind.spelling()))
    }

    /// The error for a next token that is not `wanted`, or that could be nothing at all.
    #[cold]
    fn expected(&self, wanted: &str) -> Diagnostic {
        let token = self.peek();
        let text = self.input.spellings.text(token.symbol);
        let is_utf8 = str::from_utf8(self.spelling(token)).is_ok();
        let stray = text.chars().find(|&character| token.kind == Kind::Name && is_stray(character));
        self.error(match (token.kind, stray) {
            (Kind::Asm, _) => return self.unsupported("inline assembly"),
            (Kind::End, _) => format!("expected {wanted}, but the file ends"),
            (Kind::Stray, _) if !is_utf8 => {
                "this literal is never closed; if the file is in Shift JIS, save it as UTF-8".into()
            }
            (Kind::Stray, _) if text.contains(['"', '\'']) => "this literal is never closed".into(),
            (Kind::Stray, _) if text.contains(char::is_control) => {
                "a control character stands here; is this file C source?".into()
            }
            (Kind::Stray, _) => format!("stray `{text}`"),
            (Kind::Name, _) if !is_utf8 => {
                "bytes that are not UTF-8 may stand only in comments and literals".into()
            }
            (_, Some(character)) => {
                format!("stray character U+{:04X}, which is not ASCII", u32::from(character))
            }
            _ => format!("expected {wanted}, found `{text}`"),
        })
    }
}

/// The lexer puts all that is beyond ASCII into names; only letters and digits belong there.
fn is_stray(character: char) -> bool {
    !character.is_ascii() && !character.is_alphanumeric()
}
