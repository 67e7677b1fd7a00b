//! Files: finding them, and the stack of those being read.

use std::cell::Cell;
use std::io::ErrorKind;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::{Bundled, Preprocessor, Result};
use crate::lex::{Kind, Token, tokenize};
use crate::limits::MAX_PREPROCESSOR_NESTING;
use crate::syntax::Expr;
use crate::{Diagnostic, Loc};

/// Standard headers for what the subset leaves out.
const UNSUPPORTED_HEADERS: [(&str, &str); 6] = [
    ("complex.h", "complex numbers"),
    ("tgmath.h", "complex numbers, which <tgmath.h> needs"),
    ("stdatomic.h", "atomics"),
    ("threads.h", "threads"),
    ("pthread.h", "threads"),
    ("setjmp.h", "setjmp"),
];

/// The tokens of a file, made once however often it is included.
pub struct LexedFile {
    path: PathBuf,
    pub tokens: Vec<Token>,
    /// It has said `#pragma once`.
    pub once: Cell<bool>,
}

/// A file being read.
pub struct OpenFile {
    pub lexed: Rc<LexedFile>,
    position: usize,
    /// How many conditionals were open when it was included.
    pub outer_conditionals: usize,
    /// The spelling of `__FILE__`.
    pub presumed_name: Vec<u8>,
    /// What `#line` adds to `__LINE__`.
    pub line_offset: i64,
}

impl OpenFile {
    pub fn new(lexed: Rc<LexedFile>, outer_conditionals: usize) -> Self {
        let presumed_name =
            Expr::string(lexed.path.as_os_str().as_encoded_bytes()).to_string().into();
        OpenFile { lexed, position: 0, outer_conditionals, presumed_name, line_offset: 0 }
    }

    /// The tokens not yet read, of which the end of the file is always one.
    pub fn rest(&self) -> &[Token] {
        &self.lexed.tokens[self.position..]
    }

    pub fn peek(&self) -> Token {
        self.lexed.tokens[self.position]
    }

    pub fn next(&mut self) -> Token {
        let token = self.peek();
        self.position += usize::from(token.kind != Kind::End);
        token
    }

    /// Reads up to the next line, and says which tokens those were.
    pub fn rest_of_line(&mut self) -> (Rc<LexedFile>, Range<usize>) {
        let start = self.position;
        self.position += self.rest().iter().take_while(|token| !token.starts_line).count();
        (self.lexed.clone(), start..self.position)
    }
}

/// The operand of `#include`.
struct HeaderName {
    name: String,
    quoted: bool,
}

impl Preprocessor<'_> {
    pub(super) fn lex_file(
        &mut self,
        path: &Path,
        source: &[u8],
        start: Loc,
    ) -> Result<Rc<LexedFile>> {
        let tokens = tokenize(source, start, &mut self.output.spellings)?;
        Ok(Rc::new(LexedFile { path: path.into(), tokens, once: Cell::new(false) }))
    }

    pub(super) fn open_prelude(&mut self) -> Result<()> {
        let Some(path) = &self.options.prelude else { return Ok(()) };
        let missing = || Diagnostic::new(Loc::NONE, format!("there is no file {}", path.display()));
        let file = self.read_file(Loc::NONE, path.clone())?.ok_or_else(missing)?;
        self.open_file(Loc::NONE, file)
    }

    /// Leaves the file that has ended, and says whether another goes on.
    pub(super) fn close_file(&mut self) -> Result<bool> {
        let outer = self.file().outer_conditionals;
        if let Some(open) = self.conditionals[outer..].last() {
            return Err(Diagnostic::new(open.loc, "this conditional has no `#endif`"));
        }
        self.open_files.pop();
        Ok(!self.open_files.is_empty())
    }

    /// `#include`. The user's own files come before the bundled headers.
    pub(super) fn include(&mut self, loc: Loc, line: &[Token]) -> Result<()> {
        let header = self.header_name(loc, line)?;
        let name = &*header.name;
        if let Some(file) = self.find_file(loc, &header)? {
            self.open_file(loc, file)
        } else if let Some(bundled) = Bundled::named(name, self.assertions_are_off()) {
            self.import(loc, bundled)
        } else if let Some((_, feature)) =
            UNSUPPORTED_HEADERS.iter().find(|&&(unsupported, _)| unsupported == name)
        {
            Err(Diagnostic::unsupported(loc, feature))
        } else {
            Err(Diagnostic::new(
                loc,
                format!(
                    "cannot find `{name}`: it is not a bundled header, nor in a folder given with -I"
                ),
            ))
        }
    }

    pub(super) fn has_include(&mut self, loc: Loc, operand: &[Token]) -> Result<bool> {
        let header = self.header_name(loc, operand)?;
        Ok(self.find_file(loc, &header)?.is_some() || Bundled::named(&header.name, false).is_some())
    }

    fn open_file(&mut self, loc: Loc, file: Rc<LexedFile>) -> Result<()> {
        if self.open_files.len() > MAX_PREPROCESSOR_NESTING {
            return Err(Diagnostic::new(
                loc,
                format!("`#include` nests deeper than the limit of {MAX_PREPROCESSOR_NESTING}"),
            ));
        }
        if !file.once.get() {
            // Finding and opening a file costs about as much as reading this many tokens.
            self.spend(file.tokens.len() + 100, loc)?;
            self.open_files.push(OpenFile::new(file, self.conditionals.len()));
        }
        Ok(())
    }

    fn header_name(&mut self, loc: Loc, line: &[Token]) -> Result<HeaderName> {
        let is_computed = line.first().is_some_and(|first| first.kind == Kind::Name);
        let tokens = if is_computed { self.expand_all(line, loc)? } else { line.to_vec() };
        let text = self.output.spellings.join(&tokens);
        let text = String::from_utf8_lossy(&text);
        let between = |open, close| Some(text.strip_prefix(open)?.split_once(close)?.0.to_owned());
        let quoted = between('"', '"').map(|name| HeaderName { name, quoted: true });
        let header =
            quoted.or_else(|| between('<', '>').map(|name| HeaderName { name, quoted: false }));
        header.ok_or_else(|| Diagnostic::new(loc, "expected \"file\" or <file>"))
    }

    fn find_file(&mut self, loc: Loc, header: &HeaderName) -> Result<Option<Rc<LexedFile>>> {
        let includer = self.file().lexed.clone();
        let beside = includer.path.parent().filter(|_| header.quoted);
        for folder in
            beside.into_iter().chain(self.options.include_dirs.iter().map(PathBuf::as_path))
        {
            if let Some(file) = self.read_file(loc, folder.join(&header.name))? {
                return Ok(Some(file));
            }
        }
        Ok(None)
    }

    fn read_file(&mut self, loc: Loc, path: PathBuf) -> Result<Option<Rc<LexedFile>>> {
        if let Some(known) = self.known_files.get(&path) {
            return Ok(known.clone());
        }
        let file = match self.reader.read(&path) {
            Ok(source) => Some(match self.once_file_holding(&source) {
                Some(same) => same,
                None => {
                    let start = self.add_source(&path, &source, loc)?;
                    self.lex_file(&path, &source, start)?
                }
            }),
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                None
            }
            Err(error) => {
                return Err(Diagnostic::new(
                    loc,
                    format!("cannot read {}: {error}", path.display()),
                ));
            }
        };
        self.known_files.insert(path, file.clone());
        Ok(file)
    }

    /// One file can have many paths, so `#pragma once` knows it by its contents.
    fn once_file_holding(&self, source: &[u8]) -> Option<Rc<LexedFile>> {
        let mut once_files = self.known_files.values().flatten().filter(|file| file.once.get());
        once_files.find(|file| self.sources.contents(file.tokens[0].loc) == Some(source)).cloned()
    }
}
