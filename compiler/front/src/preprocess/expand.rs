//! Macro expansion: collecting arguments, substituting them, `#` and `##`.

use super::macros::{Builtin, Definition, Macro, Parameters, Source};
use super::{Preprocessor, Result};
use crate::lex::{Kind, Token, scan};
use crate::{Diagnostic, Loc};

/// One argument of a macro call.
#[derive(Default)]
struct Argument {
    written: Vec<Token>,
    /// Made on first use, since an argument that only meets `#` or `##` must not be expanded.
    expanded: Option<Vec<Token>>,
}

impl Preprocessor<'_> {
    /// The next token that is not the call of a macro.
    #[inline]
    pub(super) fn next_expanded(&mut self) -> Result<Token> {
        loop {
            let token = self.next_unexpanded()?;
            if token.painted || self.macros[token.symbol].is_none() || !self.expand(token)? {
                return Ok(token);
            }
        }
    }

    /// Expands `tokens` as if nothing came after them.
    pub(super) fn expand_all(&mut self, tokens: &[Token], loc: Loc) -> Result<Vec<Token>> {
        self.spend(tokens.len(), loc)?;
        self.push_isolated(tokens, loc);
        self.nested(loc, |this| {
            let mut expanded = Vec::with_capacity(tokens.len());
            loop {
                match this.next_expanded()? {
                    Token { kind: Kind::End, .. } => return Ok(expanded),
                    token => expanded.push(token),
                }
            }
        })
    }

    /// Makes `tokens` the next to be read, with an end after them.
    pub(super) fn push_isolated(&mut self, tokens: &[Token], loc: Loc) {
        self.pending.push(Token::end(loc));
        self.pending.extend(tokens.iter().rev());
    }

    /// Pushes the replacement of the macro `name`, unless it needs arguments and has none.
    fn expand(&mut self, name: Token) -> Result<bool> {
        let Some(called) = self.macros[name.symbol].clone() else { return Ok(false) };
        let definition = match &*called {
            Macro::Written(definition) => definition,
            Macro::Builtin(builtin) => return self.expand_builtin(*builtin, name),
        };
        let mut arguments = match definition.parameters {
            Some(parameters) if self.take_open_paren() => self.arguments(name, parameters)?,
            Some(_) => return Ok(false),
            None => Vec::new(),
        };
        let mut replacement = self.substitute(definition, &mut arguments, name.loc)?;
        if let Some(first) = replacement.first_mut() {
            (first.spaced, first.starts_line) = (name.spaced, name.starts_line);
        }
        self.disabled[name.symbol] = true;
        self.pending.push(Token { kind: Kind::EndOfMacro, ..name });
        self.pending.extend(replacement.iter().rev());
        Ok(true)
    }

    fn expand_builtin(&mut self, builtin: Builtin, name: Token) -> Result<bool> {
        let text = match builtin {
            Builtin::File => self.file().presumed_name.clone(),
            Builtin::Line => {
                (self.physical_line(name.loc) + self.file().line_offset).to_string().into()
            }
            Builtin::Counter => {
                self.counter += 1;
                (self.counter - 1).to_string().into()
            }
            // `_Pragma` in an argument takes effect where the argument is put.
            Builtin::Pragma if self.depth > 0 => return Ok(false),
            Builtin::Pragma | Builtin::HasInclude => {
                if !self.take_open_paren() {
                    return Ok(false);
                }
                let operand = self
                    .arguments(name, Parameters { count: 1, variadic: false })?
                    .remove(0)
                    .written;
                if let Builtin::Pragma = builtin {
                    self.pragma_operator(name.loc, &operand)?;
                    return Ok(true);
                }
                u8::from(self.has_include(name.loc, &operand)?).to_string().into()
            }
        };
        let token = self.token_spelled(&text, name)?;
        self.pending.push(token);
        Ok(true)
    }

    /// Reads a `(` if it comes next. It does not look past a directive.
    fn take_open_paren(&mut self) -> bool {
        while let Some(marker) = self.pending.pop_if(|token| token.kind == Kind::EndOfMacro) {
            self.disabled[marker.symbol] = false;
        }
        let next = self.pending.last().copied().unwrap_or_else(|| self.file().peek());
        if next.kind != Kind::OpenParen {
            return false;
        }
        if self.pending.pop().is_none() {
            self.file().next();
        }
        true
    }

    fn arguments(&mut self, name: Token, parameters: Parameters) -> Result<Vec<Argument>> {
        let mut arguments = Vec::with_capacity(parameters.count);
        let (mut written, mut open_parens) = (Vec::new(), 0usize);
        loop {
            let token = self.next_unexpanded()?;
            let takes_the_rest = parameters.variadic && arguments.len() + 1 == parameters.count;
            match token.kind {
                Kind::End => {
                    return Err(Diagnostic::new(name.loc, "this macro call is never closed"));
                }
                Kind::CloseParen if open_parens == 0 => break,
                Kind::Comma if open_parens == 0 && !takes_the_rest => {
                    arguments
                        .push(Argument { written: std::mem::take(&mut written), expanded: None });
                    continue;
                }
                Kind::OpenParen => open_parens += 1,
                Kind::CloseParen => open_parens -= 1,
                _ => {}
            }
            written.push(Token { starts_line: false, ..token });
        }
        if parameters.count > 0 || !arguments.is_empty() || !written.is_empty() {
            arguments.push(Argument { written, expanded: None });
        }
        if parameters.variadic && arguments.len() + 1 == parameters.count {
            arguments.push(Argument::default());
        }
        if arguments.len() != parameters.count {
            let (text, wanted, given) =
                (self.output.spellings.text(name.symbol), parameters.count, arguments.len());
            return Err(Diagnostic::new(
                name.loc,
                format!("the macro `{text}` takes {wanted} arguments, not {given}"),
            ));
        }
        Ok(arguments)
    }

    /// The replacement list with its arguments in place. Its own tokens move to `call`.
    fn substitute(
        &mut self,
        definition: &Definition,
        arguments: &mut [Argument],
        call: Loc,
    ) -> Result<Vec<Token>> {
        let variadic = definition
            .parameters
            .filter(|list| list.variadic)
            .map(|list| Source::Argument(list.count - 1));
        let mut result: Vec<Token> = Vec::with_capacity(definition.body.len());
        // Whether a `##` here would have something on its left; an empty argument is nothing.
        let mut has_left = false;
        let mut spaced = false;
        for (index, part) in definition.body.iter().enumerate() {
            let next_to_paste =
                part.pasted || definition.body.get(index + 1).is_some_and(|next| next.pasted);
            let mut single = [Token { loc: call, ..part.token }];
            let tokens: &[Token] = match part.source {
                Source::Itself => &single,
                Source::Stringified(argument) => {
                    single[0] = self.stringify(&arguments[argument].written, single[0])?;
                    &single
                }
                Source::Argument(argument) if next_to_paste => &arguments[argument].written,
                Source::Argument(argument) => match &mut arguments[argument] {
                    Argument { expanded: Some(expanded), .. } => expanded,
                    Argument { written, expanded } => {
                        expanded.insert(self.expand_all(written, call)?)
                    }
                },
            };
            self.spend(tokens.len() + 1, call)?;

            let left = result.last().copied().filter(|_| part.pasted && has_left);
            // GNU C's `, ## __VA_ARGS__` pastes nothing, and drops the comma before an empty list.
            let optional_comma =
                Some(part.source) == variadic && left.is_some_and(|left| left.kind == Kind::Comma);
            spaced = if part.pasted { spaced } else { part.token.spaced };
            has_left = left.is_some() || !tokens.is_empty();
            match (left, tokens.split_first()) {
                (_, None) if optional_comma => result.truncate(result.len() - 1),
                (_, None) => {}
                (Some(left), Some((&first, rest))) if !optional_comma => {
                    result.pop();
                    result.push(self.paste(left, first)?);
                    result.extend(rest);
                }
                (_, Some((&first, rest))) => {
                    let spaced = if optional_comma { first.spaced } else { spaced };
                    result.push(Token { spaced, ..first });
                    result.extend(rest);
                }
            }
        }
        Ok(result)
    }

    /// `#`: the argument as a string.
    fn stringify(&mut self, argument: &[Token], hash: Token) -> Result<Token> {
        let mut text = vec![b'"'];
        for (index, &token) in argument.iter().enumerate() {
            self.spend(self.spelling(token).len(), hash.loc)?;
            if index > 0 && token.spaced {
                text.push(b' ');
            }
            for &byte in self.spelling(token) {
                if byte == b'"' || byte == b'\\' && token.kind != Kind::Stray {
                    text.push(b'\\');
                }
                text.push(byte);
            }
        }
        text.push(b'"');
        self.token_spelled(&text, hash)
    }

    /// `##`: two tokens as one.
    fn paste(&mut self, left: Token, right: Token) -> Result<Token> {
        self.token_spelled(&[self.spelling(left), self.spelling(right)].concat(), left)
    }

    /// The one token that `text` spells, in the place of `like`.
    fn token_spelled(&mut self, text: &[u8], like: Token) -> Result<Token> {
        self.spend(text.len(), like.loc)?;
        let (kind, symbol, length) = scan(text, &mut self.output.spellings);
        if length < text.len() {
            let text = String::from_utf8_lossy(text);
            return Err(Diagnostic::new(
                like.loc,
                format!("the macro makes `{text}`, which is not one token"),
            ));
        }
        Ok(Token { kind, symbol, painted: false, ..like })
    }
}
