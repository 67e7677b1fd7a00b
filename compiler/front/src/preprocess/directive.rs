//! Directives: telling them apart, conditional inclusion, and `#line`.

use super::{Preprocessor, Result};
use crate::lex::{Kind, Token};
use crate::{Diagnostic, Loc};

/// An `#if` whose `#endif` has not come yet.
pub struct Conditional {
    pub loc: Loc,
    /// One of its groups has been included.
    taken: bool,
    after_else: bool,
}

impl Preprocessor<'_> {
    /// Obeys the directive whose `#` has just been read.
    pub(super) fn directive(&mut self) -> Result<()> {
        let (file, range) = self.file().rest_of_line();
        let Some((&name, line)) = file.tokens[range.clone()].split_first() else { return Ok(()) };
        let loc = name.loc;
        match self.spelling(name) {
            b"define" => self.define(loc, line),
            b"undef" => {
                let name = self.macro_name(loc, line)?;
                self.macros[name] = None;
                Ok(())
            }
            b"include" => self.include(loc, line),
            b"if" => {
                let holds = self.condition(loc, line)?;
                self.open_conditional(loc, holds)
            }
            test @ (b"ifdef" | b"ifndef") => {
                let defined = self.macros[self.macro_name(loc, line)?].is_some();
                self.open_conditional(loc, defined == (test == b"ifdef"))
            }
            b"elif" => self.next_group(loc, Some(line)),
            b"else" => self.next_group(loc, None),
            b"endif" => {
                self.innermost_conditional(loc)?;
                self.conditionals.pop();
                Ok(())
            }
            b"line" => self.set_line(loc, line),
            // The `# 1 "file.c"` of another preprocessor's output.
            _ if name.kind == Kind::Number => self.set_line(loc, &file.tokens[range]),
            b"pragma" => self.pragma(line),
            b"error" => {
                let text = self.output.spellings.join(line);
                Err(Diagnostic::new(loc, format!("#error {}", String::from_utf8_lossy(&text))))
            }
            b"warning" | b"ident" => Ok(()),
            _ => Err(Diagnostic::new(
                loc,
                format!("unknown directive `#{}`", self.output.spellings.text(name.symbol)),
            )),
        }
    }

    fn open_conditional(&mut self, loc: Loc, holds: bool) -> Result<()> {
        self.conditionals.push(Conditional { loc, taken: holds, after_else: false });
        if !holds {
            self.skip_group();
        }
        Ok(())
    }

    /// `#elif` with its condition, or `#else`.
    fn next_group(&mut self, loc: Loc, condition: Option<&[Token]>) -> Result<()> {
        let &mut Conditional { taken, after_else, .. } = self.innermost_conditional(loc)?;
        if after_else {
            return Err(Diagnostic::new(loc, "this `#if` has already had its `#else`"));
        }
        let holds = !taken && condition.map_or(Ok(true), |line| self.condition(loc, line))?;
        let conditional = self.innermost_conditional(loc)?;
        conditional.taken |= holds;
        conditional.after_else = condition.is_none();
        if !holds {
            self.skip_group();
        }
        Ok(())
    }

    fn innermost_conditional(&mut self, loc: Loc) -> Result<&mut Conditional> {
        let outside = self.file().outer_conditionals;
        self.conditionals[outside..]
            .last_mut()
            .ok_or_else(|| Diagnostic::new(loc, "this directive has no `#if`"))
    }

    /// Moves to the `#` of the directive that ends the current group, or to the end of the file.
    fn skip_group(&mut self) {
        let mut nested = 0usize;
        loop {
            match *self.file().rest() {
                [hash, name, ..]
                    if hash.kind == Kind::Hash && hash.starts_line && !name.starts_line =>
                {
                    match self.spelling(name) {
                        b"if" | b"ifdef" | b"ifndef" => nested += 1,
                        b"elif" | b"elifdef" | b"elifndef" | b"else" | b"endif" if nested == 0 => {
                            return;
                        }
                        b"endif" => nested -= 1,
                        _ => {}
                    }
                }
                [_end] => return,
                _ => {}
            }
            self.file().next();
        }
    }

    /// `#line` changes `__LINE__` and `__FILE__`. Errors still name the real file and line.
    fn set_line(&mut self, loc: Loc, line: &[Token]) -> Result<()> {
        let operands = self.expand_all(line, loc)?;
        let number = operands
            .first()
            .and_then(|number| self.output.spellings.text(number.symbol).parse::<u32>().ok());
        let number = number.ok_or_else(|| Diagnostic::new(loc, "`#line` needs a line number"))?;
        self.file().line_offset = i64::from(number) - (self.physical_line(loc) + 1);
        if let Some(&name) = operands.get(1).filter(|name| name.kind == Kind::StringLiteral) {
            self.file().presumed_name = self.spelling(name).into();
        }
        Ok(())
    }

    pub(super) fn physical_line(&self, loc: Loc) -> i64 {
        self.sources.position(loc).map_or(0, |position| position.line.into())
    }
}
