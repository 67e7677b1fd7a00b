//! What a macro is, and how one is defined.

use std::path::Path;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Preprocessor, Result};
use crate::lex::{Kind, Symbol, Token, tokenize};
use crate::{Diagnostic, Loc, Std};

pub enum Macro {
    Written(Definition),
    Builtin(Builtin),
}

/// The macros that the preprocessor works out for itself.
#[derive(Clone, Copy)]
pub enum Builtin {
    File,
    Line,
    Counter,
    Pragma,
    HasInclude,
}

pub struct Definition {
    /// The place of its name.
    pub loc: Loc,
    /// None for an object-like macro.
    pub parameters: Option<Parameters>,
    pub body: Vec<Part>,
}

#[derive(Clone, Copy)]
pub struct Parameters {
    pub count: usize,
    /// The last parameter takes all the remaining arguments.
    pub variadic: bool,
}

/// One piece of a replacement list.
pub struct Part {
    /// The token itself, or the name or `#` that stood here.
    pub token: Token,
    pub source: Source,
    /// A `##` joins it to the piece before.
    pub pasted: bool,
}

/// Where a piece of a replacement list gets its tokens.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Itself,
    Argument(usize),
    Stringified(usize),
}

const BUILTINS: [(&str, Builtin); 5] = [
    ("__FILE__", Builtin::File),
    ("__LINE__", Builtin::Line),
    ("__COUNTER__", Builtin::Counter),
    ("_Pragma", Builtin::Pragma),
    ("__has_include", Builtin::HasInclude),
];

/// What RV64 GCC predefines about the target. The date is fixed so that builds repeat.
const PREDEFINED: &str = include_str!("predefined.h");

impl Preprocessor<'_> {
    pub(super) fn define_initial_macros(&mut self) -> Result<()> {
        for (name, builtin) in BUILTINS {
            let name = self.output.spellings.intern(name.as_bytes());
            self.macros[name] = Some(Rc::new(Macro::Builtin(builtin)));
        }
        self.define_all(PREDEFINED.as_bytes(), Loc::NONE)?;
        if self.options.std == Std::C11 {
            self.define_all(b"#define __STDC_VERSION__ 201112L", Loc::NONE)?;
        }
        for define in &self.options.defines {
            let (name, body) = define.split_once('=').unwrap_or((define, "1"));
            let text = format!("#define {name} {}", body.replace(['\n', '\r'], " "));
            let start = self.add_source(Path::new("<command line>"), text.as_bytes(), Loc::NONE)?;
            self.define_all(text.as_bytes(), start)?;
        }
        Ok(())
    }

    /// Obeys a text that has nothing but `#define` lines.
    pub(super) fn define_all(&mut self, text: &[u8], start: Loc) -> Result<()> {
        let tokens = tokenize(text, start, &mut self.output.spellings)?;
        for line in tokens.chunk_by(|_, next| !next.starts_line) {
            if let [_hash, directive, rest @ ..] = line {
                self.define(directive.loc, rest)?;
            }
        }
        Ok(())
    }

    /// The name that a directive at `loc` starts with.
    pub(super) fn macro_name(&self, loc: Loc, line: &[Token]) -> Result<Symbol> {
        match line.first() {
            Some(&name) if name.kind == Kind::Name && self.spelling(name) != b"defined" => {
                Ok(name.symbol)
            }
            other => Err(Diagnostic::new(
                other.map_or(loc, |token| token.loc),
                "expected the name of a macro",
            )),
        }
    }

    /// `#define`. As in GCC, a later definition replaces an earlier one.
    pub(super) fn define(&mut self, loc: Loc, line: &[Token]) -> Result<()> {
        let name = self.macro_name(loc, line)?;
        let mut indices = FxHashMap::default();
        let (parameters, body) = match &line[1..] {
            [open, rest @ ..] if open.kind == Kind::OpenParen && !open.spaced => {
                let close = rest.iter().position(|token| token.kind == Kind::CloseParen);
                let close = close.ok_or_else(|| {
                    Diagnostic::new(open.loc, "this parameter list is never closed")
                })?;
                (Some(self.parameters(open.loc, &rest[..close], &mut indices)?), &rest[close + 1..])
            }
            body => (None, body),
        };
        let body = replacement_list(body, parameters.is_some(), &indices)?;
        self.macros[name] =
            Some(Rc::new(Macro::Written(Definition { loc: line[0].loc, parameters, body })));
        Ok(())
    }

    fn parameters(
        &mut self,
        loc: Loc,
        list: &[Token],
        indices: &mut FxHashMap<Symbol, usize>,
    ) -> Result<Parameters> {
        let mut variadic = false;
        for parameter in list.split(|token| token.kind == Kind::Comma).filter(|_| !list.is_empty())
        {
            let name = match parameter {
                _ if variadic => {
                    return Err(Diagnostic::new(loc, "`...` must be the last parameter"));
                }
                [name] if name.kind == Kind::Name => name.symbol,
                [dots] if dots.kind == Kind::Ellipsis => {
                    self.output.spellings.intern(b"__VA_ARGS__")
                }
                [name, dots] if name.kind == Kind::Name && dots.kind == Kind::Ellipsis => {
                    name.symbol
                }
                _ => {
                    return Err(Diagnostic::new(
                        loc,
                        "a macro's parameters must be names between commas",
                    ));
                }
            };
            variadic = parameter.last().is_some_and(|token| token.kind == Kind::Ellipsis);
            if indices.insert(name, indices.len()).is_some() {
                return Err(Diagnostic::new(
                    parameter[0].loc,
                    "the macro already has this parameter",
                ));
            }
        }
        Ok(Parameters { count: indices.len(), variadic })
    }
}

fn replacement_list(
    body: &[Token],
    function_like: bool,
    parameters: &FxHashMap<Symbol, usize>,
) -> Result<Vec<Part>> {
    if let Some(paste) =
        [body.first(), body.last()].into_iter().flatten().find(|end| end.kind == Kind::HashHash)
    {
        return Err(Diagnostic::new(paste.loc, "`##` cannot start or end a macro"));
    }
    let parameter = |token: &Token| parameters.get(&token.symbol).copied();
    let (mut parts, mut pasted) = (Vec::with_capacity(body.len()), false);
    let mut tokens = body.iter();
    while let Some(&token) = tokens.next() {
        let source = match token.kind {
            Kind::HashHash => {
                pasted = true;
                continue;
            }
            Kind::Hash if function_like => match tokens.next().and_then(parameter) {
                Some(index) => Source::Stringified(index),
                None => {
                    return Err(Diagnostic::new(token.loc, "`#` must be followed by a parameter"));
                }
            },
            _ => parameter(&token).map_or(Source::Itself, Source::Argument),
        };
        parts.push(Part { token, source, pasted: std::mem::take(&mut pasted) });
    }
    Ok(parts)
}
