//! GNU attributes. Ignoring one could compile a program wrongly in silence, so only those known to
//! be harmless are dropped.

use super::{Parser, Result};
use crate::lex::Kind;
use crate::syntax::Attribute;

/// Attributes that only give warnings, or hints that a correct program cannot observe.
#[rustfmt::skip]
const HARMLESS: &[&str] = &[
    "access", "alloc_align", "alloc_size", "always_inline", "artificial", "assume_aligned", "cdecl",
    "cold", "const", "deprecated", "designated_init", "error", "externally_visible", "fallthrough",
    "fastcall", "flatten", "format", "format_arg", "gcc_struct", "hot", "leaf", "malloc",
    "maybe_unused", "no_icf", "no_instrument_function", "no_sanitize", "no_sanitize_address",
    "no_sanitize_undefined", "no_stack_protector", "noclone", "nocommon", "nodebug", "nonnull",
    "nonstring", "noplt", "noreturn", "nothrow", "optnone", "pure", "regparm", "retain",
    "returns_nonnull", "sentinel", "stdcall", "unused", "used", "visibility", "warn_unused_result",
    "warning",
];

impl Parser {
    /// (`__attribute__` `(` `(` attribute? (`,` attribute?)* `)` `)`)*
    ///
    /// Says whether there were any.
    pub(super) fn attributes(&mut self, found: &mut Vec<Attribute>) -> Result<bool> {
        let any = self.at(Kind::Attribute);
        while self.eat(Kind::Attribute) {
            let list = self.parenthesized(|this| {
                this.parenthesized(|this| this.comma_separated(Self::attribute))
            })?;
            found.extend(list.into_iter().flatten());
        }
        Ok(any)
    }

    /// Passes over attributes where none has a meaning, such as on a label.
    pub(super) fn skip_attributes(&mut self) -> Result<()> {
        while self.eat(Kind::Attribute) {
            self.skip_parenthesized()?;
        }
        Ok(())
    }

    fn attribute(&mut self) -> Result<Option<Attribute>> {
        if matches!(self.peek().kind, Kind::Comma | Kind::CloseParen | Kind::End) {
            return Ok(None);
        }
        let spelling = self.input.spellings.text(self.peek().symbol);
        let attribute = match spelling.trim_matches('_') {
            "noinline" | "noipa" => Some(Attribute::NoInline),
            "packed" => Some(Attribute::Packed),
            "aligned" => Some(Attribute::Aligned(None)),
            name if HARMLESS.contains(&name) => None,
            name => return Err(self.unsupported(&format!("the attribute `{name}`"))),
        };
        self.advance();
        if self.at(Kind::OpenParen) {
            if let Some(Attribute::Aligned(_)) = attribute {
                return Ok(Some(Attribute::Aligned(Some(
                    self.parenthesized(Self::constant_expression)?,
                ))));
            }
            self.skip_parenthesized()?;
        }
        Ok(attribute)
    }

    fn skip_parenthesized(&mut self) -> Result<()> {
        self.expect(Kind::OpenParen)?;
        let mut open = 1usize;
        while open > 0 {
            match self.advance().kind {
                Kind::OpenParen => open += 1,
                Kind::CloseParen => open -= 1,
                Kind::End => return Err(self.expected_token(Kind::CloseParen)),
                _ => {}
            }
        }
        Ok(())
    }
}
